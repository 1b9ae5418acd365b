import assert from "node:assert/strict";
import { test } from "node:test";
import { startGame } from "../support/armorial.js";
import { assertProblem, ok } from "../support/http.js";
import { SOAK } from "../support/places.js";
import { seeded } from "../support/random.js";

async function listAll(game, query, limit) {
    const ids = [];
    for (let cursor = ""; cursor !== null; ) {
        const page = await game.get(`characters?${query}&limit=${limit}&cursor=${cursor}`);
        ids.push(...page.characters.map(({ id }) => id));
        cursor = page.next;
        if (cursor === null) assert.equal(page.total, ids.length);
    }
    return ids;
}

/** The ids as a list must have them, from `{ id, name, value }`. */
function expected(characters, prefix, sort) {
    const byName = characters.filter(({ name }) => name.startsWith(prefix)).sort((a, b) => (a.name < b.name ? -1 : 1));
    const isRanked = ({ value }) => typeof value === "number" && !sort.endsWith("name");
    const ranked = byName.filter(isRanked).sort((a, b) => b.value - a.value);
    const rest = byName.filter((each) => !isRanked(each));
    return [...(sort[0] === "-" ? ranked : ranked.reverse()), ...(sort === "-name" ? rest.reverse() : rest)].map(({ id }) => id);
}

test("rankings_match_a_plain_model_through_any_changes", async (t) => {
    const { server, game } = await startGame(t);
    const random = seeded(11);
    const pick = (list) => list[random.below(list.length)];
    const someValue = () => pick([null, null, -2.5, -1, 0, 3, 3, 7, 1e12, "high", true]);
    const templates = { t0: {}, t1: {}, t2: {}, t3: {} };
    const characters = new Map();
    const resolve = (layer) => layer && (layer.power ?? resolve(templates[layer.beneath]));
    for (const name of Object.keys(templates)) await game.put(`templates/${name}`, {});

    async function change(step) {
        const id = `${random.below(25)}`;
        const choice = random();
        if (choice < 0.3) {
            const index = random.below(4);
            const template = (templates[`t${index}`] = { power: someValue(), beneath: pick([null, ...Object.keys(templates).slice(0, index)]) });
            await game.put(`templates/t${index}`, { parent: template.beneath, properties: { power: template.power } });
        } else if (choice < 0.4 && characters.delete(id)) {
            await ok(game.call("DELETE", `characters/${id}`));
        } else {
            const name = choice < 0.7 && characters.has(id) ? characters.get(id).name : `${pick(["ab", "abcdefghij", "b"])}${step}`;
            const character = { id, name, power: someValue(), beneath: pick([null, ...Object.keys(templates)]), hidden: random() < 0.15 };
            characters.set(id, character);
            await game.put(`characters/${id}`, { name, template: character.beneath, hidden: character.hidden, properties: { power: character.power } });
        }
    }

    async function check(hidden, prefix, sort) {
        const shelf = [...characters.values()].filter((each) => each.hidden === hidden).map((each) => ({ ...each, value: resolve(each) }));
        const query = `hidden=${hidden}&q=${prefix.toUpperCase()}&sort=${sort}`;
        if (sort.endsWith("power") && shelf.length && !shelf.some(({ value }) => typeof value === "number"))
            assertProblem(await game.call("GET", `characters?${query}`), 400, "invalid_field", { field: "sort" });
        else assert.deepEqual(await listAll(game, query, 9), expected(shelf, prefix, sort), query);
    }

    for (let step = 1; step <= (SOAK ? 10000 : 250); step++) {
        await change(step);
        if (step % 125 === 0) await server.restart();
        await check(random() < 0.2, pick(["", "", "ab", "abcdefghij1"]), pick(["-power", "-power", "power", "name", "-name"]));
    }
});

test("wide_search_is_ranked_and_paged_like_a_narrow_one", async (t) => {
    const { game } = await startGame(t);
    const random = seeded(12);
    const characters = Array.from({ length: 4700 }, (_, i) => ({ id: `${i}`, name: `${i % 10 ? "a" : "b"}${i}`, value: i % 7 ? random.below(50) : undefined }));
    const tagsOf = ({ id, name, value }) => `{OBJ|PLAYER|${id}|"${name}"}${value === undefined ? "" : `{OBJ|PROP|${id}|"Level"|${value}}`}`;
    await ok(game.tags(characters.map(tagsOf).join("")));
    for (const [prefix, sort] of [["a", "-level"], ["", "level"], ["b", "level"]])
        assert.deepEqual(await listAll(game, `q=${prefix}&sort=${sort}`, 1000), expected(characters, prefix, sort));
    assert.deepEqual((await game.get("characters?sort=level&cursor=9223372036854775807")).characters, []);
    assertProblem(await game.call("GET", "characters?sort=levle"), 400, "invalid_field", { field: "sort", detail: /nearest is "level"/ });
});
