// Deadlines run on the machine's clock, so these tests set them short and wait for their effect.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { test } from "node:test";
import tls from "node:tls";
import { sha256, startStudio } from "../releases/studio.js";
import { adminOf, introduce } from "../rules/admin.js";
import { having, send } from "../soap/soap.js";
import { assertProblem, call, connect, ok } from "../support/http.js";
import { SOAK } from "../support/places.js";
import { DAY, MINUTE, addressOf, idOf, muster, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { metricsOf, newCertificate } from "./operator.js";

const MIB = 1024 * 1024;
const NO_PROXY = { "server.trusted_proxies": undefined };
const head = (length, more = "") => `POST /api/v1/peers HTTP/1.1\r\nHost: x\r\nContent-Length: ${length}\r\n${more}\r\n`;
const cuts = (metrics, reason) => metrics[`muster_connections_cut_total{reason="${reason}"}`];
const heldRequests = (metrics) => metrics['muster_body_memory_bytes{of="requests"}'];
const registration = (n) => ({ id: idOf(n), version: "1.4.0", port: 50000 });

/** A server whose stalled callers leave before it stops, or it would wait for them. */
async function start(t, options) {
    const sockets = [];
    t.after(() => sockets.forEach((socket) => socket.destroy()));
    return Object.assign(await startServer(t, options), { sockets });
}

/** A connection from a loopback address that has sent `bytes`. `closing` settles when it ends. */
async function open(server, localAddress, bytes) {
    const socket = net.connect({ host: "127.0.0.1", port: Number(new URL(server.url).port), localAddress });
    server.sockets.push(socket);
    socket.on("error", () => {}).resume();
    socket.closing = new Promise((resolve) => socket.on("close", resolve));
    await once(socket, "connect");
    socket.write(bytes);
    return socket;
}

/** The same, once the server has read the headers and waits for the body. */
async function stall(server, localAddress, more = "", length = 500) {
    const socket = await open(server, localAddress, head(length, `Expect: 100-continue\r\n${more}`));
    await once(socket, "data");
    return socket;
}

function repeat(t, milliseconds, action) {
    const timer = setInterval(action, milliseconds);
    t.after(() => clearInterval(timer));
}

async function metricsWhen(server, holds) {
    for (;;) {
        const metrics = await metricsOf(server);
        if (holds(metrics)) return metrics;
    }
}

test("dripping_headers_or_a_body_does_not_extend_the_deadline_but_a_steady_upload_gets_through", async (t) => {
    const server = await start(t, { settings: { "limits.request_time": "1s" } });
    const token = await createToken(server, "publisher");
    const content = Buffer.alloc(150 * 2000, "x");
    const put = `PUT /api/v1/releases/files/${sha256(content)} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${content.length}\r\n\r\n`;
    const dripping = await Promise.all(["GET / HTTP/1.1\r\nX: ", head(100000), put].map((bytes) => open(server, "127.0.0.1", bytes)));
    const upload = connect(server.url);
    upload.socket.write(put);
    let sent = 0;
    repeat(t, 20, () => {
        dripping.forEach((socket) => socket.write("x"));
        upload.socket.write(content.subarray(sent, (sent += 2000)));
    });
    await Promise.all(dripping.map(({ closing }) => closing));
    assert.match(await upload.until(/\r\n\r\n/), /^HTTP\/1.1 204/);
    upload.socket.destroy();
    assert.equal(cuts(await metricsOf(server), "too_slow"), 3);
});

test("download_may_outlast_the_deadline_for_as_long_as_it_is_read", async (t) => {
    const studio = await startStudio(t);
    const content = Buffer.alloc(16 * MIB, "x");
    await studio.publish("1.0", { large: content });
    const server = Object.assign(studio.server, { sockets: [] });
    await server.restart({ settings: { "limits.request_time": "0.5s" } });
    const get = `GET /updates/files/${sha256(content)} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n`;
    const [slow, stalled] = [await open(server, "127.0.0.1", get), (await open(server, "127.0.0.1", get)).pause()];
    slow.on("data", () => slow.pause());
    repeat(t, 8, () => slow.resume());
    await slow.closing;
    assert.ok(slow.bytesRead > content.length, `${slow.bytesRead} bytes`);
    await metricsWhen(server, (metrics) => cuts(metrics, "too_slow"));
    await stalled.resume().closing;
    assert.ok(stalled.bytesRead < content.length);
});

test("address_over_its_limit_loses_its_own_oldest_connection_and_nobody_elses", async (t) => {
    const server = await start(t, { settings: { ...NO_PROXY, "server.threads": 1, "limits.connections_per_address": 3 } });
    const other = await stall(server, "127.0.0.3");
    const own = [];
    for (let i = 0; i < 5; i++) own.push(await stall(server, "127.0.0.2"));
    await Promise.all([own[0].closing, own[1].closing]);
    assert.equal(cuts(await metricsOf(server), "address_full"), 2);
    assert.deepEqual([other, ...own].map(({ destroyed }) => destroyed), [false, true, true, false, false, false]);
});

test("behind_a_proxy_the_limit_is_for_each_client_and_not_for_the_proxy", async (t) => {
    const server = await start(t, { settings: { "limits.connections_per_address": 2 } });
    const held = [];
    for (const n of [1, 1, 2]) held.push(await stall(server, "127.0.0.1", `X-Forwarded-For: ${addressOf(n)}\r\n`));
    assertProblem(await server.register(1), 429, "rate_limited", { detail: /limits\.connections_per_address/ });
    await ok(server.register(2));
    held[0].write(" ".repeat(500));
    await once(held[0], "data");
    while ((await server.register(1)).status !== 200);
    assert.equal(cuts(await metricsOf(server), "address_full"), 0);
});

test("full_server_makes_room_for_a_caller_who_does_not_stall", async (t) => {
    const server = await start(t, { settings: { "server.threads": 1, "limits.connections": 10 } });
    const held = [];
    for (let i = 0; i < 10; i++) held.push(await stall(server, "127.0.0.1"));
    await ok(server.register(1));
    await held[0].closing;
    const metrics = await metricsOf(server);
    assert.deepEqual([metrics.muster_connections, cuts(metrics, "server_full")], [10, 1]);
});

test("health_check_neither_counts_towards_the_rate_limit_nor_is_refused_by_it", async (t) => {
    const server = await start(t, { settings: { "limits.requests_per_minute": 1 } });
    const statuses = [];
    for (const path of ["/healthz", "/api/v1/peers/count", "/api/v1/peers/count", "/healthz"]) statuses.push((await server.get(path)).status);
    assert.deepEqual(statuses, [200, 200, 429, 200]);
});

test("large_bodies_share_a_bound_that_small_ones_never_wait_for", async (t) => {
    const server = await start(t, { settings: { "limits.body_memory": "256K" } });
    const hog = await open(server, "127.0.0.1", head(300000) + " ".repeat(250000));
    await metricsWhen(server, (metrics) => heldRequests(metrics) === 250000);
    const large = () => server.post("/api/v1/peers", JSON.stringify(registration(1)).padEnd(100000));
    assertProblem(await large(), 503, "unavailable", { detail: /limits\.body_memory/ });
    await ok(server.register(2));
    hog.destroy();
    await metricsWhen(server, (metrics) => heldRequests(metrics) === 0);
    await ok(large());
});

const allowPeers = async (server, range, peers) => (await adminOf(server)).rule("max_peers", String(peers), { scope: `address:${range}` });

/** Sends large bodies, each but for its last byte, and returns the statuses once all are finished. */
async function sendTogether(server, addresses, size, meanwhile = async () => {}) {
    const body = JSON.stringify(registration(1)).padEnd(size);
    const uploads = addresses.map(() => connect(server.url));
    for (const [i, { socket }] of uploads.entries()) {
        server.sockets.push(socket);
        await new Promise((resolve) => socket.write(head(size, `X-Forwarded-For: ${addresses[i]}\r\n`) + body.slice(0, -1), resolve));
        // The server has read what it will of this body once the memory in use stops growing.
        for (let before, now = -1; before !== now; ) [before, now] = [now, heldRequests(await metricsOf(server))];
    }
    await meanwhile();
    for (const { socket } of uploads) socket.write(" ");
    return Promise.all(uploads.map(({ until }) => until(/\}\n?$/)));
}

