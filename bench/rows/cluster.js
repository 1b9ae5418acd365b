// The rows of the table of budgets that measure servers on one PostgreSQL. PostgreSQL is not pinned.
import { writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { postgresProgram, psql, startPostgres } from "../../tests/support/postgres.js";
import { budgetColumns, compare, formatNumber, median } from "../figures.js";
import { flood, pace, registerAll, reportAll, scheduleOf } from "../load.js";
import { latencies } from "../mix.js";
import { cleanUp, LOAD_CORE, newFolder, Program } from "../processes.js";
import { registrations, reports } from "../requests.js";
import { get, startHaproxy, startMuster } from "../servers.js";

/** @typedef {import("./budgets.js").Row} Row */
/** @typedef {import("../servers.js").Server} Server */

const PEERS = 20_000;
const WRITE_LOCK = "FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND granted";

/** @param {(createDatabase: () => string) => Promise<string[][]>} measure */
async function withPostgres(measure) {
    const postgres = await startPostgres({ durable: true });
    try {
        return await measure(() => postgres.createDatabase());
    } finally {
        await cleanUp();
        await postgres.stop();
    }
}

/** @param {string} database */
const startOn = (database) => startMuster(newFolder(), { "server.database": database, "server.drain_time": "0" });

/** @type {(server: Server, seconds: number) => ReturnType<typeof flood>} */
const floodReports = (server, seconds) => flood(server, reports(), { seconds, peers: PEERS, clients: 256, inOrder: true });

/** @type {Row} */
export const applying = ({ seconds, rounds }) =>
    withPostgres(async (createDatabase) => {
        const database = createDatabase();
        const [serving, following] = [await startOn(database), await startOn(database)];
        await registerAll(serving, PEERS);
        await reportAll(serving, PEERS);
        const works = [
            { what: "registration", send: () => flood(serving, registrations(), { seconds, peers: PEERS }), budget: { max: 0.2, aim: 0.1 } },
            { what: "report", send: () => floodReports(serving, seconds), budget: { max: 0.35, aim: 0.2 } },
        ];
        const lines = [];
        for (const { what, send, budget } of works) {
            /** @type {number[][]} */
            const [applied, served] = [[], []];
            for (let round = 0; round < rounds; round++) {
                await pause(1200); // the last batch of registrations
                const before = following.program.cpuSeconds();
                const { perSecond, microseconds } = await send();
                await pause(1200);
                applied.push(((following.program.cpuSeconds() - before) * 1e6) / (perSecond * seconds));
                served.push(microseconds);
            }
            const figures = [applied, served].map((list) => `${formatNumber(median(list))} µs`);
            lines.push([`CPU to apply another server's ${what}, beside serving one`, ...figures, ...budgetColumns(applied.map((each, i) => each / served[i]), "×", budget)]);
        }
        return lines;
    });

/** Returns rows a second. Each commit has 64 prepared inserts, in one round trip. @param {string} database @param {number} seconds */
async function pgbench(database, seconds) {
    const script = `${newFolder()}/script.sql`;
    const insert = "INSERT INTO bare SELECT nextval('positions'), 1, 1, :address, 1, :world;\n";
    writeFileSync(script, `\\startpipeline\nBEGIN;\n${insert.repeat(64)}COMMIT;\n\\endpipeline\n`);
    const values = ["-D", `address=${"a".repeat(16)}`, "-D", `world=${"w".repeat(Number(psql(database, "SELECT length(world) FROM reports LIMIT 1")))}`];
    const output = await new Program(LOAD_CORE, postgresProgram("pgbench"), ["-n", "-M", "prepared", "-T", seconds, "-f", script, ...values, database]).output();
    return 64 * Number(/tps = ([\d.]+)/.exec(String(output))?.[1]);
}

/** Looks every few milliseconds whether the write lock is held, and returns the share. @param {string} database @param {number} seconds */
async function lockedShare(database, seconds) {
    const looks = seconds * 150;
    const query = `DO $$ DECLARE held int = 0; BEGIN FOR i IN 1..${looks} LOOP
        PERFORM pg_sleep(0.004); held = held + (SELECT count(*) ${WRITE_LOCK}); END LOOP; RAISE NOTICE '%', held; END $$`;
    const program = new Program(LOAD_CORE, postgresProgram("psql"), ["-Xq", "-c", query, database]);
    await program.output();
    return Number(/\d+/.exec(program.log)?.[0]) / looks;
}

/** @type {Row} */
export const sharedReports = ({ seconds, rounds }) =>
    withPostgres(async (createDatabase) => {
        const database = createDatabase();
        const server = await startOn(database);
        await reportAll(server, PEERS);
        psql(database, "CREATE TABLE bare (LIKE reports INCLUDING ALL); CREATE SEQUENCE positions CACHE 1000");
        const line = await compare(
            { work: "Durable reports on PostgreSQL from 256 clients, beside pgbench", unit: "/s", rounds, budget: { min: 0.3, aim: 0.5 } },
            async () => (await floodReports(server, seconds)).perSecond,
            () => pgbench(database, seconds),
        );
        const [{ perSecond }, share] = await Promise.all([floodReports(server, seconds), lockedShare(database, seconds)]);
        return [line, ["Time with the write lock for each of those reports", `${formatNumber((share * 1e6) / perSecond)} µs`, "", "", "", "", ""]];
    });

/** Stops the server at a moment when it has the write lock, which is the worst. @param {Server} server @param {string} database */
async function freezeWithLock({ program }, database) {
    for (let tries = 0; tries < 500; tries++) {
        program.child.kill("SIGSTOP");
        if (psql(database, `SELECT count(*) ${WRITE_LOCK} AND pid IN (SELECT pid FROM pg_stat_activity WHERE application_name = 'victim')`) === "1") return;
        program.child.kill("SIGCONT");
        await pause(7);
    }
    throw new Error("the server never had the write lock");
}

/** Returns the seconds of the slowest answer. Any wrong one fails the row. @param {string} database @param {boolean} freezes */
async function slowestAnswer(database, freezes) {
    const servers = [await startOn(`${database}?application_name=victim`), await startOn(database), await startOn(database)];
    const balancer = await startHaproxy(servers);
    await get(balancer, "/readyz");
    // A report that HAProxy repeats may be a duplicate.
    const streams = [registrations(), { ...reports(), expected: '"accepted":true' }];
    const load = pace(balancer, streams.map((stream) => ({ ...scheduleOf(stream, PEERS, 300, 8), connections: 400 })));
    await pause(1000);
    if (freezes) await freezeWithLock(servers[0], database);
    else servers[0].program.child.kill("SIGKILL");
    const records = await load.finally(() => servers[0].program.child.kill("SIGKILL"));
    await cleanUp();
    return Math.max(...latencies(records, 0), ...latencies(records, 1));
}

/** @type {Row} */
export const failover = () =>
    withPostgres(async (createDatabase) => {
        const lines = [];
        for (const freezes of [false, true]) {
            const work = `Longest wait through HAProxy when a server is ${freezes ? "frozen with the write lock" : "killed"}`;
            lines.push([work, "", "", ...budgetColumns([await slowestAnswer(createDatabase(), freezes)], " s", { max: 5, aim: 1 })]);
        }
        return lines;
    });
