// libmuster's links and calls, on loopback.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { adminOf } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { MINUTE, idOf, startServer } from "../support/server.js";
import { findComesTo, messageFrom, pathBecomes, pathIs, startGame } from "./game.js";
import { endpointBytes, read } from "./protocol.js";
import { openSocket, startRaw } from "./raw_peer.js";

const MOST = 16 * 1024 * 1024;
const hashOf = (text, length) => createHash("sha256").update(Buffer.alloc(length, text)).digest("hex");

async function startPair(t, options, settings) {
    const server = await startServer(t, { realTime: true, settings });
    const [ann, bob] = [await startGame(t, server.url, options), await startGame(t, server.url)];
    return { server, ann, bob };
}

test("messages_of_every_size_arrive_in_order_while_the_link_becomes_direct", async (t) => {
    const { ann, bob } = await startPair(t);
    await ann.until(new RegExp(`^contacts 1 ${bob.handle}`));
    const sizes = [0, 1, 1124, 1125, MOST, 70_000];
    for (const size of sizes) bob.say("send", ann.handle, "abcdefg", size);
    for (const size of sizes) assert.equal(await messageFrom(ann, bob), size > 200 ? hashOf("abcdefg", size) : "a".slice(0, size));
    await pathBecomes(bob, ann, "direct");
    assert.match(await pathIs(bob, ann, "direct"), /^direct (?!0\.000)\d\.\d+ 0$/);
    for (const size of [1124, 5000]) {
        ann.say("unreliable", bob.handle, "xy", size);
        assert.equal(await messageFrom(bob, ann), hashOf("xy", size));
    }
    assert.equal(await bob.ask("send", ann.handle, "a", MOST + 1), "it is too large");
    for (const handle of ["ann", bob.handle]) assert.equal(await bob.ask("send", handle, "a"), "an argument is invalid");
});

test("both_sides_may_open_the_link_at_once_and_close_right_after_sending", async (t) => {
    const { ann, bob } = await startPair(t);
    ann.say("send", bob.handle, "from_ann");
    bob.say("send", ann.handle, "from_bob");
    assert.deepEqual([await messageFrom(ann, bob), await messageFrom(bob, ann)], ["from_bob", "from_ann"]);
    await pathIs(ann, bob, "direct");
    ann.say("send", bob.handle, "last", 100_000);
    await ann.stop();
    assert.equal(await messageFrom(bob, ann), hashOf("last", 100_000));
    assert.equal(await pathBecomes(bob, ann, "none"), "the peer has closed the link");
});

test("game_that_restarts_with_its_id_is_reached_on_a_new_link", async (t) => {
    const { server, ann, bob } = await startPair(t, { id: idOf(1) });
    bob.say("send", ann.handle, "first");
    await messageFrom(ann, bob);
    await ann.kill();
    const again = await startGame(t, server.url, { id: idOf(1) });
    await pathBecomes(bob, ann, "none");
    bob.say("send", ann.handle, "second");
    assert.equal(await messageFrom(again, bob), "second");
});

test("teleport_tells_what_became_of_the_creature", async (t) => {
    const { server, ann, bob } = await startPair(t);
    const outcomeOf = async (game, to, name, tag) => (game.say("teleport", to, name, tag), (await game.until(/^outcome \d+ (.*)/))[1]);
    assert.equal(await outcomeOf(bob, "any", "Hare", 1), `delivered - ${ann.handle}`);
    assert.equal(await outcomeOf(bob, ann.handle, "Hare", 2), `delivered - ${ann.handle}`);
    for (const name of ["refused_offer", "refused_code"]) assert.equal(await outcomeOf(bob, ann.handle, name, 3), "not_delivered - the peer has refused it");
    assert.equal(await outcomeOf(bob, ann.handle, "refused_state", 4), "not_delivered 4 the peer has refused it");
    assert.equal(await outcomeOf(bob, ann.handle, "called_off", 5), "not_delivered - the game called it off");
    await ann.until(/^arrived 2 /);
    assert.deepEqual(ann.lines.filter((line) => /^(code Hare|arrived)/.test(line)), ["code Hare", `arrived 1 Hare ${bob.handle}`, `arrived 2 Hare ${bob.handle}`]);
    assert.deepEqual(bob.lines.filter((line) => line.startsWith("departed")), ["departed 1", "departed 2", "departed 4"]);

    const alone = await startGame(t, server.url, { channel: "empty" });
    assert.equal(await outcomeOf(alone, "any", "Hare", 6), "not_delivered - there is no contact");
    assert.equal(await outcomeOf(alone, ann.handle, "Hare", 7), "not_delivered - the peer is neither a contact nor a listed server");
});

