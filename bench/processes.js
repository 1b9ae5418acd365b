// The programs of a run: servers on one core, load on another, and all of it on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const allowed = /Cpus_allowed_list:\s*(.*)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1] ?? "0";
const cores = allowed.split(/[-,]/);
export const SERVER_CORE = cores[0];
export const LOAD_CORE = cores[cores.length - 1];

/** Under build/, because /tmp may be in memory, where a commit costs nothing. */
const SCRATCH = mkdtempSync(`${ROOT}build/bench/run-`);
export const newFolder = () => mkdtempSync(`${SCRATCH}/`);

/** @type {Set<Program>} */
const running = new Set();

export class Program {
    /** @param {string} core @param {string} path @param {(string | number)[]} args */
    constructor(core, path, args) {
        this.child = spawn("taskset", ["-c", core, path, ...args.map(String)], { stdio: ["ignore", "pipe", "pipe"] });
        this.path = path;
        this.log = "";
        /** @type {Buffer[]} */
        this.chunks = [];
        this.child.stdout.on("data", (chunk) => this.chunks.push(chunk));
        this.child.stderr.on("data", (text) => (this.log += text));
        running.add(this);
        this.ended = once(this.child, "close").finally(() => running.delete(this));
    }

    /** All that it printed, once it has ended well. */
    async output() {
        const [status, signal] = await this.ended;
        if (status !== 0) throw new Error(`${this.path} ended with ${status ?? signal}: ${this.log}`);
        return Buffer.concat(this.chunks);
    }

    /** Waits for "listening on URL", and gives the port. */
    async port() {
        const [line] = await Promise.race([once(this.child.stdout, "data"), this.output().then(() => [""])]);
        return Number(new URL(String(line).replace("listening on ", "")).port);
    }

    async stop() {
        this.child.kill("SIGTERM");
        await this.ended;
    }

    /** User and system time of all its threads so far. */
    cpuSeconds() {
        const fields = readFileSync(`/proc/${this.child.pid}/stat`, "utf8").split(") ")[1].split(" ");
        return (Number(fields[11]) + Number(fields[12])) / 100;
    }

    /** @param {string} file @param {string} name */
    figure(file, name) {
        const text = readFileSync(`/proc/${this.child.pid}/${file}`, "utf8");
        return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(text)?.[1]);
    }

    /** Resident bytes, without mapped files such as the location data. */
    memory = () => this.figure("status", "RssAnon") * 1024;
    bytesWritten = () => this.figure("io", "write_bytes");
}

/** Ends what a row has left, and frees its disk space. */
export async function clearUp() {
    await Promise.all([...running].map((program) => program.stop()));
    for (const name of readdirSync(SCRATCH)) rmSync(`${SCRATCH}/${name}`, { recursive: true });
}

process.on("exit", () => {
    for (const { child } of running) child.kill("SIGKILL");
    rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"]))
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
