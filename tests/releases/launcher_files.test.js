// The player's own files, damaged installs, and drives without links.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { built } from "../support/places.js";
import { WINE, game } from "./game.js";
import { Player, fails, startStudio, succeeds } from "./studio.js";

const read = (path) => readFileSync(path, "utf8");

function put(folder, files) {
    for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(`${folder}/${path}`), { recursive: true });
        writeFileSync(`${folder}/${path}`, content);
    }
}

/** `{ path: content }` for the files below a folder, but for the game's program. */
function contents(folder, prefix = "") {
    const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !["game", "game.exe", "steps"].includes(name));
    const of = (entry) => (entry.isDirectory() ? contents(`${folder}/${entry.name}`, `${prefix}${entry.name}/`) : { [prefix + entry.name]: entry.isFile() ? read(`${folder}/${entry.name}`) : "a link" });
    return Object.assign({}, ...entries.map(of));
}

async function startInstalled(t, files, player = new Player()) {
    const studio = await startStudio(t);
    await studio.publish("1.0", files);
    await succeeds(player.install(studio.server.url, studio.root));
    const updateTo = async (version, next) => {
        await studio.publish(version, next);
        const { status, stderr } = await player.update();
        assert.equal(status, 0, stderr);
        return stderr;
    };
    return { studio, player, updateTo };
}

test("files_that_no_manifest_lists_follow_updates_and_rollbacks", async (t) => {
    const { player, updateTo } = await startInstalled(t, { ...game("save hero.sav"), "maps/old.map": "old", "dropped/file": "gone" });
    await player.plays();
    const mine = { "maps/mine.map": "a", "dropped/mine": "b", "mods/Zoë 王/init.lua": "c", ".hidden": "d" };
    put(player.current(), mine);
    for (const version of ["1.1", "1.2", "1.3"]) {
        assert.equal(await updateTo(version, { "maps/new.map": version, "mods/readme": "theirs" }), "");
        assert.deepEqual(contents(player.current()), { ...mine, "hero.sav": "saved\n", "maps/new.map": version, "mods/readme": "theirs" });
    }
    put(player.current(), { "hero.sav": "later" });
    await succeeds(player.launcher("rollback"));
    assert.deepEqual(contents(player.current()), { ...mine, "hero.sav": "later", "maps/new.map": "1.2", "mods/readme": "theirs" });
});

test("players_file_whose_name_a_release_takes_is_set_aside_and_named", async (t) => {
    const { player, updateTo } = await startInstalled(t);
    const mine = { "keys.cfg": "mine", "a/file": "in a folder", b: "a file" };
    const theirs = { "keys.cfg": "theirs", a: "a file now", "b/file": "a folder now" };
    put(player.current(), mine);
    const said = await updateTo("1.1", theirs);
    for (const name of ["keys.cfg", "a", "b"]) assert.match(said, new RegExp(`your ${name} was set aside.*set-aside.1\\.0.${name}\n`));
    await updateTo("1.2", theirs);
    await updateTo("1.3", theirs);
    assert.deepEqual([contents(player.current()), contents(`${player.folder}/set-aside/1.0`)], [theirs, mine]);
});

test("what_a_game_saves_while_its_update_arrives_is_there_at_the_next_start", async (t) => {
    const { player, updateTo } = await startInstalled(t, game("say ready", "wait", "save hero.sav"));
    put(player.current(), { "earlier.sav": "in use" });
    const running = player.start(t);
    await running.line();
    await updateTo("1.1", game("show hero.sav"));
    assert.equal(read(`${player.folder}/versions/1.0/earlier.sav`), "in use");
    await running.quit();
    assert.equal(await player.plays(), "saved");
});

test("newer_of_two_saves_keeps_the_name_and_neither_is_lost", async (t) => {
    const { player, updateTo } = await startInstalled(t);
    await updateTo("1.1");
    put(`${player.folder}/versions`, { "1.0/a": "newer", "1.1/a": "older a", "1.0/b": "older b", "1.1/b": "newer" });
    for (const path of ["1.1/a", "1.0/b"]) utimesSync(`${player.folder}/versions/${path}`, 1e9, 1e9);
    await player.plays();
    assert.deepEqual([contents(player.current()), contents(`${player.folder}/set-aside`)], [{ a: "newer", b: "newer" }, { "1.1/a": "older a", "1.0/b": "older b" }]);
});

test("old_version_with_a_damaged_manifest_is_set_aside_whole", async (t) => {
    const { player, updateTo } = await startInstalled(t);
    put(player.folder, { "versions/1.0/hero.sav": "mine", ".launcher/manifests/1.0": "" });
    await updateTo("1.1");
    assert.match(await updateTo("1.2"), /version 1\.0 was set aside/);
    assert.deepEqual([player.versions(), contents(`${player.folder}/set-aside`)], [["1.1", "1.2"], { "1.0 (damaged)/hero.sav": "mine" }]);
});

