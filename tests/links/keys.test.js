// Registrations with a key.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { MINUTE, addressOf, startServer } from "../support/server.js";

const keyOf = (n) => Buffer.alloc(32, n).toString("base64");
const HOME = "203.0.113.9";

test("housemates_with_keys_share_an_address_and_a_port", async (t) => {
    const server = await startServer(t);
    const ann = await ok(server.register(1, { from: HOME, key: keyOf(1) }));
    await ok(server.register(3, { from: HOME }));
    const bob = await ok(server.register(2, { from: HOME, key: keyOf(2) }));
    assert.equal(bob.count, 3);
    const { rendezvous } = ann;
    assert.deepEqual(bob.contacts.filter(({ key }) => key), [{ address: HOME, port: 50000, handle: ann.handle, key: keyOf(1), rendezvous }]);
    assert.equal(Buffer.from(bob.rendezvous_key, "base64").length, 32);

    // Peers without a key still replace each other.
    assert.equal((await ok(server.register(4, { from: HOME }))).count, 3);
    assert.deepEqual((await ok(server.register(5))).contacts, [{ address: HOME, port: 50000 }]);
});

test("peer_without_a_key_sees_no_new_field", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1, { key: keyOf(1) }));
    const lease = await ok(server.register(2));
    assert.deepEqual(Object.keys(lease).filter((name) => name.startsWith("rendezvous")), []);
    assert.deepEqual(lease.contacts, [{ address: addressOf(1), port: 50000 }]);
});

test("relay_only_peer_shows_no_address_and_is_given_only_to_peers_with_keys", async (t) => {
    const server = await startServer(t);
    const { handle, rendezvous } = await ok(server.register(1, { key: keyOf(1), relay_only: true }));
    assert.deepEqual((await ok(server.register(2, { key: keyOf(2) }))).contacts, [{ address: "0.0.0.0", port: 0, handle, key: keyOf(1), rendezvous }]);
    assert.deepEqual((await ok(server.register(3))).contacts, [{ address: addressOf(2), port: 50000 }]);
    assertProblem(await server.register(4, { relay_only: true }), 400, "invalid_field", { field: "relay_only" });
});

test("keys_still_count_towards_the_peers_of_an_address", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_per_address": 3 } });
    for (const n of [1, 2, 3, 3]) await ok(server.register(n, { from: HOME, key: keyOf(n) }));
    assert.match((await server.register(4, { from: HOME, key: keyOf(4) })).json.detail, /max_per_address/);
    await ok(server.leave(1));
    await ok(server.register(4, { from: HOME, key: keyOf(4) }));
});

test("key_that_is_not_32_bytes_of_base64_is_refused", async (t) => {
    const server = await startServer(t);
    for (const key of ["AAAA", Buffer.alloc(33).toString("base64"), "*".repeat(44), 7, [keyOf(1)]])
        assertProblem(await server.register(1, { key }), 400, "invalid_field", { field: "key" });
    assert.equal(await server.count(), 0);
});

test("keys_outlast_a_restart_and_end_with_a_registration_that_has_none", async (t) => {
    const server = await startServer(t);
    for (const n of [1, 2]) await ok(server.register(n, { from: HOME, key: keyOf(n), relay_only: n === 2 }));
    await ok(server.register(3, { key: keyOf(3) }));
    await ok(server.register(3));
    const seen = async () => (await ok(server.register(9, { key: keyOf(9) }))).contacts.map(({ address, key }) => `${address} ${key}`).sort();
    const wanted = [`0.0.0.0 ${keyOf(2)}`, `${addressOf(3)} undefined`, `${HOME} ${keyOf(1)}`];
    assert.deepEqual(await seen(), wanted);
    await server.restart({ down: MINUTE });
    assert.deepEqual(await seen(), wanted);
});
