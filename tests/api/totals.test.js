// The census's figures, against a plain model and against a server that never stopped.
import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { cells, send, startTerrarium, VERSION } from "../soap/soap.js";
import { ok } from "../support/http.js";
import { seeded } from "../support/random.js";
import { addressOf, MINUTE, START, startServer } from "../support/server.js";

const PLACES = "198.18.0.0/29=35.7/139.7/JP, 198.18.0.8/29=51.5/-0.1/GB";
const SETTINGS = { "census.min_gap": 0, "geo.override": PLACES };
const countryOf = (n) => ["JP", "GB"][n >> 3];
const sum = (numbers) => numbers.reduce((all, number) => all + number, 0);

const pointsOf = async (server, species = "") =>
    (await ok(server.get(`/api/v1/population/history?from=${new Date(START).toISOString()}&species=${species}`))).series[0].points;

/** Some of the names, a third of them with no creature left, with numbers of one to three bytes. */
function worldOf(random, names, counters) {
    const amount = () => random.below([2, 200, 30000][random.below(3)]);
    const resident = () => [
        random.below(3) && 1 + random.below(190),
        Object.fromEntries(counters.filter(() => random() < 0.6).map((name) => [name, amount()])),
    ];
    return Object.fromEntries(names.filter(() => random() < 0.6).map((name) => [name, resident()]));
}

/** The living species of the worlds, as `{ Fern: [population, peers] }`. */
function livingIn(worlds) {
    const living = {};
    for (const [name, [population]] of worlds.flatMap((world) => Object.entries(world)))
        if (population) living[name] = [(living[name]?.[0] ?? 0) + population, (living[name]?.[1] ?? 0) + 1];
    return living;
}

async function livingOn(server, query = "") {
    const { species } = await ok(server.get(`/api/v1/population?limit=1000&${query}`));
    return Object.fromEntries(species.map(({ name, population, peers }) => [name, [population, peers]]));
}

const COLUMNS = { births: "BirthCount", starved: "StarvedCount", killed: "KilledCount", sick: "SickCount", errors: "ErrorCount" };
const BEFORE = ["births", "starved", "killed", "sick"];
const CHANGES = {
    reordered: ["sick", "killed", "births", "starved"],
    cut_at_the_end: ["births", "starved"],
    cut_at_the_start: ["killed", "sick"],
    lengthened_at_the_end: [...BEFORE, "errors"],
    lengthened_to_the_most: [...Array.from({ length: 27 }, (_, i) => `other_${i}`), "errors", ...BEFORE],
};

for (const [change, after] of Object.entries(CHANGES))
    test(`stored_reports_keep_their_counters_when_the_list_is_${change}`, async (t) => {
        const server = await startTerrarium(t, { settings: { ...SETTINGS, "census.counters": BEFORE.join() } });
        await ok(introduce(server, "Mossback", { version: VERSION }));
        const random = seeded(11);
        const latest = new Map();
        let unsampled = [];
        const report = async (n, counters) => {
            const world = worldOf(random, ["Fern", "Mossback", "Wolf"], counters);
            await ok(server.report(n, world, { version: VERSION }));
            latest.set(n, world);
            unsampled.push(world);
        };
        const counted = (residents, name) => (after.includes(name) ? sum(residents.map(([, counters]) => counters[name] ?? 0)) : 0);
        const checkLive = async () => {
            assert.deepEqual(await livingOn(server), livingIn([...latest.values()]));
            const alive = [...latest.values()].map((world) => world.Mossback).filter((resident) => resident?.[0]);
            const reply = await send(server, "GrabLatestSpeciesData");
            for (const [name, column] of Object.entries(COLUMNS)) assert.deepEqual(cells(reply, column), [`${counted(alive, name)}`], name);
        };
        const checkSample = async () => {
            await server.advance(6 * MINUTE);
            const residents = unsampled.flatMap((world) => Object.values(world));
            assert.deepEqual((await pointsOf(server)).at(-1).counters, Object.fromEntries(after.map((name) => [name, counted(residents, name)])));
            unsampled = [];
        };

        for (let n = 0; n < 12; n++) await report(n, BEFORE);
        await server.advance(6 * MINUTE);
        unsampled = [];
        for (const n of [0, 1, 1, 2, 3]) await report(n, BEFORE);
        await server.restart({ settings: { "census.counters": after.join() } });
        await checkLive();

        for (const n of [0, 4, 5]) await report(n, after);
        for (const n of [1, 6]) {
            await ok(server.leave(n));
            latest.delete(n);
        }
        await checkLive();
        await checkSample();

        await report(7, after);
        await checkSample();
        for (const n of [8, 9, 10, 11]) latest.delete(n);
        await checkLive();
        await server.advance(12 * MINUTE);
        latest.clear();
        await checkLive();
    });

test("restart_after_replaced_reports_leavings_and_returns_changes_no_figure", async (t) => {
    const options = { settings: { ...SETTINGS, "census.min_gap": "1m" } };
    const twins = [await startServer(t, options), await startServer(t, options)];
    const alike = async (act) => {
        const [steady, restarted] = await Promise.all(twins.map(act));
        assert.deepEqual(restarted, steady);
    };
    const answer = async (pending) => {
        const { status, text } = await pending;
        return [status, text];
    };
    const random = seeded(7);
    const names = Array.from({ length: 30 }, (_, i) => `S${i}`);
    for (let round = 0; round < 14; round++) {
        for (let i = 0; i < 16; i++) {
            const n = random.below(20);
            const world = worldOf(random, names, BEFORE);
            const fields = { tick: 10 * round + random.below(16), channel: ["default", "pvp"][random.below(2)] };
            const leaves = random() < 0.25;
            await alike((server) => answer(leaves ? server.leave(n) : server.report(n, world, fields)));
        }
        const pause = random.below(6) * MINUTE;
        await alike((server) => server.advance(pause));
        if (round % 2) await twins[1].kill();
        await twins[1].restart();
        for (const query of ["", "channel=pvp", "country=JP", "country=GB"])
            await alike((server) => ok(server.get(`/api/v1/population?${query}`)));
    }
    await alike((server) => server.advance(24 * MINUTE));
    for (const species of ["", ...names]) await alike((server) => pointsOf(server, species));
});

