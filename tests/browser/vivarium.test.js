// Vivarium's page: the map, the windows and the editor.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertPageWorks, openTab, startBrowser, visit } from "../support/browser.js";
import { ok } from "../support/http.js";
import { startServer } from "../support/server.js";
import { SETTINGS, creature, fileOf, startWorld } from "../vivarium/worlds.js";

/** Gives the map's view: where it draws the corner of the cell (0, 0), and its scale. */
const viewOf = (page) =>
    page.evaluate(async () => {
        const { TileMap } = await import("/static/map/tile_map.js");
        const { draw } = TileMap.prototype;
        const map = await new Promise((resolve) => (TileMap.prototype.draw = function () { return resolve(this), draw.call(this); }));
        TileMap.prototype.draw = draw;
        return { ...map.toPixels({ x: 0, y: 0 }), scale: map.scale, top: map.canvas.getBoundingClientRect().top };
    });

const assertNear = (actual, wanted) => actual.forEach((number, i) => assert.ok(Math.abs(number - wanted[i]) < 1, `${actual} is not ${wanted}`));

async function drag(page, [fromX, fromY], [toX, toY]) {
    await page.mouse.move(fromX, fromY);
    await page.mouse.down();
    await page.mouse.move(toX, toY, { steps: 4 });
    await page.mouse.up();
}

test("map_drags_zooms_pinches_and_shows_the_creature_that_is_clicked", async (t) => {
    const talker = creature("<b>Talker</b>", 'self.memory.said = "<i>" if self.age == 250 then print("<img src=x>", self.id) end');
    const world = await startWorld(t, { files: [fileOf(talker)], speed: 5 });
    const page = await openTab(await startBrowser(t), { hasTouch: true });
    await visit(page, world.url);
    const first = await viewOf(page);
    await drag(page, [300, 500], [400, 550]);
    const moved = await viewOf(page);
    assertNear([moved.x - first.x, moved.y - first.y], [100, 50]);

    await page.mouse.wheel(0, -200);
    let zoomed;
    while ((zoomed = await viewOf(page)).scale === first.scale);
    assertNear([((400 - zoomed.x) * first.scale) / zoomed.scale], [400 - moved.x]);
    const touch = await page.context().newCDPSession(page);
    for (const [type, gap] of [["touchStart", 50], ["touchMove", 75], ["touchMove", 100], ["touchEnd"]])
        await touch.send("Input.dispatchTouchEvent", { type, touchPoints: gap ? [{ x: 400 - gap, y: 500, id: 1 }, { x: 400 + gap, y: 500, id: 2 }] : [] });
    assertNear([(await viewOf(page)).scale], [2 * zoomed.scale]);
    await page.locator("#map").press("0");
    await page.keyboard.press("ArrowRight");
    const view = await viewOf(page);
    assertNear([view.x, view.scale], [first.x - 60, first.scale]);

    const [id, , x, y] = (await world.state()).creatures.find((row) => row[2] > 3000 && row[2] < 4500 && row[3] > 1000);
    await page.mouse.click(view.x + (x / 100) * view.scale, view.top + view.y + (y / 100) * view.scale);
    await page.getByRole("dialog", { name: `<b>Talker</b> ${id}` }).getByText(`1  <img src=x> ${id}`).waitFor();
    assert.equal(await page.innerText("#memory"), '{ said = "<i>" }');
    await page.getByRole("button", { name: "Pause" }).click();
    await world.reaches(({ speed }) => speed === 0);
    await assertPageWorks(page);
});

