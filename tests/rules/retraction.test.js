import assert from "node:assert/strict";
import { test } from "node:test";
import { execute, select } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";
import { SOAK } from "../support/places.js";
import { seeded } from "../support/random.js";
import { addressOf, HOUR, MINUTE, START, startServer } from "../support/server.js";
import { adminOf, introduce } from "./admin.js";

const CHEAT = "203.0.113.9";
const NAMES = ["Fern", "Moss", "Wolf", "Rare", "Invented"];
const iso = (time) => new Date(time).toISOString().replace(".000", "");

/** All that can be seen of populations: the totals, each slice's history at each resolution, the records and the extinctions. */
async function everything(server) {
    const seen = { live: await ok(server.get("/api/v1/population")), catalogue: await ok(server.get("/api/v1/species")) };
    for (const slice of ["", "channel=arena", "version=1.4", "channel=default&version=2.0"])
        for (const step of [360, 3600, 86400])
            for (const species of ["", NAMES.map((name) => `species=${name}`).join("&")]) {
                const query = `from=2026-01-05T22:00:00Z&step=${step}&${slice}&${species}`;
                seen[query] = await ok(server.get(`/api/v1/population/history?${query}`));
            }
    const name = (column) => `(SELECT key FROM names WHERE id = ${column}) AS ${column}_key`;
    seen.records = select(server, `SELECT ${["subject", "channel", "line"].map(name)}, first_at, last_at, alive_at, peak, peak_at, weight
        FROM series WHERE kind = 0 ORDER BY 1, 2, 3`);
    return seen;
}

/** Plays one seeded story on two servers, of which the twin never gets what `isFalseReport` picks. */
async function playTwins(t, seed, isFalseReport, settings) {
    const options = { at: Date.parse("2026-01-05T22:31:00Z"), settings: { "census.min_gap": 0, ...settings } };
    const servers = await Promise.all([startServer(t, options), startServer(t, options)]);
    const admins = await Promise.all(servers.map(adminOf));
    const both = (act) => Promise.all(servers.map((server, i) => act(server, admins[i])));
    for (const name of NAMES) await both((server) => ok(introduce(server, name)));
    await both((server) => ok(server.report(9, { Fern: 1, Moss: 1, Wolf: 1, Rare: 1 }, { tick: 0 })));

    const random = seeded(seed);
    let lies = 0;
    for (let tick = 1; tick <= 90; tick++) {
        const peer = 1 + random.below(5);
        // Peer 1 always calls from the cheat's address, and peer 2 now and then.
        const from = peer === 1 || (peer === 2 && random() < 0.5) ? CHEAT : addressOf(peer);
        const names = NAMES.filter((name, i) => random() < 0.6 && (from === CHEAT || i < (tick < 30 ? 4 : 3)));
        const world = Object.fromEntries(names.map((name) => [name, [random.below(from === CHEAT ? 9000 : 4), { births: random.below(3) }]]));
        const fields = { tick, from, channel: random() < 0.3 ? "arena" : "default", version: random() < 0.3 ? "2.0" : "1.4.0" };
        const lie = isFalseReport({ peer, from, at: servers[0].now });
        lies += lie;
        await Promise.all(servers.slice(0, lie ? 1 : 2).map((server) => ok(server.report(peer, world, fields))));

        const pause = random.below(tick % 25 ? 3 * MINUTE : 30 * MINUTE);
        if (tick % 13 === 0) await both((server) => ok(server.leave(peer)));
        if (tick === 20) await both((_, admin) => admin.rule("quarantine", true, { scope: `address:${addressOf(3)}` }));
        if (tick === 40) await both((_, admin) => admin.end(1));
        if (tick === 55) await both((_, admin) => admin.rule("deny_species", "Wolf", { expires: iso(servers[0].now + 20 * MINUTE) }));
        if (tick === 70) await both((server) => server.advance(6 * MINUTE).then(() => server.restart({ down: 20 * MINUTE })));
        await both((server) => server.advance(pause));
    }
    return { server: servers[0], twin: servers[1], admin: admins[0], both, lies };
}