test("countries_and_counters_add_up_while_many_species_come_and_die_out", async (t) => {
    const server = await startServer(t, { settings: { ...SETTINGS, "census.stale_after": 0 } });
    const random = seeded(13);
    const latest = new Map();
    const checkLive = async () => {
        for (const country of ["", "JP", "GB"]) {
            const worlds = [...latest].filter(([n]) => !country || countryOf(n) === country).map(([, world]) => world);
            assert.deepEqual(await livingOn(server, `country=${country}`), livingIn(worlds), country);
        }
    };
    for (const [round, variety] of [3, 40, 300, 300, 5, 0, 120, 2].entries()) {
        const names = Array.from({ length: variety }, (_, i) => `S${20 * round + i}`);
        const residents = [];
        for (let i = 0; i < 12; i++) {
            const n = random.below(18);
            const world = { ...worldOf(random, names, ["births"]), Ghost: [0, { births: 1 }] };
            await ok(server.report(n, world));
            latest.set(n, world);
            residents.push(...Object.values(world));
        }
        const leaver = random.below(18);
        await ok(server.leave(leaver));
        latest.delete(leaver);
        await checkLive();
        await server.advance(6 * MINUTE);
        await checkLive();
        const [total, ghost] = [(await pointsOf(server)).at(-1), (await pointsOf(server, "Ghost")).at(-1)];
        assert.equal(total.population, sum(Object.values(livingIn([...latest.values()])).map(([population]) => population)));
        assert.equal(total.counters.births, sum(residents.map(([, counters]) => counters.births ?? 0)));
        assert.deepEqual([ghost.population, ghost.peers, ghost.counters.births], [0, 0, 12]);
    }
});

test("report_counts_in_the_country_of_its_own_address", async (t) => {
    const places = `${PLACES}, 2001:db8::/64=35.7/139.7/JP, 2001:db8::2/128=51.5/-0.1/GB`;
    const server = await startServer(t, { settings: { ...SETTINGS, "geo.override": places } });
    const check = async (from, country) => {
        await ok(server.report(1, { Fern: 5 }, { from }));
        for (const each of ["JP", "GB"]) assert.deepEqual(await server.totals(`country=${each}`), each === country ? { Fern: 5 } : {}, from);
    };
    for (const n of [1, 1, 9, 20, 9, 1]) await check(addressOf(n), countryOf(n));
    await check("2001:db8::1", "JP");
    await check("2001:db8::2", "GB");
    await check("2001:db8::1", "JP");
    await server.restart({ settings: { "geo.override": "2001:db8::/64=51.5/-0.1/GB" } });
    assert.deepEqual(await server.totals("country=JP"), { Fern: 5 });
    await check("2001:db8::1", "GB");
});

/** Each as [address, species, population, median, peers], from a list of { n, channel, world }. */
function suspectsAmong(reports) {
    const middle = (values) => [...values].sort((a, b) => a - b)[(values.length - 1) >> 1];
    const amount = (world, species) => (species ? (world[species] ?? 0) : sum(Object.values(world)));
    return reports.flatMap(({ n, channel, world }) => {
        const figures = [...Object.keys(world), null].flatMap((species) => {
            const values = reports.filter((other) => other.channel === channel).map((other) => amount(other.world, species)).filter(Boolean);
            const [population, median] = [amount(world, species), middle(values)];
            const deviation = Math.max(middle(values.map((value) => Math.abs(value - median))), Math.floor(median / 10), 5);
            const score = (population - median) / deviation;
            const stands = values.length >= 3 && score >= 8 && population >= 3 * median;
            return stands ? [{ score, row: [addressOf(n), species, population, median, values.length] }] : [];
        });
        return figures.sort((a, b) => b.score - a.score).slice(0, 1).map(({ row }) => row);
    });
}

test("suspects_agree_with_a_plain_model", async (t) => {
    const server = await startServer(t, { settings: SETTINGS });
    const admin = await adminOf(server);
    const random = seeded(17);
    const latest = new Map();
    let found = 0;
    for (let round = 0; round < 6; round++) {
        for (let i = 0; i < 60; i++) {
            const n = random.below(50);
            const population = () => random.below(random() < 0.1 ? 3000 : 60);
            const world = Object.fromEntries(["Fern", "Moss", "Wolf", "Rare"].filter((_, rank) => random() < 1 / (1 + rank)).map((name) => [name, population()]));
            const channel = random() < 0.8 ? "default" : "pvp";
            const leaves = random() < 0.15;
            await ok(leaves ? server.leave(n) : server.report(n, world, { channel }));
            latest.set(n, { n, channel, world: leaves ? {} : world, at: server.now });
        }
        await server.advance(8 * MINUTE);
        const { suspects } = await admin.get("suspects");
        const rows = suspects.map(({ address, species, population, median, peers }) => [address, species, population, median, peers]);
        assert.deepEqual(rows.sort(), suspectsAmong([...latest.values()].filter(({ at }) => server.now - at <= 15 * MINUTE)).sort());
        assert.ok(suspects.every(({ score }, i) => !i || score <= suspects[i - 1].score));
        found += suspects.length;
    }
    assert.ok(found > 10, `${found} found`);
});
