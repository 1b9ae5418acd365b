import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";
import { WINE, game, linuxOnly } from "./game.js";
import { Player, describe, fails, makeFolder, script, startStudio, succeeds } from "./studio.js";

/** However slow the machine is, a game then ends within its trial and before the first check. */
const PATIENT = "trial = 1h\nfirst_check = 1h";

/** Prints its data file at its start and for each line of input. */
const lasting = (version) => ({ ...game("show data", "serve data"), data: `${version}\n` });

test("three_updates_keep_two_versions_and_a_crashing_fourth_is_rolled_back", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const player = await studio.player();
    player.set(PATIENT);
    for (const version of ["1.1", "1.2"]) {
        await studio.publish(version);
        await succeeds(player.update());
    }
    assert.deepEqual([await player.plays(), player.versions()], ["1.2", ["1.1", "1.2"]]);
    assert.equal(readFileSync(`${player.folder}/launch.conf`, "utf8"), `version = 1.2\nentry = game${WINE ? ".exe" : ""}\n`);

    rmSync(`${player.folder}/versions/1.2`, { recursive: true });
    assert.equal(await player.plays(), "1.1");
    assert.equal(await player.plays(), "1.2");

    await studio.publish("1.3", game("crash"));
    await succeeds(player.update());
    const crashes = [await player.run(), await player.run()];
    assert.deepEqual(crashes.map(({ stderr }) => /rolled back/.test(stderr)), [false, true]);
    // Wine exits with the last byte of the exception's code.
    for (const { signal, status } of crashes) assert.equal(signal ?? status, WINE ? 5 : "SIGSEGV");
    assert.match(await succeeds(player.update()), /1\.3 was rolled back here/);
    assert.equal(await player.plays(), "1.2");

    await studio.publish("1.4");
    await succeeds(player.update());
    assert.deepEqual([await player.plays(), player.versions()], ["1.4", ["1.2", "1.4"]]);
    await succeeds(player.launcher("rollback"));
    await succeeds(player.update());
    await fails(player.launcher("rollback"), /no version before 1\.2/);
    assert.equal(await player.plays(), "1.2");

    rmSync(`${player.folder}/versions/1.2`, { recursive: true });
    await fails(player.update(), /1\.4 was rolled back here.*verify.*Nothing was installed/);
    await succeeds(player.launcher("verify"));
    assert.equal(await player.plays(), "1.2");
});

test("last_version_that_ran_well_is_kept_until_a_newer_one_has", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const player = await studio.player();
    player.set(PATIENT);
    const updateTo = async (version, files) => (await studio.publish(version, files), succeeds(player.update()));
    assert.equal(await player.plays(), "1.0");
    for (const version of ["1.1", "1.2", "1.3"]) await updateTo(version, game("exit 3"));
    assert.deepEqual(player.versions(), ["1.0", "1.2", "1.3"]);
    for (let i = 0; i < 4; i++) assert.equal((await player.run()).status, 3);
    assert.equal(await player.plays(), "1.0");

    for (const version of ["1.4", "1.5"]) await updateTo(version);
    assert.deepEqual(player.versions(), ["1.0", "1.4", "1.5"]);
    assert.deepEqual([await player.plays(), player.versions()], ["1.5", ["1.4", "1.5"]]);
});

test("failing_game_with_nothing_to_go_back_to_is_mended_by_the_next_release", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", game("exit 3"));
    const player = await studio.player();
    player.set(PATIENT);
    for (let i = 0; i < 2; i++) assert.equal((await player.run()).status, 3);
    await studio.publish("1.1");
    const { status, stderr } = await player.run();
    assert.deepEqual([status, stderr], [3, "muster-launcher: version 1.1 is ready for the next start\n"]);
    assert.equal(await player.plays(), "1.1");
});

test("old_version_that_cannot_be_deleted_stops_neither_updates_nor_other_deletions", linuxOnly("modes"), async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", { "cache/shaders": null });
    const player = await studio.player();
    chmodSync(`${player.folder}/current/cache`, 0o555);
    const asOrdinaryUser = process.getuid() === 0 ? ["--bounding-set=-dac_override", "--inh-caps=-dac_override"] : [];
    const results = [];
    for (const version of ["1.1", "1.2", "1.3"]) {
        await studio.publish(version);
        results.push(await runProgram("setpriv", [...asOrdinaryUser, player.program, ...player.words("update")]));
    }
    const trash = `${player.folder}/.launcher/trash`;
    chmodSync(`${trash}/1.0/cache`, 0o755);
    assert.deepEqual(results.map(({ status }) => status), [0, 0, 0]);
    assert.match(results[2].stderr, /cannot remove .*trash\/1\.0: Permission denied/);
    assert.deepEqual([player.versions(), readdirSync(trash)], [["1.2", "1.3"], ["1.0"]]);
});

