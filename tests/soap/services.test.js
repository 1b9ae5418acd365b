import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { DAY, HOUR, idOf, MINUTE, muster } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { cells, having, recorded, REGISTER, replay, resultOf, send, startTerrarium, VERSION } from "./soap.js";

const add = async (server, values, from) => resultOf(await send(server, "Add", having(values), { from }));
const listed = async (server, operation, values = {}) => cells(await send(server, operation, having(values)), "Name");
const peer = (n, values) => [having({ guid: idOf(n), ...values }), { from: `198.51.100.${n}` }];
async function report(server, n, tick, values) {
    const [change, options] = peer(n, values);
    return resultOf(await send(server, "ReportPopulation", (body) => change(body.replaceAll(">1200<", `>${tick}<`)), options));
}

test("recorded_requests_of_every_other_operation_get_the_recorded_replies", async (t) => {
    const server = await startTerrarium(t);
    const admin = await adminOf(server);
    await ok(admin.call("PUT", "messages", { welcome: "Welcome", message_of_the_day: "Plants are winning" }));
    for (const n of [1, 2, 3]) await ok(server.register(n, { version: VERSION }));
    await replay(server, "ReportPopulation");
    const names = `Add GetAllSpecies GetExtinctSpecies GetSpeciesAssembly ReintroduceSpecies GetBlacklistedSpecies GetSpeciesList
        GrabLatestSpeciesData GetTopAnimals GetWelcomeMessage GetMessageOfTheDay GetNumPeers GetTotalNumPeers IsVersionDisabled
        RegisterUser ReportError ReportBug ReportUsage`.split(/\s+/);
    const withEmptyTags = (xml) => xml.replace(/<(\w+)([^<>]*)><\/\1>/g, "<$1$2 />");
    for (const name of names) assert.equal(withEmptyTags(await replay(server, name)), recorded(`${name}.response.xml`), name);
});

test("latest_version_is_the_newest_release_that_everybody_is_offered", async (t) => {
    const server = await startTerrarium(t, { realTime: true });
    const env = { MUSTER_TOKEN: await createToken(server, "admin") };
    const [game, keys] = [scratch(), `${scratch()}/keys`];
    writeFileSync(`${game}/run`, "", { mode: 0o755 });
    const run = async (words) => {
        const { status, stderr } = await muster([...words.split(" "), "--server", server.url], { env });
        assert.equal(status, 0, stderr);
    };
    await run(`keys init --keys ${keys}`);
    for (const version of [VERSION, "2.1 --rollout 50", "2.2 --track beta", "2.3-rc1"])
        await run(`release publish ${game} --platform windows-x86 --entry run --keys ${keys} --version ${version}`);
    assert.equal(await replay(server, "GetLatestVersion"), recorded("GetLatestVersion.response.xml"));
    await run("release rollout --version 2.1 --percent 100");
    assert.equal(resultOf(await send(server, "GetLatestVersion")), "2.1.0.0");
    await run("release withdraw --version 2.1");
    assert.equal(resultOf(await send(server, "GetLatestVersion")), VERSION);
});

test("creature_lives_dies_out_and_is_reintroduced_by_one_of_two_peers", async (t) => {
    const server = await startTerrarium(t);
    assert.equal(await add(server, {}), "Success");
    await ok(introduce(server, "Rival", { version: VERSION }));
    for (const n of [1, 2]) {
        await send(server, REGISTER, ...peer(n));
        assert.equal(await report(server, n, 10), "0");
    }
    await ok(server.report(3, { Rival: 60 }, { version: VERSION }));
    const top = await send(server, "GetTopAnimals");
    assert.deepEqual([cells(top, "Name"), cells(top, "Population")], [["Mossback", "Rival"], ["82", "60"]]);
    assert.deepEqual(cells(await send(server, "GrabLatestSpeciesData"), "BirthCount"), ["14"]);
    assert.equal(resultOf(await send(server, "ReintroduceSpecies")), undefined, "it lives");

    await server.advance(6 * MINUTE);
    await report(server, 1, 20, { Population: 0 });
    assert.deepEqual(await listed(server, "GetExtinctSpecies"), [], "it lives on the other peer");
    assert.deepEqual(cells(await send(server, "GrabLatestSpeciesData"), "BirthCount"), ["7"]);
    await report(server, 2, 20, { Population: 0 });
    await server.advance(6 * MINUTE);
    assert.deepEqual(await listed(server, "GetExtinctSpecies"), ["Mossback"]);
    assert.deepEqual(await listed(server, "GetTopAnimals"), ["Rival"]);

    const replies = await Promise.all([1, 2].map((n) => send(server, "ReintroduceSpecies", having({ peerGuid: idOf(n) }))));
    assert.deepEqual(replies.map(resultOf).filter(Boolean), [Buffer.from(Array.from({ length: 256 }, (_, i) => i)).toString("base64")]);
    await server.restart();
    assert.deepEqual(await listed(server, "GetExtinctSpecies"), []);
    const all = await send(server, "GetAllSpecies");
    assert.deepEqual(cells(all, "LastReintroduction"), ["2026-01-05T12:12:00+00:00"]);
    assert.doesNotMatch(all.text, /example\.org|00000000-/, "neither an e-mail address nor a peer's id");

    await server.advance(HOUR);
    assert.deepEqual(await listed(server, "GetExtinctSpecies", { filter: "" }), ["Mossback", "Rival"], "nobody reported it");
    await server.stall(5 * DAY);
    assert.deepEqual([await listed(server, "GetAllSpecies", { filter: "" }), await listed(server, "GetAllSpecies")], [[], ["Mossback", "Rival"]]);
    assert.deepEqual(await listed(server, "GetAllSpecies", { version: "2.0.50728.2" }), []);
});

