import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { assertProblem, ok } from "../support/http.js";
import { seeded } from "../support/random.js";
import { addressOf, HOUR, MINUTE, startServer } from "../support/server.js";
import { adminOf, introduce } from "./admin.js";

async function start(t, settings) {
    const server = await startServer(t, { settings: { "census.min_gap": 0, ...settings } });
    return [server, await adminOf(server)];
}

test("rule_holds_until_it_ends_or_expires_and_keeps_its_count_over_a_restart", async (t) => {
    const [server, admin] = await start(t);
    const reply = await admin.call("POST", "rules", { kind: "deny_version", value: "1.4", reason: "crashes", expires: "2026-01-05T13:00:00Z" });
    const rule = { id: 1, kind: "deny_version", value: "1.4", scope: "all", reason: "crashes", created_at: "2026-01-05T12:00:00Z", expires: "2026-01-05T13:00:00Z" };
    assert.deepEqual([reply.status, reply.json], [201, { ...rule, refused: 0 }]);
    assertProblem(await server.register(1, { version: "1.4.7" }), 403, "version_disabled", { detail: /1\.4\.7.*crashes/ });
    assertProblem(await server.report(1, {}), 403, "version_disabled");
    await ok(server.register(1, { version: "1.40" }));

    const other = await admin.rule("deny_version", "v2.0.0-beta");
    await server.restart();
    assertProblem(await server.register(2, { version: "2-beta" }), 403, "version_disabled");
    await ok(server.register(2, { version: "2.0.0" }));
    assert.deepEqual((await admin.get("rules?limit=1")).rules, [{ ...rule, refused: 2 }]);
    await admin.end(other);
    await ok(server.register(2, { version: "2-beta" }));
    assertProblem(await admin.call("DELETE", `rules/${other}`), 404, "not_found");
    await server.stall(HOUR);
    await ok(server.register(1));
    assert.deepEqual(await admin.get("rules"), { next: null, rules: [] });
});

test("wrong_rule_is_refused_with_the_field_and_a_typed_one_is_understood", async (t) => {
    const [, admin] = await start(t);
    for (const [body, field, detail] of [
        [{ kind: "ban" }, "kind", /deny_address/],
        [{ kind: "deny_address" }, "value", /range/],
        [{ kind: "deny_address", value: "203.0.113.0/33" }, "value", /range/],
        [{ kind: "deny_version", value: 1.1 }, "value", /quotes/],
        [{ kind: "deny_words", value: " , " }, "value", /word/],
        [{ kind: "max_population", value: -1 }, "value", /whole number/],
        [{ kind: "quarantine", value: "Fern" }, "value", /scope/],
        [{ kind: "deny_species", value: "Moss", scope: "species:Fern" }, "value", /scope/],
        [{ kind: "quarantine", scope: "peer:abc" }, "scope", /16 hexadecimal/],
        [{ kind: "quarantine", scope: "channel" }, "scope", /channel:NAME/],
        [{ kind: "quarantine", scope: "" }, "scope", /channel:NAME/],
        [{ kind: "max_peers", value: 1, scope: "species:Fern" }, "scope", /cannot/],
        [{ kind: "quarantine", expires: "2026-01-05" }, "expires", /future/],
    ])
        assertProblem(await admin.call("POST", "rules", body), 400, "invalid_field", { field, detail });
    await ok(admin.call("POST", "rules", '{"kind": "MAX_POPULATION", "value": 500.0, "scope": " Species : Fern "}'));
    await ok(admin.call("POST", "rules", "<r><kind>deny_words</kind><value><item>a</item><item>b</item></value></r>"));
    await admin.rule("quarantine", undefined, { scope: "address:2001:db8::/32" });
    assert.deepEqual((await admin.get("rules")).rules.map(({ value }) => value), [500, "a, b", true]);
});

