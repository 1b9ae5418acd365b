// Walks the character, one step at a time: by the keys that are held, or along a path to a cell.
import { cellKey } from "../grid.js";

/** @typedef {import("../grid.js").Cell} Cell */
/** @typedef {import("../grid.js").Point} Point */

const STEP_EVERY = 140;
const GIVE_UP_AFTER = 3000; // a step that nothing has answered

/** The straight ones first, so that a path prefers them. @type {[string, number, number][]} */
const WAYS = [["north", 0, -1], ["south", 0, 1], ["west", -1, 0], ["east", 1, 0], ["northwest", -1, -1], ["northeast", 1, -1], ["southwest", -1, 1], ["southeast", 1, 1]];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));

export class Walker {
    /** @type {{ cell: Cell, within: number, then?: () => void } | undefined} */
    #goal;
    /** @type {string | undefined} */
    #nextWay;
    /** The step that awaits its answer. @type {{ from: string, at: number } | undefined} */
    #step;
    #timer = 0;

    /** @param {import("./scene.js").Scene} scene @param {(way: string) => void} move @param {(text: string) => void} tell */
    constructor(scene, move, tell) {
        this.scene = scene;
        this.move = move;
        this.tell = tell;
    }

    /** @param {string} way */
    press(way) {
        [this.#goal, this.#nextWay] = [undefined, way];
        this.goOn();
    }

    /** @param {Cell} cell @param {number} within cells of it @param {() => void} [then] */
    walkTo(cell, within, then) {
        [this.#goal, this.#nextWay] = [{ cell, within, then }, undefined];
        this.goOn();
    }

    /** A message has come. If the character has not moved, it is the refusal of the step. */
    takeMessage() {
        if (this.#step && this.scene.cell && this.#step.from === cellKey(this.scene.cell)) [this.#goal, this.#step.from] = [undefined, ""];
    }

    /** Call this when the scene has changed. */
    goOn() {
        const { cell } = this.scene;
        clearTimeout(this.#timer);
        if (!cell || (!this.#goal && !this.#nextWay)) return;
        const wait = this.#step ? this.#step.at + (this.#step.from === cellKey(cell) ? GIVE_UP_AFTER : STEP_EVERY) - performance.now() : 0;
        if (wait > 0) return void (this.#timer = window.setTimeout(() => this.goOn(), wait));
        const way = this.#nextWay ?? this.#wayToGoal(cell);
        this.#nextWay = undefined;
        this.#step = way ? { from: cellKey(cell), at: performance.now() } : undefined;
        if (way) this.move(way);
    }

    /** Returns the first step of a shortest path through the places in sight, or ends the walk. @param {Cell} start */
    #wayToGoal(start) {
        const goal = this.#goal;
        const isWall = (/** @type {Cell} */ cell) => this.scene.grid.at(cell).some(({ kind, properties }) => kind === "place" && properties.walkable === false);
        const reached = new Map([[cellKey(start), { cell: start, way: "" }]]);
        for (const { cell, way } of goal?.cell.z === start.z ? reached.values() : []) {
            if (goal && distance(cell, goal.cell) <= goal.within) return way || ((this.#goal = undefined), void goal.then?.());
            for (const [name, x, y] of WAYS) {
                const next = { x: cell.x + x, y: cell.y + y, z: cell.z };
                const isSqueezed = isWall({ ...cell, x: next.x }) && isWall({ ...cell, y: next.y });
                if (!reached.has(cellKey(next)) && this.scene.grid.placeAt(next) && !isWall(next) && !isSqueezed) reached.set(cellKey(next), { cell: next, way: way || name });
            }
        }
        this.#goal = undefined;
        if (goal?.cell.z === start.z) this.tell("You see no way there.");
        return undefined;
    }
}
