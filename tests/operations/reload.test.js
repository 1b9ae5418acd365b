import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { test } from "node:test";
import tls from "node:tls";
import { assertProblem, connect, ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { muster, startServer } from "../support/server.js";
import { newCertificate, reload, saved } from "./operator.js";

const HEALTH = "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n";

async function startWith(t, content) {
    const path = saved(content);
    const server = await startServer(t, { realTime: true, args: ["--config", path] });
    const change = (next) => {
        writeFileSync(path, next);
        return reload(server);
    };
    return { server, change };
}

async function connectSecurely(t, server, trusted) {
    const socket = tls.connect({ host: "127.0.0.1", port: Number(new URL(server.url).port), ca: trusted });
    t.after(() => socket.destroy());
    await once(socket, "secureConnect");
    return socket;
}

async function healthOver(socket) {
    socket.write(HEALTH);
    let received = "";
    while (!received.includes("}")) received += await once(socket, "data");
    return received;
}

test("sighup_changes_settings_under_an_open_request_and_names_those_that_need_a_restart", async (t) => {
    const { server, change } = await startWith(t, "[game]\nname = Before\n[peers]\nlease = 20m\n");
    assert.match((await server.get("/")).text, /· Before</);
    const { socket, until } = connect(server.url);
    socket.write(HEALTH.slice(0, 20));

    const log = await change("[game]\nname = After\n[peers]\nlease = 30m\nport = 7\n[server]\nthreads = 3\n");
    assert.match(log, /warning: these changes need a restart: server\.threads, peers\.lease\n/);
    socket.write(HEALTH.slice(20));
    assert.match(await until(/"ok"/), /200 OK/);
    socket.destroy();
    assert.match((await server.get("/")).text, /· After</);
    assert.match((await server.register(1)).json.detail, /\b7\b/);
    assert.equal((await ok(server.register(1, { port: 7 }))).expires_in, 1200);

    assert.doesNotMatch(await change("[peers]\nlease = 20m\n"), /restart/);
    await ok(server.register(2));
});

test("bad_file_on_sighup_changes_nothing_and_the_log_gives_its_line", async (t) => {
    const { server, change } = await startWith(t, "[limits]\nmax_body = 10\n");
    assert.match(await change("[limits]\nmax_body = 1M\nconections = 5\n"), /error: not reloaded.*muster\.conf:3: .*limits\.connections/);
    assertProblem(await server.register(1), 413, "too_large");
    await change("[limits]\nmax_body = 1M\n");
    await ok(server.register(1));
});

test("json_log_is_one_object_a_line_whatever_a_caller_sends", async (t) => {
    const { server, change } = await startWith(t, "");
    await reload(server);
    const from = server.log.length;
    await change("[log]\nformat = json\nlevel = debug\n");
    await server.register(1, { version: '1"}\n{"level":"error\\' });
    await server.stop();
    const lines = server.log.slice(from).trimEnd().split("\n").map((line) => JSON.parse(line));
    for (const line of lines) assert.deepEqual(Object.keys(line), ["time", "level", "message"]);
    assert.ok(lines.find(({ level }) => level === "debug").message.includes('1"}\n{"level":"error\\'));
    assert.deepEqual([lines.at(-1).message, Date.parse(lines.at(-1).time) > 0], ["stopping", true]);
});

test("sighup_gives_new_connections_the_new_certificate_and_a_bad_one_keeps_the_old", async (t) => {
    const [first, second] = [newCertificate("first"), newCertificate("second")];
    const trusted = [first, second].map(({ certificate }) => readFileSync(certificate));
    const { server, change } = await startWith(t, `[tls]\ncertificate = ${first.certificate}\nkey = ${first.key}\n`);
    assert.match(server.url, /^https:/);
    const offered = async () => (await connectSecurely(t, server, trusted)).getPeerCertificate().subject.CN;
    const early = await connectSecurely(t, server, trusted);
    assert.match(await healthOver(early), /200 OK/);

    copyFileSync(second.certificate, first.certificate);
    assert.match(await reload(server), /not reloaded.*certificate\.pem.*key\.pem.*do not match/);
    assert.equal(await offered(), "first");
    copyFileSync(second.key, first.key);
    assert.match(await reload(server), /info: reloaded/);
    assert.equal(await offered(), "second");
    assert.match(await healthOver(early), /200 OK/);

    assert.match(await change(""), /need a restart: tls\.certificate, tls\.key/);
    assert.equal(await offered(), "second");
});

test("certificate_that_cannot_be_used_stops_the_start_and_says_why", async () => {
    const { certificate, key } = newCertificate("only");
    const cases = [
        [["tls.certificate=none.pem"], /tls\.certificate: .*none\.pem.*No such file/],
        [[`tls.certificate=${certificate}`], /tls\.key: .*no PRIVATE KEY in PEM/],
        [[`tls.certificate=${key}`, `tls.key=${certificate}`], /tls\.certificate: .*no CERTIFICATE in PEM/],
        [[`tls.key=${key}`], /tls\.certificate is not/],
    ];
    for (const [sets, message] of cases) {
        const { status, stderr } = await muster(["serve", "--listen", "127.0.0.1:0", "--data", `${scratch()}/data`, ...sets.flatMap((set) => ["--set", set])]);
        assert.match(stderr, message);
        assert.equal(status, 2);
    }
});

test("stalled_handshake_leaves_the_server_asleep_and_can_go_on_or_be_left_at_a_stop", async (t) => {
    const { certificate, key } = newCertificate("only");
    const { server } = await startWith(t, `[tls]\ncertificate = ${certificate}\nkey = ${key}\n`);
    const trusted = readFileSync(certificate);
    /** A client behind a relay that has passed on only three bytes of its hello. */
    const stall = async () => {
        const relay = net.createServer().listen(0, "127.0.0.1");
        await once(relay, "listening");
        const socket = tls.connect({ host: "127.0.0.1", port: relay.address().port, ca: trusted });
        const [near] = await once(relay, "connection");
        const far = net.connect(Number(new URL(server.url).port), "127.0.0.1");
        relay.close();
        for (const each of [socket, near, far]) t.after(() => each.destroy());
        await once(near, "readable");
        await new Promise((resolve) => far.write(near.read(3), resolve));
        for (const each of [socket, near, far]) each.on("error", () => {});
        return { socket, goOn: () => near.pipe(far).pipe(near) };
    };
    const [slow] = [await stall(), await stall()];
    assert.match(await healthOver(await connectSecurely(t, server, trusted)), /200 OK/);

    const tasks = `/proc/${server.child.pid}/task`;
    const isAsleep = () => readdirSync(tasks).every((task) => !/\(muster-network\) R/.test(readFileSync(`${tasks}/${task}/stat`, "utf8")));
    for (let looks = 0; !isAsleep(); looks++) assert.ok(looks < 20_000, "a network thread never rests");

    slow.goOn();
    assert.match(await healthOver(slow.socket), /200 OK/);
    await server.stop();
});

test("handshake_that_is_given_up_garbled_or_too_slow_is_closed", async (t) => {
    const { certificate, key } = newCertificate("only");
    const { server } = await startWith(t, `[tls]\ncertificate = ${certificate}\nkey = ${key}\n[limits]\nrequest_time = 2s\n`);
    const check = async () => assert.match(await healthOver(await connectSecurely(t, server, readFileSync(certificate))), /200 OK/);
    const endings = [(socket) => socket.end(), (socket) => socket.resetAndDestroy(), (socket) => socket.write("\x00\x04junk"), () => {}];
    const stalled = Array.from({ length: 10 * endings.length }, () => net.connect(Number(new URL(server.url).port), "127.0.0.1"));
    const closed = stalled.map((socket) => new Promise((resolve) => socket.on("error", () => {}).on("close", resolve).resume()));
    await Promise.all(stalled.map((socket) => new Promise((resolve) => socket.write("\x16\x03\x01", resolve))));
    await check();
    for (const [i, socket] of stalled.entries()) endings[i % endings.length](socket);
    await Promise.all(closed);
    await check();
    await server.stop();
});
