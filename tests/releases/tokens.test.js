import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { assertProblem, exchange } from "../support/http.js";
import { scratch } from "../support/places.js";
import { muster, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { fails, succeeds } from "./studio.js";

const GUARDED = "/api/v1/releases/keys";

test("tokens_are_made_listed_and_revoked_with_or_without_the_server", async (t) => {
    const data = `${scratch()}/${"a long folder name ".repeat(8)}data`;
    const token = (...words) => muster(["token", ...words, "--data", data]);
    const early = await succeeds(token("create", "--role", "Publisher", "--name", "nightly builds"));
    assert.match(early, /^muster_[0-9a-f]{64}\n$/);
    const server = await startServer(t, { data });
    const late = await createToken(server, "admin");
    const status = async (secret) => (await server.get(GUARDED, { token: secret.trim() })).status;
    assert.deepEqual([await status(early), await status(late)], [200, 200]);
    assert.match(await succeeds(token("list")), /^ID.*\n1 +publisher +\S+Z +nightly builds\n2 +admin +\S+Z\n$/);
    assert.equal(statSync(`${data}/control.sock`).mode & 0o777, 0o600);

    await succeeds(token("revoke", "1"));
    assert.deepEqual([await status(early), await status(late)], [401, 200]);
    await fails(token("revoke", "1"), /no token 1/);
    await server.kill();
    for (const name of readdirSync(data).filter((each) => each.startsWith("muster.db")))
        assert.ok(!readFileSync(`${data}/${name}`).includes(late.slice(7)), name);
    await succeeds(token("revoke", late));
    await server.restart();
    assert.deepEqual([await status(early), await status(late)], [401, 401]);
});

test("commands_and_a_starting_server_wait_for_each_other", async (t) => {
    const data = `${scratch()}/data`;
    const [server, ...tokens] = await Promise.all([startServer(t, { data }), ...[1, 2, 3, 4].map(() => createToken({ data }, "admin"))]);
    for (const token of tokens) assert.equal((await server.get(GUARDED, { token })).status, 200);
});

test("wrong_call_is_named_and_makes_no_folder", async () => {
    const data = `${scratch()}/data`;
    const wrong = await muster(["token", "create", "--data", data, "--role", "admn"]);
    assert.deepEqual([wrong.status, wrong.stdout], [2, ""]);
    assert.match(wrong.stderr, /"admn".*Did you mean admin/);
    await fails(muster(["token", "list", "--data", data]), /cannot find a server's data/);
    assert.ok(!existsSync(data));
});

test("role_is_enforced_before_the_body_and_a_valid_token_is_not_throttled", async (t) => {
    const server = await startServer(t, { settings: { "limits.requests_per_minute": 4 } });
    const game = await createToken(server, "game");
    const without = await server.get(GUARDED);
    assertProblem(without, 401, "unauthorized");
    assert.match(without.headers["www-authenticate"], /^Bearer/);
    assertProblem(await server.get(GUARDED, { token: `${game}0` }), 401, "unauthorized", { detail: /not valid/ });
    assertProblem(await server.get(GUARDED, { token: game }), 403, "forbidden", { detail: /publisher, not game/ });
    const head = `PUT /api/v1/releases/files/${"0".repeat(64)} HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000000\r\n\r\n`;
    assert.match(await exchange(server.url, head, /\r\n/), /^HTTP\/1.1 401/);

    assert.equal((await server.get("/api/v1/peers/count", { token: "wrong" })).status, 200);
    assertProblem(await server.get("/api/v1/peers/count", { token: "wrong" }), 429, "rate_limited");
    for (let i = 0; i < 6; i++)
        assert.equal((await server.get("/api/v1/peers/count", { headers: { Authorization: `bearer  ${game}` } })).status, 200);
});
