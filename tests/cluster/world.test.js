import assert from "node:assert/strict";
import { test } from "node:test";
import { ok } from "../support/http.js";
import { createToken } from "../support/tokens.js";
import { LIVE, ground, patch, put, startArea, template, worldOf } from "../support/world.js";
import { connectPlayer, logIn } from "../support/world_players.js";
import { WIDTH, assertItemsAddUp, prepareCrowd, wander } from "../world/crowd.js";
import { catchUp, eventually, sharedPostgres, startBalancer, startServers } from "./cluster.js";

const postgres = await sharedPostgres();

async function startWorlds(t, settings) {
    const servers = await startServers(t, postgres.createDatabase(), 2, { realTime: true, settings });
    const token = await createToken(servers[0], "admin");
    return servers.map((server) => {
        const call = (method, path, body) => server.call(method, `/api/v1/${path}`, { body, token });
        return worldOf(t, server, { token, call, get: (path) => ok(call("GET", path)), put: (path, body) => ok(call("PUT", path, body)) });
    });
}

test("two_designers_on_two_servers_get_a_conflict_and_see_each_others_edits", async (t) => {
    const worlds = await startWorlds(t);
    let { revision } = await worlds[0].edit(put("item", "sword", [0, 0]));
    for (let round = 0; round < 10; round++) {
        const replies = await Promise.all(worlds.map((world, by) => world.tryEdit([patch("sword", { by }, { revision })])));
        assert.deepEqual(replies.map(({ status }) => status).sort(), [200, 409]);
        const winner = replies.findIndex(({ status }) => status === 200);
        assert.equal((await worlds[1 - winner].game.get(`world/changes?after=${revision}`)).blocks.length, 1);
        ({ revision } = replies[winner].json);
        for (const world of worlds) assert.equal((await world.object("sword")).properties.by, winner);
    }
});

test("players_on_two_servers_see_each_other_move_and_talk_and_a_ticket_works_once_on_either", async (t) => {
    const [one, two] = await startWorlds(t, LIVE);
    await one.edit(template("Grass"), ground(0, 0, 9, 9), put("character", "wren", [5, 5]), put("character", "lark", [5, 5]));
    const issued = await one.ticket("lark");
    const [wren, lark] = [await one.logIn("wren"), await logIn(t, two.server, issued)];
    assert.match(await (await connectPlayer(t, one.server)).ask("LOGIN", issued.ticket), /not valid/);
    await lark.command("MOVE", "north");
    await wren.sees("lark", 5, 4);
    await wren.command("SAY", "Hello");
    assert.deepEqual([await wren.message(), await lark.message()], ["wren: Hello", "wren: Hello"]);

    const again = await logIn(t, await startBalancer(t, [one.server]), await two.ticket("lark"));
    assert.match(await lark.message(), /logged in elsewhere/);
    await lark.closed();
    await catchUp([one.server, two.server]);
    assert.deepEqual([again.cellOf(), (await two.object("lark")).properties.online], [[5, 4, 0], true]);
});

test("long_polling_stays_on_its_server_behind_the_example_balancer", async (t) => {
    const worlds = await startWorlds(t, LIVE);
    await worlds[0].edit(put("character", "wren", [5, 5]));
    const balancer = await startBalancer(t, worlds.map(({ server }) => server));
    const wren = await logIn(t, balancer, await worlds[0].ticket("wren"), "http");
    for (let i = 0; i < 5; i++) assert.equal(await wren.ask("SAY", `n${i}`), `wren: n${i}`);
});

test("crowd_on_two_servers_loses_and_doubles_nothing_while_an_area_server_is_killed", async (t) => {
    const worlds = await startWorlds(t, { ...LIVE, "world.sight": 2 });
    const servers = worlds.map(({ server }) => server);
    const token = await createToken(servers[0], "area");
    await prepareCrowd(worlds[0], 30);
    const players = await Promise.all(Array.from({ length: 30 }, (_, i) => worlds[i % 2].logIn(`walker-${i}`)));
    let isOver = false;
    const walks = Promise.all(players.map((player, i) => wander(player, i, () => isOver)));
    const faults = (async () => {
        for (let round = 0; round < 4; round++) {
            const area = await startArea(t, servers, "west", token);
            await worlds[round % 2].game.put("admin/areas/west", { x: 0, y: 0, width: WIDTH - 3 * round, height: 9 });
            for (const world of worlds) await eventually(async () => assert.ok((await world.game.get("admin/areas")).areas[0].commands > 100));
            await area.kill();
        }
    })().finally(() => (isOver = true));
    const [moves] = await Promise.all([walks, faults]);
    await assertItemsAddUp(worlds[0], players, moves);
});
