// Servers that share a PostgreSQL, HAProxy in front of them, and a proxy that cuts their connections.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import net from "node:net";
import { after } from "node:test";
import { eventually } from "../support/eventually.js";
import { HAPROXY, haproxySettings } from "../support/haproxy.js";
import { call, ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { freePort } from "../support/ports.js";
import { startPostgres } from "../support/postgres.js";
import { startServer } from "../support/server.js";

/** A PostgreSQL for all tests of a file. */
export async function sharedPostgres() {
    const postgres = await startPostgres();
    after(() => postgres.stop());
    return postgres;
}

/** Starts servers at once. Takes startServer's options. */
export const startServers = (t, database, count, options) =>
    Promise.all(Array.from({ length: count }, () => startServer(t, { database, ...options })));

export { eventually };

/** Waits until each server has applied all that is committed, as it does for a call with a token. */
export const catchUp = (servers) => Promise.all(servers.map((server) => ok(server.get("/healthz", { token: "any" }))));

/** HAProxy with the example's settings. Has `url`, `get` and `post`, as a server does. */
export async function startBalancer(t, servers) {
    // HAProxy would leave out a server that is still loading at its first check.
    for (const server of servers) await eventually(() => ok(server.get("/readyz")));
    const [port, path] = [await freePort(), `${scratch()}/haproxy.cfg`];
    writeFileSync(path, haproxySettings(port, servers.map(({ url }) => new URL(url).port)));
    const child = spawn(HAPROXY, ["-db", "-f", path], { env: {} });
    const ended = once(child, "close");
    t.after(() => (child.kill(), ended));
    const url = `http://127.0.0.1:${port}`;
    const balancer = { url, log: "", get: (where, options) => call(url, "GET", where, options), post: (where, body, options) => call(url, "POST", where, { body, ...options }) };
    child.stderr.on("data", (text) => (balancer.log += text));
    await eventually(() => ok(balancer.get("/readyz")));
    return balancer;
}

/**
 * Passes connections on to PostgreSQL's port. `cut(when, marker)` breaks the next connection that sends
 * `marker`, "before" the database gets it or "after" its commit, and resolves when it has. While `isDown`,
 * it closes every new connection, and `cut` can set that.
 */
export async function startCutter(t, port) {
    const cutter = { isDown: false, sockets: new Set() };
    let armed = null;
    const server = net.createServer((near) => {
        if (cutter.isDown) return void near.destroy();
        const far = net.connect(port, "127.0.0.1");
        const close = () => [near, far].forEach((socket) => (socket.destroy(), cutter.sockets.delete(socket)));
        const cut = () => (close(), (cutter.isDown = armed.staysDown), armed.resolve(), (armed = null));
        for (const socket of [near, far]) cutter.sockets.add(socket.setNoDelay().on("error", close).on("close", close));
        let isMarked = false;
        near.on("data", (bytes) => {
            isMarked ||= Boolean(armed && bytes.includes(armed.marker));
            if (isMarked && armed?.when === "before") cut();
            else far.write(bytes);
        });
        far.on("data", (bytes) => {
            if (isMarked && armed?.when === "after" && bytes.includes("COMMIT\0")) return cut();
            if (bytes.includes("COMMIT\0")) isMarked = false;
            near.write(bytes);
        });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => void server.close().unref());
    const own = server.address().port;
    return Object.assign(cutter, {
        port: own,
        /** A client turns to its next host only if this one refuses the connection. */
        refuse: () => void server.close(),
        listen: () => once(server.listen(own, "127.0.0.1"), "listening"),
        cut: (when, marker, staysDown = false) => new Promise((resolve) => (armed = { when, marker, staysDown, resolve })),
        disconnect: () => cutter.sockets.forEach((socket) => socket.destroy()),
    });
}

/** The servers all give the same answer, which it returns. */
export async function agreed(servers, path, options) {
    const [first, ...others] = await Promise.all(servers.map((server) => ok(server.get(path, options))));
    for (const other of others) assert.deepEqual(other, first, path);
    return first;
}
