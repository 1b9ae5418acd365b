import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { built, scratch } from "../support/places.js";

test("demo_needs_no_checkout_and_logs_in_the_format_that_is_set", async () => {
    const cwd = scratch();
    const words = ["demo", "--listen", "127.0.0.1:0", "--peers", "2", "--history", "1h", "--set", "log.format=json", "--set", "log.level=debug"];
    const child = spawn(built("muster"), words, { cwd });
    const [ended, log] = [once(child, "close"), child.stderr.toArray()];
    await Promise.race([once(child.stdout, "data"), ended]);
    child.kill("SIGTERM");
    assert.deepEqual(await ended, [0, null]);
    assert.deepEqual(readdirSync(cwd), ["demo-data"]);
    assert.match((await log).join(""), /^\{.*"level"/m);
});
