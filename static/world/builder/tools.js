// The tools, as strokes on the map. The pointer and the keyboard both make strokes.
import { plural } from "../../map/dom.js";
import { cellOf, cellsOf, floor, holds } from "../grid.js";
import { spriteOf } from "../looks.js";
import { create, destinations, erase, findRegion, paint } from "./actions.js";
import { Draft } from "./history.js";
import { keyOf } from "./records.js";

/** @typedef {import("../grid.js").Area} Area */
/** @typedef {import("../grid.js").Cell} Cell */
/** @typedef {import("../grid.js").Point} Point */
/** @typedef {import("../../map/tile_map.js").Stroke} Stroke */
/** @typedef {import("./editor.js").Editor} Editor */

const MAX_CELLS = 10_000; // of one rectangle or fill
const SELECTED = "#ffd54a";
const STACKING = ["character", "creature", "item", "place"];

/** @type {(a: Point, b: Point) => Area} */
export const areaBetween = (a, b) => ({ x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width: Math.abs(a.x - b.x) + 1, height: Math.abs(a.y - b.y) + 1 });

/** So that a fast drag leaves no gaps. @param {Point} from @param {Point} to */
function* lineBetween(from, to) {
    const steps = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y));
    for (let i = 1; i <= steps; i++) yield { x: Math.round(from.x + ((to.x - from.x) * i) / steps), y: Math.round(from.y + ((to.y - from.y) * i) / steps) };
}

export class Tools {
    /** The rectangle that is being drawn. @type {Area | undefined} */
    frame;
    /** How far the selection has been dragged. @type {Cell | undefined} */
    #drag;

    /** @param {Editor} editor */
    constructor(editor) {
        this.editor = editor;
    }

    /** The topmost comes first. @param {Cell} cell */
    stackAt = (cell) => [...this.editor.model.grid.at(cell)].sort((a, b) => STACKING.indexOf(a.kind) - STACKING.indexOf(b.kind));

    /** @param {Point} point @param {{ shiftKey?: boolean, altKey?: boolean }} keys @returns {Stroke | undefined} */
    start(point, { shiftKey = false, altKey = false }) {
        const { editor } = this;
        const { tool, brush } = editor;
        if (tool === "pan") return undefined;
        editor.cursor = floor(point);
        editor.model.announce();
        const cell = editor.cursorCell;
        if (altKey) return this.#tap(() => this.pickUp(cell));
        if (tool === "select") return this.#select(cell, shiftKey);
        if (tool === "erase") return shiftKey ? this.#frame(cell, (area) => this.applyTo(area)) : this.#brush(cell, "Erase", erase);
        if (!brush || !editor.model.template(brush.template)) return this.#tap(() => editor.notify("Choose something in the palette first."));
        if (brush.kind !== "place") return this.#tap(() => this.drop(editor.cursorCell, brush.kind, brush.template));
        if (tool === "fill") return this.#tap(() => this.#fill(editor.cursorCell, brush.template));
        if (tool === "rectangle" || shiftKey) return this.#frame(cell, (area) => this.applyTo(area));
        return this.#brush(cell, `Paint ${brush.template}`, (draft, each) => paint(draft, each, brush.template));
    }

    /** Puts one object on a cell. @param {Cell} cell @param {string} kind @param {string} template */
    drop(cell, kind, template) {
        const { editor } = this;
        if (!editor.mayEdit([cell])) return;
        if (kind === "place") editor.history.edit(`Paint ${template}`, (draft) => paint(draft, cell, template));
        else editor.history.edit(`Add ${template}`, (draft) => editor.select([`o${create(draft, cell, kind, template)}`]));
    }

    /** Makes the topmost object's template the brush. @param {Cell} cell */
    pickUp(cell) {
        const [top] = this.stackAt(cell);
        if (top?.template) this.editor.useBrush(top.kind, top.template);
    }

    /** Applies the tool to all cells of a rectangle. @param {Area} area */
    applyTo(area, isAdded = false) {
        const { editor } = this;
        const { tool, brush, view } = editor;
        if (area.width * area.height > MAX_CELLS) return editor.notify(`One step may cover ${plural(MAX_CELLS, "cell")}.`);
        if (tool === "select" || tool === "pan") return editor.select([...(isAdded ? editor.selection : []), ...view.grid.within(area, view.z).map(keyOf)]);
        const cells = [...cellsOf(area, view.z)];
        editor.mayEdit(cells);
        const allowed = cells.filter((cell) => !editor.obstacleAt(cell));
        if (tool === "erase") editor.history.edit("Erase", (draft) => allowed.forEach((cell) => erase(draft, cell)));
        else if (brush?.kind === "place") editor.history.edit(`Paint ${brush.template}`, (draft) => allowed.forEach((cell) => paint(draft, cell, brush.template)));
        else editor.notify("Choose a terrain in the palette first.");
    }

