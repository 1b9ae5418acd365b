// The objects that a page knows, by id, by cell and by owner.

/** @typedef {import("../map/tile_map.js").Point} Point */
/** @typedef {import("../map/tile_map.js").Area} Area */
/** @typedef {{ x: number, y: number, z: number }} Cell */
/** An object stands for a very large integer: see parseJson. @typedef {string | number | boolean | object} Value */
/** @typedef {Record<string, Value>} Properties */
/** @typedef {{ kind: string, id: string, name: string, template?: string | null, hidden?: boolean, properties: Properties }} Thing */

export const MAX_COORDINATE = 1e9;

/** @type {(cell: Cell) => string} */
export const cellKey = ({ x, y, z }) => `${x},${y},${z}`;

/** @type {(area: Area, point: Point) => boolean} */
export const holds = (area, { x, y }) => x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;

/** @type {(point: Point) => Point} */
export const floor = ({ x, y }) => ({ x: Math.floor(x), y: Math.floor(y) });

/** @param {Area} area @param {number} z @returns {Generator<Cell>} */
export function* cellsOf(area, z) {
    for (let y = area.y; y < area.y + area.height; y++) for (let x = area.x; x < area.x + area.width; x++) yield { x, y, z };
}

/** The id of whoever carries it. @param {Thing} thing */
export function ownerOf({ kind, properties: { owner } }) {
    return kind === "item" && owner && owner !== true ? (typeof owner === "string" ? owner : JSON.stringify(owner)) : undefined;
}

/** @param {Thing} thing @returns {Cell | undefined} */
export function cellOf(thing) {
    const { x, y, z } = thing.properties;
    return [x, y, z].every(Number.isInteger) && !ownerOf(thing) ? /** @type {Cell} */ ({ x, y, z }) : undefined;
}

/** @template {Thing} [T=Thing] */
export class Grid {
    /** @type {Map<string, T>} */
    things = new Map();
    /** All that stands on a cell and is no place. @type {Set<T>} */
    figures = new Set();
    /** By a cell's key, or by "@" and an owner's id. @type {Map<string, T[]>} */
    #lists = new Map();

    /** @param {(cell: Cell) => void} onTerrain a place has come to the cell, or has left it */
    constructor(onTerrain) {
        this.onTerrain = onTerrain;
    }

    /** @param {Cell} cell */
    at = (cell) => this.#lists.get(cellKey(cell)) ?? [];

    /** Of two places, the server takes that with the smaller id. @param {Cell} cell */
    placeAt(cell) {
        let place;
        for (const each of this.at(cell)) if (each.kind === "place" && (!place || each.id < place.id)) place = each;
        return place;
    }

    /** @param {string} id */
    carriedBy = (id) => this.#lists.get(`@${id}`) ?? [];

    /** Adds what they carry, at any depth. @param {Iterable<T>} things */
    withCarried(things) {
        const all = new Set(things);
        for (const { id } of all) for (const item of this.carriedBy(id)) all.add(item);
        return [...all];
    }

    /** @param {Area} area @param {number} z */
    within = (area, z) => [...cellsOf(area, z)].flatMap(this.at);

    /** @param {T} thing which must not change while the grid has it */
    put(thing) {
        this.remove(thing.id);
        this.things.set(thing.id, thing);
        const key = this.#noteChange(thing, true);
        if (key) this.#lists.set(key, [...(this.#lists.get(key) ?? []), thing]);
    }

    /** @param {string} id */
    remove(id) {
        const thing = this.things.get(id);
        if (!thing) return;
        this.things.delete(id);
        const key = this.#noteChange(thing, false);
        const rest = this.#lists.get(key)?.filter((each) => each !== thing);
        if (rest?.length) this.#lists.set(key, rest);
        else this.#lists.delete(key);
    }

    /** Returns the key of its list, or "". @param {T} thing @param {boolean} isAdded */
    #noteChange(thing, isAdded) {
        const [cell, owner] = [cellOf(thing), ownerOf(thing)];
        if (!cell) return owner ? `@${owner}` : "";
        if (thing.kind === "place") this.onTerrain(cell);
        else this.figures[isAdded ? "add" : "delete"](thing);
        return cellKey(cell);
    }
}
