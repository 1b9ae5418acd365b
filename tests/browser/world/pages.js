// A designer at the builder, and cells on any of the world's maps.
import { readFileSync } from "node:fs";
import { assertPageWorks, openTab } from "../../support/browser.js";
import { ok } from "../../support/http.js";
import { ROOT } from "../../support/places.js";
import { createToken } from "../../support/tokens.js";

/** Runs in the page: the map that it draws next. */
async function findMap() {
    const { TileMap } = await import("/static/map/tile_map.js");
    const { draw } = TileMap.prototype;
    const drawn = new Promise((resolve) => (TileMap.prototype.draw = function () { return resolve(this), draw.call(this); }));
    document.querySelector("#map").dispatchEvent(new Event("keydown"));
    window.tileMap = await drawn;
    TileMap.prototype.draw = draw;
}

/** The middle of a cell, in the page's pixels. */
export async function pixelOf(page, x, y) {
    await page.evaluate(findMap);
    return page.evaluate(([x, y]) => {
        const [pixel, box] = [window.tileMap.toPixels({ x: x + 0.5, y: y + 0.5 }), window.tileMap.canvas.getBoundingClientRect()];
        return [pixel.x + box.left, pixel.y + box.top];
    }, [x, y]);
}

/** Waits until the canvas has this colour near the corner of a cell. A tile's specks make it a little darker. */
export async function seesColor(page, [x, y], color) {
    await page.evaluate(findMap);
    await page.waitForFunction(([x, y, color]) => {
        const pixel = window.tileMap.toPixels({ x: x + 0.15, y: y + 0.15 });
        const [...found] = window.tileMap.context.getImageData(pixel.x, pixel.y, 1, 1).data;
        return color.every((value, i) => Math.abs(value - found[i]) < 28);
    }, [x, y, color]);
}

export async function drag(page, from, to) {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 3 });
    await page.mouse.up();
}

export const middleOf = async (locator) => {
    await locator.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await locator.boundingBox();
    return [x + width / 2, y + height / 2];
};

export class Designer {
    /** Signs in with a new token, which `role` may follow with more of the command's words. */
    static async start(browser, server, { role = ["builder"], query = "", ...options } = {}) {
        const [page, token] = [await openTab(browser, options), await createToken(server, ...role)];
        await page.goto((page.wanted = `${server.url}/admin/world${query}`));
        await page.fill("[name=token]", token);
        await page.keyboard.press("Enter");
        const designer = Object.assign(new Designer(), { page, token });
        await designer.saved();
        return designer;
    }

    button = (name) => this.page.getByRole("button", { name, exact: true });
    swatch = (name) => this.page.locator("#swatches").getByRole("button", { name, exact: true });
    field = (name) => this.page.locator(`#fields [name="value ${name}"]`);
    click = async (x, y) => this.page.mouse.click(...(await pixelOf(this.page, x, y)));
    stroke = async (from, to) => drag(this.page, await pixelOf(this.page, ...from), await pixelOf(this.page, ...to));
    shows = (selector, text) => this.page.locator(selector).filter({ hasText: text }).waitFor();
    saved = () => this.shows("#state", /^Saved$/);

    async press(...keys) {
        for (const key of keys.flat()) await this.page.keyboard.press(key);
    }

    async newTemplate(name, makes, color, { parent, walkable } = {}) {
        await this.page.click("#palette .new-template");
        await this.page.fill("#template-name", name);
        await this.page.selectOption("#template-palette", makes);
        if (parent) await this.page.selectOption("#template-parent", parent);
        if (color) await this.page.fill("#template-color", color);
        if (walkable === false) await this.page.uncheck("#template-walkable");
        await this.button("Create").click();
        await this.shows("#properties h2", `Template: ${name}`);
    }

    async addProperty(name, value) {
        await this.page.fill("#property-name", name);
        await this.page.fill("#property-value", value);
        await this.page.press("#property-value", "Enter");
        await this.field(name.toLowerCase()).waitFor();
    }

    async setProperty(name, value) {
        await this.field(name).fill(value);
        await this.field(name).press("Tab");
    }

    async writeBehaviour(name, source = readFileSync(`${ROOT}/examples/behaviours/${name}.lua`, "utf8")) {
        await this.page.selectOption("#behaviour", "");
        await this.page.fill("#behaviour-name", name);
        await this.page.fill("#source textarea", source);
        await this.button("Save").click();
    }

    /** The browser logs each refused request. */
    async assertWorks(expected = /^$/) {
        this.page.errors = this.page.errors.filter((error) => !expected.test(error));
        await assertPageWorks(this.page);
    }
}

/** A level from -4, -3 to 4, 3, with each object as the first letter of its template, and a figure over its place. */
export async function pictureOf({ game }, z = 0) {
    const { places, objects } = await ok(game.call("GET", `world/map?x=-4&y=-3&z=${z}&width=9&height=7`));
    const rows = Array.from({ length: 7 }, () => Array(9).fill("."));
    for (const { kind, template, properties: { x, y } } of [...places, ...objects]) rows[y + 3][x + 4] = kind === "place" ? template[0] : template[0].toLowerCase();
    return rows.map((row) => row.join(""));
}