const accepted = (replies) => replies.filter((reply) => reply.startsWith("HTTP/1.1 200")).length;

test("address_that_stalls_uploads_holds_only_its_share_of_the_body_memory", async (t) => {
    const server = await start(t, { settings: { "limits.body_memory": "4M", "server.threads": 1 } });
    const oneAddress = Array(65).fill(addressOf(1));
    const oneIpv6Range = oneAddress.map((_, i) => `2001:db8:1:${i}::1`);
    for (const addresses of [oneAddress, oneIpv6Range]) {
        const replies = await sendTogether(server, addresses, 65000, async () => {
            assert.ok(heldRequests(await metricsOf(server)) <= (4 * MIB) / 8);
            await ok(server.post("/api/v1/peers", JSON.stringify(registration(2)).padEnd(22000), { from: addressOf(2) }));
        });
        assert.ok(accepted(replies) >= 4 && accepted(replies) <= 8, `${accepted(replies)} accepted`);
        assert.ok(replies.some((reply) => /^HTTP\/1.1 429[^]*limits\.body_memory/.test(reply)));
    }
    await allowPeers(server, addressOf(1), 500);
    assert.equal(accepted(await sendTogether(server, oneAddress.slice(0, 20), 65000)), 20);
});

test("one_rule_raises_every_limit_of_a_shared_address", async (t) => {
    const settings = { "peers.max_per_address": 2, "limits.requests_per_minute": 10, "limits.connections_per_address": 2 };
    const server = await start(t, { settings });
    await allowPeers(server, "100.64.0.0/10", 20);
    const play = async (from, first) => {
        const statuses = [];
        for (let n = first; n < first + 20; n++) statuses.push((await server.register(n, { from, port: 50000 + n })).status, (await server.report(n, { Fern: 1 }, { from })).status);
        return statuses.filter((status) => status === 200).length;
    };
    assert.deepEqual([await play("100.64.0.1", 0), await play("203.0.113.1", 100)], [40, 4]);

    for (let i = 0; i < 19; i++) await stall(server, "127.0.0.1", "X-Forwarded-For: 100.64.0.1\r\n");
    await ok(server.get("/api/v1/peers/count", { from: "100.64.0.1" }));
    for (let i = 0; i < 40; i++) await server.get("/api/v1/peers/count", { from: "100.64.0.1" });
    assertProblem(await server.get("/api/v1/peers/count", { from: "100.64.0.1" }), 429, "rate_limited", { detail: /100 requests/ });
});

