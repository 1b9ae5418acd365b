// How `muster release publish` makes starters, and /downloads/{platform} serves them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fails, makeFolder, script, sha256, startStudio, succeeds } from "../releases/studio.js";
import { execute } from "../support/database.js";
import { ok } from "../support/http.js";
import { built, scratch } from "../support/places.js";
import { muster } from "../support/server.js";
import { gameOf, imitation, saveProgram } from "./launchers.js";

const WINDOWS = { platform: "windows-x86_64", launcher: imitation("windows") };
const LINUX = { platform: "linux-x86_64", launcher: imitation("linux") };

const starterOf = async ({ server }, query = "") => (await server.get(`/downloads/windows-x86_64${query}`)).bytes;
const manifestOf = async ({ server }, version) => JSON.parse((await server.get(`/updates/targets/releases/${version}/windows-x86_64/manifest.json`)).text);

test("starter_holds_the_game_and_the_manifest_holds_its_hash", async (t) => {
    const studio = await startStudio(t, { settings: { "game.name": "Meadow", "server.public_url": "https://game.example/play" } });
    assert.match(await studio.publish("1.0", {}, WINDOWS), /The link for players is https:\/\/game.example\/play\/downloads\n/);
    const reply = await studio.server.get("/downloads/windows-x86_64");
    assert.match(reply.headers["content-disposition"], /^attachment; filename="Meadow.exe"/);
    const { name, server, track, root } = gameOf(reply.bytes);
    assert.deepEqual([name, server, track, root], ["Meadow", "https://game.example/play", "stable", readFileSync(studio.root, "utf8")]);
    const manifest = await manifestOf(studio, "1.0");
    assert.deepEqual([manifest.format, manifest.starters[0].sha256], [1, sha256(reply.bytes)]);
    assert.equal(manifest.launcher.sha256, sha256(readFileSync(WINDOWS.launcher)));
    const part = await studio.server.get("/downloads/windows-x86_64", { headers: { range: "bytes=10-" } });
    assert.deepEqual([part.status, part.bytes], [206, reply.bytes.subarray(10)]);

    await studio.publish("1.0", {}, { ...LINUX, name: " -../Zoë's $(game): 王 " });
    const folder = scratch();
    execFileSync("tar", ["-xzC", folder], { input: (await studio.server.get("/downloads/linux-x86_64")).bytes });
    assert.deepEqual(readdirSync(folder), ["Zoë's $(game) 王"]);
    assert.ok(statSync(`${folder}/Zoë's $(game) 王`).mode & 0o100);
    assert.equal(gameOf(readFileSync(`${folder}/Zoë's $(game) 王`)).name, "-../Zoë's $(game): 王");

    await succeeds(muster(["check", "--data", studio.server.data]));
    await studio.server.stop();
    const lost = `releases/files/${manifest.starters[0].sha256}`;
    if (studio.server.database) execute(studio.server, `DELETE FROM files WHERE path = '${lost}'`);
    else rmSync(`${studio.server.data}/${lost}`);
    const check = await muster(["check", "--data", studio.server.data]);
    assert.match(check.stdout + check.stderr, new RegExp(`${manifest.starters[0].sha256} is missing`));
});

test("starter_always_follows_the_track_that_it_was_downloaded_for", async (t) => {
    const studio = await startStudio(t);
    const promote = (version, track) => succeeds(studio.release("promote", { version, track, keys: studio.keys }));
    await studio.publish("1.0", {}, { ...WINDOWS, track: "beta" });
    await promote("1.0", "stable");
    await studio.publish("1.1", {}, WINDOWS);
    await promote("1.1", "beta");
    await promote("1.1", "press");
    assert.equal(gameOf(await starterOf(studio, "?track=beta")).track, "beta");
    assert.equal((await studio.server.get("/downloads/windows-x86_64?track=press")).status, 302);
    await succeeds(studio.release("withdraw", { version: "1.1" }));
    assert.equal(gameOf(await starterOf(studio)).track, "stable");
});

