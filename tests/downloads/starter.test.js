// A starter installs, starts and uninstalls its game.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { startFront } from "../releases/fronts.js";
import { ENTRY, game, linuxOnly } from "../releases/game.js";
import { fails, sha256, startStudio, succeeds } from "../releases/studio.js";
import { eventually } from "../support/eventually.js";
import { freeze } from "../support/freeze.js";
import { scratch } from "../support/places.js";
import { Home, LAUNCHER, SUFFIX, downloadStarter } from "./home.js";
import { gameOf, saveProgram, slotOf } from "./launchers.js";

const WITH_STARTER = { launcher: LAUNCHER, name: "Meadow" };
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

/** A copy of a starter with other data, and the checksum for that. */
function lying(starter, changes) {
    const bytes = readFileSync(starter);
    const json = JSON.stringify({ ...gameOf(bytes), ...changes });
    const at = slotOf(bytes);
    bytes.fill(0, at + 64, at + 32 * 1024).write(sha256(json) + json, at + 64);
    return saveProgram(bytes, `Lying${SUFFIX}`);
}

test("starter_installs_once_starts_offline_and_uninstalls_without_the_players_files", async (t) => {
    const studio = await startStudio(t);
    const files = { ...game("save saves/slot", "save notes", "say played"), saves: null, "data/a": "a", "data/b": { link: "a" } };
    await studio.publish("1.0", files, WITH_STARTER);
    const starter = await downloadStarter(studio);
    const home = new Home();
    mkdirSync(home.folder, { recursive: true });
    writeFileSync(`${home.folder}/diary`, "mine");
    assert.match(await succeeds(home.run(starter)), /Installed 1.0[^]*played/);
    assert.equal(await succeeds(home.run(starter)), "played\n");

    await studio.publish("1.1", { ...files, ...game("show saves/slot", "arguments", "wait") }, WITH_STARTER);
    await succeeds(home.run(starter, ["update"]));
    const running = home.player.start(t);
    assert.equal(await running.line(), "saved");
    await fails(home.run(starter, ["uninstall"]), /the game is running/);
    await running.quit();
    assert.match(await succeeds(home.run(home.launcher, ["uninstall"])), /Uninstalled Meadow. Your own files are still in/);
    assert.deepEqual(filesIn(home.folder), ["diary", "versions", ...["1.1", "1.1/notes", "1.1/saves", "1.1/saves/slot", "uninstalled.txt"].map((path) => `versions/${path}`)]);
    await fails(home.run(starter, ["uninstall"]), /no game is installed/);

    assert.equal(await home.plays(starter), "saved");
    assert.deepEqual(home.player.versions(), ["1.1"]);
    rmSync(`${home.player.current()}/${ENTRY}`);
    writeFileSync(`${home.folder}/.launcher/trusted/root.json`, "damaged");
    assert.match(await succeeds(home.run(starter)), /Repaired the install[^]*Repaired game[^]*saved/);

    await studio.server.stop();
    home.player.set("check_every = 0");
    assert.equal(await succeeds(home.run(starter)), "saved\n");
    assert.equal(await succeeds(home.run(home.launcher, ["play", "--", "a b"])), "saved\n[a b]");
    assert.equal(await succeeds(home.run(starter, ["--fullscreen", "2"])), "saved\n[--fullscreen][2]");
    for (const path of ["diary", "versions/1.1/notes", "versions/1.1/saves/slot"]) rmSync(`${home.folder}/${path}`);
    assert.equal(await succeeds(home.run(starter, ["uninstall"])), "Uninstalled Meadow.\n");
    assert.equal(existsSync(home.folder), false);
});

