// The rows of the table of budgets that measure reports: their rate, their cost, and what delays them.
import { writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { callerAs, publishRelease } from "../admin.js";
import { budgetColumns, compare, formatBytes, formatNumber } from "../figures.js";
import { atFullSpeed, flood, pace, registerAll, reportAll, scheduleOf } from "../load.js";
import { latencies, mixedSchedules, ms } from "../mix.js";
import { newFolder, Program, ROOT, SERVER_CORE, withEnvironment } from "../processes.js";
import { RELEASE, startReleased } from "../released.js";
import { reports, reportsFromRooms } from "../requests.js";
import { get, startMuster } from "../servers.js";

/** @typedef {import("./budgets.js").Row} Row */
/** @typedef {import("../admin.js").Muster} Muster */

const PEERS = 100_000;
const SLOW_FLUSH = { LD_PRELOAD: `${ROOT}build/slow_flush.so` };
const SAMPLE_SECONDS = 30;
const FREQUENT_SAMPLES = { "census.interval": `${SAMPLE_SECONDS}s`, "census.stale_after": "1h" };

/** @type {(server: Muster, seconds: number, clients?: number) => ReturnType<typeof flood>} */
const floodReports = (server, seconds, clients) => flood(server, reports(), { seconds, peers: PEERS, clients, inOrder: true });

/**
 * Each client awaits its answer, so 64 of them cannot both fill a commit of 64 rows and keep the
 * server busy during its flush. 256 can.
 * @type {Row}
 */
export async function durable({ seconds, rounds }) {
    const muster = await withEnvironment(SLOW_FLUSH, startMuster);
    await reportAll(muster, PEERS);
    const args = [`${newFolder()}/bare.db`, seconds];
    const startBare = () => new Program(SERVER_CORE, `${ROOT}build/bench/bare_sqlite`, args);
    const lines = [];
    for (const clients of [64, 256]) {
        const work = `Durable reports from ${clients} clients, beside SQLite alone, with 1 ms added to each flush`;
        lines.push(await compare(
            { work, unit: "/s", rounds, budget: { min: 0.6, aim: 0.8 } },
            async () => (await floodReports(muster, seconds, clients)).perSecond,
            async () => Number(await withEnvironment(SLOW_FLUSH, startBare).output()),
        ));
    }
    return lines;
}

/** @type {Row} */
export async function reportCpu({ seconds, rounds }) {
    const servers = [await startMuster(), await startReleased()];
    for (const server of servers) await reportAll(server, PEERS);
    const [ours, theirs] = servers.map((server) => async () => (await floodReports(server, seconds)).microseconds);
    const work = `CPU per durable report, beside ${RELEASE}`;
    return [await compare({ work, unit: " µs", rounds, budget: { max: 0.8, aim: 0.5 } }, ours, theirs)];
}

/** Extrapolates from the peers' normal load. @param {Muster} server @param {number} peers @param {number} seconds */
async function bytesInADay(server, peers, seconds) {
    await publishRelease(server);
    await registerAll(server, peers);
    await reportAll(server, peers);
    const before = server.program.bytesWritten();
    await pace(server, mixedSchedules(peers, seconds));
    const written = server.program.bytesWritten() - before;
    await server.program.stop();
    return (written * 86_400) / seconds;
}

/** @type {Row} */
export async function written({ seconds, rounds, million }) {
    const lines = [];
    for (const peers of [Math.ceil(million / 100), million]) {
        const ours = await bytesInADay(await startMuster(), peers, 3 * seconds * rounds);
        const theirs = await bytesInADay(await startReleased(), peers, 3 * seconds * rounds);
        const work = `Written in a day at ${formatNumber(peers)} peers, beside ${RELEASE}`;
        lines.push([work, formatBytes(ours), formatBytes(theirs), ...budgetColumns([ours / theirs], "×", { max: 0.6, aim: 0.3 })]);
    }
    return lines;
}

/**
 * Sends reports for as long as the work takes, and returns the longest that one waited.
 * @param {Muster} server @param {number} peers @param {number} rate @param {() => Promise<unknown>} work
 */
async function slowestDuring(server, peers, rate, work) {
    let [slowest, done] = [0, false];
    const working = pause(1000).then(work).finally(() => (done = true));
    const sending = (async () => {
        while (!done) {
            const records = await pace(server, [scheduleOf(reports(), peers, rate, 10)]);
            slowest = latencies(records, 0).reduce((a, b) => Math.max(a, b), slowest);
        }
    })();
    await Promise.all([working, sending]);
    return slowest;
}

/** @param {Muster} server @param {number} peers @param {number} rate */
async function slowestReports(server, peers, rate) {
    await reportAll(server, peers);
    const admin = callerAs(server, "admin");
    const works = [
        () => admin("POST", "/admin/rules", { kind: "deny_species", value: "Species 1" }),
        // This is the address of peer 0.
        () => admin("POST", "/admin/retractions", { address: "1.0.0.0", since: new Date(Date.now() - 20_000).toISOString() }),
        () => pause(SAMPLE_SECONDS * 1000),
    ];
    const slowest = [];
    for (const work of works) slowest.push(await slowestDuring(server, peers, rate, work));
    await server.program.stop();
    return slowest;
}

/**
 * A 503 fails the row. The release gives some at the full rate, so it gets a tenth of that.
 * @type {Row}
 */
export async function stalls({ million }) {
    const ours = await slowestReports(await startMuster(newFolder(), FREQUENT_SAMPLES), million, million * 0.0028);
    const theirs = await slowestReports(await startReleased(newFolder(), FREQUENT_SAMPLES), million, million * 0.00028);
    const reference = Math.max(...theirs);
    return ["recount", "retraction", "sample"].map((name, i) => [
        `Slowest report during a ${name}, beside the slowest of ${RELEASE}`,
        ms(ours[i]),
        ms(reference),
        ...budgetColumns([ours[i] / reference], "×", { max: 0.06, aim: 0.01 }),
    ]);
}

/** @type {Row} */
export async function sampleMemory({ million }) {
    const rooms = Math.ceil(million / 50);
    const server = await startMuster(newFolder(), { ...FREQUENT_SAMPLES, "census.interval": "10s" });
    await pace(server, [atFullSpeed(reportsFromRooms(), rooms, rooms)]);
    const { program } = server;
    const between = program.memory();
    writeFileSync(`/proc/${program.child.pid}/clear_refs`, "5"); // forgets the peak so far
    await pause(22_000);
    const peak = program.peakMemory();
    const { series } = JSON.parse(await get(server, "/api/v1/population/history?step=10"));
    if (series[0].points.at(-1).peers !== rooms) throw new Error("no sample counted all the rooms");
    const work = `Peak memory during a sample of ${formatNumber(rooms)} channels, beside that before it`;
    return [[work, formatBytes(peak), formatBytes(between), ...budgetColumns([peak / between], "×", { max: 1.5, aim: 1.1 })]];
}
