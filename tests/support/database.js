// Which database a test's server gets: SQLite in its data folder, or with TEST_POSTGRES, which the
// runner sets to the URL of a PostgreSQL, a database there for each data folder.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { postgresProgram, psql, rowsOf } from "./postgres.js";

const POSTGRES = process.env.TEST_POSTGRES;

/** The options of a test of what only a data folder with SQLite does. `why` says what that is. */
export const sqliteOnly = (why) => ({ skip: POSTGRES ? `only with SQLite: ${why}` : false });

const databases = new Map();
const nameOf = (url) => url.split("/").at(-1);
process.on("exit", () => {
    if (databases.size) psql(POSTGRES, [...databases.values()].map((url) => `DROP DATABASE ${nameOf(url)} (FORCE);`).join(""));
});

/** The URL of the database that stands in for a data folder's own, if there is one. */
export const databaseOf = (folder) => databases.get(folder);

/** The same, but it makes the database, unless the folder already has its own. */
export function provideDatabase(folder) {
    if (POSTGRES && !databases.has(folder) && !existsSync(`${folder}/muster.db`)) {
        const url = POSTGRES.replace(/[^/]*$/, `test_${randomUUID().replaceAll("-", "")}`);
        psql(POSTGRES, `CREATE DATABASE ${nameOf(url)}`);
        // As SQLite has it, for the tests' own queries.
        psql(url, "CREATE FUNCTION hex(bytea) RETURNS text RETURN upper(encode($1, 'hex'))");
        databases.set(folder, url);
    }
    return databaseOf(folder);
}

/** Changes a stopped server's database. */
export const execute = (server, sql) => (server.database ? psql(server.database, sql) : execFileSync("sqlite3", [`${server.data}/muster.db`, sql]));

/** Every row of a server's tables, each as a statement that inserts it. Its housekeeping is left out. */
export function dump(server) {
    const housekeeping = ["change_log", "rendezvous", "clock"].map((table) => `--exclude-table=${table}`);
    const text = server.database
        ? execFileSync(postgresProgram("pg_dump"), ["--data-only", "--inserts", ...housekeeping, server.database], { stdio: "pipe" })
        : execFileSync("sqlite3", ["-readonly", `${server.data}/muster.db`, ".dump --data-only"]);
    return text.toString().replaceAll(" public.", " ").split("\n").filter((line) => line.startsWith("INSERT"));
}

/** The rows of a query on a server's database. */
export const select = (server, sql) =>
    server.database
        ? rowsOf(server.database, sql)
        : JSON.parse(execFileSync("sqlite3", ["-readonly", "-json", `${server.data}/muster.db`, sql]).toString() || "[]");
