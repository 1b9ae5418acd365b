// Stopping another process as a hung machine would.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { eventually } from "./eventually.js";

/** One thread gets the signal and then stops the others, which on a busy machine go on for a while. SIGCONT undoes it. */
export function freeze(child) {
    child.kill("SIGSTOP");
    const tasks = `/proc/${child.pid}/task`;
    return eventually(() => readdirSync(tasks).forEach((task) => assert.match(readFileSync(`${tasks}/${task}/status`, "utf8"), /^State:\s+T/m)));
}
