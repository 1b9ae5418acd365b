// Servers that stand between a client and the real one, to count or to tamper.
import assert from "node:assert/strict";
import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { call } from "../support/http.js";
import { describe, fails, sha256 } from "./studio.js";

export async function listen(t, server) {
    const sockets = new Set();
    server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
    return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Passes requests on and lists them in `seen`. A test may set `tamper(path, bytes, response)`, which
 * gives other bytes, nothing for the real reply, or true if it has answered by itself.
 */
export async function startMirror(t, server) {
    const mirror = { seen: [], tamper: () => {} };
    const relay = async (request, response) => {
        const chunks = await request.toArray();
        const { method, url, headers } = request;
        mirror.seen.push({ method, url, headers, body: Buffer.concat(chunks) });
        const real = await call(server.url, method, url, { body: Buffer.concat(chunks), headers });
        const changed = await mirror.tamper(url, real.bytes, response);
        if (changed === true) return;
        if (changed) response.end(changed);
        else response.writeHead(real.status, real.headers).end(real.bytes);
    };
    mirror.url = await listen(t, http.createServer((request, response) => relay(request, response).catch(() => response.destroy())));
    return mirror;
}

/** These make a `tamper`. */
export const at = (pattern, change) => (path, bytes, response) => pattern.test(path) && change(bytes, response);
export const flipped = (bytes) => Buffer.from(bytes).fill(bytes[40] ^ 1, 40, 41);
export const answering = (status) => (_, response) => Boolean(response.writeHead(status).end());

export function endless(bytes, response) {
    const more = () => response.write(Buffer.alloc(1 << 16, " "), (error) => error || setImmediate(more));
    response.write(bytes, more);
    return true;
}

/** Gives `refuses(tamper, reason)`, which checks that an update fails and leaves the player's versions as they are now. */
export function refusing(player, mirror) {
    const state = () => [describe(`${player.folder}/versions`), readFileSync(`${player.folder}/launch.conf`, "utf8")];
    const before = state();
    return async (tamper, reason) => {
        mirror.tamper = tamper;
        await fails(player.update(), reason);
        assert.deepEqual(state(), before, reason);
        mirror.tamper = () => {};
    };
}

/** Counts the bytes that go `up` to the server and come `down`. */
export async function startMeter(t, server) {
    const meter = { up: 0, down: 0 };
    const relay = (client) => {
        const upstream = net.connect({ port: Number(new URL(server.url).port), host: "127.0.0.1", noDelay: true });
        upstream.on("error", () => client.destroy());
        client.on("close", () => upstream.destroy());
        client.on("data", (bytes) => (meter.up += bytes.length)).pipe(upstream);
        upstream.on("data", (bytes) => (meter.down += bytes.length)).pipe(client);
    };
    meter.url = await listen(t, net.createServer({ noDelay: true }, relay));
    return meter;
}

/** Canonical JSON, for values without control characters. */
const canonical = (value) =>
    JSON.stringify(value, (_, part) =>
        part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
    );

/** The key of a seed: its `id`, its `entry` in a root, and `sign(body)`, which gives an entry of the signatures. */
export function keyOf(seed) {
    const key = createPrivateKey({ key: Buffer.from(`302e020100300506032b657004220420${seed}`, "hex"), format: "der", type: "pkcs8" });
    const publicHex = createPublicKey(key).export({ format: "der", type: "spki" }).subarray(-32).toString("hex");
    const entry = { keytype: "ed25519", scheme: "ed25519", keyval: { public: publicHex } };
    const id = sha256(canonical(entry));
    return { id, entry, sign: (body) => ({ keyid: id, sig: sign(null, Buffer.from(canonical(body)), key).toString("hex") }) };
}

/** A metadata file, signed with the key of that seed. */
export const signed = (body, seed) => JSON.stringify({ signed: body, signatures: [keyOf(seed).sign(body)] });

export const seedOf = (keys, role) =>
    JSON.parse(readFileSync(`${keys}/${readdirSync(keys).find((name) => name.startsWith(`${role}-`))}`, "utf8")).seed;

export const contentOf = (bytes) => ({ length: Buffer.byteLength(bytes), hashes: { sha256: sha256(bytes) } });

/** The next targets after those in the key folder, with this manifest added as that release. */
export function targetsWith(keys, manifest, version, platform) {
    const body = JSON.parse(readFileSync(`${keys}/targets.json`, "utf8")).signed;
    body.version++;
    body.targets[`releases/${version}/${platform}/manifest.json`] = { ...contentOf(manifest), custom: { version, platform, tracks: ["stable"] } };
    return body;
}
