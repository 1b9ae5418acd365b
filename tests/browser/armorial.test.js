import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { ALDARIAN, HARD_NAMES, startGame } from "../support/armorial.js";
import { assertPageWorks, openTab, startBrowser, visit } from "../support/browser.js";
import { ok } from "../support/http.js";
import { unescape } from "../support/portal.js";
import { follow } from "./steps.js";

/** Serves one page from another origin. */
async function startForum(t, body) {
    const forum = http.createServer((request, reply) => reply.setHeader("Content-Type", "text/html; charset=utf-8").end(body));
    await once(forum.listen(0, "127.0.0.1"), "listening");
    t.after(() => {
        forum.close();
        forum.closeAllConnections();
    });
    return `http://localhost:${forum.address().port}/`;
}

/** In the page: how alike two bars are where the name stands, from -1 to 1, blurred a little. */
function likeness(pair) {
    const [a, b] = pair.map((id) => {
        const canvas = new globalThis.OffscreenCanvas(50, 8).getContext("2d");
        canvas.imageSmoothingQuality = "high";
        canvas.drawImage(globalThis.document.getElementById(id), 110, 64, 200, 32, 0, 0, 50, 8);
        const reds = [...canvas.getImageData(0, 0, 50, 8).data.filter((_, i) => i % 4 === 0)];
        const mean = reds.reduce((sum, red) => sum + red) / reds.length;
        return reds.map((red) => red - mean);
    });
    const dot = (x, y) => x.reduce((sum, value, i) => sum + value * y[i], 0);
    return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

async function checkBarsInAForum(t, browser, server) {
    const embeds = HARD_NAMES.map((name, i) => {
        const bar = (ending) => `${server.url}/armorial/bars/${encodeURIComponent(name)}.${ending}?size=large`;
        return `<img id="png${i}" crossorigin src="${bar("png")}"><img id="svg${i}" crossorigin src="${bar("svg")}">
                <iframe src="${bar("html")}" width="400" height="150" style="border:0"></iframe>`;
    });
    const page = await openTab(browser);
    await visit(page, await startForum(t, embeds.join("")), { audit: false });
    assert.deepEqual(await page.$$eval("img", (all) => all.map((img) => [img.naturalWidth, img.naturalHeight])), Array(12).fill([400, 150]));
    for (const [i, name] of HARD_NAMES.entries()) {
        const frame = page.frameLocator(`iframe >> nth=${i}`);
        assert.deepEqual(await frame.locator("text").allTextContents(), ["Muster", name]);
        assert.deepEqual(await frame.locator("html").evaluate((root) => [root.scrollWidth, root.scrollHeight]), [400, 150]);
        // The browser shapes the SVG's text by itself, so it is an independent check of the PNG.
        const alike = await Promise.all(HARD_NAMES.map((_, j) => page.evaluate(likeness, [`png${i}`, `svg${j}`])));
        assert.ok(alike[i] > 0.8 && alike[i] === Math.max(...alike), `${name}: ${alike}`);
    }
}

async function checkSignatureMaker(t, browser, server) {
    const page = await openTab(browser, { permissions: ["clipboard-read", "clipboard-write"] });
    await visit(page, `${server.url}/armorial/characters/${encodeURIComponent(HARD_NAMES[5])}`, { audit: false });
    assert.equal(await page.textContent("h1"), HARD_NAMES[5]);
    const unfurled = await server.get(new URL(await page.getAttribute('meta[property="og:image"]', "content")).pathname);
    assert.deepEqual([unfurled.status, unfurled.headers["content-type"]], [200, "image/png"]);

    // From here on the line is so slow that nothing arrives.
    await page.route("**/armorial/**", () => {});
    await page.selectOption("[name=size]", "small");
    await page.selectOption("[name=theme]", "ember");
    await page.click("#signature .snippet button");
    await page.waitForSelector("text=Copied");
    assert.match(await page.evaluate("navigator.clipboard.readText()"), /size=small&theme=ember/);
    assert.match(await page.getAttribute(".preview img", "src"), /size=small&theme=ember$/);
    const [bbcode, markdown, ...html] = await page.locator("#signature pre").allTextContents();
    const [link, picture] = [`${server.url}/armorial/id/5`, `${server.url}/armorial/bars/id/5.png?size=small&theme=ember`];
    assert.equal(bbcode, `[url=${link}][img]${picture}[/img][/url]`);
    assert.equal(markdown, `[![\\<b\\>\\&"'](${picture})](${link})`);

    const served = await server.get("/armorial/id/5?size=small&theme=ember");
    assert.deepEqual([bbcode, markdown, ...html], [...served.text.matchAll(/<pre>(.*?)<\/pre>/g)].map(([, text]) => unescape(text)));

    const forum = await openTab(browser);
    await visit(forum, await startForum(t, html.join("")), { audit: false });
    assert.deepEqual(await forum.$eval("a img", (img) => [img.alt, img.naturalWidth, img.width]), [HARD_NAMES[5], 250, 250]);
    assert.equal(await forum.frameLocator("iframe").locator("text").textContent(), HARD_NAMES[5]);
}

/** In the page: the colour of a picture's first pixel. */
async function firstPixel(bytes) {
    const canvas = new globalThis.OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(await globalThis.createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...canvas.getImageData(0, 0, 1, 1).data];
}

async function checkFramedBarsCorners(t, browser, server) {
    const snippet = unescape((await server.get("/armorial/id/9?size=small")).text.match(/&lt;iframe.*iframe&gt;/)[0]);
    const bare = `<iframe src="${server.url}/armorial/bars/id/9.html" width="250" height="68" style="border:0"></iframe>`;
    const page = await openTab(browser);
    await visit(page, await startForum(t, `<html style="color-scheme:dark;background:#123456">${snippet}<br>${bare}`), { audit: false });
    const cornerOf = async (n) => page.evaluate(firstPixel, [...await page.locator("iframe").nth(n).screenshot()]);
    assert.deepEqual(await cornerOf(0), [0x12, 0x34, 0x56, 255], "the snippet rounds the frame, and the page shows through");
    assert.ok((await cornerOf(1)).slice(0, 3).every((channel) => channel < 100), "a frame without that style has the bar's colour");
}

async function checkRanksOnAPhone(browser, server) {
    const page = await openTab(browser, { width: 390 });
    await visit(page, `${server.url}/armorial/characters/Knight%201`, { audit: false });
    await follow(page, () => page.click("text=#30"));
    assert.match(await page.textContent("tr:target"), /^\s*30[^]*Knight 1\b/);
    const [row, rankings] = await Promise.all(["tr:target", ".rankings"].map((selector) => page.locator(selector).boundingBox()));
    assert.ok(row.y >= 0 && row.y + row.height <= 800, "the row is in view");
    assert.ok(rankings.y + await page.evaluate("scrollY") < 500, "the rankings are on the first screen");
}

async function checkPagesWithoutScripts(browser, server) {
    const page = await openTab(browser, { javaScriptEnabled: false });
    const click = (selector) => follow(page, () => page.click(selector));
    const names = () => page.locator("tbody th a").allTextContents();
    await visit(page, `${server.url}/armorial`);
    assert.deepEqual((await names()).slice(0, 2), ["Knight 29", "Knight 28"]);
    assert.equal(await page.locator(".featured img").count(), 1);
    await click("[rel=next]");
    assert.equal((await names())[0], "Knight 5");
    await click(".chips >> text=Gold");
    assert.deepEqual([(await names())[0], await page.textContent("tbody .place")], ["Knight 0", "1"]);
    await page.fill("[name=q]", "KNIGHT 2");
    await click(".seek button");
    assert.deepEqual((await names()).slice(0, 3), ["Knight 2", "Knight 20", "Knight 21"]);

    await click("tbody >> text=House Ashgrove");
    assert.equal(await page.textContent("main h2"), "31 members");
    await click("text=Aldarian");
    await page.selectOption("[name=theme]", "frost");
    await click("#signature button");
    assert.match(await page.textContent("#signature pre"), /theme=frost/);
    await click("nav >> text=Armorial");
    await click(".tabs >> text=Items");
    await click("text=Yew longbow");
    assert.equal(await page.textContent(".story"), "<i>Tall</i>");
    await assertPageWorks(page);
    await visit(page, `${server.url}/armorial/characters/Aldarain`, { status: 404 });
    assert.deepEqual(await page.locator(".chips a").allTextContents(), ["Aldarian"]);
}

async function checkSearchBox(browser, server) {
    const page = await openTab(browser);
    await visit(page, `${server.url}/armorial`, { audit: false });
    for (const [typed, name] of [["Galahad", "Sir Galahad"], ["eowen", "Éowen Brûlé"], [" D’Arc ", "D'Arc"], ["Arana", "Araña Roja"], ["aha", "Sir Galahad"]]) {
        await page.fill("[name=q]", typed);
        await follow(page, () => page.press("[name=q]", "Enter"));
        assert.deepEqual(await page.locator("tbody th a").allTextContents(), [name], typed);
    }
}

/** Copy must not be offered while the script that keeps the snippets current is still on its way. */
async function checkCopyBeforeTheScriptArrives(browser, server) {
    const page = await openTab(browser, { permissions: ["clipboard-read", "clipboard-write"] });
    let arrive;
    const arrived = new Promise((resolve) => (arrive = resolve));
    await page.route("**/armorial.js*", (route) => arrived.then(() => route.continue()));
    await Promise.all([page.waitForResponse("**/portal.js*"), page.goto(`${server.url}/armorial/id/9`, { waitUntil: "commit" })]);
    await page.selectOption("[name=theme]", "frost");
    assert.equal(await page.locator(".snippet button").count(), 0);
    arrive();
    await page.click("#signature .snippet button");
    await page.waitForSelector("text=Copied");
    assert.match(await page.evaluate("navigator.clipboard.readText()"), /theme=frost/);
}

async function checkNarrowPages(browser, server) {
    const long = "W".repeat(100);
    const page = await openTab(browser, { width: 360 });
    for (const [colorScheme, paths] of [["light", ["?q=w", `/characters/${long}`, "/creatures"]], ["dark", ["/characters/Aldarian", "/id/7", ""]]]) {
        await page.emulateMedia({ colorScheme });
        // An audit is slow, so each colour scheme has one list or profile audited.
        for (const path of paths) await visit(page, `${server.url}/armorial${path}`, { audit: path === paths[0] });
    }
}

test("bars_work_in_a_forum_and_pages_work_in_a_browser", async (t) => {
    const { server, game } = await startGame(t);
    for (const [id, name] of HARD_NAMES.entries()) await game.put(`characters/${id}`, { name });
    for (const name of ["Sir Galahad", "D'Arc", "Araña Roja"]) await game.put(`characters/${encodeURIComponent(name)}`, { name });
    await game.put("households/7", { name: "House Ashgrove" });
    await game.put("items/8", { name: "Yew longbow", properties: { description: "<i>Tall</i>" } });
    await game.put("characters/9", { name: "Aldarian", properties: ALDARIAN });
    await game.put("characters/10", { name: "W".repeat(100), properties: { zone: "z".repeat(300), household: "h".repeat(100), ["p".repeat(100)]: 1e300 } });
    const knight = (n) => `{OBJ|PLAYER|"k${n}"|"Knight ${n}"}{OBJ|PROP|"k${n}"|"level"|${n}}{OBJ|PROP|"k${n}"|"gold"|${99 - n}}`
        + `{OBJ|PROP|"k${n}"|"household"|${n % 2 ? 7 : '"house ashgrove"'}}`;
    await ok(game.tags(Array.from({ length: 30 }, (_, n) => knight(n)).join("")));

    const browser = await startBrowser(t);
    // One at a time: each step has a deadline, and all tabs share one clipboard.
    await checkBarsInAForum(t, browser, server);
    await checkFramedBarsCorners(t, browser, server);
    await checkSignatureMaker(t, browser, server);
    await checkCopyBeforeTheScriptArrives(browser, server);
    await checkSearchBox(browser, server);
    await checkRanksOnAPhone(browser, server);
    await checkPagesWithoutScripts(browser, server);
    await checkNarrowPages(browser, server);
});

test("links_follow_the_public_address", async (t) => {
    const { server, game } = await startGame(t, { settings: { "server.public_url": "https://example.org/game" } });
    await game.put("characters/1", { name: "Aldarian", properties: ALDARIAN });
    for (const path of ["/armorial", "/armorial/id/1", "/armorial/bars/id/1.html"]) {
        const { text } = await server.get(`/game${path}`);
        assert.match(text, /href="(https:\/\/example.org)?\/game\/armorial\/(id\/1|characters\/Aldarian)"/);
        assert.doesNotMatch(text, /(href|src)="\/(?!game\/)|127\.0\.0\.1/, path);
    }
});

test("name_or_id_of_dots_has_a_link_that_works", async (t) => {
    const { server, game } = await startGame(t);
    await ok(game.tags('{OBJ|PLAYER|1|".."}{OBJ|ITEM|".."|"Bow"}'));
    for (const [list, name] of [["characters", ".."], ["items", "Bow"]]) {
        const [, link] = (await server.get(`/armorial/${list}`)).text.match(/class="who">[^]*?<a href="([^"]*)"/);
        const { text } = await server.get(new URL(link, server.url).pathname);
        assert.equal(text.match(/<h1><bdi>([^<]*)/)?.[1], name);
    }
});
