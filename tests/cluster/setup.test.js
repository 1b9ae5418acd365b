// Connecting to a database, those that Muster must refuse, and `make cluster`.
import assert from "node:assert/strict";
import { appendFileSync, chownSync, existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { sql, usedServer } from "../backup/folders.js";
import { Running } from "../links/game.js";
import { noise } from "../releases/chunks.js";
import { fails, succeeds } from "../releases/studio.js";
import { introduce } from "../rules/admin.js";
import { writeCertificate } from "../support/certificate.js";
import { call, ok } from "../support/http.js";
import { ROOT, built, scratch } from "../support/places.js";
import { freePort } from "../support/ports.js";
import { postgresProgram, psql, startPostgres } from "../support/postgres.js";
import { muster, startServer } from "../support/server.js";
import { eventually, sharedPostgres } from "./cluster.js";

const postgres = await sharedPostgres();
const serve = (database, data = `${scratch()}/data`) => muster(["serve", "--data", data, "--listen", "127.0.0.1:0", "--database", database]);
const tablesOf = (database) => psql(database, "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");

async function usedDatabase(t) {
    const server = await startServer(t, { database: postgres.createDatabase() });
    await ok(server.report(1, { Fern: 1 }));
    await server.stop();
    return server.database;
}

test("wrong_url_password_or_right_is_named_and_no_password_shows", async (t) => {
    postgres.sql("CREATE ROLE guest LOGIN PASSWORD 'sesame right'");
    const rules = `${postgres.folder}/pg_hba.conf`;
    const before = readFileSync(rules);
    writeFileSync(rules, "host all guest 127.0.0.1/32 scram-sha-256\n");
    appendFileSync(rules, before);
    postgres.sql("SELECT pg_reload_conf()");
    const [empty, used] = [postgres.createDatabase(), await usedDatabase(t)];
    const as = (password, url = empty) => url.replace("muster@", `guest:${password}@`);
    for (const [url, cause] of [
        [as("sesame-wrong"), /password authentication failed for user "guest"/],
        [as("sesame%20right"), /permission denied for schema public/],
        [as("sesame%20right", used), /permission denied/],
        [as("sesame%20right", postgres.url("nothing")), /database "nothing" does not exist/],
        [as("sesame").replace(postgres.port, await freePort()), /Connection refused/],
        [as("open@sesame"), /write those as %40/],
        [as("open/sesame"), /write those as %40/],
        [as("sesame%zz"), /cannot be read/],
        [`${as("sesame")}?colour=red`, /cannot be read/],
        [as("sesame").replace("postgresql", "mysql"), /must be a URL like postgresql:/],
        ["host=127.0.0.1 password=sesame", /must be a URL like postgresql:/],
    ]) {
        const { status, stdout, stderr } = await serve(url);
        assert.notEqual(status, 0);
        assert.match(stderr, cause);
        assert.doesNotMatch(stdout + stderr, /sesame/);
    }
    for (const words of [["serve", "--data", as("sesame")], ["serve", `--databse=${as("sesame")}`], ["serve", as("sesame")], ["serve", "--set", as("sesame")], ["serve", "--set", `server.listen=${as("sesame")}`], ["check", "--database", as("sesame")], ["token", "list", "--database", as("sesame")]]) {
        const { status, stdout, stderr } = await muster(words, { cwd: scratch() });
        assert.notEqual(status, 0);
        assert.doesNotMatch(stdout + stderr, /sesame/);
    }
    assert.equal(tablesOf(empty), "");
});

test("verify_full_takes_only_the_trusted_certificate_of_the_named_host", async (t) => {
    const secure = await startPostgres();
    t.after(() => secure.stop());
    const database = secure.createDatabase();
    const [own, other] = [writeCertificate(secure.folder, "database"), writeCertificate(scratch(), "database")];
    const trusting = ({ certificate }) => `${database}?sslmode=verify-full&sslrootcert=${certificate}`;
    await fails(serve(trusting(own)), /server does not support SSL/);

    await secure.stop();
    const { uid, gid } = statSync(secure.folder);
    chownSync(own.key, uid, gid);
    appendFileSync(`${secure.folder}/postgresql.conf`, `ssl = on\nssl_cert_file = '${own.certificate}'\nssl_key_file = '${own.key}'\n`);
    writeFileSync(`${secure.folder}/pg_hba.conf`, "hostssl all all 127.0.0.1/32 trust\n");
    await secure.start();
    await fails(serve(trusting(other)), /certificate verify failed/);
    await fails(serve(`${trusting(own)}&host=elsewhere.example&hostaddr=127.0.0.1`), /does not match host name "elsewhere.example"/);
    await fails(serve(trusting({ certificate: `${scratch()}/none.pem` })), /root certificate file .* does not exist/);
    await fails(serve(`${database}?sslmode=disable`), /no encryption/);
    assert.equal(tablesOf(database), "");

    // The code is many TLS records long, on its way there and back.
    const [server, code] = [await startServer(t, { database: trusting(own) }), noise(600_000)];
    await ok(introduce(server, "Fern", { code: code.toString("base64") }));
    assert.ok((await server.get("/api/v1/species/Fern/code")).bytes.equals(code));
    await succeeds(muster(["check", "--database", trusting(own)]));
    await server.stop();
});

test("service_starts_a_server_again_for_as_long_as_its_database_is_down", async () => {
    const unit = readFileSync(`${ROOT}/etc/muster.service`, "utf8");
    const { status, stderr } = await serve(postgres.url().replace(postgres.port, await freePort()));
    assert.match(stderr, /Connection refused/);
    assert.equal(status, 1);
    assert.match(unit, /^\[Unit\][^[]*^StartLimitIntervalSec=0$/m);
    assert.match(unit, /^Restart=on-failure$/m);
    assert.deepEqual(unit.match(/^(RestartPreventExitStatus|SuccessExitStatus)=.*/gm), ["RestartPreventExitStatus=2"]);
});

test("another_programs_database_and_a_newer_format_are_refused_and_left_alone", async (t) => {
    const [foreign, newer] = [postgres.createDatabase(), await usedDatabase(t)];
    psql(foreign, "CREATE TABLE forum_posts (id int)");
    psql(newer, "UPDATE muster_format SET version = 999");
    const logOf = () => psql(newer, "SELECT * FROM change_log ORDER BY 1");
    const before = logOf();
    for (const [database, cause] of [[foreign, /not a Muster database, and has the table "forum_posts"/], [newer, /newer Muster wrote it: its format is 999/]]) {
        await fails(serve(database), cause);
        for (const words of [["check"], ["token", "create", "--role", "admin"], ["backup", `${scratch()}/b`]]) await fails(muster([...words, "--database", database]), cause);
    }
    assert.deepEqual([tablesOf(foreign), logOf()], ["forum_posts", before]);
});

test("format_does_not_change_while_an_older_server_is_connected", async (t) => {
    const older = await startServer(t, { database: postgres.createDatabase() });
    await ok(older.report(1, { Fern: 1 }));
    psql(older.database, "UPDATE muster_format SET version = version - 1");
    await fails(serve(older.database), /an older server is connected/);
    await ok(older.report(2, { Fern: 1 }));
});

test("both_engines_have_the_same_format_and_columns", async (t) => {
    const [database, { data }] = [await usedDatabase(t), await usedServer(t)];
    const newest = (folder) => parseInt(readdirSync(`${ROOT}/db/${folder}`).sort().at(-1));
    assert.equal(newest("postgres/migrations"), newest("migrations"));
    const inSqlite = sql(`${data}/muster.db`, "SELECT t.name || ' ' || c.name || ' ' || c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'");
    const inPostgres = psql(database, `SELECT table_name || ' ' || column_name || ' ' || CASE data_type WHEN 'bigint' THEN 'INTEGER' WHEN 'bytea' THEN 'BLOB' ELSE upper(data_type) END
        FROM information_schema.columns WHERE table_schema = 'public' AND table_name NOT IN ('muster_format', 'change_log', 'files', 'file_pieces', 'sessions', 'settings', 'rendezvous')`);
    assert.deepEqual(inPostgres.split("\n").sort(), inSqlite.split("\n").sort());
});

test("forgetting_the_database_or_the_move_does_not_start_an_empty_game_unnoticed", async (t) => {
    const cached = await startServer(t, { database: postgres.createDatabase() });
    await cached.stop();
    for (const words of [["serve"], ["token", "create", "--role", "admin"]]) await fails(muster([...words, "--data", cached.data]), /give its --database/);
    assert.ok(!existsSync(`${cached.data}/muster.db`));
    await fails(muster(["token", "list", "--database", postgres.createDatabase()]), /it is empty/);
    await fails(muster(["demo", "--data", `${scratch()}/demo`, "--database", cached.database]), /not empty/);

    const { data } = await usedServer(t);
    const unmoved = await startServer(t, { data, database: postgres.createDatabase() });
    await unmoved.stop();
    assert.match(unmoved.log, /muster\.db is not used.*muster restore/);
    for (const words of [["serve"], ["check"], ["token", "list"]]) await fails(muster([...words, "--data", data]), /delete the folder cache/);
    rmSync(`${data}/cache`, { recursive: true });
    await succeeds(muster(["check", "--data", data]));
    await fails(muster(["check", "--data", data, "--database", ""]), /--database is empty/);
});

test("every_command_takes_the_database_from_the_settings_file", async (t) => {
    const [{ data }, cwd] = [await usedServer(t), scratch()];
    const database = postgres.createDatabase();
    writeFileSync(`${cwd}/muster.conf`, `[server]\r\ndata = ${data}\r\ndatabase = ${database.replace("muster@", "muster:sesame@")}\r\n`);
    const run = (words) => succeeds(muster([...words.split(" "), "--config", "muster.conf"], { cwd }));
    await succeeds(muster(["backup", "--data", data, "first"], { cwd }));
    for (const words of ["restore first", "backup second", "check"]) assert.match(await run(words), /the PostgreSQL database game/);
    for (const words of ["token create --role game", "token revoke 1"]) await run(words);
    assert.equal(psql(database, "SELECT count(revoked_at) FROM tokens"), "1");
    assert.match(await run("settings"), /database = "postgresql:\/\/muster:\*@/);
    assert.deepEqual(readdirSync(cwd).sort(), ["first", "muster.conf", "second"]);
});

test("killed_command_leaves_no_copy_of_the_data", async (t) => {
    const [database, folder] = [await usedDatabase(t), scratch()];
    const holder = new Running(t, [postgresProgram("psql"), "-XqAt", database]);
    holder.say("BEGIN; LOCK TABLE audit; SELECT 'held';");
    await holder.until(/held/);
    const check = new Running(t, [built("muster"), "check", "--database", database], { env: { TMPDIR: folder } });
    await eventually(() => assert.ok(existsSync(`${folder}/${readdirSync(folder)[0]}/muster.db`)));
    await check.kill();
    assert.deepEqual(readdirSync(folder), []);
});

test("server_names_the_settings_in_which_it_differs_from_the_last_one", async (t) => {
    const database = await usedDatabase(t);
    const same = await startServer(t, { database, settings: { "log.level": "debug" } });
    const other = await startServer(t, { database, settings: { "armorial.private": "level", "peers.version_parts": 1 } });
    await Promise.all([same.stop(), other.stop()]);
    assert.doesNotMatch(same.log, /settings differ/);
    assert.match(other.log, /settings differ .*: peers\.version_parts, armorial\.private\n/);
});

test("make_cluster_starts_everything_survives_a_kill_and_leaves_nothing", async (t) => {
    const cluster = new Running(t, [`${ROOT}/scripts/cluster`, dirname(built("muster")), "--set", "server.drain_time=0"], { stopsBy: "SIGTERM" });
    const [, pid] = await cluster.until(/^server one: .* process (\d+)/);
    const [, token] = await cluster.until(/^admin token: (\S+)/);
    const [, url, folder] = await cluster.until(/^Open (\S+), .* in (\S+)\.$/);
    await eventually(() => ok(call(url, "GET", "/readyz")));
    process.kill(Number(pid), "SIGKILL");
    for (let i = 0; i < 6; i++) await ok(call(url, "GET", "/api/v1/admin/health", { token }));
    await cluster.stop();
    assert.ok(!existsSync(folder));
});
