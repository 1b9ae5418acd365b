import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { seeded } from "../support/random.js";
import { createToken } from "../support/tokens.js";
import { ground, patch, put, startWorld, template } from "../support/world.js";

const ids = (objects) => objects.map(({ id }) => id);
const ALL = "x=-20&y=-20&z=0&width=40&height=40";

test("map_gives_what_stands_in_the_rectangle_and_nothing_that_is_carried_hidden_or_between_cells", async (t) => {
    const world = await startWorld(t);
    await world.edit(
        template("Grass", { color: "#7fb069", walkable: true }), template("Cellar dweller", { z: 0 }),
        ground(-1, -1, 3, 2), put("place", "twin", [0, 0]), put("creature", "afloat", [9, 9]),
        put("creature", "inherits", null, { template: "Cellar dweller", x: 1, y: 0 }),
        put("character", "hero", [0, 0]), put("item", "carried", [0, 0], { owner: "hero" }), put("item", "secret", [0, 0], { hidden: true }),
        put("item", "between", [0.5, 0]), put("item", "spelt", ["1", 0]), put("item", "below", [0, 0, -1]), put("item", "far", [1e12, 0]),
    );
    const { places, objects, carried, revision } = await world.map(ALL);
    assert.deepEqual(ids(places), ["place_-1_-1_0", "place_0_-1_0", "place_1_-1_0", "place_-1_0_0", "place_0_0_0", "twin", "place_1_0_0"]);
    assert.deepEqual([ids(objects), carried, revision], [["hero", "inherits", "afloat"], [], null]);
    assert.deepEqual(places[0], {
        kind: "place", id: "place_-1_-1_0", name: "Grass", template: "Grass", hidden: false, revision: 2,
        properties: { color: "#7fb069", walkable: true, x: -1, y: -1, z: 0 }, overrides: { x: -1, y: -1, z: 0 },
    });
    const forGame = await world.map("x=0&y=0&width=1&height=1", world.game.token);
    assert.deepEqual([ids(forGame.objects), ids(forGame.carried)], [["hero", "secret"], ["carried"]]);

    await world.game.patch("templates/Cellar%20dweller", { properties: { z: -1 } });
    assert.deepEqual(ids((await world.map("x=0&y=0&z=-1&width=2&height=1")).objects), ["below", "inherits"]);
    assert.deepEqual((await ok(world.server.get("/api/v1/world"))).levels.map(({ z, objects }) => [z, objects]), [[-1, 2], [0, 9]]);
});

test("index_agrees_with_a_plain_list_after_random_edits_and_a_restart", async (t) => {
    const world = await startWorld(t);
    const { below } = seeded(19);
    const model = new Map();
    for (let round = 0; round < 30; round++) {
        const edits = Array.from({ length: 40 }, () => {
            const [id, at] = [`o${below(200)}`, [below(40) - 20, below(40) - 20, below(2)]];
            if (model.has(id) && below(4) === 0) return model.delete(id), { op: "delete", id };
            const owner = below(5) ? undefined : "nobody";
            model.set(id, owner ? null : at);
            return put("item", id, at, { owner });
        });
        await world.edit(edits);
        if (round === 20) await world.server.restart();
        const [x, y, z, width, height] = [below(40) - 25, below(40) - 25, below(2), 1 + below(30), 1 + below(30)];
        const inside = [...model].filter(([, at]) => at && at[0] >= x && at[0] < x + width && at[1] >= y && at[1] < y + height && at[2] === z);
        assert.deepEqual(ids((await world.map(new URLSearchParams({ x, y, z, width, height }))).objects).sort(), inside.map(([id]) => id).sort());
    }
});

test("rectangle_past_the_limits_is_refused_and_the_far_corner_works", async (t) => {
    const world = await startWorld(t);
    await world.edit(put("place", "corner", [1e9, -1e9, 1e9]));
    assert.deepEqual(ids((await world.map("x=999999990&y=-1000000000&z=1000000000&width=256&height=256")).places), ["corner"]);
    for (const [query, field] of [["x=0&y=0&width=257&height=256", "width"], ["x=0&y=0&width=0&height=1", "width"], ["x=0.5&y=0&width=1&height=1", "x"], ["x=0&width=1&height=1", "y"], ["x=0&y=0&width=2000000001&height=2000000001", "width"]])
        assertProblem(await world.server.get(`/api/v1/world/map?${query}`), 400, "invalid_field", { field });
});

