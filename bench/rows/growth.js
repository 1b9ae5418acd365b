// The CPU, memory and disk that a server needs for three numbers of peers, under their normal load.
import { statSync } from "node:fs";
import { callerAs, publishRelease } from "../admin.js";
import { formatBytes, formatNumber, table } from "../figures.js";
import { pace, registerAll, reportAll } from "../load.js";
import { mixedSchedules } from "../mix.js";
import { startMuster } from "../servers.js";

const DAY_SECONDS = 86_400;
const REPORTS_A_DAY = 240;
const KEEP_BYTES = 4 * 2 ** 30;
const KEEP_HOURS = 48;

/** @param {() => Promise<unknown>} work */
async function timeOf(work) {
    const began = performance.now();
    await work();
    return `${formatNumber((performance.now() - began) / 1000)} s`;
}

/** @param {number} peers @param {number} seconds @returns {Promise<Record<string, string>>} */
async function measure(peers, seconds) {
    let server = await startMuster();
    /** Stopping empties the write-ahead log into the database. Returns the file's size, and the time to start. */
    const restart = async () => {
        await server.program.stop();
        const { size } = statSync(`${server.data}/muster.db`);
        return { size, time: await timeOf(async () => (server = await startMuster(server.data))) };
    };
    await publishRelease(server);
    await registerAll(server, peers);
    const registered = await restart();
    await reportAll(server, peers);
    const reported = await restart();

    const { program } = server;
    const [cpu, written] = [program.cpuSeconds(), program.bytesWritten()];
    await pace(server, mixedSchedules(peers, seconds));
    const reportBytesADay = (reported.size - registered.size) * REPORTS_A_DAY;
    const hours = Math.min(KEEP_HOURS, (24 * KEEP_BYTES) / reportBytesADay);
    const admin = callerAs(server, "admin");
    const figures = {
        Peers: formatNumber(peers),
        "Share of one core": `${formatNumber((100 * (program.cpuSeconds() - cpu)) / seconds)}%`,
        Memory: formatBytes(program.memory()),
        "Written in a day": formatBytes(((program.bytesWritten() - written) * DAY_SECONDS) / seconds),
        "Raw reports of a day": formatBytes(reportBytesADay),
        "Raw reports kept": formatBytes((reportBytesADay * hours) / 24),
        "A retraction reaches back": `${formatNumber(hours)} h`,
        Start: reported.time,
        "Finding suspects": await timeOf(() => admin("GET", "/admin/suspects")),
        "Blacklisting a species": await timeOf(() => admin("POST", "/admin/rules", { kind: "deny_species", value: "Species 1" })),
        "Most memory, with those two": formatBytes(program.peakMemory()),
    };
    await program.stop();
    return figures;
}

/** @param {import("../figures.js").Options} options */
export async function growth({ seconds, rounds, million }) {
    /** @type {Record<string, string>[]} */
    const sizes = [];
    for (const peers of [million / 100, million / 10, million]) sizes.push(await measure(Math.ceil(peers), 4 * seconds * rounds));
    return table(Object.keys(sizes[0]).map((name) => [name, ...sizes.map((figures) => figures[name])]));
}
