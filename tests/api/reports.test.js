import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { seeded } from "../support/random.js";
import { DAY, MINUTE, SECOND, addressOf, idOf, startServer } from "../support/server.js";

const NO_GAP = { settings: { "census.min_gap": 0 } };

test("totals_are_the_sum_of_each_peers_latest_report", async (t) => {
    const server = await startServer(t, NO_GAP);
    const receipt = await ok(server.report(1, { Mossback: [41, { births: 7, sneezes: 1 }], Fern: [100, { sneezes: 2 }] }));
    assert.deepEqual(receipt, { accepted: true, duplicate: false, next_in: 360, ignored: ["sneezes"], blacklisted: [] });
    await ok(server.report(2, { " fERN ": 80, Ghost: 0 }));
    assert.deepEqual(await ok(server.get("/api/v1/population")), {
        as_of: "2026-01-05T12:00:00Z",
        peers: 2,
        total: 221,
        next: null,
        species: [
            { name: "Fern", population: 180, peers: 2 },
            { name: "Mossback", population: 41, peers: 1 },
        ],
    });
    await ok(server.report(1, { Fern: 1 }));
    assert.deepEqual(await server.totals(), { Fern: 81 });
    await ok(server.report(2, {}));
    const { peers, total } = await ok(server.get("/api/v1/population"));
    assert.deepEqual([peers, total], [2, 1]);
});

test("filters_combine_and_agree_with_a_recount_across_restarts", async (t) => {
    const overrides = "198.18.0.0/28=35.7/139.7/JP, 198.18.0.16/28=51.5/-0.1/GB";
    const server = await startServer(t, { settings: { ...NO_GAP.settings, "geo.override": overrides } });
    const random = seeded(5);
    const latest = new Map();
    for (let round = 0; round < 3; round++) {
        for (let i = 0; i < 60; i++) {
            const n = random.below(40);
            const world = Object.fromEntries(["A", "B", "C"].filter(() => random() < 0.6).map((name) => [name, 1 + random.below(99)]));
            const [channel, line] = [["default", "pvp"][random.below(2)], ["1.4", "1.5"][random.below(2)]];
            const leaves = random() < 0.15;
            await ok(leaves ? server.leave(n) : server.report(n, world, { channel, version: `${line}.${i}` }));
            latest.set(n, { world: leaves ? {} : world, channel, line, country: ["JP", "GB", "?"][n >> 4], at: server.now });
        }
        await server.advance(7 * MINUTE);
        await server.restart({ down: MINUTE });
        for (const channel of ["", "pvp"])
            for (const line of ["", "1.5"])
                for (const country of ["", "JP", "GB"]) {
                    const expected = {};
                    for (const one of latest.values())
                        if (server.now - one.at <= 15 * MINUTE && one.channel.includes(channel) && one.line.includes(line) && one.country.includes(country))
                            for (const [name, count] of Object.entries(one.world)) expected[name] = (expected[name] ?? 0) + count;
                    assert.deepEqual(await server.totals(`channel=${channel}&version=${line}&country=${country.toLowerCase()}`), expected);
                }
    }
});

test("list_is_paged_largest_first", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, Object.fromEntries(Array.from({ length: 250 }, (_, i) => [`S${i}`, i + 1]))));
    const seen = [];
    for (let cursor = ""; cursor !== null; ) {
        const page = await ok(server.get(`/api/v1/population?cursor=${cursor}`));
        assert.equal(page.total, (250 * 251) / 2);
        seen.push(page.species.map((species) => species.population));
        cursor = page.next;
    }
    assert.deepEqual(seen.map((page) => page.length), [100, 100, 50]);
    assert.deepEqual(seen.flat(), Array.from({ length: 250 }, (_, i) => 250 - i));
    for (const [field, value] of [["limit", 0], ["limit", 1001], ["cursor", "x"], ["country", "Japan"], ["version", "x"]])
        assertProblem(await server.get(`/api/v1/population?${field}=${value}`), 400, "invalid_field", { field });
});

test("same_report_again_counts_once_and_another_needs_a_higher_tick", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Fern: [5, { births: 2 }], Moss: 1 }, { tick: 10 }));
    const check = async () => {
        const again = await ok(server.report(1, { moss: [1, { sick: 0 }], FERN: [5, { births: 2 }] }, { tick: 10 }));
        assert.equal(again.duplicate, true);
        const others = [
            [{ Fern: [5, { births: 3 }], Moss: 1 }, { tick: 10 }],
            [{ Fern: [1, { births: 2 }], Moss: 5 }, { tick: 10 }],
            [{ Fern: [5, { births: 2 }], Moss: 1 }, { tick: 10, channel: "other" }],
            [{ Fern: [5, { births: 2 }], Moss: 1 }, { tick: 9 }],
        ];
        for (const other of others) assertProblem(await server.report(1, ...other), 409, "stale_tick", { field: "tick" });
    };
    await check();
    await server.kill();
    await server.restart();
    await check();
    await server.advance(6 * MINUTE);
    const { series } = await ok(server.get("/api/v1/population/history?species=Fern"));
    assert.equal(series[0].points.at(-1).counters.births, 2);

    await server.stall(29 * DAY);
    await server.restart();
    await check();
    await server.stall(DAY);
    assert.equal((await ok(server.report(1, { Fern: 1 }, { tick: 1 }))).duplicate, false, "forgotten after 30 days");
});

test("of_equal_reports_sent_at_once_one_counts", async (t) => {
    const server = await startServer(t);
    const receipts = await Promise.all(Array.from({ length: 30 }, () => ok(server.report(1, { Fern: 5 }, { tick: 1 }))));
    assert.equal(receipts.filter((receipt) => !receipt.duplicate).length, 1);
    assert.deepEqual(await server.totals(), { Fern: 5 });
});

