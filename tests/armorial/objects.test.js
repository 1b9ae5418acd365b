import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { ALDARIAN, startGame, textsOf } from "../support/armorial.js";
import { select, sqliteOnly } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";
import { SECOND } from "../support/server.js";
import { createToken } from "../support/tokens.js";

test("instance_stores_only_its_overrides_and_follows_its_templates", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("templates/humanoid", { properties: { Race: "Human", health_max: 20, legs: 2 } });
    await game.put("templates/Ranger", { parent: "HUMANOID", properties: { race: "Norvic" } });
    const made = await game.put("characters/3756", { name: " Aldarian ", template: "ranger", properties: { " Level ": 12, health_max: 30 } });
    assert.deepEqual(made, {
        id: "3756", name: "Aldarian", template: "Ranger", hidden: false, revision: 4,
        properties: { health_max: 30, legs: 2, level: 12, race: "Norvic" },
        overrides: { health_max: 30, level: 12 },
    });
    await game.patch("templates/humanoid", { properties: { legs: 4, health_max: 25 } });
    const patched = await game.patch("characters/3756", { properties: { HEALTH_MAX: null, zone: "Wood" } });
    assert.deepEqual(patched.properties, { health_max: 25, legs: 4, level: 12, race: "Norvic", zone: "Wood" });

    await server.kill();
    await server.restart();
    assert.deepEqual(await ok(server.get("/api/v1/characters/3756")), patched);
    assert.deepEqual((await game.get("templates?limit=1")).templates.map(({ name }) => name), ["humanoid"]);
    assert.deepEqual((await game.patch("characters/3756", { template: null })).properties, { level: 12, zone: "Wood" });
    assert.deepEqual((await game.patch("characters/3756", { properties: null })).properties, {});
    await game.patch("characters/3756", { hidden: true, template: "ranger", properties: { level: 1 } });
    assert.equal((await game.patch("characters/3756", { name: "Aldo" })).hidden, true);
    assert.deepEqual(await game.put("characters/3756", { name: "Aldo" }), { id: "3756", name: "Aldo", template: null, hidden: false, revision: 11, properties: {}, overrides: {} });
});

test("values_keep_their_kinds_in_json_and_xml", async (t) => {
    const { game } = await startGame(t);
    const properties = { big: 9007199254740991, code: "007", digits: "12", empty: "", größe: 0.1, low: -1e300, on: false, text: "a <b>\n" };
    await game.put("items/1", { name: "Bow", properties });
    const { text } = await game.call("GET", "items/1", undefined, { Accept: "application/xml" });
    assert.match(text, /<item name="größe">0\.1<\/item>/);
    assert.deepEqual((await ok(game.call("PUT", "items/2", text, { Accept: "application/json" }))).properties, properties);

    const typed = '<c xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><properties><item name="On"> True </item><level>45.0</level><code i:nil="true"/></properties></c>';
    await ok(game.call("PATCH", "items/2", typed));
    const { on, level, code } = (await game.get("items/2")).properties;
    assert.deepEqual([on, level, code], [true, 45, undefined]);
    const huge = await game.call("PATCH", "items/2", '{"properties": {"big": 9223372036854775807}}', { "Content-Type": "application/merge-patch+json" });
    assert.match(huge.text, /"big":9223372036854775807,/);
});

