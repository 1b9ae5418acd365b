// What players are told, and the commands that are built in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { seeded } from "../support/random.js";
import { ground, patch, put, startField, template } from "../support/world.js";

test("what_is_hidden_out_of_sight_or_anothers_private_property_reaches_nobody", async (t) => {
    const world = await startField(t, ["wren", "lark", "ghost"], { "armorial.private": "x,y,z,gold,owner", "world.sight": 3 });
    await world.edit(
        patch("wren", { gold: 11 }), patch("lark", { gold: 777, x: 6, household: "SECRET house" }), patch("ghost", {}, { hidden: true, name: "SECRET ghost" }),
        put("household", "h", null, { name: "SECRET house", hidden: true }), put("item", "SECRET trap", [5, 5], { hidden: true }), put("creature", "SECRET far", [9, 5]),
        put("creature", "SECRET below", [5, 5, -1]), put("item", "SECRET purse", [6, 5], { owner: "lark" }), put("character", "SECRET sleeper", [5, 5], { online: false }),
        put("item", "SECRET curse", null, { owner: "wren", hidden: true }), put("item", "bread", null, { owner: "wren", gold: 777 }), put("character", "SECRET walker", [19, 19]),
    );
    const [wren, lark, ghost, walker] = [await world.logIn("wren"), await world.logIn("lark"), await world.logIn("ghost"), await world.logIn("SECRET walker")];
    for (const player of [ghost, walker]) {
        await player.command("MOVE", "north");
        assert.match(await player.ask("SAY", "SECRET words"), /SECRET words/);
    }
    await world.edit(patch("lark", { gold: 7777, level: 2 }), patch("SECRET far", { level: 1 }), patch("SECRET trap", { level: 1 }));
    await lark.command("MOVE", "south");
    await wren.sees("lark", 6, 6, 0);
    for (const id of ["SECRET trap", "SECRET far", "SECRET purse", "SECRET curse", "ghost", "nothing"]) assert.equal(await wren.ask("TAKE", id), "You see no such thing.");
    assert.doesNotMatch(wren.text, /SECRET|777|ghost/);
    assert.deepEqual([wren.self.gold, wren.known.get("lark").level, wren.known.get("bread").owner, lark.self.gold, wren.known.size], [11, 2, "wren", 7777, 49 + 3]);
    assert.ok(ghost.known.has("wren"));
});

test("edits_reach_players_at_once_and_only_what_changed_is_sent", async (t) => {
    const world = await startField(t, ["wren"]);
    await world.edit(template("Troll", { health: 9, smell: "bad" }), put("creature", "troll", [6, 6], { template: "Troll" }));
    const wren = await world.logIn("wren");
    for (const [edit, tags] of [
        [patch("troll", { health: 4, x: 7 }), [["PROP", "troll", "health", 4], ["PROP", "troll", "X", 7]]],
        [patch("troll", { health: 4 }), []],
        [template("Troll", { health: 1, speed: 0.5 }), [["PROP", "troll", "speed", 0.5], ["UNSET", "troll", "smell"]]],
        [patch("troll", {}, { name: "Ugg" }), [["ACTOR", "troll", "Ugg", ""]]],
        [patch("troll", {}, { hidden: true }), [["GONE", "troll"]]],
        [put("item", "gift", null, { owner: "wren" }), [["ITEM", "gift", "gift", ""], ["PROP", "gift", "owner", "wren"]]],
        [{ op: "delete", id: "gift" }, [["GONE", "gift"]]],
    ]) {
        const start = wren.tags.length;
        await world.edit(edit);
        await wren.settle();
        assert.deepEqual(wren.tags.slice(start, -1).map((tag) => tag.slice(1)), tags);
    }
});

test("edit_of_a_position_wins_over_moves_that_are_not_written_yet_and_any_other_edit_does_not", async (t) => {
    const world = await startField(t, ["wren"]);
    const wren = await world.logIn("wren");
    for (const [properties, cell] of [[{ x: 5, y: 5 }, [5, 5, 0]], [{ level: 2 }, [6, 5, 0]], [{ y: 9 }, [7, 9, 0]]]) {
        await wren.command("MOVE", "east");
        await wren.settle();
        await world.edit(patch("wren", properties));
        await wren.settle();
        assert.deepEqual(wren.cellOf(), cell);
    }
    await eventually(async () => assert.deepEqual((await world.object("wren")).properties, { level: 2, online: true, x: 7, y: 9, z: 0 }));
});

