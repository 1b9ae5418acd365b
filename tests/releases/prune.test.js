import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { backup, check, restore } from "../backup/folders.js";
import { sqliteOnly } from "../support/database.js";
import { scratch } from "../support/places.js";
import { compressible, spliced } from "./chunks.js";
import { flipped } from "./mirror.js";
import { describe, fails, sha256, startStudio, succeeds } from "./studio.js";

const pakOf = (version) => spliced(compressible(100_000), 50_000, 0, version);

test("prune_frees_what_only_old_and_withdrawn_releases_use_and_their_installs_still_update", async (t) => {
    const studio = await startStudio(t);
    const { server } = studio;
    const publish = (version, options) => studio.publish(version, { pak: pakOf(version), shared: "in every release" }, options);
    const prune = (options) => studio.release("prune", options);
    await publish("1.0");
    const player = await studio.player();
    const later = { 1.1: {}, 1.2: {}, 1.3: { track: "beta" }, 1.4: {}, 1.5: {}, 1.6: { rollout: 10 } };
    for (const [version, options] of Object.entries(later)) await publish(version, options);
    await succeeds(studio.release("recall", { version: "1.2", keys: studio.keys }));
    await succeeds(studio.release("withdraw", { version: "1.5" }));

    const before = describe(server.releases);
    for (const keep of ["0", "-1", "two"]) await fails(prune({ keep }), /--keep must be a whole number of at least 1/);
    const preview = await succeeds(prune({ keep: 1, preview: true }));
    assert.deepEqual(describe(server.releases), before);
    // 1.1 is a fallback, 1.3 the last beta, 1.4 the last full rollout, and 1.6 the last on stable.
    assert.deepEqual(preview.match(/(?<=Would prune )\S+/g), ["1.5", "1.2", "1.0"]);
    assert.equal(await succeeds(prune({ keep: 1 })), preview.replaceAll("Would prune", "Pruned").replace("Would free", "Freed"));
    assert.match(await succeeds(prune({ keep: 1 })), /^Freed 0 bytes in 0 files/);
    // With a shared database, this fetches what the cache lacks.
    for (const version of ["1.0", ...Object.keys(later)]) await server.get(`/updates/files/${sha256(pakOf(version))}`);
    const stored = readdirSync(`${server.releases}/files`);
    assert.deepEqual(["1.0", ...Object.keys(later)].filter((version) => stored.includes(sha256(pakOf(version)))), ["1.1", "1.3", "1.4", "1.6"]);
    assert.equal(readdirSync(`${server.releases}/blocks`).length, 4);
    await fails(studio.release("recall", { version: "1.4", fallback: "1.0", keys: studio.keys }), /it was pruned/);

    const [file, restored] = [`${scratch()}/backup`, `${scratch()}/restored`];
    await succeeds(backup(server.data, file));
    await succeeds(restore(restored, file));
    for (const folder of [server.data, restored]) await succeeds(check(folder));
    assert.deepEqual(describe(`${restored}/releases/blocks`), describe(`${server.releases}/blocks`));

    rmSync(`${player.current()}/game`);
    await fails(player.launcher("verify"), /no longer keeps 1\.0, "muster-launcher update" installs a newer version/);
    await succeeds(studio.release("rollout", { version: "1.6", percent: 100 }));
    assert.match(await succeeds(player.update()), /Installed 1\.6/);
    await studio.publish("1.7", { pak: pakOf("1.0") });
    await succeeds(check(server.data));
});

test("prune_waits_for_a_backup_and_check_names_a_damaged_or_missing_block", sqliteOnly("it locks and damages the data folder's files"), async (t) => {
    const studio = await startStudio(t);
    const { data } = studio.server;
    for (const version of ["1.0", "1.1"]) await studio.publish(version, { pak: pakOf(version) });
    // This holds the lock that a backup holds while it reads.
    const reader = spawn("flock", ["--shared", `${data}/releases/files`, "sh", "-c", "echo; read -r _"]);
    t.after(() => reader.stdin.end());
    await once(reader.stdout, "data");
    await fails(studio.release("prune", { keep: 1 }), /prune when it has finished/);

    const [damaged, missing] = readdirSync(`${data}/releases/blocks`).map((name) => `releases/blocks/${name}`);
    const bytes = readFileSync(`${data}/${damaged}`);
    writeFileSync(`${data}/${damaged}`, Buffer.concat([bytes.subarray(0, 5000), flipped(bytes.subarray(5000))]));
    rmSync(`${data}/${missing}`);
    const { status, stdout, stderr } = await check(data);
    assert.equal(status, 1);
    for (const fault of [`${damaged} is damaged`, `${missing} is missing`]) assert.ok((stdout + stderr).includes(fault), fault);
});