test("windows_drag_come_to_the_front_stay_on_the_screen_and_work_by_keyboard", async (t) => {
    const world = await startWorld(t, { speed: 0 });
    const page = await openTab(await startBrowser(t));
    await visit(page, world.url);
    const [census, contacts] = ["Census", "Contacts"].map((name) => page.getByRole("dialog", { name }));
    const placeOf = async (window) => window.boundingBox().then(({ x, y }) => [x, y]);
    const frontAt = (x, y) => page.evaluate((point) => document.elementFromPoint(...point).closest(".window").id, [x, y]);
    const start = await placeOf(census);
    await drag(page, [start[0] + 100, start[1] + 10], [400, 210]);
    assertNear(await placeOf(census), [300, 200]);

    await page.getByRole("button", { name: "Contacts" }).press("Enter");
    const before = await placeOf(contacts);
    await page.keyboard.press("ArrowUp");
    assertNear(await placeOf(contacts), [before[0], before[1] - 24]);
    await drag(page, [before[0] + 50, before[1] - 14], [550, 260]);
    assert.equal(await frontAt(600, 265), "contacts");
    await page.mouse.click(400, 212);
    assert.equal(await frontAt(600, 265), "census");

    await drag(page, [400, 212], [1279, 799]);
    await page.setViewportSize({ width: 360, height: 600 });
    await page.waitForFunction(() => [...document.querySelectorAll(".window:not([hidden])")].map((each) => each.getBoundingClientRect()).every(({ left, right, bottom }) => left >= 0 && right <= 360.5 && bottom <= 601));
    await page.keyboard.press("Escape");
    assert.deepEqual([await census.isVisible(), await page.evaluate("document.activeElement.textContent")], [false, "Census"]);
    await contacts.getByRole("button", { name: "Close" }).click();
    assert.equal(await contacts.isVisible(), false);
    await assertPageWorks(page);
});

test("newcomer_mends_a_creature_in_the_editor_and_sees_it_reach_another_world", async (t) => {
    const server = await startServer(t, { realTime: true, settings: SETTINGS });
    const [world, other] = [await startWorld(t, { server: server.url, speed: 10 }), await startWorld(t, { server: server.url, speed: 0 })];
    const page = await openTab(await startBrowser(t));
    await visit(page, world.url);
    await page.getByRole("button", { name: "Editor" }).click();
    const code = await page.inputValue("#code");
    const result = (text) => page.locator("#result").getByText(text).waitFor();
    await page.fill("#code", code.replace("self:wander()", "self:wander("));
    await page.keyboard.press("Control+Enter");
    await result(/^Line 17: unexpected symbol/);
    assert.equal((await page.innerText("#lines mark")).trim(), "17");
    assert.match(page.errors.pop(), /422/);

    await page.fill("#code", code.replace("self:wander()", "self.wander()"));
    await page.getByRole("button", { name: "Try here" }).click();
    await result(/Nibbler\.lua:16: a method needs a colon[^]*barred/);
    await page.reload();
    await page.getByRole("button", { name: "Editor" }).click();
    assert.match(await page.inputValue("#code"), /self\.wander/);

    await page.fill("#code", code);
    await page.getByRole("button", { name: "Introduce" }).click();
    await result("Nibbler is in the catalogue");
    await page.getByRole("button", { name: "Introduce" }).click();
    await result("Nibbler lives here already");
    await page.fill("#code", code.replace("speed = 30", "speed = 29"));
    await page.getByRole("button", { name: "Try here" }).click();
    await page.getByRole("row", { name: /Nibbler.*on trial/ }).waitFor();
    await other.reaches(({ of }) => of.Nibbler?.population);
    await world.call("speed", { speed: 0 }); // it has no plants, so Nibblers would starve
    await page.getByRole("button", { name: "Contacts" }).click();
    await page.getByRole("dialog", { name: "Contacts" }).getByText(/^direct/).waitFor();
    await page.getByRole("button", { name: "Catalogue" }).click();
    await page.getByRole("button", { name: "Code of Nibbler" }).click();
    await result("This is the code of Nibbler");
    await world.reaches(async () => (await ok(server.get("/api/v1/species/Nibbler"))).peers === 2);
    await assertPageWorks(page);
});

/** Waits until the page has read the world anew, and has acted on that. */
async function untilRead(page) {
    for (let i = 0; i < 2; i++) await page.waitForRequest(/state\?after/);
}

