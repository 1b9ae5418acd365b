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
    const widths = await page.locator("#background-list input").evaluateAll((inputs) => inputs.map((input) => input.offsetWidth - input.parentElement.offsetWidth));
    assert.deepEqual(widths, [0, 0, 0, 0]);
    await designer.press("Control+a", "Delete", "Enter");
    await designer.shows("#background-fault", /^y /);
    await designer.assertWorks(/status of 400/);
});

async function startOnSword(t) {
    const world = await startWorld(t);
    await world.edit(template("Blade"), template("Club"), put("item", "sword", [0, 0], { template: "Blade", color: "red", damage: 6 }), put("item", "gem", [2, 0], { color: "blue" }));
    const designer = await Designer.start(await startBrowser(t), world.server, { query: "?x=0&y=0&z=0" });
    await designer.click(0, 0);
    await designer.shows("#properties h2", "sword");
    return { world, designer, page: designer.page };
}

test("colour_and_list_that_are_open_act_on_what_the_designer_saw", async (t) => {
    const { world, designer, page } = await startOnSword(t);
    await page.click("#fields [name=template]");
    await page.locator("#fields [name=template]:open").waitFor();
    await world.edit(template("Axe", { palette: "item" }));
    await designer.swatch("Axe").waitFor();
    await designer.press("ArrowDown", "Enter");
    await eventually(async () => assert.equal((await world.object("sword")).template, "Club"));
    await page.locator("#fields option", { hasText: "Axe" }).waitFor({ state: "attached" });

    await page.click("#fields [name=picker]");
    await page.locator("#fields [name=picker]:open").waitFor();
    await eventually(async () => (await designer.press("ArrowDown"), assert.notEqual(await page.inputValue("#fields [name=picker]"), "#ff0000")));
    await designer.click(2, 0);
    await designer.shows("#properties h2", "gem");
    await designer.saved();
    assert.match((await world.object("sword")).properties.color, /^#(?!ff0000)/);
    assert.equal((await world.object("gem")).properties.color, "blue");
});

test("escape_takes_typing_back_and_undo_after_enter_takes_the_step_back", async (t) => {
    const { world, designer, page } = await startOnSword(t);
    const damage = designer.field("damage");
    const type = async (...keys) => (await damage.selectText(), designer.press(keys));
    const becomes = (text) => eventually(async () => assert.equal(await damage.inputValue(), text));
    const { revision } = await world.object("sword");
    await type("4", "Escape", "Tab");
    await becomes("6");
    await designer.saved();
    assert.equal((await world.object("sword")).revision, revision);

    await type("4", "0", "Enter", "Control+z", "Tab");
    await becomes("6");
    await designer.saved();
    assert.equal((await world.object("sword")).properties.damage, 6);

    await type("7", "Backspace", "6", "Enter");
    await world.edit(patch("sword", { damage: 1 }));
    await becomes("1");

    await designer.button("Behaviours").click();
    await designer.writeBehaviour("plain", "return {}");
    await designer.shows("#behaviour-result", /^Saved/);
    await world.behaviour("plain", "return {} -- theirs");
    await designer.shows("#behaviour-result", /^Someone else/);
    assert.equal(await page.inputValue("#source textarea"), "return {} -- theirs");
});

test("player_takes_an_item_while_the_list_of_what_is_near_changes", async (t) => {
    const world = await startField(t, ["ann"]);
    await world.edit(put("item", "gem", [6, 5]), put("creature", "rat", [8, 5], { health: 9 }));
    const page = await openTab(await startBrowser(t));
    await page.goto(`${world.server.url}/play#ticket=${(await world.ticket("ann")).ticket}`);
    await clickAround(page, page.getByRole("button", { name: "Take gem" }), async () => (await world.edit(patch("rat", { health: 4 })), page.getByText("Health 4.").waitFor()));
    await page.getByRole("button", { name: "Drop gem" }).waitFor();
});