    /** @param {CanvasRenderingContext2D} context */
    draw(context) {
        const { view, selected } = this.editor;
        const { visible } = view.map;
        for (const { thing, to } of destinations(selected, this.#drag ?? { x: 0, y: 0, z: 0 })) {
            if (to.z !== view.z || !holds(visible, to)) continue;
            if (thing.kind === "place" && selected.length > 1) Object.assign(context, { fillStyle: `${SELECTED}66` }).fillRect(...view.boxOf(to));
            else view.outline(context, to, SELECTED);
            if (this.#drag) context.drawImage(spriteOf(thing, 64), ...view.boxOf(to));
        }
        if (this.frame) view.outline(context, this.frame, "#fff");
    }

    /** @param {(point: Point) => void} move @param {(isDone: boolean) => void} finish @returns {Stroke} */
    #stroke(move, finish) {
        const { editor } = this;
        const close = (/** @type {boolean} */ isDone) => {
            finish(isDone);
            this.frame = this.#drag = undefined;
            editor.model.announce();
        };
        return { move: (point) => (move(floor(point)), (editor.cursor = floor(point)), editor.view.update()), end: () => close(true), cancel: () => close(false) };
    }

    /** It acts on release, so that the first finger of a pinch does nothing. @param {() => void} action */
    #tap = (action) => this.#stroke(() => {}, (isDone) => isDone && action());

    /** @param {Cell} first @param {(area: Area) => void} action */
    #frame(first, action) {
        this.frame = areaBetween(first, first);
        return this.#stroke((point) => (this.frame = areaBetween(first, point)), (isDone) => isDone && this.frame && action(this.frame));
    }

    /** @param {Cell} first @param {string} label @param {(draft: Draft, cell: Cell) => void} action */
    #brush(first, label, action) {
        const { editor } = this;
        const draft = new Draft(editor.model);
        const touch = (/** @type {Point} */ point) => editor.mayEdit([{ ...point, z: first.z }]) && action(draft, { ...point, z: first.z });
        touch(first);
        return this.#stroke((point) => [...lineBetween(editor.cursor, point)].forEach(touch), (isDone) => (isDone ? editor.history.commit(label, draft) : draft.cancel()));
    }

    /** @param {Cell} first @param {string} template */
    #fill(first, template) {
        const { editor } = this;
        if (!editor.mayEdit([first])) return;
        const { cells, isCut } = findRegion(editor.model, first, editor.view.map.visible, (cell) => !editor.obstacleAt(cell));
        if (cells.length > MAX_CELLS) return editor.notify(`One step may cover ${plural(MAX_CELLS, "cell")}. Zoom in: a fill stays within the view.`);
        editor.history.edit(`Fill with ${template}`, (draft) => cells.forEach((cell) => paint(draft, cell, template)));
        if (isCut) editor.notify("The fill has stopped at the edge of the view.");
    }

    /** A drag moves what is selected, or a figure, and otherwise draws a frame. A click goes down the cell's objects. @param {Cell} first @param {boolean} isAdded */
    #select(first, isAdded) {
        const { editor } = this;
        const stack = this.stackAt(first).map(keyOf);
        const chosen = stack.findIndex((key) => editor.selection.has(key));
        const click = () => {
            const others = editor.selected.filter(cellOf).map(keyOf);
            if (isAdded) editor.select(chosen < 0 ? [...others, ...stack.slice(0, 1)] : others.filter((key) => !stack.includes(key)));
            else editor.select(stack.length ? [stack[editor.selection.size === 1 ? (chosen + 1) % stack.length : 0]] : []);
        };
        const isFigure = stack.length > 0 && editor.model.get(stack[0])?.kind !== "place";
        if (isAdded || (chosen < 0 && !isFigure)) return this.#frame(first, (area) => (area.width * area.height > 1 ? this.applyTo(area, isAdded) : click()));
        if (chosen < 0) editor.select([stack[0]]);
        return this.#stroke(
            (point) => (this.#drag = point.x === first.x && point.y === first.y ? undefined : { x: point.x - first.x, y: point.y - first.y, z: 0 }),
            (isDone) => isDone && (this.#drag ? editor.moveSelection(this.#drag) : chosen >= 0 && click()),
        );
    }
}
