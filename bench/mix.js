// A game's whole load: registrations, reports, version checks, and people browsing the portal.
import { publishRelease } from "./admin.js";
import { percentiles, formatNumber } from "./figures.js";
import { registerAll, reportAll, scheduleOf } from "./load.js";
import { pages, registrations, reports, versionChecks } from "./requests.js";

export const STREAM_NAMES = ["Registrations", "Reports", "Version checks", "Pages"];
const BROWSED = ["/", "/species", "/network", ...[1, 22, 43, 64].map((n) => `/species/Species%20${n}`)];

/** @param {import("./admin.js").Muster} server @param {number} peers */
export async function populate(server, peers) {
    await publishRelease(server);
    await reportAll(server, peers);
    await registerAll(server, peers);
}

/**
 * Each peer renews every 5 minutes, reports every 6 and checks its version every 15.
 * @param {number} peers @param {number} seconds
 * @param {{ times?: number, headers?: string[] }} options `times` multiplies the rates
 */
export const mixedSchedules = (peers, seconds, { times = 1, headers = [] } = {}) => [
    scheduleOf(registrations(headers), peers, times * peers * 0.0033, seconds),
    scheduleOf(reports(headers), peers, times * peers * 0.0028, seconds),
    scheduleOf(versionChecks(headers), peers, times * peers * 0.0011, seconds),
    scheduleOf(pages(BROWSED), peers, times * peers * 0.00002, seconds),
];

/** @type {(seconds: number) => string} */
export const ms = (seconds) => `${formatNumber(seconds * 1000)} ms`;

/**
 * @param {Float32Array} records as pace() returns them
 * @param {number} stream
 * @param {(due: number) => boolean} include
 */
export function latencies(records, stream, include = () => true) {
    const found = [];
    for (let i = 0; i < records.length; i += 3)
        if (records[i] === stream && include(records[i + 1])) found.push(records[i + 2]);
    return found;
}

/** @type {(...args: Parameters<typeof latencies>) => number} */
export const percentile99 = (...args) => percentiles(latencies(...args), [0.99])[0];

/** Returns the seconds from the first request to the last reply. @param {Float32Array} records */
export const durationOf = (records) => records[records.length - 2] + records[records.length - 1];
