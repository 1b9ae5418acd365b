// The long checks: small in `make test`, and at full size in `make soak`.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { SOAK } from "../support/places.js";
import { seeded } from "../support/random.js";
import { runProgram } from "../support/server.js";
import { spliced } from "./chunks.js";
import { startMeter } from "./mirror.js";
import { PLATFORM, Player, describe, makeFolder, script, startStudio, succeeds } from "./studio.js";

const MB = 1_000_000;

test("whole_version_starts_after_each_kill_of_an_update", async (t) => {
    const studio = await startStudio(t, { release: SOAK });
    const player = new Player({ release: SOAK });
    const shared = randomBytes(MB);
    const folders = {};
    for (const version of ["1.0", "1.1", "1.2"]) {
        const files = Array.from({ length: 20 }, (_, n) => [`data/${n % 3}/${n}`, randomBytes(20_000)]);
        const folder = makeFolder({ game: script(`echo ${version}`), shared, edited: spliced(shared, 1000, 0, version), link: { link: "shared" }, ...Object.fromEntries(files) });
        folders[version] = describe(folder);
        await succeeds(studio.publishFolder(version, folder));
        if (version !== "1.2") await succeeds(version === "1.0" ? player.install(studio.server.url, studio.root) : player.update());
    }
    player.set("check_every = 0");
    execFileSync("cp", ["-a", player.folder, `${player.folder}.before`]);
    const reset = () => (rmSync(player.folder, { recursive: true }), execFileSync("cp", ["-a", `${player.folder}.before`, player.folder]));

    // The window follows how long an update takes, so that kills fall all over it on any machine.
    const random = seeded(4);
    const started = { 1.1: 0, 1.2: 0 };
    const began = Date.now();
    await succeeds(player.update());
    let window = Date.now() - began;
    reset();
    for (let kills = 0; kills < (SOAK ? 100 : 20); ) {
        const child = spawn(player.program, player.words("update"), { stdio: "ignore" });
        const timer = setTimeout(() => child.kill("SIGKILL"), random() * window);
        const [status, signal] = await once(child, "close");
        clearTimeout(timer);
        window *= signal ? 1.04 : 0.8;
        if (signal) {
            const version = await player.plays();
            assert.deepEqual(describe(`${player.folder}/current`), folders[version]);
            started[version]++;
            if (++kills % 2) continue;
            await succeeds(player.update());
        } else {
            assert.equal(status, 0);
        }
        assert.deepEqual(describe(`${player.folder}/versions`), { 1.1: folders[1.1], 1.2: folders[1.2] });
        reset();
    }
    t.diagnostic(`figure: after a kill, the old version started ${started[1.1]} times and the new one ${started[1.2]}`);
});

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
