import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { adminOf } from "../rules/admin.js";
import { assertProblem, ok } from "../support/http.js";
import { ROOT } from "../support/places.js";
import { part, plain, rows } from "../support/portal.js";
import { seeded } from "../support/random.js";
import { MINUTE, addressOf, startServer } from "../support/server.js";

const KEY = Buffer.alloc(32, 1).toString("base64");
const FRIDAY = { name: "Friday night", players: 3, max_players: 16, properties: { map: "dm17", password: false } };
const GEO = `${ROOT}/geo/dbip-city-ipv4.mmdb`;

async function serversOf(server, query = "", options = {}) {
    const servers = [];
    for (let cursor = ""; cursor !== null; ) {
        const page = await ok(server.get(`/api/v1/servers?${query}${cursor && `&cursor=${cursor}`}`, options));
        servers.push(...page.servers);
        cursor = page.next;
    }
    return servers;
}
const namesOf = async (...words) => (await serversOf(...words)).map(({ name }) => name);

test("listing_is_shown_with_its_peer_and_outlasts_a_restart", async (t) => {
    const server = await startServer(t);
    const shown = await ok(server.register(1, { key: KEY, channel: "Arena", listing: FRIDAY }));
    const hidden = await ok(server.register(2, { key: KEY, channel: "Arena", relay_only: true, listing: { name: "Quiet" } }));
    const common = { key: KEY, version: "1.4.0", channel: "Arena", country: null };
    const wanted = [
        { ...FRIDAY, ...common, handle: shown.handle, address: addressOf(1), port: 50000 },
        { name: "Quiet", players: 0, max_players: 0, properties: {}, ...common, handle: hidden.handle, address: null, port: null },
    ];
    assert.deepEqual(await serversOf(server), wanted);
    await server.restart({ down: MINUTE });
    assert.deepEqual(await serversOf(server), wanted);
    assert.doesNotMatch((await server.get("/servers")).text, new RegExp(addressOf(2)));
});

test("listing_ends_with_its_lease_a_leave_a_ban_or_a_registration_without_one", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    for (const n of [1, 2, 3, 4]) await ok(server.register(n, { listing: { name: `Game ${n}` } }));
    await ok(server.register(1));
    await ok(server.leave(2));
    await admin.rule("deny_address", addressOf(3));
    assert.deepEqual(await namesOf(server), ["Game 4"]);
    await server.restart();
    assert.deepEqual(await namesOf(server), ["Game 4"]);
    await server.advance(16 * MINUTE);
    assert.deepEqual(await namesOf(server), []);
});

test("listing_that_is_too_large_invalid_or_against_a_rule_changes_nothing", async (t) => {
    const server = await startServer(t);
    await (await adminOf(server)).rule("deny_words", "grue");
    const sized = (bytes) => ({ ...FRIDAY, properties: { x: "x".repeat(bytes - JSON.stringify({ ...FRIDAY, properties: { x: "" } }).length) } });
    await ok(server.register(1, { listing: sized(1024) }));
    await ok(server.register(1, { listing: FRIDAY }));
    for (const [listing, field] of [
        [sized(1025), "listing"],
        [{ players: 1 }, "listing.name"],
        [{ name: " " }, "listing.name"],
        [{ name: "A", players: -1 }, "listing.players"],
        [{ name: "A", properties: { map: ["dm17"] } }, "listing.properties.map"],
        [{ name: "A", properties: { map: 1, MAP: 2 } }, "listing.properties.MAP"],
    ])
        assertProblem(await server.register(1, { listing }), 400, "invalid_field", { field });
    for (const listing of [{ name: "A GRUE waits" }, { name: "A", properties: { map: "grue" } }, { name: "A", properties: { grue: 1 } }])
        assert.equal((await server.register(1, { listing })).json.code, "rule_failed");
    assert.deepEqual(await namesOf(server), [FRIDAY.name]);
    for (const [query, field] of [["property=map", "property"], ["sort=size", "sort"]])
        assertProblem(await server.get(`/api/v1/servers?${query}`), 400, "invalid_field", { field });
});

