import assert from "node:assert/strict";
import { test } from "node:test";
import { assertPageWorks, openTab, startBrowser, visit } from "../support/browser.js";
import { ok } from "../support/http.js";
import { startServer } from "../support/server.js";

test("player_finds_a_game_by_its_map_and_by_its_name", async (t) => {
    const server = await startServer(t);
    const games = [["Friday night", 3, "dm17"], ["<b>Frag</b> fest", 12, "dm6"], ["W".repeat(100), 0, "dm17"]];
    for (const [n, [name, players, map]] of games.entries())
        await ok(server.register(n + 1, { listing: { name, players, max_players: 16, properties: { map, password: n === 1 } } }));
    const browser = await startBrowser(t);
    for (const width of [1280, 360]) {
        const page = await openTab(browser, { width });
        const names = () => page.locator("tbody th").allInnerTexts().then((texts) => texts.map((text) => text.slice(0, 6)));
        await visit(page, `${server.url}/servers`);
        assert.deepEqual(await names(), ["<b>Fra", "Friday", "WWWWWW"]);
        await Promise.all([page.waitForURL(/property=/), page.getByRole("link", { name: /dm17/ }).first().click()]);
        assert.deepEqual(await names(), ["Friday", "WWWWWW"]);
        await page.getByRole("searchbox").fill("frid");
        await Promise.all([page.waitForURL(/q=frid/), page.keyboard.press("Enter")]);
        assert.deepEqual(await names(), ["Friday"]);
        await assertPageWorks(page);
    }
});
