import assert from "node:assert/strict";
import { test } from "node:test";
import { startGame, textsOf } from "../support/armorial.js";
import { openReader } from "../support/armorial_pages.js";
import { ok } from "../support/http.js";

const { read, follow } = await openReader();

test("deleted_household_and_a_hidden_ones_former_name_are_left_out", async (t) => {
    const { server, game } = await startGame(t);
    const households = { 55: "Lost Lodge", "h-Lost": "Lost Inn", 7: "Lost Cabal", 8: "Lost Hall" };
    for (const [id, name] of Object.entries(households)) await game.put(`households/${id}`, { name });
    const references = [55, "55", "h-Lost", "lost inn", "Lost Cabal", "Lost Hall", 404, "404"];
    for (const [n, household] of references.entries()) await game.put(`characters/c${n}`, { name: `C${n}`, properties: { rank: "Squire", household } });
    await game.put("items/i", { name: "Bow", properties: { household: "h-Lost" } });
    const barOf = async (n) => textsOf((await server.get(`/armorial/bars/id/c${n}.svg`)).text).slice(1).join("");
    assert.equal(await barOf(0), "Squire of Lost Lodge");

    await game.patch("households/7", { hidden: true });
    await game.patch("households/7", { name: "Renamed" });
    await game.patch("households/8", { name: "Renamed too" });
    for (const id of [55, "h-Lost", 8]) await ok(game.call("DELETE", `households/${id}`));
    await game.put("households/8", { name: "Another" });
    for (const afterRestart of [false, true]) {
        if (afterRestart) await server.restart();
        for (const n of references.keys()) assert.equal(await barOf(n), "Squire", `${references[n]}`);
        for (const path of ["/armorial", "/armorial/id/c4", "/armorial/id/i", "/api/v1/characters", "/api/v1/items"])
            assert.doesNotMatch((await server.get(path)).text, /lost|>(55|404)</i, path);
    }
    for (const path of ["/armorial", "/armorial/id/c0", "/armorial/id/c4"]) assert.doesNotMatch((await read(server, path)).text, /lost|Squire of|55|404/i, path);
    assert.equal((await game.get("characters/c4")).properties.household, "Lost Cabal");
    await game.put("households/new", { name: "Lost Inn" });
    assert.equal(await barOf(3), "Squire of Lost Inn");
});

test("households_page_has_its_members_in_one_order_and_its_items_and_creatures", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("households/7", { name: "Ashgrove" });
    const numbered = (word, count) => Array.from({ length: count }, (_, i) => `${word} ${100 + i}`);
    const [members, items] = [numbered("Knight", 60), numbered("Bow", 27)];
    const tagsOf = (type, names) => names.map((name, i) =>
        `{OBJ|${type}|"${name}"|"${name}"}{OBJ|PROP|"${name}"|"household"|${[7, '"Ashgrove"', '"ASHGROVE"', 7, 7][i % 5]}}`).join("");
    await ok(game.tags(tagsOf("PLAYER", members) + tagsOf("ITEM", items) + tagsOf("ACTOR", ["Hound", "Spy"])));
    await game.patch("creatures/Spy", { hidden: true });

    const pageOf = (n) => [...members.slice(25 * n - 25, 25 * n), ...items.slice(0, 25), "Hound"];
    const first = await read(server, "/armorial/households/Ashgrove");
    assert.deepEqual([first.names, first.headings], [pageOf(1), ["60 members", "27 items", "1 creature"]]);
    for (const n of [2, 3]) assert.deepEqual((await follow("[rel=next]")).names, pageOf(n));
    assert.deepEqual((await follow("text=More items")).names, items.slice(25));
    await follow("text=Bow 126");
    assert.deepEqual((await follow("text=Ashgrove")).names, pageOf(1));
});

test("households_page_shows_the_first_column_of_each_kinds_list", async (t) => {
    const { server, game } = await startGame(t, { settings: { "armorial.columns": "lap_time,level" } });
    await game.put("households/7", { name: "Pit crew" });
    await game.put("characters/1", { name: "Ace", properties: { household: 7, level: 3, lap_time: 58.25 } });
    await game.put("characters/2", { name: "Rookie", properties: { household: 7, level: 1 } });
    await game.put("items/3", { name: "Kart", properties: { household: 7, price: 900 } });
    const { columns, cells } = await read(server, "/armorial/id/7");
    assert.deepEqual([columns, cells], [["Lap time", "Price"], ["58.25", "–", "900"]]);
});
