import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { test } from "node:test";
import { Updater } from "tuf-js";
import { sqliteOnly } from "../support/database.js";
import { ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { DAY } from "../support/server.js";
import { PLATFORM, fails, sha256, startStudio, succeeds } from "./studio.js";

function copyOf(folder) {
    const copy = scratch();
    cpSync(folder, copy, { recursive: true });
    return copy;
}

/** A folder with nothing but the root. */
function trusting(root) {
    const folder = scratch();
    copyFileSync(root, `${folder}/root.json`);
    return folder;
}

async function manifestByTufJs(server, metadataDir, version) {
    const updater = new Updater({
        metadataDir,
        metadataBaseUrl: `${server.url}/updates/metadata/`,
        targetDir: scratch(),
        targetBaseUrl: `${server.url}/updates/targets/`,
    });
    await updater.refresh();
    const target = await updater.getTargetInfo(`releases/${version}/${PLATFORM}/manifest.json`);
    return JSON.parse(readFileSync(await updater.downloadTarget(target), "utf8"));
}

const metadata = async (server, role) => (await ok(server.get(`/updates/metadata/${role}.json`))).signed;

test("tuf_js_and_the_launcher_follow_a_rotation_of_each_key", async (t) => {
    const studio = await startStudio(t);
    const first = trusting(studio.root);
    const kept = trusting(studio.root);
    await studio.publish("1.0", { "data/é.txt": "hello" });
    const manifest = await manifestByTufJs(studio.server, kept, "1.0");
    assert.deepEqual(manifest.files[0], { path: "data/é.txt", size: 5, sha256: sha256("hello"), executable: false });
    const player = await studio.player();

    const roles = ["root", "targets", "snapshot", "timestamp"];
    for (const [index, role] of [...roles, undefined].entries()) {
        const before = (await metadata(studio.server, "root")).roles;
        await succeeds(studio.keysCommand("rotate", role && { role }));
        const after = (await metadata(studio.server, "root")).roles;
        const replaced = roles.filter((each) => after[each].keyids.every((id) => !before[each].keyids.includes(id)));
        assert.deepEqual(replaced, role ? [role] : roles);

        const version = `2.${index}`;
        await studio.publish(version);
        for (const folder of [kept, copyOf(first)]) assert.equal((await manifestByTufJs(studio.server, folder, version)).version, version);
        await succeeds(player.update());
    }
    assert.equal(await player.plays(), "2.4");
    assert.equal(readdirSync(studio.keys).filter((name) => name.endsWith(".key")).length, 3);
    assert.equal((await ok(studio.server.get("/api/v1/releases/keys", { token: studio.token }))).keys.length, 2);
});

test("spare_root_key_replaces_lost_keys_and_a_stolen_key_is_disowned", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const stolen = copyOf(studio.keys);
    await studio.publish("6.6", {}, { keys: stolen });
    for (const name of readdirSync(studio.keys)) if (/^(root|targets)-/.test(name)) rmSync(`${studio.keys}/${name}`);
    await fails(studio.tryPublish("1.1"), /targets key of root 1 is not in this folder/);

    await fails(studio.keysCommand("rotate"), /6\.6 for test-x64 was published .* another copy/);
    await fails(studio.keysCommand("rotate", { others: "dorp" }), /--others must be keep or drop, not "dorp"/);
    await succeeds(studio.keysCommand("rotate", { others: "drop" }));
    await fails(studio.tryPublish("6.7", {}, { keys: stolen }), /targets key of root 2 is not in this folder/);
    await studio.publish("1.1");
    assert.deepEqual((await studio.list()).map(({ version }) => version), ["1.1", "1.0"]);
});

test("passphrase_seals_the_keys", async (t) => {
    const studio = await startStudio(t, { init: false });
    const env = { MUSTER_PASSPHRASE: "correct horse" };
    assert.equal((await studio.keysCommand("init", { env })).stderr, "");
    for (const name of readdirSync(studio.keys).filter((each) => each.endsWith(".key"))) {
        assert.deepEqual(Object.keys(JSON.parse(readFileSync(`${studio.keys}/${name}`, "utf8"))), ["nonce", "salt", "sealed"]);
        assert.equal(statSync(`${studio.keys}/${name}`).mode & 0o777, 0o600);
    }
    await fails(studio.tryPublish("1.0"), /set MUSTER_PASSPHRASE/);
    await fails(studio.tryPublish("1.0", {}, { env: { MUSTER_PASSPHRASE: "wrong" } }), /passphrase is wrong/);
    await studio.publish("1.0", {}, { env });
});

