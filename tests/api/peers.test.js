import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, call, ok } from "../support/http.js";
import { MINUTE, SECOND, addressOf, idOf, startServer } from "../support/server.js";

const addresses = (lease) => lease.contacts.map((contact) => contact.address).sort();

test("first_peer_gets_a_lease_and_no_contacts", async (t) => {
    const server = await startServer(t);
    const { handle, renew_in, ...lease } = await ok(server.register(1));
    assert.deepEqual(lease, { address: addressOf(1), count: 1, expires_in: 900, contacts: [] });
    assert.match(handle, /^[0-9a-f]{16}$/);
    assert.ok(renew_in >= 270 && renew_in <= 300);
});

test("up_to_31_peers_each_get_everybody_else_and_renewals_spread_out", async (t) => {
    const server = await startServer(t);
    const waits = new Set();
    for (let n = 1; n <= 31; n++) {
        const lease = await ok(server.register(n));
        assert.equal(lease.count, n);
        assert.deepEqual(addresses(lease), Array.from({ length: n - 1 }, (_, i) => addressOf(i + 1)).sort());
        waits.add(lease.renew_in);
    }
    assert.ok(waits.size > 5 && Math.min(...waits) >= 270 && Math.max(...waits) <= 300);
    const { contacts } = await ok(server.register(32));
    assert.ok(contacts.length >= 20 && contacts.length <= 30);
});

test("peers_meet_within_a_channel_and_a_version_line", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1, { version: "1.4.0" }));
    await ok(server.register(2, { version: "1.5.0" }));
    await ok(server.register(3, { version: "1.4.0", channel: "Straße" }));
    assert.deepEqual(addresses(await ok(server.register(4, { version: "v1.4.7-beta+5", channel: "DEFAULT" }))), [addressOf(1)]);
    assert.deepEqual(addresses(await ok(server.register(5, { channel: " ＳＴＲＡＳＳＥ " }))), [addressOf(3)]);

    const counts = { "": 5, "version=1.4": 4, "version=1.4.9&channel=default": 2, "channel=strasse": 2, "channel=&version=": 5, "channel=%20&version=+": 5, "channel=none": 0 };
    for (const [query, count] of Object.entries(counts)) assert.equal(await server.count(query), count, query);
});

test("version_parts_sets_the_line", async (t) => {
    const server = await startServer(t, { settings: { "peers.version_parts": 3 } });
    await ok(server.register(1, { version: "1.4" }));
    assert.equal((await ok(server.register(2, { version: "1.4.7" }))).count, 1);
    assert.equal((await ok(server.register(3, { version: "1.4.0.9" }))).count, 2);
    await server.restart({ settings: { "peers.version_parts": 0 } });
    assert.equal((await ok(server.register(4, { version: "9" }))).count, 4);
});

test("expired_peer_leaves_every_list", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1));
    await ok(server.register(2));
    await server.advance(15 * MINUTE - SECOND);
    assert.deepEqual(addresses(await ok(server.register(2))), [addressOf(1)]);
    await server.advance(SECOND);
    assert.equal(await server.count(), 1);
    assert.deepEqual(addresses(await ok(server.register(2))), []);
});

test("leaving_answers_204_known_or_not_and_survives_a_restart", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1));
    await ok(server.register(2));
    for (const n of [1, 1, 99]) assert.equal((await server.leave(n)).status, 204);
    assert.equal(await server.count(), 1);
    await server.restart();
    assert.deepEqual(addresses(await ok(server.register(3))), [addressOf(2)]);
});

test("peer_is_listed_after_a_restart_until_its_old_lease_ends", async (t) => {
    const server = await startServer(t);
    const before = await ok(server.register(1));
    await server.advance(5 * MINUTE);
    await server.restart({ down: 5 * MINUTE });
    assert.deepEqual(addresses(await ok(server.register(2))), [addressOf(1)]);
    await server.advance(5 * MINUTE - SECOND);
    assert.equal(await server.count(), 2);
    await server.advance(SECOND);
    assert.equal(await server.count(), 1);
    assert.equal((await ok(server.register(1))).handle, before.handle);
});

test("lists_are_the_same_after_a_crash", async (t) => {
    const server = await startServer(t);
    const register = (n) => ok(server.register(n, { location: { lat: n % 80, lon: (n * 7) % 170 } }));
    for (let n = 1; n <= 80; n++) await register(n);
    const before = addresses(await register(40));
    await server.advance(SECOND);
    await server.kill();
    await server.restart();
    assert.deepEqual(addresses(await register(40)), before);
});

test("id_moves_to_a_new_address_or_port", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1));
    await ok(server.register(1, { from: "203.0.113.9", port: 4000 }));
    const lease = await ok(server.register(2));
    assert.deepEqual([lease.count, lease.contacts], [2, [{ address: "203.0.113.9", port: 4000 }]]);
});

test("new_id_on_a_known_endpoint_replaces_the_old_even_at_the_limit", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_per_address": 1 } });
    await ok(server.register(1));
    assert.equal((await ok(server.register(2, { from: addressOf(1), channel: "other" }))).count, 1);
    assert.equal(await server.count(), 1);
    await server.restart();
    assert.deepEqual([await server.count(), await server.count("channel=other")], [1, 1]);
});

