import assert from "node:assert/strict";
import { test } from "node:test";
import { ok } from "../support/http.js";
import { HOUR, MINUTE, startServer } from "../support/server.js";
import { recorded, REGISTER, replay, resultOf, send } from "./soap.js";

const atTick = (tick) => (body) => body.replaceAll(">1200<", `>${tick}<`);
const report = async (server, change) => resultOf(await send(server, "ReportPopulation", change));

test("recorded_requests_get_the_recorded_replies_and_fill_the_totals", async (t) => {
    const server = await startServer(t);
    assert.equal(await replay(server, "ValidatePeer"), recorded("ValidatePeer.response.xml"));
    assert.equal(await replay(server, REGISTER), recorded(`${REGISTER}-alone.response.xml`));
    assert.equal(await replay(server, "ReportPopulation"), recorded("ReportPopulation.response.xml"));
    assert.equal(await server.count("channel=EcoSystem&version=2.0"), 1);
    assert.deepEqual(await server.totals("channel=ecosystem&version=2.0"), { Mossback: 41, "Fern & Co": 180 });

    await server.advance(6 * MINUTE);
    const { counters } = (await ok(server.get("/api/v1/population/history"))).series[0].points.at(-1);
    assert.deepEqual(Object.entries(counters).filter(([, count]) => count), [
        ["births", 29], ["starved", 2], ["killed", 10], ["old_age", 4], ["teleported_in", 1], ["teleported_out", 1],
    ]);
});

test("list_holds_the_contacts_on_port_50000_with_their_leases", async (t) => {
    const server = await startServer(t, { at: Date.parse("2026-01-05T11:56:00Z") });
    const same = { version: "2.0.50727.2", channel: "ecosystem" };
    await ok(server.register(1, { ...same, from: "198.51.100.4" }));
    await server.advance(3 * MINUTE);
    await ok(server.register(2, { ...same, from: "203.0.113.9" }));
    assert.equal(await replay(server, REGISTER, "192.0.2.1"), recorded(`${REGISTER}.response.xml`));
    await ok(server.register(3, { ...same, port: 1 }));
    const reply = await replay(server, REGISTER, "192.0.2.1");
    assert.deepEqual(reply.match(/(?<=<IPAddress>|<count>)[^<]*/g).sort(), ["198.51.100.4", "203.0.113.9", "4"]);
});

test("refused_registration_uses_its_own_result", async (t) => {
    const server = await startServer(t, { settings: { "peers.max_per_address": 1 } });
    assert.equal(resultOf(await send(server, REGISTER, (body) => body.replace(/<version>.*<\/version>/, ""))), "GlobalFailure");
    await ok(server.register(1, { from: "127.0.0.1", port: 1 }));
    assert.equal(resultOf(await send(server, REGISTER)), "Failure");
});

test("report_stops_a_world_only_for_the_protocols_own_causes", async (t) => {
    const server = await startServer(t);
    assert.equal(await report(server, (body) => body.replace(">180<", ">3000000<")), "2");
    assert.equal(await report(server), "0");
    assert.deepEqual([await server.totals("channel=default"), await server.totals("version=2.0")], [{ Mossback: 41, "Fern & Co": 180 }, {}]);
    await send(server, REGISTER);
    assert.equal(await report(server), "0", "the same again, though registered since");
    assert.equal(await report(server, (body) => atTick(1300)(body).replace(">41<", ">1<")), "0", "too soon");
    assert.equal((await server.totals()).Mossback, 41);
    await server.advance(6 * MINUTE);
    assert.equal(await report(server, atTick(1100)), "4");

    await server.stall(48 * HOUR - 6 * MINUTE);
    assert.equal(await report(server, (body) => atTick(1400)(body).replace("<Population>41</Population>", "").replace("Fern &amp; Co", "MOSSBACK")), "0");
    assert.deepEqual(await server.totals(), { Mossback: 180 });
    await server.stall(49 * HOUR);
    assert.equal(await report(server, atTick(1500)), "3");
    await server.restart({ settings: { "terrarium.result_names": "yes" } });
    assert.equal(await report(server, atTick(1500)), "NodeTimedOut");
});

test("paths_ignore_case_and_may_sit_under_a_root", async (t) => {
    const server = await startServer(t, { settings: { "terrarium.root": "Terrarium/" } });
    for (const path of ["/Discovery/DiscoveryDB.asmx", "/terrarium/discovery/DISCOVERYDB.asmx", "//discovery/discoverydb.asmx", "/Terrarium//discovery/discoverydb.asmx"])
        assert.equal(resultOf(await send(server, "ValidatePeer", undefined, { path, from: "203.0.113.9" })), "203.0.113.9");
});

test("broken_request_gets_a_fault_that_names_the_cause", async (t) => {
    const server = await startServer(t);
    const cases = [
        [(body) => body.slice(0, -5), /not valid XML/],
        [(body) => body.replace("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>'), /DTD/],
        [(body) => body.replaceAll("Envelope", "Letter"), /Envelope/],
        [(body) => body.replace("<ValidatePeer", "<Other"), /action.*Other/],
        [() => "", /not XML/],
    ];
    for (const [change, cause] of cases) {
        const reply = await send(server, "ValidatePeer", change);
        assert.equal(reply.status, 500);
        assert.match(reply.text.match(/<faultcode>soap:Client<\/faultcode><faultstring>(.*)<\/faultstring>/)[1], cause);
    }
});
