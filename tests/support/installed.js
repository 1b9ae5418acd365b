// What any installed Muster must do, whichever way it was installed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { createInterface } from "node:readline";
import { ALDARIAN, pngSize } from "./armorial.js";
import { call, ok } from "./http.js";
import { scratch } from "./places.js";
import { idOf, runProgram } from "./server.js";

/** The output of a program that must succeed. It does not inherit the flags of the make that runs the tests. */
export async function succeed(program, args, options) {
    const { status, stdout, stderr } = await runProgram(program, args, { ...options, env: { MAKEFLAGS: "", MAKELEVEL: "" } });
    assert.equal(status, 0, `${program} ${args.join(" ")}: ${stdout.slice(-2000)}${stderr}`);
    return stdout;
}

/** The relative path of each file below `folder`. */
export const filesIn = (folder) =>
    readdirSync(folder).flatMap((name) =>
        statSync(`${folder}/${name}`).isDirectory() ? filesIn(`${folder}/${name}`).map((inner) => `${name}/${inner}`) : name,
    );

/** Run from an empty folder, it serves the portal, a registration and a PNG bar. */
export async function assertServes(program, settingsFile) {
    const cwd = scratch();
    const token = (await succeed(program, ["token", "create", "--role", "game"], { cwd })).trim();
    const child = spawn(program, ["serve", "--config", settingsFile, "--listen", "127.0.0.1:0"], { cwd });
    const ended = once(child, "close");
    let log = "";
    child.stderr.on("data", (text) => (log += text));
    try {
        const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
        assert.ok(line, log);
        const url = line.replace("listening on ", "");

        const portal = await call(url, "GET", "/");
        assert.match(portal.text, /<title>[^<]*Muster/);
        const style = await call(url, "GET", portal.text.match(/href="([^"]*\.css[^"]*)"/)[1]);
        assert.deepEqual([style.status, /css/.test(style.headers["content-type"])], [200, true]);

        await ok(call(url, "POST", "/api/v1/peers", { body: { id: idOf(1), version: "1.4.0", port: 50000 } }));
        assert.equal((await ok(call(url, "GET", "/api/v1/peers/count"))).count, 1);

        await ok(call(url, "PUT", "/api/v1/behaviours/idle", { token, body: "return {}" })); // it needs muster-worker
        await ok(call(url, "PUT", "/api/v1/characters/1", { token, body: { name: "Aldarian", properties: ALDARIAN } }));
        assert.deepEqual(pngSize((await call(url, "GET", "/armorial/bars/Aldarian.png?size=small")).bytes), [250, 68]);
    } finally {
        child.kill("SIGTERM");
        await ended;
    }
    assert.deepEqual(await ended, [0, null], log);
}
