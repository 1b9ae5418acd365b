// What the tools do to the map. Each function adds to a draft.
import { cellKey, cellOf, holds, ownerOf } from "../grid.js";
import { newId } from "./outbox.js";
import { withProperties } from "./records.js";

/** @typedef {import("../grid.js").Cell} Cell */
/** @typedef {import("./history.js").Draft} Draft */
/** @typedef {import("./records.js").Resolved} Resolved */
/** @typedef {import("./records.js").Stored} Stored */

/** Two designers who paint one cell choose the same id, and so meet a conflict. @type {(cell: Cell) => string} */
const plainId = ({ x, y, z }) => `place_${x}_${y}_${z}`;

/** @type {(draft: Draft, cell: Cell) => string} */
const freePlaceId = ({ model }, cell) => (model.grid.things.has(plainId(cell)) ? newId("place") : plainId(cell));

/** @type {(a: Cell, b: Cell) => Cell} */
export const add = (a, b) => ({ x: a.x + b.x, y: a.y + b.y, z: a.z + b.z });

/** No two characters may share a name. @param {Draft} draft @param {string} kind @param {string} name */
function freeName({ model }, kind, name) {
    if (kind !== "character") return name;
    const taken = new Set([...model.grid.things.values()].map((thing) => thing.kind === kind && thing.name));
    for (;;) {
        const numbered = `${name.replace(/ \d{4}$/, "")} ${1000 + Math.floor(Math.random() * 9000)}`;
        if (!taken.has(numbered)) return numbered;
    }
}

/** A place keeps a name of its own, and its properties. @param {Draft} draft @param {Cell} cell @param {string} template */
export function paint(draft, cell, template) {
    const place = draft.model.grid.placeAt(cell);
    if (!place) draft.put({ kind: "place", id: freePlaceId(draft, cell), name: template, template, hidden: false, overrides: { ...cell } });
    else if (place.template !== template) draft.put(withProperties({ ...place, template, name: place.name === place.template ? template : place.name }, cell));
}

/** @param {Draft} draft @param {Cell} cell */
export function erase(draft, cell) {
    remove(draft, draft.model.grid.at(cell).filter(({ kind }) => kind === "place"));
}

/** With what they carry. @param {Draft} draft @param {Resolved[]} things */
export function remove(draft, things) {
    for (const thing of draft.model.grid.withCarried(things)) draft.delete(thing);
}

/** Returns the new object's id. @param {Draft} draft @param {Cell} cell @param {string} kind @param {string} template */
export function create(draft, cell, kind, template) {
    const id = newId(kind);
    draft.put({ kind, id, name: freeName(draft, kind, template), template, hidden: false, overrides: { ...cell } });
    return id;
}

/**
 * Returns the cells that are joined to the first and have its terrain, or none like it, and whether the edge cut them off.
 * @param {import("./model.js").Model} model @param {Cell} first @param {import("../grid.js").Area} area @param {(cell: Cell) => boolean} isAllowed
 */
export function findRegion({ grid }, first, area, isAllowed) {
    const terrainAt = (/** @type {Cell} */ cell) => grid.placeAt(cell)?.template;
    const [terrain, cells] = [terrainAt(first), new Map([[cellKey(first), first]])];
    let isCut = false;
    for (const cell of cells.values())
        for (const [x, y] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
            const next = add(cell, { x, y, z: 0 });
            if (cells.has(cellKey(next)) || !isAllowed(next) || terrainAt(next) !== terrain) continue;
            if (holds(area, next)) cells.set(cellKey(next), next);
            else isCut = true;
        }
    return { cells: [...cells.values()], isCut };
}

/** Returns those that stand on a cell, each with the cell that it goes to. @param {Resolved[]} things @param {Cell} step */
export function destinations(things, step) {
    return things.flatMap((thing) => {
        const from = cellOf(thing);
        return from ? { thing, from, to: add(from, step) } : [];
    });
}

/** A place replaces the one that it lands on. Returns their ids. @param {Draft} draft @param {Resolved[]} things @param {Cell} step */
export function move(draft, things, step) {
    const moves = destinations(things, step);
    const places = moves.filter(({ thing }) => thing.kind === "place");
    for (const { thing } of places) draft.delete(thing);
    for (const { to } of places) erase(draft, to);
    return moves.map(({ thing, from, to }) => {
        const id = thing.id === plainId(from) && !draft.model.grid.carriedBy(thing.id).length ? freePlaceId(draft, to) : thing.id;
        draft.put(withProperties({ ...thing, id }, to));
        return id;
    });
}

/** Returns the ids of the copies. @param {Draft} draft @param {Resolved[]} things each before what it carries @param {Cell} step */
export function paste(draft, things, step) {
    const moves = destinations(things, step);
    for (const { thing, to } of moves) if (thing.kind === "place") erase(draft, to);
    /** @type {Map<string | undefined, string>} */
    const copies = new Map();
    for (const { thing, to } of moves) {
        const id = thing.kind === "place" ? freePlaceId(draft, to) : newId(thing.kind);
        draft.put(withProperties({ ...thing, id, name: freeName(draft, thing.kind, thing.name) }, { ...to, online: null }));
        copies.set(thing.id, id);
    }
    const ids = [...copies.values()];
    for (const thing of things) {
        const [owner, id] = [copies.get(ownerOf(thing)), newId(thing.kind)];
        if (!owner) continue;
        draft.put(withProperties({ ...thing, id }, { owner }));
        copies.set(thing.id, id);
    }
    return ids;
}
