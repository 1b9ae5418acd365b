// Today's programs on the data folder, the backup, the keys and the install of each release.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { check, sql } from "../backup/folders.js";
import { Studio, describe, fails, succeeds } from "../releases/studio.js";
import { clockAt } from "../support/clock.js";
import { scratch } from "../support/places.js";
import { startPostgres } from "../support/postgres.js";
import { DAY, SECOND, muster, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { ask, assertKept } from "./answers.js";
import { releases } from "./releases.js";

/** `undo(path, answer, released)` gives the answer without a difference that the test expects. */
async function assertAnswers(release, server, undo = (_, answer) => answer) {
    const recorded = JSON.parse(release.read("answers.json"));
    assert.ok(recorded.length > 100);
    for (const { request, answer: released } of recorded) {
        const answer = JSON.parse(JSON.stringify(await ask(server, release.tokens, request)));
        assertKept(undo(request.path, answer, released), released, JSON.stringify(request));
    }
}

/** A restore signs the snapshot and the timestamp again, and adds itself to the audit log. */
function undoRestore(path, answer, released) {
    if (/\/(snapshot|timestamp)\.json$/.test(path)) {
        assert.notEqual(answer.sha256, released.sha256);
        return { ...answer, sha256: released.sha256 };
    }
    if (path === "/api/v1/admin/audit") assert.equal(answer.json.entries.shift().action, "restore");
    return answer;
}

async function assertChecksClean(data) {
    const { status, stdout, stderr } = await check(data);
    assert.deepEqual([status, stderr], [0, ""], stdout);
}

for (const release of releases()) {
    const { name } = release;

    test(`data_folder_of_${name}_checks_clean_and_gives_the_same_answers`, async (t) => {
        const data = `${release.unpack()}/data`;
        await assertChecksClean(data);
        const server = await release.startServer(t, data);
        await assertAnswers(release, server);
        await server.stop();
        assert.doesNotMatch(server.log, /error:/);
        await assertChecksClean(data);
    });

    test(`backup_of_${name}_restores_to_the_same_answers`, async (t) => {
        const data = `${scratch()}/data`;
        await succeeds(muster(["restore", "--data", data, `${release.unpack()}/muster.backup`], { env: clockAt(release.at) }));
        await assertChecksClean(data);
        await assertAnswers(release, await release.startServer(t, data), undoRestore);
    });

    test(`data_folder_of_${name}_moves_to_postgresql_and_back_whole`, async (t) => {
        const postgres = await startPostgres();
        const [original, folder, env] = [`${release.unpack()}/data`, scratch(), clockAt(release.at)];
        const [served, moved] = [postgres.createDatabase(), postgres.createDatabase()];
        try {
            writeFileSync(`${original}/notes.txt`, "another file");
            await succeeds(muster(["backup", "--data", original, `${folder}/first`]));
            for (const database of [served, moved]) await succeeds(muster(["restore", "--database", database, `${folder}/first`], { env }));
            await fails(muster(["restore", "--database", moved, `${folder}/first`]), /not empty/);
            await succeeds(muster(["check", "--database", moved]));
            const server = await startServer(t, { database: served, at: release.at, settings: release.settings });
            await assertAnswers(release, server, undoRestore);
            await server.stop();
            await succeeds(muster(["backup", "--database", moved, `${folder}/second`]));
        } finally {
            await postgres.stop();
        }

        // A folder that is restored straight from the first backup has been through no other engine.
        for (const file of ["first", "second"]) await succeeds(muster(["restore", "--data", `${folder}/${file}.d`, `${folder}/${file}`], { env }));
        const [direct, back] = ["first", "second"].map((file) => `${folder}/${file}.d`);
        const changedByRestore = ["audit", "signed_files", "sqlite_sequence"];
        for (const table of sql(`${direct}/muster.db`, ".tables").split(/\s+/).filter((each) => !changedByRestore.includes(each))) {
            const rows = (data) => sql(`${data}/muster.db`, `.dump --data-only ${table}`).split("\n").sort();
            assert.deepEqual(rows(back), rows(direct), table);
        }
        assert.deepEqual(describe(`${back}/releases`), describe(`${direct}/releases`));
        assert.equal(readFileSync(`${back}/notes.txt`, "utf8"), "another file");
        await assertChecksClean(back);
        const undoBoth = (path, answer, released) => undoRestore(path, undoRestore(path, structuredClone(answer), { sha256: null }), released);
        await assertAnswers(release, await release.startServer(t, back), (path, answer, released) => (path.endsWith("audit") ? undoBoth : undoRestore)(path, answer, released));
    });

    test(`install_of_${name}_starts_verifies_repairs_rolls_back_and_knows_its_earlier_rollback`, async (t) => {
        const { studio, player } = await release.startStudio(t);
        const files = () => describe(`${player.folder}/versions/1.2`);
        const released = files();
        assert.deepEqual(player.versions(), ["1.0", "1.2"]);
        assert.equal(await player.plays(), "1.2");
        await succeeds(player.launcher("verify"));
        await succeeds(player.update());
        assert.deepEqual([await player.plays(), player.versions(), files()], ["1.2", ["1.0", "1.2"], released]);

        writeFileSync(`${player.folder}/current/lib/data`, "damaged");
        await succeeds(player.launcher("verify"));
        assert.deepEqual(files(), released);
        await succeeds(player.launcher("rollback"));
        await succeeds(studio.release("withdraw", { version: "1.2" }));
        assert.match(await succeeds(player.update()), /1\.1 was rolled back here/);
        assert.equal(await player.plays(), "1.0");
    });

    test(`keys_of_${name}_publish_a_release_that_its_install_updates_to`, async (t) => {
        const { studio, player } = await release.startStudio(t);
        const settings = () => readFileSync(`${player.folder}/launcher.conf`, "utf8");
        const [earlier, settingsBefore] = [await studio.list(), settings()];
        await studio.publish("2.0");
        assert.deepEqual((await studio.list()).slice(1), earlier);
        await succeeds(player.update());
        assert.deepEqual([await player.plays(), player.versions(), settings()], ["2.0", ["1.2", "2.0"], settingsBefore]);

        await succeeds(studio.keysCommand("rotate"));
        await studio.publish("2.1");
        await succeeds(player.update());
        assert.equal(await player.plays(), "2.1");
    });

    test(`install_of_${name}_updates_three_years_on_once_the_expired_keys_are_renewed`, async (t) => {
        const { studio, player } = await release.startStudio(t, release.at + 3 * 365 * DAY);
        await studio.server.advance(SECOND); // the server signs its own metadata again
        await fails(player.update(), /targets metadata expired/);
        assert.equal(await player.plays(), "1.2");
        await succeeds(studio.keysCommand("renew"));
        await studio.publish("2.0");
        await succeeds(player.update());
        assert.equal(await player.plays(), "2.0");
    });

    test(`sealed_keys_of_${name}_publish_with_their_passphrase_and_not_without`, async (t) => {
        const server = await release.startServer(t, `${scratch()}/data`);
        const keys = `${release.unpack()}/sealed-keys`;
        const studio = new Studio({ server, keys, token: await createToken(server, "publisher"), clock: clockAt(release.at) });
        const shippedRoot = `${scratch()}/root.json`;
        writeFileSync(shippedRoot, readFileSync(studio.root));
        const env = { MUSTER_PASSPHRASE: release.passphrase };
        await fails(studio.keysCommand("renew"), /needs its passphrase/);
        await succeeds(studio.keysCommand("renew", { env }));
        await studio.publish("1.0", {}, { env });
        assert.equal(await (await studio.player({ root: shippedRoot })).plays(), "1.0");
    });
}
