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

const namesFound = async (game, q) => (await game.get(`characters?q=${encodeURIComponent(q)}`)).characters.map(({ name }) => name);

test("any_word_and_any_three_letters_find_a_name_whatever_the_accents_or_apostrophe", async (t) => {
    const { server, game } = await startGame(t);
    const names = ["Sir Galahad", "Éowyn", "D'Arc", "Araña Roja", "龙之影", "Ярослава", "Pip 🦊"];
    for (const [id, name] of names.entries()) await game.put(`characters/${id}`, { name });
    const queries = [["Galahad", "aha", "galahad sir", "r g", "ga", "s"], ["eowyn", "ÉOW", "e"], ["D’Arc", "darc", "'ar"], ["Arana", "roja"], ["之", "之影"], ["слав", "я"], ["🦊"]];
    for (const [i, name] of names.entries())
        for (const q of queries[i]) {
            assert.deepEqual(await namesFound(game, q), [name], q);
            assert.match((await server.get(`/armorial?q=${encodeURIComponent(q)}`)).text, new RegExp(`1 character matching[^]*id="row-${i}"`), q);
        }
    for (const q of ["al", "Sir Gawain", "影之"]) assert.deepEqual(await namesFound(game, q), [], q);
    await game.put("items/i", { name: "Yew longbow" });
    assert.equal((await game.get("items?q=BOW")).total, 1);
});

test("search_matches_a_plain_model_through_renames_and_a_restart", async (t) => {
    const { server, game } = await startGame(t);
    const random = seeded(13);
    // Few letters, so that names share their trigrams and repeat them.
    const someWord = (max) => Array.from({ length: 1 + random.below(max) }, () => "aabж龙"[random.below(5)]).join("");
    const names = [];
    const matches = (name, q) => (q.includes(" ") && name.includes(q))
        || q.split(" ").every((word) => (Buffer.byteLength(word) < 3 ? ` ${name}`.includes(` ${word}`) : name.includes(word)));
    for (let round = 0; round < 3; round++) {
        const ids = Array.from({ length: 400 }, (_, id) => id).filter(() => !round || random() < 0.5);
        for (const id of ids) names[id] = `${someWord(14)} ${someWord(4)} ${round}-${id}`;
        await ok(game.tags(ids.map((id) => `{OBJ|PLAYER|${id}|"${names[id]}"}`).join("")));
        if (round === 1) await server.restart();
        for (let i = 0; i < 40; i++) {
            const start = random.below(4);
            const q = i % 2 ? names[random.below(400)].slice(start, start + 1 + random.below(12)).replace(/\d.*|-/, "").trim() : `${someWord(5)} ${someWord(3)}`;
            const wanted = names.filter((name) => !q || matches(name, q)).sort();
            const page = await ok(server.get(`/api/v1/characters?q=${encodeURIComponent(q)}&limit=5&sort=${i % 3 ? "" : "-"}name`));
            assert.deepEqual([page.total, page.characters.map(({ name }) => name)], [wanted.length, (i % 3 ? wanted : wanted.reverse()).slice(0, 5)], q);
        }
    }
});

test("very_wide_search_has_an_estimated_total_and_uses_up_only_its_own_addresses_share", async (t) => {
    const COUNT = 17000;
    const { server, game } = await startGame(t, { settings: { "limits.requests_per_minute": 4 } });
    await ok(game.tags(Array.from({ length: COUNT }, (_, i) => `{OBJ|PLAYER|${i}|"Sir ${i} Kay"}`).join("")));
    const search = (query, from) => server.get(`/api/v1/characters?limit=1&${query}`, { from });
    const first = await ok(search("q=kay+sir", "127.0.0.2"));
    assert.deepEqual([first.total, first.total_is_estimate, first.next], [COUNT, true, "1"]);
    assert.equal((await ok(search("q=kay", "127.0.0.2"))).total_is_estimate, false);
    assert.equal((await game.get("characters?q=kay+sir&limit=1")).total_is_estimate, false);

    const last = `q=kay+sir&cursor=${COUNT - 1}`;
    for (let i = 0; i < 2; i++) {
        const page = await ok(search(last, "127.0.0.3"));
        assert.deepEqual([page.total, page.total_is_estimate, page.next], [COUNT, false, null]);
    }
    assertProblem(await search(last, "127.0.0.3"), 429, "rate_limited", { detail: /long searches/ });
    await ok(search("q=1234", "127.0.0.3"));
    await ok(search(last, "127.0.0.4"));
});
