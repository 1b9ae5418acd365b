import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf } from "../rules/admin.js";
import { assertProblem, ok } from "../support/http.js";
import { DAY, HOUR, startServer } from "../support/server.js";

test("messages_are_set_one_at_a_time_and_outlast_a_restart", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    assert.deepEqual(await ok(server.get("/api/v1/messages")), { welcome: "Welcome to Muster!", message_of_the_day: "" });
    await ok(admin.call("PUT", "messages", { welcome: "Hello" }));
    await ok(admin.call("PUT", "messages", { message_of_the_day: "Rain" }));
    assertProblem(await admin.call("PUT", "messages", { motd: "Sun" }), 400, "invalid_field", { detail: /message_of_the_day/ });
    await server.restart();
    assert.deepEqual(await ok(server.get("/api/v1/messages")), { welcome: "Hello", message_of_the_day: "Rain" });
});

test("crashes_that_differ_only_in_numbers_and_deep_frames_are_one_cause", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    const crash = (version, log) => ok(server.post("/api/v1/crashes", { version, log, email: "a@example.org" }));
    await crash("1.0", "Fault at 0x7ffe12\n at Tick:41\n at Run\n at Main");
    await crash("1.0", "Fault at 0x7ffe12\n at Paint:41\n at Run");
    await crash("1.1", "\r\nFault at 0xABC\r\n   at Tick:45\r\n   at Run\r\n   at Other");
    const { crashes } = await admin.get("crashes");
    assert.deepEqual(crashes.map(({ title, count, version, versions }) => [title, count, version, versions]), [
        ["Fault at 0xABC", 2, "1.1", 2],
        ["Fault at 0x7ffe12", 1, "1.0", 1],
    ]);
    const first = await admin.get(`crashes/reports?cause=${crashes[0].cause}&limit=1`);
    const second = await admin.get(`crashes/reports?cause=${crashes[0].cause}&limit=1&cursor=${first.next}`);
    assert.deepEqual([first.reports[0].id, second.reports[0].id, second.reports[0].email, second.next], [3, 1, "a@example.org", null]);
});

test("feedback_is_limited_in_size_rate_and_age", async (t) => {
    const server = await startServer(t, { settings: { "feedback.max_per_hour": 4, "feedback.keep_bytes": "40K" } });
    const admin = await adminOf(server);
    const bug = (title, from) => server.post("/api/v1/bugs", { title, description: "€".repeat(9000) }, { from });
    for (const title of "ABCD") await ok(bug(title));
    assertProblem(await bug("E"), 429, "rate_limited", { detail: /feedback.max_per_hour/ });
    assertProblem(await server.post("/api/v1/usage", { minutes: -5 }), 400, "invalid_field", { field: "minutes" });
    await ok(server.post("/api/v1/usage", { minutes: 5 }));
    await ok(bug("F", "192.0.2.1"));
    await server.stall(HOUR);
    await ok(bug("G"));
    const { bugs } = await admin.get("bugs");
    assert.deepEqual([bugs.map(({ title }) => title).join(""), bugs[0].description], ["GFD", "€".repeat(5333)]);
    assert.equal((await admin.get("usage")).usage.length, 1);
    await server.stall(30 * DAY - HOUR / 2);
    assert.deepEqual([(await admin.get("bugs")).bugs.length, (await admin.get("usage")).usage], [1, []]);
});

test("flood_of_reports_pushes_out_only_its_own", async (t) => {
    const server = await startServer(t, { settings: { "feedback.keep_bytes": "100K" } });
    const admin = await adminOf(server);
    const crash = (log, from) => ok(server.post("/api/v1/crashes", { log }, { from }));
    for (let n = 1; n <= 3; n++) await crash(`honest ${n}\n${"x".repeat(3000)}`, `192.0.2.${n}`);
    for (let n = 0; n < 30; n++) await crash(`flood\n${"x".repeat(16000)}`, `2001:db8:0:${n}::1`);
    await server.restart();
    for (let n = 4; n <= 9; n++) await crash(`honest ${n}\n${"x".repeat(3000)}`, `192.0.2.${n}`);
    const logs = (await admin.get("crashes/reports")).reports.map(({ log }) => log);
    assert.equal(logs.filter((log) => log.startsWith("honest")).length, 9);
    assert.ok(logs.join("").length < 102400 + 16500);
});

test("rate_of_reports_covers_an_ipv6_range_and_follows_a_rule", async (t) => {
    const server = await startServer(t, { settings: { "feedback.max_per_hour": 1 } });
    const admin = await adminOf(server);
    await admin.rule("max_peers", 96, { scope: "address:203.0.113.0/24" });
    const usage = (from) => server.post("/api/v1/usage", { minutes: 5 }, { from });
    for (const [nth, allowed] of [[() => "203.0.113.9", 3], [(n) => `2001:db8:0:${n}::1`, 8], [() => "2001:db8:1::1", 1]]) {
        for (let n = 0; n < allowed; n++) await ok(usage(nth(n)));
        assertProblem(await usage(nth(allowed)), 429, "rate_limited", { detail: /feedback\.max_per_hour/ });
    }
    assert.equal((await admin.get("usage")).usage.length, 12);
});

test("shared_address_with_a_rule_keeps_more_reports_than_one_without", async (t) => {
    const server = await startServer(t, { settings: { "feedback.keep_bytes": "60K" } });
    const admin = await adminOf(server);
    await admin.rule("max_peers", 500, { scope: "address:203.0.113.0/24" });
    const bug = (title, from) => ok(server.post("/api/v1/bugs", { title, description: "x".repeat(2000) }, { from }));
    for (let n = 0; n < 20; n++) await bug("campus", "203.0.113.9");
    for (let n = 0; n < 30; n++) await bug("flood", "192.0.2.1");
    assert.equal((await admin.get("bugs")).bugs.filter(({ title }) => title === "campus").length, 20);
});
