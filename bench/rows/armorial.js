// The Armorial: its pages with very many characters, a cached bar, and a flood of uncached ones.
import { callerAs } from "../admin.js";
import { BUDGET_COLUMNS, formatBytes, compare, percentiles, formatNumber, table } from "../figures.js";
import { flood, pace, registerAll, scheduleOf } from "../load.js";
import { ms } from "../mix.js";
import { newFolder, Program, ROOT, SERVER_CORE } from "../processes.js";
import { pages, registrations } from "../requests.js";
import { get, startMuster, startNginx } from "../servers.js";

/** @typedef {import("../figures.js").Options} Options */
/** @typedef {import("../servers.js").Server} Server */

const FEW = 10_000;
const SAMPLED = 500;
const ROWS_ON_A_PAGE = 25;
const PEERS = 10_000;
const REGISTRATIONS_A_SECOND = 3300;

/** These caches are too small to hold anything, so every reply is rendered. */
const UNCACHED = { "portal.cache_size": "1", "armorial.cache_size": "1" };

/** @param {number} count */
async function startWithCharacters(count) {
    const data = newFolder();
    await new Program(SERVER_CORE, `${ROOT}build/bench/armorial_fill`, [data, count]).output();
    const began = performance.now();
    const server = await startMuster(data, UNCACHED);
    const start = (performance.now() - began) / 1000;
    /** @type {{ id: string, name: string, place: number }[]} */
    const sample = [];
    for (let i = 0; i < SAMPLED; i++) {
        const place = Math.floor((i * count) / SAMPLED);
        const { id, name } = JSON.parse(await get(server, `/api/v1/characters?limit=1&cursor=${place}`)).characters[0];
        sample.push({ id, name, place });
    }
    return { ...server, start, sample };
}

/** @typedef {Awaited<ReturnType<typeof startWithCharacters>>} LoadedServer */

/** @type {Record<string, (character: LoadedServer["sample"][number]) => string>} */
const PAGE_PATHS = {
    "ranking page at any depth": ({ place }) => `/armorial?sort=-gold&page=${1 + Math.floor(place / ROWS_ON_A_PAGE)}`,
    profile: ({ name }) => `/armorial/characters/${encodeURIComponent(name)}`,
};

/** @param {LoadedServer} small @param {Options} options */
async function scaling(small, { seconds, rounds, million }) {
    const large = await startWithCharacters(million);
    const memory = large.program.memory();
    const lines = [];
    for (const [what, pathOf] of Object.entries(PAGE_PATHS)) {
        const cpuOf = (/** @type {LoadedServer} */ server) => async () =>
            (await flood(server, pages(server.sample.map(pathOf), "<tbody>"), { seconds, peers: SAMPLED })).microseconds;
        const work = `CPU per ${what} at ${formatNumber(million)} characters, beside ${formatNumber(FEW)}`;
        lines.push(await compare({ work, unit: " µs", rounds, budget: { max: 3, aim: 1.5 } }, cpuOf(large), cpuOf(small)));
    }
    const game = callerAs(large, "game");
    const began = performance.now();
    await game("PATCH", "/templates/norvic", { properties: { willpower_max: 99 } });
    const note = `With ${formatNumber(million)} characters: ${formatBytes(memory)} of memory, ${formatNumber(large.start)} s to start, `
        + `and ${formatNumber((performance.now() - began) / 1000)} s to change a number in a template.`;
    await large.program.stop();
    return { lines, note };
}

/** @param {LoadedServer} server @param {Options} options */
async function floodOfBars(server, { seconds, rounds }) {
    await registerAll(server, PEERS);
    const schedule = scheduleOf(registrations(), PEERS, REGISTRATIONS_A_SECOND, seconds * rounds);
    const latencies = async () => {
        const times = (await pace(server, [schedule])).filter((_, i) => i % 3 === 2);
        return percentiles(times, [0.5, 0.99]).map(ms).join(" and ");
    };
    const quiet = await latencies();
    const bars = pages(server.sample.map(({ id }) => `/armorial/bars/id/${id}.png?size=large`), "PNG");
    const [flooded, drawn] = await Promise.all([latencies(), flood(server, bars, { seconds: seconds * rounds, peers: SAMPLED })]);
    return `${formatNumber(REGISTRATIONS_A_SECOND)} registrations a second, median and 99th percentile: ${quiet} alone, `
        + `${flooded} while the same core draws ${formatNumber(drawn.perSecond)} uncached PNGs a second.`;
}

/** @param {string} data @param {Options} options */
async function cachedBar(data, { seconds, rounds }) {
    const path = "/armorial/bars/Aldarian.svg?size=large";
    const muster = await startMuster(data);
    const bytes = await get(muster, path);
    const capacityOf = (/** @type {Server} */ server) => async () =>
        1e6 / (await flood(server, pages([path], "</svg>"), { seconds, peers: PEERS })).microseconds;
    const work = `Cached bar of ${formatBytes(Buffer.byteLength(bytes))}, beside nginx`;
    return compare({ work, unit: "/s", rounds, budget: { min: 0.6, aim: 1 } }, capacityOf(muster), capacityOf(await startNginx(bytes)));
}

/** @param {Options} options */
export async function armorial(options) {
    const small = await startWithCharacters(FEW);
    const { lines, note } = await scaling(small, options);
    const flooding = await floodOfBars(small, options);
    await small.program.stop();
    return [table([BUDGET_COLUMNS, ...lines, await cachedBar(small.data, options)]), note, flooding, ""].join("\n");
}
