// What a server needs at three sizes, under the load that so many peers make.
import { statSync } from "node:fs";
import { callerAs, publishRelease } from "../admin.js";
import { bytesShown, shown, table } from "../figures.js";
import { pace, registerAll, reportAll } from "../load.js";
import { mixOf } from "../mix.js";
import { startMuster } from "../servers.js";

const DAY_SECONDS = 86_400;
const REPORTS_A_DAY = 240;
const KEEP_BYTES = 4 * 2 ** 30;
const KEEP_HOURS = 48;

/** @param {() => Promise<unknown>} work */
async function timeOf(work) {
    const began = performance.now();
    await work();
    return `${shown((performance.now() - began) / 1000)} s`;
}

/** @param {number} peers @param {number} seconds @returns {Promise<Record<string, string>>} */
async function measure(peers, seconds) {
    let server = await startMuster();
    /** A stop leaves all in one file. Gives its size, and the time to start again. */
    const restart = async () => {
        await server.program.stop();
        const { size } = statSync(`${server.data}/muster.db`);
        return { size, time: await timeOf(async () => (server = await startMuster(server.data))) };
    };
    publishRelease(server);
    await registerAll(server, peers);
    const registered = await restart();
    await reportAll(server, peers);
    const reported = await restart();

    const { program } = server;
    const [cpu, written] = [program.cpuSeconds(), program.bytesWritten()];
    await pace(server, mixOf(peers, seconds));
    const reportBytesADay = (reported.size - registered.size) * REPORTS_A_DAY;
    const hours = Math.min(KEEP_HOURS, (24 * KEEP_BYTES) / reportBytesADay);
    const admin = callerAs(server, "admin");
    const figures = {
        Peers: shown(peers),
        "Share of one core": `${shown((100 * (program.cpuSeconds() - cpu)) / seconds)}%`,
        Memory: bytesShown(program.memory()),
        "Written in a day": bytesShown(((program.bytesWritten() - written) * DAY_SECONDS) / seconds),
        "Raw reports of a day": bytesShown(reportBytesADay),
        "Raw reports kept": bytesShown((reportBytesADay * hours) / 24),
        "A retraction reaches back": `${shown(hours)} h`,
        Start: reported.time,
        "Finding suspects": await timeOf(() => admin("GET", "/admin/suspects")),
        "Blacklisting a species": await timeOf(() => admin("POST", "/admin/rules", { kind: "deny_species", value: "Species 1" })),
        "Most memory, with those two": bytesShown(program.figure("status", "VmHWM") * 1024 - program.figure("status", "RssFile") * 1024),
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
