// Logging in, the transports, and bad input.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { writeCertificate } from "../support/certificate.js";
import { eventually } from "../support/eventually.js";
import { assertProblem, ok } from "../support/http.js";
import { ROOT, built, scratch } from "../support/places.js";
import { DAY, HOUR, MINUTE, addressOf, runProgram } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { LIVE, patch, put, startArea, startField, startWorld, template } from "../support/world.js";
import { TRANSPORTS, connectPlayer, logIn } from "../support/world_players.js";

test("three_players_on_three_transports_see_each_other_move_and_talk", async (t) => {
    const world = await startField(t, TRANSPORTS);
    const players = [];
    for (const id of TRANSPORTS) players.push(await world.logIn(id, id));
    for (const [index, player] of players.entries()) {
        await player.command("MOVE", ["north", "east", "SW"][index]);
        await player.command("SAY", `Hello from ${player.id}!`);
        for (const other of players) {
            assert.equal(await other.message(), `${player.id}: Hello from ${player.id}!`);
            assert.deepEqual(other.cellOf(player.id), [[5, 4, 0], [6, 5, 0], [4, 6, 0]][index]);
        }
    }
    for (const player of players.slice(1)) await player.leave();
    await players[0].until(() => !players[0].known.has("http") && !players[0].known.has("tcp"));
    assert.deepEqual((await world.object("tcp")).properties, { online: false, x: 4, y: 6, z: 0 });
});

test("plain_nc_is_enough_to_play", async (t) => {
    const world = await startWorld(t, { settings: LIVE });
    await world.edit(put("character", "3756", [45, 26], { name: "Aldarian", description: "A ranger" }), put("place", "road", [45, 25]), put("item", "sword-1", [45, 25], { name: "Old sword" }));
    const { ticket, port } = await world.ticket(3756);
    const input = `{CMD|LOGIN|"${ticket}"}\r\n{cmd|move|"north"}\r\n{CMD|TAKE|"old SWORD"}\n{CMD|SAY|"Hello World!"}\n`;
    const { stdout } = await runProgram("nc", ["-N", "127.0.0.1", port], { input });
    const sword = '{OBJ|ITEM|"sword-1"|"Old sword"|""}';
    const position = (id, y) => [`{OBJ|PROP|${id}|"X"|45}`, `{OBJ|PROP|${id}|"Y"|${y}}`, `{OBJ|PROP|${id}|"Z"|0}`];
    assert.deepEqual(stdout.split("\n"), [
        '{OBJ|PLAYER|3756|"Aldarian"|"A ranger"}', ...position(3756, 26), '{OBJ|PROP|3756|"online"|True}',
        '{OBJ|PLACE|"road"|"road"|""}', ...position('"road"', 25), sword, ...position('"sword-1"', 25),
        '{OBJ|PROP|3756|"Y"|25}', '{OBJ|GONE|"sword-1"}', sword, '{OBJ|PROP|"sword-1"|"owner"|"3756"}', '{MSG|CHAT|"Aldarian"|"Hello World!"}', "",
    ]);
});

test("ticket_works_once_and_not_after_its_time_and_only_a_game_gets_one", async (t) => {
    const world = await startField(t, ["wren"]);
    const [used, expired] = [await world.ticket("wren"), await world.ticket("wren")];
    await logIn(t, world.server, used);
    await world.server.advance(MINUTE);
    const stranger = await connectPlayer(t, world.server);
    assert.match(await stranger.ask("MOVE", "north"), /Log in first/);
    for (const ticket of [used.ticket, expired.ticket, "guess", ""]) assert.match(await stranger.ask("LOGIN", ticket), /not valid/);
    assert.equal(stranger.known.size, 0);
    await stranger.command("LOGIN", "a fifth");
    await stranger.closed();

    assertProblem(await world.server.post("/api/v1/world/tickets", { character: "wren" }), 401, "unauthorized");
    assertProblem(await world.server.post("/api/v1/world/tickets", { character: "wren" }, { token: await createToken(world.server, "builder") }), 403, "forbidden");
    assertProblem(await world.server.post("/api/v1/world/tickets", {}), 403, "forbidden", { detail: /world.guests/ });
    for (const character of ["nobody", "place_0_0_0"]) assertProblem(await world.game.call("POST", "world/tickets", { character }), 404, "not_found");
});