test("report_within_the_gap_is_told_how_long_to_wait", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Fern: 5 }));
    await server.advance(MINUTE);
    await server.restart();
    const early = await server.report(1, { Fern: 6 });
    assertProblem(early, 429, "too_soon");
    assert.equal(early.headers["retry-after"], "120");
    await server.advance(2 * MINUTE);
    await ok(server.report(1, { Fern: 7 }));
    assert.deepEqual(await server.totals(), { Fern: 7 });
});

test("stale_report_leaves_the_totals_unless_that_limit_is_off", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Fern: 5 }));
    await server.advance(15 * MINUTE);
    assert.deepEqual(await server.totals(), { Fern: 5 });
    await server.advance(SECOND);
    assert.deepEqual(await server.totals(), {});

    await server.restart({ settings: { "census.stale_after": 0, "census.keep_reports": "1s", "census.keep_bytes": 1 } });
    await ok(server.report(2, { Moss: 3 }));
    await server.stall(10 * DAY);
    await server.restart();
    assert.equal((await server.totals()).Moss, 3);
});

test("reporting_peers_per_address_are_limited_and_leaving_frees_no_slot_early", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_per_address": 2 } });
    const from = addressOf(1);
    const replies = await Promise.all([1, 2, 3, 4, 5].map((n) => server.report(n, { Fern: 1 }, { from })));
    assert.deepEqual(replies.map((reply) => reply.status).sort(), [200, 200, 429, 429, 429]);
    await server.leave(1 + replies.findIndex((reply) => reply.status === 200));
    assert.deepEqual(await server.totals(), { Fern: 1 });
    await server.restart();
    assertProblem(await server.report(6, { Fern: 1 }, { from }), 429, "too_many_peers", { detail: /2 reporting/ });
    await server.advance(3 * MINUTE);
    await ok(server.report(6, { Fern: 1 }, { from }));
    assertProblem(await server.report(7, { Fern: 1 }, { from }), 429, "too_many_peers");
    await server.advance(16 * MINUTE);
    await ok(server.report(7, { Fern: 1 }, { from }));
});

test("report_over_a_limit_is_refused_whole", async (t) => {
    const server = await startServer(t);
    assertProblem(await server.report(1, { Fern: 5, Mossback: 3000000 }, { tick: 9 }), 422, "rule_failed", {
        field: "species[1].population",
        detail: /"Mossback".*10000/,
    });
    assertProblem(await server.report(1, { Fern: [5, { births: 1000001 }] }), 422, "rule_failed", { detail: /births.*1000000/ });
    await server.advance(6 * MINUTE);
    assert.deepEqual(await server.totals(), {});
    assert.equal((await ok(server.get("/api/v1/population/history"))).series[0].points.at(-1).max, 0);
    await ok(server.report(1, { Fern: [10000, { births: 1000000 }] }, { tick: 1 }));

    await server.restart({ settings: { "census.max_population": 0 } });
    await ok(server.report(2, { Fern: 3000000 }));
    assertProblem(await server.report(3, { Fern: 2 ** 53 }), 422, "rule_failed");
});

test("mistyped_report_names_its_field_and_stores_nothing", async (t) => {
    const server = await startServer(t);
    const many = (count) => Array.from({ length: count }, (_, i) => ({ name: `S${i}`, population: 1 }));
    const one = (change) => ({ species: [{ name: "Fern", population: 1, ...change }] });
    const cases = [
        ...["<script>", -1, 1.5, null, true, [], 1e30].map((population) => [one({ population }), "species[0].population"]),
        ...["", "  ", "a\u0000b", "a\nb", "\u0085x", "\u200b", "é".repeat(101), 7].map((name) => [one({ name }), "species[0].name"]),
        [one({ counters: { births: -1 } }), "species[0].counters.births"],
        [one({ counters: { births: 1, BIRTHS: 2 } }), "species[0].counters"],
        [one({ counters: [1] }), "species[0].counters"],
        [{ species: [...many(1), { name: "ｓ0 ", population: 2 }] }, "species[1].name"],
        [{ species: many(1001) }, "species"],
        [{ species: undefined }, "species"],
        [{ species: {} }, "species"],
        [{ species: [null] }, "species[0]"],
        [{ tick: -1 }, "tick"],
        [{ peer: "nope" }, "peer"],
        [{ version: 1.4 }, "version"],
    ];
    for (const [change, field] of cases) assertProblem(await server.report(1, {}, change), 400, "invalid_field", { field });
    assert.equal((await ok(server.get("/api/v1/population"))).peers, 0);
    await ok(server.report(1, {}, { species: many(1000), tick: 0 }));
});

test("any_name_is_stored_as_text_and_bad_utf8_is_refused", async (t) => {
    const server = await startServer(t);
    const world = { "<script>": 1, "a\"b\\c'); DROP TABLE names;--": 2, "نبات": 3, ["🦕".repeat(100)]: 4 };
    await ok(server.report(1, world));
    const body = Buffer.from(`{"peer":"${idOf(2)}","version":"1","tick":1,"species":[{"name":"\xc3\x28","population":1}]}`, "latin1");
    assertProblem(await server.post("/api/v1/reports", body), 400, "malformed", { detail: /UTF-8/ });
    assertProblem(await server.get("/api/v1/population?channel=%C3%28"), 400, "invalid_field", { field: "channel", detail: /UTF-8/ });
    await server.restart();
    assert.deepEqual(await server.totals(), world);
});
