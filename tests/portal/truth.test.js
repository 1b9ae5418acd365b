// Pages say only what is true, find what is there, and keep the reader's place.
import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { chart, namesIn, part, plain, rows, startKnownWorld, unescape } from "../support/portal.js";
import { HOUR, MINUTE, startServer } from "../support/server.js";

async function page(server, path) {
    const reply = await server.get(path);
    assert.equal(reply.status, 200, path);
    return reply.text;
}
const figures = (html, ...ids) => ids.map((id) => plain(part(html, id)));
const heading = (html) => plain(html.match(/<h1[^]*?<\/h1>/)[0]);

test("living_species_is_not_extinct_under_a_filter_that_lacks_it", async (t) => {
    const server = await startKnownWorld(t);
    await ok(server.report(3, { Moss: 1 }, { version: "1.3.0" }));
    await server.advance(6 * MINUTE);
    await ok(server.leave(3));
    const headings = { "version=1.3": "Moss None on version 1.3", "channel=pvp": "Moss None in channel pvp", "country=GB": "Moss None in United Kingdom", "": "Moss Alive" };
    for (const [query, expected] of Object.entries(headings)) assert.equal(heading(await page(server, `/species/Moss?${query}`)), expected);
    assert.deepEqual(namesIn(await page(server, "/species?version=1.3&status=extinct")), []);
    assert.doesNotMatch(part(await page(server, "/?version=1.3"), "extinctions"), /Moss/);
    assert.equal(heading(await page(server, "/species/Dodo?channel=pvp")), "Dodo Extinct");

    await ok(server.leave(1));
    assert.deepEqual(namesIn(await page(server, "/species?version=1.3&status=extinct")), ["Moss"]);
});

test("pages_and_api_agree_on_extinction_through_an_outage_and_an_introduction", async (t) => {
    const server = await startServer(t);
    const assertExtinct = async (expected) => {
        assert.deepEqual((await ok(server.get("/api/v1/species?extinct=true"))).species.map(({ name }) => name), expected);
        assert.deepEqual(namesIn(await page(server, "/species?status=extinct&sort=name")), expected);
        assert.equal(heading(await page(server, "/species/Fern")), expected.includes("Fern") ? "Fern Extinct" : "Fern Awaiting reports");
    };
    await ok(introduce(server, "Fern"));
    await assertExtinct([]);
    await ok(server.report(1, { Fern: 1 }));
    await server.advance(6 * MINUTE);
    await server.restart({ down: 5 * HOUR + MINUTE });
    await assertExtinct([]);
    await server.advance(MINUTE);
    await ok(introduce(server, "Newt"));
    await server.advance(17 * MINUTE - 1);
    await assertExtinct([]);
    await server.advance(1);
    await assertExtinct(["Fern"]);
    await server.advance(MINUTE);
    await assertExtinct(["Fern", "Newt"]);
});

test("open_sample_counts_and_first_seen_is_the_first_report", async (t) => {
    const server = await startServer(t, { at: Date.parse("2026-01-05T12:01:00Z") });
    await server.advance(MINUTE);
    await ok(server.report(1, { Fern: [5, { killed: 40, starved: 2, births: 3 }] }));
    const steps = [() => server.advance(2 * MINUTE), () => server.restart(), () => server.advance(6 * MINUTE), () => server.restart()];
    for (const step of steps) {
        await step();
        assert.deepEqual(figures(await page(server, "/species/Fern"), "deaths", "births", "first-seen"), ["42", "3", "5 Jan 2026, 12:02 UTC"]);
    }
});

test("species_that_came_and_went_between_two_samples_has_a_page", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Mayfly: 9, Never: 0 }));
    await server.advance(4 * MINUTE);
    await ok(server.report(1, {}));
    for (const wait of [0, 6 * MINUTE, 72 * HOUR]) {
        await server.stall(wait);
        assert.equal(heading(await page(server, "/species/Mayfly")), "Mayfly Extinct");
        assert.deepEqual(namesIn(await page(server, "/species?status=all")), ["Mayfly"]);
    }
});

