import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { HOUR, MINUTE, START, addressOf, startServer } from "../support/server.js";
import { adminOf } from "./admin.js";

const iso = (time) => new Date(time).toISOString();

test("senders_finds_a_cheat_who_left_sent_a_normal_report_or_has_a_channel_of_its_own", async (t) => {
    const server = await startServer(t, { settings: { "census.interval": "1h", "census.stale_after": "2h" } });
    const admin = await adminOf(server);
    const honest = () => Promise.all([1, 2, 3, 4, 5].map((n) => ok(server.report(n, { Fern: 40 + n }))));
    await honest();
    await server.advance(HOUR);
    await ok(server.report(6, { Fern: 9000, Moss: 3 }));
    await ok(server.leave(6));
    await ok(server.report(7, { Fern: 8000 }));
    await ok(server.report(8, { Fern: 7000 }, { channel: "mine" }));
    for (const n of [9, 10, 11]) await ok(server.report(n, { Fern: 2000 }, { from: `2001:db8::${n}` }));
    await server.advance(HOUR);
    await Promise.all([honest(), ok(server.report(7, { Fern: 41 }))]);

    const all = await admin.get("senders?species=fern&limit=4");
    assert.deepEqual(all.senders.map(({ address, population, peers, channel }) => [address, population, peers, channel]), [
        [addressOf(6), 9000, 1, "default"], [addressOf(7), 8000, 1, "default"], [addressOf(8), 7000, 1, "mine"], ["2001:db8::/64", 6000, 3, "default"],
    ]);
    assert.deepEqual([all.total, all.median], [9, 45]);
    assert.equal((await admin.get(`senders?species=fern&cursor=${all.next}`)).senders.length, 5);
    const highest = async (query) => (await admin.get(`senders?${query}`)).senders[0]?.population;
    assert.equal(await highest(""), 9003);
    assert.equal(await highest(`to=${iso(START + HOUR)}`), 45);
    assert.equal(await highest(`from=${iso(START + 2 * HOUR)}`), 45);
    assert.equal(await highest("channel=MINE"), 7000);
    assert.equal(await highest("species=Nobody"), undefined);

    const { peer } = all.senders[0];
    assert.deepEqual((await admin.retract({ peer })).addresses, [addressOf(6)]);
    assert.equal((await admin.get("audit?limit=1")).entries[0].summary, `Retracted 1 report from peer ${peer} at ${addressOf(6)}`);
    assert.equal(await highest(""), 8000);
});

test("reports_come_newest_first_and_pages_neither_skip_nor_repeat_while_more_arrive", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    assert.deepEqual(await admin.get("reports"), { next: null, reports: [] });
    const filler = Object.fromEntries(Array.from({ length: 150 }, (_, i) => [`Weed ${i}`, 1]));
    for (let round = 0; round < 3; round++) {
        await Promise.all(Array.from({ length: 40 }, (_, n) => ok(server.report(n + 1, { ...filler, Fern: 100 * round + n + 2 }))));
        await server.advance(6 * MINUTE);
    }
    const seen = [];
    for (let cursor = 0, n = 100; cursor !== null; n++) {
        const page = await admin.get(`reports?species=Fern&limit=25&cursor=${cursor}`);
        seen.push(...page.reports);
        cursor = page.next;
        await ok(server.report(n, { Fern: 1 }));
    }
    assert.equal(new Set(seen.map(({ population }) => population)).size, 120);
    assert.deepEqual(seen.map(({ at }) => at), seen.map(({ at }) => at).sort().reverse());
    assert.equal(seen.length, 120);

    const { reports } = await admin.get(`reports?address=${addressOf(3)}&min_population=250`);
    assert.deepEqual(reports.map(({ population, species }) => [population, species.length, species[0]]), [
        [354, 10, { name: "Fern", population: 204 }], [254, 10, { name: "Fern", population: 104 }],
    ]);
    assertProblem(await admin.call("GET", "reports?address=here"), 400, "invalid_field", { field: "address" });
});

test("rules_are_found_by_their_words_or_by_an_address_that_they_cover", async (t) => {
    const admin = await adminOf(await startServer(t));
    const range = await admin.rule("deny_address", "203.0.113.0/24", { reason: "Flooding the café" });
    const limit = await admin.rule("max_peers", 500, { scope: "address:203.0.0.0/16" });
    const species = await admin.rule("deny_species", "Araña Roja");
    const found = async (text) => (await admin.get(`rules?search=${encodeURIComponent(text)}`)).rules.map(({ id }) => id);
    assert.deepEqual(await found("203.0.113.9"), [range, limit]);
    assert.deepEqual(await found("203.0.114.9"), [limit]);
    assert.deepEqual(await found("cafe flood"), [range]);
    assert.deepEqual(await found("arana"), [species]);
});

test("the_same_rule_twice_is_one_rule_unless_another_has_overruled_it", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    const ban = await admin.rule("deny_address", addressOf(1));
    assert.equal(await admin.rule("deny_address", undefined, { scope: `address:${addressOf(1)}/32` }), ban);
    await admin.end(ban);
    await ok(server.register(1));
    const limits = [];
    for (const limit of [500, 600, 500]) limits.push(await admin.rule("max_population", limit));
    assert.equal(new Set(limits).size, 3);
    assertProblem(await server.report(1, { Fern: 550 }), 422, "rule_failed");
});

test("rules_and_their_counts_outlast_the_growth_of_the_index", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    const first = await admin.rule("deny_address", addressOf(1));
    for (let n = 2; n <= 70; n++) {
        const id = await admin.rule("deny_address", addressOf(n));
        if (n % 2 === 0) await admin.end(id);
        assert.equal((await server.register(1)).status, 403);
    }
    for (let n = 2; n <= 70; n++) assert.equal((await server.register(n)).status, n % 2 ? 403 : 200, addressOf(n));
    assert.equal(await admin.refused(first), 69);
});
