// Sends load, and measures what it costs the server. Any wrong reply fails the measurement.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";
import { LOAD_CORE, newFolder, Program, ROOT } from "./processes.js";
import { registrations, reports } from "./requests.js";
import { get } from "./servers.js";

/** @typedef {import("./requests.js").Stream} Stream */
/** @typedef {import("./servers.js").Server} Server */
/** @typedef {{ stream: Stream, peers: number, count: number, rate: number, connections: number }} Schedule */

const CLIENTS = 64;
const POPULATION_QUERY = "version=1.4&channel=default";

/** @param {Stream} stream */
function writeStream({ expected, templates }) {
    const path = `${newFolder()}/stream`;
    writeFileSync(path, [expected, ...templates].join("\f"));
    return path;
}

/**
 * Has wrk send requests as fast as they are answered, and returns the rate and the CPU time per
 * request. Set `closesSilently` for a server that closes connections without a "Connection: close"
 * header, which wrk counts as errors.
 * @param {Server} server
 * @param {Stream} stream
 * @param {{ seconds: number, peers: number, clients?: number, inOrder?: boolean, closesSilently?: boolean, scheme?: string }} options
 */
export async function flood(server, stream, { seconds, peers, clients = CLIENTS, inOrder, closesSilently, scheme = "http" }) {
    const options = ["-t1", `-c${clients}`, `-d${seconds}s`, "--timeout", "10s", "-s", `${ROOT}bench/load.lua`];
    const script = [writeStream(stream), peers, inOrder ? "in-order" : "at-random"];
    const before = server.program.cpuSeconds();
    const wrk = new Program(LOAD_CORE, "wrk", [...options, `${scheme}://127.0.0.1:${server.port}`, "--", ...script]);
    const output = String(await wrk.output());
    const cpu = server.program.cpuSeconds() - before;
    const [right, wrong, broken, microseconds] = (/^result (.*)/m.exec(output)?.[1] ?? "").split(" ").map(Number);
    if (!right || wrong || (broken && !closesSilently)) throw new Error(`${server.program.path} failed:\n${output}${wrk.log}`);
    return { perSecond: (right * 1e6) / microseconds, microseconds: (cpu * 1e6) / right };
}

/**
 * Sends requests at fixed rates. Returns three numbers for each request: its schedule's index, when
 * it was due and its latency, in seconds.
 * @param {Server} server
 * @param {Schedule[]} schedules
 */
export async function pace(server, schedules) {
    const args = schedules.flatMap((one) => [writeStream(one.stream), one.peers, one.count, one.rate, one.connections]);
    const bytes = await new Program(LOAD_CORE, `${ROOT}build/bench/paced`, [server.port, ...args]).output();
    return new Float32Array(new Uint8Array(bytes).buffer);
}

/** @type {(stream: Stream, peers: number, count: number) => Schedule} */
export const atFullSpeed = (stream, peers, count) => ({ stream, peers, count, rate: 1e9, connections: CLIENTS });

/**
 * Sends one request from each peer at full speed, and checks that the reply at `path` counts them all.
 * @param {Server} server @param {Stream} stream @param {number} peers @param {string} path
 */
async function fill(server, stream, peers, path) {
    await pace(server, [atFullSpeed(stream, peers, peers)]);
    const reply = JSON.parse(await get(server, path));
    if ((reply.count ?? reply.peers) !== peers) throw new Error(`${path} does not count ${peers} peers`);
}

/** @type {(server: Server, peers: number, moreFields?: string) => Promise<void>} */
export const registerAll = (server, peers, moreFields) => fill(server, registrations([], moreFields), peers, `/api/v1/peers/count?${POPULATION_QUERY}`);
/** @type {(server: Server, peers: number) => Promise<void>} */
export const reportAll = (server, peers) => fill(server, reports(), peers, `/api/v1/population?${POPULATION_QUERY}`);

/**
 * Registers peers whose fields differ, more slowly than registerAll(), and gives each reply to `onLease`.
 * @param {Server} server @param {number} count @param {(n: number) => object} fieldsOf
 * @param {(n: number, lease: Record<string, string>) => void} onLease
 */
export async function registerEach({ port }, count, fieldsOf, onLease = () => {}) {
    const agent = new http.Agent({ keepAlive: true });
    let next = 0;
    const client = async () => {
        for (let n; (n = next++) < count; ) {
            const address = Buffer.alloc(4);
            address.writeUInt32BE(((n * 2654435761) % (223 * 2 ** 24)) + 2 ** 24);
            const headers = { "X-Forwarded-For": address.join(".") };
            const peer = { id: `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`, version: "1.4.0", port: 50000, ...fieldsOf(n) };
            const request = http.request({ host: "127.0.0.1", port, path: "/api/v1/peers", method: "POST", headers, agent });
            const [reply] = await once(request.end(JSON.stringify(peer)), "response");
            const lease = /** @type {Record<string, string>} */ (await json(reply));
            if (reply.statusCode !== 200) throw new Error(`a registration was refused: ${lease.detail}`);
            onLease(n, lease);
        }
    };
    await Promise.all(Array.from({ length: 16 }, client));
    agent.destroy();
}

/** @type {(stream: Stream, peers: number, rate: number, seconds: number) => Schedule} */
export function scheduleOf(stream, peers, rate, seconds) {
    const whole = Math.max(Math.round(rate), 1);
    return { stream, peers, count: whole * seconds, rate: whole, connections: 1000 };
}
