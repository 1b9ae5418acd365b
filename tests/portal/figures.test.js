import assert from "node:assert/strict";
import { test } from "node:test";
import { XMLValidator } from "fast-xml-parser";
import { adminOf } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { ODD_NAMES, chart, namesIn, part, plain, rows, startKnownWorld, unescape } from "../support/portal.js";
import { DAY, HOUR, MINUTE, startServer } from "../support/server.js";

async function page(server, path, status = 200) {
    const reply = await server.get(path);
    assert.deepEqual([reply.status, reply.headers["content-type"]], [status, "text/html; charset=utf-8"], path);
    return reply.text;
}
const figures = (html, ...ids) => ids.map((id) => plain(part(html, id)));

for (const TZ of ["UTC", "Pacific/Auckland"])
    test(`pages_csv_and_api_agree_with_a_recount_in_${TZ}`, async (t) => {
        const server = await startKnownWorld(t, { env: { TZ } });
        const home = await page(server, "/");
        assert.deepEqual(figures(home, "peers-online", "creatures-alive", "species-alive"), ["2", "142", "3"]);
        assert.deepEqual(chart(home, "population_chart").series[0].values, [109, 1266, null, null, 120, 123]);
        assert.deepEqual(rows(part(home, "leaders")), ["1 Fern 130 91.5% 2 ▲ up 160%", "2 Sprout 7 4.9% 1 ▲ up from 0", "3 Moss 5 3.5% 1 ▼ down 90%"]);
        assert.deepEqual(rows(part(home, "risers")), ["Fern +80 ▲ up 160%", "Sprout +7 ▲ up from 0"]);
        assert.deepEqual(rows(part(home, "fallers")), ["Moss −45 ▼ down 90%", "Dodo −9 ▼ down 100%"]);
        assert.equal(rows(part(home, "newcomers"))[0], "Sprout 6 Jan 2026, 00:18 UTC");
        assert.deepEqual(rows(part(home, "extinctions")), ["None in the last day."], "Dodo has its grace after the outage");
        assert.deepEqual(rows(part(home, "records")).slice(1, 3), ["All creatures 1,266 5 Jan 2026, 23:54 UTC", "Fern 1,234 5 Jan 2026, 23:54 UTC"]);

        const fern = await page(server, "/species/FERN");
        assert.deepEqual(figures(fern, "population", "rank", "peers", "peak", "first-seen", "births", "deaths"), [
            "130", "#1", "2", "1,234", "5 Jan 2026, 23:48 UTC", "11", "8",
        ]);
        assert.deepEqual(rows(part(fern, "causes")).slice(0, 2), ["Killed 5", "Starved 3"]);
        assert.deepEqual(rows(part(fern, "map")), ["Japan 1 100 76.9%", "United Kingdom 1 30 23.1%"]);
        assert.deepEqual(chart(await page(server, "/species/Moss"), "rank_chart").series[0].values, [1, 2, null, null, 2, 2]);

        const drawn = chart(fern, "population_chart");
        const expected = [50, 1234, null, null, 100, 110];
        assert.deepEqual(drawn.series[0].values, expected);
        assert.equal(drawn.markup.match(/class="line" d="([^"]*)"/)[1].match(/M/g).length, 2, "the line breaks at the gap");
        assert.deepEqual((await ok(server.get(drawn.json))).series[0].points.map((point) => point.population), expected);
        assert.deepEqual((await server.get(drawn.csv)).text.trim().split("\r\n").slice(1).map((line) => line.split(",")[2]), expected.map((n) => `${n ?? ""}`));

        const firstDay = await page(server, "/species/Fern?from=2026-01-05&to=2026-01-05");
        assert.deepEqual(figures(firstDay, "births", "deaths"), ["10", "6"]);
        assert.deepEqual(chart(firstDay, "population_chart").series[0].values.slice(-3), [null, 50, 1234]);

        await server.advance(6 * MINUTE);
        assert.deepEqual(rows(part(await page(server, "/"), "extinctions")), ["Dodo 6 Jan 2026, 00:00 UTC"]);
    });

test("filters_combine_and_travel_with_the_links", async (t) => {
    const server = await startKnownWorld(t);
    const alive = { "channel=PVP": "30", "version=1.4.9": "112", "channel=pvp&version=1.4": "0", "country=gb&version=1.5&range=week": "30", "channel=&range=": "142" };
    for (const [query, count] of Object.entries(alive)) assert.deepEqual(figures(await page(server, `/?${query}`), "creatures-alive"), [count], query);
    const home = await page(server, "/?channel=pvp&range=week");
    assert.deepEqual(chart(home, "population_chart").series[0].values, [10, 34, null, null, 20, 20]);
    assert.match(home, /href="\/species\/Fern\?channel=pvp&amp;range=week"/);
    assert.match(await page(server, "/species/Moss?channel=pvp"), /Never seen with these filters/);

    const network = await page(server, "/network");
    assert.deepEqual(rows(part(network, "map")), ["United Kingdom 1 50.0%", "Japan 1 50.0%"]);
    assert.deepEqual(chart(network, "versions_chart").series.map(({ name, values }) => [name, values.at(-1)]), [["1.4.0", 50], ["1.5.0", 50]]);
    assert.doesNotMatch(network, /198\.18\./);
    assert.match((await server.get("/badges/peers.svg?channel=pvp")).text, /<title>peers online: 1</);

    const both = await page(server, "/compare?species=moss&species=Dodo&species=MOSS");
    assert.deepEqual(chart(both, "population_chart").series.map(({ name, values }) => [name, values[0], values.at(-1)]), [["Moss", 50, 10], ["Dodo", 9, 0]]);
});

