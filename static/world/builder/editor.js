// The state that the tools and the windows share, and the commands that more than one of them has.
// Whatever changes it calls `model.announce`.
import { find, plural, setText } from "../../map/dom.js";
import { MAX_COORDINATE, cellOf, holds } from "../grid.js";
import { destinations, move, paste, remove } from "./actions.js";
import { keyOf, ownCell } from "./records.js";

/** @typedef {import("../grid.js").Cell} Cell */
/** @typedef {import("./records.js").Resolved} Resolved */

const NOTICE_MILLISECONDS = 5000;

export class Editor {
    tool = "select";
    /** The template that the tools apply, and as what kind of object. @type {{ kind: string, template: string } | undefined} */
    brush;
    /** The keys of some objects, or of one template. @type {Set<string>} */
    selection = new Set();
    /** The cell that the keyboard and Paste act on. */
    cursor = { x: 0, y: 0 };
    /** All that this token may edit. @type {(import("../grid.js").Area & { z: number | null }) | null} */
    rectangle = null;
    /** @type {{ things: Resolved[], isCut: boolean } | undefined} */
    clipboard;
    #noticeTimer = 0;

    /**
     * @param {import("../view.js").WorldView<Resolved>} view @param {import("./model.js").Model} model
     * @param {import("./history.js").History} history @param {import("../loader.js").Loader} loader
     */
    constructor(view, model, history, loader) {
        this.view = view;
        this.model = model;
        this.history = history;
        this.loader = loader;
    }

    get selected() {
        return [...this.selection].flatMap((key) => this.model.get(key) ?? []);
    }

    get cursorCell() {
        return { ...this.cursor, z: this.view.z };
    }

    /** @param {string} text */
    notify(text) {
        setText(find("#notice"), text);
        clearTimeout(this.#noticeTimer);
        this.#noticeTimer = window.setTimeout(() => setText(find("#notice"), ""), NOTICE_MILLISECONDS);
    }

    /** @param {Iterable<string>} keys */
    select(keys) {
        this.selection = new Set(keys);
        this.model.announce();
    }

    /** @param {string} tool */
    useTool(tool) {
        this.view.map.cancelStroke();
        this.tool = tool;
        this.model.announce();
    }

    /** @param {string} kind @param {string} template */
    useBrush(kind, template) {
        this.brush = { kind, template };
        this.useTool(kind === "place" && ["rectangle", "fill"].includes(this.tool) ? this.tool : "paint");
    }

    /** @param {Cell} cell */
    goTo(cell) {
        this.cursor = { x: cell.x, y: cell.y };
        this.view.centerOn(cell);
        this.model.announce();
    }

    /** @param {Cell | undefined} cell */
    isOutside(cell) {
        const { rectangle } = this;
        return Boolean(cell && rectangle && !(holds(rectangle, cell) && (rectangle.z ?? cell.z) === cell.z));
    }

    /** Returns why the cell cannot be edited, or "". @param {Cell} cell */
    obstacleAt(cell) {
        if (Object.values(cell).some((number) => Math.abs(number) > MAX_COORDINATE)) return "The map ends here.";
        if (this.isOutside(cell)) return "That is outside the rectangle that you may build in.";
        return this.loader.has(cell) ? "" : "That part of the map has not been read yet. Look at it first.";
    }

    /** Tells the designer if not. @param {Cell[]} cells */
    mayEdit(cells) {
        const obstacle = cells.map((cell) => this.obstacleAt(cell)).find(Boolean);
        if (obstacle) this.notify(obstacle);
        return !obstacle;
    }

    /** @param {string} label @param {Resolved[]} things @param {Cell} step @param {typeof move} action */
    #transfer(label, things, step, action) {
        const moves = destinations(things, step);
        if (!moves.length || !this.mayEdit(moves.map(({ to }) => to))) return false;
        this.history.edit(`${label} ${plural(moves.length, "object")}`, (draft) => this.select(action(draft, things, step).map((id) => `o${id}`)));
        return true;
    }

    /** @param {Cell} step */
    moveSelection = (step) => this.#transfer("Move", this.selected, step, move);

    /** What is cut stays until it is pasted, and is then moved, so it keeps its id. */
    copy(isCut = false) {
        const things = this.selected.filter(cellOf);
        if (!things.length) return;
        this.clipboard = { things: this.model.grid.withCarried(things), isCut };
        this.notify(`${plural(things.length, "object")} ${isCut ? "will move to where you paste" : "copied"}. Choose a cell, and paste.`);
        this.model.announce();
    }

    /** The north-west corner lands on the cursor. */
    paste() {
        if (!this.clipboard) return;
        const { things, isCut } = this.clipboard;
        const present = isCut ? things.map((thing) => this.model.get(keyOf(thing)) ?? thing) : things;
        const cells = present.flatMap((thing) => cellOf(thing) ?? []);
        const least = (/** @type {keyof Cell} */ axis) => cells.reduce((low, cell) => Math.min(low, cell[axis]), Infinity);
        const step = { x: this.cursor.x - least("x"), y: this.cursor.y - least("y"), z: this.view.z - least("z") };
        if (!this.#transfer(isCut ? "Move" : "Paste", present, step, isCut ? move : paste)) return;
        if (isCut) this.clipboard = undefined;
        this.useTool("select");
    }

    deleteSelection() {
        const things = this.selected;
        if (!things.length || !this.mayEdit(things.flatMap((thing) => (thing.kind !== "template" && cellOf(thing)) || []).filter(this.loader.has))) return;
        if (things[0].kind === "template" && this.#showUsers(things[0])) return;
        const characters = things.filter(({ kind }) => kind === "character");
        if (characters.length && !confirm(`Delete ${characters.length > 1 ? plural(characters.length, "character") : characters[0].name}? A character may be a player's.`)) return;
        const what = things.length > 1 ? plural(things.length, "object") : `${things[0].kind === "template" ? "the template " : ""}${things[0].name}`;
        this.history.edit(`Delete ${what}`, (draft) => remove(draft, things));
        this.notify(`Deleted ${what}.`);
    }

    /** Selects the objects that the page knows of a template, and returns whether it has any. @param {Resolved} template */
    #showUsers({ name }) {
        const users = [...this.model.grid.things.values()].filter(({ template }) => template === name);
        const cell = users.map(cellOf).find(Boolean);
        if (!users.length) return false;
        if (cell) this.goTo(cell);
        this.select(users.map(keyOf));
        this.notify(`${name} cannot be deleted while it is in use. ${plural(users.length, "object")} of it ${users.length > 1 ? "are" : "is"} now selected.`);
        return true;
    }

    /** @param {"undo" | "redo"} way */
    step(way) {
        this.view.map.cancelStroke();
        const change = this.history[way]();
        this.notify(change ? `${way === "undo" ? "Undone" : "Redone"}: ${change.label}` : `There is nothing to ${way}.`);
        // The view goes to a step that it does not show.
        const { z, map } = this.view;
        const cells = (change?.entries ?? []).flatMap(({ before, after }) => [after, before]).flatMap((record) => (record && record.kind !== "template" && ownCell(record)) || []);
        if (cells.length && !cells.some((cell) => cell.z === z && holds(map.visible, cell))) this.goTo(cells[0]);
    }
}
