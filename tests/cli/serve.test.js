import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { saved } from "../operations/operator.js";
import { fails, succeeds } from "../releases/studio.js";
import { connect, ok } from "../support/http.js";
import { built, scratch } from "../support/places.js";
import { idOf, muster, runProgram, startServer } from "../support/server.js";

const serve = (args, env) => muster(["serve", "--listen", "127.0.0.1:0", "--data", `${scratch()}/data`, ...args], { env });

test("wrong_call_or_setting_exits_2_and_names_the_nearest", async () => {
    const cases = [
        [muster(["srve"]), /"srve".*"muster serve"/],
        [muster([]), /name a command/],
        [serve(["--lisen", "x"]), /--lisen.*--listen/],
        [serve(["--config"]), /--config needs a value/],
        [serve(["--set", "peers.leese=1m"]), /peers\.leese.*peers\.lease/],
        [serve(["--set", "lease=1m"]), /peers\.lease/],
        [serve(["--set", "peers.lease"]), /section\.key=value/],
        [serve(["--set", "peers.lease=15"]), /peers\.lease must be a duration.*"15"/],
        [serve(["--set", "server.trusted_proxies=10.0.0.0/33"]), /server\.trusted_proxies/],
        [serve(["--set", "geo.override=10.0.0.0/8=95/0/GB"]), /geo\.override/],
        [serve(["--set", "geo.database=none.mmdb"]), /geo\.database.*none\.mmdb.*No such file/],
        [serve(["--listen", "8080"]), /server\.listen must be HOST:PORT/],
        [serve(["--set", "world.listen=yes"]), /world\.listen must be HOST:PORT/],
        [serve([], { MUSTER_CENSUS_MINGAP: "1m" }), /MUSTER_CENSUS_MINGAP.*census\.min_gap/],
        [serve(["--config", "none.conf"]), /none\.conf/],
        [serve(["--config", saved("[peers]\n\nlease = 1m\nrenwe = 1m\n")]), /muster\.conf:4: .*peers\.renew/],
        [serve(["--config", saved("[peers]\nlease 1m\n")]), /muster\.conf:2: expected/],
        [serve(["--config", saved(Buffer.from("[game]\nname = caf\xe9\n", "latin1"))]), /muster\.conf:2: .*UTF-8/],
    ];
    for (const [pending, message] of cases) {
        const { status, stderr } = await pending;
        assert.match(stderr, message);
        assert.equal(status, 2, stderr);
    }
});

test("output_that_cannot_be_written_is_a_failure_unless_its_reader_has_left", async () => {
    const run = (line) => runProgram("bash", ["-o", "pipefail", "-c", line, built("muster")], { cwd: scratch() });
    for (const words of ["token create --role game", "settings"]) await fails(run(`"$0" ${words} >/dev/full`), /cannot write to standard output: No space/);
    await succeeds(run('"$0" --generate man | true'));
});

test("command_line_beats_the_environment_which_beats_the_file", async (t) => {
    const server = await startServer(t, {
        args: ["--config", saved("[peers]\nlease = 10s\nrenew = 1s\n[census]\ninterval = 10s\n")],
        env: { MUSTER_PEERS_LEASE: "20s", MUSTER_CENSUS_INTERVAL: "20s", MUSTER_TOKEN: "for other commands" },
        settings: { "census.interval": "30s" },
    });
    const { renew_in, expires_in } = await ok(server.register(1));
    assert.deepEqual([renew_in, expires_in, (await ok(server.report(1, {}))).next_in], [1, 20, 30]);
});

test("every_command_finds_the_data_folder_as_serve_does", async (t) => {
    const cwd = scratch();
    const typed = `${cwd}/kept `;
    await startServer(t, { data: typed });
    const commands = [["token", "create", "--role", "game"], ["token", "list"], ["check"], ["backup", `${scratch()}/backup`]];
    for (const words of commands) {
        await succeeds(muster([...words, "--data", typed], { cwd }));
        await succeeds(muster(words, { cwd, env: { MUSTER_SERVER_DATA: typed } }));
    }
    for (const words of [...commands, ["restore", commands[3][1]], ["serve"]]) {
        const { status, stderr } = await muster([...words, "--data", ""], { cwd });
        assert.deepEqual([status, stderr], [2, 'muster: server.data must be a path, not ""\n']);
    }
    assert.deepEqual(readdirSync(cwd), ["kept"]);
});

test("sigterm_finishes_the_request_under_way_and_exits_0", async (t) => {
    const server = await startServer(t, { realTime: true });
    await ok(server.register(1));
    const body = JSON.stringify({ peer: idOf(1), version: "1", tick: 1, species: [{ name: "Fern", population: 5 }] });
    const { socket, until } = connect(server.url);
    socket.write(`POST /api/v1/reports HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: ${body.length}\r\n\r\n`);
    await until(/100 Continue/);
    const child = server.child;
    const stopped = server.stop();
    await new Promise((resolve) => child.stderr.on("data", () => /stopping/.test(server.log) && resolve()));
    socket.write(body);
    assert.match(await until(/"accepted":true/), /200 OK/);
    await stopped;
    await server.restart();
    assert.deepEqual([await server.totals(), await server.count()], [{ Fern: 5 }, 1]);
});

test("second_server_on_a_folder_or_a_port_is_refused", async (t) => {
    const server = await startServer(t);
    const folder = await serve(["--data", server.data]);
    assert.deepEqual([folder.status, folder.stdout], [1, ""]);
    assert.match(folder.stderr, /in use by another server/);
    const port = await serve(["--listen", new URL(server.url).host]);
    assert.equal(port.status, 1);
    assert.match(port.stderr, /Address already in use/);
    await ok(server.get("/healthz"));
});

test("database_of_a_newer_muster_or_another_program_is_refused_untouched", async (t) => {
    const server = await startServer(t);
    await server.stop();
    execFileSync("sqlite3", [`${server.data}/muster.db`, "PRAGMA user_version = 999"]);
    const foreign = `${scratch()}/data`;
    mkdirSync(foreign);
    execFileSync("sqlite3", [`${foreign}/muster.db`, "CREATE TABLE theirs (x)"]);
    for (const [data, message] of [[server.data, /newer Muster.*999/], [foreign, /not a Muster database/]]) {
        const before = readFileSync(`${data}/muster.db`);
        const { status, stderr } = await serve(["--data", data]);
        assert.match(stderr, message);
        assert.equal(status, 1);
        assert.deepEqual(readFileSync(`${data}/muster.db`), before);
    }
});

test("peers_id_is_neither_stored_nor_logged_and_a_log_line_cannot_be_forged", async (t) => {
    const id = "0b9e4d27-c3a8-4f61-8e55-71d2a6c0f934";
    const server = await startServer(t, { settings: { "log.level": "debug" } });
    await ok(server.register(1, { id }));
    await ok(server.report(1, { Fern: 1 }, { peer: id }));
    await server.register(1, { id: `${id} x` });
    await server.register(1, { version: "1\nforged\u001b[0m" });
    await server.stop();
    assert.match(server.log, /1\\x0aforged\\x1b/);
    for (const bytes of [Buffer.from(server.log), ...readdirSync(server.data, { withFileTypes: true }).filter((entry) => entry.isFile()).map(({ name }) => readFileSync(`${server.data}/${name}`))])
        for (const form of [Buffer.from(id.slice(0, 13)), Buffer.from(id.replaceAll("-", ""), "hex")]) assert.ok(!bytes.includes(form));
});
