import assert from "node:assert/strict";
import { test } from "node:test";
import { select, sqliteOnly } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";
import { DAY, HOUR, MINUTE, START, startServer } from "../support/server.js";

const history = (server, query, kind = "population") => ok(server.get(`/api/v1/${kind}/history?${query}`));
const points = async (server, query) => (await history(server, query)).series[0].points;
const brief = (point) => [point.at.slice(5, 16), point.population, point.min, point.max, point.counters.births];
const iso = (time) => new Date(time).toISOString();

async function live(server, populations, fields) {
    for (const population of populations) {
        await ok(server.report(1, { Fern: [population, { births: 1 }] }, fields));
        await server.advance(6 * MINUTE);
    }
}

test("default_is_the_total_over_the_last_day", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Fern: [180, { births: 22 }], Moss: [41, { births: 7, sick: 1 }] }));
    await ok(server.report(2, {}));
    await server.advance(7 * MINUTE);
    const { step, series } = await history(server, "");
    assert.deepEqual([step, series.length, series[0].name, series[0].points.length], [360, 1, "total", 240]);
    const { counters, ...last } = series[0].points.at(-1);
    assert.deepEqual(last, { at: "2026-01-05T12:00:00Z", population: 221, peers: 2, min: 221, max: 221, rank: null });
    assert.deepEqual([counters.births, counters.sick, counters.killed], [29, 1, 0]);
    assert.ok(series[0].points.slice(0, -1).every((point) => point.population === null));

    const both = await history(server, "species=moss&species=FERN&species=Nobody");
    assert.deepEqual(
        both.series.map(({ name, points }) => [name, points.at(-1).population, points.at(-1).rank]),
        [["Moss", 41, 2], ["Fern", 180, 1], ["Nobody", 0, null]],
    );
});

for (const TZ of ["UTC", "Pacific/Auckland"])
    test(`hours_and_days_have_mean_extremes_and_sums_in_${TZ}`, async (t) => {
        const server = await startServer(t, { at: Date.parse("2026-01-05T23:42:30Z"), env: { TZ } });
        await live(server, [10, 20, 60, 100, 200]);
        const days = [["01-05T00:00", 30, 10, 60, 3], ["01-06T00:00", 150, 100, 200, 2]];
        assert.deepEqual((await points(server, "species=Fern&from=2026-01-05&step=86400")).map(brief), days);
        assert.deepEqual((await points(server, "species=Fern&from=2026-01-06T12:00:00+13:00&step=3600")).map(brief), [
            ["01-05T23:00", 30, 10, 60, 3],
            ["01-06T00:00", 150, 100, 200, 2],
        ]);
        assert.deepEqual((await points(server, "species=Fern&from=2026-01-05&to=2026-01-06&step=86400")).map(brief), [days[0]]);
        assert.deepEqual(await points(server, "from=2026-01-05&to=2026-01-05"), await points(server, "from=2026-01-05&to=2026-01-06"));
    });

test("downtime_is_a_gap_and_absence_is_a_zero", async (t) => {
    const server = await startServer(t);
    await live(server, [10]);
    await ok(server.report(1, { Fern: [30, { births: 5 }] }));
    await server.kill();
    await server.restart({ down: 18 * MINUTE });
    await server.advance(6 * MINUTE);
    assert.deepEqual((await points(server, `species=Fern&from=${iso(START)}`)).map(brief), [
        ["01-05T12:00", 10, 10, 10, 1],
        ["01-05T12:06", 30, 30, 30, 5],
        ["01-05T12:12", null, null, null, undefined],
        ["01-05T12:18", null, null, null, undefined],
        ["01-05T12:24", 0, 0, 0, 0],
    ]);
    assert.deepEqual((await points(server, `species=Fern&from=${iso(START)}&step=3600`)).map(brief), [["01-05T12:00", 13.333, 0, 30, 6]]);
});

