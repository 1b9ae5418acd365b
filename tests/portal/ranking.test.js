// The lists of species are kept in order as reports come. These tests compare them with a recount.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ok } from "../support/http.js";
import { namesIn, part, plain, rows } from "../support/portal.js";
import { seeded } from "../support/random.js";
import { MINUTE, startServer } from "../support/server.js";

const COUNTRIES = ["JP", "GB", "JP", "US", "GB", "JP"];

test("every_slice_and_order_equals_a_recount_while_reports_come_and_go", async (t) => {
    const override = COUNTRIES.map((country, i) => `198.18.0.${i + 1}=10/10/${country}`).join(", ");
    const server = await startServer(t, { settings: { "geo.override": override, "census.min_gap": "0s", "census.stale_after": "1d" } });
    const random = seeded(14);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const names = [..."abcdefghij"].map((letter) => `${letter}fern`);
    const slices = [{}, { channel: "red" }, { version: "1.5" }, { country: "JP" }, { channel: "blue", version: "1.4", country: "GB" }];
    const latest = new Map();
    let births = 0;

    for (let round = 0; round < 60; round++) {
        const peer = pick([1, 2, 3, 4, 5, 6]);
        if (random() < 0.15) {
            await ok(server.leave(peer));
            latest.delete(peer);
        } else {
            const world = Object.fromEntries(names.filter(() => random() < 0.4).map((name) => [name, pick([0, 1, 2, 3, 50])]));
            const sender = { channel: pick(["red", "blue"]), version: pick(["1.4", "1.5"]) };
            await ok(server.report(peer, { ...world, afern: [world.afern ?? 0, { births: 2 }] }, sender));
            latest.set(peer, { world, ...sender, country: COUNTRIES[peer - 1] });
            births += 2;
        }
        if (round % 20 === 9) await server.advance(6 * MINUTE);

        const slice = pick(slices);
        const reports = [...latest.values()].filter((report) => Object.entries(slice).every(([key, value]) => report[key] === value));
        const living = names
            .map((name) => ({ name, amounts: reports.map(({ world }) => world[name]).filter(Boolean) }))
            .map(({ name, amounts }) => ({ name, population: amounts.reduce((a, b) => a + b, 0), peers: amounts.length }))
            .filter(({ peers }) => peers);
        const by = (key) => [...living].sort((a, b) => b[key] - a[key]);
        const query = new URLSearchParams(slice);
        const live = await ok(server.get(`/api/v1/population?${query}`));
        assert.deepEqual([live.peers, live.species], [reports.length, by("population")], `round ${round}: ${query}`);
        const sort = pick(["population", "peers", "name"]);
        const expected = (sort === "name" ? living : by(sort)).map(({ name }) => name);
        assert.deepEqual(namesIn((await server.get(`/species?sort=${sort}&${query}`)).text), expected, `round ${round}: ${sort} ${query}`);
        if (births) assert.equal(plain(part((await server.get("/species/afern")).text, "births")), `${births}`);
    }
});

test("lists_are_right_after_more_reports_than_the_journal_holds", async (t) => {
    const server = await startServer(t, { settings: { "census.min_gap": "0s" } });
    const world = (population) => Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`Weed ${i}`, population]));
    await ok(server.report(1, world(1)));
    assert.equal((await ok(server.get("/api/v1/population?limit=1"))).total, 1000);
    for (let population = 2; population <= 50; population++) await ok(server.report(1, world(population)));
    assert.equal((await ok(server.get("/api/v1/population?limit=1"))).total, 50000);
});

test("search_with_thousands_of_matches_pages_in_order", async (t) => {
    const server = await startServer(t);
    for (const peer of [0, 1, 2])
        await ok(server.report(peer + 1, Object.fromEntries(Array.from({ length: 800 }, (_, i) => [`${i % 8 ? "Weed" : "Tree"} ${peer * 800 + i}`, 1 + peer * 800 + i]))));
    const weeds = Array.from({ length: 2400 }, (_, i) => i).filter((i) => i % 8).map((i) => `Weed ${i}`);
    const list = async (query) => (await server.get(`/species?q=weed&${query}`)).text;
    assert.deepEqual(namesIn(await list("sort=name&page=7")), weeds.slice(300, 350));
    assert.deepEqual(namesIn(await list("order=asc&page=99")), weeds.slice(-50));
    assert.equal(rows(part(await list(""), "list"))[0].split(" ").slice(0, 3).join(" "), "1 Weed 2399");
});
