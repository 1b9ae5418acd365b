// Admin and publisher calls to a running server.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { LOAD_CORE, newFolder, Program, withEnvironment } from "./processes.js";

/** @typedef {import("./servers.js").Server & { data: string }} Muster */

/** @type {(server: Muster, role: string) => string} */
export const createToken = (server, role) =>
    execFileSync(server.program.path, ["token", "create", "--data", server.data, "--role", role], { stdio: "pipe" }).toString().trim();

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

/** Gives the server signing keys, and returns a way to publish with them. @param {Muster} server @param {string} platform */
export async function startPublisher(server, platform) {
    const [keys, ownUrl] = [`${newFolder()}/keys`, `http://127.0.0.1:${server.port}`];
    const token = { MUSTER_TOKEN: createToken(server, "publisher") };
    const muster = (/** @type {string[]} */ ...args) => withEnvironment(token, () => new Program(LOAD_CORE, server.program.path, [...args, "--keys", keys])).output();
    await muster("keys", "init", "--server", ownUrl);
    /** The folder's entry point is `game`. @param {string} folder @param {string} version */
    const publish = (folder, version, url = ownUrl) =>
        muster("release", "publish", folder, "--version", version, "--platform", platform, "--entry", "game", "--server", url);
    return { root: `${keys}/root.json`, publish };
}

/** Returns a folder with a game that does nothing. */
export function newGame() {
    const folder = newFolder();
    writeFileSync(`${folder}/game`, "#!/bin/sh\n", { mode: 0o755 });
    return folder;
}

/** Publishes a release, so that version checks have one to offer. @param {Muster} server */
export async function publishRelease(server) {
    const { publish } = await startPublisher(server, "linux-x86_64");
    await publish(newGame(), "1.4.2");
}