test("second_login_takes_the_character_over_where_it_stands_and_deleting_it_ends_the_session", async (t) => {
    const world = await startField(t, ["wren"]);
    const first = await world.logIn("wren");
    const issued = await world.ticket("wren");
    await first.command("MOVE", "east");
    await first.settle();
    const second = await logIn(t, world.server, issued, "tcp");
    assert.match(await first.message(), /logged in elsewhere/);
    await first.closed();
    assert.deepEqual([second.cellOf(), (await world.object("wren")).properties.online], [[6, 5, 0], true]);
    await world.edit({ op: "delete", id: "wren" });
    assert.match(await second.message(), /deleted/);
    await second.closed();
});

for (const transport of TRANSPORTS)
    test(`bad_input_by_${transport}_gets_a_message_changes_nothing_and_the_session_goes_on`, async (t) => {
        const world = await startField(t, ["wren"]);
        const player = await world.logIn("wren", transport);
        const { revision } = await world.object("wren");
        for (const [input, message] of [
            ["hello", /must start with \{/], ["{CMD|MOVE|north}", /in double quotes/], ['{CMD|MOVE|"north"', /never ends|not closed/], ['{CMD|SAY|"odd " quote"}', /never ends/],
            ["{}", /field is empty/], ['{OBJ|PROP|"wren"|"X"|9}', /only commands/], ["{CMD}", /only commands/], ["{CMD|DANCE}", /Unknown command "dance"/],
            ['{CMD|MOVE|"sideways"}', /Move where/], ["{CMD|MOVE}", /Move where/], ['{CMD|MOVE|"up"}', /cannot go that way/], ['{CMD|SAY|" "}', /Say what/],
            [`{CMD|SAY|"${"x".repeat(1001)}"}`, /too long/], [`{CMD|SAY|"${"x".repeat(5000)}}{CMD|MOVE|""north""}"}`, /at most 4096 bytes/],
            ["{CMD|USE|1|2|3|4|5|6|7|8|9}", /at most 8 values/], ["{CMD|TAKE|True}", /no such thing/], ['{CMD|DROP|"wren"}', /do not have/],
        ]) {
            await player.send(`${input}\n`);
            assert.match(await player.message(), message, input);
            assert.deepEqual(await player.settle(), [], input);
        }
        assert.deepEqual([player.cellOf(), (await world.object("wren")).revision], [[5, 5, 0], revision]);
        await player.send('{CMD|MOVE|oops}{CMD|MOVE|"east"}');
        await player.sees("wren", 6, 5);
    });

test("tags_may_arrive_byte_by_byte_and_endless_or_too_fast_input_is_cut_off", async (t) => {
    const world = await startField(t, ["wren", "lark"], { "world.commands_per_second": 5 });
    const player = await world.logIn("wren", "tcp");
    for (const byte of Buffer.from('{CMD|SAY|"é🦊"}')) await new Promise((resolve) => player.socket.write(Buffer.of(byte), resolve));
    assert.equal(await player.message(), "wren: é🦊");
    player.send('{CMD|SAY|"a"}'.repeat(3000));
    await player.closed();
    assert.match(player.text, /Too fast/);
    assert.ok(player.tags.filter(([, type]) => type === "CHAT").length < 20);

    const other = await world.logIn("lark");
    other.send(`{CMD|SAY|"${"x".repeat(1e6)}`);
    assert.match(await other.message(), /far too long/);
    await other.closed();
});

test("chat_and_names_stay_text", async (t) => {
    const world = await startField(t, ["wren", "lark"]);
    const [wren, lark] = [await world.logIn("wren"), await world.logIn("lark", "tcp")];
    for (const [said, heard] of [['say "hi" twice', 'say "hi" twice'], ['}{OBJ|GONE|""wren""}', '}{OBJ|GONE|""wren""}'], ["a\nb\x1b[2J", "a b [2J"]]) {
        await wren.command("SAY", said);
        assert.equal(await lark.message(), `wren: ${heard}`);
    }
    await world.edit(patch("wren", { 'a"': '"}{MSG|SYSTEM|"forged', height: "6'2\"" }, { name: 'x"}{OBJ|GONE|"lark' }));
    const { name, height, ...rest } = await lark.until(() => lark.known.get("wren").height && lark.known.get("wren"));
    assert.deepEqual([name, height, rest["a”"], await lark.settle()], ["x”}{OBJ|GONE|”lark", "6'2”", "”}{MSG|SYSTEM|”forged", []]);
});

test("lost_answer_of_a_long_poll_is_sent_again_and_a_cookie_can_name_the_session", async (t) => {
    const { server, ticket } = await startField(t, ["wren"]);
    const started = await server.post("/world/commands", `{CMD|LOGIN|"${(await ticket("wren")).ticket}"}`);
    const headers = { Cookie: started.headers["set-cookie"][0].split(";")[0] };
    const first = await server.get("/world/events?after=0", { headers });
    assert.match(first.text, /^\{OBJ\|PLAYER\|"wren"/);
    assert.equal((await server.get(`/world/events?after=0&session=${started.json.session}`)).text, first.text);
    const waiting = server.get("/world/events", { headers });
    await ok(server.post("/world/commands", '{CMD|SAY|"Hi"}', { headers }));
    assert.equal((await waiting).text, '{MSG|CHAT|"wren"|"Hi"}\n');
    assert.equal((await server.get("/world/events?wait=0", { headers })).text, "");
    assertProblem(await server.get("/world/events?after=0", { headers }), 400, "invalid_field", { field: "after" });
    assertProblem(await server.get("/world/events?session=guess"), 404, "not_found");
    assertProblem(await server.post("/world/commands?session=guess", ""), 404, "not_found");
    assertProblem(await server.get("/world/socket"), 400, "malformed");
});

test("slow_reader_is_dropped_and_holds_nobody_up", async (t) => {
    const world = await startField(t, ["slow", "quick"]);
    const [slow, quick] = [await world.logIn("slow", "tcp"), await world.logIn("quick")];
    slow.socket.pause();
    const text = (round) => Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`p${i}`, String(round).padEnd(8000, ".")]));
    for (let round = 0; quick.known.has("slow"); round++) {
        assert.ok(round < 200, "the slow reader is still there");
        await world.edit(patch("place_5_5_0", { ...text(round), round }));
        await quick.until(() => quick.known.get("place_5_5_0").round === round);
        quick.forgetText();
    }
});

