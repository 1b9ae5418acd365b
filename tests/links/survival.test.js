// A link through real NAT, while the network and the server fail.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { messageFrom, pathBecomes, pathIs, startGame } from "./game.js";
import { SERVER_URL, addPlayer, startInternet, withNamespaces } from "./network.js";

/** Two linked games. Home routers give a direct path, and symmetric ones the relay. */
async function startPair(t, internet, kind) {
    const hosts = [await addPlayer(internet, kind), await addPlayer(internet, kind)];
    const [ann, bob] = await Promise.all(hosts.map((host) => startGame(t, SERVER_URL, { host, channel: kind })));
    ann.say("connect", bob.handle);
    await pathBecomes(ann, bob, kind === "home" ? "direct" : "relayed");
    return { kind, hosts, ann, bob };
}

/** Each side sends numbered messages, which must all arrive once and in order, on the link that was there. */
async function exchange({ ann, bob }, count = 20) {
    const directions = [[ann, bob], [bob, ann]];
    for (const [from, to] of directions) for (let i = 0; i < count; i++) from.say("send", to.handle, i);
    for (const [from, to] of directions) {
        for (let i = 0; i < count; i++) assert.equal(await messageFrom(to, from), String(i));
        assert.deepEqual(to.lines.filter((line) => /^link \w+ none/.test(line)), []);
    }
}

async function onBothPaths(t, check) {
    const internet = await startInternet(t);
    const pairs = [await startPair(t, internet, "home"), await startPair(t, internet, "symmetric")];
    await check(pairs, internet);
}

test("link_survives_five_percent_loss", withNamespaces, (t) =>
    onBothPaths(t, (pairs) =>
        Promise.all(pairs.map(async (pair) => {
            for (const host of pair.hosts) host.lose(5);
            pair.ann.say("send", pair.bob.handle, "0123456789", 500_000);
            assert.equal(await messageFrom(pair.bob, pair.ann), createHash("sha256").update("0123456789".repeat(50_000)).digest("hex"));
            await exchange(pair, 300);
        }))));

test("link_survives_a_nat_that_forgets_and_a_change_of_address", withNamespaces, (t) =>
    onBothPaths(t, (pairs) =>
        Promise.all(pairs.map(async (pair, i) => {
            const [first, second] = pair.hosts;
            for (const change of [
                () => pair.hosts.forEach(({ gateway }) => gateway.forgetMappings()),
                () => first.gateway.takeAddress(100 + i),
                () => second.takeAddress(77),
            ]) {
                change();
                await exchange(pair);
            }
            if (pair.kind === "home") await pathIs(pair.ann, pair.bob, "direct");
        }))));

test("link_survives_a_restart_and_a_crash_of_the_server", withNamespaces, (t) =>
    onBothPaths(t, async (pairs, internet) => {
        for (const end of ["stop", "kill"]) {
            await internet.server[end]();
            const [direct, relayed] = pairs.map((pair) => exchange(pair));
            await direct;
            await internet.startServer();
            await relayed;
        }
    }));

test("link_falls_back_to_the_relay_when_its_direct_path_dies", withNamespaces, async (t) => {
    const pair = await startPair(t, await startInternet(t), "home");
    const restore = pair.hosts[0].drop("ip saddr != 203.0.113.1");
    await exchange(pair);
    await pathIs(pair.ann, pair.bob, "relayed");
    restore();
    await pathIs(pair.ann, pair.bob, "direct");
    await exchange(pair);
});
