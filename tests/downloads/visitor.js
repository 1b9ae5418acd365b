// A new player's way from the studio's link to the running game.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { openTab, startBrowser, visit } from "../support/browser.js";

/** Opens the link in Chromium and clicks the large button. Returns the file's `name` and `bytes`. */
export async function clickDownload(t, link, userAgent) {
    const page = await openTab(await startBrowser(t), { userAgent, ignoreHTTPSErrors: true });
    await visit(page, link);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: /Download for/ }).click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** Runs a command until the example game has registered, and returns the output. `stop` ends it. */
export async function playMeadow([program, ...args], env, stop) {
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    const ended = once(child, "close");
    const lines = [];
    for await (const line of createInterface(child.stdout)) if (lines.push(line) && / playing$|^cannot/.test(line)) break;
    child.stdout.resume();
    await stop(child);
    await ended;
    assert.match(lines.at(-1), /^\d+ playing$/);
    return lines.join("\n");
}
