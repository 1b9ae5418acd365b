import assert from "node:assert/strict";
import { test } from "node:test";
import { select } from "../support/database.js";
import { ok } from "../support/http.js";
import { DAY, HOUR, MINUTE, SECOND, START, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { sql } from "./folders.js";

const FAR = 1000 * DAY;

/** A server with something in each table that retention empties. */
async function startWithPast(t) {
    const server = await startServer(t, { settings: { "census.keep_reports": "14d" } });
    const token = await createToken(server, "admin");
    await ok(server.report(1, { Fern: 5 }));
    await ok(server.post("/api/v1/bugs", { title: "No sound" }));
    await server.advance(HOUR);
    for (const n of [1, 2]) {
        await ok(server.register(n));
        await server.advance(2 * MINUTE);
    }
    const tables = { reports: "at", feedback: "at", audit: "at", samples: "at", silent_reporters: "at", "blocks WHERE tier < 2 AND": "start" };
    const counts = Object.entries(tables).map(([table, column]) =>
        `(SELECT count(*) FROM ${table} ${table.includes(" ") ? "" : "WHERE"} ${column} < ${START + HOUR})`);
    const kept = async () => {
        await ok(server.post("/api/v1/admin/rules", { kind: "deny_species", value: `Weed ${server.now}` }, { token }));
        return JSON.parse(select(server, `SELECT json_array(${counts}) AS list`)[0].list);
    };
    const before = await kept();
    assert.ok(before.every((count) => count > 0), String(before));
    return { server, kept, before };
}

const ways = {
    while_it_runs: async (server, by) => {
        await server.jump(by);
        await server.advance(2 * SECOND);
    },
    across_a_restart: (server, by) => server.restart({ down: by }),
    just_before_a_crash: async (server, by) => {
        await server.jump(by);
        await server.kill();
        await server.restart();
    },
};

for (const [way, jump] of Object.entries(ways))
    for (const [direction, by] of [["forward", FAR], ["back", -FAR]])
        test(`clock_that_jumps_${direction}_${way}_is_named_and_costs_no_data_or_peer`, async (t) => {
            const { server, kept, before } = await startWithPast(t);
            await jump(server, by);
            assert.equal(await server.count(), 2);
            assert.match(server.log, new RegExp(`warning: .*clock jumped ${direction},? from 2026-01-05T13:0\\S+ to ${by > 0 ? 2028 : 2023}-`));
            await server.advance(2 * MINUTE);
            await server.restart();
            await server.advance(2 * MINUTE);
            assert.equal(await server.count(), 2);
            await server.advance(20 * MINUTE);
            assert.equal(await server.count(), 0, "leases still end");

            await jump(server, -by);
            await server.advance(2 * MINUTE);
            assert.ok((await kept()).every((count, i) => count >= before[i]));
            const { series } = await ok(server.get("/api/v1/population/history?species=Fern&from=2026-01-05T12:00Z&to=2026-01-05T13:00Z"));
            assert.equal(series[0].points[0].population, 5);
        });

test("new_time_is_believed_once_the_server_has_run_on_it_for_three_days", async (t) => {
    const { server, kept, before } = await startWithPast(t);
    await server.restart({ down: FAR });
    await server.stall(2 * DAY);
    await server.restart({ down: HOUR });
    await server.stall(DAY - HOUR);
    assert.ok((await kept()).every((count, i) => count >= before[i]));
    await server.stall(8 * HOUR);
    assert.deepEqual(await kept(), before.map(() => 0));
});

test("within_one_boot_even_an_hour_is_told_from_a_stop", async (t) => {
    const server = await startServer(t, { realTime: true });
    await ok(server.register(1));
    await server.restart();
    assert.equal(await server.count(), 1);
    assert.doesNotMatch(server.log, /clock/);
    await server.stop();
    // With the stored time an hour earlier, the server sees a clock that has jumped an hour forward.
    sql(`${server.data}/muster.db`, `UPDATE clock SET wall = wall - ${HOUR}`);
    await server.restart();
    await server.stop();
    assert.match(server.log, /warning: the clock jumped forward from/);
});
