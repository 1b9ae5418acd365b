import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openTab, startBrowser } from "../support/browser.js";
import { ok } from "../support/http.js";
import { startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

const PICTURES = [
    "/armorial/bars/Aldarian.png", "/armorial/bars/id/1.svg?size=large", "/Armorial/Character/Aldarian/xl",
    "/charts/species/Moss.svg", "/badges/peers.svg",
];

const page = await openTab(await startBrowser({ after }));

/** Loads each path in an <img>, which fails unless the browser can draw the reply. */
async function assertDrawn(server, paths, status) {
    for (const path of paths) {
        const url = new URL(path, server.url).href;
        const decode = (src) => Object.assign(new globalThis.Image(), { src }).decode().then(() => true, () => false);
        const [reply, isDrawn] = await Promise.all([page.waitForResponse(url), page.evaluate(decode, url)]);
        assert.deepEqual([reply.status(), isDrawn, reply.headers()["cache-control"]], [status, true, "no-cache"], path);
    }
}

test("mistyped_address_of_a_picture_gives_a_picture", async (t) => {
    const server = await startServer(t);
    await page.goto(`${server.url}/armorial`);
    await assertDrawn(server, [
        "/charts/species/Moss.svg?range=%3Cfortnight", "/charts/species/%FF.svg", `/charts/species/${"x".repeat(101)}.svg`,
        "/badges/peers.svg?country=Atlantis", "/badges/peers.svg?version=%00%01%EF%BF%BF%C3%28]]>",
    ], 400);
    await assertDrawn(server, [
        "/armorial/bars/Nobody.png?theme=neon", "/armorial/bars/Aldarian.jpg", "/armorial/bars/AC/DC.png", "/armorial/bars/.png",
        "/Armorial/Character/Aldarian/xxl", "/charts/species/Moss.png", "/badges/players.svg",
    ], 404);
    const { text } = await server.get("/charts/species/Moss.svg?range=%3Cfortnight");
    assert.match(text, /<text [^>]*>range must be/);
    assert.doesNotMatch(text, /<fortnight/);
});

test("picture_over_the_rate_limit_is_still_a_picture", async (t) => {
    const server = await startServer(t, { settings: { "limits.requests_per_minute": 1 } });
    await page.goto(`${server.url}/armorial`);
    await assertDrawn(server, [...PICTURES, "/armorial/bars/Aldarian.jpg"], 429);
});

test("picture_for_a_banned_address_is_still_a_picture", async (t) => {
    const server = await startServer(t);
    await page.goto(`${server.url}/armorial`);
    await ok(server.post("/api/v1/admin/rules", { kind: "deny_address", value: "127.0.0.1" }, { token: await createToken(server, "admin") }));
    await assertDrawn(server, PICTURES, 403);
});
