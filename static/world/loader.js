// Reads the part of the map that is in view, in chunks of 32 by 32 cells, and forgets chunks that are
// long out of view. So a page's work and memory do not depend on the size of the map.
import { pause } from "../map/dom.js";
import { Problem, queryOf } from "./api.js";
import { MAX_COORDINATE, cellKey, cellsOf } from "./grid.js";

/** @typedef {import("./grid.js").Area} Area */
/** @typedef {import("./grid.js").Cell} Cell */
/**
 * @typedef {object} LoaderOptions
 * @property {(area: Area, z: number, reply: any) => boolean} take returns false to have it read again
 * @property {(area: Area, z: number) => void} forget
 * @property {(problem: Problem | null) => void} onState after each request
 */

const CHUNK = 32;
const MARGIN = 8; // cells around the view
const MAX_SIDE = 3; // chunks in one request
const MAX_REQUESTS = 2;
const SPARE_CHUNKS = 40;

/** @param {Area} area */
function chunksOf({ x, y, width, height }) {
    const chunkOf = (/** @type {number} */ cell) => Math.floor(Math.min(Math.max(cell, -MAX_COORDINATE), MAX_COORDINATE) / CHUNK);
    return { x: chunkOf(x), y: chunkOf(y), width: chunkOf(x + width - 1) - chunkOf(x) + 1, height: chunkOf(y + height - 1) - chunkOf(y) + 1 };
}

/** @type {(chunks: Area) => Area} */
const areaOf = ({ x, y, width, height }) => ({ x: x * CHUNK, y: y * CHUNK, width: width * CHUNK, height: height * CHUNK });

export class Loader {
    /** The last in view come last. @type {Map<string, Cell & { isLoaded: boolean, isFresh: boolean, isAsked: boolean }>} */
    #chunks = new Map();
    /** @type {Cell[]} */
    #wanted = [];
    #requests = 0;

    /** @param {import("./api.js").Api} api @param {LoaderOptions} options */
    constructor(api, options) {
        this.api = api;
        this.options = options;
    }

    /** @param {Cell} cell */
    has = ({ x, y, z }) => this.#chunks.get(cellKey({ x: Math.floor(x / CHUNK), y: Math.floor(y / CHUNK), z }))?.isLoaded ?? false;

    get isComplete() {
        return this.#wanted.every((chunk) => this.#chunks.get(cellKey(chunk))?.isLoaded);
    }

    /** @param {Area} view @param {number} z */
    show({ x, y, width, height }, z) {
        this.#wanted = [...cellsOf(chunksOf({ x: x - MARGIN, y: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN }), z)];
        for (const chunk of this.#wanted) {
            const state = this.#chunks.get(cellKey(chunk)) ?? { ...chunk, isLoaded: false, isFresh: false, isAsked: false };
            this.#chunks.delete(cellKey(chunk));
            this.#chunks.set(cellKey(chunk), state);
        }
        for (const [key, chunk] of this.#chunks) {
            if (this.#chunks.size <= this.#wanted.length + SPARE_CHUNKS || chunk.isAsked) break;
            this.#chunks.delete(key);
            if (chunk.isLoaded) this.options.forget(areaOf({ ...chunk, width: 1, height: 1 }), chunk.z);
        }
        this.#askForMore();
    }

    /** Has them read again, now or when they come into view. @param {(Area & { z: number })[]} [areas] or all */
    outdate(areas) {
        const keys = areas?.flatMap((area) => [...cellsOf(chunksOf(area), area.z)].map(cellKey)) ?? this.#chunks.keys();
        for (const key of keys) Object.assign(this.#chunks.get(key) ?? {}, { isFresh: false });
        this.#askForMore();
    }

    /** Each request is for a rectangle of chunks that are all needed. */
    #askForMore() {
        const wanted = new Set(this.#wanted.map(cellKey));
        const isNeeded = (/** @type {Cell} */ chunk) => {
            const state = this.#chunks.get(cellKey(chunk));
            return wanted.has(cellKey(chunk)) && !state?.isFresh && !state?.isAsked;
        };
        for (let first; this.#requests < MAX_REQUESTS && (first = this.#wanted.find(isNeeded)); ) {
            const chunks = { x: first.x, y: first.y, width: 1, height: 1 };
            for (const side of /** @type {const} */ (["width", "height"]))
                while (chunks[side] < MAX_SIDE && [...cellsOf({ ...chunks, [side]: chunks[side] + 1 }, first.z)].every(isNeeded)) chunks[side]++;
            this.#ask(chunks, first.z);
        }
    }

    /** @param {Area} chunks @param {number} z */
    async #ask(chunks, z) {
        const states = [...cellsOf(chunks, z)].flatMap((chunk) => this.#chunks.get(cellKey(chunk)) ?? []);
        const setAll = (/** @type {object} */ values) => states.forEach((state) => Object.assign(state, values));
        setAll({ isAsked: true, isFresh: true });
        this.#requests++;
        try {
            const reply = await this.api.call("GET", `world/map?${queryOf({ ...areaOf(chunks), z })}`);
            setAll(this.options.take(areaOf(chunks), z, reply) ? { isLoaded: true } : { isFresh: false });
            this.options.onState(null);
        } catch (error) {
            if (!(error instanceof Problem)) throw error;
            setAll({ isFresh: false });
            this.options.onState(error);
            await pause(3000);
        }
        setAll({ isAsked: false });
        this.#requests--;
        this.#askForMore();
    }
}