test("denied_range_is_refused_and_off_every_list_at_once", async (t) => {
    const [server, admin] = await start(t);
    for (const [n, from] of [[1, "203.0.113.9"], [2, "203.0.114.9"], [3, "2001:db8::1"]]) await ok(server.register(n, { from }));
    const id = await admin.rule("deny_address", "203.0.113.0/24", { reason: "flooding" });
    assert.deepEqual((await ok(server.register(4))).contacts, [{ address: "203.0.114.9", port: 50000 }]);
    assertProblem(await server.register(1, { from: "::ffff:203.0.113.9" }), 403, "denied", { detail: /flooding/ });
    assertProblem(await server.report(1, {}, { from: "203.0.113.9" }), 403, "denied");
    assertProblem(await server.get("/api/v1/population", { from: "203.0.113.200" }), 403, "denied");
    await ok(admin.call("GET", "rules", undefined, { from: "203.0.113.9" }));
    assert.equal(await admin.refused(id), 3);

    await admin.rule("deny_address", "::/0", { scope: "channel:default" });
    await ok(server.register(5, { from: "2001:db8::2", channel: "other" }));
    await admin.end(id);
    await server.restart();
    assert.deepEqual((await admin.get("peers")).peers.map(({ address }) => address).sort(), [addressOf(4), "2001:db8::2", "203.0.114.9"]);
});

test("narrowest_rule_wins_over_wider_ones_and_over_the_setting", async (t) => {
    const [server, admin] = await start(t, { "census.max_population": 5 });
    const { handle } = await ok(server.register(1));
    const scopes = ["all", "channel:DEFAULT", "species:fern", "address:198.18.0.0/15", "address:198.18.0.0/29", `peer:${handle}`];
    const random = seeded(7);
    const ids = [];
    for (const place of scopes.map((_, i) => [random(), i]).sort().map(([, i]) => i))
        ids[place] = await admin.rule("max_population", 10 * (place + 1), { scope: scopes[place] });
    for (const scope of ["channel:other", "species:Moss", "address:198.18.0.8/29", "peer:0000000000000000"]) await admin.rule("max_population", 1, { scope });
    for (let place = scopes.length - 1; place >= -1; place--) {
        const limit = place < 0 ? 5 : 10 * (place + 1);
        await ok(server.report(1, { Fern: limit }));
        assertProblem(await server.report(1, { Fern: limit + 1 }), 422, "rule_failed", { detail: new RegExp(`Fern.*limit of ${limit} `) });
        if (place >= 0) await admin.end(ids[place]);
    }
});

test("growth_is_limited_from_the_peers_last_report", async (t) => {
    const [server, admin] = await start(t);
    const id = await admin.rule("max_growth", 50, { reason: "too fast" });
    await ok(server.report(1, { Fern: 200, Moss: 10 }));
    await server.restart();
    assertProblem(await server.report(1, { Moss: 10, Fern: 251 }), 422, "rule_failed", { field: "species[1].population", detail: /Fern.* 51 .*too fast/ });
    assertProblem(await server.report(1, { New: 51 }), 422, "rule_failed");
    await ok(server.report(1, { Fern: 250, New: 50 }));
    assert.deepEqual([await server.totals(), await admin.refused(id)], [{ Fern: 250, New: 50 }, 2]);
    await ok(server.leave(1));
    await server.advance(HOUR);
    assertProblem(await server.report(1, { Fern: 301 }), 422, "rule_failed");
});

test("peers_per_address_can_be_lowered_and_raised", async (t) => {
    const [server, admin] = await start(t, { "peers.max_per_address": 2 });
    await admin.rule("max_peers", 1, { reason: "one each" });
    await admin.rule("max_peers", 6, { scope: "address:203.0.113.9" });
    for (const [from, most, first] of [["192.0.2.1", 1, 10], ["203.0.113.9", 6, 20]]) {
        for (let n = first; n < first + most; n++) await Promise.all([ok(server.register(n, { from, port: n })), ok(server.report(n, {}, { from }))]);
        assertProblem(await server.register(99, { from }), 429, "too_many_peers");
        assertProblem(await server.report(99, {}, { from }), 429, "too_many_peers");
    }
});

test("denied_words_refuse_new_names_and_leave_known_ones", async (t) => {
    const [server, admin] = await start(t);
    await ok(server.report(1, { "Old Slug": 1 }));
    await admin.rule("deny_words", ["snail", "SLUG"], { reason: "no molluscs" });
    await ok(server.report(2, { "old slug": 1 }));
    assertProblem(await server.report(2, { Fern: 1, "Seaｓlug": 1 }), 422, "rule_failed", { field: "species[1].name", detail: /no molluscs/ });
    assertProblem(await server.report(2, {}, { channel: "snails" }), 422, "rule_failed", { field: "channel" });
    assertProblem(await server.register(2, { channel: "snails" }), 422, "rule_failed", { field: "channel" });
    assertProblem(await introduce(server, "Fern", { author: "Snailor" }), 422, "rule_failed", { field: "author" });
    assert.deepEqual(await server.totals(), { "Old Slug": 2 });
});

