import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { startWorld } from "../support/world.js";
import { png } from "./pictures.js";

const PATH = "world/backgrounds/village";
const WHERE = "?x=-2&y=0&z=0&width=40&height=30";
const jpeg = (width) => Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 4, 0, 0, 0xff, 0xc2, 0, 11, 8, 0, 9, width >> 8, width & 255, 1, 1, 0x11, 0]);
const webp = (width) => Buffer.concat([Buffer.from("RIFF\0\0\0\0WEBPVP8X\n\0\0\0\0\0\0\0"), Buffer.from([(width - 1) & 255, (width - 1) >> 8, 0, 8, 0, 0])]);

test("background_is_kept_moved_and_served_as_the_type_that_its_bytes_have", async (t) => {
    const { server, game } = await startWorld(t);
    for (const [picture, type] of [[jpeg(8192), "image/jpeg"], [webp(8192), "image/webp"], [png(8, 6), "image/png"]]) {
        await ok(game.call("PUT", PATH + WHERE, picture, { "Content-Type": "text/html" }));
        const { headers, bytes } = await server.get(`/api/v1/${PATH}`);
        assert.deepEqual([headers["content-type"], headers["x-content-type-options"], bytes], [type, "nosniff", picture]);
        assert.equal((await server.get(`/api/v1/${PATH}`, { headers: { "If-None-Match": headers.etag } })).status, 304);
    }
    const moved = await game.patch(PATH, { x: 1, y: 2, width: 3, height: 4 });
    await server.restart();
    assert.deepEqual((await ok(server.get("/api/v1/world"))).backgrounds, [{ name: "village", x: 1, y: 2, width: 3, height: 4, z: null, sha256: moved.sha256 }]);
    await ok(game.call("DELETE", PATH));
    assertProblem(await server.get(`/api/v1/${PATH}`), 404, "not_found");
});

test("what_is_no_picture_or_too_large_is_refused", async (t) => {
    const { game } = await startWorld(t);
    for (const body of ["", '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>', png(4, 4).subarray(0, 18), jpeg(5).subarray(0, 12)])
        assertProblem(await game.call("PUT", PATH + WHERE, body, { Accept: "application/json" }), 415, "unsupported_type");
    for (const picture of [png(1, 1, 8193), jpeg(8193), webp(8193)]) assertProblem(await game.call("PUT", PATH + WHERE, picture), 413, "too_large", { detail: /8193 by/ });
    assertProblem(await game.call("PUT", PATH + WHERE, "", { "Content-Length": 8 * 1024 * 1024 + 1 }), 413, "too_large");
    assert.deepEqual((await game.get("world")).backgrounds, []);
});

test("background_is_private_where_positions_are", async (t) => {
    const { server, game } = await startWorld(t, { settings: { "armorial.private": "x,y,z" } });
    await game.put(PATH + WHERE, png(4, 4));
    assertProblem(await server.get(`/api/v1/${PATH}`), 404, "not_found");
    assert.deepEqual([(await ok(server.get("/api/v1/world"))).backgrounds.length, (await game.get("world")).backgrounds.length], [0, 1]);
});
