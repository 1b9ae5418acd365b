// The server's UDP port, against a second implementation of the protocol.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { adminOf } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { MINUTE, SECOND, addressOf, muster, runProgram, startServer } from "../support/server.js";
import { scratch } from "../support/places.js";
import { newKeyPair } from "./protocol.js";
import { openSocket, registerRaw, startRaw } from "./raw_peer.js";

const [STRANGER, ABSENT, STARTING, STALE] = [1, 2, 3, 4];
const HANDSHAKE = Buffer.from("the first message");
const healthOf = async (server) => (server.admin ??= await adminOf(server)).get("health");
const linksOf = async (server) => (await healthOf(server)).links;

/** Gives a function for the drops since its last call, as `{ forged: 2 }`. */
async function watchDrops(server) {
    const admin = await adminOf(server);
    const before = {};
    return async () => {
        const { text } = await server.get("/metrics", { token: admin.token });
        const risen = {};
        for (const [, reason, count] of text.matchAll(/^muster_link_drops_total\{reason="(\w+)"\} (\d+)/gm)) {
            if (count > (before[reason] ?? 0)) risen[reason] = count - (before[reason] ?? 0);
            before[reason] = Number(count);
        }
        return risen;
    };
}

async function startPair(t, options) {
    const server = await startServer(t, options);
    const [ann, bob] = [await startRaw(t, server, 1), await startRaw(t, server, 2)];
    const { pass } = await ann.ask(bob);
    return { server, ann, bob, pass, relay: (rest) => ann.send({ kind: "RELAY", handle: bob.handle, pass, rest }) };
}

test("newcomer_is_introduced_at_once_and_both_can_relay", async (t) => {
    const server = await startServer(t);
    const ann = await startRaw(t, server, 1);
    assert.deepEqual([ann.pong.endpoint, ann.pong.size], [ann.socket.endpoint, 256 * 1024]);
    const bob = await startRaw(t, server, 2);
    const toBob = await bob.ask(ann, HANDSHAKE);
    const [toAnn] = await ann.drain();
    const { pass } = toBob;
    assert.deepEqual(toBob, { kind: "INTRODUCTION", handle: ann.handle, pass, key: ann.keys.bytes, endpoint: ann.socket.endpoint, rest: Buffer.alloc(0) });
    assert.deepEqual(toAnn, { kind: "INTRODUCTION", handle: bob.handle, pass, key: bob.keys.bytes, endpoint: bob.socket.endpoint, rest: HANDSHAKE });

    const rest = randomBytes(1154);
    for (const [from, to] of [[ann, bob], [bob, ann]]) {
        await from.send({ kind: "RELAY", handle: to.handle, pass, rest });
        assert.deepEqual(await to.next("RELAY"), { kind: "RELAY", handle: from.handle, pass, rest });
    }
    assert.deepEqual(await linksOf(server), { listen: server.url.replace("http://", ""), sessions: 2, relayed_bytes: 2400, dropped: 0 });
});

test("peer_with_few_contacts_is_told_of_a_newcomer_and_one_with_twenty_is_not", async (t) => {
    const server = await startServer(t);
    const ann = await startRaw(t, server, 1);
    const told = [];
    for (let n = 2; n <= 23; n++) {
        const before = ann.pong.code;
        await ok(server.register(n, { key: newKeyPair().bytes.toString("base64") }));
        await ann.drain();
        await ann.drain();
        told.push(ann.pong.code !== before);
        await ann.register();
    }
    assert.deepEqual(told.slice(0, 19), Array(19).fill(true));
    assert.deepEqual(told.slice(20), [false, false]);
});

test("forged_replayed_cut_and_oversized_datagrams_get_no_answer_and_are_counted", async (t) => {
    const server = await startServer(t);
    const drops = await watchDrops(server);
    const ann = await registerRaw(t, server, 1);
    const hello = ann.hello();
    await ann.shakeHands(hello);
    const ping = ann.cipher.seal({ kind: "PING", number: 1000 });
    await ann.sendBytes(ping);
    await ann.drain();

    const other = await openSocket(t);
    const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
    const cuts = (bytes, from, to) => Array.from({ length: to - from }, (_, i) => bytes.subarray(0, from + i));
    const cases = [
        ["replayed", [ping, hello]],
        ["forged", [flipped(ping, 12), flipped(ping, 20), flipped(ping, ping.length - 1), ...cuts(ping, 13, ping.length)]],
        ["forged", [flipped(hello, 1), flipped(hello, 16), flipped(hello, 60), ann.hello({ ticket: randomBytes(32) })]],
        ["malformed", [...cuts(ping, 0, 13), ...cuts(hello, 1, 60), Buffer.concat([hello, Buffer.alloc(1)]), Buffer.from([0xff])]],
        ["malformed", [ann.cipher.seal(Buffer.from([0x7f])), ann.cipher.seal(Buffer.from([0x01, 0]))]],
        ["oversized", [Buffer.concat([ping, Buffer.alloc(1201 - ping.length)]), Buffer.alloc(60_000, 0x82)]],
        ["no_session", [flipped(ping, 1)]],
        ["not_allowed", [ann.hello({ keys: newKeyPair() })]],
    ];
    for (const [reason, datagrams] of cases) {
        for (const datagram of datagrams) await other.send(datagram, ann.port);
        assert.deepEqual(await ann.drain(), []);
        assert.deepEqual(await drops(), { [reason]: datagrams.length });
    }
    assert.equal(other.count, 0);
});

