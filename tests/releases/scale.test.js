// The long checks: small in `make test`, and at full size in `make soak`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { SOAK } from "../support/places.js";
import { runProgram } from "../support/server.js";
import { startMeter } from "./mirror.js";
import { PLATFORM, Player, makeFolder, script, startStudio } from "./studio.js";

const MB = 1_000_000;

const peakOf = (pid) => 1024 * Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]);

/** Runs a command to its successful end, and gives the most memory that it had. */
async function peakOfRun(program, words, env) {
    const { status, stderr } = await runProgram("time", ["--format=%M", program, ...words], { env });
    assert.equal(status, 0, stderr);
    return 1024 * Number(stderr.match(/\d+\n$/)[0]);
}

test("one_changed_file_of_a_large_release_moves_little_and_needs_little_memory", async (t) => {
    const [count, size, largest] = SOAK ? [10_000, 75_000, 250 * MB] : [700, 2000, 6 * MB];
    const folder = makeFolder({ game: script("echo played"), changing: randomBytes(MB), largest: randomBytes(largest) });
    for (let n = 3; n < count; n++) {
        mkdirSync(`${folder}/assets/region-${n % 50}`, { recursive: true });
        writeFileSync(`${folder}/assets/region-${n % 50}/texture-${n}.bin`, randomBytes(size));
    }
    const studio = await startStudio(t, { release: SOAK, settings: { "limits.requests_per_minute": undefined } });
    const meter = await startMeter(t, studio.server);
    const player = new Player({ release: SOAK });
    const idleServer = peakOf(studio.server.child.pid);
    const publish = (version, server) =>
        peakOfRun(studio.program, studio.words(["release", "publish", folder], studio.publishing(version, { server })), { MUSTER_TOKEN: studio.token });
    const launch = (...words) => peakOfRun(player.program, player.words(...words));

    const peaks = { publisher: await publish("1.0", studio.server.url) };
    peaks.launcher = await launch("install", { server: studio.server.url, root: studio.root, platform: PLATFORM });
    writeFileSync(`${folder}/changing`, randomBytes(MB));
    peaks.publisher = Math.max(peaks.publisher, await publish("1.1", meter.url));
    const published = meter.up + meter.down;
    player.set(`server = ${meter.url}`);
    peaks.launcher = Math.max(peaks.launcher, await launch("update"));
    const updated = meter.up + meter.down - published;
    peaks.serverAboveIdle = peakOf(studio.server.child.pid) - idleServer;

    execFileSync("diff", ["-r", folder, `${player.folder}/versions/1.1`]);
    for (const moved of [published, updated]) assert.ok(moved > MB && moved < 5 * MB, `${moved}`);
    const inMB = (bytes) => `${(bytes / MB).toFixed(1)} MB`;
    t.diagnostic(`figure: one file of ${count} changed: publishing moves ${inMB(published)}, updating ${inMB(updated)}`);
    if (!SOAK) return; // the sanitizers' own memory would be all that is measured
    t.diagnostic(`figure: peak memory: ${Object.entries(peaks).map(([who, bytes]) => `${who} ${inMB(bytes)}`).join(", ")}`);
    for (const [who, bytes] of Object.entries(peaks)) assert.ok(bytes < 64 * MB, who);
});
