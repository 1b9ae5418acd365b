import assert from "node:assert/strict";
import test from "node:test";
import { select } from "../support/database.js";
import { ok } from "../support/http.js";
import { SOAK } from "../support/places.js";
import { seeded } from "../support/random.js";
import { addressOf, startServer } from "../support/server.js";

const ROUNDS = SOAK ? 50 : 4;
const CLIENTS = 16;
const PEERS_EACH = 5;
const SPECIES = ["Fern", "Mossback", "Needlejaw", "Dewhopper", "Sunmoss", "Pit Weaver"];

/** Reads a stored world with none of the server's code. */
function unpackWorld(hex, names) {
    const bytes = Buffer.from(hex, "hex");
    let at = 8;
    const number = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * number());
    const tick = number();
    number(); // the channel
    at = bytes.indexOf(0, at) + 1; // the version
    const listed = Array.from({ length: number() }, () => names.get(number()));
    const world = {};
    for (let species = number(); species > 0; species--) {
        const name = names.get(number());
        const population = number();
        const used = number();
        const counters = listed.filter((_, place) => (used >> place) & 1).map((counter) => [counter, number()]);
        world[name] = [population, Object.fromEntries(counters)];
    }
    assert.equal(at, bytes.length);
    return { tick, world };
}

/** Every stored report by its tick, which no two share, and the sum of each peer's last. */
function recount(server) {
    const names = new Map(select(server, "SELECT id, shown FROM names").map(({ id, shown }) => [id, shown]));
    const stored = new Map();
    const latest = new Map();
    for (let after = -1, rows; !rows || rows.length; after = rows.at(-1)?.position) {
        const columns = "position, hex(address) AS address, hex(world) AS world";
        rows = select(server, `SELECT ${columns} FROM reports WHERE position > ${after} ORDER BY 1 LIMIT 2000`);
        for (const row of rows) {
            const address = Buffer.from(row.address, "hex").subarray(12).join(".");
            const { tick, world } = unpackWorld(row.world, names);
            assert.ok(!stored.has(tick), `the report with tick ${tick} is stored twice`);
            stored.set(tick, { address, world });
            latest.set(address, world);
        }
    }
    const totals = {};
    for (const world of latest.values())
        for (const [name, [population]] of Object.entries(world)) totals[name] = (totals[name] ?? 0) + population;
    return { stored, totals };
}

test("every_acknowledged_report_survives_kill_9_and_the_totals_equal_a_recount", async (t) => {
    const random = seeded(9);
    const settings = { "census.min_gap": 0, "census.interval": "1s" };
    const server = await startServer(t, { realTime: true, release: SOAK, settings });
    const acknowledged = new Map();
    let unanswered = 0;
    let ticks = 0;

    // A kill may come just when every client has its answer, so the rounds go on until one does not.
    let round = 0;
    for (; round < ROUNDS || (!unanswered && round < 10 * ROUNDS); round++) {
        const killAt = acknowledged.size + 20 + random.below(SOAK ? 1500 : 300);
        let killing;
        const sendUntilKilled = async (_, client) => {
            while (!killing) {
                const peer = client * PEERS_EACH + random.below(PEERS_EACH);
                const present = [...SPECIES, `Newcomer ${round}`].filter(() => random() < 0.6);
                const world = Object.fromEntries(
                    present.map((name) => [name, [1 + random.below(9999), { births: 1 + random.below(500) }]]),
                );
                const tick = ++ticks;
                const reply = await server.report(peer, world, { tick }).catch((error) => assert.ok(killing, error));
                if (!reply) return unanswered++;
                await ok(reply);
                acknowledged.set(tick, { address: addressOf(peer), world });
                if (acknowledged.size === killAt) killing = server.kill();
            }
        };
        await Promise.all(Array.from({ length: CLIENTS }, sendUntilKilled));
        await killing;
        await server.restart();

        const { stored, totals } = recount(server);
        for (const [tick, report] of acknowledged) assert.deepEqual(stored.get(tick), report, `tick ${tick}`);
        assert.deepEqual(await server.totals(), totals);
    }
    if (!server.database) assert.deepEqual(select(server, "PRAGMA integrity_check"), [{ integrity_check: "ok" }]);
    assert.ok(unanswered > 0, "no kill met a request under way");
    t.diagnostic(`figure: ${round} kills, ${acknowledged.size} reports acknowledged and kept, ${unanswered} cut off`);
});
