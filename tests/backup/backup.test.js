import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { describe, fails, sha256, startStudio, succeeds } from "../releases/studio.js";
import { select } from "../support/database.js";
import { ok } from "../support/http.js";
import { SOAK, built, scratch } from "../support/places.js";
import { muster, runProgram, startServer } from "../support/server.js";
import { backup, check, resealed, restore, serveArguments, sql, usedServer } from "./folders.js";

/** Puts a restored folder in the server's place, at the address that launchers know. */
async function replaceData(server, file) {
    await server.stop();
    server.data = `${scratch()}/restored`;
    const output = await succeeds(restore(server.data, file));
    server.options.listen = new URL(server.url).host;
    await server.restart();
    return output;
}

test("backup_under_load_has_every_earlier_report_and_a_launcher_updates_from_it", async (t) => {
    const studio = await startStudio(t, { release: SOAK });
    const { server } = studio;
    await studio.publish("1.0");
    const player = await studio.player();
    await studio.publish("1.1", { large: randomBytes(300_000), empty: "" });

    // Each peer reports a species of its own, so the totals say whose reports are there.
    const acknowledged = [];
    let [next, busy] = [0, true];
    const reportOne = async (n = next++) => acknowledged.push((await ok(server.report(n, { [`S${n % 900}`]: 1 }))) && n);
    const clients = (goesOn) => Promise.all(Array.from({ length: 8 }, async () => {
        while (goesOn()) await reportOne();
    }));
    await clients(() => next < (SOAK ? 20_000 : 100));
    const load = clients(() => busy && next < 100_000);
    const file = `${scratch()}/a b?%20#.backup`;
    const before = [...acknowledged];
    const result = await backup(server.data, file);
    const during = acknowledged.length - before.length;
    busy = false;
    await load;
    await succeeds(result);
    assert.ok(during > 0, "reports are taken during the backup");
    for (const secret of [file, `${server.data}/muster.db`, `${server.data}/muster.db-wal`]) assert.equal(statSync(secret).mode & 0o777, 0o600);
    assert.deepEqual(select(server, "SELECT action, detail, outcome FROM audit WHERE token IS NULL"), [
        { action: "create_token", detail: "role: publisher", outcome: "done" },
        { action: "backup", detail: `sha256: ${sha256(readFileSync(file).subarray(0, -74))}`, outcome: "done" },
    ]);

    const files = describe(`${server.data}/releases/files`);
    await replaceData(server, file);
    const due = {};
    for (const n of before) due[`S${n % 900}`] = (due[`S${n % 900}`] ?? 0) + 1;
    const totals = await server.totals();
    assert.deepEqual(Object.keys(due).filter((name) => !(totals[name] >= due[name])), []);
    assert.deepEqual(describe(`${server.data}/releases/files`), files);
    await succeeds(check(server.data));
    await succeeds(player.update());
    assert.equal(await player.plays(), "1.1");
    t.diagnostic(`figure: ${before.length} reports before the backup, all restored; ${during} taken during it`);
});

test("launcher_that_saw_newer_metadata_than_the_backup_still_updates", async (t) => {
    const studio = await startStudio(t, { realTime: true });
    const { server } = studio;
    await studio.publish("1.0");
    const player = await studio.player();
    const file = `${scratch()}/backup`;
    await succeeds(backup(server.data, file));
    const timestamp = async () => (await ok(server.get("/updates/metadata/timestamp.json"))).signed.version;

    await studio.publish("1.1");
    await succeeds(studio.keysCommand("renew"));
    await succeeds(player.update());
    const seen = await timestamp();
    assert.match(await replaceData(server, file), /muster keys renew/);
    assert.ok((await timestamp()) > seen, "the timestamp's version does not fall");
    assert.equal(await player.plays(), "1.1");

    await succeeds(studio.keysCommand("renew"));
    await succeeds(player.update());
    await studio.publish("1.1");
    assert.equal(await (await studio.player()).plays(), "1.1", "a lost release can be published again");
    await studio.publish("1.2");
    await succeeds(player.update());
    assert.equal(await player.plays(), "1.2");
    await succeeds(check(server.data));
});

test("restored_folder_equals_the_stopped_one_and_backups_do_not_nest", async (t) => {
    const { data } = await usedServer(t);
    mkdirSync(`${data}/notes`);
    writeFileSync(`${data}/notes/née.txt`, "mine");
    const file = `${data}/inside.backup`;
    writeFileSync(`${file}.partial`, "left by a killed backup");
    for (let round = 0; round < 2; round++) assert.match(await succeeds(backup(data, file)), /and 1 file of/);
    const target = scratch();
    await succeeds(restore(target, file));
    assert.deepEqual(readdirSync(target), ["lock", "muster.db", "notes"]);
    assert.deepEqual(describe(`${target}/notes`), describe(`${data}/notes`));
    const dump = (folder) => sql(`${folder}/muster.db`, ".dump").replace(/^INSERT INTO audit .*'restore'.*\n/m, "");
    assert.equal(dump(target), dump(data));
});