test("walls_the_void_and_levels_without_stairs_stop_a_move", async (t) => {
    const world = await startField(t, ["wren"]);
    await world.edit(
        template("Wall", { walkable: false }), patch("place_5_4_0", {}, { template: "Wall" }), put("place", "second", [6, 5], { template: "Wall" }),
        patch("place_4_5_0", {}, { hidden: true }), { op: "delete", id: "place_4_6_0" }, ground(5, 5, 1, 2, -1), patch("place_5_5_0", { stairs: false }),
    );
    const wren = await world.logIn("wren");
    for (const way of ["north", "east", "northeast", "west", "southwest", "down", "up"]) assert.equal(await wren.ask("MOVE", way), "You cannot go that way.", way);
    await wren.send('{CMD|MOVE|"south"}{CMD|MOVE|"down"}');
    await wren.settle();
    assert.deepEqual([wren.cellOf(), [...wren.known.keys()].sort()], [[5, 6, -1], ["place_5_5_-1", "place_5_6_-1", "wren"]]);
});

test("stairs_that_name_a_way_lead_only_that_way", async (t) => {
    const world = await startField(t, ["wren"]);
    await world.edit(ground(5, 5, 1, 1, -1), ground(5, 5, 1, 1, 1), patch("place_5_5_0", { stairs: "Down" }));
    const wren = await world.logIn("wren");
    assert.equal(await wren.ask("MOVE", "up"), "You cannot go that way.");
    for (const [way, z] of [["d", -1], ["up", 0]]) await wren.command("MOVE", way), await wren.sees("wren", 5, 5, z);
});

test("take_and_drop_need_reach_and_are_on_disk_before_anyone_sees_them", async (t) => {
    const world = await startField(t, ["wren", "lark"]);
    await world.edit(put("item", "sword", [6, 5]), put("item", "anvil", [5, 5], { fixed: true }), put("item", "7", [5, 5]));
    const [wren, lark] = [await world.logIn("wren"), await world.logIn("lark")];
    assert.equal(await wren.ask("TAKE", "sword"), "sword is out of reach.");
    for (const id of ["anvil", "lark", "place_5_5_0"]) assert.equal(await wren.ask("TAKE", id), "You cannot take that.");
    assert.equal(await wren.ask("USE", "anvil", "place_7_5_0"), "Grass is out of reach.");
    assert.equal(await wren.ask("USE", "anvil"), "Nothing happens.");
    await wren.send('{CMD|TAKE|7}{CMD|MOVE|"east"}{CMD|TAKE|"sword"}{CMD|MOVE|"south"}{CMD|DROP|7}');
    await lark.sees("7", 6, 6);
    await world.server.kill();
    await world.server.restart();
    assert.deepEqual([(await world.object("sword")).properties, (await world.object("7")).properties], [{ owner: "wren" }, { x: 6, y: 6, z: 0 }]);
});

test("after_random_walks_and_edits_each_player_knows_exactly_what_is_in_sight", async (t) => {
    const names = ["a", "b", "c", "d"];
    const world = await startField(t, names, { "world.sight": 4 });
    const { below } = seeded(20);
    const players = [];
    for (const id of names) players.push(await world.logIn(id));
    for (let round = 0; round < 60; round++) {
        const at = [below(20), below(20)];
        const edit = below(4) ? put("item", `i${below(12)}`, at, { hidden: !below(5), owner: below(4) ? undefined : names[below(4)], round }) : patch(names[below(4)], { x: at[0], y: at[1] });
        for (const player of players) for (let i = 0; i < 3; i++) player.command("MOVE", ["n", "s", "e", "w", "ne", "sw"][below(6)]);
        await world.edit(edit);
        await Promise.all(players.map((player) => player.settle()));
    }
    await Promise.all(players.map((player) => player.settle()));
    for (const player of players)
        await eventually(async () => {
            const [x, y] = player.cellOf();
            const { places, objects, carried } = await world.map(`x=${x - 4}&y=${y - 4}&width=9&height=9`, world.game.token);
            const shown = [...places, ...objects, ...carried.filter(({ properties }) => properties.owner === player.id)].filter(({ hidden }) => !hidden);
            const expected = shown.map(({ id, properties: { x, y, owner, round } }) => [id, owner ?? `${x},${y}`, round]);
            assert.deepEqual([...player.known].map(([id, { X, Y, owner, round }]) => [id, owner ?? `${X},${Y}`, round]).sort(), expected.sort());
        });
});