/** Runs `muster keys` on a terminal, and types an answer at each prompt. Gives all that was shown. */
async function atTerminal(studio, command, answers) {
    const line = [studio.program, ...studio.words(["keys", command], { keys: studio.keys })].map((word) => `'${word}'`).join(" ");
    const env = { ...process.env, SHELL: "/bin/sh", MUSTER_TOKEN: studio.token, MUSTER_PASSPHRASE: undefined };
    const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"], { env });
    let shown = "";
    child.stdout.on("data", (text) => /(plain\)|again|passphrase): $/.test((shown += text)) && child.stdin.write(`${answers.shift()}\n`));
    const [status] = await once(child, "close");
    assert.deepEqual(answers, [], shown);
    return `${shown}exit ${status}`;
}

test("terminal_asks_twice_for_a_new_passphrase_and_once_for_a_known_one_and_shows_neither", async (t) => {
    const studio = await startStudio(t, { init: false });
    const passphrase = "correct h\u00f6rse";
    assert.match(await atTerminal(studio, "init", [passphrase, "correct house"]), /two passphrases differ\s+exit 1$/);
    assert.ok(!existsSync(studio.keys));
    for (const [command, answers] of [["init", [passphrase, passphrase]], ["rotate", [passphrase]]]) {
        const shown = await atTerminal(studio, command, answers);
        assert.match(shown, /exit 0$/);
        assert.doesNotMatch(shown, /correct|warning/);
    }
    assert.match(await atTerminal(studio, "renew", ["wrong"]), /passphrase is wrong.*\s+exit 1$/);
    await studio.publish("1.0", {}, { env: { MUSTER_PASSPHRASE: passphrase } });

    assert.match(await atTerminal(await startStudio(t, { init: false }), "init", [""]), /stored plain.*[^]*exit 0$/);
});

test("init_warns_of_plain_keys_and_never_replaces_keys", async (t) => {
    const studio = await startStudio(t, { init: false });
    await fails(studio.keysCommand("init", { env: { MUSTER_TOKEN: "wrong" } }), /token is not valid/);
    assert.ok(!existsSync(studio.keys));
    assert.match((await studio.keysCommand("init")).stderr, /warning: .*stored plain/);
    await fails(studio.keysCommand("init"), /already holds keys/);
    await fails(studio.keysCommand("init", { keys: `${scratch()}/other` }), /already has keys/);

    const root = readFileSync(studio.root, "utf8");
    rmSync(studio.root); // as if the first run had been killed before its last step
    await succeeds(studio.keysCommand("init"));
    assert.equal(readFileSync(studio.root, "utf8"), root);
});

test("server_signs_again_unaided_and_warns_before_the_admin_must", async (t) => {
    const { server } = await startStudio(t);
    const before = await metadata(server, "timestamp");
    await server.stall(650 * DAY);
    for (const role of ["timestamp", "snapshot"]) {
        const after = await metadata(server, role);
        assert.ok(after.version > before.version);
        assert.ok(Math.abs(Date.parse(after.expires) - server.now - 7 * DAY) < 1000, after.expires);
    }
    await server.stop();
    assert.match(server.log, /warning: updates stop when the targets metadata expires.*keys renew/);
});

test("renew_hands_everything_back_to_a_restored_server", sqliteOnly("it copies the data folder"), async (t) => {
    const studio = await startStudio(t);
    const { server } = studio;
    await studio.publish("1.0");
    await server.stop();
    const backup = copyOf(server.data);
    await server.restart({ down: 1000 });
    await succeeds(studio.keysCommand("rotate"));
    await studio.publish("1.1");
    const player = await studio.player();

    await server.stop();
    rmSync(server.data, { recursive: true });
    renameSync(backup, server.data);
    await server.restart({ down: 1000 });
    player.set(`server = ${server.url}`);
    await fails(player.update(), /wrong signature/);
    await fails(studio.tryPublish("1.2"), /keys renew/);
    assert.match(await succeeds(studio.keysCommand("renew")), /lacks the files of 1 signed/);
    await succeeds(player.update());

    await fails(studio.tryPublish("1.1", { extra: "x" }), /already exists/);
    await studio.publish("1.1");
    await studio.publish("1.2");
    assert.deepEqual((await studio.list()).map(({ version }) => version), ["1.2", "1.1", "1.0"]);
    await succeeds(player.update());
    assert.equal(await player.plays(), "1.2");
});
