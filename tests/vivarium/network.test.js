// Worlds with a server: the catalogue, teleports and reports.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { Running } from "../links/game.js";
import { SERVER_URL, addPlayer, startInternet, withNamespaces } from "../links/network.js";
import { PLATFORM, startStudio } from "../releases/studio.js";
import { adminOf } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { ROOT, SOAK, built, scratch } from "../support/places.js";
import { runProgram, startServer } from "../support/server.js";
import { SAMPLES, SETTINGS, creature, fetchJson, fileOf, startWorld } from "./worlds.js";

const startGameServer = (t, settings) => startServer(t, { realTime: true, settings: { ...SETTINGS, ...settings } });
const upload = (server, name, code) => ok(server.post("/api/v1/species", { name, kind: "Plant", author: "Wren", version: "1.0.0", code: btoa(code) }));

/** Sets the speed of paused worlds once each has the others as contacts, so that no creature ages while they wait. */
async function letMeet(worlds, speed) {
    for (const world of worlds) await world.reaches(({ network }) => network.contacts.length >= worlds.length - 1);
    for (const world of worlds) await world.call("speed", { speed });
}

/** It fails if its memory is not what it would be had it never left. */
const KEEPER = creature("Keeper", `
    local m = self.memory
    if self.age == 250 then m.kept = { 1 << 62, -0.1, "\\0\\255é", [2.5] = { [true] = false } } end
    local k = m.kept
    assert(k[1] == 1 << 62 and math.type(k[1]) == "integer" and k[2] == -0.1 and k[3] == "\\0\\255é" and k[2.5][true] == false)
    m.ticks = (m.ticks or 0) + 1
    assert(m.ticks == self.age - 249)`, { traits: "{ size = 100 }" });

test("species_spreads_through_nat_with_its_memory_and_the_portal_has_the_sums", withNamespaces, async (t) => {
    const internet = await startInternet(t, SETTINGS);
    const worlds = [];
    for (const [kind, files] of [["home", [fileOf(KEEPER)]], ["symmetric", []], ["open", SAMPLES.slice(1, 4)]])
        worlds.push(await startWorld(t, { server: SERVER_URL, host: await addPlayer(internet, kind), files, speed: 0 }));
    await letMeet(worlds, 25);
    for (const world of worlds) await world.reaches(({ of }) => of.Keeper?.population);
    const { tick, network } = await worlds[1].state();
    await worlds[1].reaches((state) => state.tick > tick + 3);
    assert.ok(network.contacts.some(({ path, received }) => path === "relayed" && received));
    for (const world of worlds) await world.call("speed", { speed: 0 });

    const portal = (path) => fetchJson(`${SERVER_URL}/api/v1/${path}`, { host: internet });
    const add = (sums, name, figures) => Object.entries(figures).forEach(([key, count]) => count && (sums[`${name} ${key}`] = (sums[`${name} ${key}`] ?? 0) + count));
    let [ours, theirs] = [];
    const agree = async () => {
        [ours, theirs] = [{}, {}];
        for (const world of worlds) for (const { name, population, counters } of (await world.state()).species) add(ours, name, { population, ...counters });
        for (const { name, population } of (await portal("population")).species) {
            add(theirs, name, { population });
            for (const point of (await portal(`population/history?species=${name}`)).series[0].points) add(theirs, name, point.counters);
        }
        return isDeepStrictEqual(ours, theirs);
    };
    await worlds[0].reaches(agree).catch((error) => assert.deepEqual(theirs, ours, error.message));
    assert.deepEqual([ours["Keeper population"], ours["Keeper errors"], ours["Keeper teleported_in"]], [40, undefined, ours["Keeper teleported_out"]]);
});

test("after_kills_no_teleported_creature_exists_twice", async (t) => {
    const server = await startGameServer(t);
    const options = [scratch(), scratch()].map((data) => ({ server: server.url, data, speed: 0 }));
    const worlds = [await startWorld(t, { ...options[0], files: [fileOf(KEEPER)] }), await startWorld(t, options[1])];
    for (let round = 0; round < (SOAK ? 40 : 6); round++) {
        const moved = ({ of }) => (of.Keeper?.counters.teleported_in ?? 0) + (of.Keeper?.counters.teleported_out ?? 0);
        const before = moved(await worlds[1].state());
        await letMeet(worlds, 60);
        await worlds[1].reaches((state) => moved(state) > before);
        await Promise.all(worlds.map((world) => world.kill()));
        const seeds = worlds.flatMap((world) => world.save().creatures.map(({ body }) => body.seed));
        assert.equal(new Set(seeds).size, seeds.length);
        for (const n of [0, 1]) worlds[n] = await startWorld(t, options[n]);
    }
    for (const world of worlds) assert.equal((await world.state()).of.Keeper.counters.errors, 0);
});

