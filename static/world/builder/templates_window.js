// The templates under their parents, and the form for a new one.
import { find, findInput, make, makeButton } from "../../map/dom.js";
import { refill } from "../refill.js";
import { byName, iconOf, kindFor } from "./palette_window.js";
import { keyOf, templateKey } from "./records.js";

/** @typedef {import("./records.js").Resolved} Resolved */

const MAX_SHOWN = 1000;
const COLORS = ["#7fb069", "#d9c08c", "#6e6259", "#5b9bd5", "#b0413e", "#e0a458", "#8d6fb8", "#4fb3a9", "#c9d3dc"];

/** Keeps the choice. @param {HTMLInputElement | HTMLSelectElement} select @param {Resolved[]} templates */
export function offerTemplates(select, templates) {
    const { value } = select;
    select.replaceChildren(new Option("None", ""), ...templates.sort(byName).map(({ name }) => new Option(name, name)));
    select.value = templates.some(({ name }) => name === value) ? value : "";
}

export class TemplatesWindow {
    #shown = "";
    #dialog = /** @type {HTMLDialogElement} */ (find("#new-template"));

    /** @param {import("./editor.js").Editor} editor @param {() => void} showProperties */
    constructor(editor, showProperties) {
        this.editor = editor;
        this.showProperties = showProperties;
        for (const button of document.querySelectorAll(".new-template")) button.addEventListener("click", () => this.#ask());
        find("#template-parent").addEventListener("change", () => this.#takeFromParent());
        find("#template-palette").addEventListener("change", () => this.#showFields());
        find("#template-name").addEventListener("input", () => findInput("#template-name").setCustomValidity(""));
        find("#template-cancel").addEventListener("click", () => this.#dialog.close());
        this.#dialog.addEventListener("submit", (event) => this.#create() || event.preventDefault());
    }

    show() {
        const { model, selection } = this.editor;
        const templates = [...model.templates.values()].sort(byName);
        const key = JSON.stringify(templates.map(({ name, template, properties: { color, glyph, palette } }) => [name, template, color, glyph, palette]));
        let left = MAX_SHOWN;
        /** @type {(parent: Resolved | undefined) => HTMLElement[]} */
        const listUnder = (parent) => {
            const children = templates.filter((each) => model.template(each.template) === parent && left-- > 0);
            return children.length ? [make("ul", {}, ...children.map((child) => make("li", {}, this.#makeEntry(child), ...listUnder(child))))] : [];
        };
        if (key !== this.#shown) refill(find("#template-tree"), listUnder(undefined));
        this.#shown = key;
        for (const button of find("#template-tree").querySelectorAll("button")) button.ariaPressed = String(selection.has(button.name));
    }

    /** @param {Resolved} template */
    #makeEntry(template) {
        const button = makeButton(iconOf(template), () => (this.editor.select([keyOf(template)]), this.showProperties()), { name: keyOf(template) });
        button.append(make("bdi", {}, template.name));
        return button;
    }

    #ask() {
        for (const field of ["name", "glyph", "parent"]) findInput(`#template-${field}`).value = "";
        findInput("#template-walkable").checked = true;
        findInput("#template-color").value = COLORS[this.editor.model.templates.size % COLORS.length];
        offerTemplates(findInput("#template-parent"), [...this.editor.model.templates.values()]);
        this.#showFields();
        this.#dialog.showModal();
    }

    #showFields() {
        find("#template-walkable-row").hidden = findInput("#template-palette").value !== "terrain";
    }

    #takeFromParent() {
        const parent = this.editor.model.template(findInput("#template-parent").value);
        if (!parent) return;
        const { color, glyph = "", walkable } = parent.properties;
        if (kindFor(parent)) findInput("#template-palette").value = kindFor(parent).replace("place", "terrain");
        if (/^#[\da-f]{6}$/i.test(String(color))) findInput("#template-color").value = String(color);
        findInput("#template-glyph").value = String(glyph);
        findInput("#template-walkable").checked = walkable !== false;
        this.#showFields();
    }

    /** What the parent has already is inherited. A terrain leads to no other level until its `stairs` is set. */
    #create() {
        const { editor } = this;
        const [name, palette, color, glyph, parentName] = ["name", "palette", "color", "glyph", "parent"].map((field) => findInput(`#template-${field}`).value.trim());
        const fault = !name ? "Give it a name." : editor.model.templates.has(templateKey(name)) ? "A template has this name already." : "";
        findInput("#template-name").setCustomValidity(fault);
        if (!findInput("#template-name").reportValidity()) return false;
        const inherited = editor.model.template(parentName)?.properties ?? {};
        const terrain = palette === "terrain" && { walkable: findInput("#template-walkable").checked, stairs: inherited.stairs ?? false };
        const overrides = Object.fromEntries(Object.entries({ palette, color, glyph, ...terrain }).filter(([property, value]) => value !== (inherited[property] ?? "")));
        editor.history.edit(`New template ${name}`, (draft) => draft.put({ kind: "template", id: "", name, template: parentName || null, hidden: false, overrides }));
        editor.select([templateKey(name)]);
        editor.useBrush(palette.replace("terrain", "place"), name);
        return true;
    }
}
