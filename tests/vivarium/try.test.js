// `vivarium try`: a writer's mistakes, the rules, and one seed's one world.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ROOT, SOAK, built } from "../support/places.js";
import { runProgram } from "../support/server.js";
import { FAILURES, SAMPLES, creature, fileOf, tryCodes, tryFiles } from "./worlds.js";

const printedBy = (name, { printed }) => [...printed.matchAll(new RegExp(`^tick \\d+: ${name} \\d+: (.*)`, "gm"))].map(([, line]) => line);

test("one_seed_gives_one_world_in_which_all_three_kinds_live", async () => {
    const [first, second, other] = await Promise.all([7, 7, 8].map((seed) => tryFiles(SAMPLES, { seed, ticks: SOAK ? 20_000 : 1000 })));
    assert.deepEqual(first, second);
    assert.notEqual(first.world, other.world);
    const species = Object.values(first).filter((each) => each.counters);
    assert.deepEqual(new Set(species.filter(({ population }) => population).map(({ kind }) => kind)), new Set(["plant", "herbivore", "carnivore"]));
    for (const { name, counters } of species) assert.ok(counters.births && FAILURES.every((each) => !counters[each]), name);
    assert.ok(species.length >= 6 && species.some(({ counters }) => counters.killed));
});

test("pairs_next_random_sort_and_tostring_are_the_same_in_every_run", async () => {
    const code = creature("Orderly", `
        if self.id > 1 then return end
        local a, b = {}, {}
        local t, by_pairs, by_next = { [b] = "b", [a] = "a", zebra = "z", ant = "n", [true] = "t", [2.5] = "f", "1" }, "", ""
        for _, value in pairs(t) do by_pairs = by_pairs .. value end
        for key, value in next, t do by_next, t[key] = by_next .. value, nil end
        local ties = {}
        for i = 1, 2000 do ties[i] = { i, i < 1990 and 0 or -i } end
        table.sort(ties, function(x, y) return x[2] < y[2] end)
        print(by_pairs, by_next, next(t), math.random(1000), random(), a, ("%s"):format(print), ties[500][1])`);
    const [first, second] = await Promise.all([1, 1].map(async () => printedBy("Orderly", await tryCodes([code], { ticks: 3 }))));
    assert.deepEqual(first, second);
    assert.match(first[0], /^1fnztab 1fnztab nil \d+ 0\.\d+ table: \d+ function/);
    assert.notEqual(first[0].split(" ")[4], first[1].split(" ")[4]);
});

test("file_that_cannot_be_introduced_gets_its_line_and_the_reason", async () => {
    const fields = (text) => `-- a creature\nreturn {\n  name = "Hare",\n  kind = "herbivore",\n  act = function() end,\n  ${text}\n}`;
    for (const [code, line, reason] of [
        [fields("traits = { speed = 1"), 7, /'}' expected/],
        [fields("traits = { speed = 60, size = 41 }"), 6, /add up to 101 points/],
        [fields("traits = {\nsped = 1 }"), 7, /"sped" is no trait/],
        [fields("traits = { speed = -50, size = 150 }"), 6, /speed must be a whole number/],
        [fields("traits = { speed = 0/0 }"), 6, /speed must be a whole number/],
        [fields("traits = 5"), 6, /must be a table/],
        [fields("trait = {}"), 6, /Did you mean "traits"/],
        [fields("speed = 5"), 6, /belongs in traits/],
        [fields('kind = "fungus"'), 6, /kind must be/],
        [fields('name = " "'), 6, /name is empty/],
        [fields('name = "\\255"'), 6, /name .*UTF-8/],
        [fields('name = "a\\u{202E}b"'), 6, /name holds a control character/],
        [fields('author = "a\\u{2067}b"'), 6, /author holds a control character/],
        ["\nfunction string.trim() end", 2, /may not add "trim"/],
        ["\nfunction string.rep() end", 2, /may not change "rep"/],
        [`--${"x".repeat(300_000)}`, 1, /65536 bytes/],
        [fields('color = "red;"'), 6, /color must be/],
        [fields("act = true"), 6, /act must be a function/],
        ['\nreturn { kind = "plant", act = print }', 2, /needs a name/],
        ["", 1, /returning a table/],
        ["\n\nwhile true do end", 3, /instructions/],
        ["\nos.exit()", 2, /may not use "os"/],
        ["\x1bLuaT\0", 1, /compiled/],
        [`--${"x".repeat(70_000)}`, 1, /65536 bytes/],
    ]) {
        const { status, stdout, stderr } = await runProgram(built("vivarium"), ["try", fileOf(code, "my hare.lua"), "--json"]);
        assert.deepEqual([status, stdout, stderr.match(/my hare\.lua:(\d+): /)?.[1]], [1, "", String(line)], stderr);
        assert.match(stderr, reason);
    }
});