test("bad_writes_are_refused_by_name_and_change_nothing", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("templates/a", {});
    await game.put("templates/b", { parent: "a" });
    await game.put("templates/c", { parent: "b" });
    const before = await game.put("characters/1", { name: "Straße", template: "c", properties: { level: 1 } });
    await game.put("households/2", { name: "Straße" });
    await game.put("items/3", { name: "Straße" });
    await game.put("items/4", { name: "Straße" });

    const many = Object.fromEntries(Array.from({ length: 256 }, (_, i) => [`p${i}`, i]));
    for (const [method, path, body, status, code, detail, field] of [
        ["PUT", "characters/1", { name: "X", template: "ghost" }, 400, "invalid_field", /"ghost"/, "template"],
        ["PUT", "templates/d", { parent: "ghost" }, 400, "invalid_field", /"ghost"/, "parent"],
        ["PUT", "templates/a", { parent: "c" }, 400, "invalid_field", /"a" would be its own ancestor/, "parent"],
        ["PUT", "templates/new", { parent: "NEW" }, 400, "invalid_field", /own ancestor/, "parent"],
        ["DELETE", "templates/a", undefined, 422, "rule_failed", /"a" is in use, by the template "b"/],
        ["DELETE", "templates/c", undefined, 422, "rule_failed", /"c" is in use.*"1"/],
        ["DELETE", "templates/ghost", undefined, 404, "not_found", /"ghost"/],
        ["PUT", "characters/9", { name: "ＳＴＲＡＳＳＥ" }, 409, "name_taken", /character/, "name"],
        ["PUT", "households/9", { name: "strasse" }, 409, "name_taken", /household/, "name"],
        ["PUT", "places/1", { name: "Inn" }, 409, "already_exists", /characters/, "id"],
        ["PATCH", "items/1", {}, 404, "not_found", /item/],
        ["DELETE", "items/1", undefined, 404, "not_found", /item/],
        ["GET", "items/1", undefined, 404, "not_found", /item/],
        ["PUT", "characters/1", {}, 400, "invalid_field", /missing/, "name"],
        ["PATCH", "characters/1", { name: null }, 400, "invalid_field", /taken away/, "name"],
        ["PUT", "characters/a%00b", { name: "X" }, 400, "invalid_field", /control/, "id"],
        ["PATCH", "characters/1", { properties: { bag: [1] } }, 400, "invalid_field", /a string, a number/, "properties.bag"],
        ["PATCH", "characters/1", { properties: { x: 1, X: 2 } }, 400, "invalid_field", /twice/, "properties.x"],
        ["PATCH", "characters/1", { properties: { " ": 1 } }, 400, "invalid_field", /is empty/],
        ["PATCH", "characters/1", { properties: { tale: "x".repeat(8193) } }, 400, "invalid_field", /8192/, "properties.tale"],
        ["PATCH", "characters/1", { properties: many }, 400, "invalid_field", /257/, "properties"],
    ])
        assertProblem(await game.call(method, path, body), status, code, { detail, field });

    const publisher = await createToken(server, "publisher");
    for (const [method, path] of [["PUT", "characters/1"], ["PATCH", "places/1"], ["DELETE", "items/3"], ["PUT", "templates/a"], ["POST", "tags"]]) {
        assertProblem(await server.call(method, `/api/v1/${path}`), 401, "unauthorized");
        assertProblem(await server.call(method, `/api/v1/${path}`, { token: publisher }), 403, "forbidden");
    }
    assert.deepEqual(await game.get("characters/1"), before);
    assert.equal((await game.call("DELETE", "characters/1")).status, 204);
    assert.equal((await game.call("DELETE", "templates/c")).status, 204);

    const racers = await Promise.all([10, 11, 12, 13, 14, 15].map((id) => game.call("PUT", `characters/${id}`, { name: "Straße" })));
    assert.deepEqual(racers.map(({ status }) => status).sort(), [200, 409, 409, 409, 409, 409]);
});

test("denied_word_stops_new_names_but_not_those_that_stand", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("characters/1", { name: "Old Grub" });
    await ok(server.post("/api/v1/admin/rules", { kind: "deny_words", value: "grub" }, { token: await createToken(server, "admin") }));
    assertProblem(await game.call("PUT", "households/2", { name: "House GRUB" }), 422, "rule_failed", { field: "name" });
    assertProblem(await game.tags('{MSG|HI}{OBJ|PLAYER|1|"New Grub"}'), 422, "rule_failed", { detail: /offset 8/ });
    await game.put("characters/1", { name: "Old Grub", properties: { level: 2 } });
});

test("reloading_the_world_never_touches_a_characters_row", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("templates/ranger", { properties: { race: "Norvic" } });
    await game.put("items/1", { name: "Bow" });
    await game.put("characters/2", { name: "Aldarian", template: "ranger", properties: { level: 3 } });
    const rows = () => select(server, "SELECT id, name, template, hex(properties) FROM characters");
    const before = rows();
    await game.put("templates/ranger", { properties: { race: "Sylvan", level: 1 } });
    await ok(game.call("DELETE", "items/1"));
    await game.put("items/1", { name: "Longbow" });
    assert.deepEqual([before.length, rows()], [1, before]);
    assert.deepEqual((await game.get("characters/2")).properties, { level: 3, race: "Sylvan" });
});

test("write_that_cannot_be_stored_is_never_shown", sqliteOnly("the database is on the server's disk"), async (t) => {
    const { server, game } = await startGame(t);
    await game.put("characters/1", { name: "Aldarian" });
    const limitFiles = (bytes) => execFileSync("prlimit", ["--pid", `${server.child.pid}`, `--fsize=${bytes}:unlimited`]);
    limitFiles(1);
    assertProblem(await game.tags('{OBJ|PLAYER|1|"Renamed"}{OBJ|PLAYER|2|"New"}'), 503, "unavailable");
    limitFiles("unlimited");
    await server.advance(2 * SECOND);
    assert.deepEqual((await game.get("characters")).characters.map(({ name }) => name), ["Aldarian"]);
    await game.put("characters/3", { name: "New" });
});

