// Creatures that try to stop, slow or escape the game.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { built, scratch } from "../support/places.js";
import { FAILURES, creature, fileOf, startWorld, tryCodes, tryFiles } from "./worlds.js";

const LOOP = "while true do end";
const HOSTILE = {
    timeouts: {
        loop: LOOP,
        in_pcall: `while true do pcall(function() ${LOOP} end) end`,
        in_handler: `xpcall(error, function() ${LOOP} end)`,
        in_coroutine: `coroutine.resume(coroutine.create(function() ${LOOP} end))`,
        short_coroutines: "local function f(n) for i = 1, n > 0 and 5 or 0 do coroutine.wrap(f)(n - 1) end end f(30)",
        in_metamethod: `local _ = setmetatable({}, { __index = function() ${LOOP} end }).x`,
        in_close: `local x <close> = setmetatable({}, { __close = function() ${LOOP} end })`,
        in_comparison: `table.sort({ 3, 2, 1 }, function() ${LOOP} end)`,
        in_tostring: `print(setmetatable({}, { __tostring = function() ${LOOP} end }))`,
        tail_calls: "local function f() return f() end f()",
        slow_pattern: 'string.find(("a"):rep(300), "a-a-a-a-a-a-b")',
        slow_method: 'pcall(function() return ("a"):rep(300):gsub("a*a*a*a*a*b", "") end)',
        empty_rep: '(""):rep(1 << 60)',
        long_move: "table.move({}, 1, 1 << 60, 2)",
        false_length: "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 1)",
        growing_table: "local t = {} while true do t[#t + 1] = 1 end",
        copying: 'local s = ("x"):rep(1 << 18) while true do local _ = s .. "y" end',
    },
    errors: {
        mistake: "local x = nil + 1",
        no_text: "error({})",
        huge_string: '("x"):rep(1 << 40)',
        doubling: 'local s = "x" while true do s = s .. s end',
        huge_table: "kept = kept or {} for i = 1, 50000 do kept[#kept + 1] = {} end",
        leak: 'kept = kept or {} kept[#kept + 1] = ("x"):rep(1 << 10):rep(1 << 13)',
        recursion: "local function f() return 1 + f() end f()",
        c_recursion: "local t = setmetatable({}, {}) getmetatable(t).__index = function(_, k) return t[k] end local _ = t.x",
        yielding: "coroutine.yield()",
        large_memory: 'self.memory.text = ("x"):rep(5000)',
        cyclic_memory: "self.memory.me = self.memory",
        function_in_memory: "self.memory.f = print",
        own_energy: "self.energy = 1e9",
    },
    security_violations: {
        file: 'io.open("notes.txt", "w")',
        process: 'os.execute("true")',
        caught: "pcall(function() return os.time() end)",
        module: 'require("os")',
        bytecode: 'load("\\27Lua")',
        dump: "string.dump(print)",
        dump_method: '("").dump(print)',
        debugger: "debug.sethook()",
        collector: 'collectgarbage("stop")',
        finalizer: `setmetatable({}, { __gc = function() ${LOOP} end })`,
        library: "string.rep = nil",
        raw_library: 'rawset(math, "floor", print)',
        builtin: "_G.pairs = nil",
        string_metatable: 'getmetatable("").__index = {}',
        self_metatable: "setmetatable(self, nil)",
        address: '("%-20p"):format({})',
    },
};

/** It fails if it misses a tick, or if what it shares has changed. */
const HONEST = creature("Honest", `
    assert(not self.memory.age or self.memory.age == self.age - 1, "it lost a tick")
    assert(("ab"):rep(2) == "abab" and math.floor(1.5) == 1 and kept == nil)
    self.memory.age = self.age
    self:wander()`, { kind: "herbivore" });

