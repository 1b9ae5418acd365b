// Everything at once. `make races` runs this under ThreadSanitizer, whose findings fail the stop.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { call, ok } from "../support/http.js";
import { SOAK } from "../support/places.js";
import { addressOf, startServer } from "../support/server.js";
import { metricsOf, reload, saved } from "./operator.js";

const PEERS = SOAK ? 6000 : 240;
const PAGES = ["/", "/species", "/species/Fern", "/network", "/api/v1/population", "/api/v1/population/history?species=Fern", "/api/v1/peers/count", "/api/v1/species"];

test("registrations_reports_pages_rules_and_reloads_at_once_lose_nothing", async (t) => {
    const path = saved("");
    const settings = { "server.threads": 4, "census.interval": "1s", "census.min_gap": 0, "species.min_gap": 0, "species.max_per_day": 0 };
    const server = await startServer(t, { realTime: true, args: ["--config", path], settings });
    const admin = await adminOf(server);
    await metricsOf(server);
    await ok(server.report(0, { Fern: 1 }));

    let next = 1;
    const playing = Array.from({ length: 8 }, async () => {
        for (let n; (n = next++) < PEERS; ) {
            await ok(server.register(n));
            await ok(server.report(n, { Fern: [1, { births: 2 }], [`Moss ${n % 30}`]: 3 }));
            if (n % 4 === 0) await ok(server.leave(n));
        }
    });
    const rounds = {};
    const meanwhile = {
        pages: (i) => ok(call(server.url, "GET", PAGES[i % PAGES.length], { agent: false })),
        portal: () => ok(server.get("/")),
        metrics: () => metricsOf(server),
        species: (i) => ok(introduce(server, `Newt ${i}`, { from: addressOf(i) })),
        async rules(i) {
            const id = await admin.rule("deny_address", "203.0.113.0/24");
            assert.equal((await server.register(PEERS + i, { from: "203.0.113.9" })).status, 403);
            await admin.end(id);
        },
        async reloads(i) {
            writeFileSync(path, `[game]\nname = Game ${i}\n[log]\nformat = ${i % 2 ? "json" : "text"}\n[limits]\nconnections_per_address = ${100 + i}\n`);
            assert.doesNotMatch(await reload(server), /not reloaded/);
        },
    };
    const others = Object.entries(meanwhile).map(async ([name, step]) => {
        for (rounds[name] = 0; next < PEERS || !rounds[name]; ) await step(rounds[name]++);
    });
    await Promise.all([...playing, ...others]);

    const stayed = (PEERS * 3) / 4;
    assert.deepEqual([await server.count(), (await server.totals()).Fern], [stayed, stayed + 1]);
    await server.stop();
    assert.doesNotMatch(server.log, /Sanitizer/);
    if (SOAK) t.diagnostic(`figure: ${PEERS} peers beside ${JSON.stringify(rounds)}`);
});