test("range_with_only_an_end_starts_at_the_first_sample", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Fern: [10, { births: 4 }] }));
    await server.advance(6 * MINUTE);
    await server.stall(5 * DAY);
    for (const query of ["to=2026-01-08", "to=2026-01-08&range=day", "to=2027-01-01"])
        assert.deepEqual(figures(await page(server, `/species/Fern?${query}`), "births"), ["4"], query);
});

test("blacklisted_species_has_no_page_and_no_chart_to_embed", async (t) => {
    const server = await startKnownWorld(t);
    const statuses = () => Promise.all(["/species/Moss", "/charts/species/Moss.svg"].map(async (path) => (await server.get(path)).status));
    const admin = await adminOf(server);
    const rule = await admin.rule("deny_species", "moss");
    assert.deepEqual(await statuses(), [404, 404]);
    assert.doesNotMatch((await server.get("/charts/species/Moss.svg")).text, /<path/);
    await admin.end(rule);
    assert.deepEqual(await statuses(), [200, 200]);
});

test("species_list_searches_sorts_and_pages", async (t) => {
    const server = await startKnownWorld(t);
    const names = async (query) => namesIn(await page(server, `/species?${query}`));
    assert.deepEqual(await names(""), ["Fern", "Sprout", "Moss"]);
    await server.advance(6 * MINUTE);
    assert.deepEqual(await names("status=extinct"), ["Dodo"]);
    assert.deepEqual(await names("q=O&sort=name"), ["Dodo", "Moss", "Sprout"]);
    assert.deepEqual(await names("sort=peak&order=asc&status=all"), ["Sprout", "Dodo", "Moss", "Fern"]);
    assert.deepEqual(await names("sort=change&order=asc"), ["Moss", "Sprout", "Fern"]);
    await ok(server.report(3, Object.fromEntries(Array.from({ length: 120 }, (_, i) => [`Weed ${i}`, 1]))));
    const pages = await Promise.all([1, 2, 3].map((n) => names(`q=weed&sort=name&page=${n}`)));
    assert.deepEqual(pages.flat(), Array.from({ length: 120 }, (_, i) => `Weed ${i}`));
});

test("long_range_has_a_few_hundred_points_round_ticks_and_its_peak", async (t) => {
    const server = await startServer(t);
    for (const population of [10, 9000, 10]) await ok(server.report(1, { Fern: population })).then(() => server.advance(6 * MINUTE));
    await server.stall(300 * DAY + HOUR);
    const { series, markup } = chart(await page(server, "/species/Fern?range=year"), "population_chart");
    assert.ok(series[0].values.length > 200 && series[0].values.length <= 400);
    assert.equal(series[0].peaks[0], 9000);
    assert.deepEqual(markup.match(/(?<=text-anchor="end">)[^<]*/g), ["0", "2k", "4k", "6k", "8k", "10k"]);
    assert.deepEqual(markup.match(/(?<=text-anchor="middle"[^>]*>)[^<]*/g), ["Mar 2026", "May 2026", "Jul 2026", "Sep 2026"]);
});

test("unknown_species_gets_near_names_and_a_bad_filter_is_named", async (t) => {
    const server = await startKnownWorld(t);
    for (const [path, status] of [["/species/Fren", 404], ["/compare?species=Moss&species=fer", 200]]) {
        const html = await page(server, path, status);
        assert.deepEqual(rows(html.match(/<ul class="chips">[^]*?<\/ul>/)[0]), ["Fern"]);
    }
    const picture = await server.get("/charts/species/Fren.svg");
    assert.deepEqual([picture.status, XMLValidator.validate(picture.text)], [404, true]);
    const causes = {
        "/?from=2026-02-30": /from must be .*"2026-02-30"/, "/network?range=decade": /range must be day, week, month, year or all, not "decade"/,
        "/species?version=<b>": /version must be .*"<b>"/, "/?from=2026-01-05&to=2026-01-03": /from must be before to/, "/species/Fern?country=Japan": /country must be/,
        [`/compare?${"species=a&".repeat(9)}`]: /species has 9 members, and may have 8/,
    };
    for (const [path, cause] of Object.entries(causes)) assert.match(plain(await page(server, path, 400)), cause);
    for (const path of ["/?from=0001-01-01&to=9999-12-31", "/network?from=2030-01-01", "/species/Fern?to=1960-01-01", "/species?page=99"]) await page(server, path);
});

test("any_name_is_plain_text_everywhere_and_its_link_works", async (t) => {
    const server = await startServer(t);
    const channel = "<i>x</i>";
    await ok(server.report(1, Object.fromEntries(ODD_NAMES.map((name, i) => [name, 100 - i])), { channel }));
    await server.advance(6 * MINUTE);
    const home = await page(server, `/?channel=${encodeURIComponent(channel)}`);
    const links = [...part(home, "leaders").matchAll(/"row"><a href="([^"]*)"><bdi>([^<]*)/g)].map((match) => match.slice(1).map(unescape));
    assert.deepEqual(links.map(([, name]) => name), ODD_NAMES);
    for (const [link, name] of links) {
        const { pathname, search } = new URL(link, server.url);
        const html = await page(server, pathname + search);
        assert.equal(unescape(html.match(/<h1><bdi>([^<]*)/)[1]), name);
        assert.doesNotMatch(html + home, /<img src=x|<i>/);
        const picture = await server.get(`/charts${pathname}.svg`);
        assert.deepEqual([picture.status, XMLValidator.validate(picture.text)], [200, true]);
        assert.ok(unescape(picture.text.match(/<title>([^<]*)/)[1]).startsWith(name));
        const cell = (await server.get(chart(html, "population_chart").csv)).text.split("\r\n")[1].split(",")[1];
        assert.equal(cell.replace(/^"(.*)"$/, "$1").replaceAll('""', '"'), name.replace(/^=/, "'="));
    }
});
