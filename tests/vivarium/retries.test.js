// When a world sends a species to the catalogue again, on a clock that the test moves.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { HOUR, MINUTE, SECOND, startServer } from "../support/server.js";
import { creature, startTimedWorld } from "./worlds.js";

/** A connected world, behind a proxy that counts `uploads`, and fails them while `isBroken`. */
async function start(t, settings) {
    const server = await startServer(t, { settings });
    const proxy = createServer((request, reply) => {
        const isUpload = request.method === "POST" && request.url === "/api/v1/species";
        proxy.uploads += isUpload;
        if (isUpload && proxy.isBroken) return void request.resume().on("end", () => reply.writeHead(502).end());
        const onward = forward(server.url + request.url, { method: request.method, headers: request.headers, agent: false });
        onward.on("response", (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers))).on("error", () => reply.destroy());
        request.pipe(onward);
    });
    await once(Object.assign(proxy, { uploads: 0 }).listen(0, "127.0.0.1"), "listening");
    t.after(() => (proxy.close(), proxy.closeAllConnections()));
    const world = await startTimedWorld(t, `http://127.0.0.1:${proxy.address().port}`);
    await eventually(async () => assert.ok((await world.state()).network.handle));
    const introduce = async (name) => (await world.call("introduce", { code: creature(name, "") }), world.advance(0));

    async function assertUploadsAfter(wait) {
        const before = proxy.uploads;
        await world.advance(wait - 1);
        assert.equal(proxy.uploads, before, `before ${wait} ms`);
        await world.advance(1);
        assert.equal(proxy.uploads, before + 1, `after ${wait} ms`);
    }
    return { server, proxy, world, introduce, assertUploadsAfter };
}

test("failed_upload_is_repeated_after_20_seconds_doubling_up_to_10_minutes_until_it_works", async (t) => {
    const { proxy, world, introduce, assertUploadsAfter } = await start(t);
    proxy.isBroken = true;
    await introduce("Moss");
    for (const seconds of [20, 40, 80, 160, 320, 600, 600]) await assertUploadsAfter(seconds * SECOND);
    const { of, notices } = await world.state();
    assert.deepEqual([of.Moss.listing, of.Moss.population, notices.filter(({ species }) => species === "Moss").length], ["absent", 40, 1]);

    proxy.isBroken = false;
    await assertUploadsAfter(10 * MINUTE);
    await world.advance(HOUR);
    assert.deepEqual([(await world.state()).of.Moss.listing, proxy.uploads], ["listed", 9]);
});

test("upload_that_comes_too_soon_is_repeated_when_the_server_says", async (t) => {
    const { server, world, introduce, assertUploadsAfter } = await start(t, { "species.min_gap": "5m" });
    for (const name of ["Moss", "Fern"]) await introduce(name);
    assert.equal((await world.state()).of.Fern.listing, "absent");
    await server.advance(5 * MINUTE);
    await assertUploadsAfter(5 * MINUTE);
    assert.equal((await world.state()).of.Fern.listing, "listed");
});

test("state_without_a_tick_to_wait_for_is_answered_at_once", async (t) => {
    const { world } = await start(t);
    assert.equal((await fetch(`${world.url}/api/state`, { signal: AbortSignal.timeout(90 * SECOND) })).status, 200);
});
