import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { describe, fails, sha256, startStudio, succeeds } from "../releases/studio.js";
import { assertProblem, ok } from "../support/http.js";
import { ROOT, built, scratch } from "../support/places.js";
import { MINUTE, muster, runProgram, startServer } from "../support/server.js";
import { backup, check, copyOf, damageTable, restore, serveArguments, sql, usedServer } from "./folders.js";

test("check_names_every_fault_and_backup_keeps_the_last_good_file", async (t) => {
    const studio = await startStudio(t);
    const { server } = studio;
    await studio.publish("1.0", { a: "first", b: "second" });
    await Promise.all([server.register(1), server.report(1, { Fern: 5 }), server.report(2, { Moss: 7 })].map(ok));
    await server.advance(6 * MINUTE);
    assert.match(await succeeds(check(server.data)), /has no faults/);
    await server.stop();
    const { data } = server;
    const file = `${scratch()}/backup`;
    await succeeds(backup(data, file));
    const good = readFileSync(file);

    writeFileSync(`${data}/releases/files/${sha256("first")}`, "First");
    rmSync(`${data}/releases/files/${sha256("second")}`);
    sql(`${data}/muster.db`, `
        UPDATE lease_batches SET changes = x'09';
        DELETE FROM names WHERE shown = 'Moss';
        INSERT INTO reports VALUES (9000, 0, 0, zeroblob(16), 0, x'00');
        UPDATE blocks SET points = x'00ff' WHERE series = 1 AND tier = 2;
        INSERT INTO templates VALUES ('orc', 'Orc', NULL, x'ff', 1);
        INSERT INTO characters VALUES ('c1', 'ann', 'Ann', NULL, 0, x'ff', 1);
        INSERT INTO rules (kind, scope, value, reason, created_at, added_in) VALUES ('deny_nothing', 'all', '', '', 0, 0);
        INSERT INTO species VALUES (1, 'fern', 'Fern', 'plant', 'Plant', 'ann', 'Ann', NULL, 'x', NULL, 0, 1, 0, NULL, 0, 0);
        INSERT INTO species_code VALUES (1, x'00');
        INSERT INTO backgrounds VALUES ('sky', 'x', '', x'00');
        INSERT INTO areas VALUES ('west', 'x', 1);
        UPDATE signed_files SET bytes = CAST(replace(CAST(bytes AS TEXT), 'stable', 'stabel') AS BLOB) WHERE role = 1;`);
    const { status, stdout } = await check(data);
    assert.equal(status, 1);
    for (const fault of [
        `${sha256("first")} does not match its hash`,
        `release 1.0 for test-x64: releases/files/${sha256("second")} is missing`,
        "batch of leases is damaged", "uses a name that is missing", "report at position 9000 is damaged",
        "history of series 1 from", "template Orc", "object c1", "targets metadata has a wrong signature",
        "snapshot metadata: the version", "damaged rule", "damaged version of a species",
        "backgrounds: the database holds a damaged rectangle", "areas: the database holds a damaged rectangle",
    ])
        assert.ok(stdout.includes(fault), `${fault} is not in ${stdout}`);

    await fails(backup(data, file), /object c1[^]*no backup was written/);
    assert.ok(good.equals(readFileSync(file)) && !existsSync(`${file}.partial`));
    sql(`${data}/muster.db`, "DELETE FROM online_keys");
    await succeeds(backup(data, file, "--unchecked"));
    const salvaged = await restore(scratch(), file);
    assert.equal(salvaged.status, 0);
    assert.match(salvaged.stderr, /launchers may not update/);
});

test("damaged_database_is_refused_untouched_and_a_backup_brings_it_back", async (t) => {
    const server = await usedServer(t);
    const file = `${scratch()}/backup`;
    await succeeds(backup(server.data, file));
    const database = (data) => `${data}/muster.db`;
    for (const [harm, atStart, inCheck] of [
        [(data) => damageTable(data, "reports"), /database is damaged.*muster check/, /muster\.db: .*(Page|damaged)/],
        [(data) => truncateSync(database(data), 20_000), /database is damaged.*muster check/, /is damaged/],
        [(data) => writeFileSync(database(data), "x".repeat(5000)), /database is damaged.*muster check/, /is damaged/],
        [(data) => truncateSync(database(data)), /damaged.*muster\.db is empty/, /it is empty/],
        [(data) => sql(database(data), "UPDATE reports SET world = x'00'"), /damaged report.*muster check/, /is damaged/],
        [(data) => sql(database(data), "PRAGMA user_version = 9999"), /a newer Muster/, /a newer Muster/],
    ]) {
        const data = copyOf(server.data);
        harm(data);
        const before = describe(data);
        const { status, stdout } = await check(data);
        assert.equal(status, 1);
        assert.match(stdout, inCheck);
        await fails(backup(data, file), /damaged|empty|newer/);
        await fails(muster(serveArguments(data)), atStart);
        assert.deepEqual(describe(data), before);
    }
    server.data = scratch();
    await succeeds(restore(server.data, file));
    await server.restart();
    assert.deepEqual(await server.totals(), { Fern: 5, Moss: 7 });
});

test("damage_that_a_running_server_meets_gives_503_and_peers_stay", async (t) => {
    const server = await usedServer(t);
    damageTable(server.data, "blocks");
    await server.restart();
    assertProblem(await server.get("/api/v1/population/history"), 503, "unavailable", { detail: /database is damaged/ });
    await ok(server.report(3, { Fern: 1 }));
    await server.advance(6 * MINUTE);
    assert.match(server.log, /error: .*database is damaged.*muster check/);
    assert.equal((await ok(server.register(2))).count, 2);
    await server.kill();
    await server.restart();
    assert.equal((await server.totals()).Fern, 6);
});

test("migration_copies_the_database_first_and_does_not_run_without_the_copy", async (t) => {
    const data = scratch();
    const database = `${data}/muster.db`;
    const first = readFileSync(`${ROOT}/db/migrations/001_peers_and_census.sql`, "utf8");
    sql(database, `PRAGMA journal_mode = WAL; ${first}; PRAGMA application_id = 0x4d555354; PRAGMA user_version = 1;
        INSERT INTO silent_reporters VALUES (1, 9000000000000, 3, 4, 5);`);
    const [dump, before] = [sql(database, ".dump"), describe(data)];
    const file = `${scratch()}/backup`;
    await succeeds(backup(data, file));
    assert.deepEqual(describe(data), before, "a backup does not migrate");

    const cramped = runProgram("prlimit", [`--fsize=${statSync(database).size - 8192}`, built("muster"), ...serveArguments(data)]);
    await fails(cramped, /not upgraded without a copy/);
    assert.deepEqual([sql(database, ".dump"), readdirSync(data)], [dump, ["lock", "muster.db"]]);

    const restored = scratch();
    await succeeds(restore(restored, file));
    await (await startServer(t, { data })).stop();
    for (const folder of [data, restored]) {
        assert.equal(sql(`${folder}/muster.db.format-1`, ".dump"), dump);
        assert.equal(sql(`${folder}/muster.db.format-1`, "PRAGMA user_version"), "1");
        assert.equal(sql(`${folder}/muster.db`, "SELECT tick, (SELECT count(*) FROM tokens) FROM silent_reporters"), "3|0");
    }
});
