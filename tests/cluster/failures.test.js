// Each part of a cluster failing, or being restarted, on its own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { noise } from "../releases/chunks.js";
import { Studio, sha256, succeeds } from "../releases/studio.js";
import { signIn } from "../support/console.js";
import { assertProblem, ok } from "../support/http.js";
import { freePort } from "../support/ports.js";
import { postgresProgram, psql } from "../support/postgres.js";
import { addressOf, idOf, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { catchUp, eventually, sharedPostgres, startBalancer, startCutter, startServers } from "./cluster.js";

const postgres = await sharedPostgres();

async function startBehindCutter(t, options) {
    const [database, cutter] = [postgres.createDatabase(), await startCutter(t, postgres.port)];
    const server = await startServer(t, { database: database.replace(postgres.port, cutter.port), ...options });
    await ok(server.report(9, { Fern: 100 }));
    return { database, cutter, server };
}

const SENDER = Buffer.from(addressOf(1).split("."));

test("commit_whose_connection_breaks_is_answered_by_what_became_of_it", async (t) => {
    const { cutter, server } = await startBehindCutter(t);
    const [refused] = await Promise.all([server.report(1, { Fern: 1, Moss: 1 }), cutter.cut("before", SENDER)]);
    assertProblem(refused, 503, "unavailable");
    assert.deepEqual(await server.totals(), { Fern: 100 });
    const [receipt] = await Promise.all([ok(server.report(1, { Fern: 2, Moss: 2 })), cutter.cut("after", SENDER)]);
    assert.equal(receipt.duplicate, false);
    assert.deepEqual(await server.totals(), { Fern: 102, Moss: 2 });
});

test("commit_whose_outcome_cannot_be_learned_gets_no_reply_and_the_server_goes_on_serving", async (t) => {
    const { cutter, server } = await startBehindCutter(t);
    const report = () => server.report(1, { Moss: 2 }, { tick: 7 });
    await Promise.all([assert.rejects(report(), { code: "ECONNRESET" }), cutter.cut("after", SENDER, true)]);
    cutter.disconnect();
    assertProblem(await server.report(2, { Fern: 1 }), 503, "unavailable", { detail: /^the server cannot store data$/ });
    await ok(server.register(3));
    const statuses = {};
    for (const path of ["/healthz", "/readyz", "/", "/species", "/api/v1/population", "/api/v1/peers/count"]) statuses[path] = (await server.get(path)).status;
    assert.deepEqual(statuses, { "/healthz": 503, "/readyz": 200, "/": 200, "/species": 200, "/api/v1/population": 200, "/api/v1/peers/count": 200 });
    assert.match((await server.get("/species")).text, /cannot be read just now[^]*Fern/);

    cutter.isDown = false;
    await eventually(() => ok(server.get("/healthz")));
    assert.doesNotMatch((await server.get("/species")).text, /cannot be read just now/);
    assert.equal((await ok(report())).duplicate, true);
    assert.deepEqual(await server.totals(), { Fern: 100, Moss: 2 });
});

test("server_that_has_read_nothing_before_an_outage_says_what_it_lacks_and_does_not_keep_that_page", async (t) => {
    const { cutter, server } = await startBehindCutter(t, { at: Date.now() });
    const other = await startServer(t, { database: server.database, at: server.now });
    const studio = new Studio({ server: other, token: await createToken(other, "publisher") });
    await succeeds(studio.keysCommand("init"));
    await studio.publish("1.0");
    await other.stop();
    await catchUp([server]);
    cutter.isDown = true;
    cutter.disconnect();
    assert.deepEqual(await server.totals(), { Fern: 100 });
    const { text } = await server.get("/downloads");
    assert.match(text, /cannot be read just now/);
    assert.doesNotMatch(text, /Nothing to download/);
    cutter.isDown = false;
    assert.match((await server.get("/downloads")).text, /test-x64\.zip/);
});

test("silent_holder_of_the_write_lock_loses_it", async (t) => {
    const database = postgres.createDatabase();
    const server = await startServer(t, { database });
    await ok(server.report(1, { Fern: 1 }));
    const holder = spawn(postgresProgram("psql"), ["-XqAt", database]);
    holder.stdin.write("BEGIN; SELECT take_write_lock(); UPDATE messages SET welcome = 'never' RETURNING 'held';\n");
    for (let text = ""; !text.includes("held"); ) text += await once(holder.stdout, "data");
    await ok(server.report(2, { Fern: 2 }));
    holder.stdin.end("COMMIT;\n");
    await once(holder, "close");
    assert.equal(psql(database, "SELECT welcome FROM messages"), "");
});

for (const [name, statement] of [
    ["has_fallen_behind_the_kept_log", "DELETE FROM change_log WHERE position < (SELECT max(position) FROM change_log)"],
    ["saw_an_entry_that_the_database_does_not_have", "UPDATE change_log SET id = id / 2"],
])
    test(`server_that_${name}_loads_afresh_on_the_same_port`, async (t) => {
        const { database, cutter, server } = await startBehindCutter(t, { realTime: true });
        cutter.isDown = true;
        cutter.disconnect();
        const other = await startServer(t, { database, realTime: true });
        await ok(other.report(2, { Moss: 5 }));
        await other.stop();
        psql(database, statement);
        cutter.isDown = false;
        await eventually(async () => assert.deepEqual(await server.totals(), { Fern: 100, Moss: 5 }));
        assert.match(server.log, /loading afresh/);
        await ok(server.report(3, { Moss: 1 }));
    });

test("old_entries_leave_the_log", async (t) => {
    const database = postgres.createDatabase();
    const server = await startServer(t, { database });
    for (const peer of [1, 2, 3]) await ok(server.report(peer, { Fern: 1 }));
    await server.stop();
    psql(database, "UPDATE change_log SET written = written - interval '11 minutes'");
    await server.launch();
    await ok(server.report(4, { Fern: 1 }));
    assert.equal(psql(database, "SELECT count(*) FROM change_log WHERE written < now() - interval '10 minutes'"), "1");
});

test("restarting_the_servers_one_by_one_under_load_fails_no_request", async (t) => {
    const database = postgres.createDatabase();
    const settings = { "server.drain_time": "5s", "census.min_gap": 0, "peers.max_per_address": 0 };
    const servers = [];
    for (let i = 0; i < 3; i++) servers.push(...(await startServers(t, database, 1, { realTime: true, settings, listen: `127.0.0.1:${await freePort()}` })));
    const balancer = await startBalancer(t, servers);
    const studio = new Studio({ server: balancer, token: await createToken(servers[0], "publisher") });
    const file = noise(1_000_000);
    await succeeds(studio.keysCommand("init"));
    await studio.publish("1.0", { file });
    const session = await signIn(balancer, await createToken(servers[0], "admin"));

    const calls = [
        (n) => balancer.post("/api/v1/peers", { id: idOf(n), version: "1.4.0", port: 1024 + (n % 60000) }, { from: addressOf(n) }),
        (n) => balancer.post("/api/v1/reports", { peer: idOf(n), version: "1.4.0", tick: 1, species: [{ name: "Fern", population: 1 }] }, { from: addressOf(n) }),
        (n) => balancer.post("/api/v1/usage", { minutes: 1 }, { from: addressOf(n) }),
        () => balancer.get("/admin/rules", session),
        async () => {
            const reply = await balancer.get(`/updates/files/${sha256(file)}`);
            return reply.bytes.equals(file) ? reply : { status: `${reply.status} with other bytes` };
        },
    ];
    const [counts, failures] = [calls.map(() => 0), []];
    let isOver = false;
    const clients = calls.map(async (send, i) => {
        while (!isOver) {
            const { status, text } = await send(++counts[i]).catch((error) => ({ status: error.code }));
            if (!(status < 300)) failures.push([i, status, text?.slice(0, 200)]);
        }
    });
    for (const [i, server] of servers.entries()) {
        const stopping = server.stop();
        await eventually(async () => assert.equal((await server.get("/readyz")).status, 503));
        await stopping;
        const before = balancer.log.length;
        await server.launch();
        await eventually(() => assert.match(balancer.log.slice(before), new RegExp(`s${i} is UP`)));
    }
    isOver = true;
    await Promise.all(clients);
    assert.deepEqual(failures, []);
    for (const server of servers) await eventually(async () => assert.deepEqual([await server.count(), await server.totals()], [counts[0], { Fern: counts[1] }]));
    t.diagnostic(`figure: ${counts.reduce((a, b) => a + b)} requests during three restarts, none failed`);
    await Promise.all(servers.map((server) => server.stop()));
});
