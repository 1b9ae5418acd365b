// Uncached pages and lists among 100,000 living species, and among 20,000 channels, beside the same
// with 1,000 species in one channel. A report comes before each request, so no list is ever at rest.
import { BUDGET_COLUMNS, compare, formatBytes, formatNumber, table } from "../figures.js";
import { newFolder, Program, ROOT, SERVER_CORE } from "../processes.js";
import { get, startMuster } from "../servers.js";

/** @typedef {import("../servers.js").Server} Server */

/** The arguments of species_fill: species, channels, peers, and species on each peer. */
const SMALL = [1000, 1, 100, 10];
const LARGE = { "100,000 species": [100_000, 1, 100, 1000], "20,000 channels": [1000, 20_000, 20_000, 5] };

const EIGHT = Array.from({ length: 8 }, (_, i) => `species=species-${i}`).join("&");
/** Searches take turns, since the server keeps the result of the last one. */
const PATHS = {
    "/": "/",
    "/ on one version": "/?version=1.4",
    "/ in one channel": "/?channel=room-0",
    "/species": "/species",
    "/species, by change, page 15": "/species?sort=change&status=all&page=15",
    "/species, by name": "/species?sort=name&order=desc",
    "/species, a search for one": ["/species?q=species-0", "/species?q=cies-0"],
    "/species, a search for all": ["/species?q=cies", "/species?q=spec"],
    "/species/{name}": "/species/species-7",
    "/compare": `/compare?${EIGHT}`,
    "/compare with a typo": "/compare?species=species-1&species=speceis-2",
    "/network": "/network",
    "/authors": "/authors",
    "/downloads": "/downloads",
    "/charts/species/{name}.svg": "/charts/species/species-7.svg",
    "/badges/peers.svg": "/badges/peers.svg",
    "/api/v1/population as CSV": "/api/v1/population?format=csv&cursor=500",
    "/api/v1/population/history": `/api/v1/population/history?${EIGHT}`,
    "/api/v1/peers/history": "/api/v1/peers/history",
    "/api/v1/species": "/api/v1/species",
};

/** @param {number[]} size */
async function startWith(size) {
    const data = newFolder();
    await new Program(SERVER_CORE, `${ROOT}build/bench/species_fill`, [data, ...size]).output();
    const server = await startMuster(data, { "portal.cache_size": "1", "census.stale_after": "1d", "peers.lease": "2d" });
    await get(server, "/api/v1/peers/history"); // is answered once the census has loaded
    return server;
}

let tick = 0;

/** @param {Server} server */
async function report(server) {
    const species = Array.from({ length: 10 }, (_, i) => ({ name: `species-${i}`, population: 1 + ((++tick * 37) % 300) }));
    const body = JSON.stringify({ peer: "6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90", version: "1.4", channel: "room-0", tick, species });
    const reply = await fetch(`http://127.0.0.1:${server.port}/api/v1/reports`, { method: "POST", body });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`a report gave ${reply.status}: ${text}`);
}

/**
 * Returns the CPU time of the workers, which serve the request and not the report.
 * @param {Server} server @param {string} path
 */
async function microsecondsFor(server, path) {
    await report(server);
    const before = server.program.threadSeconds("muster-worker");
    await get(server, path);
    return (server.program.threadSeconds("muster-worker") - before) * 1e6;
}

/** @param {Server} server @param {string[]} paths @param {number} seconds */
async function cpuPerRequest(server, paths, seconds) {
    await get(server, paths[paths.length - 1]);
    let [sum, count] = [0, 0];
    for (const end = performance.now() + seconds * 100; performance.now() < end || count < 10; count++)
        sum += await microsecondsFor(server, paths[count % paths.length]);
    return sum / count;
}

/** @param {import("../figures.js").Options} options */
export async function species({ seconds, rounds }) {
    const small = await startWith(SMALL);
    const lines = [BUDGET_COLUMNS];
    const once = [["Server", "CPU for the first / after a sample", "Memory before", "After /", "After all pages"]];
    for (const [name, size] of Object.entries(LARGE)) {
        const large = await startWith(size);
        const memory = large.program.memory();
        const first = await microsecondsFor(large, "/");
        const afterFirst = large.program.memory();
        for (const [label, path] of Object.entries(PATHS)) {
            const cpuOf = (/** @type {Server} */ server) => () => cpuPerRequest(server, [path].flat(), seconds);
            const row = { work: `CPU per ${label}, ${name}`, unit: " µs", rounds, budget: { max: 3, aim: 1.5 } };
            lines.push(await compare(row, cpuOf(large), cpuOf(small)));
        }
        once.push([name, `${formatNumber(first / 1000)} ms`, ...[memory, afterFirst, large.program.memory()].map(formatBytes)]);
        await large.program.stop();
    }
    return `${table(lines)}\n${table(once)}`;
}
