// Two designers, a limited one, and a connection or a session that ends.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startBrowser } from "../../support/browser.js";
import { eventually } from "../../support/eventually.js";
import { ground, patch, put, startField, startWorld, template } from "../../support/world.js";
import { Designer, pictureOf, seesColor } from "./pages.js";

const QUERY = "?x=0&y=0&z=0";

async function startMeadow(t, options) {
    const world = await startWorld(t, options);
    await world.edit(template("Grass", { color: "#00ff00", walkable: true }), template("Water", { color: "#0000ff", walkable: false }), ground(-2, -1, 5, 3), put("item", "sword", [0, 0], { template: "Water", damage: 1, worn: 0 }));
    return world;
}

test("two_designers_see_each_other_and_one_who_edits_an_old_version_is_asked", async (t) => {
    const [world, browser] = [await startMeadow(t), await startBrowser(t)];
    const [ann, ben] = [await Designer.start(browser, world.server, { query: QUERY }), await Designer.start(browser, world.server, { query: QUERY })];
    await ann.swatch("Water").click();
    await ann.click(2, 1);
    await seesColor(ben.page, [2, 1], [0, 0, 245]);
    await ann.press("Escape");
    const values = async () => (await ben.saved(), ["damage", "worn"].map(((sword) => (name) => sword.properties[name])(await world.object("sword"))));

    for (const [answer, theirs, result] of [["Keep theirs", "5", [5, 5]], ["Apply mine", "6", [7, 6]]]) {
        for (const designer of [ann, ben]) await designer.click(3, 3), await designer.click(0, 0);
        await ben.field("damage").fill("7");
        await ann.setProperty("damage", theirs);
        await ann.setProperty("worn", theirs);
        await ann.setProperty("x", "1");
        // The other's page has the new version by now, and only its window has the old one.
        await ben.shows("#position", /^0, 0, 0: Grass$/);
        await ann.setProperty("x", "0");
        await ann.saved();
        await ben.field("damage").press("Enter");
        await ben.shows("#conflict tbody", new RegExp(`damage = ${theirs}; worn = ${theirs}.*damage = 7`));
        await ben.press("Escape");
        await ben.assertWorks(/409/);
        await ben.button(answer).click();
        assert.deepEqual(await values(), result);
    }
    await ann.button("Undo").click();
    await ann.shows("#conflict tbody", "damage = 7");
});

test("work_survives_a_lost_connection_a_lost_reply_a_closed_tab_and_an_ended_session", async (t) => {
    const world = await startMeadow(t);
    await world.server.restart();
    world.server.options.listen = new URL(world.server.url).host;
    const designer = await Designer.start(await startBrowser(t), world.server, { query: QUERY });
    const { page } = designer;
    await designer.swatch("Water").click();
    await page.route("**/world/edits", async (route) => (await route.fetch(), route.abort()), { times: 1 });
    await designer.stroke([-2, -1], [-3, -1]);
    await designer.saved();

    await page.route("**/world/edits", (route) => route.abort());
    await designer.stroke([-2, 0], [-3, 0]);
    await designer.click(-4, 0);
    await designer.press("Control+z");
    await designer.shows("#trouble", "Your work is kept in this browser");
    page.once("dialog", (dialog) => dialog.accept());
    await page.reload();
    await designer.shows("#state", "3 steps not saved yet");
    await page.unroute("**/world/edits");
    await designer.saved();

    await designer.swatch("Water").click();
    await world.server.stop();
    await designer.stroke([-2, 1], [-3, 1]);
    await world.server.restart();
    await page.fill("#sign-in input", "wrong");
    await designer.button("Sign in").click();
    await designer.shows("#sign-in .fault", "That token is not valid");
    await page.fill("#sign-in input", designer.token);
    await designer.button("Sign in").click();
    await designer.saved();
    assert.deepEqual((await pictureOf(world)).slice(2, 5), [".WWGGGG..", ".WWGwGG..", ".WWGGGG.."]);
    assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), []);
    await designer.assertWorks(/Failed to load/);
});

