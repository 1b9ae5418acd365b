import assert from "node:assert/strict";
import { test } from "node:test";
import { XMLParser } from "fast-xml-parser";
import { assertProblem, exchange, ok } from "../support/http.js";
import { MINUTE, SECOND, addressOf, idOf, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

const ID = "6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90";
const JSON_BODY = `{"id": "${ID}", "version": "1.4.0", "port": 50000, "channel": "Éte"}`;
const XML_BODY = `<any><id>${ID}</id><version>1.4.0</version><port>50000</port><channel>Éte</channel></any>`;
const typed = (type) => ({ headers: { "Content-Type": type } });
const utf16 = (text) => Buffer.from(text, "utf16le");
const fromXml = (reply) => Object.values(new XMLParser({ ignoreDeclaration: true, parseTagValue: false }).parse(reply.text, true))[0];

test("request_as_people_really_send_it_gives_the_same_lease", async (t) => {
    const server = await startServer(t);
    const { handle } = await ok(server.post("/api/v1/peers", JSON_BODY));
    const declared = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>\r\n${XML_BODY}`;
    const forms = [
        [`\ufeff\r\n ${JSON_BODY.replaceAll(", ", ",\r\n")}\r\n`, typed("application/x-www-form-urlencoded")],
        [JSON_BODY, { headers: { "Transfer-Encoding": "chunked", "Content-Type": "Application/JSON; charset=UTF-8" } }],
        [JSON_BODY.replace(ID, `{${ID.toUpperCase()}}`).replace("50000", "50000.0")],
        [JSON_BODY.replace("50000", '"50000", "location": null, "new": [{"x": 99999999999999999999999}]')],
        [utf16(`\ufeff${JSON_BODY}`)],
        [utf16(JSON_BODY), typed("application/json; charset=utf-16")],
        [utf16(JSON_BODY).swap16(), typed("application/json; charset=utf-16")],
        [utf16(`\r\n${JSON_BODY}`), typed('application/json;charset="UTF-16LE"')],
        [utf16(JSON_BODY).swap16(), typed("text/plain; charset=utf-16be")],
        [utf16(` ${XML_BODY}`).swap16(), typed("text/plain; charset=utf-16")],
        [JSON_BODY, typed("application/json; charset=utf-16")],
        [XML_BODY, typed("text/plain")],
        [`\ufeff\n${declared("utf-8")}`, typed("text/xml")],
        [declared("utf-16"), typed("application/xml")],
        [utf16(`\ufeff${declared("utf-16")}`)],
        [utf16(`\ufeff${declared("utf-16")}`).swap16()],
        [utf16(XML_BODY)],
        [Buffer.from(declared("ISO-8859-1"), "latin1")],
        [XML_BODY.replace("<any>", '<any xmlns="urn:x"><!-- c --><new><a/></new><location/>').replace("50000", "\n 50000.0 ").replace("Éte", "<![CDATA[É]]>&#116;e")],
    ];
    for (const [body, options] of forms) {
        const lease = await ok(server.post("/api/v1/peers", body, { headers: { ...options?.headers, Accept: "application/json" } }));
        assert.deepEqual([lease.handle, await server.count("channel=%C3%A9te")], [handle, 1], body.toString());
    }
    assert.deepEqual((await ok(server.register(1, { channel: "éte", from: "10.0.0.1" }))).contacts, [{ address: "127.0.0.1", port: 50000 }]);
});

test("empty_optional_element_counts_as_absent", async (t) => {
    const server = await startServer(t);
    assert.equal((await server.post("/api/v1/peers", XML_BODY.replace("Éte", " "))).status, 200);
    assert.equal(await server.count("channel=default"), 1);
    assert.equal(fromXml(await server.post("/api/v1/peers", XML_BODY.replace("50000", ""))).field, "port");
});

test("reply_follows_accept_then_the_body_then_json", async (t) => {
    const server = await startServer(t);
    const cases = [
        [JSON_BODY, undefined, "json"], [XML_BODY, undefined, "xml"], [XML_BODY, "*/*", "xml"], [JSON_BODY, "text/xml", "xml"],
        [XML_BODY, "application/xml;q=0.5, application/json", "json"], [JSON_BODY, "application/xml, application/json", "xml"], [JSON_BODY, "image/png", "json"],
    ];
    for (const [body, Accept, format] of cases) {
        const reply = await server.post("/api/v1/peers", body, { headers: Accept ? { Accept } : {} });
        assert.equal(reply.headers["content-type"], `application/${format}`, Accept);
    }
});

test("xml_has_items_for_lists_and_named_items_for_maps", async (t) => {
    const server = await startServer(t);
    const species = '<item><name>Fern &amp; &lt;Co&gt;</name><population>41</population><counters><item name="births">7</item><item name="a&amp;b">1</item></counters></item>';
    const report = (n, list) => `<r><peer>${idOf(n)}</peer><version>1</version><tick>1</tick>${list}</r>`;
    assert.deepEqual(fromXml(await server.post("/api/v1/reports", report(1, `<species>${species}</species>`))), {
        accepted: "true", duplicate: "false", next_in: "360", ignored: { item: "a&b" }, blacklisted: "",
    });
    assert.equal((await server.post("/api/v1/reports", report(2, "<species/>"))).status, 200);
    await server.advance(6 * MINUTE);

    const headers = { Accept: "application/xml" };
    const live = await server.get("/api/v1/population", { headers });
    assert.deepEqual(fromXml(live).species, { item: { name: "Fern & <Co>", population: "41", peers: "1" } });
    assert.match(live.text, /<next xsi:nil="true"\/>/);
    assert.match((await server.get("/api/v1/population/history", { headers })).text, /<counters><item name="births">7<\/item>/);

    for (const list of [`<species>${species.replaceAll(/(?<=<\/?)item(?=><name|>$)/g, "x")}</species>`, "<species>Fern</species>", "<species/><species/>"]) {
        const refused = await server.post("/api/v1/reports", report(3, list));
        assert.equal(refused.headers["content-type"], "application/problem+xml");
        assert.deepEqual([refused.status, fromXml(refused).code, fromXml(refused).field], [400, "invalid_field", "species"]);
    }
});

test("malformed_body_is_refused_with_its_cause", async (t) => {
    const server = await startServer(t);
    const cases = [
        ["", /empty/], ["{", /line 1/], ["id=1&port=2", /JSON/], ["[]", /object/], [`${JSON_BODY}x`, /JSON/],
        ['{"port": 1, "port": 2}', /duplicate/], ['{"id": "\\ud800"}', /JSON/],
        ["[".repeat(100000), /depth/], [`{"a":${"[".repeat(50)}${"]".repeat(50)}}`, /nested/], ["<a>".repeat(100000), /nested/],
        ["<a><b></a>", /XML: line 1/], ["<a>&x;</a>", /Entity/], [`${XML_BODY}<a/>`, /XML/], [`${XML_BODY}\0<`, /XML/],
        [Buffer.from("<a>\xc3\x28</a>", "latin1"), /UTF-8/],
        [`<!DOCTYPE any>${XML_BODY}`, /DTD/], [utf16(`\ufeff<!DOCTYPE any [<!ENTITY e SYSTEM "none.txt">]><any>&e;</any>`), /DTD/],
        [`<a ${Array.from({ length: 50000 }, (_, i) => `a${i}=">"`).join(" ")}/>`, /attributes/],
    ];
    for (const [body, detail] of cases)
        assertProblem(await server.post("/api/v1/peers", body, { headers: { Accept: "application/json" } }), 400, "malformed", { detail });
    assertProblem(await server.post("/api/v1/peers", XML_BODY, typed("application/json")), 400, "malformed");
    assert.equal(await server.count(), 0);
});

test("mistyped_field_is_named", async (t) => {
    const server = await startServer(t);
    const values = {
        id: [undefined, null, 5, "", `${ID}0`], port: [undefined, 0, 65536, 1.5, "x", "0x10", true, [1]], channel: ["", 5, {}],
        version: [undefined, "", "1.", "1.2.3.4.5", "x", "1-", "1+", "-1", "1.0-é", "99999999999999999999"], location: ["here", []],
    };
    for (const [field, list] of Object.entries(values))
        for (const value of list) assertProblem(await server.register(1, { [field]: value }), 400, "invalid_field", { field });
    for (const [location, field] of [[{ lat: 91, lon: 0 }, "lat"], [{ lat: 0 }, "lon"], [{ lat: "NaN", lon: 0 }, "lat"]])
        assertProblem(await server.register(1, { location }), 400, "invalid_field", { field: `location.${field}` });
    assert.equal(await server.count(), 0);
});

test("body_that_is_too_large_or_of_another_type_is_refused", async (t) => {
    const server = await startServer(t, { settings: { "limits.max_body": "1K" } });
    const padded = (size) => JSON_BODY + " ".repeat(size - Buffer.byteLength(JSON_BODY));
    for (const size of [1025, 3 << 20])
        for (const headers of [{}, { "Transfer-Encoding": "chunked" }])
            assertProblem(await server.post("/api/v1/peers", padded(size), { headers }), 413, "too_large", { detail: /1024/ });
    assert.match(await exchange(server.url, "POST /api/v1/peers HTTP/1.1\r\nHost: x\r\nContent-Length: 99999999999\r\n\r\n"), /^HTTP\/1.1 413[^]*too_large/);
    assertProblem(await server.post("/api/v1/peers", JSON_BODY, typed("application/yaml")), 415, "unsupported_type");
    assertProblem(await server.post("/api/v1/peers", JSON_BODY, { headers: { "Content-Encoding": "gzip" } }), 415, "unsupported_type");
    assert.equal(await server.count(), 0);
    await ok(server.post("/api/v1/peers", padded(1024)));
});

test("request_with_two_lengths_is_refused", async (t) => {
    const server = await startServer(t);
    for (const other of ["Transfer-Encoding: chunked", "Content-Length: 6"])
        assert.match(await exchange(server.url, `POST /api/v1/peers HTTP/1.1\r\nHost: x\r\nContent-Length: 5\r\n${other}\r\n\r\n0\r\n\r\n`), /^HTTP\/1.1 400[^]*malformed/);
});

test("routing_gives_404_405_head_and_cors", async (t) => {
    const server = await startServer(t);
    for (const path of ["/api/v1/nothing", "/api/v1/peers%2Fcount", "/api/v1/peers/count%00"]) assertProblem(await server.get(path), 404, "not_found");
    const wrong = await server.get("/api/v1/reports");
    assertProblem(wrong, 405, "method_not_allowed");
    assert.equal(wrong.headers.allow, "POST, OPTIONS");

    const [got, head] = await Promise.all(["GET", "HEAD"].map((method) => server.call(method, "/api/v1/population?q")));
    assert.deepEqual([head.status, head.text, head.headers["content-length"]], [200, "", got.headers["content-length"]]);
    assert.equal(got.headers["access-control-allow-origin"], "*");
    const preflight = await server.call("OPTIONS", "/api/v1/population", { headers: { "Access-Control-Request-Method": "GET" } });
    assert.deepEqual([preflight.status, preflight.headers["access-control-allow-origin"]], [204, "*"]);
});

test("requests_are_limited_for_each_address_or_ipv6_network", async (t) => {
    const server = await startServer(t, { settings: { "limits.requests_per_minute": 3 } });
    const status = async (from) => (await server.get("/api/v1/peers/count", { from })).status;
    for (let i = 1; i <= 3; i++) assert.deepEqual([await status(addressOf(1)), await status(`2001:db8::${i}`)], [200, 200]);
    await server.advance(20 * SECOND);
    const refused = await server.register(1);
    assertProblem(refused, 429, "rate_limited", { detail: /3 requests/ });
    assert.equal(refused.headers["retry-after"], "40");
    assert.deepEqual([await status("2001:db8::9"), await status("2001:db8:0:1::9"), await status(addressOf(2))], [429, 200, 200]);
    await server.advance(40 * SECOND);
    assert.equal((await ok(server.register(1))).count, 1);
});

test("tags_in_utf16_need_no_byte_order_mark_if_the_charset_is_given", async (t) => {
    const server = await startServer(t);
    const options = { token: await createToken(server, "game"), ...typed("text/plain; charset=utf-16") };
    await ok(server.post("/api/v1/tags", utf16('{OBJ|PLAYER|1|"Éa"}'), options));
    await ok(server.post("/api/v1/tags", utf16('{OBJ|PLAYER|2|"Éb"}').swap16(), options));
    for (const [id, name] of [[1, "Éa"], [2, "Éb"]]) assert.equal((await ok(server.get(`/api/v1/characters/${id}`))).name, name);
});

test("ipv6_48_has_eight_times_the_limit_of_one_of_its_networks", async (t) => {
    const server = await startServer(t, { settings: { "limits.requests_per_minute": 2 } });
    const status = async (from) => (await server.get("/api/v1/peers/count", { from })).status;
    for (let i = 0; i < 16; i++) assert.equal(await status(`2001:db8:1:${i}::1`), 200);
    assert.deepEqual([await status("2001:db8:1:ffff::1"), await status("2001:db8:2::1")], [429, 200]);
});
