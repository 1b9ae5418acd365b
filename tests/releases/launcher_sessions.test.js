// What the launcher makes of a game's processes, and of the way that they end.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { ok } from "../support/http.js";
import { createToken } from "../support/tokens.js";
import { ENTRY, WINE, game, linuxOnly } from "./game.js";
import { listen, startMirror } from "./mirror.js";
import { PLATFORM, script, startStudio, succeeds } from "./studio.js";

/** A player who has played 1.0 and updated to a 1.1 with these files, which has not run yet. */
async function startOnUntriedVersion(t, files) {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    await studio.publish("1.0");
    const player = await studio.player({ server: mirror.url });
    assert.equal(await player.plays(), "1.0");
    await studio.publish("1.1", files);
    await succeeds(player.update());
    player.set("trial = 1h\nfirst_check = 1h");
    const statuses = async (count, ...words) => {
        const seen = [];
        while (seen.length < count) seen.push((await player.run(...words)).status);
        return seen;
    };
    return { studio, mirror, player, statuses, version: () => player.current().split("/").at(-1) };
}

test("game_that_its_entry_starts_in_the_background_counts_as_running_until_it_ends", async (t) => {
    const { studio, player } = await startOnUntriedVersion(t, { ...game("background", "show data", "serve data"), data: "alive\n" });
    player.set("first_check = 0.2s\ncheck_every = 0.2s");
    const running = player.start(t);
    assert.equal(await running.line(), "alive");
    for (const version of ["1.2", "1.3"]) {
        await studio.publish(version);
        assert.equal(await running.message(), `muster-launcher: version ${version} is ready for the next start`);
    }
    await succeeds(player.update());
    assert.deepEqual([await running.ask(), running.child.exitCode], ["alive", null]);
    assert.deepEqual(await running.quit(), [0, null]);
});

test("background_game_that_fails_is_rolled_back_though_its_entry_ended_well", async (t) => {
    const { statuses, version } = await startOnUntriedVersion(t, game("background", "exit 4"));
    assert.deepEqual([await statuses(2), version()], [[4, 4], "1.0"]);
});

test("request_to_stop_reaches_every_process_and_is_no_failure", linuxOnly("signals"), async (t) => {
    const entries = [game("background", "say ready", "wait"), { game: script("exec 8<&0; (echo ready; read -r _ <&8); exit 1") }, { game: script('trap "exit 9" TERM; echo ready; read -r _') }];
    for (const files of entries) {
        const { player, version } = await startOnUntriedVersion(t, files);
        for (let i = 0; i < 2; i++) {
            const running = player.start(t);
            await running.line();
            running.child.kill("SIGTERM");
            await running.ended; // only once nothing holds the game's output open
        }
        assert.equal(version(), "1.1");
    }
});

test("starts_that_fail_while_the_game_already_runs_are_not_held_against_it", async (t) => {
    const { studio, player, statuses, version } = await startOnUntriedVersion(t, game("exit-if ../../running", "save ../../running", "say ready", "wait"));
    const running = player.start(t);
    await running.line();
    assert.deepEqual([await statuses(3), version()], [[1, 1, 1], "1.1"]);

    await studio.publish("1.2", game("exit-if ../../running"));
    await succeeds(player.update());
    assert.deepEqual([await statuses(2), version()], [[1, 1], "1.2"]);
    await running.quit();
    assert.deepEqual([await statuses(2), version()], [[1, 1], "1.1"]);
});

test("start_with_the_players_arguments_is_judged_by_a_crash_but_not_by_its_exit_status", async (t) => {
    const { studio, player, statuses, version } = await startOnUntriedVersion(t, game("refuse-arguments"));
    assert.deepEqual([await statuses(3, "--typo"), version()], [[2, 2, 2], "1.1"]);
    await studio.publish("1.2", game("crash"));
    await succeeds(player.update());
    await statuses(2, "--fullscreen");
    assert.equal(version(), "1.1");
});

