// What only Windows has: held files, batch files, names without case, and the system's proxy.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BEHIND_PROXY, startProxy } from "../../releases/fronts.js";
import { ENTRY, WINE_PROGRAM, game } from "../../releases/game.js";
import { Player, makeFolder, startStudio, succeeds } from "../../releases/studio.js";
import { scratch } from "../../support/places.js";
import { runProgram } from "../../support/server.js";

/** Opens a file as a virus scanner does, and returns a function that closes it. */
async function hold(t, path) {
    const scanner = spawn(WINE_PROGRAM, [`${makeFolder(game("hold", "say held", "wait"))}/${ENTRY}`, path]);
    t.after(() => scanner.stdin.end());
    assert.equal(String(await once(scanner.stdout, "data")), "held\n");
    return () => (scanner.stdin.end(), once(scanner, "close"));
}

test("update_waits_for_a_file_that_a_virus_scanner_holds", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const player = await studio.player();
    await studio.publish("1.1");
    const release = await hold(t, `${player.folder}/launch.conf`);
    let ended = false;
    const update = player.update().finally(() => (ended = true));
    // The version's folder is put in place just before launch.conf is replaced.
    while (!ended && !existsSync(`${player.folder}/versions/1.1`)) await sleep(10);
    await sleep(200);
    assert.deepEqual([ended, player.current()], [false, `${player.folder}/versions/1.0`]);
    await release();
    await succeeds(update);
    assert.equal(await player.plays(), "1.1");
});

test("batch_file_that_starts_the_game_and_exits_is_followed_to_the_games_end", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", { ...game("await ../../go", "save ../../played"), "play.bat": `@start ${ENTRY}\r\n@echo started\r\n` }, { entry: "play.bat" });
    const player = await studio.player({ folder: `${scratch()}/Zoë 王/my game` });
    const running = player.start(t);
    assert.equal(await running.line(), "started");
    const exited = once(running.child, "exit");
    for (const version of ["1.1", "1.2"]) {
        await studio.publish(version);
        await succeeds(player.update());
    }
    assert.deepEqual([running.child.exitCode, player.versions()], [null, ["1.0", "1.1", "1.2"]]);
    writeFileSync(`${player.folder}/go`, "");
    assert.deepEqual([await exited, existsSync(`${player.folder}/played`)], [[0, null], true]);
});

test("players_file_whose_name_a_release_takes_in_another_case_is_set_aside", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const player = await studio.player();
    await studio.publish("1.1", { "keys.cfg": "theirs", "zoë.cfg": "theirs", "maps/first": "theirs" });
    mkdirSync(`${player.current()}/Maps`);
    for (const name of ["Keys.CFG", "ZOË.cfg", "Maps/mine"]) writeFileSync(`${player.current()}/${name}`, "mine");
    await succeeds(player.update());
    const read = (folder, ...names) => names.map((name) => readFileSync(`${folder}/${name}`, "utf8"));
    assert.deepEqual(read(player.current(), "keys.cfg", "zoë.cfg", "maps/mine"), ["theirs", "theirs", "mine"]);
    assert.deepEqual(read(`${player.folder}/set-aside/1.0`, "Keys.CFG", "ZOË.cfg"), ["mine", "mine"]);
});

test("systems_proxy_is_used_but_not_for_loopback", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const proxy = await startProxy(t, studio.server.url);
    const key = "HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Internet Settings\\Connections";
    const registry = (verb, ...words) => succeeds(runProgram(WINE_PROGRAM, ["reg", verb, key, "/v", "DefaultConnectionSettings", "/f", ...words]));
    // A version, a counter, the flags for "use a proxy", and then three strings after their lengths.
    const address = Buffer.from(`http=${new URL(proxy.url).host}`);
    const settings = Buffer.concat([Buffer.from(Uint32Array.of(0x46, 0, 3, address.length).buffer), address, Buffer.alloc(40)]);
    await registry("add", "/t", "REG_BINARY", "/d", settings.toString("hex"));
    t.after(() => registry("delete"));
    const env = { http_proxy: undefined, HTTP_PROXY: undefined, all_proxy: undefined, ALL_PROXY: undefined };
    await succeeds(new Player({ env }).install(studio.server.url, studio.root));
    assert.deepEqual(proxy.seen, []);
    await succeeds(new Player({ env }).install(BEHIND_PROXY, studio.root));
    assert.ok(proxy.seen[0].url.startsWith(`${BEHIND_PROXY}/`));
});
