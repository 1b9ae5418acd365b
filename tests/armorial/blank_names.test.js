import assert from "node:assert/strict";
import { test } from "node:test";
import { startGame } from "../support/armorial.js";
import { execute } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";

const BLANKS = ["\u2800", "\u{1d159}", "\u2800 \u{1d159}\u2800", "\u3164", "\ufffc", "\u200b", "\ufff9", "\u0301", "\u2800\ufe0f"];

test("name_that_shows_nothing_is_refused_wherever_a_name_is_stored", async (t) => {
    const { server, game } = await startGame(t);
    for (const name of BLANKS)
        for (const reply of [
            await game.call("PUT", "characters/1", { name }),
            await game.call("PUT", "items/1", { name: "Bow", properties: { [name]: 1 } }),
            await game.call("PUT", `templates/${encodeURIComponent(name)}`, {}),
            await game.tags(`{OBJ|HOUSEHOLD|1|"${name}"}`),
            await server.report(1, { [name]: 1 }),
            await server.register(1, { channel: name }),
        ]) assertProblem(reply, 400, "invalid_field", { detail: /is empty/ });
    for (const [id, name] of ["\u2800a", "⠁⠀⠃", "e\u0301"].entries()) await game.put(`characters/${id}`, { name });
});

test("blank_name_that_was_stored_earlier_still_opens_and_can_be_renamed", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("characters/1", { name: "Ghost" });
    await server.stop();
    execute(server, "UPDATE characters SET name = '\u2800', key = '\u2800'");
    await server.restart();
    for (const path of ["/armorial", "/armorial/characters/%E2%A0%80", "/armorial/bars/%E2%A0%80.svg"]) assert.equal((await server.get(path)).status, 200, path);
    assert.equal((await ok(server.get("/api/v1/characters?q=%E2%A0%80"))).total, 1);
    await game.patch("characters/1", { properties: { level: 2 } });
    assert.equal((await game.patch("characters/1", { name: "Seen" })).name, "Seen");
});
