// Admin and publisher calls to a running server.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { newFolder } from "./processes.js";
import { MUSTER } from "./servers.js";

/** @typedef {import("./servers.js").Server & { data: string }} Muster */

/** @type {(server: Muster, role: string) => string} */
const createToken = (server, role) =>
    execFileSync(MUSTER, ["token", "create", "--data", server.data, "--role", role], { stdio: "pipe" }).toString().trim();

/**
 * Returns a function that calls the API with a new token of that role.
 * @param {Muster} server @param {string} role
 */
export function callerAs(server, role) {
    const headers = { Authorization: `Bearer ${createToken(server, role)}` };
    /** @param {string} method @param {string} path @param {object | string} [body] @returns {Promise<any>} */
    return async (method, path, body) => {
        const url = `http://127.0.0.1:${server.port}/api/v1${path}`;
        const reply = await fetch(url, { method, headers, body: typeof body === "string" ? body : JSON.stringify(body) });
        if (!reply.ok) throw new Error(`${method} ${path} gave ${reply.status}: ${await reply.text()}`);
        return reply.json();
    };
}

/** Publishes a release, so that version checks have one to offer. @param {Muster} server */
export function publishRelease(server) {
    const game = newFolder();
    writeFileSync(`${game}/game`, "#!/bin/sh\n", { mode: 0o755 });
    const common = ["--keys", `${newFolder()}/keys`, "--server", `http://127.0.0.1:${server.port}`];
    const env = { ...process.env, MUSTER_TOKEN: createToken(server, "publisher") };
    const release = ["release", "publish", game, "--version", "1.4.2", "--platform", "linux-x86_64", "--entry", "game"];
    for (const args of [["keys", "init"], release]) execFileSync(MUSTER, [...args, ...common], { env, stdio: "pipe" });
}