const SINCE = Date.parse("2026-01-05T23:40:00Z");
const cases = {
    an_address: [({ from }) => from === CHEAT, () => ({ address: CHEAT })],
    a_range_since_a_time: [({ from, at }) => from === CHEAT && at >= SINCE, () => ({ address: "203.0.113.0/24", since: iso(SINCE) })],
    a_peer_that_crowded_others_out: [({ peer }) => peer === 1, (handle) => ({ peer: handle }), { "census.max_series": 9 }],
};
for (const [index, [name, [isFalseReport, retraction, settings]]] of Object.entries(cases).entries())
    test(`after_retracting_${name}_all_equals_a_twin_that_never_got_the_reports`, async (t) => {
        for (let seed = 1; seed <= (SOAK ? 15 : 1); seed++) {
            const { server, twin, admin, both, lies } = await playTwins(t, 1000 * index + seed * 7919, isFalseReport, settings);
            const [{ handle }] = await both((each) => ok(each.register(1)));
            const before = await everything(server);
            assert.notDeepEqual(before.records, (await everything(twin)).records);
            const preview = await admin.retract({ ...retraction(handle), preview: true });
            assert.deepEqual(await everything(server), before);

            const done = await admin.retract(retraction(handle));
            assert.deepEqual([done.retracted, done], [lies, { ...preview, preview: false }]);
            assert.deepEqual(await everything(server), await everything(twin));
            await both((each) => each.restart().then(() => each.advance(12 * MINUTE)));
            assert.deepEqual(await everything(server), await everything(twin));
            await both((each) => each.stop());
        }
    });

const populations = async (server) =>
    (await ok(server.get(`/api/v1/population/history?from=${iso(START)}`))).series[0].points.map((point) => point.population);

test("reports_that_are_no_longer_kept_stay_in_the_history_and_the_reply_says_from_when", async (t) => {
    const server = await startServer(t, { settings: { "census.keep_reports": "1h" } });
    const admin = await adminOf(server);
    for (let round = 0; round < 20; round++) {
        await server.advance(MINUTE);
        await ok(server.report(1, { Fern: 10 }));
        await ok(server.report(2, { Fern: 900 + round }, { from: CHEAT }));
        await server.advance(5 * MINUTE);
    }
    assert.deepEqual(await admin.retract({ address: CHEAT, since: "2026-01-01" }), {
        preview: false, retracted: 10, peers: 1, samples: 9, species: [{ name: "Fern", reports: 10, peak: 919 }], addresses: ["203.0.113.9"],
        effective_since: "2026-01-05T13:06:00Z", first_at: "2026-01-05T13:01:00Z", last_at: "2026-01-05T13:55:00Z",
    });
    assert.deepEqual(await populations(server), Array.from({ length: 20 }, (_, round) => (round < 11 ? 910 + round : 10)));
    assert.equal((await admin.retract({ address: CHEAT })).retracted, 0);
    assertProblem(await admin.call("POST", "retractions", { since: "2026-01-01" }), 400, "invalid_field", { field: "address" });
});

test("retraction_that_a_crash_cut_short_is_finished_at_the_next_start", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Fern: 10 }));
    await ok(server.report(2, { Fern: 900 }));
    await server.advance(12 * MINUTE);
    await server.stop();
    // What a retraction's first transaction leaves behind.
    execute(server, "DELETE FROM reports WHERE position > 0; UPDATE samples SET outdated = 1");
    await server.restart();
    await server.advance(1);
    assert.deepEqual([await populations(server), await server.totals()], [[10, 10], { Fern: 10 }]);
});

test("suspects_are_the_peers_far_above_the_rest_of_their_channel", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    const random = seeded(3);
    for (let n = 1; n <= 20; n++) await ok(server.report(n, { Fern: 60 + random.below(80), Wolf: 1 + random.below(20) }));
    for (const n of [21, 22, 23]) await ok(server.report(n, { Fern: 4000 + n }, { channel: "giants" }));
    assert.deepEqual((await admin.get("suspects")).suspects, []);

    const { handle } = await ok(server.register(30));
    await ok(server.report(30, { Fern: 100, Wolf: 150 }));
    await ok(server.report(31, { Invented: 9000 }));
    const { suspects } = await admin.get("suspects");
    assert.deepEqual(suspects.map(({ address, species, population, peers }) => [address, species, population, peers]), [
        [addressOf(31), null, 9000, 22],
        [addressOf(30), "Wolf", 150, 21],
    ]);
    assert.equal(suspects[1].peer, handle);
    await ok(server.leave(31));
    assert.equal((await admin.get("suspects")).suspects.length, 1);
    await server.stall(HOUR);
    assert.deepEqual((await admin.get("suspects")).suspects, []);
});
