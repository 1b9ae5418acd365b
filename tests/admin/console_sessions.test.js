import assert from "node:assert/strict";
import { test } from "node:test";
import { metricsOf } from "../operations/operator.js";
import { postForm as post, signIn } from "../support/console.js";
import { ok } from "../support/http.js";
import { HOUR, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

const RULE = { kind: "deny_address", value: "203.0.113.0/24" };

test("only_an_admin_token_signs_in_and_the_cookie_does_not_hold_it", async (t) => {
    const server = await startServer(t, { settings: { "server.public_url": "https://example.org/game" } });
    for (const [token, cause] of [["", /not valid/], ["nonsense", /not valid/], [await createToken(server, "publisher"), /publisher token/]]) {
        const refused = await post(server, "/admin", { token });
        assert.deepEqual([refused.status, refused.headers["set-cookie"]], [401, undefined]);
        assert.match(refused.text, cause);
    }
    for (const path of ["/admin/peers", "/admin/do/create-token"]) assert.equal((await server.get(path)).status, 401);
    const token = await createToken(server, "admin");
    const { cookie, headers } = await signIn(server, token);
    assert.match(cookie, /^muster_console=\w{64}; Path=\/game\/admin; Max-Age=43200; HttpOnly; SameSite=Strict; Secure$/);
    assert.ok(!cookie.includes(token));
    assert.equal((await server.get("/admin/peers", { headers })).headers["cache-control"], "no-store");
    assert.equal((await server.get("/api/v1/admin/rules", { headers })).status, 401, "the API takes no cookie");
});

test("form_needs_its_sessions_key_and_this_origin", async (t) => {
    const server = await startServer(t);
    const token = await createToken(server, "admin");
    const [mine, other] = [await signIn(server, token), await signIn(server, token)];
    const { form_key } = mine;
    const forgeries = [[{}, {}], [{ form_key: other.form_key }, {}], [{ form_key }, { Origin: "https://elsewhere.example" }], [{ form_key }, { Origin: "null" }], [{ form_key }, { "Sec-Fetch-Site": "same-site" }]];
    for (const [fields, headers] of forgeries)
        assert.equal((await post(server, "/admin/do/add-rule", { ...RULE, ...fields }, { ...mine.headers, ...headers })).status, 403);
    assert.equal((await post(server, "/admin", { token }, { "Sec-Fetch-Site": "cross-site" })).status, 403);
    await server.get(`/admin/do/add-rule?${new URLSearchParams({ ...RULE, form_key })}`, mine);
    const count = async () => (await ok(server.get("/api/v1/admin/rules", { token }))).rules.length;
    assert.equal(await count(), 0);
    assert.equal((await post(server, "/admin/do/add-rule", { ...RULE, form_key }, { ...mine.headers, Origin: server.url })).status, 303);
    assert.equal(await count(), 1);
});

test("session_ends_with_sign_out_with_time_and_with_its_token", async (t) => {
    const server = await startServer(t);
    const token = await createToken(server, "admin");
    const endings = [
        ({ form_key, headers }) => post(server, "/admin/sign-out", { form_key }, headers),
        () => server.stall(12 * HOUR),
        () => server.call("DELETE", "/api/v1/admin/tokens/1", { token }),
    ];
    for (const end of endings) {
        const session = await signIn(server, token);
        assert.equal((await server.get("/admin/rules", session)).status, 200);
        await end(session);
        assert.equal((await server.get("/admin/rules", session)).status, 401);
    }
});

test("sign_in_leads_back_only_to_a_place_in_the_console", async (t) => {
    const server = await startServer(t);
    const token = await createToken(server, "admin");
    const places = { "/rules?search=a%20b": "/admin/rules?search=a%20b", "/../species": "/admin", "@example.org": "/admin", "/rules?a\r\nX: 1": "/admin", "/%2e%2e/": "/admin" };
    for (const [next, location] of Object.entries(places)) assert.equal((await post(server, "/admin", { token, next })).headers.location, location);
});

test("form_that_is_sent_many_times_at_once_acts_once", async (t) => {
    const server = await startServer(t);
    const token = await createToken(server, "admin");
    const { form_key, headers } = await signIn(server, token);
    const replies = await Promise.all(Array.from({ length: 8 }, () => post(server, "/admin/do/create-token", { form_key, role: "game" }, headers)));
    assert.equal(new Set(replies.map((reply) => reply.headers.location.replace("&again=1", ""))).size, 1);
    assert.equal((await ok(server.get("/api/v1/admin/tokens", { token }))).tokens.length, 2);
    const showsToken = async (session) => /id="secret"/.test((await server.get(replies[0].headers.location, session)).text);
    assert.deepEqual([await showsToken({ headers }), await showsToken(await signIn(server, token))], [true, false]);
    await server.stall(HOUR);
    assert.equal(await showsToken({ headers }), false);
});

test("every_page_opens_on_an_empty_server_at_its_released_address_too_and_bad_values_are_named", async (t) => {
    const server = await startServer(t);
    const session = await signIn(server, await createToken(server, "admin"));
    const sections = "moderation reports limits bugs health peers suspects rules blacklist releases messages crashes crash-reports?cause=1 usage tokens audit rules?done=add-rule".split(" ");
    const forms = "add-rule end-rule retract blacklist delete-species roll-out withdraw set-messages create-token revoke-token".split(" ");
    for (const place of [...sections, ...forms.map((form) => `do/${form}`)]) assert.equal((await server.get(`/admin/${place}`, session)).status, 200, place);
    for (const place of ["peers?address=x", "reports?from=x", "moderation?to=x", "sender?peer=x", "rules?kind=x", "audit?cursor=x", "crashes?cursor=x", "do/retract?since=x", "do/add-rule?kind=x"]) {
        const reply = await server.get(`/admin/${place}`, session);
        assert.equal(reply.status, 400, place);
        assert.match(reply.text, new RegExp(`role="alert">${place.match(/(\w+)=/)[1]} must be`, "i"));
    }
    assert.equal((await server.get("/admin/do/nothing", session)).status, 404);
});

test("form_full_of_line_breaks_does_not_hold_up_the_server", async (t) => {
    const server = await startServer(t);
    const cpuSeconds = async () => (await metricsOf(server)).process_cpu_seconds_total;
    const before = await cpuSeconds();
    assert.equal((await post(server, "/admin", { token: "\r\n".repeat(170_000) })).status, 401);
    assert.ok((await cpuSeconds()) - before < 5);
});