test("embedded_picture_has_one_scope_which_it_names_and_its_link_keeps", async (t) => {
    const server = await startKnownWorld(t);
    const picture = async (path) => plain((await server.get(path)).text.replace(/<style>[^]*<\/style>/, ""));
    assert.match(await picture("/charts/species/Fern.svg?country=GB"), /130 alive Population in all countries/);
    assert.match(await picture("/charts/species/Fern.svg?version=1.5&channel=pvp"), /30 alive Population in channel pvp on version 1\.5, in all countries/);
    assert.match(await picture("/charts/species/Fern.svg?to=2026-01-05"), /1,234 alive then/);
    assert.match(await picture("/badges/peers.svg?country=JP"), /peers online 1 in Japan$/);
    const markdown = async (path) => unescape((await page(server, path)).match(/<pre>(\[!\[[^<]*)/)[1]).replaceAll(server.url, "");
    assert.equal(await markdown("/species/Fern?channel=pvp&country=GB"), "[![Population chart](/charts/species/Fern.svg?channel=pvp)](/species/Fern?channel=pvp)");
    assert.equal(await markdown("/network?country=GB&range=week"), "[![Peers online](/badges/peers.svg?country=GB)](/network?country=GB)");
});

test("past_range_shows_the_figures_of_that_period", async (t) => {
    const server = await startKnownWorld(t);
    const home = await page(server, "/?to=2026-01-05");
    assert.equal(heading(home), "The world on 5 Jan 2026");
    assert.deepEqual(figures(home, "peers-online", "creatures-alive", "species-alive"), ["2", "1,266", "3"]);
    assert.deepEqual(rows(part(home, "leaders")), ["1 Fern 1,234 97.5% 2 ▲ up 2,368%", "2 Moss 30 2.4% 1 ▼ down 40%", "3 Dodo 2 0.2% 1 ▼ down 78%"]);
    assert.doesNotMatch(part(home, "newcomers"), /Sprout/);
    assert.deepEqual(figures(await page(server, "/species/Moss?to=2026-01-05"), "population", "rank"), ["30", "#2"]);
    assert.equal(heading(await page(server, "/species/Sprout?to=2026-01-05")), "Sprout None then");
    assert.deepEqual(namesIn(await page(server, "/species?to=2026-01-05")), ["Fern", "Moss", "Dodo"]);
});

test("past_range_says_extinct_only_of_a_species_that_had_died_out_by_its_end", async (t) => {
    const server = await startKnownWorld(t);
    await server.advance(4 * MINUTE);
    await ok(server.report(1, { Fern: 1 }));
    await server.advance(8 * MINUTE);
    const headings = {
        "Sprout": "Sprout Extinct",
        "Sprout?to=2026-01-05": "Sprout None then",
        "Dodo?to=2026-01-05": "Dodo Has died out since",
        "Dodo?to=2026-01-06T00:24:00Z": "Dodo Extinct",
        "Moss?to=2026-01-05&channel=pvp": "Moss None in channel pvp then",
    };
    for (const [path, expected] of Object.entries(headings)) assert.equal(heading(await page(server, `/species/${path}`)), expected, path);
    assert.doesNotMatch(await page(server, "/species/Dodo?to=2026-01-05"), /Extinct/);
});

test("network_shows_the_most_used_versions_and_the_rest_and_its_csv_has_what_is_drawn", async (t) => {
    const server = await startServer(t);
    const versions = [...Array.from({ length: 21 }, (_, i) => `2.0.0-nightly.${i}`), ...Array(25).fill("1.4.0"), ...Array(25).fill("1.5.0")];
    await Promise.all(versions.map((version, i) => ok(server.register(i + 1, { version }))));
    await server.advance(6 * MINUTE);
    const html = await page(server, "/network");
    const listed = rows(part(html, "versions"));
    assert.deepEqual([listed[0], listed[1], listed.at(-1)], ["1.5.0 25 35.2%", "1.4.0 25 35.2%", "12 others 12 16.9%"]);

    const csvOf = async (drawn) => (await server.get(drawn.csv)).text.trim().split("\r\n").slice(1).map((line) => line.split(","));
    const shares = chart(html, "versions_chart");
    const fromCsv = (await csvOf(shares)).map(([, name, peers]) => [name, Math.round((1000 * peers) / 71) / 10]);
    assert.deepEqual(shares.series.map(({ name, values }) => [name.toLowerCase(), values[0]]).sort(), fromCsv.sort());
    assert.deepEqual(shares.series.slice(0, 3).map(({ name }) => name), ["Others", "1.4.0", "1.5.0"]);
    assert.deepEqual((await csvOf(chart(html, "peers_chart"))).map((cells) => cells.slice(1, 3)), [["total", "71"]]);
});

test("search_finds_species_and_authors_by_any_part_and_under_any_tab", async (t) => {
    const server = await startKnownWorld(t);
    await ok(server.report(3, { "Araña Roja": 1, "Jeanne D'Arc": 1, "Sir Galahad": 1 }));
    await ok(introduce(server, "Newt", { author: "Lady Éowyn" }));
    await ok(introduce(server, "Toad"));
    const found = { "q=Arana": "Araña Roja", "q=roja ara": "Araña Roja", "q=D’Arc": "Jeanne D'Arc", "q=lah": "Sir Galahad", "q=newt": "Newt", "q=dodo&status=living": "Dodo" };
    for (const [query, name] of Object.entries(found)) assert.deepEqual(namesIn(await page(server, encodeURI(`/species?${query}`))), [name], query);
    assert.match(await page(server, "/species?q=moss&channel=pvp"), /href="\/species\?q=moss">1 species matches without the filters/);
    assert.deepEqual(namesIn(await page(server, "/authors?q=eowyn")), ["Lady Éowyn"]);
});

test("comparison_has_its_species_in_its_address_and_survives_an_unknown_one", async (t) => {
    const server = await startKnownWorld(t);
    const { status, headers } = await server.get("/compare?range=week");
    assert.deepEqual([status, headers.location], [302, "/compare?range=week&species=Fern&species=Sprout&species=Moss"]);

    await (await adminOf(server)).rule("deny_species", "moss");
    const html = await page(server, "/compare?species=Moss&species=Fren&species=Sprout");
    assert.deepEqual(chart(html, "population_chart").series.map(({ name }) => name), ["Sprout"]);
    assert.match(plain(html), /“ Moss ” is known, so it is left out\. No species called “ Fren ” .* Did you mean: Fern/);
    assert.match(html, /href="\?species=Sprout&amp;species=Fern"/);
});

test("filter_takes_any_channel_when_there_are_too_many_to_list", async (t) => {
    const server = await startServer(t);
    await Promise.all(Array.from({ length: 60 }, (_, i) => ok(server.register(i + 1, { channel: `room ${i}` }))));
    const html = await page(server, "/network?channel=room+59");
    assert.match(html, /<input name="channel" value="room 59"/);
    assert.deepEqual(figures(html, "peers-online"), ["1"]);
});
