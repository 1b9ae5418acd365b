// The whole load of a million peers at once, through samples, retention and a backup.
import { setTimeout as pause } from "node:timers/promises";
import { bytesShown, judged, percentiles, shown, table } from "../figures.js";
import { pace, registerAll, reportAll, scheduleOf, steadyLoad } from "../load.js";
import { newFolder, Program, SERVER_CORE } from "../processes.js";
import { pages, versionChecks } from "../requests.js";
import { MUSTER, startMuster } from "../servers.js";

const NAMES = ["Registrations", "Reports", "Version checks", "Pages"];
const BROWSED = ["/", "/species", "/network", ...[1, 22, 43, 64].map((n) => `/species/Species%20${n}`)];

/** @type {(seconds: number) => string} */
const ms = (seconds) => `${shown(seconds * 1000)} ms`;

/**
 * @param {Float32Array} records as pace() gives them
 * @param {number} stream
 * @param {(due: number) => boolean} counts
 */
function latencies(records, stream, counts = () => true) {
    const found = [];
    for (let i = 0; i < records.length; i += 3)
        if (records[i] === stream && counts(records[i + 1])) found.push(records[i + 2]);
    return found;
}

/** @param {Float32Array} records */
function streamTable(records) {
    const elapsed = records[records.length - 2] + records[records.length - 1];
    const lines = NAMES.map((name, stream) => {
        const all = latencies(records, stream);
        return [name, `${shown(all.length / elapsed)}/s`, ...percentiles(all, [0.5, 0.99, 0.999]).map(ms)];
    });
    return table([["Requests", "Rate reached", "50th", "99th", "99.9th"], ...lines]);
}

/** @param {Float32Array} records @param {Record<string, (due: number) => boolean>} events */
function eventTable(records, events) {
    /** @param {(due: number) => boolean} counts */
    const slowest = (counts) => percentiles(latencies(records, 0, counts), [0.99])[0];
    const calm = slowest((due) => !Object.values(events).some((during) => during(due)));
    const lines = Object.entries(events).map(([name, during]) => {
        const [ratio, limit, , verdict] = judged([slowest(during) / calm], "×", { most: 3, aim: 0 });
        return [name, ms(slowest(during)), ratio, limit, verdict];
    });
    const head = ["Registrations", "99th", "Ratio", "Must reach", ""];
    return table([head, ["In between", ms(calm), "", "", ""], ...lines]);
}

/** @param {import("../figures.js").Options} options */
export async function mixed({ million, minutes }) {
    const seconds = Math.ceil(minutes * 60);
    // Samples come more often than by default, and retention drops reports as fast as they come.
    const interval = Math.ceil(seconds / 10);
    const server = await startMuster(newFolder(), { "census.interval": `${interval}s`, "census.keep_reports": "1s" });
    await reportAll(server, million);
    await registerAll(server, million);

    const began = Date.now() / 1000;
    const elapsed = () => Date.now() / 1000 - began;
    const cpu = server.program.cpuSeconds();
    /** @type {number[]} */
    const memory = [];
    const watch = setInterval(() => memory.push(server.program.memory()), interval * 1000).unref();
    const backUp = async () => {
        await pause((seconds * 1000) / 3);
        const from = elapsed();
        await new Program(SERVER_CORE, MUSTER, ["backup", "--data", server.data, `${newFolder()}/backup`]).output();
        return { from, to: elapsed() };
    };
    const others = [
        scheduleOf(versionChecks, million, million * 0.0011, seconds),
        scheduleOf(pages(BROWSED), million, 20, seconds),
    ];
    const [records, backup] = await Promise.all([pace(server, [...steadyLoad(million, seconds), ...others]), backUp()]);
    clearInterval(watch);

    const busy = (100 * (server.program.cpuSeconds() - cpu)) / elapsed();
    return [
        `${shown(million)} peers for ${seconds} s, with no error, on ${shown(busy)}% of one core.`,
        `Memory over the run: ${memory.map(bytesShown).join(", ")}.\n`,
        streamTable(records),
        eventTable(records, {
            "In the second after a sample": (due) => (began + due) % interval < 1,
            [`During a backup of ${shown(backup.to - backup.from)} s`]: (due) => due >= backup.from && due <= backup.to,
        }),
    ].join("\n");
}
