import assert from "node:assert/strict";
import { test } from "node:test";
import { ALDARIAN, startGame, textsOf } from "../support/armorial.js";
import { openReader } from "../support/armorial_pages.js";
import { assertProblem, ok } from "../support/http.js";

const { page, read, follow } = await openReader();

test("number_is_shown_compared_and_ranked_as_it_was_sent", async (t) => {
    const { server, game } = await startGame(t);
    const falling = [
        "1e+300", "9223372036854775807", "9223372036854775806", "9007199254740993", "9007199254740992", "1987", "0.914", "0.911",
        "0.004", "0.000045", "0.00004", "-0.0000123", "-9007199254740992", "-9007199254740993", "-9223372036854775808",
    ];
    const names = falling.map((_, i) => `N${99 - i}`);
    for (const [i, number] of falling.entries()) await game.put(`characters/${i}`, `{"name": "${names[i]}", "properties": {"level": ${number}}}`);
    const ranks = falling.map((_, i) => `${i + 1}`);
    for (const afterRestart of [false, true]) {
        if (afterRestart) await server.restart();
        const list = await read(server, "/armorial");
        assert.deepEqual([list.names, list.cells, list.ranks], [names, falling, ranks]);
    }
    for (const [i, number] of falling.entries()) {
        if (i % 4 === 1) assert.deepEqual((await read(server, `/armorial/id/${i}`)).cells, [number, `#${i + 1}`]);
        for (const Accept of ["application/json", "application/xml", "text/x-tags"]) {
            const { text } = await server.get(`/api/v1/characters/${i}`, { headers: { Accept } });
            const [, sent] = text.match(/level"[:>|]([^<},]*)/);
            assert.equal(sent, number, Accept);
        }
    }
    await game.patch("characters/0", { properties: { level: 1987, x: 0.004, health: 0.914, health_max: 0.9145 } });
    const words = textsOf((await server.get("/armorial/bars/id/0.svg?size=large")).text);
    for (const word of ["Level 1987", "0.004", "0.914 / 0.9145"]) assert.ok(words.includes(word), `${word} in ${words}`);
});

test("rank_follows_the_order_asked_for_and_a_setting_names_where_less_is_better", async (t) => {
    const { server, game } = await startGame(t);
    for (const [id, lap_time] of [61.5, 58.25, 61.5, 70].entries()) await game.put(`characters/${id}`, { name: `Racer ${id}`, properties: { lap_time } });
    const rising = await read(server, "/armorial?sort=lap_time");
    assert.deepEqual([rising.cells, rising.ranks], [["58.25", "61.5", "61.5", "70"], ["1", "2", "2", "4"]]);
    const falling = await read(server, "/armorial?sort=-lap_time");
    assert.deepEqual([falling.cells[0], falling.ranks, falling.rankings], ["70", ["1", "2", "2", "4"], ["-lap_time"]]);
    assert.deepEqual((await read(server, "/armorial/id/1")).cells, ["58.25", "#4"]);

    await server.restart({ settings: { "armorial.less_is_better": "deaths, Lap_Time" } });
    assert.deepEqual((await read(server, "/armorial")).rankings, ["lap_time"]);
    assert.deepEqual((await read(server, "/armorial/id/1")).cells, ["58.25", "#1"]);
    assert.deepEqual((await follow("text=#1")).cells, rising.cells);
});

test("rank_on_a_profile_leads_to_the_characters_row_also_among_equals", async (t) => {
    const { server, game } = await startGame(t, { settings: { "armorial.less_is_better": "deaths" } });
    const knight = (n, id = `"k ${n}é"`) => `{OBJ|PLAYER|${id}|"Knight ${n}"}{OBJ|PROP|${id}|"gold"|${-n}}{OBJ|PROP|${id}|"deaths"|${n >> 7}}`;
    await ok(game.tags(Array.from({ length: 200 }, (_, n) => knight(n)).join("")));
    for (const [n, rank] of [[175, 176], [174, 175], [175, 129], [128, 129], [99, 1]]) {
        await read(server, `/armorial/characters/Knight%20${n}`);
        await follow(`text="#${rank}"`);
        assert.deepEqual(await page.locator("tr:target :is(.place, .who a)").allTextContents(), [`${rank}`, `Knight ${n}`]);
    }
});

test("rankings_and_columns_are_chosen_by_use_or_by_the_settings", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("items/i", { name: "Bow", properties: { price: 3 } });
    for (let n = 0; n < 4; n++) {
        const properties = {
            x: n, y: n, pos_z: n, "home.x": n, health_max: n, max_armour: n, goldMax: n, zone_id: n,
            wins: n, armour: 5, gold: n < 3 ? n : null, max_combo: n < 2 ? n : null,
        };
        await game.put(`characters/${n}`, { name: `C${n}`, properties });
    }
    const byUse = await read(server, "/armorial");
    assert.deepEqual([byUse.rankings, byUse.columns], [["-wins", "-gold", "-max_combo", "-armour"], ["Wins", "Gold", "Max combo"]]);
    assert.deepEqual((await read(server, "/armorial/id/1")).rankings, ["-armour", "-gold", "-max_combo", "-wins"]);
    assert.deepEqual((await read(server, "/armorial?sort=-x")).columns, ["Wins", "Gold", "Max combo", "X"]);

    await server.restart({ settings: { "armorial.rankings": "Y, gold, unused", "armorial.columns": "max_combo,y" } });
    const listed = await read(server, "/armorial");
    assert.deepEqual([listed.rankings, listed.columns, listed.names[0]], [["-y", "-gold"], ["Max combo", "Y"], "C3"]);
    assert.deepEqual((await read(server, "/armorial/id/1")).rankings, ["-gold", "-y"]);
    assert.deepEqual((await read(server, "/armorial/items")).rankings, ["-price"]);
});

test("ranking_that_lost_its_last_holder_lists_by_name_and_says_so", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("characters/1", { name: "Aldarian", properties: ALDARIAN });
    await ok(game.tags('{OBJ|PLAYER|2|"Zed"}{OBJ|PLAYER|3|"Holder"}{OBJ|PROP|3|"dragons"|1}'));
    await game.patch("characters/3", { hidden: true });
    const { names, text } = await read(server, "/armorial?sort=-dragons&page=3");
    assert.deepEqual(names, ["Aldarian", "Zed"]);
    assert.match(text, /None is ranked by “Dragons”/);

    // The API takes an unknown property for a typo, unless a setting names it.
    assertProblem(await server.get("/api/v1/characters?sort=-dragons"), 400, "invalid_field", { field: "sort" });
    await server.restart({ settings: { "armorial.rankings": "dragons,x", "armorial.private": "x" } });
    assert.deepEqual((await ok(server.get("/api/v1/characters?sort=-dragons"))).characters.map(({ name }) => name), names);
    assertProblem(await server.get("/api/v1/characters?sort=x"), 400, "invalid_field", { field: "sort" });
});
