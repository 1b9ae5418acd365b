// Many honest players behind one address, as on a campus or behind a carrier's NAT.
import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { assertProblem, ok } from "../support/http.js";
import { startServer } from "../support/server.js";

const from = "100.64.0.1";

test("one_rule_lets_500_players_at_one_address_play_with_the_default_limits", async (t) => {
    const server = await startServer(t, { settings: { "limits.requests_per_minute": undefined } });
    await (await adminOf(server)).rule("max_peers", "500", { scope: "address:100.64.0.0/10" });
    async function play(n) {
        const ownSpecies = Object.fromEntries(Array.from({ length: 11 }, (_, i) => [`Fern ${n}.${i}`, 1]));
        await ok(server.register(n, { from, port: 50000 + n }));
        await ok(server.report(n, ownSpecies, { from }));
    }
    for (let first = 0; first < 500; first += 50) await Promise.all(Array.from({ length: 50 }, (_, i) => play(first + i)));
    assert.deepEqual([await server.count(), (await ok(server.get("/api/v1/population", { from }))).peers], [500, 500]);
    await ok(server.get("/", { from }));
    await ok(server.get("/api/v1/updates?version=1.4.0&platform=linux-x86_64", { from }));
    assertProblem(await server.register(500, { from, port: 40000 }), 429, "too_many_peers");
});

/** For each setting: a small value, how many calls that allows, and the nth call. */
const LIMITS = {
    "census.new_names_per_week": [2, 2, (server, n) => server.report(n, { [`Fern ${n}`]: 1 }, { from })],
    "feedback.max_per_hour": [2, 2, (server) => server.post("/api/v1/bugs", { title: "Stuck", version: "1.4.0" }, { from })],
    "species.max_per_day": [2, 2, (server, n) => introduce(server, `Newt ${n}`, { from })],
    "species.min_gap": ["5m", 1, (server, n) => introduce(server, `Newt ${n}`, { from })],
    "species.max_count": [24, 3, (server, n) => introduce(server, `Newt ${n}`, { from })],
};

for (const [setting, [value, allowed, send]] of Object.entries(LIMITS))
    test(`address_that_meets_${setting}_is_listed_and_the_rule_helps_at_once`, async (t) => {
        const server = await startServer(t, { settings: { "species.min_gap": 0, [setting]: value } });
        const admin = await adminOf(server);
        await ok(server.report(99, {}));
        for (let n = 0; n < allowed; n++) await ok(send(server, n));
        const refusal = await send(server, allowed);
        assert.equal(refusal.status, 429);
        assert.ok(refusal.json.detail.includes(setting), refusal.text);
        assert.deepEqual((await admin.get("limits")).addresses.map(({ address, limit }) => [address, limit]), [[from, setting]]);

        await admin.rule("max_peers", "64", { scope: `address:${from}` });
        for (let n = allowed; n < 2 * allowed; n++) await ok(send(server, n));
        let status = 200;
        for (let n = 2 * allowed; n <= 3 * allowed && status < 300; n++) ({ status } = await send(server, n));
        assert.equal(status, 429, "the limit is raised, not lifted");
    });
