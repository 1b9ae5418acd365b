import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { folderWith, part, plain, unescape } from "../support/portal.js";
import { MINUTE, muster, runProgram, startServer } from "../support/server.js";

const snippets = (html) => [...html.matchAll(/<pre>(curl [^<]*)<\/pre>/g)].map(([, command]) => unescape(command));

test("page_is_304_until_its_data_changes_and_comes_gzipped", async (t) => {
    const server = await startServer(t);
    let { headers, text } = await server.get("/");
    assert.match(headers["content-security-policy"], /^default-src 'none'/);
    assert.doesNotMatch(headers["content-security-policy"], /unsafe|\*|http/);
    const zipped = await server.get("/", { headers: { "Accept-Encoding": "br, gzip" } });
    assert.deepEqual([zipped.headers.vary, gunzipSync(zipped.bytes).toString()], ["Accept-Encoding", text]);

    const changes = [
        [() => server.register(1), "1 0"], [() => server.report(1, { Fern: 5 }), "1 5"], [() => server.report(2, { Fern: 2 }), "1 7"],
        [() => server.leave(2), "1 5"], [() => server.advance(15 * MINUTE), "0 5"], [() => server.advance(1), "0 0"],
    ];
    for (const [change, expected] of changes) {
        const known = { headers: { "If-None-Match": headers.etag } };
        const same = await server.get("/", known);
        assert.deepEqual([same.status, same.text], [304, ""]);
        await change();
        ({ headers, text } = await server.get("/", known));
        assert.equal(["peers-online", "creatures-alive"].map((id) => plain(part(text, id))).join(" "), expected);
    }
});

test("empty_server_shows_commands_that_fill_it", async (t) => {
    const server = await startServer(t);
    for (const command of snippets((await server.get("/")).text)) await runProgram("sh", ["-c", command]);
    assert.deepEqual([await server.count(), await server.totals()], [1, { Fern: 180, Mossback: 41 }]);
    assert.deepEqual(snippets((await server.get("/")).text), []);
});

test("reference_has_a_working_curl_example_for_each_operation", async (t) => {
    const server = await startServer(t);
    const { paths } = await ok(server.get("/api/v1/openapi.json"));
    const html = (await server.get("/docs")).text;
    const operations = Object.values(paths).flatMap(Object.values);
    assert.equal(snippets(html).length, operations.length);
    for (const { operationId, security } of operations) {
        const [command] = snippets(part(html, operationId));
        assert.doesNotMatch(command.split("\n")[0], /[{}]/, "a placeholder is left in the address");
        const { stdout } = await runProgram("sh", ["-c", `${command} -s -o /dev/null -w '%{http_code}'`], { env: { MUSTER_TOKEN: "" } });
        // The example before it has just introduced that species, so it is not extinct.
        const expected = security.length ? /401/ : operationId === "reintroduce_species" ? /409/ : /2\d\d|404/;
        assert.match(stdout, expected, command);
    }
});

test("portal_works_at_a_sub_path_stripped_or_not", async (t) => {
    const server = await startServer(t, { settings: { "server.public_url": "https://example.org/games/moss/" } });
    await ok(server.report(1, { Fern: 5 }));
    for (const path of ["", "/species", "/species/Fern", "/compare", "/network", "/docs"]) {
        const [stripped, whole] = await Promise.all([server.get(path || "/"), server.get(`/games/moss${path}`)]);
        assert.equal(stripped.text, whole.text);
        for (const [, link] of whole.text.matchAll(/<\w[^<>]* (?:href|src|action)="([^"]*)"/g)) assert.match(link, /^(\/games\/moss\/|[?#])/);
    }
    assert.match((await server.get("/species/Fern")).text, /https:\/\/example.org\/games\/moss\/charts\/species\/Fern.svg/);
});

test("folder_overrides_and_adds_templates_and_static_files", async (t) => {
    const folder = folderWith({
        "templates/parts/navigation.html": Buffer.from("\ufeff<nav>Our {{>our/word}}</nav>\r\n", "utf16le"),
        "templates/our/word.html": "\ufeffcafé",
        "static/theme.css": ":root { --accent: red }",
        "static/img/logo.png": Buffer.from([0x89, 0, 1]),
        "static/.secret": "x",
        "outside.txt": "x",
    });
    const server = await startServer(t, { settings: { "portal.folder": folder } });
    const home = (await server.get("/")).text;
    assert.match(home, /<nav>Our café<\/nav>/);
    const theme = await server.get(home.match(/"(\/static\/theme.css[^"]*)"/)[1]);
    assert.deepEqual([theme.text, theme.headers["cache-control"]], [":root { --accent: red }", "public, max-age=31536000, immutable"]);
    const logo = await server.get("/static/img/logo.png");
    assert.deepEqual([[...logo.bytes], logo.headers["content-type"]], [[0x89, 0, 1], "image/png"]);
    for (const path of [".secret", "../outside.txt", "..%2Foutside.txt", "../templates/layout.html"]) assert.equal((await server.get(`/static/${path}`)).status, 404);
});

test("broken_template_stops_the_start_with_its_file_and_line", async () => {
    const cases = [
        [{ "templates/network.html": "one\n{{#rows}}\n" }, /templates\/network\.html:2: "rows" is never closed/],
        [{ "templates/network.html": "\n\n{{>parts/filter}}" }, /templates\/network\.html:3: .*Did you mean parts\/filters/],
        [{ "network.html": "" }, /neither templates\/ nor static\//],
    ];
    for (const [files, message] of cases) {
        const { status, stderr } = await muster(["serve", "--data", `${scratch()}/data`, "--listen", "127.0.0.1:0", "--set", `portal.folder=${folderWith(files)}`]);
        assert.match(stderr, message);
        assert.equal(status, 2);
    }
});
