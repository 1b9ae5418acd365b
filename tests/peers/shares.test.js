// Who meets whom, and what one address may hold of the registry.
import assert from "node:assert/strict";
import test from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { addressOf, MINUTE, startServer } from "../support/server.js";

const contactsOf = async (server, n, fields) => (await ok(server.register(n, fields))).contacts.map(({ address }) => address).sort();

test("private_and_public_addresses_do_not_meet", async (t) => {
    const server = await startServer(t);
    const groups = [
        ["10.0.0.1", "100.64.0.1", "127.0.0.1", "169.254.0.1", "172.17.0.1", "172.31.255.1", "192.168.1.20"],
        ["100.128.0.1", "172.15.0.1", "172.32.0.1", "192.169.0.1", "203.0.113.9"],
        ["fd00::1", "fe80::1"],
        ["2001:db8:1::1", "2001:db8::1"],
    ];
    const all = groups.flat();
    for (const from of all) await ok(server.register(all.indexOf(from), { from }));
    for (const restarted of [false, true]) {
        if (restarted) await server.restart();
        for (const group of groups)
            for (const from of group)
                assert.deepEqual(await contactsOf(server, all.indexOf(from), { from }), group.filter((other) => other !== from), from);
    }
    assert.equal(await server.count(), all.length);
});

test("players_behind_one_address_may_keep_changing_rooms_but_not_without_end", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_per_address": 4 } });
    const enter = (n, room) => server.register(n, { from: "203.0.113.9", port: n, channel: `room ${room}` });
    for (let room = 0; room < 14; room++) for (const n of [1, 2, 3, 4]) await ok(enter(n, room));
    assertProblem(await enter(1, 14), 429, "rate_limited", { detail: /peers\.max_per_address/ });
    assert.deepEqual([await server.count("channel=room+13"), await server.count("channel=room+14")], [4, 0]);
});

test("full_registry_refuses_newcomers_and_keeps_those_that_it_has", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_memory": "8K" } });
    for (const n of [1, 2, 3]) await ok(server.register(n, { channel: `room ${n}` }));
    assertProblem(await server.register(4, { channel: "room 4" }), 503, "unavailable", { detail: /peers\.max_memory/ });
    assertProblem(await server.register(1, { channel: "room 1", version: "1.4.1" }), 503, "unavailable");
    await ok(server.register(4, { channel: "room 1" }));
    assert.deepEqual(await contactsOf(server, 1, { channel: "room 1" }), [addressOf(4)]);
    await ok(server.leave(2));
    await ok(server.register(5, { channel: "room 5" }));
    assert.equal(await server.count(), 4);
});

test("one_ipv6_site_cannot_fill_the_registry", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_memory": "200K" } });
    const fromSite = (n) => server.register(n, { from: `2001:db8:0:${n.toString(16)}::1` });
    for (let first = 0; first < 1024; first += 32) await Promise.all(Array.from({ length: 32 }, (_, n) => ok(fromSite(first + n))));
    assertProblem(await fromSite(1024), 429, "too_many_peers", { detail: /\/48.*peers\.max_memory/ });
    await ok(fromSite(7));
    await ok(server.register(1024, { from: "2001:db8:1::1" }));
    await server.advance(16 * MINUTE);
    await ok(fromSite(1024));
});
