// The blacklist as a Terrarium client gets it. Result 5 tells the client to remove what is listed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { cells, having, resultOf, send, startTerrarium } from "../soap/soap.js";
import { ok } from "../support/http.js";
import { idOf } from "../support/server.js";

const listed = async (server) => cells(await send(server, "GetBlacklistedSpecies"), "string");
const report = async (server, n, SpeciesName) => resultOf(await send(server, "ReportPopulation", having({ guid: idOf(n), SpeciesName, Population: 1 })));

test("name_that_lower_case_does_not_fold_is_removed_as_each_rule_spells_it", async (t) => {
    const server = await startTerrarium(t);
    const admin = await adminOf(server);
    await ok(introduce(server, "Großmaul", { code_name: "Großmaul, Version=1.0.0.0" }));
    for (const name of ["Großmaul", "Weißdorn"]) await admin.rule("deny_species", name);
    await admin.rule("deny_species", undefined, { scope: "species:Süßgras" });
    await admin.rule("deny_species", "Ｗeißdorn", { scope: "channel:other" });
    await admin.rule("deny_species", "Süßgras", { reason: "again" });

    const files = (await listed(server)).map((entry) => entry.split(",")[0].toLowerCase());
    for (const [n, name] of ["Großmaul", "WEIßDORN", "Weissdorn", "Süßgras"].entries()) {
        assert.equal(await report(server, n, name), "5", name);
        assert.ok(files.includes(name.toLowerCase()), name);
    }
    assert.ok(files.includes("ｗeißdorn"));
    assert.equal(files.filter((file) => file === "süßgras").length, 1);
    assert.equal(await report(server, 9, "Ｓüßgras"), "0", "no entry would remove this spelling");
    assert.deepEqual(await server.totals(), {});
});

test("name_with_a_comma_counts_until_it_is_blacklisted_and_is_never_listed", async (t) => {
    const server = await startTerrarium(t);
    assert.equal(await report(server, 1, "Fern, the große"), "0");
    assert.deepEqual(await server.totals(), { "Fern, the große": 2 }, "the recorded call has two rows");
    await (await adminOf(server)).rule("deny_species", "Fern, the große");
    assert.equal(await report(server, 2, "Fern, the große"), "0");
    assert.deepEqual([await listed(server), await server.totals()], [[], {}], "the client would remove Fern");
});
