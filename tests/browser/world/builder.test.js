// A designer's whole job, with a mouse, a keyboard and a touch screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab, startBrowser, visit } from "../../support/browser.js";
import { ground, put, startWorld, template } from "../../support/world.js";
import { png } from "../../world/pictures.js";
import { Designer, drag, middleOf, pictureOf, pixelOf, seesColor } from "./pages.js";

const VILLAGE = [".........", ".GGGGGGG.", ".GWWWGGG.", ".GWsWGzG.", ".GWWWGGG.", ".GGGGGGG.", "........."];
const CELLAR = [".........", ".........", ".........", "...WW....", ".........", ".........", "........."];
const PICTURE = { name: "Old Märket (1).PNG", mimeType: "image/png", buffer: png(40, 30) };

/** What each of the three tests builds, as the server has it after a restart. */
async function assertVillage(world, { damage = 9 } = {}) {
    await world.server.restart();
    assert.deepEqual([await pictureOf(world), await pictureOf(world, -1)], [VILLAGE, CELLAR]);
    const [sword] = (await world.map("x=-1&y=0&width=1&height=1")).objects;
    assert.deepEqual([sword.overrides.damage, sword.properties.weight], [damage, 2]);
    assert.deepEqual((await world.game.get("world")).backgrounds.map(({ name, z }) => [name, z]), [["old-market-1", 0]]);
}

test("designer_builds_a_village_with_the_mouse_and_it_is_on_the_public_map_after_a_restart", async (t) => {
    const [world, browser] = [await startWorld(t), await startBrowser(t)];
    const designer = await Designer.start(browser, world.server);
    const { page, button } = designer;
    await designer.assertWorks();
    await button("Backgrounds").click();
    await page.setInputFiles("#background-file", { ...PICTURE, buffer: Buffer.from("no picture") });
    await designer.shows("#background-fault", /is no PNG/);
    await page.setInputFiles("#background-file", PICTURE);
    await designer.shows("#background-list legend", "old-market-1");
    await designer.assertWorks();
    await button("Backgrounds").click();

    await designer.newTemplate("Grass", "terrain", "#00ff00");
    await button("Rectangle").click();
    await designer.stroke([-3, -2], [3, 2]);
    await designer.newTemplate("Wall", "terrain", "#0000ff", { parent: "Grass", walkable: false });
    await button("Paint").click();
    for (const [from, to] of [[[-2, -1], [0, -1]], [[0, -1], [0, 1]], [[0, 1], [-2, 1]], [[-2, 1], [-2, -1]], [[4, 3], [2, 3]]]) await designer.stroke(from, to);
    await button("Erase").click();
    await designer.stroke([2, 3], [4, 3]);
    await designer.newTemplate("Floor", "terrain", "#ff0000");
    await button("Fill").click();
    await designer.click(-1, 0);
    await designer.saved();
    assert.equal((await pictureOf(world))[3], ".GWFWGGG.");
    await button("Level down").click();
    await designer.swatch("Wall").click();
    await button("Paint").click();
    await designer.saved();
    await designer.stroke([-1, 0], [0, 0]);
    await button("Level up").click();

    await designer.newTemplate("Zombie", "creature", "#888888");
    await designer.newTemplate("Sword", "item", "#888888");
    await designer.addProperty("damage", "3");
    await drag(page, await middleOf(designer.swatch("Zombie")), await pixelOf(page, 2, 2));
    await designer.stroke([2, 2], [2, 0]);
    await drag(page, await middleOf(designer.swatch("Sword")), await pixelOf(page, -1, 0));
    await designer.shows("#fields .inherited", /damage.*Inherited from Sword/);
    await designer.setProperty("damage", "9");
    await designer.shows("#fields .overridden", /damage.*Overrides 3 from Sword/);
    await button("Reset damage").click();
    await designer.shows("#fields .inherited", "damage");
    await button("Undo").click();
    await button("Edit the template Sword").click();
    await designer.addProperty("Weight", "2");
    for (let i = 0; i < 4; i++) await button("Undo").click();
    await designer.saved();
    assert.equal((await pictureOf(world))[5], ".GGGGGzG.");
    for (let i = 0; i < 4; i++) await button("Redo").click();
    await designer.saved();
    for (const name of ["Templates", "Behaviours", "Warnings", "Help"]) await button(name).click();
    await designer.assertWorks();

    await assertVillage(world);
    const visitor = await openTab(browser);
    await visit(visitor, `${world.server.url}/world?x=0&y=0&z=0`);
    await seesColor(visitor, [8, 0], [200, 205, 135]);
    await seesColor(visitor, [0, -1], [80, 62, 200]);
    await visitor.click("[data-level='-1']");
    await seesColor(visitor, [-1, 0], [0, 0, 245]);
    await visitor.click("[data-level='0']");
    await seesColor(visitor, [3, 2], [80, 215, 60]);
    await visitor.mouse.click(...(await pixelOf(visitor, 2, 0)));
    await visitor.locator("#cell").getByRole("link", { name: "Zombie" }).click();
    await visitor.getByRole("link", { name: "On the map" }).click();
    await visitor.locator("#cell").getByRole("link", { name: "Zombie" }).waitFor();
    assert.deepEqual(visitor.errors, []);
});

