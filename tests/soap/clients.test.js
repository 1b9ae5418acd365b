// Other people's SOAP stacks call all 22 operations, in SOAP 1.1 and 1.2, and print what they read.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { select } from "../support/database.js";
import { ok } from "../support/http.js";
import { outside, ROOT, scratch, SOAK } from "../support/places.js";
import { MINUTE, runProgram } from "../support/server.js";
import { startTerrarium, VERSION } from "./soap.js";

const TRANSCRIPT = `ValidatePeer|127.0.0.1
RegisterUser|True
RegisterMyPeerGetCountAndPeerList|Success|2|192.168.1.20|12:45
GetNumPeers|2
GetTotalNumPeers|3
IsVersionDisabled|True|Too old
Add|Success
ReportPopulation|0
GetAllSpecies|Dodo|Herbivore|Wren|1|False|Grünling & Co|Plant|Ash|0|False
GetExtinctSpecies|Dodo|12:00
GetSpeciesAssembly|0102ff
ReintroduceSpecies|000102ff|True
GetBlacklistedSpecies|Weed, Version=2.0.0.0
GetSpeciesList|Dodo|0|Grünling & Co|41|2.0.50727
GrabLatestSpeciesData|41|5
GetTopAnimals|Grünling & Co|Ash|41
GetWelcomeMessage|Welcome to Terrarium!
GetMessageOfTheDay|Plants <are> winning
GetLatestVersion|1.0.0.0
ReportError
ReportBug
ReportUsage
`;

const SERVICES = [
    "discovery/discoverydb", "reporting/reportpopulation", "species/addspecies", "charts/chartservice",
    "messaging/messaging", "watson/watson", "bugreporting/bugservice", "reporting/usageservice",
];

async function run(program, args, options) {
    const { status, stdout, stderr } = await runProgram(program, args, options);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
}

async function assertClientPlays(t, program, script) {
    for (const binding of ["Soap", "Soap12"]) {
        const server = await startTerrarium(t);
        const admin = await adminOf(server);
        await ok(introduce(server, "Dodo", { version: VERSION }));
        await ok(introduce(server, "Weed", { version: VERSION, code_name: "Weed, Version=2.0.0.0" }));
        await admin.rule("deny_species", "Weed");
        await admin.rule("deny_version", "1", { reason: "Too old" });
        await ok(admin.call("PUT", "messages", { message_of_the_day: "Plants <are> winning" }));
        await server.advance(30 * MINUTE);
        await ok(server.register(1, { version: VERSION, from: "192.168.1.20" }));
        await ok(server.register(2, { version: VERSION, channel: "elsewhere" }));

        const env = { TZ: "Pacific/Auckland", PYTHONUTF8: "1" };
        assert.equal(await run(program, [script, `${server.url}/Terrarium`, binding], { env }), TRANSCRIPT);
        assert.equal((await admin.get("crashes")).crashes[0].title, "It <broke>");
        assert.equal((await admin.get("bugs")).bugs[0].title, "Teleporter sticks");
        assert.equal((await admin.get("usage")).usage[0].minutes, 60);
        assert.doesNotMatch(JSON.stringify(select(server, "SELECT * FROM feedback")), /private/);
    }
}

/** Builds the .NET client from each service's WSDL. */
async function buildClient(wsdlOf) {
    const cwd = scratch();
    const names = SERVICES.map((path) => path.split("/")[1]);
    for (const [i, name] of names.entries()) {
        writeFileSync(`${cwd}/${name}.wsdl`, await wsdlOf(name, SERVICES[i]));
        await run("wsdl", [`-n:${name}`, `-o:${name}.cs`, `${name}.wsdl`], { cwd });
    }
    const sources = [`${ROOT}tests/soap/DotNetClient.cs`, ...names.map((name) => `${name}.cs`)];
    await run("mcs", ["-r:System.Data", "-r:System.Web.Services", "-codepage:utf8", "-out:client.exe", ...sources], { cwd });
    return `${cwd}/client.exe`;
}

test("zeep_calls_every_operation_from_the_servers_own_wsdl", (t) =>
    assertClientPlays(t, "/usr/bin/python3", `${ROOT}tests/soap/zeep_client.py`));

const original = outside("terrarium/wsdl");
test("dotnet_client_from_terrariums_wsdl_calls_every_operation", { skip: original.skip }, async (t) => {
    // The files are a fork's, whose ReportPopulation returns a name where the original's returns a number.
    const client = await buildClient((name) => readFileSync(`${original.path}/${name}.wsdl`, "utf8").replace("tns:ReturnCode", "s:int"));
    await assertClientPlays(t, "mono", client);
});

test("dotnet_client_from_the_servers_own_wsdl_calls_every_operation", { skip: !SOAK && !original.skip && "only in a soak" }, async (t) => {
    const server = await startTerrarium(t);
    await assertClientPlays(t, "mono", await buildClient(async (_, path) => (await server.get(`/${path}.asmx?wsdl`)).text));
});
