import assert from "node:assert/strict";
import { test } from "node:test";
import { ALDARIAN, startGame, textsOf } from "../support/armorial.js";
import { ok } from "../support/http.js";

const allOf = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** What a list's page shows. */
async function listAt(server, path) {
    const { status, text } = await server.get(path);
    assert.equal(status, 200, path);
    return {
        names: allOf(text, /class="who">[^]*?<bdi>([^<]*)/g),
        ranks: allOf(text, /<td class="place">([^<]*)/g),
        cells: allOf(text, /<td class="number[^>]*>([^<]*)/g),
        columns: allOf(text, /<th scope="col" class="number.*?<bdi>([^<]*)/g),
        rankings: allOf(text, /<li><a href="\?sort=([^"]*)/g),
    };
}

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
        const list = await listAt(server, "/armorial");
        assert.deepEqual([list.names, list.cells, list.ranks], [names, falling, ranks]);
    }
    for (const [i, number] of falling.entries()) {
        assert.ok((await server.get(`/armorial/id/${i}`)).text.includes(`<td class="number">${number}</td>`), number);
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
    const rising = await listAt(server, "/armorial?sort=lap_time");
    assert.deepEqual([rising.cells, rising.ranks], [["58.25", "61.5", "61.5", "70"], ["1", "2", "2", "4"]]);
    const falling = await listAt(server, "/armorial?sort=-lap_time");
    assert.deepEqual([falling.cells[0], falling.ranks, falling.rankings], ["70", ["1", "2", "2", "4"], ["-lap_time"]]);
    assert.match((await server.get("/armorial/id/1")).text, />#4</);

    await server.restart({ settings: { "armorial.less_is_better": "deaths, Lap_Time" } });
    assert.deepEqual((await listAt(server, "/armorial")).rankings, ["lap_time"]);
    assert.match((await server.get("/armorial/id/1")).text, /\?sort=lap_time&amp;page=1#row-1">#1</);
});

test("rankings_and_columns_are_chosen_by_use_or_by_the_settings", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("items/i", { name: "Bow", properties: { price: 3 } });
    for (let n = 0; n < 4; n++) {
        const properties = { x: n, y: n, pos_z: n, health_max: n, zone_id: n, wins: n, armour: 5, gold: n < 3 ? n : null, apples: n < 2 ? n : null };
        await game.put(`characters/${n}`, { name: `C${n}`, properties });
    }
    const byUse = await listAt(server, "/armorial");
    assert.deepEqual([byUse.rankings, byUse.columns], [["-wins", "-gold", "-apples", "-armour"], ["Wins", "Gold", "Apples"]]);
    assert.deepEqual(allOf((await server.get("/armorial/id/3")).text, /\?sort=([^&]*)/g), ["-armour", "-wins"]);
    assert.deepEqual((await listAt(server, "/armorial?sort=-x")).columns, ["Wins", "Gold", "Apples", "X"]);

    await server.restart({ settings: { "armorial.rankings": "Y, gold, unused", "armorial.columns": "apples,y" } });
    const listed = await listAt(server, "/armorial");
    assert.deepEqual([listed.rankings, listed.columns, listed.names[0]], [["-y", "-gold"], ["Apples", "Y"], "C3"]);
    assert.deepEqual((await listAt(server, "/armorial/items")).rankings, ["-price"]);
});

test("ranking_that_lost_its_last_holder_lists_by_name_and_says_so", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("characters/1", { name: "Aldarian", properties: ALDARIAN });
    await ok(game.tags('{OBJ|PLAYER|2|"Zed"}{OBJ|PLAYER|3|"Holder"}{OBJ|PROP|3|"dragons"|1}'));
    await game.patch("characters/3", { hidden: true });
    assert.deepEqual((await listAt(server, "/armorial?sort=-dragons&page=3")).names, ["Aldarian", "Zed"]);
    assert.match((await server.get("/armorial?sort=-dragons")).text, /None is ranked by “<bdi>Dragons/);
});
