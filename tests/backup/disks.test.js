import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { describe, fails, sha256, succeeds } from "../releases/studio.js";
import { introduce } from "../rules/admin.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { built, scratch } from "../support/places.js";
import { runProgram, startServer } from "../support/server.js";
import { backup, check, restore, serveArguments, usedServer } from "./folders.js";

const NOBODY = 65534;
const isRoot = process.getuid() === 0;

/** A folder of a user who is not root, and `muster` as that user runs it. */
function ordinaryUser() {
    const home = scratch();
    if (!isRoot) return { home, run: (words) => runProgram(built("muster"), words) };
    copyFileSync(built("muster"), `${home}/muster`);
    execFileSync("chown", [`${NOBODY}:${NOBODY}`, home]);
    const drop = [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
    return { home, run: (words) => runProgram("setpriv", [...drop, `${home}/muster`, ...words]) };
}

test("read_only_folder_is_named_and_can_still_be_checked_and_backed_up", async (t) => {
    const { home, run } = ordinaryUser();
    const server = await usedServer(t, { data: `${home}/data` });
    const { data } = server;
    if (isRoot) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, data]);
    const before = describe(data);

    chmodSync(`${data}/muster.db`, 0o400);
    await fails(run(serveArguments(data)), /muster\.db: it is read-only for this user/);
    chmodSync(data, 0o500);
    await fails(run(serveArguments(data)), /cannot write in the data folder .*: Permission denied/);
    await fails(run(["token", "create", "--data", data, "--role", "game"]), /cannot write in the data folder/);
    await fails(run(["backup", "--data", data, `${data}/backup`]), /cannot write .*backup: Permission denied/);
    await succeeds(run(["check", "--data", data]));
    await succeeds(run(["backup", "--data", data, `${home}/backup`]));
    await fails(run(["restore", "--data", `${data}/new`, `${home}/backup`]), /Permission denied/);
    assert.deepEqual(describe(data), before);

    chmodSync(data, 0o700);
    chmodSync(`${data}/muster.db`, 0o600);
    await server.restart();
    assert.deepEqual([await server.count(), await server.totals()], [1, { Fern: 5, Moss: 7 }]);
});

test("what_root_restores_belongs_to_the_owner_of_the_folder", { skip: !isRoot && "needs root" }, async (t) => {
    const { data } = await usedServer(t);
    writeFileSync(`${data}/releases/note`, "x");
    const [file, target] = [`${scratch()}/backup`, scratch()];
    execFileSync("chown", [`${NOBODY}:${NOBODY}`, target]);
    await succeeds(backup(data, file));
    await succeeds(restore(target, file));
    for (const name of ["lock", "muster.db", "releases", "releases/note"]) assert.equal(statSync(`${target}/${name}`).uid, NOBODY);
});

test("backup_or_restore_that_runs_out_of_room_leaves_nothing_half_written", async (t) => {
    const { data } = await usedServer(t);
    writeFileSync(`${data}/large`, Buffer.alloc(3 << 20));
    const [folder, target] = [scratch(), scratch()];
    const file = `${folder}/backup`;
    await succeeds(backup(data, file));
    const good = readFileSync(file);
    const cramped = (bytes, ...words) => runProgram("prlimit", [`--fsize=${bytes}`, built("muster"), ...words]);
    for (const bytes of [50_000, 1 << 20, good.length - 1]) {
        await fails(cramped(bytes, "backup", "--data", data, file), /cannot (write|copy).*(large|full|I\/O)/);
        assert.ok(good.equals(readFileSync(file)));
        assert.deepEqual(readdirSync(folder), ["backup"]);
    }
    await fails(cramped(1 << 20, "restore", "--data", target, file), /cannot write.*too large/);
    assert.deepEqual(readdirSync(target), []);
});

/** Calls `work` with a stopped server whose disk is full, and a function that makes room. */
async function onFullDisk(t, work) {
    const disk = scratch();
    if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=32m", "tmpfs", disk]).status !== 0) return t.skip("mounting a small disk needs root");
    try {
        const server = await usedServer(t, { data: `${disk}/data` });
        assert.throws(() => writeFileSync(`${disk}/filler`, Buffer.alloc(32 << 20)), { code: "ENOSPC" });
        await work(server, () => rmSync(`${disk}/filler`));
        await server.stop();
    } finally {
        execFileSync("umount", ["--lazy", disk]);
    }
}

async function totalsInBackup(t, { data }) {
    const [file, restored] = [`${scratch()}/backup`, scratch()];
    await succeeds(backup(data, file));
    await succeeds(restore(restored, file));
    return (await startServer(t, { data: restored })).totals();
}

test("folder_on_a_full_disk_can_be_backed_up", (t) =>
    onFullDisk(t, async (server) => assert.deepEqual(await totalsInBackup(t, server), { Fern: 5, Moss: 7 })));

test("server_that_started_on_a_full_disk_can_be_backed_up_and_checked_then_and_later", (t) =>
    onFullDisk(t, async (server, makeRoom) => {
        await server.restart();
        assert.deepEqual(await totalsInBackup(t, server), { Fern: 5, Moss: 7 });
        makeRoom();
        await ok(server.report(3, { Reed: 1 }));
        const [totals] = await Promise.all([totalsInBackup(t, server), succeeds(check(server.data))]);
        assert.deepEqual(totals, { Fern: 5, Moss: 7, Reed: 1 });
    }));

/** Starts a check that keeps the database open until the returned function is called. */
async function startSlowCheck(t, data) {
    const slowFile = `${data}/releases/files/${sha256("")}`;
    rmSync(slowFile, { force: true });
    execFileSync("mkfifo", [slowFile]);
    const checking = check(data);
    const writer = spawn("sh", ["-c", 'exec 3>"$0"; echo opened; read -r _', slowFile]);
    t.after(() => writer.kill());
    await Promise.race([once(writer.stdout, "data"), checking.then(({ stdout, stderr }) => assert.fail(stdout + stderr))]);
    return () => (writer.stdin.end(), succeeds(checking));
}

test("server_that_started_on_a_full_disk_stores_during_a_check_but_leaves_the_file_alone_until_its_end", (t) =>
    onFullDisk(t, async (server, makeRoom) => {
        await server.restart({ settings: { "limits.max_body": "10M" } });
        makeRoom();
        const digest = () => sha256(readFileSync(`${server.data}/muster.db`));
        let [finishCheck, before, peer] = [await startSlowCheck(t, server.data), digest(), 3];
        // SQLite would move a log of this size into the database's file, and any log at a stop.
        await ok(introduce(server, "Giant", { code: Buffer.alloc(6 << 20).toString("base64") }));
        assert.equal(digest(), before);
        await finishCheck();
        await eventually(async () => {
            await ok(server.report(peer++, { Reed: 1 }));
            assert.notEqual(digest(), before);
        });

        [finishCheck, before] = [await startSlowCheck(t, server.data), digest()];
        await ok(server.report(peer, { Reed: 1 }));
        const waitsForLock = new RegExp(`-> FLOCK +ADVISORY +READ +${server.child.pid} `);
        const stopping = server.stop();
        await eventually(() => assert.match(readFileSync("/proc/locks", "utf8"), waitsForLock));
        assert.equal(digest(), before);
        await finishCheck();
        await stopping;
        assert.notEqual(digest(), before);
    }));