test("menu_entry_starts_the_game_whatever_its_name_and_folder_are", linuxOnly("desktop entries"), async (t) => {
    const studio = await startStudio(t);
    const name = `Zoë's "$(id)" \\n 100% <b>`;
    await studio.publish("1.0", { "icon.png": "a picture" }, { launcher: LAUNCHER, name });
    await studio.publish("2.0", {}, { launcher: LAUNCHER, name, track: "beta" });
    const starter = await downloadStarter(studio);
    for (const folder of [`${scratch()}/a=b %u "$HOME" \`id\` \\ \n`, null]) {
        const home = new Home({ folder });
        assert.equal(await home.plays(starter), "1.0");
        execFileSync("desktop-file-validate", home.menu());
        assert.match(readFileSync(home.menu()[0], "utf8"), /^Name=Zoë's "\$\(id\)" \\\\n 100% <b>\nIcon=.*current\/icon.png$/m);
        assert.equal(await home.clickMenu(), "1.0\n");
        if (folder) continue;

        assert.equal(await home.plays(await downloadStarter(studio, "?track=beta")), "2.0");
        await studio.publish("1.1", {}, WITH_STARTER);
        assert.doesNotMatch(await succeeds(home.run(await downloadStarter(studio))), /Installing/);
        assert.equal(readdirSync(`${home.path}/.local/share/muster-games`).length, 2);
        await succeeds(home.run(starter, ["uninstall", "--desktop"], { ANSWER: "1" }));
        assert.equal(home.menu().length, 2);
        await succeeds(home.run(starter, ["uninstall", "--desktop"]));
        assert.equal(home.menu().length, 1);
        assert.match(home.windows(), /--question\n--no-markup\n.*\n--title=Meadow\n--text=Uninstall Meadow\?[^]*--info/);
    }
});

test("damaged_overlong_or_lying_starter_is_refused_by_name", async (t) => {
    const [studio, other] = [await startStudio(t), await startStudio(t)];
    await studio.publish("1.0", {}, WITH_STARTER);
    await other.publish("7.0", {}, WITH_STARTER);
    const starter = await downloadStarter(studio);
    const bytes = readFileSync(starter);
    const flipped = (at) => saveProgram(Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1), `Flipped${SUFFIX}`);
    const home = new Home();
    for (const [program, reason] of [
        [flipped(slotOf(bytes) + 200), /Flipped\S* is damaged: its game's data does not match its hash. Download it again/],
        [flipped(slotOf(bytes) + 3), /Flipped\S* is damaged/],
        [flipped(bytes.indexOf("Go back to the version before")), /Flipped\S* is damaged: its program does not match/],
        [saveProgram(Buffer.concat([bytes, Buffer.alloc(100)]), `Long${SUFFIX}`), /Long\S* is damaged: it is too long/],
        [lying(starter, { build_size: 2 ** 40 }), /Lying\S* is damaged: it is incomplete/],
        [lying(starter, { name: "a\nExec=id" }), /Lying\S* has no valid name/],
        [lying(starter, { track: "../x" }), /Lying\S* has no valid platform or track/],
        [lying(starter, { root: gameOf(bytes).root.replace(/"version": ?1/, '"version":2') }), /Lying\S* has a bad root/],
    ]) {
        await fails(home.run(program), reason);
        assert.equal(existsSync(home.folder), false);
    }
    await fails(home.run(lying(starter, { server: other.server.url })), /cannot install from .*Lying.*sign.*Nothing was installed/);
    assert.deepEqual([home.menu(), existsSync(home.launcher)], [[], false]);
    if (!SUFFIX) assert.match(home.windows(), /--error\n--no-markup\n.*\n--title=Meadow\n--text=The game could not be installed.\n\nCannot install/);

    assert.equal(await home.plays(starter), "1.0");
    await fails(home.run(await downloadStarter(other)), /holds another game/);
    assert.equal(await home.plays(home.launcher), "1.0");

    const earlier = new Home({ folder: (await studio.player()).folder });
    await fails(earlier.run(await downloadStarter(other)), /holds another game/);
    assert.equal(await succeeds(earlier.run(starter)), "1.0\n");
    assert.equal(await earlier.plays(earlier.launcher), "1.0");
});

test("second_click_during_the_first_install_starts_no_second_game", linuxOnly("/proc/locks"), async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", game("say played"), WITH_STARTER);
    const [starter, home] = [await downloadStarter(studio), new Home()];
    const lock = `${home.folder}/.launcher/self`;
    const isAwaited = () => existsSync(lock) && new RegExp(`-> FLOCK.*:${statSync(lock).ino} `).test(readFileSync("/proc/locks", "utf8"));
    await freeze(studio.server.child);
    const both = Promise.all([succeeds(home.run(starter)), succeeds(home.run(starter))]);
    await eventually(() => assert.ok(isAwaited())).finally(() => studio.server.child.kill("SIGCONT"));
    assert.deepEqual((await both).join("").match(/Installed 1.0|played/g), ["Installed 1.0", "played"]);
});

test("progress_moves_within_a_block_and_a_failure_says_what_to_do", linuxOnly("zenity"), async (t) => {
    const studio = await startStudio(t);
    const home = new Home();
    let cutsBlocks = true;
    const front = await startFront(t, studio.server.url, (request, response) => {
        if (!cutsBlocks || !request.url.startsWith("/updates/blocks/")) return false;
        return studio.server.get(request.url).then(async ({ bytes }) => {
            response.writeHead(200, { "content-length": bytes.length }).write(bytes.subarray(0, bytes.length / 2));
            await eventually(() => assert.match(home.windows(), /#Installing: [1-9][\d.]* KiB of/)).finally(() => response.destroy());
        });
    });
    await studio.publish("1.0", { ...game("say played"), data: randomBytes(400_000).toString("hex") }, { ...WITH_STARTER, server: front.url });
    const starter = await downloadStarter(studio);
    await fails(home.run(starter), /check your internet connection/);
    assert.match(home.windows(), /#Installing: [1-9][\d.]* KiB of[^]*--error[^]*open the file again/);
    cutsBlocks = false;
    assert.equal(await home.plays(starter), "played");
});