test("clean_stop_and_crash_both_leave_players_offline_where_they_stood", async (t) => {
    const world = await startField(t, ["wren"]);
    const player = await world.logIn("wren");
    await player.command("MOVE", "east");
    await player.settle();
    await world.server.restart();
    assert.match(await player.message(), /server is stopping/);
    assert.deepEqual((await world.object("wren")).properties, { online: false, x: 6, y: 5, z: 0 });

    await (await world.logIn("wren")).command("MOVE", "south");
    await eventually(async () => assert.equal((await world.object("wren")).properties.y, 6));
    await world.server.kill();
    await world.server.restart();
    if (world.server.database) for (let i = 0; i < 5; i++) await world.server.advance(MINUTE / 2);
    assert.deepEqual((await world.object("wren")).properties, { online: false, x: 6, y: 6, z: 0 });
});

test("guests_are_made_within_limits_return_by_their_key_and_are_deleted_in_time", async (t) => {
    const settings = { "world.guests": "yes", "world.guests_per_hour": 2, "world.max_guests": 3, "world.start": "2,3,0", "world.guest_template": "Visitor", "world.keep_guests": "1d" };
    const world = await startField(t, ["wren"], settings);
    const ask = (body, n = 1) => world.server.post("/api/v1/world/tickets", body, { from: addressOf(n) });
    assertProblem(await ask({}, 9), 503, "unavailable", { detail: /world.guest_template/ });
    await world.edit(template("Visitor", { health: 30 }));
    const pip = await ok(ask({ name: "Pip" }));
    assertProblem(await ask({ name: "WREN" }), 409, "name_taken");
    assert.match((await ok(ask({}))).name, /^Guest \d+$/);
    assertProblem(await ask({}), 429, "rate_limited");
    await ok(ask({}, 2));
    assertProblem(await ask({}, 3), 503, "unavailable", { detail: /max_guests/ });
    assertProblem(await ask({ guest_key: `wren.${pip.guest_key.split(".")[1]}` }), 400, "invalid_field");

    const player = await logIn(t, world.server, await ok(ask({ guest_key: pip.guest_key })));
    assert.deepEqual([player.self.name, player.self.health, player.cellOf()], ["Pip", 30, [2, 3, 0]]);
    await world.edit(put("item", "apple", null, { owner: pip.character }));
    await world.server.stall(DAY + HOUR);
    assert.equal((await world.game.get("characters")).total, 2, "only the guest who is playing stays");
    player.leave();
    await eventually(async () => assert.equal((await world.object(pip.character)).properties.online, false));
    await world.server.stall(DAY + HOUR);
    assert.deepEqual([await world.object(pip.character), (await world.object("apple")).properties], [undefined, { x: 2, y: 3, z: 0 }]);
    assertProblem(await ask({ guest_key: pip.guest_key }), 404, "not_found");
});

