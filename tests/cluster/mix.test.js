// Three servers under a random mix of writes, beside one SQLite server that gets them in order.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { ok } from "../support/http.js";
import { SOAK } from "../support/places.js";
import { freePort } from "../support/ports.js";
import { rowsOf, startPostgres } from "../support/postgres.js";
import { seeded } from "../support/random.js";
import { startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { agreed, eventually, startCutter, startServers } from "./cluster.js";
import { committedKeys, startTrace, stateOf, writeOf } from "./mix.js";

const CLIENTS = 6;
const A_REPORT = Buffer.from([255, 255, 198, 18]); // how its address starts
const settings = { "census.min_gap": 0, "census.interval": "2s", "census.stale_after": "2h", "species.min_gap": 0, "species.max_per_day": 0 };
const options = { realTime: true, release: SOAK, settings };
const tokensOf = async (server) => ({ admin: await createToken(server, "admin"), game: await createToken(server, "game") });

/** The servers' URL names two hosts, of which one is the primary. */
async function startCluster(t) {
    const cluster = { primary: await startPostgres(), sparePort: await freePort() };
    cluster.primary.createDatabase();
    cluster.cutters = new Map();
    for (const port of [cluster.primary.port, cluster.sparePort]) cluster.cutters.set(port, await startCutter(t, port));
    cluster.cutters.get(cluster.sparePort).refuse();
    cluster.url = `postgresql://muster@${[...cluster.cutters.values()].map(({ port }) => `127.0.0.1:${port}`)}/game1`;
    cluster.servers = await startServers(t, cluster.url, 3, options);
    cluster.tokens = await tokensOf(cluster.servers[0]);
    startTrace(cluster.primary.url("game1"));
    return cluster;
}

const FAULTS = {
    async kill(cluster, server) {
        await server.kill();
        await server.launch();
    },
    async freeze(cluster, { child }, random) {
        child.kill("SIGSTOP");
        await pause(random() < 0.3 ? 2800 : 300); // the first is long enough to lose the lock
        child.kill("SIGCONT");
    },
    cutBeforeCommit: ({ cutters, primary }) => cutters.get(primary.port).cut("before", A_REPORT),
    cutAfterCommit: ({ cutters, primary }) => cutters.get(primary.port).cut("after", A_REPORT),
    async restartPostgres({ primary }, server, random) {
        await primary.stop({ crash: random() < 0.5 });
        await primary.start();
    },
    async promoteStandby(cluster) {
        const old = cluster.primary;
        const standby = await old.addStandby({ port: cluster.sparePort });
        await eventually(() => assert.equal(old.sql("SELECT sync_state, state FROM pg_stat_replication"), "sync\tstreaming"));
        // Once this commit is on the standby, so is all from before it was synchronous.
        old.sql("SELECT pg_logical_emit_message(true, 'test', '')");
        await pause(200);
        await old.stop({ crash: true });
        cluster.cutters.get(old.port).refuse();
        await cluster.cutters.get(standby.port).listen();
        standby.promote();
        Object.assign(cluster, { primary: standby, sparePort: old.port });
        old.remove();
    },
};

/** Sends writes until `isOver(count)`. A third of them go to two servers at once. */
async function sendMix({ servers, tokens }, random, isOver) {
    const sent = [];
    const client = async () => {
        while (!isOver(sent.length)) {
            const write = writeOf(random, sent.length + 1);
            const [first, record] = [random.below(3), { ...write }];
            sent.push(record);
            const targets = random() < 1 / 3 ? [first, (first + 1) % 3] : [first];
            record.statuses = await Promise.all(targets.map((i) => write.send(servers[i], tokens).then(({ status }) => status, () => "no reply")));
            if (SOAK || record.statuses.some((status) => !(status < 500))) await pause(50);
        }
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    return sent;
}

function assertLogHasWhatWasAcknowledged(sent, keys) {
    const counts = new Map();
    for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
    const allowed = new Map();
    for (const { key, statuses, once, mayBeIdle } of sent) {
        assert.ok(!statuses.includes(500) && !statuses.includes(400), `${key}: ${statuses}`);
        if (statuses.some((status) => status < 300) && !mayBeIdle) assert.ok(counts.has(key), `${key} was acknowledged, and is lost`);
        const possible = statuses.filter((status) => status < 300 || status === "no reply").length;
        allowed.set(key, (allowed.get(key) ?? 0) + (once && !key.startsWith("end") ? Math.min(possible, 1) : possible));
    }
    for (const [key, count] of counts) assert.ok(count <= allowed.get(key), `${key} was stored ${count} times, and acknowledged ${allowed.get(key)}`);
}

async function assertAllAgree(t, cluster, sent) {
    const { tokens, primary } = cluster;
    const keys = committedKeys(primary.url("game1"));
    assertLogHasWhatWasAcknowledged(sent, keys);

    const reference = await startServer(t, { ...options, database: null });
    const referenceTokens = await tokensOf(reference);
    const byKey = new Map(sent.map((write) => [write.key, write]));
    for (const key of keys) await ok(byKey.get(key).send(reference, referenceTokens));
    const expected = await stateOf(reference, referenceTokens);
    assert.ok(expected["population?limit=100"][1].species.length > 10);
    assert.deepEqual(new Set(Object.values(expected).map(([status]) => status)), new Set([200]));

    const servers = [...cluster.servers, await startServer(t, { ...options, database: cluster.url })];
    for (const server of servers) await eventually(async () => assert.deepEqual(await stateOf(server, tokens), expected));
    await eventually(() => assert.notDeepEqual(rowsOf(primary.url("game1"), "SELECT 1 FROM samples LIMIT 1"), []));
    await eventually(() => agreed(servers, "/api/v1/population/history?step=2", { token: tokens.admin }));
    const [{ samples, periods }] = rowsOf(primary.url("game1"), "SELECT count(*) AS samples, count(DISTINCT at) AS periods FROM samples");
    assert.ok(samples > 0 && samples === periods, `${samples} samples of ${periods} periods`);
    const count = (status) => sent.filter(({ statuses }) => statuses.includes(status)).length;
    t.diagnostic(`figure: ${sent.length} writes, ${keys.length} in the log, ${count(503)} got 503, ${count("no reply")} no reply, ${samples} samples`);
    await Promise.all(servers.map((server) => server.stop()));
}

test("three_servers_and_a_fresh_one_answer_as_sqlite_does_after_the_same_writes", async (t) => {
    const cluster = await startCluster(t);
    t.after(() => cluster.primary.stop());
    const sent = await sendMix(cluster, seeded(18), (count) => count >= (SOAK ? 2000 : 500));
    assert.deepEqual(sent.filter(({ statuses }) => statuses.some((status) => !(status < 500))), []);
    await assertAllAgree(t, cluster, sent);
});

test("they_still_do_after_faults", async (t) => {
    const cluster = await startCluster(t);
    t.after(() => cluster.primary.stop());
    const [random, kinds] = [seeded(200), Object.values(FAULTS)];
    let isOver = false;
    const sending = sendMix(cluster, seeded(81), () => isOver);
    try {
        for (let i = 0; i < (SOAK ? 200 : kinds.length); i++) {
            await kinds[i < kinds.length ? i : random.below(kinds.length)](cluster, cluster.servers[random.below(3)], random);
            await pause(random.below(400));
        }
    } finally {
        isOver = true;
    }
    const sent = await sending;
    for (const server of cluster.servers) await eventually(() => ok(server.get("/healthz")));
    await assertAllAgree(t, cluster, sent);
});
