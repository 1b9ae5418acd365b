// A builder who is limited to a rectangle.
import assert from "node:assert/strict";
import { test } from "node:test";
import { operationsOf } from "../api/valid_calls.js";
import { dump } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";
import { muster } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { patch, put, startWorld, template } from "../support/world.js";
import { png } from "./pictures.js";

const patchTemplate = (name, properties, more) => ({ op: "patch", kind: "template", name, properties, ...more });

async function startDungeon(t) {
    const world = await startWorld(t, { settings: { "world.guest_template": "Guest" } });
    await world.edit(
        template("Shared"), template("Shared child", {}, "Shared"), template("Own"), template("Magic", { behaviours: "glow" }), template("Placed", { x: 50 }),
        template("Loot"), template("Human"), template("Guest", {}, "Human"),
        put("creature", "outsider", [10, 0, -1], { template: "Shared child" }), put("creature", "upstairs", [1, 1, 0]), put("item", "nowhere", null),
        put("item", "loot", [1, 1, -1], { owner: "outsider", template: "Loot" }), put("household", "house", [1, 1, -1]),
        put("creature", "insider", [1, 1, -1], { template: "Own" }), put("item", "bag", null, { owner: "insider" }), put("item", "coin", null, { owner: "bag" }),
        put("item", "wand", [2, 2, -1], { behaviours: "zap" }), put("item", "lamp", [2, 2, -1], { template: "Magic" }),
    );
    return { world, token: await createToken(world.server, "builder", "--rectangle", "0, 0, 10, 10, -1") };
}

const stored = async ({ server }) => (await server.advance(0), dump(server).filter((row) => !row.startsWith("INSERT INTO audit ")));

test("limited_builder_changes_nothing_outside_whatever_the_batch", async (t) => {
    const { world, token } = await startDungeon(t);
    const before = await stored(world);
    const inside = [3, 3, -1];
    for (const edits of [
        ...["outsider", "upstairs", "nowhere", "loot", "house"].flatMap((id) => [[patch(id, { a: 1 })], [patch(id, { x: 3, y: 3, z: -1, owner: null })], [{ op: "delete", id }]]),
        [put("creature", "outsider", inside)], [{ op: "delete", id: "outsider" }, put("item", "outsider", inside)],
        ...[[10, 3, -1], [-1, 3, -1], [3, 10, -1], [3, 3, 0], [3.5, 3, -1], ["3", 3, -1], null].map((at) => [put("item", "new", at)]),
        [put("household", "new", inside)], [put("household", "new", inside), { op: "delete", id: "new" }],
        [patch("insider", { x: 10 })], [patch("insider", { z: null })], [patch("insider", { x: null }, { template: "Placed" })],
        [patch("bag", { owner: "outsider" })], [patch("bag", { OWNER: "loot" })], [patch("bag", { owner: "nobody" })], [patch("bag", { owner: "coin" })],
        [put("item", "new", inside, { owner: "outsider" })], [put("creature", "mule", inside), patch("bag", { owner: "mule" }), { op: "delete", id: "mule" }],
        [patch("insider", { behaviours: "zap" })], [patch("wand", { Behaviours: null })], [put("item", "wand", inside)], [{ op: "delete", id: "wand" }],
        [put("item", "new", inside, { behaviours: "zap" })], [patch("insider", {}, { template: "Magic" })], [patch("lamp", {}, { template: null })],
        [patch("lamp", { linked: "outsider" })], [{ op: "delete", id: "lamp" }, put("item", "lamp", inside)],
        ...["Shared", "shared CHILD", "Loot", "Human", "Guest"].flatMap((name) => [[patchTemplate(name, { a: 1 })], [template(name)]]),
        ...[{ behaviours: "zap" }, { owner: "outsider" }, { x: 99 }, { linked: "outsider" }].flatMap((properties) => [[patchTemplate("Own", properties)], [template("New", properties)]]),
        [patchTemplate("Own", {}, { parent: "Magic" })], [patchTemplate("Own", {}, { parent: "Placed" })], [patchTemplate("Magic", { behaviours: null })],
    ]) {
        const reply = await world.tryEdit([put("item", "harmless", inside), ...edits], { token });
        assert.deepEqual([reply.status, reply.json.code], [403, "forbidden"], `${JSON.stringify(edits)}: ${reply.text}`);
    }
    assert.deepEqual(await stored(world), before);
});

test("limited_builder_builds_freely_inside", async (t) => {
    const { world, token } = await startDungeon(t);
    await ok(world.tryEdit([
        template("Slime", { color: "green" }, "Shared"), patchTemplate("Own", { health: 5 }), patchTemplate("Magic", { color: "gold" }),
        put("place", "floor", [9, 9, -1], { template: "Shared" }), put("item", "gem", null, { owner: "chest" }), put("item", "chest", [0, 0, -1], { template: "Magic" }),
        put("character", "keeper", [0, 0, -1]), patch("insider", { x: 9 }), patch("wand", { x: 4, charges: 3 }), patch("coin", { owner: null, x: 1, y: 1, z: -1 }), { op: "delete", id: "lamp" },
    ], { token }));
    assert.deepEqual((await ok(world.server.get("/api/v1/world", { token }))).rectangle, { x: 0, y: 0, width: 10, height: 10, z: -1 });
    await world.server.restart();
    assertProblem(await world.tryEdit([patch("insider", { x: 10 })], { token }), 403, "forbidden", { detail: /"insider" would be outside.*x 0 to 9, y 0 to 9 on level -1/ });
});