test("admin_sees_which_addresses_keep_meeting_which_limit_however_many_meet_one_once", async (t) => {
    const server = await start(t, { settings: { "limits.requests_per_minute": 2, "peers.max_per_address": 1 } });
    const token = await createToken(server, "admin");
    const list = async () => (await ok(server.get("/api/v1/admin/limits?limit=1000", { token }))).addresses;
    const from = "2001:db8:0:7::1";
    for (let minute = 0; minute < 3; minute++) {
        for (let n = 0; n < 5; n++) await server.register(n, { from, port: 50000 + n });
        await server.advance(MINUTE);
    }
    const once = (n) => `GET /healthz/x HTTP/1.1\r\nHost: x\r\nX-Forwarded-For: ${addressOf(n)}\r\n\r\n`.repeat(3);
    const crowd = connect(server.url);
    crowd.socket.write(`${Array.from({ length: 3000 }, (_, n) => once(n)).join("")}GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n`);
    await crowd.until();

    const summary = (await list()).slice(0, 3).map(({ address, limit, refusals, minutes }) => [address.includes(":") && address, limit, refusals, minutes]);
    assert.deepEqual(summary, [
        ["2001:db8:0:7::/64", "limits.requests_per_minute", 9, 3],
        ["2001:db8:0:7::/64", "peers.max_per_address", 3, 3],
        [false, "limits.requests_per_minute", 1, 1],
    ]);
    const { stdout } = await muster(["admin", "limits", "--server", server.url, "--limit", "1"], { env: { MUSTER_TOKEN: token } });
    assert.match(stdout, /2001:db8:0:7::\/64 +limits\.requests_per_minute +9 +3/);
    await server.stall(DAY);
    assert.deepEqual(await list(), []);
});

test("address_that_wastes_tls_handshakes_is_cut_off_and_others_are_not", async (t) => {
    const { certificate, key } = newCertificate("limits");
    const settings = { ...NO_PROXY, "tls.certificate": certificate, "tls.key": key, "limits.connections_per_address": 3, "server.threads": 1 };
    const server = await start(t, { settings });
    /** Resolves to whether the handshake succeeded, once the connection has closed. */
    const visit = (localAddress, bytes) =>
        new Promise((resolve) => {
            let secure = false;
            const socket = tls.connect({ host: "127.0.0.1", port: Number(new URL(server.url).port), localAddress, ca: readFileSync(certificate) });
            socket.on("secureConnect", () => {
                secure = true;
                if (bytes) socket.write(bytes);
                else socket.end();
            });
            socket.on("error", () => {}).on("close", () => resolve(secure)).resume();
        });
    // The count starts again each minute, so this leaves space for one such start.
    let wasted = 0;
    while (wasted < 20 && (await visit("127.0.0.2"))) wasted++;
    assert.ok(wasted > 3 && wasted < 20, `${wasted} handshakes`);
    for (let i = 0; i < 20; i++) assert.ok(await visit("127.0.0.3", "GET /healthz HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n"));
});