test("keyboard_alone_builds_the_same_village", async (t) => {
    const world = await startWorld(t);
    const designer = await Designer.start(await startBrowser(t), world.server);
    const { page } = designer;
    const tabTo = async (selector) => {
        await page.locator(selector).first().waitFor();
        for (let left = 80; !(await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)); left--) assert.ok(left, `Tab does not reach ${selector}`), await designer.press("Tab");
    };
    const activate = async (selector) => (await tabTo(selector), designer.press("Enter"));
    const write = (text) => designer.press([...text].map((key) => ({ "\t": "Tab", "\n": "Enter" })[key] ?? key));
    const type = async (selector, text) => (await tabTo(selector), await designer.press("Control+a"), write(text));
    const arrows = (way, count, shift = "") => Array(count).fill(`${shift}Arrow${way}`);
    const newTemplate = async (name, makes) => {
        await activate("#palette .new-template");
        await write(`${name}\t${makes}`);
        await activate("#template-glyph");
        await designer.shows("#properties h2", name);
    };

    await activate("[aria-controls=backgrounds]");
    const chooser = page.waitForEvent("filechooser");
    await activate("#background-file");
    await (await chooser).setFiles(PICTURE);
    await designer.shows("#background-list legend", "old-market-1");
    await designer.press("Escape");
    await newTemplate("Grass", "Terrain");
    await designer.press("m", arrows("Left", 3), arrows("Up", 2), arrows("Right", 6, "Shift+"), arrows("Down", 4, "Shift+"), "Enter");
    await newTemplate("Wall", "Terrain");
    await designer.press("m", arrows("Left", 3), "ArrowUp", arrows("Left", 2, "Shift+"), arrows("Up", 2, "Shift+"), "Enter", "ArrowRight", "ArrowDown", "PageDown");
    await designer.shows("#position", "-1, 0, -1");
    await designer.saved();
    await designer.press("Enter", "ArrowRight", "Enter", "PageUp");
    await newTemplate("Zombie", "Creatures");
    await designer.press("m", "ArrowRight", "Enter", "Control+ArrowRight");
    await designer.shows("#position", "2, 0, 0: Zombie, Grass");
    await newTemplate("Sword", "Items");
    await type("#property-name", "damage\t3\n");
    await activate("#swatches [name=Sword]");
    await designer.press(arrows("Left", 3), "Enter");
    await designer.shows("#properties h2", "Item: Sword");
    await type("[name='value damage']", "9\n");
    await activate("[name=open]");
    await designer.shows("#properties h2", "Template: Sword");
    await type("#property-name", "weight\t2\n");
    await activate("#map");
    await designer.press("Control+z", "Control+z", "Control+y");
    await designer.saved();
    await designer.assertWorks();
    await assertVillage(world);
});

