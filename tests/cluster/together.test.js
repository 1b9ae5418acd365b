// What servers on one database do as one: samples, peers, the console, releases and links.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { messageFrom, pathBecomes, startGame } from "../links/game.js";
import { noise } from "../releases/chunks.js";
import { Studio, sha256, succeeds } from "../releases/studio.js";
import { adminOf } from "../rules/admin.js";
import { postForm, signIn } from "../support/console.js";
import { ok } from "../support/http.js";
import { psql } from "../support/postgres.js";
import { seeded } from "../support/random.js";
import { MINUTE, SECOND, addressOf, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { agreed, catchUp, eventually, sharedPostgres, startBalancer, startServers } from "./cluster.js";

const postgres = await sharedPostgres();

/** Time passes only once all have caught up, as it would if it passed slowly. */
async function advance(servers, time) {
    await catchUp(servers);
    await Promise.all(servers.map((server) => server.advance(time)));
    await catchUp(servers);
}

test("history_equals_that_of_one_server_through_samples_forgotten_names_and_a_retraction", async (t) => {
    const database = postgres.createDatabase();
    const [cluster, alone] = [await startServers(t, database, 3), await startServer(t, { database: null })];
    const [random, admins] = [seeded(3), [await adminOf(cluster[1]), await adminOf(alone)]];
    for (let round = 1; round <= 12; round++) {
        for (let peer = 0; peer < 6; peer++) {
            const world = { [`Fern ${(peer + (round >> 1)) % 5}`]: [random.below(50), { births: round }], [`Moss ${round % 6}`]: 3 };
            if (random() < 0.8) for (const server of [cluster[random.below(3)], alone]) await ok(server.report(peer, world, { tick: round }));
        }
        if (round === 9) for (const admin of admins) await admin.retract({ address: addressOf(2) });
        if (round === 10) await cluster[0].restart();
        await advance([...cluster, alone], 6 * MINUTE);
    }
    const all = [alone, ...cluster, await startServer(t, { database, at: alone.now })];
    for (const query of ["", "species=Fern%202", "species=Moss%201&step=3600"])
        assert.ok((await agreed(all, `/api/v1/population/history?${query}`)).series[0].points.length > 0);
    await agreed(all, "/api/v1/population");
    assert.equal(psql(database, "SELECT count(*) FROM samples"), "12");
});

test("log_keeps_its_time_when_a_servers_clock_is_behind", async (t) => {
    const database = postgres.createDatabase();
    const [ahead, behind] = await startServers(t, database, 2);
    await ok(ahead.report(1, { Fern: 1 }));
    await ahead.advance(60 * MINUTE);
    await ok(behind.report(2, { Fern: 2 }));
    await advance([behind], 7 * MINUTE);
    assert.equal(psql(database, "SELECT count(*) FROM change_log a JOIN change_log b ON b.position = a.position + 1 WHERE b.at < a.at"), "0");
    assert.equal(psql(database, "SELECT count(*), count(DISTINCT at) FROM samples"), "10\t10");
    assert.match(behind.log, /clock is \d+ seconds behind/);
});

test("peers_last_call_counts_whichever_server_writes_first", async (t) => {
    const database = postgres.createDatabase();
    const [first, second] = await startServers(t, database, 2);
    const { token } = await adminOf(first);
    await advance([first, second], SECOND);
    for (const n of [1, 2]) await ok(first.register(n));
    await ok(first.register(3, { from: "198.18.9.9" }));
    await second.advance(1);
    await ok(second.leave(1));
    await ok(second.register(2, { port: 50002 }));
    await ok(second.register(4, { from: "198.18.9.9" }));
    await second.advance(SECOND);
    await advance([first], SECOND + 1);
    await catchUp([second]);
    for (const server of [first, second, await startServer(t, { database, at: first.now })]) {
        const { peers } = await ok(server.get("/api/v1/admin/peers", { token }));
        assert.deepEqual(peers.map(({ address, port }) => `${address}:${port}`).sort(), [`${addressOf(2)}:50002`, "198.18.9.9:50000"]);
    }
    assert.deepEqual([await first.count(), await second.count()], [2, 2]);
    const handleAt = async (server) => (await ok(server.get("/api/v1/admin/peers?address=198.18.9.9", { token }))).peers[0].peer;
    assert.deepEqual([await handleAt(first), await handleAt(second)], Array(2).fill((await ok(second.register(4, { from: "198.18.9.9" }))).handle));
});

test("rules_refusals_on_all_servers_add_up", async (t) => {
    const servers = await startServers(t, postgres.createDatabase(), 2);
    const admins = await Promise.all(servers.map(adminOf));
    const id = await admins[0].rule("deny_address", addressOf(1));
    await catchUp(servers);
    for (const server of [...servers, servers[0]]) assert.equal((await server.register(1)).status, 403);
    await advance(servers, 10 * SECOND);
    assert.deepEqual(await Promise.all(admins.map((admin) => admin.refused(id))), [3, 3]);
});

test("console_session_and_its_forms_hold_on_every_server", async (t) => {
    const database = postgres.createDatabase();
    const servers = await startServers(t, database, 3);
    const token = await createToken(servers[0], "admin");
    const { form_key, headers } = await signIn(servers[0], token);
    const replies = await Promise.all([...servers, ...servers].map((server) => postForm(server, "/admin/do/create-token", { form_key, role: "game" }, headers)));
    assert.equal((await agreed(servers, "/api/v1/admin/tokens", { token })).tokens.length, 2);
    const shown = await Promise.all(servers.map(async (server) => (await server.get(replies[0].headers.location, { headers })).text.match(/muster_\w{64}/)[0]));
    assert.equal(new Set(shown).size, 1);
    const stored = psql(database, "SELECT encode(changes, 'escape') FROM change_log; SELECT * FROM sessions");
    for (const secret of [shown[0], headers.Cookie.split("=").at(-1)]) assert.ok(!stored.includes(secret));

    servers.push(await startServer(t, { database }));
    assert.equal((await servers[3].get("/admin/rules", { headers })).status, 200);
    await postForm(servers[1], "/admin/sign-out", {}, headers);
    for (const server of servers) assert.equal((await server.get("/admin/rules", { headers })).status, 401);
});

test("release_that_is_published_across_servers_installs_from_each_and_is_pruned_from_all_caches", async (t) => {
    const database = postgres.createDatabase();
    const servers = await startServers(t, database, 3, { realTime: true });
    const studio = new Studio({ server: await startBalancer(t, servers), token: await createToken(servers[0], "publisher") });
    await succeeds(studio.keysCommand("init"));
    const large = noise(2_500_000);
    await studio.publish("1.0", { large, empty: "" });
    servers.push(await startServer(t, { database, realTime: true }));
    const player = await studio.player({ server: servers[3].url });
    assert.equal(await player.plays(), "1.0");
    for (const { bytes } of await Promise.all([...servers, ...servers].map((server) => server.get(`/updates/files/${sha256(large)}`)))) assert.ok(bytes.equals(large));

    await studio.publish("1.1", { large: Buffer.concat([large, noise(10, 1)]) });
    await catchUp(servers);
    await succeeds(player.update());
    assert.equal(await player.plays(), "1.1");
    await succeeds(studio.release("prune", { keep: 1 }));
    for (const server of servers) {
        await eventually(() => assert.ok(!readdirSync(`${server.data}/cache/releases/files`).includes(sha256(large))));
        assert.equal((await server.get(`/updates/files/${sha256(large)}`)).status, 404);
    }
    assert.equal(await (await studio.player()).plays(), "1.1");
});

test("peer_keeps_its_rendezvous_while_that_server_lives", async (t) => {
    const [first, second] = await startServers(t, postgres.createDatabase(), 2);
    const key = (n) => Buffer.alloc(32, n).toString("base64");
    const { rendezvous } = await ok(first.register(1, { key: key(1) }));
    await advance([first, second], SECOND);
    const other = await ok(second.register(2, { key: key(2) }));
    assert.notEqual(other.rendezvous, rendezvous);
    assert.equal(other.contacts[0].rendezvous, rendezvous);
    assert.deepEqual(other.cluster.servers.map(({ address }) => address).sort(), [rendezvous, other.rendezvous].sort());
    assert.equal((await ok(second.register(1, { key: key(1) }))).rendezvous, rendezvous);
    await first.stop();
    await catchUp([second]);
    assert.equal((await ok(second.register(1, { key: key(1) }))).rendezvous, other.rendezvous);
});

test("peers_of_different_servers_link_directly_and_by_relay", async (t) => {
    const servers = await startServers(t, postgres.createDatabase(), 3, { realTime: true });
    const [ann, bob, cat] = await Promise.all(servers.map(({ url }, i) => startGame(t, url, i === 2 ? { relay_only: 1 } : {})));
    for (const game of [ann, cat]) await game.until(/^contacts 2/);
    for (const [from, to, path] of [[ann, bob, "direct"], [cat, ann, "relayed"]]) {
        from.say("send", to.handle, "hello");
        assert.equal(await messageFrom(to, from), "hello");
        to.say("send", from.handle, "back");
        assert.equal(await messageFrom(from, to), "back");
        await pathBecomes(from, to, path);
    }
    await Promise.all([ann, bob, cat].map((game) => game.stop()));
});

test("relayed_link_goes_on_through_another_server_when_its_own_is_killed", async (t) => {
    const servers = await startServers(t, postgres.createDatabase(), 2, { realTime: true });
    const { url } = await startBalancer(t, servers);
    const [ann, bob] = [await startGame(t, url, { relay_only: 1 }), await startGame(t, url)];
    await ann.until(/^contacts 1/);
    ann.say("send", bob.handle, "before");
    assert.equal(await messageFrom(bob, ann), "before");
    const token = await createToken(servers[0], "admin");
    const relayed = await Promise.all(servers.map(async (server) => (await ok(server.get("/api/v1/admin/health", { token }))).links.relayed_bytes));
    await servers[relayed[0] > relayed[1] ? 0 : 1].kill();
    ann.say("send", bob.handle, "after");
    bob.say("send", ann.handle, "back");
    assert.deepEqual([await messageFrom(bob, ann), await messageFrom(ann, bob)], ["after", "back"]);
    assert.ok(!ann.lines.some((line) => / none /.test(line)));
    await Promise.all([ann.stop(), bob.stop()]);
});

test("peer_that_must_be_reachable_is_admitted_by_its_session_with_any_server", async (t) => {
    const servers = await startServers(t, postgres.createDatabase(), 3, { realTime: true });
    await (await adminOf(servers[0])).rule("require_reachable", "yes");
    await catchUp(servers);
    const game = await startGame(t, (await startBalancer(t, servers)).url);
    for (const server of servers) await eventually(async () => assert.equal(await server.count(), 1));
    await game.stop();
});
