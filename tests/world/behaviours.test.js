import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { patch, put, startField, startWorld, template } from "../support/world.js";

const FAILED = "Something has gone wrong with that, and nothing has changed.";

test("enchanted_sword_works_on_one_sword_and_then_on_its_template_with_no_restart", async (t) => {
    const world = await startField(t, ["saint", "sinner"]);
    for (const name of ["weapon", "pure_heart", "undead_slaying"]) await world.behaviour(name);
    await world.edit(
        template("Sword", { damage: 3, behaviours: "weapon" }), patch("saint", { karma: 5 }), patch("sinner", { karma: -5 }),
        ["saint", "sinner"].map((owner) => put("item", `${owner}'s`, null, { template: "Sword", owner })),
        put("creature", "zombie-4", [6, 5], { health: 100, undead: true }), put("creature", "rat", [6, 5], { health: 100 }),
    );
    const [saint, sinner] = [await world.logIn("saint"), await world.logIn("sinner")];
    async function strike(player, target) {
        const before = (await world.object(target)).properties.health;
        await player.command("USE", `${player.id}'s`, target);
        const [first] = await player.settle();
        const { health } = (await world.object(target)).properties;
        assert.equal(player.known.get(target).health, health);
        return before - health || first;
    }
    assert.deepEqual([await strike(saint, "zombie-4"), await strike(sinner, "zombie-4")], [3, 3]);
    await world.edit(patch("saint's", { behaviours: "pure_heart, undead_slaying" }));
    assert.deepEqual([await strike(saint, "zombie-4"), await strike(saint, "rat"), await strike(sinner, "zombie-4")], [13, 3, 3]);
    await world.game.patch("templates/Sword", { properties: { behaviours: "weapon undead_slaying pure_heart" } });
    assert.deepEqual([await strike(saint, "zombie-4"), await strike(sinner, "zombie-4")], [13, "Your heart is not pure"]);
    await ok(world.game.call("DELETE", "behaviours/pure_heart"));
    assert.equal(await strike(sinner, "zombie-4"), 13);
});

test("behaviours_add_up_from_the_oldest_parent_and_all_tests_come_before_any_effect", async (t) => {
    const world = await startField(t, ["wren"]);
    for (const name of ["a", "b", "c", "d"])
        await world.behaviour(name, `return {
            can_ring = function(self, command) return self.trace == "" and command.arguments[2] ~= "${name}", "${name} refuses" end,
            ring = function(self) self.trace = self.trace .. "${name}" end }`);
    await world.edit(template("Old", { behaviours: "b" }), template("Young", { behaviours: "A,missing" }, "Old"), put("item", "bell", [5, 5], { template: "Young", behaviours: "d, b, c", trace: "" }));
    const wren = await world.logIn("wren");
    assert.equal(await wren.ask("RING", "bell", "c"), "c refuses");
    assert.match(await wren.ask("CAN_RING", "bell"), /Unknown command/);
    await wren.command("RING", "bell");
    await wren.settle();
    assert.equal(wren.known.get("bell").trace, "badc");
});

