// What RFC 9110 and RFC 9112 ask of any HTTP server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sha256, startStudio } from "../releases/studio.js";
import { assertProblem, call, exchange, ok } from "../support/http.js";
import { startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

const request = (target, headers = "", method = "GET") => `${method} ${target} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n${headers}\r\n`;
const statusOf = async (server, bytes) => Number((await exchange(server.url, bytes)).slice("HTTP/1.1 ".length, "HTTP/1.1 200".length));

/** Headers of `size` bytes in all, in each of the ways that they grow large. */
const LARGE_HEADERS = {
    "one cookie": (size) => `Cookie: a=${"x".repeat(size - 12)}\r\n`,
    "many cookies": (size) => `Cookie: ${"name=some-value; ".repeat(size).slice(0, size - 10)}\r\n`,
    "one header": (size) => `Referer: ${"x".repeat(size - 11)}\r\n`,
    "many headers": (size) => `X-Filler: ${"x".repeat(Math.floor(size / 64) - 12)}\r\n`.repeat(64),
};

test("headers_of_up_to_16_kb_work_and_any_more_get_431", async (t) => {
    const server = await startServer(t);
    for (const [shape, headersOf] of Object.entries(LARGE_HEADERS)) {
        for (const size of [5100, 16384])
            for (const path of ["/", "/api/v1/peers/count"]) assert.equal(await statusOf(server, request(path, headersOf(size))), 200, `${shape} ${size}`);
        // These steps pass through the sizes that leave libmicrohttpd no space for a reply.
        const sizes = [...Array.from({ length: 60 }, (_, i) => 17100 + 150 * i), 100000, 1000000];
        for (const size of sizes) assert.equal(await statusOf(server, request("/", headersOf(size))), 431, `${shape} ${size}`);
    }
    assertProblem(await server.get("/", { headers: { Cookie: "x".repeat(18000) } }), 431, "too_large", { detail: /16 kB/ });
    assert.equal(await statusOf(server, request(`/?${"x".repeat(100000)}`)), 414);
    const query = (count) => request(`/healthz?${Array.from({ length: count }, (_, i) => `a${i}=1`).join("&")}`);
    assert.equal(await statusOf(server, query(200)), 200);
    for (const count of [300, 301, 330, 400, 1000]) assert.equal(await statusOf(server, query(count)), 431, `${count} values`);
});

test("body_and_session_cookie_are_read_beside_large_foreign_cookies", async (t) => {
    const server = await startServer(t);
    const foreign = `broken="quote; ${"name=some-value; ".repeat(900)}`;
    const body = JSON.stringify({ id: "6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90", version: "1", port: 1 }).padEnd(100000);
    assert.equal((await ok(server.post("/api/v1/peers", body, { headers: { Cookie: foreign } }))).count, 1);

    const form = { headers: { "Content-Type": "application/x-www-form-urlencoded" } };
    const signedIn = await server.post("/admin", `token=${await createToken(server, "admin")}`, form);
    const session = signedIn.headers["set-cookie"][0].split(";")[0];
    const status = async (Cookie) => (await server.get("/admin/rules", { headers: { Cookie } })).status;
    assert.deepEqual([await status(foreign), await status(foreign + session)], [401, 200]);
});

test("absolute_target_is_routed_by_its_path", async (t) => {
    const server = await startServer(t);
    await ok(server.register(1));
    assert.match(await exchange(server.url, request("http://example.org:8080/api/v1/peers/count?channel=default")), /^HTTP\/1.1 200[^]*"count":1/);
    assert.match(await exchange(server.url, request("HTTPS://example.org?x=1")), /^HTTP\/1.1 200[^]*<html/);
    assert.equal(await statusOf(server, request("http://example.org/nothing")), 404);
    assert.equal(await statusOf(server, request("*", "", "OPTIONS")), 204);
});

test("head_that_a_proxy_could_read_differently_is_refused", async (t) => {
    const server = await startServer(t);
    const chunkedInOld = "POST /api/v1/peers HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n";
    for (const [bytes, cause] of [[request("/healthz", "Host: y\r\n"), /two Host/], [request("/healthz", "Content-Length : 5\r\n"), /white space/], [chunkedInOld, /HTTP\/1.0 has no/]]) {
        const reply = await exchange(server.url, bytes);
        assert.match(reply, /^HTTP\/1.1 400/);
        assert.match(reply, cause);
    }
});

test("most_specific_entry_of_accept_gives_each_format_its_q", async (t) => {
    const server = await startServer(t);
    const cases = {
        "application/xml;q=0.1, */*": "application/json",
        "application/xml;q=0.1, application/*;q=0.2": "application/json",
        "application/json;q=0.1, */*;q=0.5": "application/xml",
        "application/json;q=0": "application/xml",
        "*/*, application/xml": "application/xml",
        "text/*": "text/csv; charset=utf-8",
        "text/csv; Q=0.5, application/json; Q=0.6": "application/json",
        "text/html, image/gif, *; q=.2, */*; q=.2": "application/json",
    };
    for (const [Accept, type] of Object.entries(cases))
        assert.equal((await server.get("/api/v1/population/history", { headers: { Accept } })).headers["content-type"], type, Accept);
    const missing = async (Accept) => (await server.get("/nothing", { headers: { Accept } })).headers["content-type"];
    assert.match(await missing("text/html, */*;q=0.8"), /html/);
    assert.match(await missing("text/html;q=0.1, */*"), /json/);
});

test("conditions_on_a_file_or_a_page_follow_its_etag", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", { digits: "0123456789" });
    const { server } = studio;
    const file = `/updates/files/${sha256("0123456789")}`;
    for (const path of [file, "/docs"]) {
        const whole = await server.get(path);
        const { etag } = whole.headers;
        const cases = [
            [{ "If-Match": etag }, 200], [{ "If-Match": "*" }, 200], [{ "If-Match": ['"a"', `"b", ${etag}`] }, 200],
            [{ "If-Match": '"a"' }, 412], [{ "If-Match": `W/${etag}` }, 412], [{ "If-Match": '"a"', "If-None-Match": etag, Range: "bytes=0-1" }, 412],
            [{ "If-None-Match": etag }, 304], [{ "If-None-Match": "*" }, 304], [{ "If-None-Match": ['"a"', `W/${etag}`] }, 304],
            [{ "If-None-Match": etag, Range: "bytes=99-" }, 304], [{ "If-None-Match": `"a${etag.slice(1)}` }, 200],
            [{ "If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT" }, 200],
        ];
        for (const [headers, status] of cases) {
            const reply = await server.get(path, { headers });
            assert.equal(reply.status, status, `${path} ${JSON.stringify(headers)}`);
            if (status === 412) assert.doesNotMatch(reply.headers["cache-control"] ?? "", /max-age/);
            if (status !== 304) continue;
            for (const name of ["etag", "cache-control", "vary", "content-length"]) assert.equal(reply.headers[name], whole.headers[name], name);
            assert.deepEqual([reply.text, reply.headers["content-type"]], ["", undefined]);
        }
    }

    const ranged = (method, headers) => server.call(method, file, { headers: { Range: "bytes=2-3", ...headers } });
    const { etag } = (await server.get(file)).headers;
    assert.equal((await ranged("GET", { "If-Range": etag })).text, "23");
    for (const stale of [`W/${etag}`, '"a"', "Fri, 01 Jan 2100 00:00:00 GMT"]) assert.equal((await ranged("GET", { "If-Range": stale })).status, 200);
    assert.equal((await ranged("HEAD")).status, 200);
    const beyond = await ranged("GET", { Range: "bytes=10-" });
    assert.deepEqual([beyond.status, beyond.headers["cache-control"]], [416, "no-store"]);
});

