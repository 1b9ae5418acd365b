// The default rows. Each measures Muster against a reference, and returns lines for the table of budgets.
import { compare, budgetColumns, formatNumber } from "../figures.js";
import { flood, registerAll, reportAll } from "../load.js";
import { announces, pages, registrations } from "../requests.js";
import { get, startBareHttp, startMuster, startNginx, startOpentracker } from "../servers.js";
import { durable, reportCpu, sampleMemory, stalls, written } from "./census.js";
import { applying, failover, sharedReports } from "./cluster.js";
import { firstMessage, relay, serverList, sessions } from "./links.js";
import { leases, start } from "./registry.js";
import { search } from "./search.js";
import { delta, firstInstall, smallFiles } from "./updates.js";
import { balance, tick, watching } from "./vivarium.js";
import { map, players } from "./world.js";

/** @typedef {(options: import("../figures.js").Options) => Promise<string[][]>} Row */

const PEERS = 100_000;

/** @param {number} peers */
async function startWithPeers(peers) {
    const server = await startMuster();
    await registerAll(server, peers);
    return server;
}

/** @type {(...args: Parameters<typeof flood>) => () => Promise<number>} */
const cpuOf =
    (...args) =>
    async () =>
        (await flood(...args)).microseconds;

/** @type {Row} */
async function connect({ seconds, rounds }) {
    const [muster, tracker] = [await startWithPeers(PEERS), await startOpentracker()];
    const load = { seconds, peers: PEERS };
    const warmUp = { ...announces, expected: "5:peers" };
    for (let sent = 0; sent < 2 * PEERS; )
        sent += 3 * (await flood(tracker, warmUp, { seconds: 3, peers: PEERS, closesSilently: true })).perSecond;
    const work = "CPU per registration, a connection each, beside opentracker";
    return [
        await compare(
            { work, unit: " µs", rounds, budget: { max: 1.1, aim: 0.7 } },
            cpuOf(muster, registrations(["Connection: close"]), load),
            cpuOf(tracker, announces, { ...load, closesSilently: true }),
        ),
    ];
}

/** @type {Row} */
async function keepalive({ seconds, rounds }) {
    const [muster, bare] = [await startWithPeers(PEERS), await startBareHttp()];
    const load = { seconds, peers: PEERS };
    const work = "CPU per registration, keep-alive, beside bare libmicrohttpd";
    return [
        await compare(
            { work, unit: " µs", rounds, budget: { max: 1.6, aim: 1.2 } },
            cpuOf(muster, registrations(), load),
            cpuOf(bare, { ...registrations(), expected: "x".repeat(1500) }, load),
        ),
    ];
}

/** @type {Row} */
async function scale({ seconds, rounds, million }) {
    const [small, large] = [await startWithPeers(10_000), await startMuster()];
    const empty = large.program.memory();
    await registerAll(large, million);
    const bytes = (large.program.memory() - empty) / million;
    const work = `CPU per registration at ${formatNumber(million)} peers, beside 10,000`;
    return [
        await compare(
            { work, unit: " µs", rounds, budget: { max: 1.5, aim: 1.2 } },
            cpuOf(large, registrations(), { seconds, peers: million }),
            cpuOf(small, registrations(), { seconds, peers: 10_000 }),
        ),
        [`Memory per registered peer at ${formatNumber(million)}`, "", "", ...budgetColumns([bytes], " B", { max: 300, aim: 150 })],
    ];
}

/**
 * This counts requests per second of the server's CPU time, because wrk can be the slower side here.
 * @type {Row}
 */
async function page({ seconds, rounds }) {
    const muster = await startWithPeers(1000);
    await reportAll(muster, 1000);
    const bytes = await get(muster, "/");
    const nginx = await startNginx(bytes);
    /** @param {import("../servers.js").Server} server */
    const capacityOf = (server) => async () => 1e6 / (await cpuOf(server, pages(["/"]), { seconds, peers: PEERS })());
    const work = `Cached page of ${formatNumber(Buffer.byteLength(bytes) / 1000)} kB, beside nginx`;
    const budget = { min: 0.7, aim: 1 };
    return [await compare({ work, unit: "/s", rounds, budget }, capacityOf(muster), capacityOf(nginx))];
}

/** @type {Record<string, Row>} */
export const budgets = {
    connect, keepalive, scale, start, leases,
    reports: durable, report_cpu: reportCpu, written, stalls, sample: sampleMemory,
    page, search,
    first_message: firstMessage, relay, sessions, server_list: serverList,
    watching, tick, balance,
    applying, shared_reports: sharedReports, failover,
    map, players,
    delta, install: firstInstall, small_files: smallFiles,
};
