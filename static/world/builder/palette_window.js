// The templates to paint with, or to drag onto the map. A template's property `palette` says what it makes.
import { find, findInput, make, makeButton } from "../../map/dom.js";
import { floor } from "../grid.js";
import { makeIcon } from "../looks.js";
import { refill } from "../refill.js";

/** @typedef {import("./records.js").Resolved} Resolved */

const MAX_SHOWN = 300;
const DRAG_PIXELS = 6;
const collator = new Intl.Collator(undefined, { numeric: true });
const GROUPS = [["place", "Terrain"], ["creature", "Creatures"], ["item", "Items"], ["character", "Characters"], ["", "Others"]];

/** Returns the kind of object that a template is for, or "". @param {Resolved} template */
export function kindFor({ properties: { palette, walkable } }) {
    if (palette === "terrain" || (palette === undefined && walkable !== undefined)) return "place";
    return GROUPS.find(([kind]) => kind === palette)?.[0] ?? "";
}

/** @type {(a: Resolved, b: Resolved) => number} */
export const byName = (a, b) => collator.compare(a.name, b.name);

/** @type {(template: Resolved, kind?: string) => HTMLElement} */
export const iconOf = (template, kind) => makeIcon({ ...template, kind: kindFor(template) || kind || "item", template: template.name });

export class PaletteWindow {
    #shown = "";
    /** @type {Set<string>} */
    #folded = new Set();

    /** @param {import("./editor.js").Editor} editor @param {import("./tools.js").Tools} tools */
    constructor(editor, tools) {
        this.editor = editor;
        this.tools = tools;
        find("#palette-search").addEventListener("input", () => this.show());
        find("#other-kind").addEventListener("change", () => this.show());
    }

    show() {
        const { model, brush } = this.editor;
        const [wanted, otherKind] = [findInput("#palette-search").value.trim().toLowerCase(), findInput("#other-kind").value];
        const templates = [...model.templates.values()].filter(({ name }) => name.toLowerCase().includes(wanted)).sort(byName);
        const key = JSON.stringify([wanted, otherKind, templates.map((each) => [each.name, kindFor(each), each.properties.color, each.properties.glyph, each.properties.walkable])]);
        if (key !== this.#shown) {
            const groups = GROUPS.flatMap(([kind, title]) => {
                const members = templates.filter((each) => kindFor(each) === kind);
                const more = members.length > MAX_SHOWN ? [make("p", { className: "muted" }, "Search to see the rest.")] : [];
                const swatches = make("div", { className: "swatches" }, ...members.slice(0, MAX_SHOWN).map((each) => this.#makeSwatch(each, kind || otherKind)));
                const group = make("details", { open: Boolean(wanted) || !this.#folded.has(kind) }, make("summary", {}, title), swatches, ...more);
                group.ontoggle = ({ target }) => wanted || this.#folded[/** @type {HTMLDetailsElement} */ (target).open ? "delete" : "add"](kind);
                return members.length ? group : [];
            });
            refill(find("#swatches"), groups);
            find("#other-kind-row").hidden = templates.every(kindFor);
        }
        this.#shown = key;
        find("#palette-empty").hidden = model.templates.size > 0;
        find("#palette-search").hidden = !model.templates.size;
        for (const button of find("#swatches").querySelectorAll("button")) button.ariaPressed = String(button.name === brush?.template);
    }

    /** @param {Resolved} template @param {string} kind */
    #makeSwatch(template, kind) {
        const { editor } = this;
        const button = makeButton(iconOf(template, kind), () => {}, { name: template.name, title: template.name });
        button.append(make("bdi", {}, template.name));
        button.onclick = (event) => {
            editor.useBrush(kind, template.name);
            // A key made this click, so the next keys are meant for the map.
            if (!event.detail) editor.view.map.canvas.focus();
        };
        button.onpointerdown = (press) => press.button || this.#startDrag(press, template, kind);
        return button;
    }

    /** @param {PointerEvent} press @param {Resolved} template @param {string} kind */
    #startDrag(press, template, kind) {
        const { editor } = this;
        const { map } = editor.view;
        const [ghost, listening] = [iconOf(template, kind), new AbortController()];
        const { signal } = listening;
        const isOverMap = (/** @type {PointerEvent} */ event) => document.elementFromPoint(event.clientX, event.clientY) === map.canvas;
        const stop = () => (listening.abort(), ghost.remove());
        ghost.classList.add("ghost");
        const follow = (/** @type {PointerEvent} */ event) => {
            if (!ghost.isConnected && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < DRAG_PIXELS) return;
            document.body.append(ghost);
            ghost.style.translate = `${event.clientX}px ${event.clientY}px`;
            if (isOverMap(event)) editor.cursor = floor(map.toCells(map.pixelOf(event)));
            editor.view.update();
        };
        const drop = (/** @type {PointerEvent} */ event) => {
            if (ghost.isConnected && isOverMap(event)) {
                this.tools.drop(editor.cursorCell, kind, template.name);
                if (kind !== "place") editor.useTool("select");
                map.canvas.focus();
            }
            stop();
        };
        addEventListener("pointermove", follow, { signal });
        addEventListener("pointerup", drop, { signal });
        addEventListener("pointercancel", stop, { signal });
    }
}