test("full_world_and_a_banned_address_turn_players_away", async (t) => {
    const world = await startField(t, ["wren", "lark"], { "world.max_players": 1 });
    const wren = await world.logIn("wren");
    assert.match(await (await connectPlayer(t, world.server)).ask("LOGIN", (await world.ticket("lark")).ticket), /world is full/);
    await ok(world.server.post("/api/v1/admin/rules", { kind: "deny_address", value: "127.0.0.1", reason: "a test" }, { token: await createToken(world.server, "admin") }));
    assert.match(await wren.message(), /banned/);
    await wren.closed();
});

test("websocket_tcp_and_an_area_server_work_over_tls", async (t) => {
    const world = await startField(t, ["wren", "lark"]);
    const [area, admin] = [await createToken(world.server, "area"), await createToken(world.server, "admin")];
    await ok(world.server.call("PUT", "/api/v1/admin/areas/all", { token: admin, body: { x: 0, y: 0, width: 20, height: 20 } }));
    const tickets = [await world.ticket("wren"), await world.ticket("lark")];
    const { certificate, key } = writeCertificate(scratch(), "world");
    await world.server.restart({ settings: { "tls.certificate": certificate, "tls.key": key, "world.listen": `127.0.0.1:${tickets[0].port}` } });
    const options = { ca: readFileSync(certificate) };
    await startArea(t, [world.server], "all", area, { SSL_CERT_FILE: certificate });
    const [wren, lark] = [await logIn(t, world.server, tickets[0], "websocket", options), await logIn(t, world.server, tickets[1], "tcp", options)];
    await lark.command("MOVE", "north");
    await wren.sees("lark", 5, 4);
    await wren.command("QUIT");
    await wren.closed();
    await lark.until(() => !lark.known.has("wren"));
});

test("server_without_a_live_world_has_no_thread_no_child_and_says_so", async (t) => {
    const { server, game } = await startWorld(t);
    for (const reply of [await server.get("/world/socket"), await server.get("/world/events"), await server.post("/world/commands", ""), await game.call("POST", "world/tickets", { character: "a" })])
        assertProblem(reply, 404, "not_found", { detail: /world\.live/ });
    assert.equal((await server.get("/play")).status, 404);
    assert.doesNotMatch(execFileSync("sh", ["-c", `cat /proc/${server.child.pid}/task/*/comm /proc/${server.child.pid}/task/*/children`]).toString(), /muster-world|^\d/m);
});

test("games_put_of_a_character_keeps_whether_it_is_online", async (t) => {
    const world = await startField(t, ["wren"]);
    await world.logIn("wren");
    const replace = async (properties) => (await world.game.put("characters/wren", { name: "Wren", properties })).properties.online;
    assert.deepEqual([await replace({ level: 2 }), await replace({ online: false }), await replace({})], [true, false, false]);
});

test("libmusters_example_plays_as_a_guest_and_hears_the_end", async (t) => {
    const world = await startField(t, ["wren"], { "world.guests": "yes", "world.start": "5,5,0" });
    const [program, build] = [`${scratch()}/wanderer`, dirname(built("libmuster.so"))];
    execFileSync("cc", ["-std=c99", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", `${ROOT}/examples/wanderer.c`, `-I${build}/include`, `-L${build}`, `-Wl,-rpath,${build}`, "-lmuster", "-o", program]);
    const wren = await world.logIn("wren");
    const child = spawn(program, [world.server.url], { stdio: ["ignore", "pipe", "inherit"] });
    const [ended, lines] = [once(child, "close"), createInterface(child.stdout)[Symbol.asyncIterator]()];
    t.after(() => child.kill());
    const greeting = await wren.message();
    assert.match(greeting, /^Guest \d+: Hello! I am 6'2” tall\.$/);
    await wren.sees([...wren.known.keys()].find((id) => id.startsWith("guest-")), 5, 6);
    assert.match((await runProgram(program, [world.server.url, "wrong"])).stdout, /^[^\n]*ticket[^\n]*\n$/);
    await world.server.stop();
    assert.deepEqual([(await lines.next()).value, (await lines.next()).value, await ended], [greeting, "The server is stopping.", [0, null]]);
    assert.match((await runProgram(program, [world.server.url, "ticket"])).stdout, /cannot reach/);
});