test("game_can_refuse_a_peer_and_limit_its_links", async (t) => {
    const { server, ann, bob } = await startPair(t, { max_links: 1 });
    bob.say("connect", ann.handle);
    await pathBecomes(ann, bob, "direct");
    const third = await startGame(t, server.url);
    third.say("connect", ann.handle);
    assert.equal(await pathBecomes(third, ann, "none"), "the peer has no room for another link");
    ann.say("send", bob.handle, "kicked");
    ann.say("disconnect", bob.handle, 60);
    assert.equal(await messageFrom(bob, ann), "kicked");
    for (let i = 0; i < 2; i++) {
        assert.equal(await pathBecomes(bob, ann, "none"), "the peer has cut this one off");
        bob.say("connect", ann.handle);
    }
    assert.equal(await ann.ask("connect", bob.handle), "that peer is cut off");
});

test("game_is_told_that_the_server_has_no_links", async (t) => {
    const { ann, bob } = await startPair(t, {}, { "links.listen": "off" });
    await bob.until(/^error link links_off/);
    bob.say("send", ann.handle, "hello");
    assert.equal(await pathBecomes(bob, ann, "none"), "the server has no links");
});

test("welcome_that_comes_after_the_next_hello_is_not_counted_as_forged", async (t) => {
    const proxy = await openSocket(t);
    const server = await startServer(t, { realTime: true, settings: { "links.public_address": proxy.endpoint.replace(" ", ":") } });
    const game = await startGame(t, server.url);
    const serverPort = Number(new URL(server.url).port);
    const hellos = [await proxy.next(), await proxy.next()];
    const [gamePort] = proxy.ports;
    for (const hello of hellos) await proxy.send(hello, serverPort);
    for (let datagram, kind; (kind = read((datagram = await proxy.next())).kind) !== "SESSION_DATA"; )
        await proxy.send(datagram, kind === "HELLO" ? serverPort : gamePort);
    assert.equal(await game.ask("status", game.handle), "none 0.000 0");
});

/** A game, and a contact of it that the test drives. */
async function startWithRawContact(t, options) {
    const { server, ann, bob } = await startPair(t, options);
    bob.say("send", ann.handle, "both have sessions");
    await messageFrom(ann, bob);
    const raw = await startRaw(t, server, 1, { from: "127.0.0.1" });
    const link = await raw.linkTo(ann.handle);
    return { ann, bob, raw, link, contact: raw.lease, port: Number(link.endpoint.split(" ")[1]) };
}

test("forged_replayed_cut_and_oversized_datagrams_never_reach_the_game", async (t) => {
    const { ann, bob, raw, link, contact, port } = await startWithRawContact(t);
    const good = link.cipher.seal({ kind: "UNRELIABLE", rest: "once" });
    const forged = link.cipher.seal({ kind: "UNRELIABLE", rest: "forged" });
    forged[15] ^= 1;
    const bad = [good, forged, good.subarray(0, 20), good.subarray(0, 5), Buffer.alloc(0), link.cipher.seal({ kind: "UNRELIABLE", rest: "x".repeat(1200) }), Buffer.alloc(60_000, 0x83)];
    for (const datagram of [good, ...bad, link.cipher.seal({ kind: "UNRELIABLE", rest: "last" })]) await raw.socket.send(datagram, port);
    assert.deepEqual([await messageFrom(ann, contact), await messageFrom(ann, contact)], ["once", "last"]);
    assert.match(await ann.ask("status", bob.handle), new RegExp(` ${bad.length}$`));
});