test("hidden_character_answers_exactly_as_one_that_does_not_exist", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("households/h", { name: "House Ashgrove" });
    await game.put("characters/1", { name: "Alda", properties: { level: 1, household: "h" } });
    const paths = [
        "/api/v1/characters/2", "/api/v1/characters", "/api/v1/characters?q=ald&sort=-level", "/api/v1/characters?sort=willpower",
        "/armorial", "/armorial?q=ald", "/armorial/households", "/armorial/households/House%20Ashgrove", "/armorial/id/2",
        "/armorial/characters/Alda", "/armorial/characters/Aldarian", "/armorial/characters/Formerly", "/armorial/bars/Aldarian.svg",
        "/armorial/bars/Formerly.svg", "/armorial/bars/id/2.png", "/Armorial/Armorial.ashx?n=Aldarian", "/Armorial/Character/Aldarian/xl",
    ];
    const look = () => Promise.all(paths.map(async (path) => {
        const { status, text, headers } = await server.get(path);
        return { path, status, text, headers: { ...headers, date: null } };
    }));
    const without = await look();
    await game.put("characters/2", { name: "Formerly", properties: ALDARIAN });
    await game.patch("characters/2", { name: "Aldarian" });
    for (const [i, seen] of (await look()).entries()) assert.notDeepEqual(seen, without[i]);
    await game.patch("characters/2", { hidden: true });
    assert.deepEqual(await look(), without);

    assert.equal((await game.get("characters/2")).hidden, true);
    assert.equal((await server.get("/armorial/bars/id/2.png", { token: game.token })).status, 404);
    assert.deepEqual((await game.get("characters?hidden=true")).characters.map(({ id }) => id), ["2"]);
    assertProblem(await server.get("/api/v1/characters?hidden=true"), 401, "unauthorized");
});

test("hidden_household_is_not_named_by_its_members", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("households/cabal-7", { name: "The Cabal" });
    await game.put("templates/sworn", { properties: { household: "The Cabal" } });
    await game.put("characters/1", { name: "ByName", properties: { household: " the CABAL" } });
    await game.put("characters/2", { name: "ById", properties: { household: "cabal-7" } });
    await game.put("characters/3", { name: "ByTemplate", template: "sworn" });
    const paths = ["/armorial", "/api/v1/characters", "/api/v1/templates/sworn",
        ...[1, 2, 3].flatMap((id) => [`/api/v1/characters/${id}`, `/armorial/id/${id}`, `/armorial/bars/id/${id}.svg`])];
    const naming = async () => (await Promise.all(paths.map(async (path) => /cabal/i.test((await server.get(path)).text) && path))).filter(Boolean);
    assert.deepEqual(await naming(), paths);
    await game.patch("households/cabal-7", { hidden: true });
    assert.deepEqual(await naming(), []);
    assert.equal((await game.get("characters/3")).properties.household, "The Cabal");
    await game.patch("households/cabal-7", { hidden: false });
    assert.deepEqual(await naming(), paths);
});

test("members_match_a_households_name_in_any_case_and_its_id_exactly", async (t) => {
    const { server, game } = await startGame(t);
    for (const [id, name] of [["aB", "Ash"], ["Ab", "Elm"], ["oak", "Oak"]]) await game.put(`households/${id}`, { name });
    for (const [id, household] of ["aB", "ASH", "Ab", "ab", "oak", "OAK"].entries()) await game.put(`characters/${id}`, { name: `M${id}`, properties: { household } });
    const membersOf = async (name) => (await server.get(`/armorial/households/${name}`)).text.match(/(?<=<bdi>)M\d/g).sort();
    assert.deepEqual(await Promise.all(["Ash", "Elm", "Oak"].map(membersOf)), [["M0", "M1"], ["M2"], ["M4", "M5"]]);
});

test("private_properties_reach_the_game_alone", async (t) => {
    const { server, game } = await startGame(t, { settings: { "armorial.private": "X, y,lair" } });
    await game.put("templates/ranger", { properties: { lair: "Secret cave" } });
    await game.put("characters/1", { name: "Aldarian", template: "ranger", properties: { ...ALDARIAN, x: 98765, y: 98765 } });
    for (const path of ["/api/v1/characters/1", "/api/v1/characters", "/api/v1/templates", "/api/v1/templates/ranger", "/armorial", "/armorial/characters/Aldarian", "/armorial/bars/Aldarian.svg"])
        for (const Accept of ["*/*", "text/x-tags"]) {
            const { status, text } = await server.get(path, { headers: { Accept } });
            assert.equal(status, 200);
            assert.doesNotMatch(text, /98,?765|Secret cave|sort=-x/, path);
        }
    assertProblem(await server.get("/api/v1/characters?sort=x"), 400, "invalid_field", { field: "sort" });
    assert.equal((await game.get("characters?sort=x")).characters[0].properties.lair, "Secret cave");

    const bar = await server.get("/armorial/bars/Aldarian.svg");
    assert.ok(textsOf(bar.text).includes("Whispering Wood"));
    await game.patch("characters/1", { properties: { x: 1 } });
    assert.equal((await server.get("/armorial/bars/Aldarian.svg")).headers.etag, bar.headers.etag, "not even that it moved");
});