test("filters_orders_and_pages_agree_with_a_plain_model", async (t) => {
    const server = await startServer(t);
    const random = seeded(16);
    const pick = (list) => list[random.below(list.length)];
    const [WORDS, MAPS] = [["friday", "night", "arena", "casual", "pro"], ["dm17", "dm6", "a:b", "rare"]];
    const model = new Map();
    for (let step = 0; step < 700; step++) {
        const n = random.below(300);
        const properties = { map: random() < 0.97 ? pick(MAPS.slice(0, 3)) : "rare", password: random() < 0.3, tick: pick([30, 60.5]) };
        const listing = random() < 0.9 ? { name: `${pick(WORDS)} ${pick(WORDS)} ${1000 + n}`, players: random.below(6), properties } : undefined;
        const fields = { channel: pick(["red", "blue"]), version: pick(["1.4.0", "1.4.2", "2.0.0"]) };
        await ok(server.register(n, { ...fields, listing }));
        model.set(n, listing && { ...listing, ...fields });
        if (step % 5) continue;

        const filters = [
            () => [`channel=RED`, (each) => each.channel === "red"],
            () => [`version=1.4`, (each) => each.version.startsWith("1.4")],
            (map = pick(MAPS)) => [`property=map:${map}`, (each) => each.properties.map === map],
            () => [`property=password:false`, (each) => !each.properties.password],
            () => [`property=tick:60.5`, (each) => each.properties.tick === 60.5],
            (words = [pick(WORDS), pick(["ight", "10", "asu"])]) => [`q=${words.join("+")}`, ({ name }) => words.every((word) => name.includes(word === "10" ? " 10" : word))],
        ].filter(() => random() < 0.3).map((make) => make());
        const sort = pick(["name", "-players"]);
        const wanted = [...model.values()]
            .filter((each) => each && filters.every(([, holds]) => holds(each)))
            .sort((a, b) => (sort !== "name" && b.players - a.players) || (a.name < b.name ? -1 : 1));
        const query = [...filters.map(([text]) => text), `sort=${sort}`, `limit=${pick([7, 100])}`].join("&");
        assert.deepEqual(await namesOf(server, query), wanted.map(({ name }) => name), query);
    }
});

test("names_sort_without_regard_to_case_or_accents", async (t) => {
    const server = await startServer(t);
    const names = ["apple game", "Echo game", "Élan game", "ember game", "Øresund game", "Zebra game"];
    for (const [n, name] of names.toReversed().entries()) await ok(server.register(n, { listing: { name } }));
    for (const query of ["sort=name", "sort=-players", "sort=name&q=game"]) assert.deepEqual(await namesOf(server, query), names, query);
});

test("nearest_come_first_and_a_country_filters", { skip: !existsSync(GEO) && "there is no location data: run make geo" }, async (t) => {
    const server = await startServer(t, { settings: { "geo.database": GEO } });
    // The real address appears only as the text of X-Forwarded-For.
    const tokyo = { from: "133.11.0.1" };
    const towns = { Seoul: [37.5, 127], Guam: [13.4, 144.8], Midway: [28.2, -177.4], Delhi: [28.6, 77.2], Sydney: [-33.9, 151.2], London: [51.5, -0.1], Lima: [-12, -77] };
    await ok(server.register(100, { listing: { name: "Nowhere", players: 99 } }));
    await ok(server.register(101, { ...tokyo, listing: { name: "Tokyo" } }));
    for (const [n, [name, [lat, lon]]] of Object.entries(towns).entries()) await ok(server.register(n, { location: { lat, lon }, listing: { name, players: n } }));
    assert.deepEqual(await namesOf(server, "sort=distance&limit=2", tokyo), ["Tokyo", ...Object.keys(towns), "Nowhere"]);
    assert.deepEqual(await namesOf(server, "sort=distance&q=l", tokyo), ["London", "Lima"]);
    assert.deepEqual(await namesOf(server, "sort=distance"), await namesOf(server, "sort=-players"));
    assert.deepEqual((await serversOf(server, "country=jp")).map(({ name, country }) => [name, country]), [["Tokyo", "JP"]]);
    for (const [options, first] of [[tokyo, /^Tokyo/], [{}, /^Nowhere/]])
        assert.match(rows(part((await server.get("/servers?sort=distance", options)).text, "list"))[0], first);
});

test("page_shows_a_players_text_as_text", async (t) => {
    const server = await startServer(t);
    assert.match((await server.get("/servers")).text, /Nobody is hosting/);
    await ok(server.register(1, { listing: { name: "<img src=x>", players: 2, max_players: 2, properties: { '"><b': "</a>&" } } }));
    await server.advance(MINUTE);
    const { text } = await server.get("/servers");
    assert.match(rows(part(text, "list"))[0], /^<img src=x> "><b <\/a>& Full 2 of 2/);
    assert.doesNotMatch(text, /<img src=x|"><b[ <]/);
});

test("heading_counts_the_servers_that_match", async (t) => {
    const server = await startServer(t);
    for (let n = 0; n < 60; n++) await ok(server.register(n, { listing: { name: n < 2 ? "Friday" : "Other", properties: { map: n < 55 ? "dm17" : "dm6" } } }));
    for (const [query, heading] of Object.entries({
        "": "60 servers are open",
        "q=&property=&sort=name": "60 servers are open",
        "q=friday": "Found 2 of 60",
        "q=friday&page=3": "Found 2 of 60",
        "q=sunday": "Found 0 of 60",
        "property=map:dm17": "Found over 50 of 60",
        "property=map:dm17&page=2": "Found 55 of 60",
        "property=map:dm17&page=9": "Found 55 of 60",
    }))
        assert.equal(plain(part((await server.get(`/servers?${query}`)).text, "listed")).split(".")[0], heading, query);
});
