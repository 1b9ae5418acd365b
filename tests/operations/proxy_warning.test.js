import assert from "node:assert/strict";
import test from "node:test";
import { adminOf } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { DAY, startServer } from "../support/server.js";

/** Returns a function that gives the proxies that Health names. */
async function proxiesOf(server) {
    const admin = await adminOf(server);
    return async () =>
        (await admin.get("health")).warnings.filter((text) => text.includes("server.trusted_proxies")).map((text) => text.match(/ at (\S+),/)[1]);
}

test("health_names_a_proxy_that_is_not_trusted_for_a_day", async (t) => {
    const server = await startServer(t, { settings: { "server.trusted_proxies": undefined } });
    const proxies = await proxiesOf(server);
    for (const headers of [{ "X-Forwarded-For": "203.0.113.9" }, { "X-Real-IP": "203.0.113.9" }, { Forwarded: "for=203.0.113.9" }]) {
        assert.deepEqual(await proxies(), []);
        await ok(server.get("/api/v1/peers/count", { headers }));
        assert.deepEqual(await proxies(), ["127.0.0.1"]);
        await server.stall(DAY);
    }
});

test("health_names_a_second_proxy_but_no_trusted_one", async (t) => {
    const server = await startServer(t);
    const proxies = await proxiesOf(server);
    for (const from of ["203.0.113.9", "192.168.1.20", "127.0.0.1", "192.168.1.20, 127.0.0.1"]) await ok(server.register(1, { from }));
    assert.deepEqual(await proxies(), []);
    await ok(server.register(1, { from: "203.0.113.9, 172.17.0.1" }));
    assert.deepEqual(await proxies(), ["172.17.0.1"]);
});

test("public_proxy_is_named_only_if_most_requests_come_through_it", async (t) => {
    const server = await startServer(t);
    const proxies = await proxiesOf(server);
    const call = (from) => ok(server.get("/api/v1/peers/count", { from }));
    for (let n = 0; n < 110; n++) for (const from of ["203.0.113.9, 198.51.100.1", "203.0.113.10"]) await call(from);
    assert.deepEqual(await proxies(), []);
    for (let n = 0; n < 110; n++) await call("203.0.113.9, 198.51.100.1");
    assert.deepEqual(await proxies(), ["198.51.100.1"]);
});
