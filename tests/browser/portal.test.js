import assert from "node:assert/strict";
import { test } from "node:test";
import { introduce } from "../rules/admin.js";
import { assertPageWorks, openTab, startBrowser, visit } from "../support/browser.js";
import { ok } from "../support/http.js";
import { ODD_NAMES, startKnownWorld } from "../support/portal.js";
import { DAY, MINUTE, runProgram, startServer } from "../support/server.js";
import { follow, stopClock } from "./steps.js";

const EIGHT = ODD_NAMES.map((name) => `species=${encodeURIComponent(name)}`).join("&");
const PAGES = { "/": 200, "/species": 200, "/species/Fern": 200, [`/compare?${EIGHT}`]: 200, "/network": 200, "/docs": 200, "/authors": 200, "/compare?species=Fren&species=Moss": 200, "/species/Fren": 404, "/?from=x": 400 };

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
        await follow(page, () => page.click("text=Apply"));
        await follow(page, () => page.click("#leaders >> text=Fern"));
        assert.match(page.url(), /\/species\/Fern\?range=week&channel=pvp$/);
        assert.equal(await page.textContent("#population"), "30");

        await visit(page, `${server.url}/compare?species=Fern`);
        await page.fill("[list=offers]", "a/b?c#d");
        await follow(page, () => page.press("[list=offers]", "Enter"));
        await follow(page, () => page.click("#lineup >> text=a/b?c#d"));
        assert.equal(await page.textContent("h1 bdi"), "a/b?c#d");
    });

    await t.test("script_adds_values_local_time_and_fresh_figures", async () => {
        const page = await openTab(browser, { timezoneId: "Asia/Tokyo" });
        await stopClock(page);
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

    await t.test("click_that_a_refresh_interrupts_still_follows_its_link", async () => {
        const page = await openTab(browser);
        await stopClock(page);
        await page.goto(server.url);
        await page.hover("#leaders >> text=Fern");
        await page.mouse.down();
        const figures = await page.$("#figures");
        await page.clock.fastForward(30000);
        await figures.waitForElementState("hidden");
        await follow(page, () => page.mouse.up());
        assert.equal(await page.textContent("h1 bdi"), "Fern");
    });

    const page = await openTab(browser, { timezoneId: "Asia/Tokyo" });
    await stopClock(page);
    const textAt = async (url, selector) => (await page.goto(url), (await page.innerText(selector)).replace(/\s+/g, " ").trim());

    await t.test("pages_say_what_is_true_of_a_filter_a_past_range_and_the_open_sample", async () => {
        await ok(server.report(4, { Mayfly: [1, { killed: 42 }] }));
        assert.equal(await textAt(`${server.url}/species/Mayfly`, "#deaths"), "42");
        await ok(server.leave(4));
        assert.equal(await textAt(`${server.url}/species/Mayfly`, "h1"), "Mayfly Extinct");
        assert.equal(await textAt(`${server.url}/species/Moss?version=1.3`, "h1"), "Moss None on version 1.3");
        assert.match(await textAt(`${server.url}/species/Moss?to=2026-01-05`, "#figures"), /^Population on 5 Jan 2026 30 ▼ down 40% /);
        assert.equal(await textAt(`${server.url}/network`, "#versions tbody"), "1.5.0 1 50.0% 1.4.0 1 50.0%");
        await page.goto(`${server.url}/charts/species/Fern.svg?country=GB`);
        assert.match(await page.textContent("svg"), /131 alive\s+Population in all countries/);
    });

    await t.test("search_from_the_living_tab_finds_the_extinct_and_the_unreported", async () => {
        await ok(introduce(server, "Araña Roja"));
        for (const [typed, name] of [["dodo", "Dodo"], ["arana", "Araña Roja"]]) {
            await page.goto(`${server.url}/species?status=living`);
            await page.fill("[name=q]", typed);
            await Promise.all([page.waitForURL(/q=/), page.press("[name=q]", "Enter")]);
            assert.deepEqual(await page.locator("#list tbody a").allTextContents(), [name]);
        }
    });

    await t.test("comparison_names_its_species_in_the_address_and_offers_to_mend_a_typo", async () => {
        await page.goto(`${server.url}/compare`);
        assert.deepEqual(new URL(page.url()).searchParams.getAll("species"), await page.locator("#lineup th a").allTextContents());
        await page.goto(`${server.url}/compare?species=Moss&species=Fren`);
        await page.click(".warning >> text=Fern");
        await page.waitForURL(/species=Moss&species=Fern$/);
    });

    await t.test("copy_copies_and_moves_nothing_also_without_the_clipboard_api", async () => {
        await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
        await page.goto(`${server.url}/docs`);
        const height = () => page.evaluate("document.body.scrollHeight");
        await page.evaluate("globalThis.board = navigator.clipboard");
        for (const id of ["register_peer", "leave"]) {
            const button = page.locator(`#${id} button`);
            const before = [await height(), (await button.boundingBox()).width];
            await button.click();
            await page.waitForSelector(`#${id} button:text-is("Copied")`);
            assert.deepEqual([await height(), (await button.boundingBox()).width], before);
            assert.equal((await page.evaluate("board.readText()")).trim(), await page.textContent(`#${id} pre`));
            await page.evaluate('Object.defineProperty(navigator, "clipboard", { value: undefined })');
        }
    });

    await t.test("first_steps_stay_until_both_have_been_run", async () => {
        for (const step of [0, 1]) {
            await page.goto(empty.url);
            await runProgram("sh", ["-c", await page.locator("#statistics pre").nth(step).textContent()]);
        }
        assert.equal(await textAt(empty.url, "#creatures-alive"), "221");
    });

    await t.test("every_time_is_in_one_named_zone", async () => {
        await empty.advance(6 * MINUTE);
        await empty.stall(6 * DAY);
        const text = await textAt(`${empty.url}/?range=week`, "main");
        assert.deepEqual([...new Set(text.match(/UTC|GMT\S*\d|local time/g))], ["GMT+9"]);
        const { from, step, series } = JSON.parse(await page.getAttribute("#population_chart .canvas", "data-chart"));
        const place = parseFloat(await page.getAttribute("#population_chart text:text-is('8 Jan')", "x")) / 100;
        assert.equal(Math.round(from + place * step * series[0].values.length), Date.parse("2026-01-08T00:00:00+09:00"));
    });

    await t.test("figures_say_that_they_are_stale_while_the_server_is_down", async () => {
        await page.goto(empty.url);
        await empty.stop();
        await page.clock.fastForward(30000);
        assert.match(await page.textContent("[role=alert]"), /stale/);
        assert.doesNotMatch(await page.innerText("main"), /\bnow\b/i);

        empty.options.listen = new URL(empty.url).host;
        await empty.restart();
        await page.clock.fastForward(30000);
        await page.waitForSelector("[role=alert]", { state: "detached" });
        assert.equal(await page.textContent("h1"), "The world right now");
    });
});