test("recalled_release_is_never_offered_and_prune_keeps_what_is", async (t) => {
    const studio = await startStudio(t);
    const zipName = async (query = "") => {
        const reply = await studio.server.get(`/downloads/windows-x86_64.zip${query}`);
        assert.equal(reply.bytes.length, Number(reply.headers["content-length"]));
        return reply.headers["content-disposition"].match(/-(\d\.\d)-/)[1];
    };
    for (const version of ["1.0", "1.1"]) await studio.publish(version, {}, { ...WINDOWS, name: `Game ${version}`, track: "beta" });
    for (const version of ["1.2", "1.3", "1.4"]) await studio.publish(version, {}, { ...WINDOWS, name: `Game ${version}` });
    await succeeds(studio.release("promote", { version: "1.3", track: "beta", keys: studio.keys }));
    assert.equal(await zipName(), "1.4");
    await succeeds(studio.release("recall", { version: "1.4", keys: studio.keys }));
    await succeeds(studio.release("prune", { keep: 1 }));
    assert.deepEqual((await studio.list()).filter(({ pruned }) => pruned).map(({ version }) => version), ["1.4", "1.2", "1.0"]);
    assert.deepEqual([await zipName(), gameOf(await starterOf(studio)).name], ["1.3", "Game 1.3"]);
    assert.deepEqual([await zipName("?track=beta"), gameOf(await starterOf(studio, "?track=beta")).name], ["1.3", "Game 1.1"]);
    assert.deepEqual((await studio.server.get(`/updates/files/${(await manifestOf(studio, "1.3")).launcher.sha256}`)).bytes, readFileSync(WINDOWS.launcher));
});

test("wrong_launcher_name_or_signing_command_publishes_nothing", async (t) => {
    const studio = await startStudio(t);
    for (const [options, reason] of [
        [{ launcher: "/nowhere/launcher" }, /\/nowhere\/launcher/],
        [{ launcher: built("muster") }, /is not a muster-launcher|too long for a launcher|larger than/],
        [{ launcher: saveProgram(readFileSync(WINDOWS.launcher).subarray(0, 9000)) }, /is damaged, or is not a muster-launcher/],
        [{ launcher: LINUX.launcher }, /a launcher for Linux x86_64, not for windows-x86_64/],
        [{ launcher: imitation("windows", { machine: 0xaa64 }) }, /a launcher for Windows aarch64/],
        [{ name: "two\nlines" }, /--name/],
        [{ name: "x".repeat(101) }, /--name/],
        [{ sign: "exit 3 #" }, /--sign command exited with status 3/],
        [{ sign: "truncate -s 100" }, /after the --sign command, the starter is damaged/],
    ])
        await fails(studio.tryPublish("1.0", {}, { ...WINDOWS, ...options }), reason);
    await fails(studio.tryPublish("1.0", {}, { sign: "true" }), /--sign has nothing to sign: there is no launcher/);
    assert.deepEqual(await studio.list(), []);
    assert.match(await studio.publish("1.0"), /no starter: there is no launcher for test-x64. "make players" builds/);
});

test("signing_command_gets_the_file_as_one_argument_and_no_secret", async (t) => {
    const studio = await startStudio(t);
    const marker = `${scratch()}/ran`;
    const signer = `${scratch()}/my signer`;
    writeFileSync(signer, script('printf "[%s|%s|%s|%s]" $# "$1" "${2##*/}" "$MUSTER_TOKEN" >>"$2"'), { mode: 0o755 });
    await studio.publish("1.0", {}, { ...WINDOWS, name: "a'; touch $RAN; `touch $RAN`", sign: `'${signer}' --key`, env: { RAN: marker } });
    const starter = await starterOf(studio);
    assert.ok(starter.toString("latin1").endsWith("[2|--key|a'; touch $RAN; `touch $RAN`.exe|]"));
    assert.equal(existsSync(marker), false);
    assert.equal((await manifestOf(studio, "1.0")).launcher.sha256, sha256(starter));
});

test("default_launcher_is_the_one_that_came_with_muster", async (t) => {
    const studio = await startStudio(t);
    const prefix = makeFolder({ bin: null });
    cpSync(built("muster"), (studio.program = `${prefix}/bin/muster`));
    cpSync(WINDOWS.launcher, `${prefix}/lib/muster/players/windows-x86_64/muster-launcher.exe`);
    await studio.publish("1.0", {}, { platform: WINDOWS.platform });
    assert.equal(gameOf(await starterOf(studio)).name, (await ok(studio.server.get("/api/v1/game"))).name);
});

test("lost_releases_are_published_again_with_their_own_starters_after_the_root_has_changed", async (t) => {
    const studio = await startStudio(t, { settings: { "server.public_url": "https://game.example" } });
    await studio.publish("1.0", {}, { platform: WINDOWS.platform });
    await studio.publish("1.1", {}, WINDOWS);
    const before = await starterOf(studio);
    const replacement = await startStudio(t, { init: false, settings: { "server.public_url": "https://game.example" } });
    replacement.keys = studio.keys;
    await succeeds(replacement.keysCommand("renew"));
    await replacement.publish("1.0", {}, WINDOWS);
    await replacement.publish("1.1", {}, WINDOWS);
    assert.deepEqual(await starterOf(replacement), before);
});
