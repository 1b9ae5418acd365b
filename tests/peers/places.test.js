// Real addresses appear here only as the text of X-Forwarded-For.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import test from "node:test";
import { ok } from "../support/http.js";
import { built, outside, ROOT } from "../support/places.js";
import { seeded } from "../support/random.js";
import { addressOf, runProgram, startServer } from "../support/server.js";

const DBIP = ["ipv4", "ipv6"].map((family) => `${ROOT}/geo/dbip-city-${family}.mmdb`);
const withDbip = { skip: !DBIP.every(existsSync) && "there is no location data: run make geo" };
const maxmind = outside("data/geo/GeoIP2-City-Test.mmdb");

const TOKYO_ADDRESS = "133.11.0.1";
const TOWNS = {
    london: { lat: 51.5, lon: -0.1 },
    tokyo: { lat: 35.7, lon: 139.7 },
    lima: { lat: -12, lon: -77 },
    sydney: { lat: -33.9, lon: 151.2 },
};

/** Starts a server, and gives a function that finds out which town an address is put beside. */
async function startTowns(t, settings) {
    const server = await startServer(t, { settings });
    const townOf = new Map();
    for (const [town, location] of Object.entries(TOWNS))
        for (let i = 0; i < 40; i++) {
            // On all sides of the town, so that a newcomer lands among its peers.
            const offset = { lat: location.lat + (i % 5) - 2, lon: location.lon + (i >> 3) - 2 };
            await ok(server.register(townOf.size, { location: offset }));
            townOf.set(addressOf(townOf.size), town);
        }
    const townFor = async (from) => {
        const { contacts } = await ok(server.register(1000, { from, location: TOWNS.sydney }));
        const towns = contacts.map(({ address }) => townOf.get(address));
        return Object.keys(TOWNS).find((town) => towns.filter((each) => each === town).length > towns.length / 2);
    };
    return { server, townFor };
}

test("file_in_maxminds_layout_beats_the_location_in_the_body", { skip: maxmind.skip }, async (t) => {
    const { server, townFor } = await startTowns(t, { "geo.database": maxmind.path });
    assert.equal(await townFor("81.2.69.160"), "london");
    assert.equal(await server.count("country=GB"), 1);
    assert.equal(await townFor("203.0.113.9"), "sydney");
});

test("files_in_dbips_layout_place_both_families", withDbip, async (t) => {
    const { server, townFor } = await startTowns(t, { "geo.database": DBIP.join(",") });
    assert.equal(await townFor(TOKYO_ADDRESS), "tokyo");
    await ok(server.register(1001, { from: "2001:200::1" }));
    assert.equal(await server.count("country=JP"), 2);
});

test("narrowest_override_wins", async (t) => {
    const override = "203.1.2.0/24=-12/-77/pe, 203.0.0.0/8=51.5/-0.1/GB, 203.1.0.0/16=35.7/139.7/JP";
    const { server, townFor } = await startTowns(t, { "geo.override": override });
    assert.equal(await townFor("203.9.9.9"), "london");
    assert.equal(await townFor("203.1.9.9"), "tokyo");
    assert.equal(await townFor("203.1.2.9"), "lima");
    assert.deepEqual([await server.count("country=PE"), await server.count("country=JP")], [1, 0]);
});

test("override_beats_the_file", { skip: maxmind.skip }, async (t) => {
    const { townFor } = await startTowns(t, { "geo.database": maxmind.path, "geo.override": "81.0.0.0/8=-12/-77/PE" });
    assert.equal(await townFor("81.2.69.160"), "lima");
});

test("tokyo_among_2000_real_addresses_gets_mostly_east_asian_contacts", withDbip, async (t) => {
    const random = seeded(20260105);
    const drawn = Array.from({ length: 3000 }, () => [1, 2, 3, 4].map(() => random.below(256)).join("."));
    const { stdout } = await runProgram(built("tests/programs/address_countries"), [DBIP[0]], {
        input: drawn.join("\n"),
    });
    const codes = stdout.split("\n");
    const placed = drawn.map((address, i) => [address, codes[i]]).filter(([, code]) => code);
    const countries = new Map(placed.slice(0, 2000));
    assert.equal(countries.size, 2000);
    for (const code of ["US", "BR", "DE", "ZA", "IN", "AU"]) assert.ok([...countries.values()].includes(code), code);

    const server = await startServer(t, { settings: { "geo.database": DBIP.join(",") } });
    for (const [n, from] of [...countries.keys()].entries()) await ok(server.register(n, { from }));
    const { contacts } = await ok(server.register(2000, { from: TOKYO_ADDRESS }));
    const near = contacts.filter(({ address }) => /JP|KR|KP|CN|TW|HK|MO|MN/.test(countries.get(address)));
    t.diagnostic(`figure: ${near.length} of Tokyo's ${contacts.length} contacts are East Asian`);
    assert.ok(near.length >= 20, `${near.length} of ${contacts.length}`);
});
