// Real Chromium.
import assert from "node:assert/strict";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { executablePath } from "./chromium.js";

/** Starts Chromium, which stops with the test. Starting is slow, so visit many pages in one test. */
export async function startBrowser(t) {
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    t.after(() => browser.close());
    return browser;
}

/**
 * A tab, with Playwright's options for a context. Its `errors` list script errors, console
 * errors, and requests to any host but loopback, which are not sent.
 */
export async function openTab(browser, { width = 1280, ...options } = {}) {
    const context = await browser.newContext({ viewport: { width, height: 800 }, ...options });
    const page = await context.newPage();
    page.setDefaultTimeout(60_000);
    page.errors = [];
    page.on("pageerror", (error) => page.errors.push(error.message));
    page.on("console", (message) => {
        // Chromium also logs the status of an error page itself.
        const isOwnStatus = message.location().url === page.wanted && /status of 4\d\d/.test(message.text());
        if (message.type() === "error" && !isOwnStatus) page.errors.push(`${message.text()} (${message.location().url})`);
    });
    await context.route(
        (url) => !["127.0.0.1", "localhost"].includes(url.hostname),
        (route) => (page.errors.push(`request to ${route.request().url()}`), route.abort()),
    );
    page.hasScripts = options.javaScriptEnabled !== false;
    return page;
}

/** Opens the address. Fails on any of `errors`, on sideways scroll and, with scripts, on a serious axe finding. */
export async function visit(page, url, { status = 200, audit = page.hasScripts } = {}) {
    page.wanted = new URL(url).href;
    assert.equal((await page.goto(url)).status(), status, url);
    await assertPageWorks(page, { audit });
}

export async function assertPageWorks(page, { audit = page.hasScripts } = {}) {
    const overflow = await page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth");
    assert.equal(overflow, 0, `${page.url()} scrolls sideways`);
    assert.deepEqual(page.errors, [], page.url());
    if (!audit) return;
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), [], page.url());
}