test("late_datagram_is_accepted_once_within_the_window", async (t) => {
    const { server, ann, bob, pass, relay } = await startPair(t);
    const drops = await watchDrops(server);
    const [late, tooLate] = ["late", "too late"].map((rest) => ann.cipher.seal({ kind: "RELAY", handle: bob.handle, pass, rest }));
    ann.cipher.counter += 50;
    await relay("first");
    for (const datagram of [late, late]) await ann.sendBytes(datagram);
    ann.cipher.counter += 1e6;
    await relay("last");
    await ann.sendBytes(tooLate);
    await ann.drain();
    assert.deepEqual((await bob.drain()).map(({ rest }) => String(rest)), ["first", "late", "last"]);
    assert.deepEqual(await drops(), { replayed: 2 });
});

test("session_follows_a_peer_only_to_an_address_that_answers", async (t) => {
    const { ann, bob, relay } = await startPair(t);
    const [before, after] = [bob.socket, await openSocket(t, "127.0.0.2")];
    const ping = bob.cipher.seal({ kind: "PING", number: 1 });
    await after.send(ping, bob.port);
    const datagram = await after.next();
    const challenge = bob.cipher.open(datagram);
    assert.deepEqual([challenge.kind, datagram.length <= ping.length], ["CHALLENGE", true]);

    // The right number from another address, and a wrong one from the right address, move nothing.
    const third = await openSocket(t, "127.0.0.3");
    await third.send(bob.cipher.seal({ kind: "RESPONSE", number: challenge.number }), bob.port);
    await after.send(bob.cipher.seal({ kind: "RESPONSE", number: challenge.number ^ 1n }), bob.port);
    await relay("to the old one");
    assert.equal(String((await bob.next("RELAY")).rest), "to the old one");

    bob.socket = after;
    await bob.send({ kind: "RESPONSE", number: challenge.number });
    assert.equal((await bob.next("PONG")).endpoint, after.endpoint);
    const count = before.count;
    await relay("to the new one");
    assert.equal(String((await bob.next("RELAY")).rest), "to the new one");
    assert.deepEqual([(await ann.ask(bob)).endpoint, before.count, third.count], [after.endpoint, count, 1]);
});

test("address_that_has_only_sent_a_hello_gets_nothing_but_the_welcome", async (t) => {
    const server = await startServer(t);
    const [ann, bob] = [await startRaw(t, server, 1), await registerRaw(t, server, 2)];
    await bob.shakeHands();
    assert.equal((await ann.ask(bob, HANDSHAKE)).code, STARTING);
    await server.advance(MINUTE);
    await ok(server.register(3));
    assert.equal((await ann.ask(bob, HANDSHAKE)).code, ABSENT);
    assert.deepEqual([bob.socket.count, (await linksOf(server)).sessions], [1, 1]);
});

test("server_vouches_and_relays_only_for_contacts_and_visitors_of_a_listed_server", async (t) => {
    const server = await startServer(t);
    const ann = await startRaw(t, server, 0);
    for (let n = 1; n <= 80; n++) await ok(server.register(n));
    const others = [];
    for (let n = 81; n <= 100; n++) others.push(await startRaw(t, server, n));
    const contacts = (await ann.register()).contacts.map(({ handle }) => handle);
    const isContact = ({ lease }) => contacts.includes(lease.handle);
    for (const other of others) assert.equal((await ann.ask(other)).kind, isContact(other) ? "INTRODUCTION" : "REFUSAL");
    const [contact, stranger] = [others.find(isContact), others.find((each) => !isContact(each))];

    const { pass } = await ann.ask(contact);
    await ann.send({ kind: "RELAY", handle: stranger.handle, pass, rest: "with another's pass" });
    await stranger.send({ kind: "RELAY", handle: contact.handle, pass, rest: "with a stolen pass" });
    await ann.send({ kind: "RELAY", handle: ann.handle, pass, rest: "to itself" });
    for (const [peer, kinds] of [[stranger, ["REFUSAL"]], [ann, ["REFUSAL", "REFUSAL"]], [contact, []]])
        assert.deepEqual((await peer.drain()).map(({ kind }) => kind), kinds);

    const listing = { name: "Friday night" };
    await stranger.register({ listing });
    assert.equal((await ann.ask(stranger)).kind, "INTRODUCTION");
    assert.equal((await stranger.ask(ann)).code, STRANGER);
    for (const fields of [{ channel: "other" }, { channel: undefined, version: "1.5.0" }]) {
        await stranger.register(fields);
        assert.equal((await ann.ask(stranger)).code, STRANGER);
    }
});

