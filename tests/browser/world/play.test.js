// /play, on the demo and on a game's own world.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { textsOf } from "../../support/armorial.js";
import { assertPageWorks, openTab, startBrowser, visit } from "../../support/browser.js";
import { eventually } from "../../support/eventually.js";
import { call } from "../../support/http.js";
import { built, scratch } from "../../support/places.js";
import { put, startField } from "../../support/world.js";
import { pixelOf } from "./pages.js";

const shows = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
const button = (page, name) => page.getByRole("button", { name, exact: true }).first();

async function startDemo(t) {
    const child = spawn(built("muster"), ["demo", "--data", `${scratch()}/demo`, "--listen", "127.0.0.1:0", "--peers", "2", "--history", "1h"], { stdio: ["ignore", "pipe", "ignore"] });
    t.after(() => (child.kill(), once(child, "close")));
    return String(await once(child.stdout, "data")).match(/http\S+/)[0];
}

async function say(page, text) {
    await page.keyboard.press("Enter");
    await page.keyboard.type(`${text}\n`);
}

test("visitor_of_the_demo_walks_from_the_village_to_the_dungeon_and_fights_and_the_bar_follows", async (t) => {
    const [url, page] = [await startDemo(t), await openTab(await startBrowser(t))];
    const bar = async () => textsOf((await call(url, "GET", "/armorial/bars/Wren.svg")).text).join("");
    await visit(page, `${url}/world`);
    await page.getByRole("link", { name: "Play" }).click();
    await page.fill("#guest input", "Wren");
    await assertPageWorks(page);
    await page.keyboard.press("Enter");
    await button(page, "Use Sword rack").click();
    await shows(page, "#items", "In your hand");
    await eventually(async () => assert.match(await bar(), /Online/));
    await page.keyboard.press("ArrowRight");
    await shows(page, "#where", "15, 10, 0");
    for (const x of [21, 27]) {
        await page.waitForFunction(() => !window.tileMap || window.tileMap.center.x % 1 === 0.5);
        await page.mouse.click(...(await pixelOf(page, x, 10)));
        await shows(page, "#where", `${x}, 10, 0`);
    }
    await button(page, "Go to Stairs down").click();
    await button(page, "Go down").waitFor();
    assert.equal(await button(page, "Go up").count(), 0);
    await button(page, "Go down").click();
    await shows(page, "#log", "You enter the Old Crypt.");
    for (const text of ["You hit Rat for 6.", "Wren has slain Rat"]) await button(page, "Attack Rat").click(), await shows(page, "#log", text);
    await shows(page, "#facts", /experience5/);
    const cell = (await page.innerText("#where")).split(" · ")[1];
    await eventually(async () => assert.match(await bar(), new RegExp(`the Old Crypt · ${cell}`)));
    await page.locator("#bar").waitFor();
    await assertPageWorks(page);

    await page.reload();
    await page.fill("#guest input", "Lark");
    await page.press("#guest input", "Enter");
    await shows(page, "#character h2", "Lark");
    await page.reload();
    await button(page, "Go on as Wren").click();
    await shows(page, "#where", cell);
    await shows(page, "#items", "Sword");
});

test("player_with_a_ticket_and_no_websocket_chats_as_text_and_a_used_ticket_is_refused", async (t) => {
    const world = await startField(t, ["ann", "ben"]);
    await world.edit(put("item", "gem", [7, 5], { name: "<b>Gem</b>", description: "<img src=x>" }));
    const [ben, { ticket }] = [await world.logIn("ben", "tcp"), await world.ticket("ann")];
    const page = await openTab(await startBrowser(t), { width: 390, hasTouch: true });
    await page.addInitScript(() => (window.WebSocket = class { constructor() { setTimeout(() => this.onclose()); } }));
    await page.goto(`${world.server.url}/play#ticket=${ticket}`);
    await shows(page, "#where", "5, 5, 0");
    await say(page, 'He said "}{CMD|QUIT} <b>');
    assert.equal(await ben.message(), "ann: He said “}{CMD|QUIT} <b>");
    await ben.command("SAY", "<i>Hello</i>");
    await shows(page, "#log", "ben: <i>Hello</i>");
    await page.touchscreen.tap(...(await pixelOf(page, 7, 5)));
    await button(page, "Inventory").tap();
    await shows(page, "#items", "<b>Gem</b><img src=x>");
    await page.focus("#map");
    await say(page, "/dance wildly");
    await shows(page, "#log", 'Unknown command "dance"');
    await assertPageWorks(page);

    await world.logIn("ann");
    await shows(page, "#entrance .fault", "logged in elsewhere");
    await page.fill("#ticket input", ticket);
    await button(page, "Enter").tap();
    await shows(page, "#entrance .fault", /used/);
    assert.equal(await page.locator("#guest").count(), 0);
});
