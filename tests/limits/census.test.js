// What one address can make the census and the history store.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { select } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";
import { built, scratch, SOAK } from "../support/places.js";
import { addressOf, DAY, HOUR, MINUTE, runProgram, SECOND, START, startServer } from "../support/server.js";

const HOSTILE = { from: "203.0.113.9" };

const madeUp = (prefix, count, value = 1) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`${prefix} ${i}`, value]));
const history = async (server, query) => (await ok(server.get(`/api/v1/population/history?${query}`))).series[0].points;
const lastPopulation = async (server, species) => (await history(server, `species=${encodeURIComponent(species)}`)).at(-1).population;

function assertSizeIsKnown(server) {
    const [{ noted, counted }] = select(server, `SELECT history_bytes AS noted,
        (SELECT 300 * count(*) FROM series) + (SELECT sum(length(points) + 32) FROM blocks) AS counted FROM census`);
    assert.equal(noted, counted);
    return noted;
}

test("an_address_may_add_5000_names_a_week_and_a_refused_report_adds_none", async (t) => {
    const server = await startServer(t);
    for (let n = 0; n < 5; n++) await ok(server.report(n, madeUp(`junk ${n}`, 999), HOSTILE));
    const names = () => select(server, "SELECT count(*) AS n FROM names")[0].n;
    const before = names();
    const refusal = await server.report(5, madeUp("more", 40), HOSTILE);
    assertProblem(refusal, 429, "rate_limited", { detail: /5000 new names .* a week.* 40 .*census\.new_names_per_week/ });
    assert.equal(names(), before);

    await ok(server.report(6, madeUp("junk 0", 999), HOSTILE));
    await ok(server.report(7, madeUp("honest", 40)));
    await server.stall(refusal.headers["retry-after"] * 1000);
    await ok(server.report(5, madeUp("more", 40), HOSTILE));
});

test("new_channels_and_version_lines_count_as_names_and_known_ones_do_not", async (t) => {
    const server = await startServer(t, { settings: { "census.new_names_per_week": 3 } });
    await ok(server.report(0, { Fern: 1 }, { channel: "old room" }));
    await server.advance(HOUR);
    await ok(server.report(1, {}, { ...HOSTILE, channel: "a", version: "7.1" }));
    await ok(server.report(2, {}, { ...HOSTILE, channel: "b", version: "7.1.5" }));
    for (const fields of [{ channel: "c", version: "7.1" }, { channel: "a", version: "7.2" }])
        assertProblem(await server.report(3, {}, { ...HOSTILE, ...fields }), 429, "rate_limited");
    await ok(server.report(3, { Fern: 1 }, { ...HOSTILE, channel: "old room" }));
});

test("an_address_has_a_daily_budget_of_large_reports_and_small_ones_still_pass", async (t) => {
    const server = await startServer(t, { settings: { "census.large_reports_per_day": "10K" } });
    const large = madeUp("species", 1000);
    for (const n of [0, 1]) await ok(server.report(n, large, HOSTILE));
    assertProblem(await server.report(2, large, HOSTILE), 429, "rate_limited", { detail: /census\.large_reports_per_day/ });
    await ok(server.report(2, madeUp("species", 300), HOSTILE));
    await ok(server.report(3, large));
    await server.stall(5 * HOUR);
    await ok(server.report(2, large, HOSTILE));
});

test("many_ids_at_one_address_do_not_push_a_species_out_of_the_history", async (t) => {
    const server = await startServer(t, { settings: { "census.max_series": 50 } });
    for (let round = 0; round < 2; round++) {
        for (let n = 0; n < 32; n++) await ok(server.report(100 + n, madeUp(`junk ${Math.floor(n / 6)}`, 100, 9000), HOSTILE));
        for (let n = 0; n < 5; n++) await ok(server.report(n, { Fern: 1, ...madeUp("common", 9) }));
        await ok(server.report(5, { Rare: 2, Gone: [0, { starved: 4 }] }));
        await server.advance(6 * MINUTE);
        assert.deepEqual([await lastPopulation(server, "Fern"), await lastPopulation(server, "Rare")], [5, 2]);
        assert.equal((await history(server, "species=Gone")).at(-1).counters.starved, 4);
    }
});

test("a_history_over_its_limit_loses_the_series_that_the_fewest_addresses_reported", async (t) => {
    const server = await startServer(t, { settings: { "census.history_bytes": "50K" } });
    await ok(server.report(1, { Extinct: 4, Fern: 1 }));
    await server.advance(18 * MINUTE);
    for (let round = 0; round < 4; round++) {
        await ok(server.report(9, madeUp(`junk ${round}`, 100), HOSTILE));
        await ok(server.report(1, { Fern: 2 }));
        await server.advance(6 * MINUTE);
        assert.ok(assertSizeIsKnown(server) <= 50 * 1024);
    }
    assert.ok(assertSizeIsKnown(server) > 49 * 1024, "no more is deleted than needed");
    assert.equal((await history(server, `species=Extinct&from=${new Date(START).toISOString()}`))[0].population, 4);
    assert.equal(await lastPopulation(server, "Fern"), 2);

    await server.restart({ down: 15 * DAY });
    await server.stall(3 * DAY);
    assert.deepEqual(select(server, "SELECT series FROM blocks WHERE series NOT IN (SELECT id FROM series)"), []);
    assertSizeIsKnown(server);
});