test("text_that_is_being_typed_survives_a_reload_and_no_step_strands_an_item", async (t) => {
    const world = await startMeadow(t);
    await world.edit(template("Troll", { palette: "creature" }));
    const designer = await Designer.start(await startBrowser(t), world.server, { query: QUERY });
    const { page } = designer;
    await designer.click(0, 0);
    await designer.field("damage").fill("42");
    await designer.shows("#state", "Editing");
    page.once("dialog", (dialog) => dialog.accept());
    await page.reload();
    await eventually(async () => assert.equal((await world.object("sword")).properties.damage, 42));

    await designer.saved();
    await designer.click(0, 0);
    await page.fill("#property-name", "owner");
    await page.fill("#property-value", "nobody");
    await designer.press("Enter");
    await designer.shows("#notice", "An owner is the id");
    await designer.swatch("Troll").click();
    await designer.click(2, 1);
    await designer.saved();
    await world.edit(patch("sword", { owner: (await world.game.get("creatures")).creatures[0].id, x: null }));
    await designer.shows("#carrying", "Carries");
    await designer.button("Undo").click();
    await designer.press("m", "Escape");
    await designer.click(-2, 1);
    await designer.setProperty("x", "-1");
    await designer.saved();
    assert.deepEqual([(await pictureOf(world))[4], (await world.game.get("places")).total], ["...GGGw..", 14]);
});

test("limited_builder_paints_only_inside_and_a_refused_step_is_taken_back", async (t) => {
    const world = await startMeadow(t);
    const designer = await Designer.start(await startBrowser(t), world.server, { role: ["builder", "--rectangle", "0,-1,3,3,0"] });
    await designer.swatch("Water").click();
    await designer.stroke([4, -1], [-2, -1]);
    await designer.shows("#notice", "outside the rectangle");
    await designer.saved();
    assert.equal((await pictureOf(world))[2], "..GGWWW..");
    await designer.press("Escape");
    await designer.click(1, 1);
    await designer.button("Edit the template Grass").click();
    await designer.shows("#properties h2", "Template: Grass");
    await designer.setProperty("color", "red");
    await designer.shows("#refusal", /Set color: the template "Grass" is used outside/);
    await designer.assertWorks(/403/);
    await designer.press("Enter");
    await seesColor(designer.page, [2, 1], [0, 245, 0]);
    assert.equal(await designer.button("Behaviours").count(), 0);
});

test("sword_is_enchanted_from_the_builder_first_one_then_all_and_a_failure_shows_its_line", async (t) => {
    const world = await startField(t, ["villain"]);
    await world.behaviour("weapon");
    await world.edit(template("Sword", { damage: 1, behaviours: "weapon" }), patch("villain", { karma: -1 }), put("creature", "zombie", [6, 5], { undead: true, health: 100 }),
        ["one", "other"].map((id) => put("item", id, null, { template: "Sword", owner: "villain" })));
    const player = await world.logIn("villain");
    const blow = async (sword) => (await player.command("USE", sword, "zombie"), (await player.settle()).join(" "));
    const designer = await Designer.start(await startBrowser(t), world.server, { query: "?x=5&y=5&z=0" });
    const { page, button } = designer;
    await designer.click(5, 5);
    await button("one").click();
    await button("Behaviours").click();
    await designer.writeBehaviour("typo", "return {\n  use = function(\n}");
    await designer.shows("#behaviour-result", /Not saved: line 3/);
    assert.equal((await page.innerText("#source mark")).trim(), "3");
    for (const name of ["pure_heart", "undead_slaying"]) {
        await designer.writeBehaviour(name);
        await button("Attach to one").click();
    }
    await designer.saved();
    assert.deepEqual([await blow("one"), await blow("other")], ["Your heart is not pure", "You hit zombie for 1."]);
    await button("Edit the template Sword").click();
    await button("Attach to the template Sword").click();
    await designer.saved();
    assert.match(await blow("other"), /for 1.*burns zombie for 10 more/);

    await page.fill("#source textarea", "return {\n  can_use = function(self)\n    self.damage = 99\n  end,\n}");
    await page.press("#source textarea", "Control+Enter");
    await designer.shows("#behaviour-result", /^Saved/);
    await blow("other");
    await designer.shows("#behaviour-result", /in line 3: .*a test may only read/);
    await designer.shows("#warning-count", "1");
    await eventually(async () => assert.equal((await world.object("zombie")).properties.health, 88));
    await designer.assertWorks(/status of 400/);
});
