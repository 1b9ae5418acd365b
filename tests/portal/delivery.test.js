import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { metricsOf } from "../operations/operator.js";
import { startStudio } from "../releases/studio.js";
import { ok } from "../support/http.js";
import { built, scratch } from "../support/places.js";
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
    for (const step of [0, 1]) await runProgram("sh", ["-c", snippets((await server.get("/")).text)[step]]);
    assert.deepEqual([await server.count(), await server.totals()], [1, { Fern: 180, Mossback: 41 }]);
    assert.deepEqual(snippets((await server.get("/")).text), []);
});

test("every_example_of_the_reference_works_in_page_order", async (t) => {
    const cwd = scratch();
    const server = await startServer(t, { data: `${cwd}/data`, at: Date.now() });
    const html = (await server.get("/docs")).text;
    const [token, ...examples] = [...html.matchAll(/<section class="card" id="(\w+)">((?!<\/section>)[^])*?<pre>([^<]*)/g)];
    const { paths } = await ok(server.get("/api/v1/openapi.json"));
    assert.deepEqual(examples.map(([, id]) => id).sort(), Object.values(paths).flatMap(Object.values).map(({ operationId }) => operationId).sort());

    const env = { PATH: `${dirname(built("muster"))}:${process.env.PATH}`, MUSTER_SERVER_DATABASE: server.database ?? "" };
    const run = (command) => runProgram("sh", ["-c", command], { env, cwd });
    env.MUSTER_TOKEN = (await run(`${unescape(token[3])}; printf %s "$MUSTER_TOKEN"`)).stdout;
    for (const [section, id, , escaped] of examples) {
        const command = unescape(escaped);
        const isCurl = command.startsWith("curl");
        const { status, stdout, stderr } = await run(isCurl ? `${command} -sS -w '%{http_code}'` : command);
        assert.equal(status, 0, `${id}: ${stderr}`);
        const expected = section.match(/the example answers (\d+)/)?.[1] ?? "2\\d\\d";
        if (isCurl) assert.match(stdout.slice(-300), new RegExp(`${expected}$`), `${id}: ${stdout.slice(-300)}`);
    }
});

test("portal_works_at_a_sub_path_stripped_or_not", async (t) => {
    const server = await startServer(t, { settings: { "server.public_url": "https://example.org/games/moss/" } });
    await ok(server.report(1, { Fern: 5 }));
    for (const path of ["", "/species", "/species/Fern", "/compare?species=Fern", "/network", "/docs"]) {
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

test("update_checks_and_compressed_manifests_are_counted_under_their_operations", async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`data/${i}`, "x"])));
    const counts = async () => {
        const metrics = await metricsOf(studio.server);
        return ["check_for_update", "get_manifest"].map((name) => metrics[`muster_requests_total{operation="${name}",status="200"}`] ?? 0);
    };
    const [checks, manifests] = await counts();
    assert.equal((await studio.check("1.0")).update, false);
    const manifest = await studio.server.get(`${new URL((await studio.check("0.9")).url).pathname}?compression=zstd`);
    assert.equal(manifest.headers["content-type"], "application/zstd");
    assert.deepEqual(await counts(), [checks + 2, manifests + 1]);
});