test("each_slice_has_its_own_extremes", async (t) => {
    const server = await startServer(t);
    for (const [first, second] of [[10, 90], [90, 10]]) {
        await ok(server.report(1, { Fern: first }, { channel: "a", version: "1.4.0" }));
        await ok(server.report(2, { Fern: second }, { channel: "b", version: "1.4.2" }));
        await ok(server.report(3, { Fern: 1 }, { channel: "b", version: "2.0" }));
        await server.advance(6 * MINUTE);
    }
    const extremes = { "": [101, 101], "channel=B": [11, 91], "version=1.4.9": [100, 100], "channel=b&version=1.4": [10, 90], "channel=c": [0, 0] };
    for (const [slice, expected] of Object.entries(extremes))
        for (const species of ["", "Fern"]) {
            const { min, max } = (await points(server, `species=${species}&step=3600&${slice}`)).at(-1);
            assert.deepEqual([min, max], expected, slice);
        }
});

test("registered_peers_have_a_series_for_each_exact_version", async (t) => {
    const server = await startServer(t);
    const peers = [["1.4.0", "a"], ["v1.4", "b"], ["1.4.7", "a"], ["2.0.0-rc.1", "a"]];
    for (const [n, [version, channel]] of peers.entries()) await ok(server.register(n, { version, channel }));
    await server.advance(6 * MINUTE);
    const latest = async (query) =>
        (await history(server, query, "peers")).series.map(({ name, points }) => `${name.replace(/^1\.4$/, "1.4.0")}=${points.at(-1).peers}`).sort();
    assert.deepEqual(await latest(""), ["1.4.0=2", "1.4.7=1", "2.0.0-rc.1=1"]);
    assert.deepEqual(await latest("channel=a&version=1.4"), ["1.4.0=1", "1.4.7=1"]);
    assert.match((await server.get("/api/v1/peers/history?format=csv")).text, /^at,version,peers,min,max\r\n[^]*12:00:00Z,1\.4\.7,1,1,1\r\n/);
});

test("step_is_raised_to_a_stored_resolution_and_5000_points", async (t) => {
    const server = await startServer(t);
    const cases = [["step=1", 360], ["step=361", 720], ["step=3600", 3600], [`from=${iso(START - 13 * DAY)}`, 360],
        [`from=${iso(START - 15 * DAY)}`, 3600], [`from=${iso(START - 365 * DAY)}`, 7200], ["from=2020-01-01", 86400], ["from=1970-01-01&to=9999-01-01", 5 * 86400]];
    for (const [query, expected] of cases) {
        const { step, series } = await history(server, query);
        assert.equal(step, expected, query);
        assert.ok(series[0].points.length <= 5000);
    }
    assert.deepEqual(await points(server, "from=2030-01-01"), []);
    for (const [query, field] of [["from=2026-02-30", "from"], ["to=yesterday", "to"], ["from=2026-01-02&to=2026-01-01", "from"], ["step=-1", "step"], ["format=pdf", "format"], ["country=JP", "country"]])
        assertProblem(await server.get(`/api/v1/population/history?${query}`), 400, "invalid_field", { field });
});

test("csv_has_the_same_figures_and_no_formula", async (t) => {
    const server = await startServer(t, { settings: { "census.counters": "births" } });
    await ok(server.report(1, { '=1+1,"x"': [7, { births: 2 }] }));
    await server.advance(6 * MINUTE);
    const reply = await server.get(`/api/v1/population/history?species=${encodeURIComponent('=1+1,"x"')}&from=${iso(START - 6 * MINUTE)}&format=csv`);
    assert.equal(reply.headers["content-type"], "text/csv; charset=utf-8");
    assert.deepEqual(reply.text.split("\r\n"), [
        "at,species,population,peers,min,max,rank,births",
        `2026-01-05T11:54:00Z,"'=1+1,""x""",,,,,,`,
        `2026-01-05T12:00:00Z,"'=1+1,""x""",7,1,7,7,1,2`,
        "",
    ]);
});

test("history_outlives_changed_settings_and_a_clock_set_back", sqliteOnly("the time of a shared log never falls"), async (t) => {
    const server = await startServer(t);
    await live(server, [10, 20]);
    await server.restart({ settings: { "census.interval": "3m", "census.counters": "hatched,births" } });
    await live(server, [30]);
    await server.jump(-12 * MINUTE);
    await live(server, [30]);
    await server.jump(6 * MINUTE);
    assert.deepEqual((await points(server, `species=Fern&from=${iso(START)}&step=360`)).map(brief), [
        ["01-05T12:00", 10, 10, 10, 1],
        ["01-05T12:06", 26.667, 20, 30, 2],
        ["01-05T12:12", 30, 30, 30, 1],
    ]);
});

