import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { WebSocket } from "ws";
import { eventually } from "../support/eventually.js";
import { freeze } from "../support/freeze.js";
import { ok } from "../support/http.js";
import { muster } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { LIVE, put, startArea, startField, startWorld } from "../support/world.js";
import { TRANSPORTS } from "../support/world_players.js";
import { HEIGHT, WIDTH, assertItemsAddUp, prepareCrowd, wander } from "./crowd.js";

async function areasOf({ server }) {
    const [token, admin] = [await createToken(server, "area"), await createToken(server, "admin")];
    return {
        token,
        admin,
        set: (name, x, width) => ok(server.call("PUT", `/api/v1/admin/areas/${name}`, { token: admin, body: { x, y: 0, z: 0, width, height: 20 } })),
        commands: async () => Object.fromEntries((await ok(server.get("/api/v1/admin/areas", { token: admin }))).areas.map(({ name, connected, commands }) => [name, connected && commands])),
    };
}

function builtInArea({ child: { pid } }) {
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? []);
    assert.equal(children.length, 1);
    return Number(children[0]);
}

test("command_is_decided_by_the_area_that_has_the_cell_and_else_by_the_built_in_one", async (t) => {
    const world = await startField(t, ["wren"]);
    const areas = await areasOf(world);
    const [west] = [await startArea(t, [world.server], "west", areas.token), await startArea(t, [world.server], "east", areas.token)];
    await areas.set("west", 0, 6);
    await areas.set("east", 6, 1);
    const wren = await world.logIn("wren");
    await wren.send('{CMD|MOVE|"east"}'.repeat(4));
    await wren.sees("wren", 9, 5);
    const crossing = await areas.commands();
    assert.ok(crossing.west >= 1 && crossing.east >= 1);
    await areas.set("west", 0, 20);
    assert.equal(await wren.ask("SAY", "mine now"), "wren: mine now");
    assert.ok((await areas.commands()).west > crossing.west);
    assert.equal((await areas.commands()).east, crossing.east);

    assert.deepEqual(await west.kill("SIGTERM"), [0, null], west.log);
    assert.equal(await wren.ask("SAY", "built in"), "wren: built in");
    process.kill(builtInArea(world.server), "SIGKILL");
    assert.equal(await wren.ask("SAY", "started again"), "wren: started again");
});

test("frozen_area_server_is_a_short_wait_and_its_late_verdict_counts_for_nothing", async (t) => {
    const world = await startField(t, ["wren"]);
    const areas = await areasOf(world);
    await areas.set("all", 0, 20);
    const [area, wren] = [await startArea(t, [world.server], "all", areas.token), await world.logIn("wren")];
    await freeze(area.child);
    await wren.command("MOVE", "east");
    await wren.sees("wren", 6, 5);
    await eventually(() => assert.match(world.server.log, /"all" is dropped: it does not answer/));
    area.child.kill("SIGCONT");
    await area.lines.next();
    assert.deepEqual([await wren.settle(), wren.cellOf()], [[], [6, 5, 0]]);
});

test("area_server_needs_its_role_loses_its_place_with_its_token_and_nonsense_is_dropped", async (t) => {
    const world = await startField(t, ["wren"]);
    const areas = await areasOf(world);
    for (const [token, message] of [["", /set MUSTER_TOKEN to an area token/], [world.game.token, /role area, not game/]]) {
        const { status, stderr } = await muster(["area", "--server", world.server.url, "--name", "a"], { env: { MUSTER_TOKEN: token } });
        assert.deepEqual([status, message.test(stderr)], [1, true], stderr);
    }
    await areas.set("all", 0, 20);
    const socket = new WebSocket(`${world.server.url.replace("http", "ws")}/world/area?name=all`, { headers: { Authorization: `Bearer ${areas.token}` } });
    socket.on("message", () => socket.send(Buffer.from("nonsense")));
    const closed = once(socket, "close");
    await eventually(async () => assert.equal((await areas.commands()).all, 0));
    assert.equal(await (await world.logIn("wren")).ask("SAY", "hi"), "wren: hi");
    await closed;

    const area = await startArea(t, [world.server], "all", areas.token);
    await muster(["token", "revoke", areas.token, "--data", world.server.data]);
    assert.deepEqual([await area.ended, /not valid/.test(area.log)], [[1, null], true], area.log);
});

test("of_many_who_reach_for_one_item_one_gets_it", async (t) => {
    const names = ["a", "b", "c", "d", "e", "f"];
    const world = await startField(t, names);
    const players = await Promise.all(names.map((id) => world.logIn(id)));
    for (let round = 0; round < 15; round++) {
        const id = `gem-${round}`;
        await world.edit(put("item", id, [5, 5]));
        const refusals = await Promise.all(players.map((player) => (player.command("TAKE", id), player.settle())));
        const winners = players.filter((player) => player.known.get(id)?.owner);
        assert.deepEqual(winners.map((player) => player.id), [(await world.object(id)).properties.owner]);
        assert.deepEqual(refusals.flat(), Array(names.length - 1).fill("You see no such thing."));
    }
});

test("hundred_players_lose_and_double_nothing_while_borders_move_and_area_servers_are_killed", async (t) => {
    const world = await startWorld(t, { settings: { ...LIVE, "world.sight": 2 } });
    const areas = await areasOf(world);
    const names = ["west", "middle", "east"];
    await prepareCrowd(world, 100);
    const running = await Promise.all(names.map((name) => startArea(t, [world.server], name, areas.token)));
    const players = await Promise.all(Array.from({ length: 100 }, (_, i) => world.logIn(`walker-${i}`, TRANSPORTS[i % 10 ? i % 2 ? 0 : 2 : 1])));
    let isOver = false;
    const walks = Promise.all(players.map((player, i) => wander(player, i, () => isOver)));
    const rounds = process.env.SOAK ? 120 : 9;
    const faults = (async () => {
        for (let round = 0; round < rounds; round++) {
            const borders = [0, 3 + ((round * 2) % 5), 10 + (round % 5), WIDTH];
            for (const [i, name] of names.entries()) await areas.set(name, borders[i], borders[i + 1] - borders[i]);
            const [index, name] = [round % 3, names[round % 3]];
            const before = (await areas.commands())[name];
            await eventually(async () => assert.ok((await areas.commands())[name] > before + 150));
            await running[index].kill();
            if (round % 4 === 3) process.kill(builtInArea(world.server), "SIGKILL");
            running[index] = await startArea(t, [world.server], name, areas.token);
        }
    })().finally(() => (isOver = true));
    const [moves] = await Promise.all([walks, faults]);
    await assertItemsAddUp(world, players, moves);
    const total = moves.reduce((a, b) => a + b);
    assert.ok(total > WIDTH * HEIGHT);
    t.diagnostic(`figure: ${total} takes and drops through ${rounds} kills and ${3 * rounds} moves of a border`);
});
