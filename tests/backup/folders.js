// Data folders to back up and to damage, and the commands on them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { MINUTE, muster, startServer } from "../support/server.js";

export const sql = (file, text) => execFileSync("sqlite3", [file, text]).toString().trim();

export const backup = (data, file, ...more) => muster(["backup", "--data", data, file, ...more]);
export const restore = (data, file) => muster(["restore", "--data", data, file]);
export const check = (data) => muster(["check", "--data", data]);
export const serveArguments = (data) => ["serve", "--data", data, "--listen", "127.0.0.1:0"];

/** A stopped server with a peer, reports and history. */
export async function usedServer(t, options) {
    const server = await startServer(t, options);
    await ok(server.register(1));
    await ok(server.report(1, { Fern: 5 }));
    await server.advance(6 * MINUTE);
    await ok(server.report(2, { Moss: 7 }));
    await server.stop();
    return server;
}

export function copyOf(folder) {
    const copy = `${scratch()}/data`;
    cpSync(folder, copy, { recursive: true });
    return copy;
}

/** Overwrites the start of a table's first page. */
export function damageTable(data, table) {
    const file = `${data}/muster.db`;
    const page = Number(sql(file, `SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`));
    assert.ok(page > 1);
    writeFileSync(file, readFileSync(file).fill(0xff, (page - 1) * 4096, (page - 1) * 4096 + 64));
}

/** A copy of a backup that a statement has changed, with a checksum that is right again. */
export function resealed(file, statement) {
    const copy = `${scratch()}/changed.backup`;
    writeFileSync(copy, readFileSync(file).subarray(0, -74));
    sql(copy, statement);
    writeFileSync(copy, `\nSHA-256 ${createHash("sha256").update(readFileSync(copy)).digest("hex")}\n`, { flag: "a" });
    return copy;
}
