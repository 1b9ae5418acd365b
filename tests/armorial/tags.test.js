import assert from "node:assert/strict";
import { test } from "node:test";
import { startGame } from "../support/armorial.js";
import { assertProblem, ok } from "../support/http.js";

const AS_TAGS = { Accept: "text/x-tags" };

test("tags_make_rename_and_change_objects", async (t) => {
    const { game } = await startGame(t);
    const batch = '{OBJ|PLAYER|3756|"Aldarian"|"A ranger of the north"}\r\n{obj|prop|3756|"X"|45} {CMD|SAY|"Hello World!"}'
        + '{OBJ|ACTOR|7|"Troll"|""}{OBJ|PLACE|"inn"|"The "Drum""|"Say "hi"| or {not}"}{MSG|SYSTEM|"x"|1}{OBJ|PROP|3756.0|"Online"|true}';
    assert.deepEqual(await ok(game.tags(batch)), { applied: 5, ignored: 2 });
    const expected = { description: "A ranger of the north", online: true, x: 45 };
    assert.deepEqual((await game.get("characters/3756")).properties, expected);
    assert.deepEqual((await game.get("creatures/7")).properties, {});
    const inn = await game.get("places/inn");
    assert.deepEqual([inn.name, inn.properties.description], ['The "Drum"', 'Say "hi"| or {not}']);

    await game.patch("characters/3756", { hidden: true });
    for (const [name, encoding] of [["Éa", "utf8"], ["Éb", "utf16le"]]) {
        await ok(game.tags(Buffer.from(`\ufeff{OBJ|PLAYER|3756|"${name}"}\r\n`, encoding)));
        const renamed = await game.get("characters/3756");
        assert.deepEqual([renamed.name, renamed.hidden, renamed.properties], [name, true, expected]);
    }
    await ok(game.tags('{OBJ|PLAYER|1|"A"}{OBJ|PLAYER|2|"B"}{OBJ|PLAYER|1|"C"}{OBJ|PLAYER|2|"A"}{OBJ|PLAYER|1|"B"}'));
    assert.deepEqual((await game.get("characters")).characters.map(({ id, name }) => name + id), ["A2", "B1"]);
    assert.deepEqual(await ok(game.tags("")), { applied: 0, ignored: 0 });
});

test("batch_with_one_bad_tag_applies_nothing_and_gives_its_offset", async (t) => {
    const { server, game } = await startGame(t);
    await ok(game.tags('{OBJ|PLAYER|1|"Aldarian"}{OBJ|PLAYER|2|"Taken"}'));
    const before = await game.get("characters");
    const good = '\ufeff{OBJ|PLAYER|1|"Émile"}\n{CMD|SAY|"龍"}{OBJ|PLAYER|3|"New"}{OBJ|PROP|2|"level"|5} ';
    for (const [bad, status, code, reason] of [
        ['{OBJ|PROP|1|"x"|forty}', 400, "malformed", "a value must be"],
        ['{OBJ|PROP|1|"x"|"open}', 400, "malformed", "never ends"],
        ['{OBJ|PROP|1|"x"}', 400, "malformed", "it must be"],
        ["{OBJ|PLAYER|1|5}", 400, "malformed", "it must be"],
        ['{OBJ|PLAYR|1|"x"}', 400, "malformed", "PLAYR"],
        ['{SAY|HI|"x"}', 400, "malformed", "SAY"],
        ["stray", 400, "malformed", "start with"],
        ['{OBJ|PLAYER|1.5|"x"}', 400, "invalid_field", "the id"],
        ['{OBJ|PLAYER|4|" "}', 400, "invalid_field", "the name is empty"],
        ['{OBJ|PROP|99|"x"|1}', 400, "invalid_field", '"99"'],
        ['{OBJ|PLAYER|4|"TAKEN"}', 409, "name_taken", "TAKEN"],
        ['{OBJ|PLACE|3|"Inn"}', 409, "already_exists", '"3"'],
    ]) {
        const detail = new RegExp(`^the tag at byte offset ${Buffer.byteLength(good)}: .*${reason}`);
        assertProblem(await game.tags(`${good}${bad}{MSG|END}`), status, code, { detail });
    }
    assert.deepEqual(await game.get("characters"), before);
    await server.restart();
    assert.deepEqual(await game.get("characters"), before);
});

test("any_object_comes_as_tags_that_make_it_again", async (t) => {
    const { game } = await startGame(t);
    await game.put("templates/base", { properties: { race: "Norvic" } });
    await game.put("characters/3756", { name: "Aldarian", template: "base", properties: { description: "A ranger", x: 45, online: true } });
    const reply = await game.call("GET", "characters/3756", undefined, AS_TAGS);
    assert.equal(reply.headers["content-type"], "text/x-tags; charset=utf-8");
    assert.equal(reply.text, '{OBJ|PLAYER|3756|"Aldarian"|"A ranger"}\n{OBJ|PROP|3756|"online"|True}\n{OBJ|PROP|3756|"race"|"Norvic"}\n{OBJ|PROP|3756|"x"|45}\n');

    for (const path of ["characters/007", "households/h", "items/-1", "creatures/true", "places/a%2Fb"]) {
        const made = await game.put(path, { name: 'The "one" | {only}', properties: { description: 4, weight: 0.1, word: "True" } });
        const { text } = await game.call("GET", path, undefined, AS_TAGS);
        await ok(game.call("DELETE", path));
        await ok(game.tags(text));
        assert.deepEqual(await game.get(path), { ...made, revision: made.revision + 2 });
    }
    await game.patch("characters/3756", { properties: { height: '6" tall' } });
    assertProblem(await game.call("GET", "characters/3756", undefined, AS_TAGS), 422, "rule_failed", { detail: /"height".*odd number/ });
});
