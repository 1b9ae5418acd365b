import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { assertProblem, ok } from "../support/http.js";
import { HOUR, MINUTE, startServer } from "../support/server.js";

const names = async (server, query = "") => (await ok(server.get(`/api/v1/species?${query}`))).species.map(({ name }) => name);
const reintroduce = (server, name) => server.post(`/api/v1/species/${name}/reintroduce`);

test("species_is_shared_whole_and_only_an_admin_sees_the_email_address", async (t) => {
    const server = await startServer(t);
    const admin = await adminOf(server);
    const reply = await introduce(server, "Moss/back", { email: "wren@example.org", code: "AAEC\r\n_w" });
    const species = {
        name: "Moss/back", kind: "Herbivore", author: "Wren", version: "1.4.0", code_name: null, code_size: 4, population: 0, peers: 0,
        extinct: false, added_at: "2026-01-05T12:00:00Z", extinct_at: null, reintroduced_at: null,
    };
    assert.deepEqual([reply.status, reply.json], [201, species]);
    assert.deepEqual(await ok(server.get("/api/v1/species/MOSS%2Fback")), species);
    const code = await server.get("/api/v1/species/Moss%2Fback/code");
    assert.deepEqual([[...code.bytes], code.headers["content-type"]], [[0, 1, 2, 255], "application/octet-stream"]);
    assert.deepEqual((await admin.get("species")).species, [{ ...species, blacklisted: false, email: "wren@example.org" }]);

    await ok(introduce(server, "Fern", { kind: "Plant", author: "Ash", version: "2.0" }));
    assert.deepEqual(await Promise.all(["", "kind=plant", "author=WREN", "version=1.4.7", "limit=1&cursor=1"].map((query) => names(server, query))), [
        ["Fern", "Moss/back"], ["Fern"], ["Moss/back"], ["Moss/back"], ["Moss/back"],
    ]);
});

test("refused_species_leaves_nothing_and_deleting_one_makes_room", async (t) => {
    const server = await startServer(t, { settings: { "species.max_storage": "3K" } });
    const admin = await adminOf(server);
    const code = Buffer.alloc(2000).toString("base64");
    assertProblem(await introduce(server, "A", { code: "" }), 400, "invalid_field", { field: "code" });
    assertProblem(await introduce(server, "A", { code: "no base64!" }), 400, "invalid_field", { field: "code" });
    assertProblem(await introduce(server, "A", { email: "a\nb" }), 400, "invalid_field", { field: "email" });
    const rivals = await Promise.all([introduce(server, "A", { code }), introduce(server, "a", { code })]);
    assert.deepEqual(rivals.map((reply) => reply.json.code ?? reply.status).sort(), [201, "name_taken"]);
    assertProblem(await introduce(server, "B", { code }), 503, "unavailable", { detail: /species.max_storage/ });
    await ok(admin.call("DELETE", "species/A"));
    await ok(introduce(server, "B", { code, from: "2001:db8::1" }));
    assertProblem(await introduce(server, "C", { from: "2001:db8::2" }), 429, "too_soon");
    assert.deepEqual(await names(server), ["B"]);
});

test("servers_own_downtime_makes_nothing_extinct", async (t) => {
    const server = await startServer(t);
    for (const name of ["Fern", "Dodo"]) await ok(introduce(server, name));
    await ok(server.report(1, { Fern: 1, Dodo: 1 }));
    await server.advance(6 * MINUTE);
    await ok(server.report(1, { Fern: 1 }));
    await server.advance(6 * MINUTE);
    await server.restart({ down: 5 * HOUR });
    await server.advance(6 * MINUTE);
    assert.deepEqual(await names(server, "extinct=true"), ["Dodo"]);
    assert.equal((await ok(server.get("/api/v1/species/Dodo"))).extinct_at, "2026-01-05T12:06:00Z");
    assertProblem(await reintroduce(server, "Fern"), 409, "already_exists");
    assertProblem(await reintroduce(server, "Nobody"), 404, "not_found");

    await server.advance(12 * MINUTE);
    const replies = await Promise.all(Array.from({ length: 12 }, () => reintroduce(server, "Fern")));
    assert.deepEqual(replies.map((reply) => reply.json.code).sort(), ["AAEC/w==", ...Array(11).fill("already_exists")]);
});

test("one_address_gets_a_share_of_the_catalogue_and_leaves_the_rest_to_others", async (t) => {
    const unhurried = { "species.min_gap": "0s", "species.max_per_day": 0 };
    for (const [setting, limit, share] of [["species.max_count", 90, 10], ["species.max_storage", "90K", 5]]) {
        const server = await startServer(t, { settings: { ...unhurried, [setting]: limit } });
        const add = (name, from) => introduce(server, name, { from, code: Buffer.alloc(2000).toString("base64") });
        for (let n = 1; n <= share; n++) await ok(add(`Weed ${n}`, `2001:db8:0:${n}::1`));
        assertProblem(await add("Weed", "2001:db8::ff"), 429, "rate_limited", { detail: new RegExp(setting) });
        await ok(add("Fern", "192.0.2.1"));
        assert.equal((await names(server)).length, share + 1);
        await (await adminOf(server)).rule("max_peers", 64, { scope: "address:2001:db8::/48" });
        await ok(add("Weed", "2001:db8::ff"));
    }
});

test("rule_for_a_shared_address_raises_its_rate_of_new_species", async (t) => {
    const server = await startServer(t, { settings: { "species.max_per_day": 2 } });
    const admin = await adminOf(server);
    await admin.rule("max_peers", 96, { scope: "address:203.0.113.0/24" });
    const add = (name) => introduce(server, name, { from: "203.0.113.9" });
    for (const [batch, code, detail] of [["ABC", "too_soon", /3 species.*species\.min_gap/], ["DEF", "rate_limited", /6 species.*species\.max_per_day/]]) {
        for (const name of batch) await ok(add(name));
        assertProblem(await add("Z"), 429, code, { detail });
        await server.stall(5 * MINUTE);
    }
    assert.match(JSON.stringify(await admin.get("limits")), /203\.0\.113\.9.*species\.max_per_day/);
});

test("one_address_cannot_take_every_extinct_species", async (t) => {
    const server = await startServer(t, { settings: { "species.max_per_day": 2 } });
    for (const name of "ABC") await ok(introduce(server, name));
    await server.stall(HOUR);
    const take = (name, from = "203.0.113.9") => server.post(`/api/v1/species/${name}/reintroduce`, undefined, { from });
    const race = await Promise.all([take("A"), take("A"), take("A")]);
    assert.deepEqual(race.map(({ status }) => status).sort(), [200, 409, 409]);
    await ok(take("B"));
    assertProblem(await take("C"), 429, "rate_limited", { detail: /species\.max_per_day/ });
    assert.deepEqual(await names(server, "extinct=true"), ["C"]);
    await ok(take("C", "203.0.113.10"));
    await server.stall(24 * HOUR);
    await ok(take("C"));
});