test("private_positions_reach_the_public_by_no_route_and_a_builder_only_in_its_rectangle", async (t) => {
    const world = await startWorld(t, { settings: { "armorial.private": "y,gold" } });
    await world.edit(put("character", "in", [1, 7], { gold: 5 }), put("character", "out", [15, 7]), put("item", "chest", [2, 2], { gold: 9, hidden: true }));
    const { places, objects, positions_private } = await world.map(ALL);
    assert.deepEqual([places, objects, positions_private], [[], [], true]);
    assert.deepEqual((await ok(world.server.get("/api/v1/world"))).levels, []);
    assert.equal((await ok(world.server.get("/api/v1/characters/in"))).revision, null);
    assert.doesNotMatch((await world.server.get("/world?x=1&y=7&z=0")).text, /armorial\/characters\/in/);
    assert.doesNotMatch((await world.server.get("/armorial/characters/in")).text, /\/world\?/);

    const token = await createToken(world.server, "builder", "--rectangle", "0,0,10,10,0");
    const seen = (await world.map(ALL, token)).objects;
    assert.deepEqual(seen.map(({ id, properties }) => [id, properties]), [["chest", { gold: 9, x: 2, y: 2, z: 0 }], ["in", { x: 1, y: 7, z: 0 }]]);
    const found = await ok(world.server.post("/api/v1/world/lookup", { ids: ["out"], rectangle: "10,0,10,10" }, { token }));
    assert.deepEqual(found.objects.map(({ properties }) => properties), [{ x: 15, z: 0 }]);
});

test("place_whose_id_holds_its_cell_is_not_public_while_positions_are_private", async (t) => {
    const world = await startWorld(t);
    await world.edit(template("Grass"), ground(-1, 0, 2, 1), put("place", "inn", [5, 5]));
    await world.server.restart({ settings: { "armorial.private": "x,y,z" } });
    await world.edit(ground(0, 1, 1, 1), patch("place_0_0_0", { a: 1 }));
    assert.deepEqual(ids((await ok(world.server.get("/api/v1/places"))).places), ["inn"]);
    for (const path of ["/api/v1/places/place_-1_0_0", "/armorial/id/place_0_1_0"]) assert.equal((await world.server.get(path)).status, 404);
    assert.deepEqual((await world.map(ALL, world.game.token)).places.map(({ hidden }) => hidden), [false, false, false, false]);
});

test("changes_name_the_blocks_that_were_left_and_entered", async (t) => {
    const world = await startWorld(t);
    const { revision } = await world.edit(put("creature", "troll", [1, 1]), put("item", "club", null, { owner: "troll" }));
    const changes = async (after) => {
        const { blocks, ...rest } = await world.game.get(`world/changes?after=${after}`);
        return { ...rest, blocks: blocks.map(({ x, y }) => [x, y]).sort() };
    };
    assert.deepEqual(await changes(revision), { revision, everything: false, templates: false, blocks: [] });
    await world.edit(patch("troll", { x: -1 }));
    assert.deepEqual((await changes(revision)).blocks, [[-8, 0], [0, 0]]);
    await world.edit(patch("club", { worn: true }), template("Grass"));
    assert.deepEqual(await changes(revision + 1), { revision: revision + 2, everything: false, templates: true, blocks: [[-8, 0]] });
    await world.server.restart();
    assert.equal((await changes(revision)).everything, true);
});

test("public_page_and_profiles_link_to_each_other_and_names_stay_text", async (t) => {
    const world = await startWorld(t);
    await world.edit(put("character", "hero", [3, -4, 2], { name: "<b>&" }), put("item", "secret", [3, -4, 2], { hidden: true }));
    assert.match((await world.server.get("/armorial/id/hero")).text, /href="\/world\?x=3&amp;y=-4&amp;z=2"/);
    const { text } = await world.server.get("/world");
    assert.match(text, /href="\/armorial\/characters\/%3Cb%3E%26"><bdi>&lt;b&gt;&amp;</);
    assert.doesNotMatch(text, /secret/);
});
