import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab, startBrowser } from "./browser.js";
import { clockAt } from "./clock.js";
import { ok } from "./http.js";
import { HOUR, runProgram, startServer } from "./server.js";

const LEAP_DAY = Date.parse("2032-02-29T03:00:00Z");

test("shifted_clock_reaches_a_sanitized_server_and_the_children_of_a_shell", async (t) => {
    const env = clockAt(LEAP_DAY);
    const server = await startServer(t, { realTime: true, env });
    assert.match((await ok(server.get("/api/v1/population"))).as_of, /^2032-02-29T03:0/);
    const { stdout } = await runProgram("sh", ["-c", "date -u +%FT%H"], { env });
    assert.equal(stdout, "2032-02-29T03\n");
});

test("browser_has_the_clock_of_the_test_that_starts_it", async (t) => {
    const page = await openTab(await startBrowser(t));
    assert.ok(Math.abs((await page.evaluate("Date.now()")) - Date.now()) < HOUR);
});