test("history_is_trimmed_right_after_the_sample_that_takes_it_over_its_limit", async (t) => {
    const server = await startServer(t, { settings: { "census.history_bytes": "50K", "census.interval": "10s" } });
    await server.advance(SECOND);
    await ok(server.report(1, madeUp("junk", 100)));
    await server.advance(9 * SECOND);
    const size = assertSizeIsKnown(server);
    assert.ok(size > 49 * 1024 && size <= 50 * 1024, `${size} bytes`);
});

test("rooms_beyond_max_series_leave_the_whole_game_its_history", async (t) => {
    const server = await startServer(t, { settings: { "census.max_series": 20 } });
    await Promise.all(Array.from({ length: 150 }, (_, n) => ok(server.report(n, { Fern: 1, Moss: 2 }, { channel: `room ${n}`, from: addressOf(n) }))));
    await server.advance(6 * MINUTE);
    assert.deepEqual([await lastPopulation(server, "Fern"), await lastPopulation(server, "Moss")], [150, 300]);
    assert.equal((await history(server, "species=Moss&version=1.4")).at(-1).population, 300);
    assert.equal(select(server, "SELECT count(*) AS n FROM series WHERE channel + line > 0")[0].n, 40);
});

test("addresses_that_make_up_names_leave_honest_history_unchanged_and_stay_within_the_bounds", async (t) => {
    const [days, peers, addresses, megabytes] = SOAK ? [30, 1000, 10, 200] : [2, 31, 2, 1];
    const settings = {
        "census.interval": "1h", "census.stale_after": "150m", "peers.lease": "2h",
        "census.history_bytes": `${megabytes}M`, "census.keep_bytes": `${megabytes}M`,
        ...(!SOAK && { "census.max_series": 150, "census.new_names_per_week": 400 }),
    };
    const env = Object.fromEntries(Object.entries(settings).map(([name, value]) => [`MUSTER_${name.replace(".", "_").toUpperCase()}`, value]));
    const species = [...Object.keys(madeUp("honest", 40)), ...Array.from({ length: days + 1 }, (_, day) => `rare ${Math.floor(START / DAY) + day}`)];
    async function simulate(hostile) {
        const data = `${scratch()}/data`;
        const run = await runProgram(built("tests/programs/hostile_month", { release: SOAK }), [data, START, days, peers, hostile], { env });
        assert.equal(run.status, 0, run.stderr);
        const disk = statSync(`${data}/muster.db`).size;
        const server = await startServer(t, { data, settings, at: START + days * DAY, release: SOAK });
        const points = [];
        for (const name of species) {
            const all = await history(server, `species=${encodeURIComponent(name)}&from=${new Date(START).toISOString()}&step=3600`);
            assert.ok(all.some(({ population }) => population > 0), name);
            // Where series were left out of a sample, a species that is absent reads as unknown.
            points.push(all.filter(({ population }) => population).map(({ at, population, peers, counters }) => [at, population, peers, counters]));
        }
        await server.stop();
        return { ...JSON.parse(run.stdout), disk, points };
    }
    const [clean, attacked] = [await simulate(0), await simulate(addresses)];
    assert.deepEqual(attacked.points, clean.points);
    assert.ok(attacked.refusals > 0);
    assert.ok(attacked.names > 0 && attacked.names <= addresses * (SOAK ? 5000 : 400) * (1 + days / 7));
    assert.ok(attacked.disk <= 1.25 * 2 * megabytes * 2 ** 20 + 2 ** 20, `${attacked.disk} bytes`);
    if (!SOAK) return;
    assert.ok(attacked.memory - clean.memory <= addresses * 40e6, `${attacked.memory} bytes`);
    const inMegabytes = (key) => `${(attacked[key] / 1e6).toFixed(0)} MB, against ${(clean[key] / 1e6).toFixed(0)}`;
    t.diagnostic(`figure: ${attacked.names} made-up names in ${days} days; disk ${inMegabytes("disk")}; memory ${inMegabytes("memory")}`);
});

const inWideNetwork = (n) => ({ from: `2001:db8:1:${n.toString(16)}::1` });

test("ipv6_48_has_eight_budgets_of_names_however_many_networks_it_uses", async (t) => {
    const server = await startServer(t, { settings: { "census.new_names_per_week": 10 } });
    await ok(server.report(99, {}));
    for (let n = 0; n < 8; n++) await ok(server.report(n, madeUp(`junk ${n}`, 10), inWideNetwork(n)));
    assertProblem(await server.report(8, madeUp("more", 10), inWideNetwork(8)), 429, "rate_limited", { detail: /one IPv6 \/48 may send 80 new names/ });
    await ok(server.report(8, madeUp("more", 10), { from: "2001:db8:2::1" }));
    assertProblem(await server.report(9, madeUp("most", 11)), 429, "rate_limited", { detail: /too many even after a wait/ });
});

test("ipv6_48_has_one_vote_on_whose_history_is_kept", async (t) => {
    const server = await startServer(t, { settings: { "census.max_series": 50 } });
    for (let n = 0; n < 5; n++) await ok(server.report(n, { ...madeUp("common", 19), Honest: 5 }));
    for (let n = 0; n < 60; n++) await ok(server.report(100 + n, madeUp(`junk ${n}`, 3), inWideNetwork(n)));
    await server.advance(6 * MINUTE);
    assert.equal(await lastPopulation(server, "Honest"), 25);
});

test("report_that_is_too_large_is_not_told_to_retry_at_a_full_address", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_per_address": 1, "census.max_species": 2 } });
    await ok(server.report(0, { Fern: 1 }, HOSTILE));
    assert.match((await server.report(1, madeUp("many", 3), HOSTILE)).json.detail, /census\.max_species/);
    assertProblem(await server.report(1, { Fern: 1 }, HOSTILE), 429, "too_many_peers");
});
