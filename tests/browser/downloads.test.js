// /downloads, as players see it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { startStudio, succeeds } from "../releases/studio.js";
import { openTab, startBrowser, visit } from "../support/browser.js";
import { scratch } from "../support/places.js";
import { AGENTS, imitation } from "../downloads/launchers.js";

const WINDOWS = { platform: "windows-x86_64", launcher: imitation("windows") };
const LINUX = { platform: "linux-x86_64", launcher: imitation("linux") };

const pageFor = (server, agent, query = "") => server.get(`/downloads${query}`, { headers: { "user-agent": agent } });

/** The large button's address and words, or undefined. */
async function buttonFor(...args) {
    const found = (await pageFor(...args)).text.match(/class="button primary download" href="([^"]*)">([^]*?)<\/a>/);
    return found && `${found[1]} ${found[2].replace(/<[^>]*>/g, "").trim()}`;
}

test("each_visitor_gets_the_button_of_their_own_platform_also_from_the_cache", async (t) => {
    const studio = await startStudio(t);
    const { server } = studio;
    await studio.publish("1.0", {}, WINDOWS);
    await studio.publish("1.1", {}, LINUX);
    await studio.publish("1.2", {}, { platform: "linux-arm64" });
    for (let round = 0; round < 2; round++) {
        assert.equal(await buttonFor(server, AGENTS.windows), "/downloads/windows-x86_64 Download for Windows Version 1.0 · 32.5 KiB");
        assert.match(await buttonFor(server, AGENTS.linux), /^\/downloads\/linux-x86_64 Download for Linux \(x86_64\) Version 1.1/);
        assert.match(await buttonFor(server, AGENTS.linuxOnArm), /^\/downloads\/linux-arm64.zip Download for Linux \(aarch64\) Version 1.2/);
        assert.match(await buttonFor(server, "curl/8"), /Download for Windows/);
        for (const [agent, words] of [
            [AGENTS.mac, /no version for macOS[^]*another computer/],
            [AGENTS.android, /no version for Android[^]*on your computer/],
            [AGENTS.iphone, /no version for iOS[^]*on your computer/],
        ]) {
            const reply = await pageFor(server, agent);
            assert.equal(await buttonFor(server, agent), null);
            assert.match(reply.text, words);
            assert.match(reply.text, /href="\/downloads\/windows-x86_64"[^]*href="\/downloads\/linux-x86_64"/);
            assert.match(reply.headers.vary, /User-Agent/);
        }
    }
    await studio.publish("1.0", {}, { platform: "osx" });
    assert.match(await buttonFor(server, AGENTS.mac), /^\/downloads\/osx.zip Download for macOS/);
});

test("button_offers_the_newest_release_that_is_fully_rolled_out_on_the_track", async (t) => {
    const studio = await startStudio(t);
    const button = (query) => buttonFor(studio.server, AGENTS.windows, query);
    await studio.publish("1.0", {}, { ...WINDOWS, rollout: 99 });
    assert.match((await pageFor(studio.server, AGENTS.windows)).text, /Nothing to download here yet/);
    await succeeds(studio.release("rollout", { version: "1.0", percent: 100 }));
    await studio.publish("1.1", {}, WINDOWS);
    await studio.publish("2.0", {}, { ...WINDOWS, track: "beta" });
    assert.match(await button(), /Version 1.1/);
    assert.match(await button("?track=beta"), /^\/downloads\/windows-x86_64\?track=beta .*Version 2.0/);
    assert.equal(await button("?track=nightly"), null);
    assert.equal((await pageFor(studio.server, AGENTS.windows, "?track=a/b")).status, 400);
    await succeeds(studio.release("withdraw", { version: "1.1" }));
    assert.match(await button(), /Version 1.0/);
});

test("notes_are_markdown_in_which_html_stays_text_at_every_width", async (t) => {
    const name = `<b>"Zoë's" & 王`;
    const studio = await startStudio(t, { settings: { "game.name": name } });
    const browser = await startBrowser(t);
    const page = await openTab(browser, { userAgent: AGENTS.windows });
    await visit(page, `${studio.server.url}/downloads`);
    assert.match(await page.innerText("#get"), /No releases yet/);

    const notes = `${scratch()}/notes.md`;
    const lines = ["# Ferns", "- **Faster**: press <Enter>", "- [trap](javascript:alert(1)) ![map](https://game.example/map.png)"];
    writeFileSync(notes, `${lines.join("\r\n")}\r\n\r\n<script>alert(1)</script>\r\n\r\n${"long".repeat(100)}`);
    await studio.publish("1.0", {}, { ...WINDOWS, notes });
    await studio.publish("1.0", {}, { ...LINUX, notes });
    await visit(page, `${studio.server.url}/downloads`);
    assert.equal(await page.innerText("h1"), `Get ${name}`);
    assert.equal(await page.innerText("#news .notes h3"), "Ferns");
    assert.equal(await page.innerText("#news strong"), "Faster");
    assert.match(await page.innerText("#news"), /press <Enter>[^]*<script>alert\(1\)<\/script>/);
    const links = await page.locator("#news a").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    assert.deepEqual(links, ["", "https://game.example/map.png"]);
    assert.equal(await page.locator(".notes").count(), 1);
    for (const userAgent of [AGENTS.linux, AGENTS.iphone])
        await visit(await openTab(browser, { userAgent, width: 360, colorScheme: "dark" }), `${studio.server.url}/downloads`);
});