test("write_with_a_false_if_match_changes_nothing", async (t) => {
    const server = await startServer(t);
    const body = { id: "6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90", version: "1", port: 1 };
    assertProblem(await server.post("/api/v1/peers", body, { headers: { "If-Match": '"a"' } }), 412, "precondition_failed");
    assert.equal(await server.count(), 0);
});

test("server_on_a_wildcard_address_shows_each_visitor_the_address_that_they_used", async (t) => {
    const server = await startServer(t, { listen: "0.0.0.0:0" });
    const local = server.url.replace("0.0.0.0", "127.0.0.1");
    const text = async (path, headers) => (await call(local, "GET", path, { headers })).text;
    for (const path of ["/", "/docs", "/api/v1/openapi.json", "/Discovery/DiscoveryDB.asmx?WSDL"]) {
        const cases = [
            [{}, local],
            [{ Host: "game.example:81" }, "http://game.example:81"],
            [{ Host: "game.example", "X-Forwarded-Proto": "https" }, "https://game.example"],
            [{ Host: "game.example/$(id)" }, local],
        ];
        for (const [headers, expected] of cases) {
            const shown = await text(path, headers);
            assert.ok(shown.includes(expected), `${path} lacks ${expected}`);
            assert.doesNotMatch(shown, expected === local ? /0\.0\.0\.0|game\.example/ : /0\.0\.0\.0/, path);
        }
    }
    const named = await startServer(t, { listen: "0.0.0.0:0", settings: { "server.public_url": "https://play.example" } });
    const { servers } = await ok(call(named.url.replace("0.0.0.0", "127.0.0.1"), "GET", "/api/v1/openapi.json"));
    assert.equal(servers[0].url, "https://play.example");
});
