// The toolbar, the keyboard, and the line that tells what is under the cursor.
import { find, findInput, setText } from "../../map/dom.js";
import { MAX_COORDINATE, floor, holds } from "../grid.js";
import { areaBetween } from "./tools.js";

/** @typedef {import("../grid.js").Point} Point */

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };

/** @param {KeyboardEvent} event @returns {"undo" | "redo" | undefined} */
export function historyKeyOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
    const letter = (ctrlKey || metaKey) && !altKey ? key.toLowerCase() : "";
    return letter === "z" && !shiftKey ? "undo" : letter === "z" || letter === "y" ? "redo" : undefined;
}

export class Controls {
    /** The space bar is down, so a drag moves the map. */
    isPanning = false;
    /** Where Shift and the arrow keys began a rectangle. @type {Point | undefined} */
    #anchor;
    #toolButtons = [.../** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("#tools button"))];

    /** @param {import("./editor.js").Editor} editor @param {import("./tools.js").Tools} tools @param {() => void} showProperties */
    constructor(editor, tools, showProperties) {
        this.showProperties = showProperties;
        this.editor = editor;
        this.tools = tools;
        const { view } = editor;
        /** By the id of the button. @type {Record<string, () => void>} */
        this.commands = {
            undo: () => editor.step("undo"),
            redo: () => editor.step("redo"),
            cut: () => editor.copy(true),
            copy: () => editor.copy(),
            paste: () => editor.paste(),
            delete: () => editor.deleteSelection(),
            "level-up": () => this.#showLevel(view.z + 1),
            "level-down": () => this.#showLevel(view.z - 1),
        };
        for (const [id, command] of Object.entries(this.commands)) find(`#${id}`).addEventListener("click", command);
        for (const button of this.#toolButtons) button.addEventListener("click", () => editor.useTool(button.value));
        find("#level").addEventListener("change", () => this.#showLevel(Number(findInput("#level").value)));
        find("#go").addEventListener("submit", (event) => (event.preventDefault(), this.#goToTyped()));
        const { canvas } = view.map;
        canvas.addEventListener("keydown", (event) => this.#pressOnMap(event) && event.preventDefault(), { capture: true });
        canvas.addEventListener("pointermove", (event) => event.pointerType === "mouse" && !event.buttons && this.#hover(floor(view.map.toCells(view.map.pixelOf(event)))));
        canvas.addEventListener("pointerdown", () => (this.#anchor = undefined));
        canvas.addEventListener("contextmenu", (event) => event.preventDefault());
        for (const type of ["focus", "blur"]) canvas.addEventListener(type, () => view.update());
        document.addEventListener("keydown", (event) => this.#pressAnywhere(event) && event.preventDefault());
        for (const type of ["keyup", "blur"]) addEventListener(type, () => (this.isPanning = false));
    }

    show() {
        const { tool, history, selected, clipboard, view } = this.editor;
        for (const button of this.#toolButtons) button.ariaPressed = String(button.value === tool);
        const hasObjects = selected.some(({ kind }) => kind !== "template");
        const usable = { undo: history.done.length, redo: history.undone.length, cut: hasObjects, copy: hasObjects, paste: clipboard, delete: selected.length };
        for (const [id, isUsable] of Object.entries(usable)) findInput(`#${id}`).disabled = !isUsable;
        if (document.activeElement !== find("#level")) findInput("#level").value = String(view.z);
        view.map.canvas.dataset.tool = tool;
        this.#describeCursor();
    }

    #describeCursor() {
        const cell = this.editor.cursorCell;
        const names = this.tools.stackAt(cell).slice(0, 6).map(({ name }) => name);
        setText(find("#position"), `${cell.x}, ${cell.y}, ${cell.z}${names.length ? `: ${names.join(", ")}` : ""}`);
    }

    /** The select tool leaves the cursor on the cell that was clicked, so that the Paste button can be reached. @param {Point} point */
    #hover(point) {
        if (this.editor.tool === "select" || this.#anchor) return;
        this.editor.cursor = point;
        this.#describeCursor();
    }

    /** @param {number} z */
    #showLevel(z) {
        this.editor.view.map.cancelStroke();
        if (Number.isInteger(z) && Math.abs(z) <= MAX_COORDINATE) this.editor.view.showLevel(z);
        this.editor.model.announce();
    }

    #goToTyped() {
        const { editor } = this;
        const [x, y, z = editor.view.z] = findInput("#go input").value.split(/[\s,;]+/).filter(Boolean).map(Number);
        if (![x, y, z].every((number) => Number.isInteger(number) && Math.abs(number) <= MAX_COORDINATE)) return editor.notify("Give a cell as x, y or as x, y, level.");
        editor.goTo({ x, y, z });
        editor.view.map.canvas.focus();
    }

    /** @param {Point} step @param {KeyboardEvent} event */
    #pressArrow(step, { shiftKey, ctrlKey, metaKey }) {
        const { editor } = this;
        const { map } = editor.view;
        if ((ctrlKey || metaKey) && !editor.moveSelection({ ...step, z: 0 })) return;
        this.#anchor = shiftKey ? (this.#anchor ?? editor.cursor) : undefined;
        editor.cursor = { x: editor.cursor.x + step.x, y: editor.cursor.y + step.y };
        this.tools.frame = this.#anchor && areaBetween(this.#anchor, editor.cursor);
        // The windows lie at the sides, so the cursor stays in the middle half.
        const { x, y, width, height } = map.visible;
        if (!holds(map.visible, editor.cursor)) editor.goTo(editor.cursorCell);
        else if (!holds({ x: x + width / 4, y: y + height / 8, width: width / 2, height: height * 0.75 }, editor.cursor)) map.moveTo({ x: map.center.x + step.x, y: map.center.y + step.y });
    }

    /** Returns whether the key has done something. @param {KeyboardEvent} event */
    #pressOnMap(event) {
        const { editor, tools } = this;
        const { key } = event;
        if (ARROWS[key] && !event.altKey) this.#pressArrow(ARROWS[key], event);
        else if (key === " ") this.isPanning = true;
        else if (key === "Enter" && tools.frame) tools.applyTo(tools.frame);
        else if (key === "Enter") tools.start(editor.cursor, event)?.end();
        else if (key === "Escape") editor.useTool("select"), editor.select([]);
        else if (key === "PageUp" || key === "PageDown") this.commands[key === "PageUp" ? "level-up" : "level-down"]();
        else if (key === "i") tools.pickUp(editor.cursorCell);
        else return false;
        if (key === "Enter" || key === "Escape") this.#anchor = tools.frame = undefined;
        editor.model.announce();
        return true;
    }

    /** Returns whether the key has done something. @param {KeyboardEvent} event */
    #pressAnywhere(event) {
        const target = /** @type {Element} */ (event.target);
        if (event.defaultPrevented || event.altKey || target.closest("dialog, textarea, input:not([type=checkbox], [type=color], [type=range])")) return false;
        const key = event.key.toLowerCase();
        const isShortcut = event.ctrlKey || event.metaKey;
        if (isShortcut && "xc".includes(key) && getSelection()?.toString()) return false;
        const id = isShortcut ? (historyKeyOf(event) ?? { x: "cut", c: "copy", v: "paste" }[key]) : { delete: "delete", backspace: "delete" }[key];
        const isLetter = !isShortcut && !target.matches("select");
        const button = isLetter && this.#toolButtons.find(({ ariaKeyShortcuts }) => ariaKeyShortcuts === key);
        // A template is selected just by making it, so the key deletes one only from its list.
        if (id === "delete" && this.editor.selected[0]?.kind === "template" && !target.closest("#template-tree")) return false;
        if (id) this.commands[id]();
        else if (button) this.editor.useTool(button.value);
        else if (isLetter && key === "m") this.editor.view.map.canvas.focus();
        else if (isLetter && key === "p") this.showProperties();
        else return false;
        return true;
    }
}