test("samples_last_14_days_hours_400_and_days_for_ever", async (t) => {
    const server = await startServer(t);
    await live(server, [10, 30]);
    const tiers = () => select(server, `SELECT DISTINCT tier FROM blocks WHERE start <= ${START} ORDER BY tier`).map((row) => row.tier);
    const query = `species=Fern&from=${iso(START)}&to=${iso(START + HOUR)}`;
    for (const [days, kept, step] of [[13, [0, 1, 2], 360], [2, [1, 2], 3600], [388, [2], 86400]]) {
        await server.stall(days * DAY);
        await server.advance(MINUTE);
        const reply = await history(server, query);
        assert.deepEqual([tiers(), reply.step, reply.series[0].points[0].min], [kept, step, 10]);
    }
});

test("raw_reports_go_by_age_or_size_and_unused_names_with_them", async (t) => {
    const server = await startServer(t, { settings: { "census.min_gap": 0, "census.keep_reports": "2h" } });
    const names = () => select(server, "SELECT shown FROM names WHERE kind = 0 ORDER BY 1").map((row) => row.shown);
    const kept = () => select(server, "SELECT count(*) AS n FROM reports")[0].n;
    await ok(server.report(1, { Fleeting: 0 })); // it has no population, so it gets no series
    await ok(server.report(1, { Sampled: 1 }));
    await server.advance(HOUR);
    assert.deepEqual([kept(), names()], [2, ["Fleeting", "Sampled"]]);
    await server.advance(HOUR + 6 * MINUTE);
    assert.deepEqual([kept(), names()], [0, ["Sampled"]]);
    await ok(server.report(1, { FLEETING: 1, SAMPLED: 2 }));
    assert.deepEqual(await server.totals(), { FLEETING: 1, Sampled: 2 });

    await server.restart({ settings: { "census.keep_bytes": "1K" } });
    for (let i = 0; i < 100; i++) await ok(server.report(1, { Sampled: i }));
    await server.advance(12 * MINUTE);
    assert.ok(kept() > 5 && kept() < 20, `${kept()} kept`);
    await server.restart();
    assert.deepEqual(await server.totals(), { Sampled: 99 });
});

test("made_up_names_get_no_series_and_do_not_stay", async (t) => {
    const server = await startServer(t, { settings: { "census.max_series": 8 } });
    for (let round = 0; round < 6; round++) {
        await ok(server.report(1, Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`junk ${round} ${i}`, 9000]))));
        for (const n of [2, 3]) await ok(server.report(n, { Fern: 5 }));
        await server.advance(6 * MINUTE);
    }
    const stored = () => select(server, "SELECT count(*) AS n FROM series WHERE subject > 0")[0].n;
    assert.equal(stored(), 4 + 6 * (7 + 5));
    assert.equal((await points(server, "species=Fern&channel=default&version=1.4")).at(-1).population, 10);
    assert.equal((await points(server, "species=junk 5 29".replaceAll(" ", "+"))).at(-1).population, null);
    assert.equal((await points(server, "")).at(-1).population, 270010);

    await server.restart({ down: 15 * DAY });
    await server.stall(3 * DAY); // retention waits this long after a long stop, in case the clock is wrong
    await server.advance(12 * MINUTE);
    assert.equal(stored(), 8, "as many as census.max_series");
    assert.equal(select(server, "SELECT id FROM names WHERE kind = 0").length, 8, "the names of those series, and no others");
    assert.deepEqual(select(server, "SELECT series FROM blocks WHERE series NOT IN (SELECT id FROM series)"), []);
    assert.equal((await points(server, "species=Fern&from=2026-01-05&step=86400"))[0].population, 10);
});

test("slices_of_one_species_do_not_take_the_room_of_the_next", async (t) => {
    const server = await startServer(t, { settings: { "census.max_series": 3 } });
    for (const n of [1, 2, 3, 4]) await ok(server.report(n, Object.fromEntries([..."ABCD".slice(0, n)].map((name) => [name, 1]))));
    await ok(server.register(1));
    await server.advance(6 * MINUTE);
    const last = async (path) => (await ok(server.get(`/api/v1/${path}`))).series.map(({ points }) => points.at(-1).population);
    assert.deepEqual(await last("population/history?species=A&species=B&species=C&species=D"), [4, 3, 2, null]);
    assert.deepEqual(await last("peers/history"), [1]);
});