test("backup_of_a_killed_server_has_what_only_its_log_held", async (t) => {
    const server = await startServer(t);
    await ok(server.report(1, { Fern: 5 }));
    await server.kill();
    const file = `${scratch()}/backup`;
    await succeeds(backup(server.data, file));
    await replaceData(server, file);
    assert.deepEqual(await server.totals(), { Fern: 5 });
});

test("bad_backup_is_refused_and_the_folder_untouched", async (t) => {
    const { data } = await usedServer(t);
    writeFileSync(`${data}/note`, "x");
    const file = `${scratch()}/backup`;
    await succeeds(backup(data, file));
    const bytes = readFileSync(file);
    const saved = (content, path = `${scratch()}/bad`) => (writeFileSync(path, content), path);
    const flipped = (at) => saved(bytes.map((byte, i) => (i === at ? byte ^ 1 : byte)));
    const parent = scratch();
    for (const [bad, reason] of [
        [saved(bytes.subarray(0, -1)), /cut short/],
        [saved(bytes.subarray(0, 8192)), /cut short/],
        [saved(Buffer.concat([bytes, Buffer.from("\n")])), /cut short or damaged/],
        [flipped(bytes.length >> 1), /does not match its checksum/],
        [flipped(bytes.length - 2), /does not match its checksum/],
        [saved(""), /not a file that "muster backup" wrote/],
        [`${data}/muster.db`, /not a file that/],
        [data, /not a file that/],
        [`${data}/absent`, /No such file/],
        [resealed(file, "PRAGMA user_version = 9999"), /a newer Muster wrote it/],
        ...["../../escaped", "muster.db-wal", "lock", "restoring/note"].map((path) => [
            resealed(file, `UPDATE backup_pieces SET path = '${path}'`), /path that no backup may hold/,
        ]),
    ]) {
        await fails(restore(`${parent}/new`, bad), reason);
        assert.deepEqual(readdirSync(parent), []);
    }
});

test("neither_command_overwrites_what_is_not_its_own", async (t) => {
    const server = await usedServer(t);
    const { data } = server;
    const file = `${scratch()}/backup`;
    const before = describe(data);
    await succeeds(backup(data, file));
    await fails(backup(data, `${data}/muster.db`), /exists and is not a backup/);
    await fails(backup(data, scratch()), /exists and is not a backup/);
    await fails(backup(`${data}/typo`, file), /cannot read a server's data in .*typo/);
    await fails(runProgram("flock", [`${file}.partial`, built("muster"), "backup", "--data", data, file]), /under way/);
    await fails(restore(data, file), /is not empty/);
    assert.deepEqual(describe(data), before);
    await server.restart();
    await fails(restore(data, file), /is not empty/);
    assert.deepEqual(await server.totals(), { Fern: 5, Moss: 7 });
});

test("interrupted_restore_starts_no_server_and_can_be_run_again", async (t) => {
    const file = `${scratch()}/backup`;
    await succeeds(backup((await usedServer(t)).data, file));
    const data = scratch();
    mkdirSync(`${data}/restoring`);
    writeFileSync(`${data}/restoring/muster.db.partial`, "half");
    await fails(muster(serveArguments(data)), /restore into .* was interrupted/);
    await succeeds(restore(data, file));
    assert.ok(!existsSync(`${data}/restoring`));
    await succeeds(check(data));
});

test("memory_does_not_grow_with_the_backup", { skip: !SOAK && "only at full size" }, async (t) => {
    const { data } = await usedServer(t);
    sql(`${data}/muster.db`, "INSERT INTO probe SELECT randomblob(1000) FROM generate_series(1, 200000)");
    writeFileSync(`${data}/large`, Buffer.alloc(200 << 20, 1));
    const [file, target] = [`${scratch()}/backup`, scratch()];
    const program = built("muster", { release: true });
    for (const words of [["backup", "--data", data, file], ["restore", "--data", target, file], ["check", "--data", target]])
        await succeeds(runProgram("prlimit", [`--data=${32 << 20}`, program, ...words]));
    assert.equal(statSync(`${target}/large`).size, 200 << 20);
    t.diagnostic(`figure: ${statSync(file).size >> 20} MiB backed up, restored and checked within 32 MiB of heap`);
});
