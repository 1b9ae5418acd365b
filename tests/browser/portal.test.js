import assert from "node:assert/strict";
import { test } from "node:test";
import { assertPageWorks, openTab, startBrowser, visit } from "../support/browser.js";
import { ok } from "../support/http.js";
import { ODD_NAMES, startKnownWorld } from "../support/portal.js";
import { MINUTE, startServer } from "../support/server.js";

const EIGHT = ODD_NAMES.map((name) => `species=${encodeURIComponent(name)}`).join("&");
const PAGES = { "/": 200, "/species": 200, "/species/Fern": 200, [`/compare?${EIGHT}`]: 200, "/network": 200, "/docs": 200, "/species/Fren": 404, "/?from=x": 400 };

test("pages_are_sound_and_work_with_and_without_scripts", async (t) => {
    const [browser, server, empty] = await Promise.all([startBrowser(t), startKnownWorld(t), startServer(t)]);
    await ok(server.report(3, Object.fromEntries(ODD_NAMES.map((name) => [name, 9]))));
    await server.advance(6 * MINUTE);

    await t.test("narrow_and_dark_and_wide_and_light", async () => {
        for (const options of [{ width: 360, colorScheme: "dark" }, { width: 1280, colorScheme: "light" }]) {
            const page = await openTab(browser, options);
            for (const [path, status] of Object.entries(PAGES)) await visit(page, server.url + path, { status });
            await visit(page, empty.url);
            await visit(page, `${server.url}/species/${ODD_NAMES.at(-1)}?channel=${ODD_NAMES.at(-1)}`, { audit: false });
            await page.close();
        }
    });

    await t.test("forms_and_links_need_no_script", async () => {
        const page = await openTab(browser, { width: 360, javaScriptEnabled: false });
        for (const [path, status] of Object.entries(PAGES)) await visit(page, server.url + path, { status });
        for (const path of ["/species", "/compare", "/network"]) await visit(page, empty.url + path);

        await visit(page, `${server.url}/?range=week`);
        await page.click("summary");
        await page.selectOption("[name=channel]", "pvp");
        await assertPageWorks(page);
        await page.click("text=Apply");
        await page.click("#leaders >> text=Fern");
        assert.match(page.url(), /\/species\/Fern\?range=week&channel=pvp$/);
        assert.equal(await page.textContent("#population"), "30");

        await visit(page, `${server.url}/compare?species=Fern`);
        await page.fill("[list=offers]", "a/b?c#d");
        await page.press("[list=offers]", "Enter");
        await page.click("#lineup >> text=a/b?c#d");
        assert.equal(await page.textContent("h1 bdi"), "a/b?c#d");
    });

    await t.test("script_adds_values_local_time_and_fresh_figures", async () => {
        const page = await openTab(browser, { timezoneId: "Asia/Tokyo" });
        await page.clock.install();
        await visit(page, `${server.url}/species/Fern`, { audit: false });
        assert.match(await page.textContent("#first-seen"), /6 Jan 2026, 08:48/);
        await page.hover("#population_chart .canvas", { position: { x: 5, y: 50 } });
        assert.match(await page.textContent(".readout"), /08:48.*Fern50$/);
        await page.focus("#population_chart .canvas");
        await page.keyboard.press("ArrowRight");
        assert.match(await page.textContent(".readout"), /08:54.*Fern1,234$/);

        await ok(server.report(2, { Fern: 31 }));
        await page.clock.fastForward(30000);
        await page.waitForSelector("#population:text-is('131')");
        await assertPageWorks(page, { audit: false });
    });
});
