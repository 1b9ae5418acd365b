import assert from "node:assert/strict";
import { test } from "node:test";
import { startStudio } from "../releases/studio.js";
import { adminOf } from "../rules/admin.js";
import { assertProblem, ok } from "../support/http.js";
import { DAY, START, addressOf, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { metricsOf } from "./operator.js";

test("metrics_are_for_admins_alone", async (t) => {
    const server = await startServer(t);
    assertProblem(await server.get("/metrics"), 401, "unauthorized");
    assertProblem(await server.get("/metrics", { token: await createToken(server, "game") }), 403, "forbidden");
    const reply = await server.get("/metrics", { token: await createToken(server, "admin") });
    assert.match(reply.headers["content-type"], /^text\/plain; version=0\.0\.4/);
});

test("metrics_count_what_happened_on_every_thread_and_no_path_makes_a_new_series", async (t) => {
    const server = await startServer(t, { settings: { "server.threads": 3 } });
    const rule = await (await adminOf(server)).rule("deny_address", addressOf(99));
    await Promise.all(Array.from({ length: 20 }, (_, n) => ok(server.register(n))));
    await ok(server.report(1, { Fern: 180, Moss: 20 }));
    await ok(server.report(2, { Fern: 1 }));
    await server.report(2, { Fern: 2 });
    await server.register(99);
    for (const path of ["/a", '/b"c', "/d"]) await server.get(path);

    const metrics = await metricsOf(server);
    const expected = {
        'muster_requests_total{operation="register_peer",status="200"}': 20,
        'muster_requests_total{operation="register_peer",status="403"}': 1,
        'muster_requests_total{operation="report_population",status="200"}': 2,
        'muster_requests_total{operation="none",status="404"}': 3,
        'muster_refusals_total{code="too_soon"}': 1,
        [`muster_rule_refusals_total{rule="${rule}",kind="deny_address"}`]: 1,
        muster_peers: 20,
        muster_reporting_peers: 2,
        muster_population: 201,
        muster_living_species: 2,
        muster_store_healthy: 1,
        process_start_time_seconds: START / 1000,
    };
    for (const [name, value] of Object.entries(expected)) assert.equal(metrics[name], value, name);
    for (const name of ["muster_connections", "muster_database_bytes", "muster_disk_free_bytes", "process_resident_memory_bytes"])
        assert.ok(metrics[name] > 0, name);
});

test("metrics_warn_90_days_before_an_offline_role_expires", async (t) => {
    const { server } = await startStudio(t);
    for (const role of ["targets", "root"]) {
        const read = async (name) => (await metricsOf(server))[`muster_release_role_${name}{role="${role}"}`];
        const { signed } = JSON.parse((await server.get(`/updates/metadata/1.${role}.json`)).text);
        const expires = Date.parse(signed.expires);
        assert.equal(await read("expiry_timestamp_seconds"), expires / 1000);
        await server.jump(expires - 91 * DAY - server.now);
        assert.equal(await read("expiring"), 0);
        await server.jump(2 * DAY);
        assert.equal(await read("expiring"), 1);
    }
});