test("version_that_has_ended_well_or_outlasted_its_trial_is_never_rolled_back", async (t) => {
    const { studio, player, statuses, version } = await startOnUntriedVersion(t, game("exit-if ../../broken"));
    await statuses(1);
    writeFileSync(`${player.folder}/broken`, "");
    assert.deepEqual([await statuses(3), version()], [[1, 1, 1], "1.1"]);

    await studio.publish("1.2", game("await ../../.launcher/marks/1.2", "exit 7"));
    await succeeds(player.update());
    player.set("trial = 0");
    assert.deepEqual([await statuses(3), version()], [[7, 7, 7], "1.2"]);
});

test("update_with_retry_lifts_a_ban", async (t) => {
    const { player, statuses } = await startOnUntriedVersion(t, game("exit-if ../../broken", "say 1.1"));
    writeFileSync(`${player.folder}/broken`, "");
    await statuses(2);
    rmSync(`${player.folder}/broken`);
    assert.match(await succeeds(player.update()), /1\.1 was rolled back here.*--retry/);
    assert.match(await succeeds(player.launcher("update", { retry: true })), /Installed 1\.1/);
    assert.equal(await player.plays(), "1.1");
});

test("update_with_retry_returns_to_a_version_that_is_still_running", async (t) => {
    const { player, version } = await startOnUntriedVersion(t, game("say ready", "wait"));
    const running = player.start(t);
    await running.line();
    await succeeds(player.launcher("rollback"));
    assert.match(await succeeds(player.launcher("update", { retry: true })), /Installed 1\.1\. Downloaded 0 bytes/);
    assert.deepEqual([version(), await running.quit()], ["1.1", [0, null]]);
});

test("game_that_crashes_after_its_trial_and_before_the_first_check_still_updates", async (t) => {
    const { studio, player } = await startOnUntriedVersion(t, game("await ../../.launcher/marks/1.1", "crash"));
    await studio.publish("1.2");
    player.set("trial = 0\ncheck_every = 0");
    assert.equal((await player.run()).stderr, "");
    player.set("check_every = 15m");
    assert.match((await player.run()).stderr, /version 1\.2 is ready/);
    assert.equal(await player.plays(), "1.2");
});

test("server_that_never_answers_does_not_keep_the_launcher_after_the_game", async (t) => {
    const { mirror, player } = await startOnUntriedVersion(t, {});
    mirror.tamper = () => true;
    const { status, stdout, stderr } = await player.run();
    assert.deepEqual([status, stdout, stderr], [0, "1.1\n", ""]);
});

test("rollback_is_reported_once_among_the_crashes_even_if_it_happened_offline", async (t) => {
    const { studio, mirror, player, statuses } = await startOnUntriedVersion(t, game("exit 3"));
    const headers = { Authorization: `Bearer ${await createToken(studio.server, "admin")}` };
    const crashes = async () => {
        const { reports } = await ok(studio.server.get("/api/v1/admin/crashes/reports", { headers }));
        return reports.map(({ version, platform, log }) => [version, platform, log.split("\n")[0]]).sort();
    };
    await statuses(2);
    const first = ["1.1", PLATFORM, "Rolled back after two failed starts: exit status 3"];
    assert.deepEqual(await crashes(), [first]);

    await studio.publish("1.2", game("crash"));
    await succeeds(player.update());
    const offline = await listen(t, net.createServer((socket) => socket.destroy()));
    player.set(`server = ${offline}`);
    await statuses(2);
    player.set(`server = ${mirror.url}`);
    for (let i = 0; i < 2; i++) await succeeds(player.update());
    const second = ["1.2", PLATFORM, `Rolled back after two failed starts: ${WINE ? "exception 0xC0000005" : "signal SIGSEGV"}`];
    assert.deepEqual(await crashes(), [first, second]);

    await studio.publish("1.3");
    await succeeds(player.update());
    await succeeds(player.launcher("rollback"));
    assert.deepEqual(await crashes(), [first, second, ["1.3", PLATFORM, "Rolled back by the player"]]);
});

test("program_that_cannot_start_is_named_and_rolled_back", async (t) => {
    const { player, statuses, version } = await startOnUntriedVersion(t, {});
    rmSync(`${player.current()}/${ENTRY}`);
    assert.match((await player.run()).stderr, /cannot start .*game/);
    assert.deepEqual([await statuses(1), version()], [[127], "1.0"]);
    assert.equal(readFileSync(`${player.folder}/.launcher/marks/1.1`, "utf8"), "refused");
});