test("control_keeps_its_click_and_its_focus_while_the_world_changes_around_it", async (t) => {
    const server = await startServer(t, { realTime: true, settings: SETTINGS });
    const world = await startWorld(t, { server: server.url, files: [fileOf(creature("Moss", 'print("a") print("b") print("c")'))], speed: 0 });
    await world.reaches(({ of }) => of.Moss.listing === "listed" && of.Moss.population);
    const page = await openTab(await startBrowser(t));
    await visit(page, world.url);
    const button = (name) => page.getByRole("button", { name, exact: true });
    async function clickAcross(control, change) {
        await control.hover();
        await page.mouse.down();
        await change();
        await untilRead(page);
        await page.mouse.up();
    }
    async function tryOut(name, kind) {
        await world.call("introduce", { code: creature(name, "", { kind }), trial: true });
        await world.reaches(({ of }) => of[name].population);
    }

    // A row appears above the one that is pressed.
    await clickAcross(button("Moss"), () => tryOut("Alga", "plant"));
    await page.getByRole("dialog", { name: "Moss 1" }).waitFor();

    // A row leaves from above the one that has the focus, for below it.
    await button("Alga").waitFor();
    await page.route(/api\/state/, async (route) => {
        const json = await (await route.fetch()).json();
        json.species.find(({ name }) => name === "Alga").population = 0;
        await route.fulfill({ json });
    });
    await page.locator("#census tbody tr:last-child").getByText("Alga").waitFor();
    assert.equal(await page.evaluate("document.activeElement.textContent"), "Moss");
    await page.unrouteAll({ behavior: "wait" });

    // The log grows above the button.
    await clickAcross(button("Read its code"), async () => {
        await world.call("speed", { speed: 5 });
        await world.reaches(({ tick }) => tick);
        await world.call("speed", { speed: 0 });
    });
    await page.getByText("This is the code of Moss").waitFor();
    await button("Back to my draft").click();

    // The catalogue's new rows arrive.
    await button("Catalogue").click();
    await button("Code of Moss").waitFor();
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route(/api\/catalogue/, (route) => released.then(() => route.continue()));
    await button("Refresh").click();
    await clickAcross(button("Code of Moss"), () => Promise.all([page.waitForResponse(/api\/catalogue/), release()]));
    await page.getByText("This is the code of Moss").waitFor();
});

test("paused_map_shows_a_trial_that_replaces_one_of_as_many_creatures", async (t) => {
    const world = await startWorld(t, { files: [fileOf(creature("Moss", ""))], speed: 0 });
    const tryOut = async (name) => (await world.call("introduce", { code: creature(name, ""), trial: true }), world.reaches(({ of }) => of[name].population));
    await tryOut("First");
    const page = await openTab(await startBrowser(t));
    await visit(page, world.url);
    const reading = await new Promise((resolve) => page.route(/state\?after/, resolve, { times: 1 }));
    await tryOut("Second");
    await reading.continue();
    await page.getByRole("button", { name: "Second" }).click();
    await page.getByRole("dialog", { name: "Second 81" }).getByText("A plant by").waitFor();
});

test("editor_shows_a_failure_whose_notice_overtakes_the_answer_to_its_try", async (t) => {
    const world = await startWorld(t, { files: [fileOf(creature("Moss", ""))], speed: 5 });
    const page = await openTab(await startBrowser(t));
    await visit(page, world.url);
    await page.route(/api\/introduce/, async (route) => {
        const response = await route.fetch();
        await page.locator("#notices").getByText("barred").waitFor();
        await route.fulfill({ response });
    });
    await page.getByRole("button", { name: "Editor" }).click();
    await page.fill("#code", creature("Clumsy", 'error("oops")'));
    await page.getByRole("button", { name: "Try here" }).click();
    await page.locator("#result").getByText(/Clumsy\.lua:3: oops[^]*barred/).waitFor();
});

test("longest_name_fits_the_tables_and_a_creatures_window_leaves_the_code_free", async (t) => {
    const server = await startServer(t, { realTime: true, settings: SETTINGS });
    const name = "W".repeat(100);
    const world = await startWorld(t, { server: server.url, files: [fileOf(creature(name, "").replace("kind =", `author = "${name}", kind =`))], speed: 0 });
    await world.reaches(({ of }) => of[name].listing === "listed" && of[name].population);
    const page = await openTab(await startBrowser(t));
    await visit(page, world.url);
    await page.getByRole("button", { name: "Catalogue" }).click();
    await page.getByRole("button", { name: "Code of" }).waitFor();
    for (const id of ["#census", "#catalogue"]) {
        const [frame, row] = await Promise.all([id, `${id} tbody tr`].map((selector) => page.locator(selector).boundingBox()));
        assert.ok(row.x + row.width <= frame.x + frame.width && row.height < 90, `${id} ${JSON.stringify(row)}`);
    }
    await page.getByRole("button", { name: "Editor" }).click();
    await page.locator("#census button.link").click();
    await page.locator("#creature").waitFor();
    const [editor, chosen] = await Promise.all(["#editor", "#creature"].map((id) => page.locator(id).boundingBox()));
    assert.ok(chosen.x >= editor.x + editor.width);
    await assertPageWorks(page);
});
