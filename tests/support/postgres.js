// A real PostgreSQL in a scratch folder, on a free port. It refuses to run as root, so for root it
// runs as the user "nobody".
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chownSync, readdirSync, rmSync } from "node:fs";
import { promisify } from "node:util";
import { scratch } from "./places.js";
import { freePort } from "./ports.js";

const NOBODY = 65534;
const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

/** The path of one of PostgreSQL's programs, which Debian keeps out of PATH. @param {string} name */
export function postgresProgram(name) {
    const newest = Math.max(...readdirSync("/usr/lib/postgresql").map(Number));
    return `/usr/lib/postgresql/${newest}/bin/${name}`;
}

// The tests' shifted clock and sanitizers are not for PostgreSQL.
const env = { PATH: process.env.PATH, LC_ALL: "C" };
/** @param {string} name @param {string[]} args */
const runAsOwner = (name, args) => promisify(execFile)(postgresProgram(name), args, { ...owner, env, cwd: "/" });

/** Runs statements, and gives what they print, with a tab between columns. @param {string} url @param {string} sql */
export const psql = (url, sql) =>
    execFileSync(postgresProgram("psql"), ["-XqAt", "-F\t", "-v", "ON_ERROR_STOP=1", "-d", url], { input: sql, env, maxBuffer: 1 << 30 })
        .toString()
        .trim();

/** The rows of a query, as objects. @param {string} url @param {string} sql */
export const rowsOf = (url, sql) => JSON.parse(psql(url, `SELECT coalesce(json_agg(found), '[]') FROM (${sql}) AS found`));

class Postgres {
    /** @param {number} port @param {string} [parent] */
    constructor(port, parent) {
        this.port = port;
        this.folder = scratch(parent);
        if (owner.uid) chownSync(this.folder, NOBODY, NOBODY);
        this.databases = 0;
    }

    url = (name = "postgres", user = "muster") => `postgresql://${user}@127.0.0.1:${this.port}/${name}`;
    /** @param {string} text */
    sql = (text) => psql(this.url(), text);

    /** Gives the URL of a new, empty database. */
    createDatabase() {
        const name = `game${++this.databases}`;
        this.sql(`CREATE DATABASE ${name}`);
        return this.url(name);
    }

    /** Starts it, and waits until it takes connections. */
    async start() {
        const args = ["-D", this.folder, "-p", String(this.port), "-k", "", "-h", "127.0.0.1"];
        const child = spawn(postgresProgram("postgres"), args, { ...owner, env, cwd: "/", stdio: ["ignore", "ignore", "pipe"] });
        const ended = once(child, "close");
        this.running = { child, ended };
        const kill = () => child.kill("SIGQUIT");
        process.prependListener("exit", kill);
        child.on("close", () => process.off("exit", kill));
        this.log = "";
        await new Promise((resolve, reject) => {
            child.stderr.on("data", (text) => {
                this.log = (this.log + text).slice(-100_000);
                if (/ready to accept/.test(text)) resolve(null);
            });
            ended.then(() => reject(new Error(`PostgreSQL ended: ${this.log}`)), reject);
        });
    }

    /** With `crash`, it stops as after a power cut, without a checkpoint. */
    async stop({ crash = false } = {}) {
        this.running?.child.kill(crash ? "SIGQUIT" : "SIGINT");
        await this.running?.ended;
    }

    /** Starts a copy that follows this one. Each commit waits for it. */
    async addStandby({ port = 0 } = {}) {
        const standby = new Postgres(port || (await freePort()));
        await runAsOwner("pg_basebackup", ["-D", standby.folder, "-d", this.url(), "-R", "--checkpoint=fast", "--no-sync"]);
        await standby.start();
        standby.sql("ALTER SYSTEM RESET synchronous_standby_names; SELECT pg_reload_conf()");
        this.sql("ALTER SYSTEM SET synchronous_standby_names = '*'; SELECT pg_reload_conf()");
        return standby;
    }

    remove = () => rmSync(this.folder, { recursive: true });
    promote = () => this.sql("SELECT pg_promote()");
}

/** The caller stops it. Its user is "muster". Unless it is `durable`, it does not wait for the disk. */
export async function startPostgres({ durable = false } = {}) {
    const postgres = new Postgres(await freePort(), durable ? "/var/tmp" : undefined); // /tmp may be in memory
    await runAsOwner("initdb", ["-D", postgres.folder, "-U", "muster", "-E", "UTF8", "--no-sync", "--auth=trust"]);
    appendFileSync(`${postgres.folder}/postgresql.conf`, `fsync = ${durable}\nmax_connections = 300\n`);
    await postgres.start();
    return postgres;
}