test("only_the_catalogues_code_with_a_state_that_it_could_reach_may_arrive", async (t) => {
    const server = await startGameServer(t);
    const [moss, broken] = [creature("Moss", ""), "while true do end"];
    for (const [name, code] of [["Moss", moss], ["Broken", broken], ["Alias", moss]]) await upload(server, name, code);
    const world = await startWorld(t, { server: server.url, speed: 0 });
    await world.reaches(({ network }) => network.handle);
    const body = { energy: 4000, health: 100, growth: 20, age: 20, rest: 0, generation: 1, heading: 0, seed: 5, memory: "BgA=" };
    const send = async (name, code, changes) => (await runProgram(built("tests/vivarium/sender"), [server.url, name, code, JSON.stringify({ ...body, ...changes })])).stdout.trim();
    for (const [name, code] of [["Moss", creature("Moss", "print(1)")], ["Unlisted", creature("Unlisted", "")], ["Broken", broken]])
        assert.equal(await send(name, code), "not delivered", name);
    assert.equal(await send("Moss", moss), "delivered");
    assert.equal(await send("Alias", moss), "not delivered");
    for (const changes of [{ energy: 4001 }, { health: 0 }, { growth: 21 }, { age: 4001 }, { heading: 16 }, { memory: "BgYA" }, { memory: btoa("\x06".repeat(5000)) }]) {
        const before = (await world.state()).notices.at(-1).number;
        assert.notEqual(await send("Moss", moss, changes), "delivered");
        await world.reaches(({ notices }) => notices.some(({ number, text }) => number > before && new RegExp(`cut off: .* ${Object.keys(changes)[0]}`).test(text)));
    }
    const { species } = await world.state();
    assert.deepEqual(species.map(({ name, population }) => [name, population]), [["Moss", 1]]);
    assert.deepEqual(world.save().creatures[0].body, body);
});

test("name_belongs_to_the_catalogue_which_also_revives_and_bans_species", async (t) => {
    const server = await startGameServer(t, { "species.min_gap": "1h" });
    const admin = await adminOf(server);
    await upload(server, "Moss", creature("Moss", ""));
    const world = await startWorld(t, { server: server.url, files: [creature("MOSS", "print(1)"), creature("Fern", "")].map((code) => fileOf(code)), speed: 5 });
    await world.notices(/MOSS cannot live here: its name belongs to other code/);
    await world.notices(/Fern stays in this world until/);
    await world.call("introduce", { code: creature("Draft", ""), trial: true });

    await world.reaches(async () => (await world.call("catalogue")).species[0].extinct);
    assert.equal((await world.call("reintroduce", {})).status, 400);
    assert.equal((await world.call("reintroduce", { name: "Moss" })).name, "Moss");
    await world.reaches(async () => isDeepStrictEqual(await server.totals(), { Fern: 40, Moss: 40 }));
    assert.match((await world.call("introduce", { code: creature("Moss", "print(2)") })).detail, /belongs to other code/);

    await admin.rule("deny_species", "moss");
    assert.deepEqual(Object.keys((await world.notices(/blacklisted Moss/)).of).sort(), ["Draft", "Fern"]);
});

test("species_whose_name_has_a_hashed_key_arrives_and_can_be_blacklisted", async (t) => {
    const server = await startGameServer(t);
    const name = "\ufdfa".repeat(20); // each folds into 18 characters
    const home = await startWorld(t, { server: server.url, files: [fileOf(creature(name, ""))], speed: 0 });
    const other = await startWorld(t, { server: server.url, speed: 0 });
    await letMeet([home, other], 25);
    await other.reaches(({ of, notices }) => (assert.ok(!notices.some(({ text }) => /cut off/.test(text))), of[name]?.population));
    await (await adminOf(server)).rule("deny_species", name);
    for (const world of [home, other]) assert.deepEqual((await world.notices(/blacklisted/)).species, []);
});

test("species_gets_founders_once_and_one_trial_lives_apart_from_it", async (t) => {
    const server = await startGameServer(t);
    const options = { server: server.url, data: scratch(), speed: 0 };
    let world = await startWorld(t, options);
    const [moss, changed] = [creature("Moss", ""), creature("Moss", "", { kind: "herbivore" })];
    const introduce = async (code, trial) => (await world.call("introduce", { code, trial })).released;
    const holds = (...wanted) => world.reaches(({ species }) => isDeepStrictEqual(species.map((each) => `${each.name} ${each.listing} ${each.population}`).sort(), wanted));
    assert.deepEqual([await introduce(moss, true), await introduce(moss), await introduce(moss)], [true, true, false]);
    await holds("Moss listed 40");
    assert.equal(await introduce(moss), false);
    for (const code of [creature("T0", ""), creature("T1", ""), moss, changed]) assert.equal(await introduce(code, true), true);
    await holds("Moss listed 40", "Moss trial 20");
    await world.stop();

    world = await startWorld(t, options);
    await holds("Moss listed 40", "Moss trial 20");
    assert.deepEqual([(await world.call("code?name=Moss")).code, (await world.call("code?trial=true")).code], [moss, changed]);
    await introduce(creature("Fern", ""));
    await world.reaches(async () => isDeepStrictEqual(await server.totals(), { Fern: 40, Moss: 40 }));
});

