// The rows of the table of budgets that measure how the registry is saved and loaded.
import { budgetColumns, compare, formatBytes, formatNumber } from "../figures.js";
import { atFullSpeed, pace, registerAll, reportAll, scheduleOf } from "../load.js";
import { newFolder, Program, SERVER_CORE } from "../processes.js";
import { RELEASE, releasedMuster } from "../released.js";
import { registrations, reports } from "../requests.js";
import { asSetOptions, get, MUSTER, startProgram } from "../servers.js";

/** @typedef {import("./budgets.js").Row} Row */

const RENEW_SECONDS = 300;
const DAY_SECONDS = 86_400;
// At full speed, half a minute brings about as many reports as a real sample has.
const LONG_EXPIRY = { "peers.lease": "1h", "census.stale_after": "1h", "census.interval": "30s" };

/** @param {string} muster */
async function folderWithAYear(muster) {
    const data = newFolder();
    const hourly = asSetOptions({ "census.interval": "1h", "census.stale_after": "2h" });
    const args = ["demo", "--data", data, "--listen", "127.0.0.1:0", "--history", "365d", "--peers", 10, ...hourly];
    const demo = new Program(SERVER_CORE, muster, args);
    await demo.port();
    await demo.stop();
    return data;
}

/**
 * At its start a server reads three renewals of each lease, and every report since the oldest that
 * still counts. With the default settings that is 2.5 reports for each peer, as soon as one peer has
 * stopped reporting.
 * @param {string} muster @param {number} peers
 */
async function folderInUse(muster, peers) {
    const server = await startProgram(muster, await folderWithAYear(muster), LONG_EXPIRY, []);
    for (let renewal = 0; renewal < 3; renewal++) await registerAll(server, peers);
    await reportAll(server, peers + 1);
    await pace(server, [atFullSpeed(reports(), peers, Math.ceil(peers * 1.5))]);
    await server.program.stop();
    return server.data;
}

/** @param {string} muster @param {string} data @param {number} peers */
async function secondsToFirstRegistration(muster, data, peers) {
    const body = JSON.stringify({ id: "6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90", version: "1.4.0", port: 50000 });
    const began = performance.now();
    const server = await startProgram(muster, data, LONG_EXPIRY, []);
    const lease = await (await fetch(`http://127.0.0.1:${server.port}/api/v1/peers`, { method: "POST", body })).text();
    const seconds = (performance.now() - began) / 1000;
    const reporting = JSON.parse(await get(server, "/api/v1/population")).peers;
    if (!(JSON.parse(lease).count > peers && reporting >= peers)) throw new Error(`${reporting} reports came back, and ${lease}`);
    await server.program.stop();
    return seconds;
}

/** @type {Row} */
export async function start({ rounds, million }) {
    const sides = [];
    for (const muster of [MUSTER, releasedMuster()]) {
        const data = await folderInUse(muster, million);
        sides.push(() => secondsToFirstRegistration(muster, data, million));
    }
    const work = `Start to first registration, with ${formatNumber(million)} peers and a year, beside ${RELEASE}`;
    return [await compare({ work, unit: " s", rounds, budget: { max: 0.4, aim: 0.2 } }, sides[0], sides[1])];
}

/**
 * Sends registrations at the rate of that many peers. The lease is shortened, so that old batches
 * are deleted as fast as new ones are written, as they are after 15 minutes.
 * @param {string} muster @param {number} peers @param {number} seconds
 */
async function leaseBytesInADay(muster, peers, seconds) {
    const server = await startProgram(muster, newFolder(), { "peers.lease": "10s" }, []);
    const schedule = scheduleOf(registrations(), peers, peers / RENEW_SECONDS, seconds);
    await pace(server, [schedule]);
    const before = server.program.bytesWritten();
    await pace(server, [schedule]);
    const written = server.program.bytesWritten() - before;
    await server.program.stop();
    return (written * DAY_SECONDS) / seconds;
}

/** @type {Row} */
export async function leases({ seconds, rounds, million }) {
    const programs = [MUSTER, releasedMuster()];
    // Bytes do not depend on what else runs, so all four servers run at once.
    const lineFor = async (/** @type {number} */ peers) => {
        const [ours, theirs] = await Promise.all(programs.map((muster) => leaseBytesInADay(muster, peers, 4 * seconds * rounds)));
        const work = `Written for leases in a day at ${formatNumber(peers)} peers, beside ${RELEASE}`;
        return [work, formatBytes(ours), formatBytes(theirs), ...budgetColumns([ours / theirs], "×", { max: 0.6, aim: 0.3 })];
    };
    return Promise.all([Math.ceil(million / 100), million].map(lineFor));
}