test("verify_sets_aside_a_players_folder_that_stands_where_a_file_belongs", async (t) => {
    const { player } = await startInstalled(t, { data: "theirs", "maps/one": "theirs" });
    for (const name of ["data", "maps"]) rmSync(`${player.current()}/${name}`, { recursive: true });
    const mine = { "data/hero.sav": "mine", maps: "mine too" };
    put(player.current(), mine);
    await succeeds(player.launcher("verify"));
    assert.deepEqual([contents(player.current()), contents(`${player.folder}/set-aside/1.0`)], [{ data: "theirs", "maps/one": "theirs" }, mine]);
});

test("install_mends_a_damaged_root_or_settings_and_keeps_the_rest", async (t) => {
    const { studio, player } = await startInstalled(t);
    const other = await startStudio(t);
    const [root, settings] = [`${player.folder}/.launcher/trusted/root.json`, `${player.folder}/launcher.conf`];
    put(player.current(), { "hero.sav": "mine" });
    player.set("trial = 20s");
    const before = read(settings);
    await fails(player.install(other.server.url, other.root), /already installed/);

    const damages = [() => writeFileSync(root, ""), () => writeFileSync(root, Buffer.alloc(900)), () => rmSync(dirname(root), { recursive: true }), () => writeFileSync(root, read(other.root))];
    for (const [n, damage] of damages.entries()) {
        damage();
        await studio.publish(`1.${n + 1}`);
        await fails(player.update(), /muster-launcher install.*repairs|wrong signature/);
        await fails(player.install(studio.server.url, other.root), /wrong signature.*Nothing was changed/);
        assert.match(await succeeds(player.install(studio.server.url, studio.root)), new RegExp(`Repaired the[^]*Installed 1\\.${n + 1}`));
        assert.deepEqual([read(settings), contents(player.current())], [before, { "hero.sav": "mine" }]);
    }
    for (const damage of [() => writeFileSync(settings, "\0\0\0"), () => rmSync(settings)]) {
        damage();
        await succeeds(player.launcher("install", { server: studio.server.url, root: studio.root }));
        assert.match(await succeeds(player.update()), /1\.4 is up to date/);
    }
});

test("copies_stand_in_for_links_on_a_drive_that_has_none", async (t) => {
    const player = new Player();
    if (!WINE) [player.program, player.firstWords] = [built("tests/programs/without_links"), [player.program]];
    const links = {
        "lib/a.so.1": "library",
        "lib/a.so": { link: "a.so.1" },
        "lib/deep/up": { link: ".." },
        "bin/lib": { link: "../lib" },
        "bin/through": { link: "lib/a.so" },
        "x/y": { link: "../y" },
        "y/x": { link: "../x" },
        "y/file": "y",
    };
    const copies = { "lib/a.so.1": "library", "lib/a.so": "library", "bin/lib/a.so.1": "library", "bin/lib/a.so": "library", "bin/through": "library", "y/file": "y", "x/y/file": "y", "y/x/y/file": "y" };
    const { updateTo } = await startInstalled(t, links, player);
    assert.deepEqual(contents(player.current()), copies);
    const { stdout, stderr } = await player.launcher("verify");
    assert.deepEqual([stdout, stderr], ["1.0 is whole.\n", ""]);

    put(player.current(), { "bin/lib/a.so": "damaged", "bin/lib/mine": "mine" });
    assert.match(await succeeds(player.launcher("verify")), /^Repaired bin\/lib\/a\.so\n1\.0 is whole/);
    assert.equal(await updateTo("1.1"), "");
    assert.deepEqual([await player.plays(), contents(player.current())], ["1.1", { "bin/lib/mine": "mine" }]);
});

test("second_start_across_an_update_uses_the_version_that_has_the_saves", async (t) => {
    const { player, updateTo } = await startInstalled(t, game("show hero.sav", "wait"));
    put(player.current(), { "hero.sav": "level 9\n" });
    const running = player.start(t);
    await running.line();
    await updateTo("1.1", game("show hero.sav", "say new"));
    assert.equal(await player.plays(), "level 9");
    await running.quit();
    assert.match(await player.plays(), /^level 9\s+new$/);
});

test("set_aside_files_come_back_once_no_release_takes_their_names", async (t) => {
    const { player, updateTo } = await startInstalled(t);
    const mine = { "hero.sav": "mine", "saves/a": "in a folder", "maps/own": "beside theirs" };
    const theirs = { "hero.sav": "a test save", saves: "a file", "maps/own": "theirs" };
    put(player.current(), mine);
    await updateTo("1.1", theirs);
    await succeeds(player.launcher("rollback"));
    assert.deepEqual(contents(player.current()), mine);
    await updateTo("1.2", theirs);
    await updateTo("1.3", { "maps/own": "theirs" });
    assert.deepEqual(contents(player.current()), { ...mine, "maps/own": "theirs" });
    assert.deepEqual(contents(`${player.folder}/set-aside`), { "1.0/maps/own": "beside theirs" });
});
