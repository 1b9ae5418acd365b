// Replies that would make the real Terrarium client lose its world or its peers, or restart for ever.
import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { idOf, MINUTE } from "../support/server.js";
import { cells, having, REGISTER, resultOf, send, startTerrarium } from "./soap.js";

/** The files that the client empties: each entry up to its first comma, in lower case. */
const removedFiles = async (server) => cells(await send(server, "GetBlacklistedSpecies"), "string").map((entry) => entry.split(",")[0].toLowerCase());
const report = async (server, n, values) => resultOf(await send(server, "ReportPopulation", having({ guid: idOf(n), ...values })));

test("whatever_gives_result_5_is_on_the_blacklist", async (t) => {
    const server = await startTerrarium(t);
    const admin = await adminOf(server);
    await ok(introduce(server, "Fern"));
    await ok(introduce(server, "Scripted", { code_name: "main.lua" }));
    await ok(introduce(server, "Impostor", { code_name: "Fern, Version=1.0.0.0" }));
    for (const name of ["Ghost", "Éclair", "Scripted", "Impostor", "ＷＩＤＥ"]) await admin.rule("deny_species", name);
    await admin.rule("deny_species", "Local", { scope: "channel:EcoSystem" });
    const files = await removedFiles(server);
    for (const [n, name] of ["GHOST", "éclair", "Scripted", "Impostor", "Wide", "Local"].entries()) {
        assert.equal(await report(server, n, { SpeciesName: name }), "5", name);
        assert.ok(files.includes(name.toLowerCase()), name);
    }
    assert.ok(!files.includes("fern"));
    assert.equal(await report(server, 10, { SpeciesName: "Ｇhost" }), "0", "no entry would remove this spelling");
    assert.equal(await report(server, 11, { SpeciesName: "Ghost", Population: 0 }), "0", "it is gone already");
    assert.deepEqual(await server.totals(), {});
});

test("report_that_comes_too_soon_is_dropped_whatever_its_tick", async (t) => {
    const server = await startTerrarium(t);
    assert.equal(await report(server, 1, { Population: 1 }), "0");
    assert.equal(await report(server, 1, { Population: 2 }), "0");
    assert.equal(await report(server, 1, { Population: 2, currentTick: 7, TickNumber: 7 }), "0");
    assert.equal((await server.totals()).Mossback, 1);
    await server.advance(3 * MINUTE);
    assert.equal(await report(server, 1, { Population: 2 }), "4");
});

test("failed_registration_has_no_table_of_peers", async (t) => {
    const server = await startTerrarium(t, { settings: { "limits.requests_per_minute": 2 } });
    await (await adminOf(server)).rule("deny_address", "198.51.100.1");
    const replies = [await send(server, REGISTER, undefined, { from: "198.51.100.1" })];
    for (let n = 0; n < 3; n++) replies.push(await send(server, REGISTER, having({ version: null }), { from: "198.51.100.2" }));
    assert.deepEqual(replies.map(resultOf), ["Failure", "GlobalFailure", "GlobalFailure", "Failure"]);
    for (const reply of replies) assert.doesNotMatch(reply.text, /<peers|"Peers"/);
    assert.match((await send(server, REGISTER, undefined, { from: "198.51.100.3" })).text, /<peers>.*"Peers"/);
});

test("watson_report_of_a_players_bug_is_among_the_bugs", async (t) => {
    const server = await startTerrarium(t);
    const admin = await adminOf(server);
    await ok(send(server, "ReportError", having({ LogType: "userbug", UserComment: "Plants float\nNear the edge.", ErrorLog: "" })));
    const [{ title, description, email, version }] = (await admin.get("bugs")).bugs;
    assert.deepEqual([title, description, email, version], ["Plants float", "Plants float\nNear the edge.", "player@example.org", "2.0.50727.2"]);
    assert.deepEqual((await admin.get("crashes")).crashes, []);
});