test("built_in_commands_are_extended_and_effects_reach_what_is_near_carried_or_linked", async (t) => {
    const world = await startField(t, ["wren", "lark"]);
    await world.behaviour("toll", `return {
        can_move = function(self, command) return command.destination ~= self or (command.actor.gold or 0) > 0, "Pay the toll" end,
        move = function(self, command)
            if command.destination ~= self then return end
            command.actor.gold = command.actor.gold - 1
            world.get("gate").walkable = true
            for _, each in ipairs(world.at(self.x, self.y, self.z)) do if each.hidden then each.hidden = false end end
            world.delete(world.carried(command.actor)[1])
            local receipt = world.create("item", nil, "Receipt")
            receipt.owner, receipt.way = command.actor, command.direction
            world.announce(command.actor.name .. " pays")
            assert(world.get("far") == nil)
        end }`);
    await world.behaviour("quiet", 'return { can_say = function(self, c) return not c.text:find("!"), "Hush" end, can_take = function() return false end }');
    await world.edit(
        patch("place_6_5_0", { behaviours: "toll", linked: "gate" }), patch("place_5_5_0", { behaviours: "quiet" }), put("place", "gate", [50, 50], { walkable: false }),
        put("item", "far", [9, 9]), put("item", "bell", [5, 5]), put("item", "surprise", [6, 5], { hidden: true }), put("item", "pass", null, { owner: "wren" }),
    );
    const [wren, lark] = [await world.logIn("wren"), await world.logIn("lark")];
    assert.deepEqual([await wren.ask("MOVE", "east"), await wren.ask("SAY", "Hey!"), await wren.ask("TAKE", "bell")], ["Pay the toll", "Hush", "You cannot do that."]);
    await world.edit(patch("wren", { gold: 1 }));
    assert.deepEqual([await wren.ask("MOVE", "east"), await lark.message()], ["wren pays", "wren pays"]);
    assert.deepEqual([...wren.known.values()].filter(({ owner }) => owner).map(({ name, way }) => [name, way]), [["Receipt", "east"]]);
    assert.deepEqual([lark.cellOf("wren"), lark.known.has("surprise"), (await world.object("gate")).properties.walkable], [[6, 5, 0], true, true]);
    assert.deepEqual((await world.object("wren")).properties, { gold: 0, online: true, x: 6, y: 5, z: 0 });
});

test("failing_behaviour_changes_nothing_is_shown_with_its_line_and_does_not_stop_the_area", async (t) => {
    const world = await startField(t, ["wren"]);
    await world.behaviour("first", "return { use = function(self) self.touched = true; world.announce('seen') end }");
    const { revision } = await world.edit(put("item", "thing", [5, 5], { behaviours: "first, bad" }));
    const wren = await world.logIn("wren");
    for (const [hook, code, reason] of [
        ["can_use", "self.worn = true", /a test may only read, but it sets "worn"/],
        ["can_use", "pcall(function() command.actor.x = 1 end)", /a test may only read/],
        ["can_use", "world.create('item', nil, 'x')", /a test may only read/],
        ["can_use", "rawset(self, 'a', 1)", /may not add/],
        ["can_use", "while true do pcall(function() while true do end end) end", /instructions/],
        ["use", "local x = self.missing + 1", /arithmetic on a nil value/],
        ["use", "error({})", /no text/],
        ["use", "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e6) .. i end", /memory|instructions/],
        ["use", "local s = ('a'):rep(3000); s:find('.-.-.-.-b')", /took too long/],
        ["use", "os.exit()", /may not use "os"/],
        ["use", "self.a = 0/0", /finite number/],
        ["use", "self.a = '\\255'", /UTF-8/],
        ["use", "self.id = 'other'", /id cannot be changed/],
        ["use", "self.owner = 'nobody'", /an owner must be an object/],
        ["use", "local bag = world.create('item', nil, 'Bag'); bag.owner = self; self.owner = bag", /cannot carry itself/],
        ["use", "self.x = self.x + 0.5", /whole numbers/],
        ["use", "world.delete(command.actor)", /may not delete a character/],
        ["use", "world.create('item', 'No such template')", /there is no template/],
    ]) {
        await world.behaviour("bad", `return {\n  ${hook} = function(self, command)\n    ${code}\n  end,\n}`);
        assert.equal(await wren.ask("USE", "thing"), FAILED, code);
        const { failure } = await world.game.get("behaviours/bad");
        assert.deepEqual([failure.line, reason.test(failure.reason)], [3, true], `${code}: ${failure.reason}`);
        assert.equal(await wren.ask("SAY", "alive"), "wren: alive");
    }
    assert.equal((await world.object("thing")).revision, revision);
    await world.behaviour("bad", "local count = 0\nreturn { can_use = function() count = count + 1 end, use = function(self) self.count = count end }");
    assert.deepEqual([await wren.ask("USE", "thing"), wren.known.get("thing").count, (await world.game.get("behaviours/bad")).failure], ["seen", 0, null]);
});

