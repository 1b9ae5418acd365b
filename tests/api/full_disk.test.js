import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { sqliteOnly } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { MINUTE, SECOND, startServer } from "../support/server.js";

const worldOf = (n) => Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`Species ${i} of ${n}`, 1]));

async function fillAndFree(server, fill, free) {
    await ok(server.register(0));
    await ok(server.report(0, { Fern: [5, { births: 2 }] }));
    fill();
    let stored = 0;
    let refusal;
    while ((refusal = await server.report(stored + 1, worldOf(stored + 1), { tick: 1 })).status === 200) assert.ok(++stored < 500);
    assertProblem(refusal, 503, "unavailable", { detail: /cannot store/ });
    assertProblem(await server.get("/healthz"), 503, "unavailable");

    const burst = await Promise.all([1, 1, 2, 3].map((n) => server.report(stored + n, worldOf(stored + n), { tick: 1 })));
    stored += burst.filter((reply) => reply.json.accepted && !reply.json.duplicate).length;
    const total = async () => (await ok(server.get("/api/v1/population"))).total;
    assert.equal(await total(), 5 + 200 * stored);
    assert.equal((await ok(server.register(1))).count, 2, "peers still find each other");
    await server.advance(6 * MINUTE);

    free();
    await server.advance(2 * SECOND);
    assert.equal((await server.get("/healthz")).status, 200);
    assert.match(server.log, /error: the server cannot store[^]*can store data again/);
    assert.equal((await ok(server.report(stored + 9, worldOf(stored + 1), { tick: 1 }))).duplicate, false);
    await server.kill();
    await server.restart();
    assert.deepEqual([await total(), await server.count()], [5 + 200 * (stored + 1), 2]);
    assert.equal((await ok(server.get("/api/v1/population/history"))).series[0].points.at(-1).counters.births, 2);
    await server.stop();
}

async function startWhileFull(server, fill, free) {
    await ok(server.report(0, { Fern: 5 }));
    await server.stop();
    fill();
    await server.restart();
    assert.equal((await ok(server.register(1))).count, 1);
    assert.deepEqual(await server.totals(), { Fern: 5 });
    assertProblem(await server.get("/healthz"), 503, "unavailable", { detail: /cannot store data: .*disk is full/ });
    assertProblem(await server.report(1, { Fern: 1 }), 503, "unavailable", { detail: /disk is full/ });
    free();
    await ok(server.report(1, { Fern: 1 }));
    await server.restart();
    assert.deepEqual(await server.totals(), { Fern: 6 });
    await server.stop();
}

async function onSmallDisk(t, work) {
    const disk = scratch();
    if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]).status !== 0) return t.skip("mounting a small disk needs root");
    try {
        const fill = () => assert.throws(() => writeFileSync(`${disk}/filler`, Buffer.alloc(8 << 20)), { code: "ENOSPC" });
        await work(await startServer(t, { data: `${disk}/data` }), fill, () => rmSync(`${disk}/filler`));
    } finally {
        execFileSync("umount", ["--lazy", disk]);
    }
}

const ON_OWN_DISK = sqliteOnly("the database is on the server's disk");

test("file_that_cannot_grow_gives_503_until_it_can", ON_OWN_DISK, async (t) => {
    const server = await startServer(t);
    const limit = (bytes) => execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${bytes}:unlimited`]);
    await fillAndFree(server, () => limit(1000), () => limit("unlimited"));
});

test("full_disk_gives_503_until_there_is_room", ON_OWN_DISK, (t) => onSmallDisk(t, fillAndFree));

test("a_server_starts_on_a_full_disk_after_a_clean_stop", ON_OWN_DISK, (t) => onSmallDisk(t, startWhileFull));