test("relay_only_peer_is_introduced_without_its_address", async (t) => {
    const server = await startServer(t);
    const [ann, bob] = [await startRaw(t, server, 1, { relay_only: true }), await startRaw(t, server, 2)];
    assert.equal((await bob.ask(ann)).endpoint, "0.0.0.0 0");
    await ann.ask(bob, HANDSHAKE);
    assert.equal((await bob.next("INTRODUCTION")).endpoint, "0.0.0.0 0");
});

test("new_key_ends_the_session_and_voids_the_pass", async (t) => {
    const { ann, bob, relay } = await startPair(t);
    bob.keys = newKeyPair();
    await bob.register();
    await bob.next("END");
    await bob.shakeHands();
    await bob.drain();
    await relay("for the old key");
    assert.deepEqual([(await ann.drain()).map(({ code }) => code), await bob.drain()], [[STALE], []]);
});

test("pass_and_keys_outlast_a_restart", async (t) => {
    const { server, ann, bob, relay } = await startPair(t);
    await server.restart();
    for (const peer of [ann, bob]) {
        await peer.next("END");
        peer.port = Number(new URL(server.url).port);
        await peer.shakeHands();
        await peer.drain();
    }
    await relay("again");
    assert.equal(String((await bob.next("RELAY")).rest), "again");
});

test("leaving_a_ban_and_the_end_of_a_lease_close_the_session", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    const ways = [
        (n) => ok(server.leave(n)),
        (n) => admin.rule("deny_address", addressOf(n)),
        (n) => admin.rule("deny_address", `127.0.0.${n}`), // where only its datagrams come from
        async (n, peer) => {
            for (let minutes = 0; minutes < 14; minutes++) await server.stall(MINUTE).then(() => peer.drain());
            await server.stall(MINUTE + SECOND);
        },
    ];
    for (const [i, end] of ways.entries()) {
        const peer = await startRaw(t, server, i + 2, { socketAddress: `127.0.0.${i + 2}` });
        await end(peer.n, peer);
        await peer.next("END");
        const count = peer.socket.count;
        await peer.sendBytes(peer.hello());
        const witness = await startRaw(t, server, 100, { channel: "other" });
        assert.deepEqual([(await linksOf(server)).sessions, peer.socket.count], [1, count]);
        await ok(server.leave(witness.n));
        await witness.next("END");
    }
});

test("silent_session_ends_and_a_keep_alive_holds_it", async (t) => {
    const { server, ann, bob } = await startPair(t);
    for (let i = 0; i < 5; i++) await server.stall(25 * SECOND).then(() => ann.drain());
    assert.deepEqual([(await ann.ask(bob)).code, (await linksOf(server)).sessions], [ABSENT, 1]);
    await bob.drain();
    assert.equal((await ann.ask(bob)).kind, "INTRODUCTION");
});

test("live_session_satisfies_require_reachable", async (t) => {
    const server = await startServer(t);
    await (await adminOf(server)).rule("require_reachable");
    // Nothing accepts a connection at that port, as behind NAT.
    const ann = await registerRaw(t, server, 1, { from: "127.0.0.1", port: 9 });
    assert.deepEqual([ann.lease.expires_in, await server.count()], [0, 0]);
    await ann.shakeHands();
    await ann.drain();
    assert.notEqual(ann.pong.code, 0, "it is told to register again");
    assert.deepEqual([(await ann.register()).expires_in, await server.count()], [900, 1]);
});

test("forward_passes_on_a_links_datagram_as_it_is_and_nothing_else", async (t) => {
    const { ann, bob, pass } = await startPair(t);
    const data = Buffer.concat([Buffer.from([0x83]), randomBytes(1153)]);
    const forward = (fields) => ann.cipher.forward({ handle: bob.handle, pass, rest: data, ...fields });
    const [good, changed] = [forward(), forward()];
    changed[500] ^= 1;
    const bad = [changed, forward().subarray(0, 900), forward({ rest: bindingRequest() }), forward({ rest: "" }), forward({ pass: pass ^ 1n })];
    for (const datagram of [...bad, good, good]) await ann.sendBytes(datagram);
    await ann.drain();
    assert.deepEqual([await bob.socket.next(), await bob.drain()], [data, []]);
});