test("denied_word_is_found_at_the_end_of_a_name_that_folds_into_a_long_text", async (t) => {
    const [server, admin] = await start(t);
    await admin.rule("deny_words", "slug");
    const long = "\ufdfa".repeat(20); // each folds into 18 characters
    assertProblem(await server.report(1, { [`${long} Slug`]: 1 }), 422, "rule_failed", { field: "species[0].name" });
    assertProblem(await introduce(server, "Fern", { author: `${long} Slug` }), 422, "rule_failed", { field: "author" });
    await ok(server.report(1, { [`${long} Fern`]: 1 }));
});

test("blacklisted_species_leaves_the_totals_and_the_catalogue_until_the_rule_ends", async (t) => {
    const [server, admin] = await start(t);
    await ok(introduce(server, "Weed"));
    await ok(server.report(1, { Fern: 5, Weed: 7 }));
    const id = await admin.rule("deny_species", "WEED");
    assert.deepEqual([await server.totals(), (await ok(server.get("/api/v1/species"))).species], [{ Fern: 5 }, []]);
    assertProblem(await server.get("/api/v1/species/Weed/code"), 404, "not_found");
    assert.deepEqual((await ok(server.report(2, { Fern: 1, weed: 2 }))).blacklisted, ["weed"]);
    await server.advance(6 * MINUTE);
    await server.restart();
    assert.equal((await ok(server.get("/api/v1/population/history"))).series[0].points.at(-1).population, 6);
    assert.deepEqual([(await admin.get("species")).species[0].blacklisted, await admin.refused(id)], [true, 1]);
    await admin.end(id);
    assert.deepEqual(await server.totals(), { Weed: 9, Fern: 6 });
    await admin.rule("deny_species", "Thorn");
    assertProblem(await introduce(server, "Thorn"), 422, "rule_failed", { field: "name" });
});

test("quarantined_reports_are_kept_and_count_once_it_expires", async (t) => {
    const [server, admin] = await start(t);
    await ok(server.report(1, { Fern: 1 }));
    await ok(server.report(2, { Fern: 20 }));
    const id = await admin.rule("quarantine", undefined, { scope: "address:198.18.0.2/31", expires: "2026-01-05T12:05:00Z" });
    const receipt = await ok(server.report(3, { Fern: 300, Moss: 3 }));
    assert.deepEqual([receipt.accepted, receipt.blacklisted], [true, []]);
    const { peers, total } = await ok(server.get("/api/v1/population"));
    assert.deepEqual([peers, total, await admin.refused(id)], [1, 1, 1]);
    await admin.rule("quarantine", false, { scope: `address:${addressOf(2)}` });
    await admin.rule("quarantine", true, { scope: "species:Moss" });
    assert.deepEqual(await server.totals(), { Fern: 21 });
    await server.advance(5 * MINUTE);
    assert.deepEqual(await server.totals(), { Fern: 321 });
});

/** A listener of the test's own on loopback, which counts the connections to it. */
async function listen(t) {
    const listener = net.createServer((socket) => (listener.calls++, socket.on("error", () => {}).destroy()));
    listener.calls = 0;
    await once(listener.listen(0, "127.0.0.1"), "listening");
    t.after(() => listener.close());
    return Object.assign(listener, { port: listener.address().port });
}

/** A port that refuses connections. A client's socket holds it, so no other test can listen there. */
async function closedPort(t) {
    const listener = net.createServer((socket) => socket.on("error", () => {}));
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const socket = net.connect({ host: "127.0.0.1", port: listener.address().port, localAddress: "127.0.0.1" });
    await once(socket, "connect");
    t.after(() => (socket.destroy(), listener.close()));
    return { port: socket.localPort };
}

const until = (check) => eventually(async () => assert.ok(await check(), `never came true: ${check}`));

