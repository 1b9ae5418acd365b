// /downloads/{platform}.zip
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { truncateSync, writeFileSync } from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { PLATFORM, describe, makeFolder, script, sha256, startStudio, succeeds } from "../releases/studio.js";
import { scratch } from "../support/places.js";
import { addressOf } from "../support/server.js";

const ZIP = `/downloads/${PLATFORM}.zip`;

function unzip(bytes) {
    const folder = scratch();
    writeFileSync(`${folder}/game.zip`, bytes);
    execFileSync("unzip", ["-q", "game.zip", "-d", "game"], { cwd: folder, env: { ...process.env, LC_ALL: "C.UTF-8" } });
    return `${folder}/game`;
}

/** Asks for the zip, and reads only its headers. */
async function stall(server, from) {
    const request = http.get(server.url + ZIP, { agent: false, headers: { "x-forwarded-for": from } });
    request.on("error", () => {});
    const [response] = await once(request, "response");
    response.on("error", () => {});
    return { status: response.statusCode, response, end: () => request.destroy() };
}

test("zip_holds_the_whole_game_with_its_modes_links_and_names", async (t) => {
    const studio = await startStudio(t, { settings: { "game.name": 'Zoë: "王"/..' } });
    const folder = makeFolder({
        game: script("echo 1"),
        "data/big.pak": randomBytes(1_300_001),
        "data/Zoë 王.txt": "ferns",
        "data/empty": "",
        "lib/libgame.so": { link: "../data/big.pak" },
        saves: null,
    });
    await succeeds(studio.publishFolder("1.0", folder));
    await studio.publish("1.1", {}, { rollout: 50 });
    await studio.publish("2.0", {}, { track: "beta" });

    const reply = await studio.server.get(ZIP);
    assert.equal(reply.headers["content-type"], "application/zip");
    assert.equal(Number(reply.headers["content-length"]), reply.bytes.length);
    assert.equal(decodeURIComponent(reply.headers["content-disposition"].split("UTF-8''")[1]), `Zoë 王-1.0-${PLATFORM}.zip`);
    assert.deepEqual(describe(unzip(reply.bytes)), describe(folder));
    const flags = reply.bytes.readUInt16LE(reply.bytes.indexOf("data/Zoë") - 24);
    assert.ok(flags & 0x800, "Windows needs the flag that marks a name as UTF-8");

    assert.equal((await studio.server.call("HEAD", ZIP)).headers["content-length"], reply.headers["content-length"]);
    assert.equal(execFileSync(`${unzip((await studio.server.get(`${ZIP}?track=beta`)).bytes)}/game`).toString(), "2.0\n");
    const redirect = await studio.server.get(`/downloads/${PLATFORM}?track=beta`);
    assert.deepEqual([redirect.status, redirect.headers.location], [302, `${ZIP}?track=beta`]);
    for (const path of ["/downloads/amiga", "/downloads/amiga.zip", "/downloads/..%2Fx.zip", `${ZIP}?track=nightly`]) {
        const missing = await studio.server.get(path);
        assert.deepEqual([missing.status, missing.headers["content-disposition"]], [404, undefined], path);
    }
});

test("stalled_zips_of_one_address_leave_room_for_others_and_a_lost_file_cuts_the_download", async (t) => {
    const studio = await startStudio(t, { settings: { "limits.downloads_per_address": 0 } });
    const { server } = studio;
    const data = Buffer.alloc(24 << 20, "fern");
    await studio.publish("1.0", { data });
    const stalled = [];
    do stalled.push(await stall(server, addressOf(1)));
    while (stalled.at(-1).status === 200 && stalled.length < 100);
    assert.equal(stalled.at(-1).status, 429);
    assert.ok(stalled.length > 32);
    assert.equal((await server.get(ZIP, { from: addressOf(2) })).bytes.indexOf(data) > 0, true);
    for (const download of stalled) download.end();

    truncateSync(`${server.releases}/files/${sha256(data)}`, 1 << 20);
    const { response } = await stall(server, addressOf(3));
    await new Promise((resolve) => response.resume().on("close", resolve));
    assert.equal(response.complete, false);
    while (!/was cut short: the stored copy of data is too short/.test(server.log)) await once(server.child.stderr, "data");
});

test("zip_resumes_from_any_byte_also_after_a_restart_but_not_into_another_release", async (t) => {
    const studio = await startStudio(t);
    const { server } = studio;
    await studio.publish("1.0", { pak: randomBytes(900_000), "more/text": "ferns" });
    const { bytes, headers } = await server.get(ZIP);
    await server.restart();
    const part = (range) => server.get(ZIP, { headers: { Range: `bytes=${range}`, "If-Range": headers.etag } });
    for (const [first, last] of [[1, ""], [262_144, ""], [700_001, 700_010], [bytes.length - 1, ""]]) {
        const reply = await part(`${first}-${last}`);
        assert.deepEqual([reply.status, sha256(reply.bytes)], [206, sha256(bytes.subarray(first, last ? last + 1 : undefined))]);
    }
    assert.equal((await part(`${bytes.length}-`)).status, 416);
    await studio.publish("1.1");
    assert.equal((await part("1-")).status, 200);
});