test("id_holds_one_endpoint_of_each_family_and_counts_once", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1));
    await server.advance(10 * MINUTE);
    assert.equal((await ok(server.register(1, { from: "2001:db8:1::1" }))).count, 1);
    assert.deepEqual(addresses(await ok(server.register(2, { from: "2001:db8:2::1" }))), ["2001:db8:1::1"]);
    const mapped = await ok(server.register(3, { from: "::ffff:203.0.113.9" }));
    assert.deepEqual([mapped.address, mapped.count, addresses(mapped)], ["203.0.113.9", 3, [addressOf(1)]]);

    await server.advance(5 * MINUTE);
    assert.equal(await server.count(), 3, "the IPv6 endpoint keeps it counted");
    await ok(server.register(1, { channel: "other" }));
    assert.deepEqual([await server.count(), await server.count("channel=other")], [3, 1]);
    await server.leave(1);
    assert.equal(await server.count(), 2);
});

test("one_address_gets_32_of_100_ids_and_the_rest_are_told_why", async (t) => {
    const server = await startServer(t);
    for (const address of [() => "203.0.113.9", (n) => `2001:db8::${n}`]) {
        const offset = address(0).includes(":") ? 100 : 0;
        for (let n = 1; n <= 100; n++) {
            const reply = await server.register(n + offset, { from: address(n), port: n });
            if (n <= 32) assert.equal(reply.status, 200);
            else assertProblem(reply, 429, "too_many_peers", { detail: /32.*peers\.max_per_address/ });
        }
        await ok(server.register(1 + offset, { from: address(1), port: 1 }));
    }
    await ok(server.register(500, { from: "2001:db8:0:1::1" }));
    assert.equal(await server.count(), 65);
});

test("one_address_cannot_walk_the_rings", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_per_address": 2 } });
    const places = [{}, { port: 1 }, { port: 1, channel: "a" }, { port: 1, channel: "a", location: { lat: 5, lon: 5 } }];
    for (const place of places) await ok(server.register(1, place));
    await ok(server.register(1, { ...places[3], location: { lat: 5.2, lon: 4.8 } }));
    for (const change of [{ port: 2 }, { channel: "b" }, { version: "2.0" }, { location: { lat: 9, lon: 9 } }, { id: idOf(2) }])
        assertProblem(await server.register(1, { ...places[3], ...change }), 429, "rate_limited");
    await server.advance(15 * MINUTE);
    await ok(server.register(1, { port: 2 }));
});

test("only_the_set_port_is_taken", async (t) => {
    const server = await startServer(t, { settings: { "peers.port": 50000 } });
    assertProblem(await server.register(1, { port: 50001 }), 422, "rule_failed", { field: "port", detail: /50000/ });
    await ok(server.register(1));
});

test("address_in_the_body_is_ignored", async (t) => {
    const server = await startServer(t);
    assert.equal((await ok(server.register(1, { address: "203.0.113.7" }))).address, addressOf(1));
    assert.deepEqual(addresses(await ok(server.register(2))), [addressOf(1)]);
});

test("forwarded_for_counts_only_from_a_trusted_proxy", async (t) => {
    const server = await startServer(t, { settings: { "server.trusted_proxies": undefined } });
    assert.equal((await ok(server.register(1, { from: "203.0.113.7" }))).address, "127.0.0.1");

    await server.restart({ settings: { "server.trusted_proxies": "127.0.0.1, 10.0.0.0/8" } });
    const cases = [
        ["6.6.6.6, 203.0.113.7, 10.1.2.3", "203.0.113.7"],
        [["6.6.6.6", "203.0.113.7", "10.1.2.3"], "203.0.113.7"],
        ["203.0.113.7:4711", "203.0.113.7"],
        ["[2001:DB8::7]:4711", "2001:db8::7"],
        ["10.1.2.3", "127.0.0.1"],
        ["6.6.6.6, unknown", "127.0.0.1"],
    ];
    for (const [from, seen] of cases) assert.equal((await ok(server.register(1, { from }))).address, seen);
});

test("one_socket_takes_ipv4_and_ipv6", async (t) => {
    const server = await startServer(t, { listen: "[::]:0" });
    const port = server.url.match(/^http:\/\/\[::\]:(\d+)$/)[1];
    const body = { id: idOf(1), version: "1", port: 1 };
    assert.equal((await ok(call(`http://127.0.0.1:${port}`, "POST", "/api/v1/peers", { body }))).address, "127.0.0.1");
    const overIpv6 = await call(`http://[::1]:${port}`, "POST", "/api/v1/peers", { body }).catch((error) => error);
    if (overIpv6.code === "EADDRNOTAVAIL") t.skip("this machine has no IPv6 loopback");
    else assert.deepEqual([overIpv6.json.address, overIpv6.json.count], ["::1", 1]);
});

test("clock_that_jumps_expires_nobody", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1));
    await ok(server.report(1, { Fern: 5 }));
    for (const jump of [24 * 60 * MINUTE, -48 * 60 * MINUTE]) {
        await server.jump(jump);
        assert.deepEqual([await server.count(), await server.totals()], [1, { Fern: 5 }]);
    }
});