test("code_that_fails_at_once_does_not_use_up_its_name", async (t) => {
    const server = await startGameServer(t);
    const world = await startWorld(t, { server: server.url, files: [fileOf(creature("Filed", "return self.memory.a.b"))], speed: 0 });
    await world.notices(/Filed fails at once, so it is not sent to the catalogue.*lua:3: /);
    await world.reaches(({ of }) => of.Filed.listing === "absent");
    for (const [kind, act] of [["carnivore", "return self.memory.a.b"], ["herbivore", 'local plant = self:nearest("plant") return plant and plant.place.x']])
        assert.match((await world.call("introduce", { code: creature("Typed", act, { kind }) })).detail, /not introduced.*Typed\.lua:3: /);
    for (const name of ["Filed", "Typed"]) await world.call("introduce", { code: creature(name, "") });
    await world.reaches(({ of }) => of.Filed.listing === "listed" && of.Typed.listing === "listed");
});

test("server_that_is_down_or_is_not_muster_removes_no_species", async (t) => {
    const data = scratch();
    const alone = await startWorld(t, { data, files: [fileOf(creature("Moss", ""))], speed: 0 });
    await alone.reaches(({ of }) => of.Moss.population);
    await alone.stop();
    const wanted = { Moss: 40 };
    for (const status of [404, 403, 200, "down"]) {
        const stranger = createServer((_, reply) => reply.writeHead(status).end("<h1>Hello</h1>")).listen(0, "127.0.0.1");
        t.after(() => stranger.close());
        await once(stranger, "listening");
        const server = `http://127.0.0.1:${stranger.address().port}`;
        if (status === "down") stranger.on("connection", (socket) => socket.destroy());
        const world = await startWorld(t, { data, server, speed: 0 });
        await world.call("introduce", { code: creature(`Fern ${status}`, "") });
        wanted[`Fern ${status}`] = 40;
        for (const name in wanted) await world.notices(new RegExp(`${name} stays in this world until the catalogue takes it`));
        await world.reaches(({ species }) => isDeepStrictEqual(Object.fromEntries(species.map(({ name, population }) => [name, population])), wanted));
        await world.stop();
    }
    const server = await startGameServer(t);
    await (await adminOf(server)).rule("deny_species", "fern 403");
    const world = await startWorld(t, { data, server: server.url, speed: 0 });
    await world.notices(/blacklisted Fern 403/);
    await world.reaches(({ species }) => species.length === 4 && species.every(({ listing, population }) => listing === "listed" && population === 40));
});

test("world_under_the_launcher_shows_the_message_and_an_update_and_opens_the_browser", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.1");
    await (await adminOf(studio.server)).call("PUT", "messages", { message_of_the_day: "Frost tonight" });
    const tools = `${scratch()}/bin`;
    mkdirSync(tools);
    writeFileSync(`${tools}/xdg-open`, '#!/bin/sh\necho "opened $1"\n', { mode: 0o755 });
    const env = { MUSTER_LAUNCH_SERVER: studio.server.url, MUSTER_LAUNCH_VERSION: "1.0.3", MUSTER_LAUNCH_PLATFORM: PLATFORM, PATH: `${tools}:${process.env.PATH}` };
    const world = await startWorld(t, { env, speed: 0 });
    const { network } = await world.reaches((state) => state.network.update && state.network.message);
    assert.deepEqual([network.message, network.update.slice(0, 18), (await world.until(/^opened (.*)/))[1]], ["Frost tonight", "Version 1.1 is out", world.url]);
});

test("play_starts_a_server_and_three_worlds_that_meet", async (t) => {
    const data = scratch();
    const play = new Running(t, [`${ROOT}scripts/play`, dirname(built("muster")), data], { stopsBy: "SIGTERM" });
    const [, url] = await play.until(/^world 3: +(.*)/);
    for (let state; !state?.network.contacts.some(({ received }) => received); ) state = await fetchJson(`${url}/api/state?after=${state?.tick}`);
    await play.stop();
    assert.equal(JSON.parse(readFileSync(`${data}/world1/world.json`, "utf8")).species.length, SAMPLES.length);
});
