// Small updates: what travels, what is taken from local files, and hosts that fail or lie.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";
import { compressible, littleEndian, noise, spliced, zstd } from "./chunks.js";
import { ENTRY, linuxOnly } from "./game.js";
import { answering, at, endless, flipped, listen, refusing, startMeter, startMirror } from "./mirror.js";
import { fails, sha256, startStudio, succeeds } from "./studio.js";

const KB = 1000;
const PAK = noise(600 * KB);
const TEXT = compressible(200 * KB, 1);

function assertHas(folder, files) {
    for (const [path, bytes] of Object.entries(files)) assert.equal(sha256(readFileSync(`${folder}/${path}`)), sha256(bytes), path);
}

/** Returns the bytes that pass the meter in one direction during the work. */
async function moved(meter, direction, work) {
    const before = meter[direction];
    await succeeds(work());
    return meter[direction] - before;
}

test("only_new_chunks_travel_however_files_are_edited_renamed_or_joined", async (t) => {
    const studio = await startStudio(t);
    const meter = await startMeter(t, studio.server);
    const large = noise(5000 * KB, 2);
    await studio.publish("1.0", { large, "maps.pak": PAK, text: TEXT });
    const player = await studio.player({ server: meter.url });

    const edited = spliced(spliced(large, 4000 * KB, 8, "changed!"), 1000 * KB, 0, "inserted");
    const last = { "renamed/large": spliced(edited, 0, 100, ""), joined: Buffer.concat([TEXT, PAK]) };
    for (const [version, files] of [["1.1", { large: edited, "maps.pak": PAK, text: TEXT }], ["1.2", last]]) {
        const up = await moved(meter, "up", () => studio.tryPublish(version, files, { server: meter.url }));
        assert.ok(up < 50 * KB, `${version}: ${up} bytes up`);
    }
    const down = await moved(meter, "down", player.update);
    assert.ok(down < 80 * KB, `${down} bytes down, from 1.0 to 1.2`);
    assertHas(player.current(), last);
    assert.deepEqual((await studio.server.get(`/updates/files/${sha256(edited)}`)).bytes, edited);
});

test("small_files_come_together_and_compressed_and_neighbouring_chunks_in_one_range", async (t) => {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    const meter = await startMeter(t, mirror);
    const downloads = () => mirror.seen.splice(0).filter(({ url }) => /^\/updates\/(files|blocks)/.test(url));
    const small = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`small/${n}`, TEXT.subarray(n * KB, (n + 1) * KB)]));
    await studio.publish("1.0", { ...small, twin: small["small/7"] });
    const player = await studio.player({ server: meter.url });
    assertHas(player.current(), { ...small, twin: small["small/7"] });
    assert.equal(downloads().length, 1);
    assert.ok(meter.down < 0.7 * TEXT.length + statSync(`${player.current()}/${ENTRY}`).size, `${meter.down}`);

    await studio.publish("1.1", { pak: PAK });
    await succeeds(player.update());
    const pak = spliced(PAK, 200 * KB, 0, noise(100 * KB, 3));
    await studio.publish("1.2", { pak });
    downloads();
    await succeeds(player.update());
    assert.match(downloads().filter(({ url }) => url.includes(sha256(pak))).map(({ headers }) => headers.range).join(), /^bytes=\d{6}-\d{6}$/);
});

test("games_writes_spoil_no_other_version_and_verify_fetches_only_what_no_local_file_has", async (t) => {
    const studio = await startStudio(t);
    const meter = await startMeter(t, studio.server);
    const files = { pak: PAK, text: spliced(TEXT, 0, 0, "new"), fresh: noise(300 * KB, 4) };
    await studio.publish("1.0", { pak: PAK, text: TEXT });
    const player = await studio.player({ server: meter.url });
    await studio.publish("1.1", files);
    await succeeds(player.update());

    writeFileSync(`${player.current()}/pak`, "overwritten", { flag: "r+" });
    assertHas(`${player.folder}/versions/1.0`, { pak: PAK });
    assert.equal(await moved(meter, "down", () => player.launcher("verify")), 0);

    rmSync(`${player.current()}/text`);
    writeFileSync(`${player.current()}/fresh`, spliced(files.fresh, 100 * KB, 3, "x"));
    const down = await moved(meter, "down", () => player.launcher("verify"));
    assert.ok(down < 30 * KB, `${down}`);
    assertHas(player.current(), files);
});

test("damaged_overlong_or_lying_index_or_chunk_is_refused_by_name", async (t) => {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    await studio.publish("1.0", { a: PAK });
    const player = await studio.player({ server: mirror.url });
    const refuses = refusing(player, mirror);
    const a = spliced(PAK, 300 * KB, 8, "changed!");
    await studio.publish("1.1", { a });
    const partial = (change) => (bytes, response) => Boolean(response.writeHead(206).end(change(bytes)));
    const longer = (bytes) => Buffer.concat([bytes, bytes]);

    await refuses(at(/blocks/, partial(flipped)), /chunk index for "a" was changed.*Keeping version 1\.0/);
    await refuses(at(/blocks/, partial((bytes) => bytes.subarray(9))), /chunk index for "a" was changed/);
    await refuses(at(/blocks/, partial(longer)), /chunk index for "a" is longer than/);
    await refuses(at(new RegExp(sha256(a)), partial(longer)), /file "a" is longer than/);
    await refuses(at(new RegExp(sha256(a)), partial(flipped)), /file "a" was changed/);
    await succeeds(player.update());
    assertHas(player.current(), { a });
});

