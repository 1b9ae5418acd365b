// The most that one core can serve: the mixed load at rising rates, and the cost of Muster's own TLS.
import { writeCertificate } from "../../tests/support/certificate.js";
import { formatNumber, table } from "../figures.js";
import { flood, pace } from "../load.js";
import { mixedSchedules, ms, populate, durationOf, percentile99 } from "../mix.js";
import { newFolder } from "../processes.js";
import { registrations } from "../requests.js";
import { startMuster } from "../servers.js";

const CLOSE = ["Connection: close"];
const TIMES = [1, 2, 3, 4, 5, 6, 8, 10, 14, 20];
/** The server keeps up with a load if the last reply is late by no more than this share of the run. */
const MAX_LAG = 0.05;

/** @param {import("../admin.js").Muster} server @param {number} peers @param {number} seconds @param {string[]} headers */
async function rampUp(server, peers, seconds, headers) {
    const lines = [];
    for (const times of TIMES) {
        const cpu = server.program.cpuSeconds();
        const records = await pace(server, mixedSchedules(peers, seconds, { times, headers }));
        const keepsUp = durationOf(records) <= seconds * (1 + MAX_LAG);
        lines.push([
            headers.length ? "one each" : "kept open",
            formatNumber(times * peers),
            `${formatNumber(records.length / 3 / durationOf(records))}/s`,
            `${formatNumber((100 * (server.program.cpuSeconds() - cpu)) / durationOf(records))}%`,
            ...[0, 1].map((stream) => ms(percentile99(records, stream))),
            keepsUp ? "" : "falls behind",
        ]);
        if (!keepsUp) break;
    }
    return lines;
}

/** @param {string} data @param {number} peers @param {number} seconds */
async function handshakeCost(data, peers, seconds) {
    const { certificate, key } = writeCertificate(newFolder(), "localhost");
    const server = await startMuster(data, { "tls.certificate": certificate, "tls.key": key });
    process.env.OPENSSL_CONF = "/dev/null"; // so that wrk offers X25519, whatever this machine prefers
    return (await flood(server, registrations(CLOSE), { seconds, peers, scheme: "https" })).microseconds;
}

/** @param {import("../figures.js").Options} options */
export async function ceiling({ seconds, rounds, million }) {
    const longExpiry = { "peers.lease": "1h", "census.stale_after": "1h" };
    const server = await startMuster(newFolder(), longExpiry);
    await populate(server, million);
    const lines = [["Connections", "Load of peers", "Requests", "One core", "Registrations, 99th", "Reports, 99th", ""]];
    for (const headers of [[], CLOSE]) lines.push(...(await rampUp(server, million, seconds * rounds, headers)));
    await server.program.stop();
    const cost = await handshakeCost(server.data, million, seconds);
    return `${table(lines)}\nWith Muster's own TLS (P-256), a registration on a new connection takes ${formatNumber(cost)} µs.\n`;
}