for (const [counter, acts] of Object.entries(HOSTILE))
    test(`hostile_creatures_are_destroyed_under_${counter}_and_honest_ones_lose_nothing`, async () => {
        const alone = await tryCodes([HONEST], { ticks: 60 });
        const result = await tryCodes([HONEST, ...Object.entries(acts).map(([name, act]) => creature(name, act))], { ticks: 60 });
        assert.deepEqual([result.Honest, alone.Honest.population], [alone.Honest, 20]);
        const outcomeOf = ({ population, barred, counters, last_failure }) => [population, barred, FAILURES.filter((each) => counters[each]), last_failure?.match(/\.lua:(\d+): ./)?.[1]];
        // What is wrong with a memory is found after the turn, and gets the line of `act`.
        const wanted = (name) => [0, true, [counter], name.endsWith("memory") ? "2" : "3"];
        for (const name of Object.keys(acts)) assert.deepEqual(outcomeOf(result[name]), wanted(name), `${name}: ${result[name].last_failure}`);
    });

test("rare_mistake_costs_only_the_creature_that_made_it", async () => {
    const act = 'assert(not self.memory.age or self.memory.age == self.age - 1) self.memory.age = self.age assert(self.id ~= 7 or self.age < 255, "oops")';
    const { Clumsy } = await tryCodes([creature("Clumsy", act)]);
    assert.deepEqual([Clumsy.population, Clumsy.counters.errors, Clumsy.barred], [39, 1, false]);
});

test("species_beyond_its_share_takes_turns_and_each_creature_gets_them", async () => {
    const { Slow, printed } = await tryCodes([creature("Slow", 'for i = 1, 450000 do end print("turn")')], { ticks: 16 });
    const turns = printed.match(/Slow \d+/g);
    assert.deepEqual([Slow.population, turns.length, new Set(turns.slice(0, 40)).size], [40, 80, 40]);
});

test("worker_that_is_taken_over_is_stopped_by_the_kernel_or_the_engine", async () => {
    const folder = scratch();
    copyFileSync(built("vivarium"), `${folder}/vivarium`);
    copyFileSync(built("tests/vivarium/escaping_worker"), `${folder}/vivarium-worker`);
    const cases = {
        open: /forbidden system call/, socket: /forbidden system call/, fork: /forbidden system call/, stderr: /forbidden system call/,
        sleep: /does not answer/, spin: /does not answer/, flood: /sent too much/, nonsense: /nonsense/,
    };
    const files = Object.keys(cases).map((name) => fileOf(`--${name} ${folder}/escaped\n${creature(name, "")}`));
    const result = await tryFiles([fileOf(HONEST), ...files], { ticks: 40, program: `${folder}/vivarium` });
    for (const [name, reason] of Object.entries(cases)) {
        assert.match(result[name].last_failure, reason);
        assert.equal(result[name].counters[/answer/.test(reason) ? "timeouts" : "security_violations"], 40, name);
    }
    assert.deepEqual([result.Honest.population, existsSync(`${folder}/escaped`)], [20, false]);
});

const workersOf = ({ child: { pid } }) => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ").map(Number);

test("stopped_process_loaded_machine_and_killed_worker_destroy_no_honest_creature", async (t) => {
    const world = await startWorld(t, { files: [HONEST, creature("Thinker", "for i = 1, 490000 do end")].map((code) => fileOf(code)) });
    const goesOn = async (ticks) => {
        const { tick } = await world.state();
        return world.reaches((state) => state.tick > tick + ticks);
    };
    await goesOn(2);
    for (const worker of workersOf(world)) assert.match(readFileSync(`/proc/${worker}/status`, "utf8"), /^Seccomp:\s+2$/m);
    const processes = [world.child.pid, ...workersOf(world)];
    for (const id of processes) process.kill(id, "SIGSTOP");
    await pause(10_000);
    for (const id of processes) process.kill(id, "SIGCONT");
    await goesOn(2);
    // The game continues these itself.
    for (const id of workersOf(world)) process.kill(id, "SIGSTOP");
    await goesOn(2);
    const hogs = Array.from({ length: 4 * availableParallelism() }, () => spawn("sh", ["-c", "while :; do :; done"]));
    await goesOn(20).finally(() => hogs.forEach((hog) => hog.kill()));
    process.kill(workersOf(world)[1], "SIGKILL");
    const { species } = await goesOn(5);
    assert.deepEqual(species.map(({ population, last_failure }) => [population, last_failure]), [[20, ""], [40, ""]]);
});
