import { execFileSync } from "node:child_process";

/** The rows of a query on a server's database, read by the sqlite3 program. */
export const select = (server, sql) =>
    JSON.parse(execFileSync("sqlite3", ["-readonly", "-json", `${server.data}/muster.db`, sql]).toString() || "[]");