test("limited_builder_leaves_players_and_what_they_carry_alone", async (t) => {
    const world = await startWorld(t, { settings: { "armorial.private": "x,gold" } });
    await world.edit(put("character", "player", [1, 1], { online: false }), put("character", "rich", [1, 1], { gold: 5 }), put("character", "keeper", [1, 1]), put("item", "ring", null, { owner: "player" }));
    const token = await createToken(world.server, "builder", "--rectangle", "0,0,5,5");
    for (const edit of ["player", "rich", "ring"].flatMap((id) => [{ op: "delete", id }, patch(id, { online: null, gold: null })]))
        assertProblem(await world.tryEdit([edit], { token }), 403, "forbidden", { detail: /is a player's/ });
    await ok(world.tryEdit([put("item", "gift", null, { owner: "player" }), { op: "delete", id: "keeper" }], { token }));
});

test("limited_builder_has_no_other_route_that_writes", async (t) => {
    const { world, token } = await startDungeon(t);
    await world.behaviour("zap", "return {}");
    await world.game.put("world/backgrounds/town?x=0&y=0&z=0&width=5&height=5", png(4, 4));
    const before = await stored(world);
    const routes = Object.entries(operationsOf(await ok(world.server.get("/api/v1/openapi.json")))).filter(([route, { security }]) => security.length && !route.startsWith("GET "));
    for (const [route] of routes.filter(([route]) => !/world\/(edits|lookup|backgrounds)/.test(route))) {
        const [method, path] = route.replace(/\{\w+\}/, "zap").split(" ");
        assertProblem(await world.server.call(method, path, { token, body: method === "DELETE" ? undefined : "return {}" }), 403, "forbidden");
    }
    const background = (method, path, body) => world.server.call(method, `/api/v1/world/backgrounds/${path}`, { token, body });
    for (const reply of [
        await background("DELETE", "town"), await background("PATCH", "town", { x: 0, y: 0, z: -1, width: 5, height: 5 }),
        await background("PUT", "town?x=0&y=0&z=-1&width=5&height=5", png(4, 4)), await background("PUT", "mine?x=0&y=0&z=-1&width=11&height=5", png(4, 4)),
        await background("PUT", "mine?x=0&y=0&width=5&height=5", png(4, 4)),
    ])
        assertProblem(reply, 403, "forbidden");
    assert.deepEqual(await stored(world), before);
    await ok(background("PUT", "mine?x=0&y=0&z=-1&width=10&height=10", png(4, 4)));
});

test("builders_session_opens_the_builder_and_nothing_else_of_the_console", async (t) => {
    const { world, token } = await startDungeon(t);
    const signIn = await world.server.post("/admin", `token=${token}&next=/tokens`, { headers: { "Content-Type": "application/x-www-form-urlencoded" } });
    assert.equal(signIn.headers.location, "/admin/world");
    const headers = { Cookie: signIn.headers["set-cookie"][0].split(";")[0] };
    assert.equal((await world.server.get("/admin/world", { headers })).status, 200);
    for (const path of ["/admin/tokens", "/admin/audit", "/admin/do/create-token"]) assert.equal((await world.server.get(path, { headers })).status, 401);
    assert.match((await world.server.get("/admin", { headers })).text, /You are signed in to/);
    assert.equal((await world.server.post("/admin/do/create-token", "role=admin", { headers: { ...headers, "Content-Type": "application/x-www-form-urlencoded" } })).status, 401);
    assert.equal((await world.server.get("/admin/api/v1/admin/tokens", { headers })).status, 404);

    const edit = (path, id, more) => world.server.post(path, { edits: [patch(id, { a: 1 })] }, { headers: { ...headers, ...more } });
    await ok(edit("/admin/api/v1/world/edits", "insider"));
    assertProblem(await edit("/admin/api/v1/world/edits", "outsider"), 403, "forbidden");
    assertProblem(await edit("/admin/api/v1/world/edits", "insider", { "Sec-Fetch-Site": "cross-site" }), 401, "unauthorized");
    assertProblem(await edit("/api/v1/world/edits", "insider"), 401, "unauthorized");
});

test("rectangle_is_only_for_builders_and_must_be_valid", async (t) => {
    const { server } = await startWorld(t);
    const admin = await createToken(server, "admin");
    const create = (body) => server.post("/api/v1/admin/tokens", body, { token: admin });
    const rectangle = { x: -5, y: 0, width: 3, height: 4 };
    assert.deepEqual((await ok(create({ role: "builder", rectangle }))).rectangle, { ...rectangle, z: null });
    assertProblem(await create({ role: "game", rectangle }), 400, "invalid_field", { field: "rectangle" });
    assertProblem(await create({ role: "builder", rectangle: { ...rectangle, width: 0 } }), 400, "invalid_field", { field: "rectangle.width" });
    for (const text of ["", "1,2,3", "1,2,3,4,5,6", "1,2,-3,4", "a,b,c,d"])
        assert.match((await muster(["token", "create", "--data", server.data, "--role", "builder", "--rectangle", text])).stderr, /rectangle/);
    assert.match((await muster(["token", "list", "--data", server.data])).stdout, /builder .*\(x -5 to -3, y 0 to 3 on every level\)\n$/);
});
