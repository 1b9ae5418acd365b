// A world alone: its save, and who may drive its page.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { built, scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";
import { creature, fileOf, startWorld } from "./worlds.js";

const COUNTER = creature("Counter", "self.memory.ticks = (self.memory.ticks or 0) + 1 assert(self.memory.ticks == self.age - 249)");

test("world_goes_on_from_its_last_save_after_a_kill", async (t) => {
    const options = { data: scratch(), files: [fileOf(COUNTER)] };
    const first = await startWorld(t, options);
    await first.reaches(() => existsSync(`${first.data}/world.json`) && first.save().tick > 0);
    await first.kill();
    const { tick, seed } = first.save();
    const second = await startWorld(t, { ...options, speed: 0 });
    const state = await second.state();
    assert.deepEqual([state.tick, state.seed, (await second.call("state?creature=1")).chosen.memory], [tick, seed, `{ ticks = ${tick} }`]);
    await second.call("speed", { speed: 10 });
    assert.equal((await second.reaches((later) => later.tick > tick + 5)).of.Counter.population, 40);
});

test("damaged_save_is_kept_and_the_game_goes_on_with_what_is_sound", async (t) => {
    const first = await startWorld(t, { files: [fileOf(COUNTER), fileOf(creature("Other", ""))], speed: 0 });
    await first.reaches(({ creatures }) => creatures.length === 80);
    await first.stop();
    const changed = (change) => {
        const save = first.save();
        change(save, save.creatures);
        return JSON.stringify(save);
    };
    const bytes = (text) => Buffer.from(text, "latin1").toString("base64");
    for (const [text, populations] of [
        [changed((_, [a, b, c, d, e]) => ((a.x = 1e6), (b.body.energy = 1e5), (c.body.memory = bytes("\x06".repeat(99))), (d.species = 63), (e.body.age = 3))), [35, 40]],
        [changed((_, list) => list.push(...list)), [40, 40]],
        [changed(({ species }) => (species[0].code = bytes("while true do end"))), [40]],
        [changed(({ species }) => (species[1].code = species[0].code)), [40]],
        [changed((save) => (save.format = "one")), null],
        [changed(() => {}).slice(0, 900), null],
        ["[".repeat(100_000), null],
        ["", null],
    ]) {
        const data = scratch();
        writeFileSync(`${data}/world.json`, text);
        const world = await startWorld(t, { data });
        const { species, notices } = await world.reaches(({ tick }) => tick > 2);
        assert.match(notices[0].text, /kept as .*world\.damaged\.json/);
        assert.deepEqual(populations ? species.map(({ population }) => population) : species.length, populations ?? 7);
        assert.equal(readFileSync(`${data}/world.damaged.json`, "utf8"), text);
        await world.stop();
    }
});

test("each_damaged_save_gets_its_own_copy", async (t) => {
    const data = scratch();
    const copies = ["world.damaged.json", "world.damaged.2.json", "world.damaged.3.json"];
    for (const name of copies) {
        writeFileSync(`${data}/world.json`, name);
        const world = await startWorld(t, { data, speed: 0 });
        await world.notices(new RegExp(`kept as .*${name}`));
        await world.stop();
    }
    assert.deepEqual(copies.map((name) => readFileSync(`${data}/${name}`, "utf8")), copies);
});

test("save_of_a_newer_format_is_refused_and_left_alone", async () => {
    const [data, text] = [scratch(), '{"format": 2}'];
    writeFileSync(`${data}/world.json`, text);
    const { status, stderr } = await runProgram(built("vivarium"), ["--data", data, "--listen", "127.0.0.1:0"]);
    assert.match(stderr, /a newer Vivarium saved .*format 2/);
    assert.deepEqual([status, readdirSync(data), readFileSync(`${data}/world.json`, "utf8")], [1, ["world.json"], text]);
});

test("no_other_site_can_read_or_drive_the_page", async (t) => {
    const world = await startWorld(t, { speed: 0 });
    const { port } = new URL(world.url);
    for (const header of [`Host: game.example:${port}`, "Origin: http://game.example", "Origin: null", "Origin: http://127.0.0.1:1", "Sec-Fetch-Site: same-site"])
        for (const body of [undefined, { speed: 9 }]) assert.equal((await world.call(body ? "speed" : "state", body, [header])).status, 403, header);
    assert.equal((await fetch(`${world.url}/api/speed`, { method: "POST", body: '{"speed": 9}' })).status, 415);
    assert.match((await fetch(world.url)).headers.get("Content-Security-Policy"), /frame-ancestors 'none'/);
    assert.equal((await world.state()).speed, 0);
    assert.equal((await world.call("quit", {}, [`Origin: ${world.url}`])).status, 200);
    await world.ended;
});

test("start_that_cannot_work_names_its_cause", async (t) => {
    const { data, url } = await startWorld(t, { speed: 0 });
    for (const [words, cause] of [
        [["--data", data], /another Vivarium/],
        [["--data", scratch(), "--listen", "0.0.0.0:0"], /loopback/],
        [["--data", scratch(), "--listen", new URL(url).host], /in use/],
        [["--data", scratch(), "--speed", "fast"], /--speed/],
        [["--data", scratch(), "--introduce", fileOf("return {")], /creature\.lua:1: /],
    ]) {
        const { status, stderr } = await runProgram(built("vivarium"), words.includes("--listen") ? words : [...words, "--listen", "127.0.0.1:0"]);
        assert.notEqual(status, 0);
        assert.match(stderr, cause);
    }
});

test("game_without_its_worker_says_where_that_belongs", async () => {
    const program = `${scratch()}/vivarium`;
    copyFileSync(built("vivarium"), program);
    const { status, stderr } = await runProgram(program, ["try", fileOf(COUNTER)]);
    assert.deepEqual([status, stderr], [1, "vivarium: vivarium-worker is missing. It belongs beside vivarium\n"]);
});
