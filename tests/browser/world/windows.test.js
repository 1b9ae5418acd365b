// Windows that change while somebody presses or types in them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab, startBrowser } from "../../support/browser.js";
import { eventually } from "../../support/eventually.js";
import { ground, patch, put, startField, startWorld, template } from "../../support/world.js";
import { png } from "../../world/pictures.js";
import { Designer, middleOf } from "./pages.js";

/** A click, with something happening while the button is down. */
async function clickAround(page, locator, meanwhile) {
    await page.mouse.move(...(await middleOf(locator)));
    await page.mouse.down();
    await meanwhile();
    await page.mouse.up();
}

test("builder_keeps_the_selected_text_the_typed_text_and_the_pressed_control", async (t) => {
    const world = await startWorld(t);
    await world.edit(template("Grass", { walkable: true }), ground(0, 0, 1, 1), put("item", "sword", [0, 0], { damage: 1, worn: 1 }));
    const designer = await Designer.start(await startBrowser(t), world.server, { query: "?x=0&y=0&z=0" });
    const { page } = designer;
    const sword = async () => (await designer.saved(), world.object("sword"));
    await designer.click(0, 0);

    await designer.field("worn").selectText();
    await world.edit(patch("sword", { damage: 2, worn: 30 }));
    await eventually(async () => assert.equal(await designer.field("worn").inputValue(), "30"));
    await designer.press("6", "Enter");
    assert.equal((await sword()).properties.worn, 6);

    await designer.field("damage").fill("5");
    await clickAround(page, page.locator("#fields [name=hidden]"), designer.saved);
    const { hidden, properties } = await sword();
    assert.deepEqual([hidden, properties.damage], [true, 5]);

    await clickAround(page, designer.swatch("Grass"), async () => (await world.edit(template("Water", { walkable: false })), designer.swatch("Water").waitFor()));
    await page.locator("#swatches [name=Grass][aria-pressed=true]").waitFor();

    const backgrounds = async () => (await world.game.get("world")).backgrounds.map(({ x, y, z, width }) => [x, y, z, width]);
    await designer.button("Backgrounds").click();
    await page.setInputFiles("#background-file", { name: "plan.png", mimeType: "image/png", buffer: png(40, 30) });
    await page.fill("[name='plan x']", "3");
    await page.fill("[name='plan y']", "4");
    await eventually(async () => assert.equal((await backgrounds())[0][0], 3));
    await world.game.patch("world/backgrounds/plan", { x: 3, y: 0, z: 0, width: 77, height: 9 });
    await eventually(async () => assert.equal(await page.inputValue("[name='plan width']"), "77"));
    await designer.press("2", "Enter");
    await eventually(async () => assert.deepEqual(await backgrounds(), [[3, 42, 0, 77]]));
    await designer.assertWorks();
});

test("player_takes_an_item_while_the_list_of_what_is_near_changes", async (t) => {
    const world = await startField(t, ["ann"]);
    await world.edit(put("item", "gem", [6, 5]), put("creature", "rat", [8, 5], { health: 9 }));
    const page = await openTab(await startBrowser(t));
    await page.goto(`${world.server.url}/play#ticket=${(await world.ticket("ann")).ticket}`);
    await clickAround(page, page.getByRole("button", { name: "Take gem" }), async () => (await world.edit(patch("rat", { health: 4 })), page.getByText("Health 4.").waitFor()));
    await page.getByRole("button", { name: "Drop gem" }).waitFor();
});
