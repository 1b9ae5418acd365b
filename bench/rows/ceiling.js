// Where one core ends: the mixed load at rising rates, and what Muster's own TLS would cost.
import { execFileSync } from "node:child_process";
import { shown, table } from "../figures.js";
import { flood, pace } from "../load.js";
import { mixOf, ms, populate, secondsOf, slowest } from "../mix.js";
import { newFolder } from "../processes.js";
import { registrations } from "../requests.js";
import { startMuster } from "../servers.js";

const CLOSE = ["Connection: close"];
const TIMES = [1, 2, 3, 4, 5, 6, 8, 10, 14, 20];
/** A load is held if its last reply comes no later than this share of the run after its time. */
const MOST_LAG = 0.05;

/** @param {import("../admin.js").Muster} server @param {number} peers @param {number} seconds @param {string[]} headers */
async function climb(server, peers, seconds, headers) {
    const lines = [];
    for (const times of TIMES) {
        const cpu = server.program.cpuSeconds();
        const records = await pace(server, mixOf(peers, seconds, { times, headers }));
        const held = secondsOf(records) <= seconds * (1 + MOST_LAG);
        lines.push([
            headers.length ? "one each" : "kept open",
            shown(times * peers),
            `${shown(records.length / 3 / secondsOf(records))}/s`,
            `${shown((100 * (server.program.cpuSeconds() - cpu)) / secondsOf(records))}%`,
            ...[0, 1].map((stream) => ms(slowest(records, stream))),
            held ? "" : "falls behind",
        ]);
        if (!held) break;
    }
    return lines;
}

/** @param {string} data @param {number} peers @param {number} seconds */
async function handshakeCost(data, peers, seconds) {
    const [certificate, key] = ["certificate", "key"].map((name) => `${newFolder()}/${name}.pem`);
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90 -subj /CN=localhost";
    execFileSync("openssl", [...request.split(" "), "-out", certificate, "-keyout", key], { stdio: "pipe" });
    const server = await startMuster(data, { "tls.certificate": certificate, "tls.key": key });
    process.env.OPENSSL_CONF = "/dev/null"; // so that wrk offers X25519, whatever this machine prefers
    return (await flood(server, registrations(CLOSE), { seconds, peers, scheme: "https" })).microseconds;
}

/** @param {import("../figures.js").Options} options */
export async function ceiling({ seconds, rounds, million }) {
    const lasting = { "peers.lease": "1h", "census.stale_after": "1h" };
    const server = await startMuster(newFolder(), lasting);
    await populate(server, million);
    const lines = [["Connections", "Load of peers", "Requests", "One core", "Registrations, 99th", "Reports, 99th", ""]];
    for (const headers of [[], CLOSE]) lines.push(...(await climb(server, million, seconds * rounds, headers)));
    await server.program.stop();
    const cost = await handshakeCost(server.data, million, seconds);
    return `${table(lines)}\nWith Muster's own TLS (P-256), a registration on a new connection takes ${shown(cost)} µs.\n`;
}
