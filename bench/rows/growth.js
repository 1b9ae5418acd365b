// What a server needs at three sizes, under the load that so many peers make.
import { statSync } from "node:fs";
import { bytesShown, shown, table } from "../figures.js";
import { pace, registerAll, reportAll, steadyLoad } from "../load.js";
import { startMuster } from "../servers.js";

const DAY_SECONDS = 86_400;
const REPORTS_A_DAY = 240;
const KEEP_BYTES = 4 * 2 ** 30;
const KEEP_HOURS = 48;

/** @param {number} peers @param {number} seconds */
async function measure(peers, seconds) {
    let server = await startMuster();
    /** A stop leaves all in one file. Gives its size, and the time to start again. */
    const restart = async () => {
        await server.program.stop();
        const { size } = statSync(`${server.data}/muster.db`);
        const began = performance.now();
        server = await startMuster(server.data);
        return { size, startSeconds: (performance.now() - began) / 1000 };
    };
    await registerAll(server, peers);
    const registered = await restart();
    await reportAll(server, peers);
    const { size, startSeconds } = await restart();

    const { program } = server;
    const [cpu, written] = [program.cpuSeconds(), program.bytesWritten()];
    await pace(server, steadyLoad(peers, seconds));
    const reportBytesADay = (size - registered.size) * REPORTS_A_DAY;
    const hours = Math.min(KEEP_HOURS, (24 * KEEP_BYTES) / reportBytesADay);
    const line = [
        shown(peers),
        `${shown((100 * (program.cpuSeconds() - cpu)) / seconds)}%`,
        bytesShown(program.memory()),
        `${shown(startSeconds)} s`,
        bytesShown(((program.bytesWritten() - written) * DAY_SECONDS) / seconds),
        bytesShown(reportBytesADay),
        bytesShown((reportBytesADay * hours) / 24),
        `${shown(hours)} h`,
    ];
    await program.stop();
    return line;
}

/** @param {import("../figures.js").Options} options */
export async function growth({ seconds, rounds, million }) {
    const lines = [
        ["Peers", "One core", "Memory", "Start", "Written a day", "Reports a day", "Of them kept", "Reaching back"],
    ];
    for (const peers of [million / 100, million / 10, million])
        lines.push(await measure(Math.ceil(peers), seconds * rounds));
    return table(lines);
}
