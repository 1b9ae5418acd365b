// Runs real programs at a chosen date, by way of shifted_clock.c. The machine's clock is not set.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { built } from "./places.js";

const LIBRARY = built("shifted_clock.so", { release: true });

/**
 * Environment variables under which a program's wall clock shows `time` now, and runs on from
 * there. Programs that are given the same result share one clock.
 */
export function clockAt(time) {
    assert.ok(existsSync(LIBRARY), `${LIBRARY} is missing: run make test`);
    // This process may itself run on a shifted clock.
    const machineTime = Date.now() - Number(process.env.SHIFTED_CLOCK_MS ?? 0);
    return { LD_PRELOAD: LIBRARY, SHIFTED_CLOCK_MS: String(time - machineTime) };
}