test("soap_peer_and_rest_peer_meet_and_their_reports_add_up", async (t) => {
    const server = await startTerrarium(t);
    await send(server, REGISTER, ...peer(1));
    const lease = await ok(server.register(2, { version: "2.0.50727", from: "203.0.113.9" }));
    assert.deepEqual([lease.count, lease.contacts], [2, [{ address: "198.51.100.1", port: 50000 }]]);
    assert.deepEqual(cells(await send(server, REGISTER, ...peer(1)), "IPAddress"), ["203.0.113.9"]);
    await report(server, 1, 10);
    await ok(server.report(2, { mossback: 9 }, { version: "2.0.50727" }));
    assert.deepEqual(await server.totals(`channel=EcoSystem&version=${VERSION}`), { Mossback: 50, "Fern & Co": 180 });
});

test("refused_species_gets_the_result_for_its_cause", async (t) => {
    const server = await startTerrarium(t, { settings: { "species.max_per_day": 2, "species.max_count": 3 } });
    const admin = await adminOf(server);
    await admin.rule("deny_words", "slug, snail");
    await admin.rule("deny_version", "2.1");
    for (const [values, result] of [
        [{ author: null }, "VersionIncompatible"],
        [{ type: "Fungus" }, "VersionIncompatible"],
        [{ assemblyCode: "not base64!" }, "VersionIncompatible"],
        [{ version: "2.1.0.0" }, "VersionIncompatible"],
        [{ name: "BigＳＬＵＧ" }, "PoliCheckSpeciesNameFailure"],
        [{ author: "Snail" }, "PoliCheckAuthorNameFailure"],
        [{ email: "slug@example.org" }, "PoliCheckEmailFailure"],
        [{ email: "", author: "" }, "Success"],
        [{ name: " MOSSBACK" }, "AlreadyExists"],
        [{ name: "Second" }, "FiveMinuteThrottle"],
    ])
        assert.equal(await add(server, values), result, JSON.stringify(values));
    await server.restart({ down: 5 * MINUTE });
    assert.equal(await add(server, { name: "Second" }), "Success");
    await server.stall(23 * HOUR);
    assert.equal(await add(server, { name: "Third" }), "TwentyFourHourThrottle");
    await server.stall(HOUR);
    assert.equal(await add(server, { name: "Third" }), "Success");
    assert.equal(await add(server, { name: "Fourth" }, "192.0.2.1"), "ServerDown");
});

test("blacklisted_species_and_disabled_version_use_the_protocols_own_results", async (t) => {
    const server = await startTerrarium(t);
    const admin = await adminOf(server);
    await add(server, {});
    await admin.rule("deny_species", "mossback");
    assert.equal(await report(server, 1, 10), "5");
    assert.deepEqual(await server.totals(), { "Fern & Co": 180 });
    assert.match(cells(await send(server, "GetBlacklistedSpecies"), "string").join(), /^Mossback, Version=1.0.0.0/);
    await server.advance(HOUR);
    assert.deepEqual(await listed(server, "GetAllSpecies"), []);
    for (const name of ["GetSpeciesAssembly", "ReintroduceSpecies"]) assert.equal(resultOf(await send(server, name)), undefined);

    await admin.rule("deny_version", VERSION, { reason: "this build" });
    await admin.rule("deny_version", "2.0.50727", { reason: "this line" });
    const ask = async (version) => cells(await send(server, "IsVersionDisabled", having({ version })), "(?:IsVersionDisabledResult|errorMessage)");
    assert.deepEqual([await ask(VERSION), await ask("2.0.50727.3"), await ask("2.0.5072.2")], [["true", "this build"], ["true", "this line"], ["false", ""]]);
    assert.equal(resultOf(await send(server, REGISTER)), "GlobalFailure");
});

