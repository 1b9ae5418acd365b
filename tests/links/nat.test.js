// `muster link` sends a file through each kind of NAT.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { built, scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";
import { Running, findComesTo, messageFrom, pathBecomes, startGame } from "./game.js";
import { SERVER_URL, SERVER_URL_IPV6, addPlayer, startInternet, withNamespaces } from "./network.js";

/** Gives the path by which the file has arrived whole. Both sides use the same port. */
async function sendFile(t, from, to, { channel = "check", urls = [SERVER_URL, SERVER_URL] } = {}) {
    const [folder, content] = [scratch(), randomBytes(300_000)];
    writeFileSync(`${folder}/save.dat`, content);
    const link = (url, ...words) => [built("muster"), "link", "--server", url, "--channel", channel, "--port", "50000", ...words];
    const receiver = new Running(t, to.command(link(urls[1], "--receive", `${folder}/inbox`)), { stopsBy: "SIGTERM" });
    await receiver.until(/^receiving/);
    const [program, ...words] = from.command(link(urls[0], "--send", `${folder}/save.dat`));
    const { status, stdout, stderr } = await runProgram(program, words);
    assert.equal(status, 0, stderr);
    assert.ok(readFileSync(`${folder}/inbox/save.dat`).equals(content));
    await receiver.stop();
    return stdout.trimEnd().split("\n").at(-1).match(/direct|relayed/)[0];
}

test("file_arrives_for_every_pairing_and_directly_wherever_that_is_possible", withNamespaces, async (t) => {
    const internet = await startInternet(t);
    const wanted = {
        "open-open": "direct", "open-home": "direct", "open-symmetric": "direct",
        "home-open": "direct", "home-home": "direct", "home-symmetric": "relayed",
        "symmetric-open": "direct", "symmetric-home": "relayed", "symmetric-symmetric": "relayed",
    };
    const hosts = {};
    for (const channel of Object.keys(wanted)) for (const kind of channel.split("-")) (hosts[channel] ??= []).push(await addPlayer(internet, kind));
    const paths = await Promise.all(Object.entries(hosts).map(async ([channel, pair]) => [channel, await sendFile(t, ...pair, { channel })]));
    assert.deepEqual(Object.fromEntries(paths), wanted);
});

test("housemates_with_the_same_port_link_directly_without_hairpinning", withNamespaces, async (t) => {
    const internet = await startInternet(t);
    for (const symmetric of [false, true]) {
        const router = await internet.addRouter({ symmetric });
        assert.equal(await sendFile(t, await router.addHost(), await router.addHost()), "direct");
    }
});

test("file_arrives_behind_two_layers_of_nat", withNamespaces, async (t) => {
    const internet = await startInternet(t);
    const addCarrier = (symmetric) => internet.addRouter({ symmetric, network: "100.64.0." });
    const [carrier, other, strict] = [await addCarrier(), await addCarrier(), await addCarrier(true)];
    const pairs = { apart: [carrier, other], together: [carrier, carrier], strict: [strict, other] };
    for (const [channel, carriers] of Object.entries(pairs)) pairs[channel] = [await addPlayer(carriers[0], "home"), await addPlayer(carriers[1], "home")];
    const paths = await Promise.all(Object.entries(pairs).map(([channel, pair]) => sendFile(t, ...pair, { channel })));
    // Two homes of one carrier can learn no address of each other but the carrier's, which does no hairpinning.
    assert.deepEqual(paths, ["direct", "relayed", "relayed"]);
});

test("file_arrives_over_ipv6_through_two_firewalls", withNamespaces, async (t) => {
    const internet = await startInternet(t);
    const pairOf = async (kind, options) => [await addPlayer(internet, kind, options), await addPlayer(internet, kind, options)];
    assert.equal(await sendFile(t, ...(await pairOf("home", { ipv4: false, ipv6: true })), { urls: [SERVER_URL_IPV6, SERVER_URL_IPV6] }), "direct");
    // These meet over IPv4, where no direct path is possible.
    assert.equal(await sendFile(t, ...(await pairOf("symmetric", { ipv6: true }))), "direct");
});

test("listed_server_behind_nat_is_found_by_its_map_and_joined", withNamespaces, async (t) => {
    const internet = await startInternet(t);
    const start = async (kind, url, options) => startGame(t, url, { host: await addPlayer(internet, kind, options) });
    const [host, other] = [await start("home", SERVER_URL), await start("symmetric", SERVER_URL)];
    host.say("list Friday 3 dm17");
    other.say("list Other 5 dm6");
    // Peers of another address family are never contacts, so only the listing lets that one in.
    for (const [visitor, path] of [[await start("home", SERVER_URL), "direct"], [await start("home", SERVER_URL_IPV6, { ipv4: false, ipv6: true }), "relayed"]]) {
        await findComesTo(visitor, "map:dm17", `${host.handle},Friday,3/16,map=dm17,203.0.113.2`, host);
        visitor.say("send", host.handle, "join");
        assert.equal(await messageFrom(host, visitor), "join");
        host.say("send", visitor.handle, "welcome");
        assert.equal(await messageFrom(visitor, host), "welcome");
        await pathBecomes(visitor, host, path);
    }
});

test("game_is_told_that_udp_is_blocked_and_links_once_it_is_not", withNamespaces, async (t) => {
    const internet = await startInternet(t);
    const host = await addPlayer(internet, "home");
    const unblock = host.gateway.drop();
    const [ann, bob] = [await startGame(t, SERVER_URL, { host }), await startGame(t, SERVER_URL, { host: await addPlayer(internet, "open") })];
    ann.say("connect", bob.handle);
    await ann.until(/^error link udp_blocked .*203\.0\.113\.1:8080/);
    assert.match(await pathBecomes(ann, bob, "none"), /UDP is blocked/);
    unblock();
    bob.say("send", ann.handle, "hello");
    assert.equal(await messageFrom(ann, bob), "hello");
});