test("stop_does_not_wait_for_a_slow_download_which_then_resumes", async (t) => {
    const studio = await startStudio(t, { settings: { "limits.request_time": 0 } });
    const content = Buffer.alloc(16 * MIB, "0123456789abcdefg");
    await studio.publish("1.0", { large: content });
    const { server } = studio;
    const path = `/updates/files/${sha256(content)}`;
    const [download] = await once(http.get(server.url + path, { agent: false }), "response");
    await server.restart();

    // Nothing was read until now, so the old server cannot have sent it all.
    const parts = [];
    download.on("data", (part) => parts.push(part)).on("error", () => {});
    await new Promise((resolve) => download.on("close", resolve));
    const received = Buffer.concat(parts);
    assert.ok(received.length < content.length);
    const rest = await server.get(path, { headers: { Range: `bytes=${received.length}-`, "If-Range": download.headers.etag } });
    assert.equal(rest.status, 206);
    assert.ok(Buffer.concat([received, rest.bytes]).equals(content));
});

test("large_replies_that_nobody_reads_share_a_bound_too", async (t) => {
    const server = await start(t, { settings: { "limits.body_memory": "16M", "limits.max_body": "20M" } });
    const held = (metrics) => metrics['muster_body_memory_bytes{of="replies"}'];
    await ok(introduce(server, "Fern", { code: Buffer.alloc(10 * MIB).toString("base64") }));
    const path = "/api/v1/species/Fern/code";
    const hog = (await open(server, "127.0.0.1", `GET ${path} HTTP/1.1\r\nHost: x\r\n\r\n`)).pause();
    await metricsWhen(server, held);
    assertProblem(await server.get(path), 503, "unavailable", { detail: /limits\.body_memory/ });
    assert.match((await send(server, "GetSpeciesAssembly", having({ name: "Fern", version: "1.4.0" }))).text, /<soap:Fault>.*limits\.body_memory/);
    hog.destroy();
    await metricsWhen(server, (metrics) => !held(metrics));
    assert.equal((await server.get(path)).status, 200);
});

test("peer_registers_and_reports_among_dripping_connections_and_a_flood", async (t) => {
    const [drips, hogs, rounds] = SOAK ? [5000, 200, 20] : [200, 10, 2];
    const server = await start(t, { realTime: true, release: SOAK, settings: { ...NO_PROXY, "limits.requests_per_minute": undefined } });
    const peak = () => (Number(readFileSync(`/proc/${server.child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]) * 1024) / MIB;
    await metricsOf(server); // which makes its token, before any deadline runs
    const before = peak();

    const dripping = [];
    const heavy = head(MIB, `X-Forwarded-For: ${"1".repeat(40)}\r\n`.repeat(100)) + " ".repeat(16000);
    const starts = ["GET / HTTP/1.1\r\nX: ", heavy];
    for (let n = 0; n < drips; n += 100)
        dripping.push(...(await Promise.all(Array.from({ length: 100 }, (_, i) => open(server, `127.0.1.${i + 1}`, starts[i % 2])))));
    const almostAll = head(MIB) + " ".repeat(MIB - 1000);
    for (let n = 0; n < hogs; n++) dripping.push(await open(server, "127.0.0.3", almostAll));
    let tick = () => {};
    repeat(t, 1000, () => {
        dripping.forEach((socket) => socket.write("x"));
        tick();
    });

    const flood = { 200: 0, 429: 0 };
    let flooding = true;
    t.after(() => (flooding = false));
    const agent = new http.Agent({ keepAlive: true });
    const floods = Array.from({ length: 32 }, async () => {
        while (flooding) flood[(await call(server.url, "POST", "/api/v1/peers", { body: registration(9999), agent, localAddress: "127.0.0.2" })).status]++;
    });

    let slowest = 0;
    for (let n = 0; n < rounds || !flood[429]; n++) {
        await new Promise((resolve) => (tick = resolve));
        const began = performance.now();
        const post = (path, body) => ok(call(server.url, "POST", path, { body, agent: false, localAddress: `127.0.2.${n + 1}` }));
        await post("/api/v1/peers", registration(n));
        const { accepted } = await post("/api/v1/reports", { peer: idOf(n), version: "1.4.0", tick: 1, species: [{ name: "Fern", population: 1 }] });
        assert.ok(accepted);
        slowest = Math.max(slowest, performance.now() - began);
        if (!n) assert.ok((await metricsOf(server)).muster_connections > drips);
    }
    flooding = false;
    await Promise.all(floods);
    assert.equal(flood[200], 600);

    // The bound of docs/operations.md. A sanitizer's own memory would swamp it.
    const bound = ((drips + hogs + 32) * 64) / 1024 + 2 * 64;
    if (SOAK) assert.ok(peak() - before < bound, `${peak() - before} MiB`);
    if (SOAK) t.diagnostic(`figure: ${drips} drips, ${hogs} bodies of 1 MiB and ${flood[429]} refused requests took ${Math.round(peak() - before)} MiB more than ${Math.round(before)}, of at most ${Math.round(bound)}; the slowest registration with its report took ${Math.round(slowest)} ms`);
    agent.destroy();
});