test("block_is_never_unpacked_beyond_its_signed_size_and_a_missing_one_is_no_fault", async (t) => {
    const studio = await startStudio(t);
    const mirror = await startMirror(t, studio.server);
    await studio.publish("1.0");
    const player = await studio.player({ server: mirror.url });
    const refuses = refusing(player, mirror);
    await studio.publish("1.1", { a: TEXT });
    const { blocks } = (await studio.server.get("/updates/targets/releases/1.1/test-x64/manifest.json")).json;
    const [{ size, index }] = blocks;
    const real = (await studio.server.get(`/updates/blocks/${index.sha256}`)).bytes;
    // The reply is the whole file, as from a host that ignores Range.
    const withFrame = (frame, length = frame.length) => at(/blocks/, () => Buffer.concat([real.subarray(0, index.size), littleEndian(length, 4), frame]));
    const frame = real.subarray(index.size + 4);

    for (const wrong of [zstd(Buffer.alloc(50e6)), zstd(Buffer.alloc(size - 1)), frame.subarray(0, -1)])
        await refuses(withFrame(wrong), /compressed block for "a" was changed.*Keeping version 1\.0/);
    await refuses(withFrame(zstd(Buffer.alloc(size))), /file "a" was changed/);
    await refuses(at(/blocks/, (_, response) => endless(real, response)), /compressed block for "a" is longer than/);
    mirror.tamper = at(/blocks/, answering(403));
    await succeeds(player.update());
    assertHas(player.current(), { a: TEXT });
});

test("update_that_runs_out_of_room_while_copying_chunks_goes_on_later", linuxOnly("limit on a file's size"), async (t) => {
    const studio = await startStudio(t);
    await studio.publish("1.0", { pak: PAK });
    const player = await studio.player();
    const pak = spliced(PAK, 0, 0, "inserted");
    await studio.publish("1.1", { pak });
    player.set("check_every = 0");
    await fails(runProgram("prlimit", ["--fsize=300000", player.program, ...player.words("update")]), /File too large\. Keeping version 1\.0/);
    assert.equal(await player.plays(), "1.0");
    assert.match(await succeeds(player.update()), /Downloaded [\d.]+ KiB of/);
    assertHas(player.current(), { pak });
});

/** A plain file server that ignores Range, and answers 403 for what it lacks, as S3 does. */
async function startBucket(t, folder) {
    const bucket = { seen: [], change: (bytes) => bytes };
    const serve = ({ url, headers }, response) => {
        bucket.seen.push(headers);
        const path = folder + url.replace("/game", "");
        const bytes = existsSync(path) && bucket.change(readFileSync(path), response);
        if (bytes !== true) response.writeHead(bytes ? 200 : 403).end(bytes || "");
    };
    bucket.url = `${await listen(t, http.createServer(serve))}/game/`;
    return bucket;
}

test("files_come_from_files_url_and_from_the_server_if_that_lacks_them_fails_or_lies", async (t) => {
    const folder = `${scratch()}/a bucket`;
    const bucket = await startBucket(t, folder);
    const studio = await startStudio(t, { settings: { "releases.files_url": bucket.url } });
    const server = await startMirror(t, studio.server);
    const fromServer = () => server.seen.splice(0).filter(({ url }) => /^\/updates\/(files|blocks)/.test(url)).length;
    const exports = () => succeeds(studio.admin(["release", "export", folder], { env: { MUSTER_TOKEN: undefined } }));
    const filesOf = (version) => ({ pak: spliced(spliced(PAK, 500 * KB, 0, version), 100 * KB, 0, version), text: spliced(TEXT, 0, 0, version) });

    await studio.publish("1.0", filesOf("1.0"));
    await exports();
    writeFileSync(`${folder}/updates/files/${sha256(filesOf("1.0").pak)}`, "damaged");
    assert.match(await exports(), /of which 1 was new/);
    const player = await studio.player({ server: server.url });
    assert.equal(fromServer(), 0);

    for (const [version, exported, change, complaint] of [
        ["1.1", true, (bytes) => bytes],
        ["1.2", false, (bytes) => bytes, /status 403/],
        ["1.3", true, (bytes) => (bytes.equals(filesOf("1.3").pak) ? Buffer.alloc(bytes.length) : bytes), /"pak" was changed/],
        ["1.4", true, (_, response) => Boolean(response.destroy()), /cannot get/],
    ]) {
        await studio.publish(version, filesOf(version));
        if (exported) await exports();
        bucket.change = change;
        const { status, stderr } = await player.update();
        assert.equal(status, 0, stderr);
        assert.match(stderr, complaint ? new RegExp(`going on with the server instead of ${bucket.url.slice(0, -1)}: .*${complaint.source}`) : /^$/);
        assert.equal(fromServer() > 0, Boolean(complaint), version);
        assertHas(player.current(), filesOf(version));
    }
});