test("touch_screen_builds_the_same_village_and_a_pinch_paints_nothing", async (t) => {
    const world = await startWorld(t);
    const designer = await Designer.start(await startBrowser(t), world.server, { hasTouch: true, isMobile: true, width: 1180 });
    const { page, button } = designer;
    const screen = await page.context().newCDPSession(page);
    // A fast swipe would be a fling, which the next tap only stops.
    let timestamp = Date.now() / 1000;
    const touch = (type, ...points) => screen.send("Input.dispatchTouchEvent", { type, timestamp: (timestamp += 0.2), touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    const at = (x, y) => pixelOf(page, x, y);
    const swipe = async (from, to) => {
        await touch("touchStart", from);
        for (const share of [0.3, 0.6, 1]) await touch("touchMove", from.map((start, axis) => start + (to[axis] - start) * share));
        await touch("touchEnd");
    };
    const newTemplate = async (name, makes) => {
        await page.tap("#palette .new-template");
        await page.fill("#template-name", name);
        await page.selectOption("#template-palette", makes);
        await button("Create").tap();
    };
    await button("Backgrounds").tap();
    await page.setInputFiles("#background-file", PICTURE);
    await designer.shows("#background-list legend", "old-market-1");
    await page.tap("#backgrounds .close");

    await newTemplate("Grass", "terrain");
    await button("Rectangle").tap();
    await swipe(await at(-3, -2), await at(3, 2));
    await newTemplate("Wall", "terrain");
    await swipe(await at(-2, -1), await at(0, 1));
    await button("Paint").tap();
    const before = await at(1, 0);
    await touch("touchStart", await at(-3, 0));
    await touch("touchStart", await at(-3, 0), await at(3, 0));
    await touch("touchMove", await at(-4, 0), await at(4, 0));
    await touch("touchEnd");
    assert.ok((await at(1, 0))[0] > before[0] + 5);
    await button("Level down").tap();
    await designer.shows("#position", /, -1$/);
    await designer.saved();
    await swipe(await at(-1, 0), await at(0, 0));
    await button("Level up").tap();

    await newTemplate("Zombie", "creature");
    await newTemplate("Sword", "item");
    await designer.addProperty("damage", "3");
    await swipe(await middleOf(designer.swatch("Zombie")), await at(2, 2));
    await swipe(await at(2, 2), await at(2, 0));
    await designer.swatch("Sword").tap();
    await page.touchscreen.tap(...(await at(-1, 0)));
    await designer.shows("#properties h2", "Item: Sword");
    await designer.field("damage").fill("9");
    await button("Edit the template Sword").tap();
    await designer.shows("#properties h2", "Template: Sword");
    await designer.addProperty("weight", "2");
    for (const name of ["Undo", "Undo", "Redo", "Redo"]) await button(name).tap();
    await designer.saved();
    await page.setViewportSize({ width: 390, height: 750 });
    await designer.assertWorks();
    await assertVillage(world);
});

test("selection_is_moved_copied_cut_and_deleted_with_what_it_carries_and_values_stay_exact", async (t) => {
    const world = await startWorld(t);
    const name = '<img src=x onerror="alert(1)">';
    await world.edit(template("Grass", { walkable: true }), template("Wall", { walkable: false }), template("Troll"), ground(-4, -3, 3, 1), ground(-4, -2, 2, 1, 0, "Wall"),
        put("creature", "troll", [-4, -2], { name, template: "Troll", description: name, constructor: "007" }), put("item", "club", null, { owner: "troll" }));
    await world.game.patch("creatures/troll", '{"properties": {"seed": 9007199254740993}}');
    const designer = await Designer.start(await startBrowser(t), world.server, { query: "?x=0&y=0&z=0" });
    const picture = async (z) => (await designer.saved(), (await pictureOf(world, z)).join(" "));
    await designer.click(-4, -2);
    await designer.shows("#properties h2", `Creature: ${name}`);
    assert.deepEqual([await designer.field("seed").inputValue(), await designer.field("constructor").inputValue()], ["9007199254740993", "007"]);
    await designer.addProperty("code", '"12"');
    await designer.stroke([-5, -4], [-3, -2]);
    await designer.shows("#properties h2", "5 objects");
    await designer.stroke([-3, -2], [-2, -2]);
    assert.equal(await picture(), ".GG...... .tW...... ......... ......... ......... ......... .........");
    await designer.press("Control+c");
    await designer.click(2, 1);
    await designer.press("Control+v", "Control+x", "PageUp");
    await designer.shows("#position", "2, 1, 1");
    await designer.saved();
    await designer.press("Control+v");
    assert.equal(await picture(1), "......... ......... ......... ......... ......GG. ......tW. .........");
    const copy = await world.game.call("GET", "world/map?x=2&y=2&z=1&width=1&height=1");
    assert.match(copy.text, /"code":"12".*"seed":9007199254740993/);
    assert.deepEqual(copy.json.carried.map(({ properties }) => properties.owner), [copy.json.objects[0].id]);
    await designer.press("Delete");
    await designer.saved();
    assert.equal((await world.game.get("items")).total, 1);
    await designer.press(Array(4).fill("Control+z"));
    assert.equal(await picture(), "GGG...... tW....... ......... ......... ......... ......... .........");
    assert.deepEqual((await world.game.get("world")).levels.map(({ z }) => z), [0]);

    await world.edit(put("place", "twin", [-4, -3]), put("item", "adrift", [3, 3], { behaviours: "missing" }));
    await designer.shows("#warning-count", "3");
    await designer.button("Warnings 3").click();
    await designer.button("No place is under adrift, on 3, 3, 0").click();
    await designer.shows("#properties h2", "Item: adrift");
    await designer.assertWorks();
});
