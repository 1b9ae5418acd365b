// Real servers on free ports, and the program's other commands.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { createInterface } from "node:readline";
import { databaseOf, provideDatabase } from "./database.js";
import { call, ok } from "./http.js";
import { built, scratch } from "./places.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Where a test's clock starts, unless the test says otherwise. */
export const START = Date.parse("2026-01-05T12:00:00Z");

const DEFAULTS = { "server.trusted_proxies": "127.0.0.1,::1", "limits.requests_per_minute": 0 };

/** The nth made-up id and the nth address of a range that is reserved for tests. */
export const idOf = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`;
export const addressOf = (n) => `198.${18 + (n >> 16)}.${(n >> 8) & 255}.${n & 255}`;

class Server {
    constructor(options) {
        this.options = options;
        this.data = options.data ?? `${scratch()}/data`;
        this.database = options.database ?? (options.program || options.database === null ? null : provideDatabase(this.data));
        this.releases = `${this.data}/${this.database ? "cache/" : ""}releases`;
        this.now = options.at ?? START;
    }

    async launch() {
        const { settings = {}, args = [], env = {}, realTime, release, listen = "127.0.0.1:0" } = this.options;
        const shared = this.database ? { "server.database": this.database, "server.drain_time": 0 } : {};
        const sets = Object.entries({ ...DEFAULTS, ...shared, ...settings })
            .filter(([, value]) => value !== undefined)
            .flatMap(([name, value]) => ["--set", `${name}=${value}`]);
        const program = this.options.program ?? built(realTime ? "muster" : "tests/programs/timed_server", { release });
        this.child = spawn(
            program,
            [...(realTime ? ["serve"] : []), "--data", this.data, "--listen", listen, ...sets, ...args],
            { env: { ...process.env, TIMED_SERVER_START: this.now, ...env } },
        );
        this.log = "";
        this.child.stderr.on("data", (text) => (this.log += text));
        this.ended = once(this.child, "close");
        this.lines = createInterface(this.child.stdout)[Symbol.asyncIterator]();
        this.agent = new http.Agent({ keepAlive: true });
        this.url = (await this.nextLine()).match(/^listening on (https?:\S+)$/)[1];
    }

    async nextLine() {
        const { value, done } = await this.lines.next();
        if (done) assert.fail(`the server ended with ${await this.ended}: ${this.log}`);
        return value;
    }

    async moveClock(verb, milliseconds) {
        this.now += milliseconds;
        this.child.stdin.write(`${verb} ${milliseconds}\n`);
        assert.equal(await this.nextLine(), "ok");
    }

    /** Lets time pass, with every sample and periodic task that falls into it. */
    advance = (milliseconds) => this.moveClock("advance", milliseconds);
    /** Lets time pass at once: periodic tasks run only at its end, so the history has a gap. */
    stall = (milliseconds) => this.moveClock("stall", milliseconds);
    /** Sets the wall clock forward or back. */
    jump = (milliseconds) => this.moveClock("jump", milliseconds);

    /** A clean stop, which fails the test on anything that the sanitizers found. */
    async stop() {
        const child = this.child;
        if (!child) return;
        this.child = null;
        if (this.options.realTime) child.kill("SIGTERM");
        else child.stdin.end();
        const [status] = await this.ended;
        this.agent.destroy();
        assert.equal(status, 0, this.log);
    }

    async kill() {
        this.child.kill("SIGKILL");
        this.child = null;
        await this.ended;
        this.agent.destroy();
    }

    /** Stops if it still runs, and starts on the same folder after `down`, on a new port. */
    async restart({ down = 0, settings = {} } = {}) {
        await this.stop();
        this.now += down;
        this.options = { ...this.options, settings: { ...this.options.settings, ...settings } };
        await this.launch();
    }

    call = (method, path, options) => call(this.url, method, path, { agent: this.agent, ...options });
    get = (path, options) => this.call("GET", path, options);
    post = (path, body, options) => this.call("POST", path, { body, ...options });

    /** Peer n registers, from its own address unless `from` is given. */
    register = (n, { from = addressOf(n), ...fields } = {}) =>
        this.post("/api/v1/peers", { id: idOf(n), version: "1.4.0", port: 50000, ...fields }, { from });

    /** Peer n reports `{ Fern: 180, Moss: [41, { births: 7 }] }`. Its tick rises by itself. */
    report(n, world, { from = addressOf(n), ...fields } = {}) {
        const species = Object.entries(world).map(([name, value]) =>
            Array.isArray(value) ? { name, population: value[0], counters: value[1] } : { name, population: value },
        );
        this.tick = (this.tick ?? 0) + 1;
        const body = { peer: idOf(n), version: "1.4.0", tick: this.tick, species, ...fields };
        return this.post("/api/v1/reports", body, { from });
    }

    leave = (n) => this.post("/api/v1/peers/leave", { id: idOf(n) });
    count = async (query = "") => (await ok(this.get(`/api/v1/peers/count?${query}`))).count;

    /** The live totals as `{ Fern: 180 }`. */
    async totals(query = "") {
        const { species } = await ok(this.get(`/api/v1/population?limit=1000&${query}`));
        return Object.fromEntries(species.map(({ name, population }) => [name, population]));
    }
}

/**
 * Starts a server that stops with the test. Options: `settings` (undefined drops one of DEFAULTS),
 * `data`, `database` (a URL, or null for SQLite whatever the runner says), `at`, `listen`, `args`,
 * `env`, `release` for the release build, `program` for another commit's build, and
 * `realTime` for the real `muster serve` on the machine's clock.
 */
export async function startServer(t, options = {}) {
    const server = new Server(options);
    t.after(() => server.stop());
    await server.launch();
    return server;
}

/** Runs a program to its end. Gives { status, signal, stdout, stderr }. */
export async function runProgram(program, args, { env = {}, input = "", cwd } = {}) {
    const child = spawn(program, args, { env: { ...process.env, ...env }, cwd });
    const result = { stdout: "", stderr: "" };
    child.stdout.on("data", (text) => (result.stdout += text));
    child.stderr.on("data", (text) => (result.stderr += text));
    child.stdin.on("error", () => {});
    child.stdin.end(input);
    const [status, signal] = await once(child, "close");
    assert.doesNotMatch(result.stderr, /Sanitizer|runtime error/);
    // Wine itself says this on a machine where it may not read the disk's device.
    result.stderr = result.stderr.replace(/^wine: Read access denied for device .*\n/gm, "");
    return { status, signal, ...result };
}

export function muster(args, options) {
    const database = args.includes("--data") && databaseOf(args[args.indexOf("--data") + 1]);
    return runProgram(built("muster"), database ? [...args, "--database", database] : args, options);
}
