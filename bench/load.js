// Sending load, and what it cost the server. A wrong reply is an error, never a figure.
import { writeFileSync } from "node:fs";
import { LOAD_CORE, newFolder, Program, ROOT } from "./processes.js";
import { registrations, reports } from "./requests.js";
import { get } from "./servers.js";

/** @typedef {import("./requests.js").Stream} Stream */
/** @typedef {import("./servers.js").Server} Server */
/** @typedef {{ stream: Stream, peers: number, count: number, rate: number, connections: number }} Schedule */

const CLIENTS = 64;
const SLICE = "version=1.4&channel=default";

/** @param {Stream} stream */
function fileOf({ expected, forms }) {
    const path = `${newFolder()}/stream`;
    writeFileSync(path, [expected, ...forms].join("\f"));
    return path;
}

/**
 * As many requests as wrk can get answered. `hangsUp` is for a server that closes connections
 * without saying so, which wrk counts as errors.
 * @param {Server} server
 * @param {Stream} stream
 * @param {{ seconds: number, peers: number, inOrder?: boolean, hangsUp?: boolean, scheme?: string }} options
 */
export async function flood(server, stream, { seconds, peers, inOrder, hangsUp, scheme = "http" }) {
    const options = ["-t1", `-c${CLIENTS}`, `-d${seconds}s`, "--timeout", "10s", "-s", `${ROOT}bench/load.lua`];
    const script = [fileOf(stream), peers, inOrder ? "in-order" : "at-random"];
    const before = server.program.cpuSeconds();
    const wrk = new Program(LOAD_CORE, "wrk", [...options, `${scheme}://127.0.0.1:${server.port}`, "--", ...script]);
    const output = String(await wrk.output());
    const cpu = server.program.cpuSeconds() - before;
    const [right, wrong, broken, microseconds] = (/^result (.*)/m.exec(output)?.[1] ?? "").split(" ").map(Number);
    if (!right || wrong || (broken && !hangsUp)) throw new Error(`${server.program.path} failed:\n${output}${wrk.log}`);
    return { perSecond: (right * 1e6) / microseconds, microseconds: (cpu * 1e6) / right };
}

/**
 * Requests on schedule. Gives three numbers for each: its schedule's index, when it was due and its
 * latency, in seconds.
 * @param {Server} server
 * @param {Schedule[]} schedules
 */
export async function pace(server, schedules) {
    const args = schedules.flatMap((one) => [fileOf(one.stream), one.peers, one.count, one.rate, one.connections]);
    const bytes = await new Program(LOAD_CORE, `${ROOT}build/bench/paced`, [server.port, ...args]).output();
    return new Float32Array(new Uint8Array(bytes).buffer);
}

/** @type {(stream: Stream, peers: number, count: number) => Schedule} */
export const atFullSpeed = (stream, peers, count) => ({ stream, peers, count, rate: 1e9, connections: CLIENTS });

/**
 * One request from each peer, at full speed.
 * @param {Server} server @param {Stream} stream @param {number} peers @param {string} path of their count
 */
async function fill(server, stream, peers, path) {
    await pace(server, [atFullSpeed(stream, peers, peers)]);
    const reply = JSON.parse(await get(server, path));
    if ((reply.count ?? reply.peers) !== peers) throw new Error(`${path} does not count ${peers} peers`);
}

/** @type {(server: Server, peers: number) => Promise<void>} */
export const registerAll = (server, peers) => fill(server, registrations(), peers, `/api/v1/peers/count?${SLICE}`);
/** @type {(server: Server, peers: number) => Promise<void>} */
export const reportAll = (server, peers) => fill(server, reports(), peers, `/api/v1/population?${SLICE}`);

/** @type {(stream: Stream, peers: number, rate: number, seconds: number) => Schedule} */
export function scheduleOf(stream, peers, rate, seconds) {
    const whole = Math.max(Math.round(rate), 1);
    return { stream, peers, count: whole * seconds, rate: whole, connections: 1000 };
}