test("relay_keeps_to_the_rate_of_a_peer_and_to_the_total", async (t) => {
    const { server, ann, bob, pass } = await startPair(t, { settings: { "links.relay_rate": "12000", "links.relay_total": "60000" } });
    const passed = async (from, to, given) => {
        for (let i = 0; i < 30; i++) await from.send({ kind: "RELAY", handle: to.handle, pass: given, rest: Buffer.alloc(1154) });
        await from.drain();
        return (await to.drain()).length;
    };
    assert.deepEqual([await passed(ann, bob, pass), await passed(ann, bob, pass)], [10, 0]);
    await ann.shakeHands();
    assert.equal(await passed(ann, bob, pass), 0, "a new session brings no new allowance");
    await server.stall(SECOND / 2);
    assert.equal(await passed(ann, bob, pass), 5);

    await server.stall(SECOND);
    const counts = [];
    for (let n = 3; n <= 12; n++) {
        const peer = await startRaw(t, server, n);
        counts.push(await passed(peer, bob, (await peer.ask(bob)).pass));
    }
    // Once half of the total is used, a peer gets half of its own rate.
    assert.deepEqual(counts, [10, 10, 5, 5, 5, 5, 5, 5, 0, 0]);
});

const bindingRequest = (...attributes) => {
    const body = Buffer.from(attributes.join(""), "hex");
    return Buffer.concat([Buffer.from([0, 1, 0, body.length, 0x21, 0x12, 0xa4, 0x42]), randomBytes(12), body]);
};

test("stun_gives_the_callers_address_at_a_limited_rate", async (t) => {
    const { server, ann } = await startPair(t);
    const drops = await watchDrops(server);
    const socket = await openSocket(t, "127.0.0.9");
    const request = bindingRequest();
    await socket.send(request, ann.port);
    const reply = await socket.next();
    assert.deepEqual([reply.readUInt16BE(0), reply.subarray(4, 20), reply.readUInt16BE(20)], [0x0101, request.subarray(4), 0x0020]);
    const address = reply.subarray(28, 32).map((byte, i) => byte ^ request[4 + i]).join(".");
    assert.equal(`${address} ${reply.readUInt16BE(26) ^ 0x2112}`, socket.endpoint);

    for (const bad of [reply, request.subarray(0, 19), Buffer.concat([request, Buffer.alloc(4)]), bindingRequest("80220008", "41414141")]) await socket.send(bad, ann.port);
    for (let i = 0; i < 50; i++) await socket.send(bindingRequest(), ann.port);
    await ann.drain();
    assert.deepEqual([await drops(), socket.count], [{ malformed: 4, rate_limited: 31 }, 20]);
});

test("stun_client_of_coturn_gets_its_address", async (t) => {
    const server = await startServer(t);
    const { stdout } = await runProgram("turnutils_stunclient", ["-p", new URL(server.url).port, "-L", "127.0.0.7", "127.0.0.1"]);
    assert.match(stdout, /reflexive addr: 127\.0\.0\.7:\d+/);
});

test("settings_decide_the_port_and_what_peers_are_told", async (t) => {
    const key = newKeyPair().bytes.toString("base64");
    const told = async (settings) => {
        const server = await startServer(t, { settings });
        const [{ rendezvous }, { listen }] = [await ok(server.register(1, { key })), await linksOf(server)];
        await server.stop();
        return [listen, rendezvous].map((each) => each?.replace(listen.match(/\d+$/)[0], "PORT"));
    };
    const url = "https://game.example";
    assert.deepEqual(await told({}), ["127.0.0.1:PORT", "127.0.0.1:PORT"]);
    assert.deepEqual(await told({ "server.public_url": url }), ["[::]:PORT", "game.example:PORT"]);
    assert.deepEqual(await told({ "server.public_url": url, "links.listen": "127.0.0.2:0" }), ["127.0.0.2:PORT", "game.example:PORT"]);
    assert.deepEqual(await told({ "links.public_address": "[2001:db8::1]:3478" }), ["127.0.0.1:PORT", "[2001:db8::1]:3478"]);
    assert.deepEqual(await told({ "links.listen": "off" }), [undefined, undefined]);
});

test("default_port_in_use_is_a_warning_and_a_chosen_one_is_an_error", async (t) => {
    const address = (await openSocket(t)).endpoint.replace(" ", ":");
    const server = await startServer(t, { listen: address });
    const { links, warnings } = await healthOf(server);
    assert.equal(links.listen, null);
    for (const text of [server.log, warnings.join()]) assert.match(text, /peers cannot link: .*UDP port \d+.*links\.listen/);

    const { status, stderr } = await muster(["serve", "--data", scratch(), "--listen", "127.0.0.1:0", "--set", `links.listen=${address}`]);
    assert.notEqual(status, 0);
    assert.match(stderr, /UDP port \d+: Address already in use/);
});