test("contact_that_floods_is_cut_off_and_the_others_go_on", async (t) => {
    const { ann, bob, raw, link, contact, port } = await startWithRawContact(t);
    const hasEnded = () => ann.lines.some((line) => line.startsWith(`link ${contact.handle} none`));
    // On a busy machine, a round may be too slow to count as a flood.
    while (!hasEnded()) {
        const flood = Array.from({ length: 60_000 }, () => link.cipher.seal({ kind: "ECHO", number: 1 }));
        for (let i = 0; i < flood.length && !hasEnded(); i += 100) {
            await Promise.all(flood.slice(i, i + 100).map((datagram) => raw.socket.send(datagram, port)));
            await new Promise(setImmediate);
        }
    }
    assert.equal(await pathBecomes(ann, contact, "none"), "it sent a flood of datagrams");
    bob.say("send", ann.handle, "here");
    assert.equal(await messageFrom(ann, bob), "here");
});

test("relay_only_game_gives_away_no_address_and_probes_none", async (t) => {
    const { ann, bob, raw, link, contact } = await startWithRawContact(t, { relay_only: 1 });
    const claimed = await openSocket(t);
    await link.send({ kind: "ADDRESSES", code: 1, rest: endpointBytes(claimed.endpoint) });
    await link.send({ kind: "UNRELIABLE", rest: "hello" });
    await messageFrom(ann, contact);
    ann.say("unreliable", contact.handle, "answer");
    const kinds = new Set();
    while (!kinds.has("UNRELIABLE")) kinds.add((await link.next()).kind);
    await raw.drain();
    assert.deepEqual([...raw.socket.ports], [raw.port]);
    assert.deepEqual([link.endpoint, kinds.has("ADDRESSES"), claimed.count], ["0.0.0.0 0", false, 0]);
    assert.match(await bob.ask("status", ann.handle), /^relayed/);
});

test("game_lists_itself_and_hears_of_a_refused_listing", async (t) => {
    const { server, ann, bob } = await startPair(t, { relay_only: 1 });
    await (await adminOf(server)).rule("deny_words", "grue");
    await ok(server.register(1, { channel: "other", listing: { name: "Elsewhere", properties: { map: "dm17" } } }));
    const comesTo = (wanted) => findComesTo(bob, "map:dm17", wanted, ann);
    for (let round = 0; round < 2; round++) {
        ann.say("list Friday 3 dm17");
        await comesTo(`${ann.handle},Friday,3/16,map=dm17,hidden`);
        ann.say("list grue 3 dm17");
        await ann.until(/^error list rule_failed/);
        await comesTo("");
    }
    assert.equal(await server.count(), 3);
    assert.equal(await ann.ask("list Long 3", "x".repeat(1024)), "it is too large");
    assert.equal(await bob.ask("find map"), "failed invalid_field");
});

test("game_uses_the_catalogue_and_the_messages_and_sends_reports", async (t) => {
    const server = await startServer(t, { settings: { "species.min_gap": "0s" } });
    const admin = await adminOf(server);
    const game = await startGame(t, server.url);
    for (const name of ["Dodo", "a/b?é"]) assert.equal(await game.ask("introduce", name, "walk()"), "");
    assert.equal(await game.ask("introduce dodo fly()"), "failed name_taken");
    assert.deepEqual([await game.ask("get_code a/b?é"), await game.ask("get_code Moa")], ["6 walk()", "failed not_found"]);
    const [first, cursor] = (await game.ask("species 1")).split(" ");
    assert.deepEqual([first, await game.ask("species 1", cursor)], ["a/b?é,Wren,6,alive", "Dodo,Wren,6,alive end"]);

    for (const world of [{ Dodo: 3 }, {}, {}]) await ok(server.report(1, world)).then(() => server.advance(6 * MINUTE));
    assert.equal(await game.ask("reintroduce Dodo"), "6 walk()");
    assert.match(await game.ask("reintroduce Dodo"), /^failed/);

    const { welcome, message_of_the_day: today } = await ok(server.get("/api/v1/messages"));
    assert.equal(await game.ask("messages"), `${welcome}|${today}`);
    assert.equal(await game.ask("bug Stuck in_a_wall"), "");
    game.say("crash SIGSEGV while_closing");
    await game.stop();
    assert.match(JSON.stringify([await admin.get("bugs"), await admin.get("crashes")]), /Stuck.*SIGSEGV/);
});
