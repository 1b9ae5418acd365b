// The launcher replaces itself with the one that a release names.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { WINE } from "../releases/game.js";
import { sha256, startStudio, succeeds } from "../releases/studio.js";
import { Home, LAUNCHER, SUFFIX, downloadStarter } from "./home.js";
import { MARK, slotOf, versionOf, withVersion } from "./launchers.js";

const replacing = (text, other) => (bytes) => bytes.write(other, bytes.indexOf(text));
/** Another build, which works. */
const reworded = (word) => replacing("Go back to the version", word);
/** A build that needs a library which the player lacks. */
const unloadable = replacing(WINE ? "KERNEL32.dll\0" : "libc.so.6\0", "none");

async function startInstalled(t) {
    const studio = await startStudio(t);
    await studio.publish("1.0", {}, { launcher: LAUNCHER });
    const [starter, home] = [await downloadStarter(studio), new Home()];
    assert.equal(await home.plays(starter), "1.0");
    home.player.set("check_every = 0");
    /** Publishes a release with that launcher, and returns the messages of an update to it. */
    const offer = async (version, launcher) => {
        await studio.publish(version, {}, { launcher });
        const { stdout, stderr } = await home.run(home.launcher, ["update"]);
        assert.match(stdout, new RegExp(`Installed ${version}`), stderr);
        return stderr;
    };
    const has = (launcher) => sha256(readFileSync(home.launcher)) === sha256(readFileSync(launcher));
    return { studio, starter, home, offer, has };
}

test("launcher_replaces_itself_and_never_with_an_older_one", async (t) => {
    const { starter, home, offer, has } = await startInstalled(t);
    const rebuilt = withVersion(LAUNCHER, versionOf(LAUNCHER), reworded("Move"));
    assert.match(await offer("1.1", rebuilt), /launcher \S+ is ready for the next start/);
    assert.ok(has(starter));
    assert.equal(await home.plays(home.launcher), "1.1");
    assert.ok(has(rebuilt));
    assert.equal(await offer("1.2", LAUNCHER), "");

    const newer = withVersion(LAUNCHER, "90.0");
    assert.match(await offer("1.3", newer), /launcher 90.0 is ready/);
    assert.equal(await home.plays(starter), "1.3");
    assert.equal(await offer("1.4", withVersion(LAUNCHER, "89.0")), "");
    for (const program of [starter, home.launcher]) assert.equal(await home.plays(program), "1.4");
    assert.ok(has(newer));
    assert.equal(existsSync(`${home.folder}/.launcher/self/successor${SUFFIX}`), false);

    const damaged = readFileSync(newer);
    unloadable(damaged);
    writeFileSync(home.launcher, damaged);
    assert.equal(await home.plays(starter), "1.4");
    assert.match(await offer("1.5", newer), /launcher 90.0 is ready/);
});

test("launcher_survives_a_successor_that_is_broken_or_changed", async (t) => {
    const { studio, starter, home, offer, has } = await startInstalled(t);
    const broken = withVersion(LAUNCHER, "91.0", unloadable);
    assert.match(await offer("1.1", broken), /launcher 91.0 was not taken/);
    assert.equal(await offer("1.2", broken), "");
    const cannotUpdate = withVersion(LAUNCHER, "92.0", replacing("/updates/metadata/%s", "/nothing"));
    assert.match(await offer("1.3", cannotUpdate), /launcher 92.0 was not taken: it failed its test, with exit status 1/);

    assert.match(await offer("1.4", withVersion(LAUNCHER, "93.0", replacing("--desktop\0", "--nothing"))), /93.0 is ready/);
    const { status, stdout, stderr } = await home.run(home.launcher);
    assert.deepEqual([status, stdout], [0, "1.4\n"]);
    assert.match(stderr, /launcher 93.0 did not start the game/);
    assert.deepEqual([(await home.run(home.launcher)).stderr, has(starter)], ["", true]);

    const good = withVersion(LAUNCHER, "2.0");
    const bytes = readFileSync(good);
    const stored = `${studio.server.releases}/files/${sha256(bytes)}`;
    await studio.publish("1.5", {}, { launcher: good });
    writeFileSync(stored, Buffer.from(bytes).fill("3", slotOf(bytes) + MARK.length, slotOf(bytes) + MARK.length + 1));
    assert.match((await home.player.update()).stderr, /launcher 2.0 was not taken: it was changed/);
    writeFileSync(stored, Buffer.concat([bytes, bytes]));
    assert.match((await home.player.update()).stderr, /launcher 2.0 was not taken: .*the launcher/);
    writeFileSync(stored, bytes);
    assert.match((await home.player.update()).stderr, /launcher 2.0 is ready/);
    assert.equal(await home.plays(home.launcher), "1.5");
    assert.ok(has(good));
});

test("launcher_outside_the_install_hands_over_after_a_check_in_the_background", async (t) => {
    const studio = await startStudio(t);
    const home = new Home();
    await studio.publish("1.0", {}, { launcher: withVersion(LAUNCHER, versionOf(LAUNCHER), reworded("Move")) });
    const player = await studio.player({ folder: home.folder });
    await studio.publish("1.1", {}, { launcher: withVersion(LAUNCHER, "90.0") });
    assert.match((await player.run()).stderr, /version 1.1 is ready[^]*launcher 90.0 is ready/);
    assert.equal(existsSync(home.launcher), false);
    assert.equal(await player.plays(), "1.1");
    assert.equal(versionOf(home.launcher), "90.0");
    assert.equal(await succeeds(home.run(home.launcher)), "1.1\n");
});

test("signed_launcher_is_taken_and_goes_on_starting_the_game_though_it_was_made_for_another_track", async (t) => {
    const { studio, home } = await startInstalled(t);
    for (const [version, launcher, sign] of [["1.1", "90.0", "true"], ["1.2", "91.0", "printf signature >>"]]) {
        await studio.publish(version, {}, { launcher: withVersion(LAUNCHER, launcher), track: "beta", sign });
        await succeeds(studio.release("promote", { version, track: "stable", keys: studio.keys }));
        assert.match((await home.player.update()).stderr, new RegExp(`launcher ${launcher} is ready`));
        for (let i = 0; i < 2; i++) assert.equal(await home.plays(home.launcher), version);
        assert.equal(versionOf(home.launcher), launcher);
    }
    await studio.publish("1.3", {}, { launcher: withVersion(LAUNCHER, "91.0"), sign: "printf another >>" });
    assert.equal((await home.player.update()).stderr, "", "it has that build already");
});
