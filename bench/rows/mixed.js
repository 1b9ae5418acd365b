// The whole load of a million peers at once, through samples, a backup and a retention sweep.
import { statSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { callerAs } from "../admin.js";
import { formatBytes, budgetColumns, percentiles, formatNumber, table } from "../figures.js";
import { pace } from "../load.js";
import { latencies, mixedSchedules, ms, populate, durationOf, percentile99, STREAM_NAMES } from "../mix.js";
import { newFolder, Program, SERVER_CORE } from "../processes.js";
import { MUSTER, startMuster } from "../servers.js";

/** @typedef {import("../admin.js").Muster} Muster */

const SAMPLE_SECONDS = 0.25;

/** @param {Float32Array} records */
function streamTable(records) {
    const lines = STREAM_NAMES.map((name, stream) => {
        const all = latencies(records, stream);
        return [name, `${formatNumber(all.length / durationOf(records))}/s`, ...percentiles(all, [0.5, 0.99, 0.999]).map(ms)];
    });
    return table([["Requests", "Rate reached", "50th", "99th", "99.9th"], ...lines]);
}

/** @param {Float32Array} records @param {Record<string, (due: number) => boolean>} events */
function eventTable(records, events) {
    const baseline = percentile99(records, 0, (due) => !Object.values(events).some((during) => during(due)));
    const lines = Object.entries(events).map(([name, during]) => {
        const time = percentile99(records, 0, during);
        const [ratio, limit, , verdict] = budgetColumns([time / baseline], "×", { max: 3, aim: 0 });
        return [name, ms(time), ratio, limit, verdict];
    });
    const head = ["Registrations", "99th", "Ratio", "Must reach", ""];
    return table([head, ["In between", ms(baseline), "", "", ""], ...lines]);
}

/** @param {Muster} server */
const backUp = (server) =>
    new Program(SERVER_CORE, MUSTER, ["backup", "--data", server.data, `${newFolder()}/backup`]).output();

/**
 * Makes the server delete every report that it no longer needs, and returns a function that waits
 * until it has. From then on the server deletes a few once a second.
 * @param {Muster} server @param {string} config @param {() => Promise<string>} oldest
 */
async function startSweep(server, config, oldest) {
    let seen = await oldest();
    writeFileSync(config, "[census]\nkeep_reports = 1s\n");
    server.program.child.kill("SIGHUP");
    for (let tries = 0; (await oldest()) === seen; tries++) {
        if (tries === 500) throw new Error("no report was dropped");
        await pause(20);
    }
    return async () => {
        for (let now; (now = await oldest()) !== seen; seen = now) await pause(300);
    };
}

/** @param {import("../figures.js").Options} options */
export async function mixed({ million, minutes }) {
    const seconds = Math.ceil(minutes * 60);
    const interval = Math.ceil(seconds / 10);
    const config = `${newFolder()}/muster.conf`;
    writeFileSync(config, "");
    const server = await startMuster(newFolder(), { "census.interval": `${interval}s` }, ["--config", config]);
    await populate(server, million);
    const admin = callerAs(server, "admin");
    const oldest = async () => (await admin("GET", "/admin/health")).reports_since;
    await oldest();

    const began = Date.now() / 1000;
    const elapsed = () => Date.now() / 1000 - began;
    /** @param {() => Promise<unknown>} work */
    const timed = async (work) => ({ from: elapsed(), to: await work().then(elapsed) });
    const cpu = server.program.cpuSeconds();
    /** @type {number[]} */
    const memory = [];
    const memoryTimer = setInterval(() => memory.push(server.program.memory()), interval * 1000).unref();
    const events = async () => {
        await pause(seconds * 150);
        const backup = await timed(() => backUp(server));
        const log = statSync(`${server.data}/muster.db-wal`).size;
        await pause(Math.max(0.75 * seconds - elapsed(), 0) * 1000);
        return { backup, log, sweep: await timed(await startSweep(server, config, oldest)) };
    };
    const [records, { backup, log, sweep }] = await Promise.all([pace(server, mixedSchedules(million, seconds)), events()]);
    clearInterval(memoryTimer);

    const busy = (100 * (server.program.cpuSeconds() - cpu)) / elapsed();
    return [
        `${formatNumber(million)} peers for ${seconds} s, with no error, on ${formatNumber(busy)}% of one core.`,
        `Memory over the run: ${memory.map(formatBytes).join(", ")}.`,
        `The write-ahead log after the backup: ${formatBytes(log)}.\n`,
        streamTable(records),
        eventTable(records, {
            [`In the ${SAMPLE_SECONDS} s of a sample`]: (due) => (began + due) % interval < SAMPLE_SECONDS,
            [`During a backup of ${formatNumber(backup.to - backup.from)} s`]: (due) => due >= backup.from && due <= backup.to,
            [`During a sweep of ${formatNumber(sweep.to - sweep.from)} s`]: (due) => due >= sweep.from && due <= sweep.to,
        }),
    ].join("\n");
}
