import assert from "node:assert/strict";
import { test } from "node:test";
import { startGame, textsOf } from "../support/armorial.js";
import { ok } from "../support/http.js";

test("deleted_household_and_a_hidden_ones_former_name_are_left_out", async (t) => {
    const { server, game } = await startGame(t);
    const households = { 55: "Lost Lodge", "h-Lost": "Lost Inn", 7: "Lost Cabal", 8: "Lost Hall" };
    for (const [id, name] of Object.entries(households)) await game.put(`households/${id}`, { name });
    const references = [55, "55", "h-Lost", "lost inn", "Lost Cabal", "Lost Hall", 404];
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
    const namesAt = async (query) => [...(await server.get(`/armorial/households/Ashgrove${query}`)).text.matchAll(/class="who">[^]*?<bdi>([^<]*)/g)].map(([, name]) => name);

    for (const page of [1, 2, 3]) assert.deepEqual(await namesAt(`?page=${page}`), [...members.slice(25 * page - 25, 25 * page), ...items.slice(0, 25), "Hound"]);
    const { text } = await server.get("/armorial/households/Ashgrove");
    assert.match(text, /60 members[^]*27 items[^]*1 creature</);
    const [, more] = text.match(/<a href="([^"]*)">More items/);
    assert.deepEqual(await namesAt(more.replace("&amp;", "&")), items.slice(25));
    assert.match((await server.get("/armorial/id/Hound")).text, /href="\/armorial\/households\/Ashgrove"/);
});
