// Recalls and critical updates, from the studio's command to the player's next start.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { createToken } from "../support/tokens.js";
import { answering, at, refusing, seedOf, signed, startMirror } from "./mirror.js";
import { PLATFORM, fails, startStudio, succeeds } from "./studio.js";

const recall = (studio, version, options) => studio.release("recall", { version, keys: studio.keys, ...options });
const targetsOf = async (studio) => (await ok(studio.server.get("/updates/metadata/targets.json"))).signed;
const nameOf = (version) => `releases/${version}/${PLATFORM}/manifest.json`;

test("recall_sends_every_install_to_the_last_full_rollout_with_its_saves", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const old = await studio.player();
    await studio.publish("1.1", {}, { rollout: 0 });
    await studio.publish("1.2");
    await succeeds(old.update());
    const fresh = await studio.player();
    writeFileSync(`${fresh.current()}/hero.sav`, "mine");

    assert.match(await succeeds(recall(studio, "1.2.0")), /Recalled 1\.2 for test-x64\..* or else to 1\.0\./);
    assert.deepEqual((await targetsOf(studio)).targets[nameOf("1.2")].custom, { version: "1.2", platform: PLATFORM, tracks: ["stable"], recalled: true, fallback: "1.0" });
    assert.match(await succeeds(studio.release("list")), /^1\.2 .*, recalled to 1\.0$/m);
    assert.equal((await studio.check("1.0")).update, false);
    assert.match((await studio.server.get("/api/v1/admin/audit", { token: await createToken(studio.server, "admin") })).text, /Recalled 1\.2 for test-x64, back to 1\.0/);

    assert.match(await succeeds(old.update()), /1\.2 was recalled\. The next start runs 1\.0/);
    // This one has no 1.0 yet, and learns of the recall at the check that ends its session.
    assert.deepEqual([await old.plays(), await fresh.plays(), await fresh.plays()], ["1.0", "1.2", "1.0"]);
    assert.equal(readFileSync(`${fresh.current()}/hero.sav`, "utf8"), "mine");
    await succeeds(old.launcher("update", { retry: true }));
    assert.deepEqual(old.versions(), ["1.0"]);
});

test("recalled_install_takes_a_newer_release_or_else_follows_the_chain_of_fallbacks", async (t) => {
    const studio = await startStudio(t);
    for (const version of ["1.0", "1.1", "1.2"]) await studio.publish(version);
    const [first, second] = [await studio.player(), await studio.player()];
    await succeeds(recall(studio, "1.2"));
    await succeeds(recall(studio, "1.1"));
    await succeeds(first.update());
    await studio.publish("1.3");
    await succeeds(second.update());
    assert.match(first.current(), /1\.0$/);
    assert.match(second.current(), /1\.3$/);
    await fails(second.launcher("rollback"), /no version before 1\.3/);

    await succeeds(studio.release("withdraw", { version: "1.3" }));
    assert.match(await succeeds(recall(studio, "1.0")), /no release to fall back to/);
    assert.match(await succeeds(first.update()), /1\.0 was recalled\. It stays until/);
    assert.equal(await first.plays(), "1.0");
});

test("recall_that_the_offline_key_did_not_sign_moves_nobody_and_none_can_be_undone", async (t) => {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    for (const version of ["1.0", "1.1"]) await studio.publish(version);
    const player = await studio.player({ server: mirror.url });
    const refuses = refusing(player, mirror);
    const hand = (targets) => studio.server.post("/api/v1/releases/metadata", { targets }, { token: studio.token });
    const withCustom = async (changes) => {
        const body = await targetsOf(studio);
        Object.assign(body.targets[nameOf("1.1")].custom, changes);
        return JSON.parse(JSON.stringify({ ...body, version: body.version + 1 }));
    };
    const seed = seedOf(studio.keys, "targets");

    const forged = signed(await withCustom({ recalled: true, fallback: "1.0" }), "11".repeat(32));
    assertProblem(await hand(forged), 403, "forbidden", { detail: /wrong signature/ });
    assertProblem(await hand(signed(await withCustom({ recalled: true, fallback: "1.1" }), seed)), 400, "malformed");
    assertProblem(await hand(signed(await withCustom({ recalled: true, fallback: "0.5" }), seed)), 404, "not_found", { detail: /0\.5 .* cannot be a fallback/ });
    await succeeds(studio.keysCommand("renew"));
    await refuses(at(/targets\.json/, () => forged), /targets metadata has a wrong signature.*Keeping version 1\.1/);
    await refuses(at(/v1\/updates/, () => JSON.stringify({ update: true, version: "1.0", recalled: true, critical: true })), /offers 1\.0, which is older/);

    await fails(recall(studio, "1.2"), /no release 1\.2/);
    await fails(recall(studio, "1.0", { fallback: "1.1" }), /1\.1 for test-x64 cannot be the fallback: it is not older/);
    await succeeds(recall(studio, "1.1", { fallback: "1.0" }));
    assertProblem(await hand(signed(await withCustom({ recalled: undefined, fallback: undefined }), seed)), 403, "forbidden", { detail: /drops the recall of 1\.1/ });
    await fails(studio.release("rollout", { version: "1.1", percent: 100 }), /recalled/);
    await succeeds(studio.keysCommand("rotate"));
    await succeeds(player.update());
    await refusing(player, mirror)(at(/v1\/updates/, () => JSON.stringify({ update: true, version: "1.1" })), /offers 1\.1, which was recalled.*Keeping version 1\.0/);
});

test("known_critical_update_or_recall_comes_before_the_next_start_but_offline_the_game_starts", async (t) => {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    await studio.publish("1.0");
    await studio.publish("1.1");
    const player = await studio.player({ server: mirror.url });
    player.set("check_every = 0");
    const hearsOf = () => refusing(player, mirror)(at(/manifest/, answering(404)), /status 404/);

    await studio.publish("1.2");
    await hearsOf();
    assert.equal(await player.plays(), "1.1");

    await studio.publish("1.3", {}, { critical: true });
    await studio.publish("1.4");
    await hearsOf();
    mirror.tamper = (_path, _bytes, response) => Boolean(response.destroy());
    assert.equal(await player.plays(), "1.1");
    mirror.tamper = () => {};
    assert.equal(await player.plays(), "1.4");

    await succeeds(recall(studio, "1.4"));
    await hearsOf();
    assert.equal(await player.plays(), "1.3");
    mirror.seen.length = 0;
    assert.deepEqual([await player.plays(), mirror.seen], ["1.3", []]);
});
