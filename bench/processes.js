// Starts and measures the processes of a run. Servers are pinned to one core, and the load to another.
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

/** Scratch files go under build/, because /tmp may be in memory, where a commit costs nothing. */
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

    /** Waits for the program to exit with status 0, and returns its standard output. */
    async output() {
        const [status, signal] = await this.ended;
        if (status !== 0) throw new Error(`${this.path} ended with ${status ?? signal}: ${this.log}`);
        return Buffer.concat(this.chunks);
    }

    /** Waits for "listening on URL", and returns the port. */
    async port() {
        const [line] = await Promise.race([once(this.child.stdout, "data"), this.output().then(() => [""])]);
        return Number(new URL(String(line).replace("listening on ", "")).port);
    }

    async stop() {
        this.child.kill("SIGTERM");
        await this.ended;
    }

    /** Returns the user and system time of all its threads so far. */
    cpuSeconds() {
        const fields = readFileSync(`/proc/${this.child.pid}/stat`, "utf8").split(") ")[1].split(" ");
        return (Number(fields[11]) + Number(fields[12])) / 100;
    }

    threadIds = () => readdirSync(`/proc/${this.child.pid}/task`);

    /** Returns the CPU time of its threads of that name so far, to the nanosecond. @param {string} name */
    threadSeconds(name) {
        const tasks = `/proc/${this.child.pid}/task`;
        const read = (/** @type {string} */ path) => readFileSync(`${tasks}/${path}`, "utf8");
        const threads = this.threadIds().filter((id) => read(`${id}/comm`).trim() === name);
        return threads.reduce((sum, id) => sum + parseInt(read(`${id}/schedstat`)), 0) / 1e9;
    }

    /** Reads one number from /proc/PID/FILE. @param {string} file @param {string} name */
    procValue(file, name) {
        const text = readFileSync(`/proc/${this.child.pid}/${file}`, "utf8");
        return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(text)?.[1]);
    }

    /** Resident bytes, without mapped files such as the location data. */
    memory = () => this.procValue("status", "RssAnon") * 1024;
    peakMemory = () => (this.procValue("status", "VmHWM") - this.procValue("status", "RssFile")) * 1024;
    bytesWritten = () => this.procValue("io", "write_bytes");
}

/**
 * Sets the variables for the programs that `start` starts before it first waits.
 * @template T @param {Record<string, string>} variables @param {() => T} start
 */
export function withEnvironment(variables, start) {
    Object.assign(process.env, variables);
    const started = start();
    for (const name of Object.keys(variables)) Reflect.deleteProperty(process.env, name);
    return started;
}

/** Stops the programs that a row has left running, and deletes its files. */
export async function cleanUp() {
    await Promise.all([...running].map((program) => program.stop()));
    for (const name of readdirSync(SCRATCH)) rmSync(`${SCRATCH}/${name}`, { recursive: true });
}

process.on("exit", () => {
    for (const { child } of running) child.kill("SIGKILL");
    rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"]))
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