test("messages_name_the_real_mistake_and_cannot_turn_a_line_around", async () => {
    const { Lost, Flat, printed } = await tryCodes([
        creature("Lost", "self:move_toward({ x = 0/0, y = 1/0 })"),
        creature("Flat", 'if self.id == 41 then print("a\\u{202E}b") else self:move_away({ x = 1 }) end'),
    ], { ticks: 1 });
    assert.match(Lost.last_failure, /its x is NaN/);
    assert.match(Flat.last_failure, /its y is nil/);
    assert.match(printed, /Flat 41: a +b/);
    assert.match((await runProgram(built("vivarium"), ["nibbler.lua"])).stderr, /^vivarium: .*"vivarium try nibbler\.lua"/);
});

test("file_gives_the_same_species_however_it_was_saved", async () => {
    const code = creature("Hâre", "self:wander()", { kind: "Herbivore", traits: "{ defense = 10.0 }" });
    const windows = `\ufeff${code.replaceAll("\n", "\r\n")}`;
    const result = await tryCodes([code, windows, Buffer.from(windows, "utf16le"), code.replaceAll("\n", "\r")]);
    assert.deepEqual(result, await tryCodes([code]));
    assert.equal(result.Hâre.population, 20);
});

test("engine_refuses_what_the_rules_forbid_and_says_why", async () => {
    const asks = (name, request, kind) => creature(name, `if self.refused then print(self.refused) elseif self.age == 250 then ${request} end`, { kind });
    const result = await tryCodes([
        asks("Far", "self:attack(self.id == 1 and 4 or 1)", "carnivore"),
        asks("Ghost", "self:eat({ id = 1e12 })", "carnivore"),
        asks("Eager", "if not self.can_reproduce then self:reproduce() end", "herbivore"),
        asks("Triffid", "self:attack(1)", "plant"),
        creature("Runner", `
            local m = self.memory
            assert(not m.x or math.sqrt((self.x - m.x) ^ 2 + (self.y - m.y) ^ 2) <= self.speed + 0.001)
            assert(self.x >= 0 and self.y < 48)
            m.x, m.y = self.x, self.y
            self:move_toward({ x = -math.huge, y = 1e300 }, 1000)`, { kind: "herbivore", traits: "{ speed = 100 }" }),
    ], { ticks: 400 });
    assert.deepEqual(["Far", "Ghost", "Eager", "Triffid"].map((name) => [...new Set(printedBy(name, result))]), [["too far"], ["gone"], ["not ready"], ["cannot"]]);
    assert.deepEqual([result.Runner.counters.errors, result.Eager.counters.births], [0, 0]);
});

test("creatures_die_of_hunger_crowding_and_age_and_young_get_their_memory", async () => {
    const result = await tryCodes([
        creature("Idle", "", { kind: "carnivore" }),
        creature("Old", ""),
        creature("Herd", "self:move_toward({ x = 40, y = 24 })", { kind: "herbivore", traits: "{ energy = 100 }" }),
        creature("Parent", 'assert(self.memory.from == (self.generation > 0 and self.generation - 1 or nil)) self:reproduce({ from = self.generation })'),
    ], { ticks: 3800 });
    const { Idle, Old, Herd, Parent } = result;
    assert.deepEqual([Idle.counters.starved, Old.counters.old_age, Herd.counters.sick > 0, Parent.counters.errors, Parent.counters.births > 40], [4, 40, true, 0, true]);
});

test("first_creature_of_the_guide_is_the_editors_and_thrives_among_the_samples", async () => {
    const [, code] = readFileSync(`${ROOT}docs/creatures.md`, "utf8").match(/```lua\n([^`]*)```/);
    assert.ok(readFileSync(`${ROOT}vivarium/view/page/editor_window.js`, "utf8").includes(code) && code.split("\n").length <= 20);
    const { Nibbler } = await tryFiles([...SAMPLES, fileOf(code)], { ticks: 1000 });
    assert.ok(Nibbler.population > 20, JSON.stringify(Nibbler));
});
