import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { addressOf, muster, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

async function startWithShell(t) {
    const server = await startServer(t);
    const token = await createToken(server, "admin");
    const run = (words, env = { MUSTER_TOKEN: token }) => muster(["admin", ...words, "--server", server.url], { env });
    const admin = async (...words) => {
        const { status, stdout, stderr } = await run(words);
        assert.equal(status, 0, stderr);
        return stdout;
    };
    return { server, token, run, admin };
}

test("admin_finds_bans_and_retracts_a_cheat_and_all_of_it_is_audited", async (t) => {
    const { server, token, run, admin } = await startWithShell(t);
    await Promise.all([server.register(1), server.report(1, { Fern: 9000 }), server.report(2, { Fern: 5 })].map(ok));
    assert.match(await admin("peers", "--address", "198.18.0.0/24"), /^total: 1\nPEER +ADDRESS +PORT.*\n\w{16} {2}198\.18\.0\.1 {2}50000/);
    assert.match(await admin("rules", "add", "deny_address", addressOf(1), "--reason", 'said "hi"'), /^id: 1$/m);
    assertProblem(await server.register(1), 403, "denied", { detail: /said "hi"/ });
    assert.match(await admin("retract", "--address", addressOf(1), "--preview"), /^retracted: 1$/m);
    await admin("retract", "--address", addressOf(1));
    assert.deepEqual(await server.totals(), { Fern: 5 });
    await admin("rules", "end", "1");
    const missing = await run(["rules", "end", "7"]);
    assert.equal(missing.status, 1);
    await ok(server.call("PUT", "/api/v1/admin/messages", { token, body: "<m><welcome>Hi</welcome><other>not logged</other></m>" }));

    await server.restart();
    const { entries } = JSON.parse(await admin("audit", "--json", "--limit", "6"));
    assert.deepEqual(entries.reverse().map(({ action, detail, outcome }) => [action, detail, outcome]), [
        ["add_rule", 'kind: deny_address; value: 198.18.0.1; reason: said "hi"', "done"],
        ["retract", "address: 198.18.0.1; preview: true", "done"],
        ["retract", "address: 198.18.0.1", "done"],
        ["delete_rule", "id: 1", "done"],
        ["delete_rule", "id: 7", "not_found"],
        ["set_messages", "welcome: Hi", "done"],
    ]);
    assert.ok(entries.every((entry) => entry.token === 1 && entry.address === "127.0.0.1"));
    const cursor = (await admin("audit", "--limit", "5")).match(/--cursor (\w+)/)[1];
    assert.match(await admin("audit", "--cursor", cursor, "--limit", "1"), /add_rule/);
});

test("every_command_reaches_its_operation_and_players_text_stays_text", async (t) => {
    const { server, run, admin } = await startWithShell(t);
    await ok(server.post("/api/v1/bugs", { title: "red \u001b[31m 月見草" }));
    assert.match(await admin("bugs"), /red \\x1b\[31m 月見草/);
    assert.match(await admin("health"), /^can_store: yes$/m);
    assert.match(await admin("messages", "set", "--message-of-the-day", "Plants & co"), /^message_of_the_day: Plants & co$/m);
    await admin("blacklist", "add", "a/b?c");
    assert.match(await admin("blacklist", "list"), /deny_species +a\/b\?c/);
    const made = (await admin("tokens", "create", "game", "--name", "zone 1")).match(/^token: (\S+)$/m)[1];
    assert.match((await run(["health"], { MUSTER_TOKEN: made })).stderr, /role admin, not game/);
    assert.match(await admin("tokens", "list"), /2 +game +zone 1/);
    await admin("tokens", "create", "builder", "--rectangle", "100,0,20,30,-1");
    assert.deepEqual(JSON.parse(await admin("tokens", "list", "--json")).tokens.find(({ role }) => role === "builder").rectangle, { x: 100, y: 0, width: 20, height: 30, z: -1 });
    await admin("tokens", "revoke", "2");
    assert.ok(!(await admin("audit")).includes(made));
    for (const words of ["suspects", "species list", "releases list", "messages show", "crashes list", "crashes reports", "usage"]) await admin(...words.split(" "));

    const refusals = { "species delete a/b": /a\/b/, "releases rollout 1.0 5": /1\.0/, "releases withdraw 1.0": /1\.0/, "rules add ban": /kind must be deny_address/ };
    for (const [words, cause] of Object.entries(refusals)) assert.match((await run(words.split(" "))).stderr, cause);
    assert.match((await run(["health"], { MUSTER_TOKEN: "" })).stderr, /set MUSTER_TOKEN/);
});
