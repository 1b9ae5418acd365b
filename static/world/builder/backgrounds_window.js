// The pictures under the map. They are saved at once, and are no part of the undo history.
import { find, findInput, make, makeButton, messageOf, setText } from "../../map/dom.js";
import { queryOf } from "../api.js";
import { onChange, refill } from "../refill.js";

/** @typedef {import("../view.js").Background} Background */

const MAX_BYTES = 8 * 1024 * 1024;
const SIDES = /** @type {const} */ (["x", "y", "width", "height"]);

export class BackgroundsWindow {
    #shown = "";

    /** @param {import("./editor.js").Editor} editor @param {import("./session.js").Session} session @param {() => Promise<void>} readAgain */
    constructor(editor, session, readAgain) {
        this.editor = editor;
        this.session = session;
        this.readAgain = readAgain;
        const [file, opacity] = [findInput("#background-file"), findInput("#opacity")];
        file.addEventListener("change", () => this.#attempt(() => this.#upload(/** @type {FileList} */ (file.files)[0]).finally(() => (file.value = ""))));
        opacity.addEventListener("input", () => ((editor.view.opacity = Number(opacity.value) / 100), editor.view.update()));
    }

    show() {
        const { backgrounds, z } = this.editor.view;
        const here = backgrounds.filter((background) => (background.z ?? z) === z);
        const key = JSON.stringify(here);
        if (key !== this.#shown) refill(find("#background-list"), here.map((background) => this.#makeEntry(background)));
        this.#shown = key;
    }

    /** @param {() => Promise<unknown>} action */
    async #attempt(action) {
        setText(find("#background-fault"), "");
        await action().catch((error) => setText(find("#background-fault"), messageOf(error)));
        this.#shown = "";
        await this.readAgain().catch(() => {});
        this.show();
    }

    /** It starts in the middle of the view, with its proportions. @param {File} file */
    async #upload(file) {
        const { view, rectangle } = this.editor;
        if (file.size > MAX_BYTES) throw new Error(`${file.name} has ${(file.size / 2 ** 20).toFixed(1)} MB, and a background may have ${MAX_BYTES / 2 ** 20} MB.`);
        const picture = await createImageBitmap(file).catch(() => Promise.reject(new Error(`${file.name} is no PNG, JPEG or WebP picture.`)));
        const room = rectangle ?? view.map.visible;
        const scale = Math.min(room.width / picture.width, room.height / picture.height) * (rectangle ? 1 : 0.8);
        const [width, height] = [picture.width, picture.height].map((pixels) => Math.max(Math.round(pixels * scale), 1));
        const stem = file.name.replace(/\.\w+$/, "").normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[^a-z\d_]+/g, "-").replace(/^-|-$/g, "").slice(0, 50) || "background";
        await this.readAgain();
        let name = stem;
        for (let number = 2; view.backgrounds.some((background) => background.name === name); number++) name = `${stem}-${number}`;
        const area = { x: room.x + Math.floor((room.width - width) / 2), y: room.y + Math.floor((room.height - height) / 2), z: view.z, width, height };
        await this.session.call("PUT", `world/backgrounds/${name}?${queryOf(area)}`, file);
    }

    /** @param {Background} background */
    #makeEntry({ name, z, ...area }) {
        const path = `world/backgrounds/${name}`;
        const move = (/** @type {HTMLInputElement} */ input) => {
            const inputs = input.closest("fieldset")?.querySelectorAll("input") ?? [];
            this.#attempt(() => this.session.call("PATCH", path, { z: z ?? undefined, ...Object.fromEntries(SIDES.map((side, i) => [side, inputs[i].valueAsNumber])) }));
        };
        const remove = () => confirm(`Delete the background "${name}"? This cannot be undone.`) && this.#attempt(() => this.session.call("DELETE", path));
        const labels = SIDES.map((side) => make("label", {}, make("span", {}, side), onChange(make("input", { type: "number", name: `${name} ${side}`, value: String(area[side]) }), move)));
        return make("fieldset", {}, make("legend", {}, name), ...labels, makeButton("Delete", remove, { ariaLabel: `Delete ${name}` }));
    }
}
