import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { assertProblem, call, connect, ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { createToken } from "../support/tokens.js";
import { blockOf, copyStep, entryOf, newStep, zstd } from "./chunks.js";
import { seedOf, signed, startMirror, targetsWith } from "./mirror.js";
import { PLATFORM, describe, fails, makeFolder, script, sha256, startStudio, succeeds } from "./studio.js";

test("refused_publish_names_its_cause_and_changes_nothing", async (t) => {
    const [studio, other] = await Promise.all([startStudio(t), startStudio(t)]);
    await studio.publish("1.0");
    const state = async () => [describe(studio.server.releases), describe(studio.keys), await studio.list(), (await studio.server.get("/updates/metadata/timestamp.json")).text];
    const before = await state();

    const pipe = makeFolder({ game: script("") });
    execFileSync("mkfifo", [`${pipe}/pipe`]);
    await fails(studio.publishFolder("2.0", pipe), /pipe is not a file/);
    await fails(studio.publishFolder("2.0", dirname(studio.keys)), /keys would be published/);
    for (const [files, options, reason] of [
        [{}, { keys: other.keys }, /wrong keys/],
        [{}, { keys: scratch() }, /not a key folder/],
        [{}, { env: { MUSTER_TOKEN: other.token } }, /token is not valid/],
        [{}, { env: { MUSTER_TOKEN: undefined } }, /set MUSTER_TOKEN/],
        [{}, { env: { MUSTER_TOKEN: "" } }, /set MUSTER_TOKEN/],
        [{}, { env: { MUSTER_TOKEN: `${studio.token}\nmore` } }, /must be one line/],
        [{}, { env: { MUSTER_TOKEN: await createToken(studio.server, "game") } }, /role publisher, not game/],
        [{}, { version: "1.0.0" }, /1\.0 already exists for test-x64/],
        [{ game: script("echo 1.0") }, { version: "1.0" }, /1\.0 already exists/],
        [{}, { version: "one" }, /--version .* "one"/],
        [{}, { platform: "../x" }, /--platform/],
        [{}, { rollout: 101 }, /0 to 100, not "101"/],
        [{}, { entry: "bin/gone" }, /"bin\/gone" is missing/],
        [{}, { entry: "/bin/sh" }, /"\/bin\/sh" is outside/],
        [{ bin: null }, { entry: "bin" }, /entry point "bin"/],
        [{ "lib/out": { link: "../../x" } }, {}, /"lib\/out" .* leaves the folder/],
        [{ out: { link: "/tmp" } }, {}, /"out" .* leaves the folder/],
        [{ "Data/a": "1", "data/b": "2" }, {}, /"Data" and "data" would collide/],
        [{ "caf\u00e9": "1", "cafe\u0301": "2" }, {}, /would collide/],
    ])
        await fails(studio.tryPublish("2.0", files, options), reason);
    assert.deepEqual(await state(), before);
});

test("version_keeps_its_first_spelling_and_notes_read_alike_however_saved", async (t) => {
    const studio = await startStudio(t);
    const notes = `${scratch()}/notes.txt`;
    const text = 'Fixed "é"\n\n- a\\b';
    const windows = `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`;
    for (const [index, [version, bytes]] of [["1.0", text], ["v1.0.0", windows], ["1.0+7", Buffer.from(windows, "utf16le")]].entries()) {
        writeFileSync(notes, bytes);
        await studio.publish(version, {}, { notes, platform: `P${index}`, entry: "./game", server: `${studio.server.url}/` });
    }
    assert.deepEqual((await studio.list()).map((each) => [each.version, each.platform, each.notes]), [0, 1, 2].map((n) => ["1.0", `p${n}`, text]));
    writeFileSync(notes, Buffer.from("caf\xe9", "latin1"));
    await fails(studio.tryPublish("2.0", {}, { notes }), /save them as UTF-8/);
});

test("interrupted_publish_shows_nothing_and_can_be_run_again", async (t) => {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    const files = { a: "first", b: "second" };
    const cutAt = (pattern) => (mirror.tamper = (path, _, response) => pattern.test(path) && Boolean(response.destroy()));

    cutAt(new RegExp(sha256("second")));
    await fails(studio.tryPublish("1.0", files, { server: mirror.url }), /cannot send b/);
    assert.deepEqual([await studio.list(), (await studio.check("0.1")).update], [[], false]);
    assert.equal((await studio.server.get(`/updates/files/${sha256("second")}`)).status, 404);
    assert.match(await studio.publish("1.0", files), /Uploaded [012] of 3 files/);

    cutAt(/releases\/metadata/); // the server has taken it, and its answer is lost
    await fails(studio.tryPublish("1.1", files, { server: mirror.url }), /cannot send|another publish/);
    await studio.publish("1.1", files);
    await fails(studio.tryPublish("1.1", files), /already exists/);
    assert.equal(await (await studio.player()).plays(), "1.1");
});

test("publisher_does_not_sign_what_a_stolen_server_has_added", async (t) => {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    const empty = (await studio.server.get("/updates/metadata/targets.json")).text;
    await studio.publish("1.0");
    const added = targetsWith(studio.keys, "{}", "6.6", PLATFORM);
    for (const [targets, reason] of [
        [signed(added, "11".repeat(32)), /targets metadata has a wrong signature/],
        [empty, /older than that in/],
        [signed({ ...added, targets: {} }, seedOf(studio.keys, "targets")), /drops or changes the release 1\.0/],
    ]) {
        mirror.tamper = (path) => path.endsWith("/targets.json") && targets;
        await fails(studio.tryPublish("1.1", {}, { server: mirror.url }), reason);
    }
    assert.deepEqual(mirror.seen.filter(({ method }) => method !== "GET"), []);
});

test("server_verifies_what_it_is_handed", async (t) => {
    const studio = await startStudio(t);
    const { server, token } = studio;
    await studio.publish("1.0");
    const seed = seedOf(studio.keys, "targets");
    const put = (body, name = sha256(body)) => server.call("PUT", `/api/v1/releases/files/${name}`, { body, token });
    const hand = (targets, more) => server.post("/api/v1/releases/metadata", { targets, ...more }, { token });
    const file = { path: "game", size: 3, sha256: sha256("new"), executable: true };
    const offer = async (changes) => {
        const manifest = JSON.stringify({ format: 1, version: "2.0", platform: PLATFORM, entry: "game", files: [file], ...changes });
        await ok(put(manifest));
        return targetsWith(studio.keys, manifest, "2.0", PLATFORM);
    };

    const good = await offer({});
    assertProblem(await hand(signed(good, seed)), 404, "not_found", { detail: /lacks 1 of its files/ });
    assertProblem(await put("odd", file.sha256), 400, "invalid_field", { field: "sha256" });
    await ok(put("new"));
    assertProblem(await hand(signed(good, "11".repeat(32))), 403, "forbidden", { detail: /wrong signature/ });
    assertProblem(await hand(signed({ ...good, version: 1 }, seed)), 409, "already_exists");
    assertProblem(await hand(signed({ ...good, targets: {} }, seed)), 403, "forbidden", { detail: /drops/ });
    assertProblem(await hand(signed({ ...good, expires: "2020-01-01T00:00:00Z" }, seed)), 403, "forbidden", { detail: /expired/ });
    assertProblem(await hand(signed(await offer({ platform: "other" }), seed)), 403, "forbidden", { detail: /for other/ });
    assertProblem(await hand(signed(await offer({ files: [file, { ...file, path: "../x" }] }), seed)), 400, "malformed", { detail: /leaves/ });
    assertProblem(await hand(signed(await offer({ files: [file, { ...file, path: "GAME" }] }), seed)), 400, "malformed", { detail: /collide/ });
    const root = (await ok(server.get("/updates/metadata/root.json"))).signed;
    assertProblem(await hand(signed(good, seed), { roots: [signed({ ...root, version: 2 }, seed)] }), 403, "forbidden", { detail: /root key/ });
    assert.equal((await studio.list()).length, 1);
    await ok(hand(signed(good, seed)));
    assert.equal((await studio.check("1.0")).version, "2.0");
});

test("missing_file_is_listed_once_though_it_is_also_the_launcher_and_the_starter", async (t) => {
    const { server, token } = await startStudio(t, { init: false });
    const content = { size: 3, sha256: sha256("new") };
    const extras = { launcher: { ...content, version: "1.0", build: sha256("") }, starters: [{ ...content, track: "stable", name: "Game.exe" }] };
    const body = JSON.stringify({ format: 1, version: "1.0", platform: PLATFORM, entry: "game", files: [{ ...content, path: "game", executable: true }], ...extras });
    await ok(server.call("PUT", `/api/v1/releases/files/${sha256(body)}`, { body, token }));
    assert.deepEqual((await ok(server.get(`/api/v1/releases/missing/${sha256(body)}`, { token }))).missing, [content.sha256]);
});

test("uploads_stream_in_chunks_and_a_broken_one_leaves_nothing", async (t) => {
    const { server, token } = await startStudio(t, { init: false });
    const body = randomBytes(3_000_000);
    const path = `/api/v1/releases/files/${sha256(body)}`;
    await ok(server.call("PUT", path, { body, token, headers: { "Transfer-Encoding": "chunked" } }));
    const { socket, until } = connect(server.url);
    socket.write(`PUT ${path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${token}\r\nContent-Length: 4000000\r\n\r\n`);
    socket.end(body);
    await until();
    await server.stop();
    assert.deepEqual(describe(server.releases), { drafts: {}, files: {}, incoming: { [sha256(body)]: `${sha256(body)} 0` } });
    await server.restart();
    assert.deepEqual(readdirSync(`${server.releases}/incoming`), []);
});

test("files_come_by_range_and_are_limited_by_connections_not_by_the_minute", async (t) => {
    const studio = await startStudio(t, { settings: { "limits.requests_per_minute": 2, "limits.downloads_per_address": 1 } });
    const large = Buffer.alloc(24 << 20);
    await succeeds(studio.tryPublish("1.0", { digits: "0123456789", large }));
    const path = `/updates/files/${sha256("0123456789")}`;
    // A download's slot is freed only after its last byte has gone, so each has an address of its own.
    let downloads = 0;
    const download = (method, url, headers) => studio.server.call(method, url, { headers, from: `198.51.100.${++downloads}` });
    for (const [Range, ...expected] of [
        ["bytes=2-4", 206, "bytes 2-4/10", "234"],
        ["bytes=7-", 206, "bytes 7-9/10", "789"],
        ["bytes=-2", 206, "bytes 8-9/10", "89"],
        ["bytes=8-99", 206, "bytes 8-9/10", "89"],
        ["bytes=10-", 416, "bytes */10", ""],
        ["bytes=4-2", 200, undefined, "0123456789"],
        ["bytes=0-1,4-5", 200, undefined, "0123456789"],
    ]) {
        const reply = await download("GET", path, { Range });
        assert.deepEqual([reply.status, reply.headers["content-range"], reply.text], expected, Range);
    }
    assert.equal((await download("HEAD", path)).headers["content-length"], "10");
    assertProblem(await download("GET", "/updates/files/..%2F..%2Fmuster.db"), 404, "not_found");

    const slow = connect(studio.server.url);
    slow.socket.write(`GET /updates/files/${sha256(large)} HTTP/1.1\r\nHost: x\r\nX-Forwarded-For: 203.0.113.9\r\n\r\n`);
    await new Promise((resolve) => slow.socket.once("data", () => resolve(slow.socket.pause())));
    assertProblem(await call(studio.server.url, "GET", path, { from: "203.0.113.9" }), 429, "rate_limited", { detail: /downloads_per_address/ });
    assert.equal((await call(studio.server.url, "GET", path, { from: "203.0.113.10" })).status, 200);
    slow.socket.destroy();
});

test("publisher_is_warned_of_a_version_that_is_ahead_and_of_a_link_to_nothing", async (t) => {
    const studio = await startStudio(t);
    const warnings = async (pending) => {
        await succeeds(pending);
        return (await pending).stderr;
    };
    assert.equal(await warnings(studio.tryPublish("3.08", { data: "", link: { link: "data" } })), "");
    assert.match(await warnings(studio.tryPublish("3.2")), /^warning: 3\.08 is ahead of 3\.2 on stable for test-x64/);
    assert.match(await warnings(studio.release("rollout", { version: "3.2", percent: 50 })), /3\.08 is ahead of 3\.2/);
    assert.equal(await warnings(studio.tryPublish("4.1.0-beta9", {}, { track: "beta" })), "");
    assert.match(await warnings(studio.tryPublish("4.1.0-beta10", {}, { track: "beta" })), /^warning: 4\.1\.0-beta9 is ahead of 4\.1\.0-beta10 on beta/);
    assert.match(await warnings(studio.release("promote", { version: "3.2", track: "beta", keys: studio.keys })), /4\.1\.0-beta9 is ahead of 3\.2 on beta/);
    assert.equal((await studio.check("1.0")).version, "3.08");

    const links = { "lib/gone": { link: "libgame.so.2" }, loop: { link: "loop" } };
    assert.deepEqual((await warnings(studio.tryPublish("3.2", links, { platform: "other" }))).trimEnd().split("\n"), [
        'warning: the link "lib/gone" points at "libgame.so.2", which leads to nothing',
        'warning: the link "loop" points at "loop", which leads to nothing',
    ]);
});

test("list_counts_the_peers_of_a_version_once_on_all_its_platforms", async (t) => {
    const studio = await startStudio(t);
    for (const platform of ["a", "b"]) await studio.publish("1.4", {}, { platform });
    for (const n of [1, 2, 3]) await ok(studio.server.register(n));
    assert.deepEqual((await succeeds(studio.release("list"))).match(/\S+(?= {2}stable)/g), ["3", "-"]);
});

test("server_refuses_a_damaged_or_lying_patch_and_blocks_that_differ_from_their_files", async (t) => {
    const studio = await startStudio(t);
    const { server, token } = studio;
    await studio.publish("1.0", { digits: "0123456789" });
    const put = (kind, content, body = content) => server.call("PUT", `/api/v1/releases/${kind}/${sha256(content)}`, { body, token });
    const copy = (offset, size) => copyStep(sha256("0123456789"), offset, size);
    const good = Buffer.concat([copy(2, 3), newStep(3, zstd("new"))]);
    for (const [patch, detail] of [
        [good.subarray(0, -1), /cut short/],
        [Buffer.from("?"), /unknown kind/],
        [copy(8, 3), /ends before the range does/],
        [copy(2n ** 63n, 1), /range that no file has/],
        [newStep(3, zstd(Buffer.alloc(100_000))), /not of their stated size/],
        [newStep(2 ** 40, zstd("new")), /too many new bytes/],
    ])
        assertProblem(await put("patches", "234new", patch), 400, "malformed", { detail });
    assertProblem(await put("patches", "234new", copyStep(sha256("unknown"), 0, 1)), 404, "not_found");
    assertProblem(await put("patches", "other", good), 400, "invalid_field", { field: "sha256" });
    assert.deepEqual(readdirSync(`${server.releases}/incoming`), []);
    await ok(put("patches", "234new", good));

    const publishWith = async (blocks) => {
        const manifest = JSON.stringify({ format: 1, version: "2.0", platform: PLATFORM, entry: "game", files: [{ path: "game", size: 6, sha256: sha256("234new"), executable: true }], blocks });
        await ok(put("files", manifest));
        const targets = signed(targetsWith(studio.keys, manifest, "2.0", PLATFORM), seedOf(studio.keys, "targets"));
        return server.post("/api/v1/releases/metadata", { targets }, { token });
    };
    for (const [blocks, detail] of [
        [[blockOf("234old")], /index for "game" does not match/],
        [[blockOf("234")], /smaller than its files/],
        [[blockOf("234new"), blockOf("more")], /larger than its files/],
        [[{ ...blockOf("234new"), size: 2 ** 40 }], /wrong entry for a block/],
    ])
        assertProblem(await publishWith(blocks), 400, "malformed", { detail });
    await ok(publishWith([blockOf("234new")]));
    assert.deepEqual((await server.get(`/api/v1/releases/chunks/${sha256("234new")}`, { token })).bytes, entryOf("234new"));
});

test("publisher_is_warned_of_a_program_for_another_system_and_of_a_first_release_that_is_staged", async (t) => {
    const studio = await startStudio(t);
    const warnings = async (...words) => (await studio.tryPublish(...words)).stderr;
    assert.match(await warnings("1.0", { game: "MZ a program" }, { platform: "linux-arm64" }), /game is a program for Windows, but was published for linux-arm64/);
    assert.match(await warnings("1.0", { game: "\x7fELF" }, { platform: "win32" }), /a program for Linux/);
    assert.equal(await warnings("1.1", { game: "\x7fELF" }, { platform: "linux-arm64", rollout: 10 }), "");
    assert.match(await warnings("1.0", {}, { rollout: 10 }), /no release for test-x64 is at 100% on stable/);
});