test("no_effect_leaves_an_item_nowhere", async (t) => {
    const world = await startField(t, ["wren"]);
    await world.behaviour("tidy", `return { use = function(self)
        world.get("thrown").x = 7
        world.get("dropped").owner = nil
        world.get("lifted").owner = self
        world.create("item", nil, "New")
        world.delete(world.get("chest"))
    end }`);
    await world.edit(["wand", "thrown", "dropped"].map((id) => put("item", id, null, { owner: "wren", behaviours: id === "wand" ? "tidy" : undefined })),
        put("item", "lifted", [6, 5]), put("item", "chest", [6, 5]), put("item", "purse", null, { owner: "chest" }), put("item", "coin", null, { owner: "purse" }));
    const wren = await world.logIn("wren");
    await wren.command("USE", "wand");
    assert.deepEqual(await wren.settle(), []);
    const places = (await world.game.get("items")).items.map(({ name, properties: { x, y, z, owner } }) => [name, [x, y, z, owner].join()]);
    assert.deepEqual(Object.fromEntries(places), { wand: ",,,wren", thrown: "7,5,0,", dropped: "5,5,0,", lifted: ",,,wand", New: "5,5,0," });
});

test("rule_never_passes_because_of_a_pile_of_items_or_a_missing_property", async (t) => {
    const world = await startField(t, ["wren"]);
    await world.behaviour("guarded", `return {
        can_say = function(self) return self.has_voice end,
        can_move = function(self, command)
            for _, each in ipairs(world.at(command.destination.x, command.destination.y, 0)) do
                if each.kind == "creature" then return false, "Blocked" end
            end
        end }`);
    await world.edit(patch("wren", { behaviours: "guarded" }), Array.from({ length: 300 }, (_, i) => put("item", `stone ${i}`, [6, 5])), put("creature", "in", [6, 5]), put("creature", "beside", [6, 6]));
    const wren = await world.logIn("wren");
    assert.deepEqual([await wren.ask("MOVE", "southeast"), await wren.ask("MOVE", "east"), await wren.ask("SAY", "Hello")], ["Blocked", FAILED, "You cannot do that."]);
    assert.match((await world.game.get("behaviours/guarded")).failure.reason, /holds more objects/);
    await wren.command("MOVE", "west");
    await wren.sees("wren", 4, 5);
});

test("command_with_more_behaviours_than_the_limit_is_refused_so_no_test_is_skipped", async (t) => {
    const world = await startField(t, ["wren"]);
    const names = Array.from({ length: 32 }, (_, i) => `charm_${i}`);
    for (const name of names) await world.behaviour(name, "return {}");
    await world.behaviour("sacred", 'return { can_drop = function() return false, "Not here" end }');
    await world.edit(patch("place_5_5_0", { behaviours: "sacred" }), put("item", "amulet", null, { owner: "wren", behaviours: names.join() }));
    const wren = await world.logIn("wren");
    await wren.command("DROP", "amulet");
    assert.deepEqual(await wren.settle(), ["There is too much here to decide that."]);
    await world.edit(patch("amulet", { behaviours: names.slice(1).join() }));
    assert.equal(await wren.ask("DROP", "amulet"), "Not here");
});

test("source_is_checked_when_it_is_stored_and_may_be_sent_as_people_save_it", async (t) => {
    const { game } = await startWorld(t);
    for (const [source, detail] of [["return {\n  use = \n}", /^line 3: unexpected symbol/], ["\n\nwhile true do end", /^line 3: .*instructions/], ["", /must return a table/], ["\x1bLua", /compiled/], [Buffer.from("\n-- caf\xe9\nreturn {}", "latin1"), /^line 2: this is not UTF-8/], [{ code: "" }, /"source"/]])
        assertProblem(await game.call("PUT", "behaviours/b", source), 400, "invalid_field", { field: "source", detail });
    assertProblem(await game.call("PUT", "behaviours/b", `return {} --${"x".repeat(65536)}`), 413, "too_large");
    assertProblem(await game.call("PUT", "behaviours/a%20b", "return {}"), 400, "invalid_field", { field: "name" });
    assert.deepEqual((await game.get("behaviours")).behaviours, []);
    const source = "-- é\r\nreturn {}\r\n";
    for (const [index, body] of [source, { source }, `\ufeff${source}`, Buffer.from(`\ufeff${source}`, "utf16le")].entries())
        assert.deepEqual(await game.put(`behaviours/B?revision=${index}`, body), { name: "b", revision: index + 1, source });
    assertProblem(await game.call("PUT", "behaviours/b?revision=1", source), 409, "stale_revision");
});