test("install_is_the_published_folder_and_verify_repairs_it", linuxOnly("modes or links"), async (t) => {
    const studio = await startStudio(t);
    const folder = makeFolder({
        game: script("./tools/helper"),
        "tools/helper": script("echo helped"),
        "lib/libgame.so.1": "library",
        "lib/libgame.so": { link: "libgame.so.1" },
        "tools/lib": { link: "../lib" },
        'odd "name" #1?%41 月.txt': "library",
        ".hidden": "",
        "empty/folder": null,
    });
    chmodSync(`${folder}/game`, 0o644);
    await succeeds(studio.publishFolder("1.0", folder));
    chmodSync(`${folder}/game`, 0o755);
    const player = await studio.player();
    const installed = `${player.folder}/versions/1.0`;
    assert.deepEqual([describe(installed), await player.plays()], [describe(folder), "helped"]);
    await fails(player.install(studio.server.url, studio.root), /already installed/);

    const elsewhere = scratch();
    writeFileSync(`${installed}/game`, script("./tools/hELPer"));
    chmodSync(`${installed}/tools/helper`, 0o644);
    rmSync(`${installed}/lib`, { recursive: true });
    symlinkSync(elsewhere, `${installed}/lib`);
    writeFileSync(`${player.folder}/.launcher/manifests/1.0`, "damaged");
    for (const each of [installed, folder]) writeFileSync(`${each}/saved game`, "mine");
    assert.match(await succeeds(player.launcher("verify")), /Repaired game\n[^]*Repaired tools\/helper\n/);
    assert.deepEqual([describe(installed), describe(elsewhere)], [describe(folder), {}]);

    await studio.server.stop();
    assert.equal(await succeeds(player.launcher("verify")), "1.0 is whole.\n");
    assert.match((await player.launcher("verify")).stderr, /^muster-launcher: saved game is not part of the release.*\n$/);
    rmSync(`${installed}/game`);
    await fails(player.launcher("verify"), /cannot get .* "game"/);
});

test("run_starts_offline_and_with_damaged_settings_and_passes_its_arguments_on", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", game("variable MUSTER_LAUNCH_VERSION", "arguments"));
    const player = await studio.player();
    const settings = `${player.folder}/launcher.conf`;
    writeFileSync(settings, Buffer.from(`\ufeff# mine\r\n${readFileSync(settings, "utf8").replaceAll("\n", " # set\r\n")}`, "utf16le"));
    await succeeds(player.update());
    await studio.server.stop();
    await fails(player.update(), /cannot get the version check.*Keeping version 1\.0/);

    const words = ["--help", "a b", "", "Zoë 王", 'say "hi"', "C:\\My Saves\\", '\\"', "%PATH%&*"];
    const expected = `1.0\n${words.map((word) => `[${word}]`).join("")}`;
    assert.equal(await succeeds(player.run(...words)), expected);
    writeFileSync(settings, "trak = beta\n");
    writeFileSync(`${player.folder}/launch.conf`, "");
    const { stdout, stderr } = await player.run(...words);
    assert.equal(stdout, expected);
    assert.match(stderr, /launcher\.conf, line 1: .*trak/);
});

test("game_starts_from_a_path_that_updates_do_not_change", linuxOnly("links"), async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", { game: script('echo "$0"') });
    const player = await studio.player();
    assert.equal(await player.plays(), `${player.folder}/current/game`);
});

test("updates_arrive_in_the_background_and_the_running_version_is_left_alone", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", lasting("1.0"));
    const player = await studio.player();
    player.set("first_check = 0\ncheck_every = 0.2s");
    const running = player.start(t);
    assert.equal(await running.line(), "1.0");
    for (const version of ["1.1", "1.2"]) {
        await studio.publish(version, lasting(version));
        assert.equal(await running.message(), `muster-launcher: version ${version} is ready for the next start`);
    }
    await succeeds(player.update());
    assert.deepEqual([await running.ask(), await player.plays(), await running.ask()], ["1.0", "1.2", "1.0"]);
    assert.deepEqual(player.versions(), ["1.0", "1.1", "1.2"]);
    assert.deepEqual(await running.quit(), [0, null]);
    await succeeds(player.update());
    assert.deepEqual(player.versions(), ["1.1", "1.2"]);
});

test("wrong_install_says_why", async (t) => {
    const [studio, other] = await Promise.all([startStudio(t), startStudio(t)]);
    await studio.publish("1.0");
    const player = new Player();
    await fails(player.install("ftp://127.0.0.1", studio.root), /server must be an address/);
    await fails(player.install(studio.server.url, `${studio.keys}/targets.json`), /targets\.json: the root metadata/);
    assert.ok(!existsSync(player.folder));
    await fails(player.install(studio.server.url, other.root), /wrong signature.*Nothing was installed/);
    await fails(player.install(studio.server.url, studio.root, { platform: "amiga" }), /no release for the platform amiga/);
    await fails(player.run(), /no game is installed/);

    const saved = `${scratch()}/root.json`;
    writeFileSync(saved, `\ufeff${JSON.stringify(JSON.parse(readFileSync(studio.root, "utf8")), null, 2).replaceAll("\n", "\r\n")}`);
    await succeeds(player.install(studio.server.url.replace("http://", ""), saved));
    assert.equal(await player.plays(), "1.0");
});

async function outOfRoom(t, folder, update, reason) {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const player = await studio.player({ folder });
    await studio.publish("1.1", { large: Buffer.alloc(2 << 20, 1) });
    player.set("check_every = 0");
    await fails(update(player), reason);
    assert.deepEqual([await player.plays(), player.versions()], ["1.0", ["1.0"]]);
    return player;
}

test("file_that_cannot_grow_stops_the_update_until_it_can", linuxOnly("limit on a file's size"), async (t) => {
    const limited = (player) => runProgram("prlimit", ["--fsize=100000", player.program, ...player.words("update")]);
    const player = await outOfRoom(t, undefined, limited, /File too large\. Keeping version 1\.0/);
    assert.match(await succeeds(player.update()), /Installed 1\.1/);
    assert.equal(statSync(`${player.folder}/current/large`).size, 2 << 20);
});

test("full_disk_is_named_and_its_room_is_given_back", async (t) => {
    const disk = scratch();
    if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]).status !== 0) return t.skip("mounting a small disk needs root");
    try {
        await outOfRoom(t, `${disk}/game`, (player) => player.update(), /the disk is full: cannot write/);
        writeFileSync(`${disk}/saved game`, Buffer.alloc(1 << 19));
    } finally {
        execFileSync("umount", ["--lazy", disk]);
    }
});