// Every peer here calls from 127.0.0.1, and names a port that the test holds.
test("peer_is_listed_only_once_its_own_port_has_been_reached", async (t) => {
    const [server, admin] = await start(t);
    const register = (n, { port }) => ok(server.register(n, { from: "127.0.0.1", port, address: "127.0.0.2" }));
    const [open, closed, earlier] = [await listen(t), await closedPort(t), await closedPort(t)];
    await register(3, earlier);
    const id = await admin.rule("require_reachable", undefined, { scope: "address:127.0.0.1" });

    const { expires_in, contacts, renew_in } = await register(2, closed);
    assert.deepEqual([expires_in, contacts, renew_in], [0, [], 15]);
    await register(3, earlier);
    await until(async () => (await admin.refused(id)) === 2);
    assert.equal(await server.count(), 0);
    await register(1, open);
    await until(async () => (await server.count()) === 1 && open.calls);
    assert.deepEqual([(await register(1, open)).expires_in, open.calls], [900, 1]);
});

test("one_address_gets_ten_probes_a_minute", async (t) => {
    const [server, admin] = await start(t);
    await admin.rule("require_reachable", undefined, { scope: "address:127.0.0.1" });
    const listeners = await Promise.all(Array.from({ length: 12 }, () => listen(t)));
    const registerAll = () => Promise.all(listeners.map(({ port }, n) => ok(server.register(n, { from: "127.0.0.1", port }))));
    const calls = () => listeners.reduce((sum, listener) => sum + listener.calls, 0);
    await registerAll();
    await until(async () => (await server.count()) >= 10 && calls() >= 10);
    assert.deepEqual([(await registerAll()).filter(({ expires_in }) => expires_in).length, calls()], [10, 10]);
    await server.advance(MINUTE);
    await registerAll();
    await until(async () => (await server.count()) === 12);
});

test("rule_for_a_shared_address_raises_its_probes", async (t) => {
    const [server, admin] = await start(t);
    await admin.rule("require_reachable", undefined, { scope: "address:127.0.0.1" });
    await admin.rule("max_peers", 64, { scope: "address:127.0.0.1" });
    for (let n = 0; n < 12; n++) await ok(server.register(n, { from: "127.0.0.1", port: (await listen(t)).port }));
    await until(async () => (await server.count()) === 12);
});

test("admin_finds_peers_by_handle_range_and_slice", async (t) => {
    const [server, admin] = await start(t, { "geo.override": "198.18.0.2/32=35/139/JP" });
    const leases = [];
    for (const n of [1, 2, 3]) leases.push(await ok(server.register(n, n === 3 ? { channel: "Arena", version: "2.0" } : {})));
    const found = async (query) => (await admin.get(`peers?${query}`)).peers.map(({ address }) => Number(address.at(-1)));
    assert.deepEqual((await admin.get(`peers?peer=${leases[1].handle}`)).peers, [
        { peer: leases[1].handle, address: addressOf(2), port: 50000, channel: "default", version: "1.4.0", country: "JP", expires: "2026-01-05T12:15:00Z" },
    ]);
    assert.deepEqual(await Promise.all(["address=198.18.0.2/31", "channel=arena", "version=1.4.9", "country=jp"].map(found)), [[2, 3], [3], [1, 2], [2]]);
    const first = await admin.get("peers?limit=2");
    const second = await admin.get(`peers?limit=2&cursor=${first.next}`);
    assert.deepEqual([first.total, first.peers.length, second.peers[0].address, second.next], [3, 2, addressOf(3), null]);
});

test("target_may_stand_in_the_scope_or_in_the_value", async (t) => {
    const [server, admin] = await start(t);
    await admin.rule("deny_species", undefined, { scope: "species:Weed" });
    await admin.rule("deny_address", "198.18.0.3", { scope: "address:198.18.0.3" });
    await admin.rule("quarantine", addressOf(2));
    for (const n of [1, 2]) await ok(server.report(n, { Fern: n, Weed: 1 }));
    assertProblem(await server.register(3), 403, "denied");
    assert.deepEqual([await server.totals(), (await admin.get("rules")).rules[2].value], [{ Fern: 1 }, addressOf(2)]);
});

test("lower_population_limit_leaves_counters_alone_and_ignored_ones_have_no_limit", async (t) => {
    const [server, admin] = await start(t);
    await admin.rule("max_population", 100);
    assert.deepEqual((await ok(server.report(1, { Fern: [1, { births: 20000, sneezes: 1e9 }] }))).ignored, ["sneezes"]);
});

test("peers_are_told_to_come_back_within_a_short_lease", async (t) => {
    const [server] = await start(t, { "peers.lease": "6s", "peers.max_per_address": 1 });
    assert.equal((await ok(server.register(1))).renew_in, 2);
    assert.equal((await server.register(2, { from: addressOf(1), port: 2 })).headers["retry-after"], "2");
});
