import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { createToken } from "../support/tokens.js";
import { ground, patch, put, startWorld, template } from "../support/world.js";

test("batch_is_stored_whole_and_a_refusal_names_its_edit_and_stores_nothing", async (t) => {
    const world = await startWorld(t);
    await world.edit(template("Grass"), put("character", "hero", [0, 0], { name: "Wren" }));
    const good = [template("Sword", { damage: 3 }), put("item", "sword", [1, 1], { template: "Sword" }), patch("hero", { level: 2 })];
    for (const [bad, status, code, field, detail] of [
        [put("place", "p", [0, 0], { template: "Lava" }), 400, "invalid_field", "edits[3].template", /the place "p": there is no template "Lava"/],
        [patch("ghost", { a: 1 }), 400, "invalid_field", "edits[3]", /"ghost"/],
        [put("character", "twin", null, { name: "WREN" }), 409, "name_taken", "edits[3].name", /the character "twin"/],
        [put("item", "hero", null), 409, "already_exists", "edits[3].id", /"hero"/],
        [{ op: "delete", kind: "template", name: "Sword" }, 422, "rule_failed", "edits[3]", /in use, by the object with the id "sword"/],
        [{ op: "put", id: "nameless", kind: "item" }, 400, "invalid_field", "edits[3].name", /the item "nameless": name is missing/],
        [{ op: "put", id: "kindless", name: "x" }, 400, "invalid_field", "edits[3].kind", /kind is missing/],
        [{ op: "burn", id: "hero" }, 400, "invalid_field", "edits[3].op", /put, patch or delete/],
        [patch("hero", { bag: [1] }), 400, "invalid_field", "edits[3].properties.bag", /a string, a number or a boolean/],
    ])
        assertProblem(await world.tryEdit([...good, bad]), status, code, { field, detail });
    assert.deepEqual(await ok(world.tryEdit(good, { preview: true })), { edits: 3, preview: true, revision: null });
    assert.deepEqual([await world.object("sword"), (await world.object("hero")).revision], [undefined, 2]);

    assert.deepEqual(await world.edit(good), { edits: 3, preview: false, revision: 3 });
    await world.server.kill();
    await world.server.restart();
    assert.deepEqual([(await world.object("sword")).properties.damage, (await world.object("hero")).properties.level], [3, 2]);
});

test("stale_revision_is_a_conflict_on_every_route_and_a_revision_is_never_used_twice", async (t) => {
    const world = await startWorld(t);
    const { revision } = await world.edit(template("Sword"), put("item", "sword", [0, 0], { revision: 0 }));
    const racing = await Promise.all([1, 2, 3, 4].map((damage) => world.tryEdit([patch("sword", { damage }, { revision }), patch("sword", { worn: true }, { revision })])));
    assert.deepEqual(racing.map(({ status }) => status).sort(), [200, 409, 409, 409]);
    assert.equal((await world.object("sword")).properties.damage, racing.findIndex(({ status }) => status === 200) + 1);
    assertProblem(racing.find(({ status }) => status === 409), 409, "stale_revision", { field: "edits[0].revision", detail: /the object "sword" has been changed/ });
    assertProblem(await world.tryEdit([put("item", "sword", null, { revision: 0 })]), 409, "stale_revision", { detail: /exists already/ });

    await world.game.patch(`templates/Sword?revision=${revision}`, { properties: { a: 1 } });
    for (const path of ["items/sword", "templates/Sword"])
        for (const method of ["PUT", "PATCH", "DELETE"])
            assertProblem(await world.game.call(method, `${path}?revision=${revision}`, method === "DELETE" ? undefined : { name: "Sword" }), 409, "stale_revision");

    const last = await world.edit(patch("sword", { a: 1 }));
    await world.edit({ op: "delete", id: "sword" });
    assertProblem(await world.tryEdit([patch("sword", {}, { revision: last.revision })]), 409, "stale_revision", { detail: /has been deleted/ });
    await world.server.restart();
    assert.ok((await world.edit(put("item", "sword", null))).revision > last.revision + 1);
});

test("patch_keeps_what_it_leaves_out_and_null_falls_back", async (t) => {
    const world = await startWorld(t);
    await world.edit(template("Blade", { damage: 1 }), template("Sword", { damage: 3 }, "Blade"), put("item", "s", [0, 0], { template: "Sword", hidden: true, damage: 9 }));
    await world.edit(patch("s", { damage: null }), { op: "patch", kind: "template", name: "sword", properties: { damage: null } });
    const { template: name, hidden, properties } = await world.object("s");
    assert.deepEqual([name, hidden, properties.damage], ["Sword", true, 1]);
    await world.edit({ op: "patch", id: "s", template: null, hidden: false });
    assert.deepEqual((await world.map("x=0&y=0&width=1&height=1")).objects[0].properties, { x: 0, y: 0, z: 0 });
});

test("large_batch_is_taken_and_one_past_the_limits_is_refused", async (t) => {
    const world = await startWorld(t);
    await world.edit(template("Grass"), ground(0, 0, 100, 100));
    assert.equal((await world.map("x=0&y=0&width=256&height=256")).places.length, 10_000);
    assertProblem(await world.tryEdit(Array(100_001).fill({})), 400, "invalid_field", { field: "edits", detail: /may have 100000/ });
    const tooLong = await world.server.post("/api/v1/world/edits", "", { token: world.game.token, headers: { "Content-Length": 33 * 1024 * 1024 } });
    assertProblem(tooLong, 413, "too_large");
});

test("edits_of_builders_are_audited_and_those_of_a_game_are_not", async (t) => {
    const world = await startWorld(t);
    const [token, admin] = [await createToken(world.server, "builder", "--rectangle", "0,0,4,4"), await createToken(world.server, "admin")];
    await ok(world.tryEdit([put("item", "sword", [1, 1])], { token }));
    await world.tryEdit([patch("sword", { x: 9 })], { token });
    await world.edit(patch("sword", { a: 1 }));
    const { entries } = await ok(world.server.get("/api/v1/admin/audit", { token: admin }));
    assert.deepEqual(entries.filter(({ action }) => action === "edit_world").map(({ outcome, summary }) => [outcome, summary]), [
        ["forbidden", 'Sent 1 edit of the world: patch the object "sword"'],
        ["done", 'Sent 1 edit of the world: put the item "sword"'],
    ]);
});