test("report_beyond_terrariums_limits_is_dropped_without_stopping_the_world", async (t) => {
    const server = await startTerrarium(t);
    assert.equal(await report(server, 1, 10, { SpeciesName: "One", Population: 171 }), "2", "342 of one species");
    assert.equal(await report(server, 1, 10, { Population: 301 }), "2", "602 in all");
    assert.deepEqual(await server.totals(), {});
    assert.equal(await report(server, 1, 10, { Population: 300 }), "0");
});

test("top_has_three_unless_told_and_leaves_out_security_violations", async (t) => {
    const server = await startTerrarium(t);
    for (const name of "ABCDE") await ok(introduce(server, name, { version: VERSION, kind: "herbivore" }));
    await ok(introduce(server, "Other", { version: VERSION, kind: "Fungus" }));
    await ok(server.report(1, { A: 1, B: 2, C: 3, D: 4, E: [5, { security_violations: 1 }], Other: 9 }));
    assert.deepEqual(await listed(server, "GetTopAnimals"), ["D", "C", "B"]);
    assert.deepEqual(await listed(server, "GetTopAnimals", { num: 9 }), ["D", "C", "B", "A"]);
    assert.deepEqual(await listed(server, "GetTopAnimals", { tat: "Plant" }), []);
    assert.deepEqual(cells(await send(server, "GetAllSpecies"), "Type"), Array(5).fill("Herbivore"));
});

test("wsdl_has_the_public_address_and_follows_the_settings", async (t) => {
    const settings = { "server.public_url": "https://example.org/games", "terrarium.result_names": "yes" };
    const server = await startTerrarium(t, { settings });
    const { text, headers } = await server.get("/TERRARIUM/Reporting/ReportPopulation.asmx?WSDL");
    assert.equal(headers["content-type"], "text/xml; charset=utf-8");
    assert.match(text, /<soap12:address location="https:\/\/example.org\/games\/Terrarium\/reporting\/reportpopulation.asmx"/);
    assert.deepEqual(text.match(/name="ReportPopulationResult"[^>]*/g), ['name="ReportPopulationResult" type="tns:ReturnCode"/']);
});

test("soap_12_gets_a_fault_in_its_own_form", async (t) => {
    const server = await startTerrarium(t);
    const to12 = (body) => body.replace("http://schemas.xmlsoap.org/soap/envelope/", "http://www.w3.org/2003/05/soap-envelope");
    const headers = { "Content-Type": "application/soap+xml", SOAPAction: "" };
    const reply = await send(server, "GetTopAnimals", (body) => to12(having({ tat: "Fungus" })(body)), { headers });
    assert.deepEqual([reply.status, reply.headers["content-type"]], [500, "application/soap+xml; charset=utf-8"]);
    assert.match(reply.text, /soap:Sender.*tat must be Carnivore, Herbivore or Plant/);
    assert.match((await send(server, "GetSpeciesList", (body) => body.replace("GetSpeciesList", "ChartService"), { headers })).text, /ChartService is unknown/);
});

test("denied_address_gets_each_operations_own_result", async (t) => {
    const server = await startTerrarium(t);
    await (await adminOf(server)).rule("deny_address", "198.51.100.1");
    const results = [resultOf(await send(server, REGISTER, ...peer(1))), await report(server, 1, 10), await add(server, {}, "198.51.100.1")];
    assert.deepEqual([results, await listed(server, "GetAllSpecies")], [["Failure", "2", "ServerDown"], []]);
    assert.match((await send(server, "ValidatePeer", ...peer(1))).text, /<faultstring>this address is denied/);
});

test("address_over_the_request_limit_gets_each_operations_own_result", async (t) => {
    const server = await startTerrarium(t, { settings: { "limits.requests_per_minute": 1 } });
    await ok(server.get("/api/v1/peers/count", { from: "198.51.100.1" }));
    const results = [resultOf(await send(server, REGISTER, ...peer(1))), await report(server, 1, 10), await add(server, {}, "198.51.100.1")];
    assert.deepEqual([results, await server.count()], [["Failure", "2", "ServerDown"], 0]);
    for (const name of ["ValidatePeer", "GetNumPeers", "GetSpeciesAssembly"]) {
        const reply = await send(server, name, ...peer(1));
        assert.equal(reply.status, 429, name);
        assert.match(reply.text, /<faultstring>.*limits\.requests_per_minute/);
    }
});
