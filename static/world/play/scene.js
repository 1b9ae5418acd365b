// What the player sees: the objects that the server's tags tell of, on a map that follows the character.
import { cellKey, cellOf, holds } from "../grid.js";
import { colorOf } from "../looks.js";
import { WorldView, drawLabel } from "../view.js";

/** @typedef {import("../grid.js").Cell} Cell */
/** @typedef {import("../grid.js").Point} Point */
/** @typedef {import("../grid.js").Thing} Thing */

const STEP_MILLISECONDS = 140;
const SPEECH_MILLISECONDS = 5000;
const MAX_REMEMBERED = 50_000;

/** @type {Record<string, string>} */
const KINDS = { PLAYER: "character", ACTOR: "creature", PLACE: "place", ITEM: "item" };

export class Scene {
    /** Of the player's character. */
    id = "";
    /** The colours of places that have left the sight. @type {Map<string, string>} */
    #remembered = new Map();
    /** @type {Map<string, { from: Point, at: number }>} */
    #steps = new Map();
    /** By the speaker's name. @type {Map<string, string>} */
    #speech = new Map();

    /** @param {number} sight @param {(point: Point) => void} onPick */
    constructor(sight, onPick) {
        this.sight = sight;
        /** @type {WorldView} */
        this.view = new WorldView({
            onPick,
            colorAt: (x, y) => {
                const cell = { x, y, z: this.view.z };
                const place = this.grid.placeAt(cell);
                return place ? colorOf(place) : this.#isInSight(cell) ? undefined : this.#remembered.get(cellKey(cell));
            },
            positionOf: (thing) => this.#positionOf(thing),
            drawOver: (context) => this.#drawOver(context),
        });
        this.grid = this.view.grid;
        this.view.map.scale = Math.min(Math.max(Math.floor(Math.min(this.view.map.width, this.view.map.height) / (2 * sight + 2)), 30), 48);
    }

    get self() {
        return this.grid.things.get(this.id);
    }

    get cell() {
        return this.self && cellOf(this.self);
    }

    clear() {
        for (const id of [...this.grid.things.keys()]) this.grid.remove(id);
        this.id = "";
    }

    /** Takes the OBJ tags of one message. The first object of a session is the player's character. @param {import("./tags.js").Field[][]} tags */
    take(tags) {
        /** @type {Map<string, Thing | undefined>} */
        const changed = new Map();
        for (const [, type, given, name, value] of tags) {
            const id = String(given);
            const thing = changed.has(id) ? changed.get(id) : this.grid.things.get(id);
            const properties = { ...thing?.properties };
            const property = /^[XYZ]$/.test(String(name)) ? String(name).toLowerCase() : String(name);
            if (type === "UNSET") delete properties[property];
            if (KINDS[String(type)]) changed.set(id, { id, kind: KINDS[String(type)], name: String(name), properties: { ...properties, description: value } });
            else changed.set(id, thing && type !== "GONE" ? { ...thing, properties: type === "PROP" ? { ...properties, [property]: value } : properties } : undefined);
            this.id ||= id;
        }
        for (const [id, thing] of changed) this.#replace(id, thing);
        this.view.showLevel(this.cell?.z ?? this.view.z);
        this.#follow();
    }

    /** @param {string} name @param {string} text */
    showSpeech(name, text) {
        this.#speech.set(name, text);
        setTimeout(() => (this.#speech.get(name) === text && this.#speech.delete(name), this.view.update()), SPEECH_MILLISECONDS);
        this.view.update();
    }

    /** @param {string} id @param {Thing | undefined} thing */
    #replace(id, thing) {
        const old = this.grid.things.get(id);
        const [from, to] = [old && cellOf(old), thing && cellOf(thing)];
        if (this.#remembered.size > MAX_REMEMBERED) this.#remembered.clear();
        if (old?.kind === "place" && from) this.#remembered.set(cellKey(from), colorOf(old));
        const distance = from && to && from.z === to.z ? Math.max(Math.abs(from.x - to.x), Math.abs(from.y - to.y)) : Infinity;
        if (old && from && distance === 1) this.#steps.set(id, { from: this.#positionOf(old) ?? from, at: performance.now() });
        else if (distance) this.#steps.delete(id);
        if (thing) this.grid.put(thing);
        else this.grid.remove(id);
    }

    get #sightArea() {
        const { cell, sight } = this;
        return cell ? { x: cell.x - sight, y: cell.y - sight, width: 2 * sight + 1, height: 2 * sight + 1 } : null;
    }

    /** @param {Cell} cell */
    #isInSight = (cell) => Boolean(this.#sightArea && holds(this.#sightArea, cell));

    /** @param {Thing} thing @returns {Point | undefined} */
    #positionOf(thing) {
        const [to, step] = [cellOf(thing), this.#steps.get(thing.id)];
        if (!to || !step) return to;
        const share = Math.min((performance.now() - step.at) / STEP_MILLISECONDS, 1);
        return { x: step.from.x + (to.x - step.from.x) * share, y: step.from.y + (to.y - step.from.y) * share };
    }

    #follow() {
        const point = this.self && this.#positionOf(this.self);
        if (point) this.view.map.moveTo({ x: point.x + 0.5, y: point.y + 0.5 });
        this.view.update();
    }

    /** @param {CanvasRenderingContext2D} context */
    #drawOver(context) {
        const { view } = this;
        view.shadeAround(context, this.#sightArea, "#0d1210a0");
        for (const thing of this.#speech.size ? this.grid.figures : []) {
            const [text, point] = [thing.kind === "character" && this.#speech.get(thing.name), this.#positionOf(thing)];
            if (text && point) drawLabel(context, text, view.boxOf(point)[0] + view.map.scale / 2, view.boxOf(point)[1] - 18, 60);
        }
        if (!this.#steps.size) return;
        if (this.#steps.has(this.id)) this.#follow();
        for (const [id, { at }] of this.#steps) if (performance.now() - at > STEP_MILLISECONDS) this.#steps.delete(id);
        view.update();
    }
}
