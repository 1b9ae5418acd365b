// The portal's uncached pages with a year of history for 500 species, beside the same with a day.
import { BUDGET_COLUMNS, compare, table } from "../figures.js";
import { newFolder, Program, ROOT, SERVER_CORE } from "../processes.js";
import { get, startMuster } from "../servers.js";

/** @typedef {import("../servers.js").Server} Server */

const EIGHT = Array.from({ length: 8 }, (_, i) => `species=species-${i}`).join("&");
const PATHS = [
    "/?",
    "/species?sort=change&",
    "/species/species-7?",
    `/compare?${EIGHT}&`,
    "/network?",
    "/charts/species/species-7.svg?",
];
const RANGES = ["day", "month", "year"];

/** @param {number} days */
async function startWithHistory(days) {
    const data = newFolder();
    await new Program(SERVER_CORE, `${ROOT}build/bench/history_fill`, [data, days]).output();
    return startMuster(data, { "portal.cache_size": "1", "census.stale_after": "1d", "peers.lease": "2d" });
}

/**
 * Sends one request at a time. With many, those still queued after one measurement would be counted
 * in the next.
 * @param {Server} server @param {string} path @param {number} seconds
 */
async function cpuPerPage(server, path, seconds) {
    const [before, end] = [server.program.cpuSeconds(), performance.now() + seconds * 1000];
    let count = 0;
    for (; performance.now() < end; count++)
        if (!(await get(server, path)).includes('class="line')) throw new Error(`${path} has no chart`);
    return ((server.program.cpuSeconds() - before) * 1e6) / count;
}

/** @param {import("../figures.js").Options} options */
export async function portal({ seconds, rounds }) {
    const [year, day] = [await startWithHistory(365), await startWithHistory(1)];
    const lines = [BUDGET_COLUMNS];
    for (const path of PATHS)
        for (const range of RANGES) {
            const cpuOf = (/** @type {Server} */ server) => () => cpuPerPage(server, `${path}range=${range}`, seconds);
            const work = `CPU per ${path.split("?")[0]} over a ${range}`;
            const budget = { max: 3, aim: 1.5 };
            lines.push(await compare({ work, unit: " µs", rounds, budget }, cpuOf(year), cpuOf(day)));
        }
    return table(lines);
}
