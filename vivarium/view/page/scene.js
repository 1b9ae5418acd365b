// Draws the world on the map. Each thing glides from where it was drawn to its place in the latest tick.
import { TileMap } from "../../../static/map/tile_map.js";
import { drawTeleporter, FRAMES, spriteOf } from "./sprites.js";

/** @typedef {import("./types.js").State} State */
/** @typedef {import("./types.js").Species} Species */
/** @typedef {import("../../../static/map/tile_map.js").Point} Point */
/** @typedef {Point & { from: Point, to: Point }} Glider */
/** @typedef {Glider & { id: number, species: Species, angle: number, size: number, layer: number, doing: string, isHurt: boolean, bornAt: number }} Figure */

/** Each terrain has a few shades. @type {Record<string, string[]>} */
const SHADES = {
    meadow: ["#9cc56e", "#99c26b", "#a0c872"],
    forest: ["#5c9458", "#598f55", "#60985b"],
    sand: ["#e6d7a3", "#e2d29d", "#e9dba9"],
    water: ["#62a9d4", "#60a6d2", "#65acd6"],
};
const LAYERS = ["dead", "plant", "herbivore", "carnivore"];
const FLASH_MILLISECONDS = 900;
const isStill = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {(before: Point | undefined, x: number, y: number) => Glider} */
function glide(before, x, y) {
    const to = { x: x / 100, y: y / 100 };
    const from = before ? { x: before.x, y: before.y } : to;
    return { ...from, from, to };
}

export class Scene {
    /** @type {Map<number, Figure>} */
    figures = new Map();
    chosen = 0;
    isFollowing = false;
    /** @type {(Glider & { usedAt: number })[]} */
    #teleporters = [];
    /** @type {(Point & { at: number })[]} */
    #flashes = [];
    /** @type {State | undefined} */
    #state;
    #updatedAt = 0;
    #gap = 200;

    /**
     * @param {HTMLCanvasElement} canvas @param {import("./types.js").Terrain} terrain
     * @param {{ onChoose: (id: number) => void, onPan: () => void }} callbacks
     */
    constructor(canvas, terrain, { onChoose, onPan }) {
        const { columns, rows, terrains, cells } = terrain;
        /** @type {(column: number, row: number) => string | undefined} */
        const colorAt = (column, row) =>
            column < 0 || row < 0 || column >= columns || row >= rows
                ? undefined
                : SHADES[terrains[Number(cells[row * columns + column])]][(((column * 73856093) ^ (row * 19349663)) >>> 7) % 3];
        this.map = new TileMap(canvas, { colorAt, size: terrain, onPan, onPick: (point) => onChoose(this.#nearest(point)) });
        this.map.fit();
        const drawFrame = (/** @type {number} */ now) => (this.#draw(now), requestAnimationFrame(drawFrame));
        requestAnimationFrame(drawFrame);
    }

    /** @param {State} state */
    update(state) {
        const now = performance.now();
        const isFirst = !this.#state;
        // Creatures also come and go in a pause. Ids only rise, so a new one is the last.
        const last = state.creatures.at(-1);
        const hasSameCreatures = state.creatures.length === this.figures.size && (!last || this.figures.has(last[0]));
        if (state.tick === this.#state?.tick && hasSameCreatures) return void (this.#state = state);
        this.#gap = Math.min(0.7 * this.#gap + 0.3 * (now - this.#updatedAt), 250);
        this.#updatedAt = now;
        this.#state = state;
        const species = new Map(state.species.map((each) => [each.number, each]));
        const figures = state.creatures.map(([id, number, x, y, growth, energy, doing, isHurt]) => {
            const [before, own] = [this.figures.get(id), /** @type {Species} */ (species.get(number))];
            const bulk = { plant: 1.15 + energy / 200, herbivore: 1.5 }[own.kind] ?? 1.9;
            const size = bulk * (0.55 + growth * 0.0045) * (1 + own.traits.size / 200);
            const layer = LAYERS.indexOf(doing === "dead" ? doing : own.kind);
            return { ...glide(before, x, y), id, species: own, angle: before?.angle ?? id, size, layer, doing, isHurt: Boolean(isHurt), bornAt: before?.bornAt ?? (isFirst ? -Infinity : now) };
        });
        this.figures = new Map(figures.sort((a, b) => a.layer - b.layer).map((figure) => [figure.id, figure]));
        this.#teleporters = state.teleporters.map(([x, y, usedAt], i) => {
            const before = this.#teleporters[i];
            if (before && before.usedAt !== usedAt) this.#flashes.push({ x: x / 100, y: y / 100, at: now });
            return { ...glide(before, x, y), usedAt };
        });
    }

    /** Returns the id of a creature near the point, or 0. An animal counts as nearer than a plant. @param {Point} point */
    #nearest({ x, y }) {
        let [best, least] = [0, Math.max(1.5, 30 / this.map.scale)];
        for (const figure of this.figures.values()) {
            const distance = Math.hypot(figure.x - x, figure.y - y) + (figure.layer < 2 ? 0.3 : 0);
            if (distance < least) [best, least] = [figure.id, distance];
        }
        return best;
    }

    /** @param {number} now */
    #draw(now) {
        const progress = Math.min(Math.max((now - this.#updatedAt) / this.#gap, 0), 1);
        for (const each of [...this.figures.values(), ...this.#teleporters]) {
            each.x = each.from.x + (each.to.x - each.from.x) * progress;
            each.y = each.from.y + (each.to.y - each.from.y) * progress;
        }
        const chosen = this.figures.get(this.chosen);
        if (chosen && this.isFollowing) this.map.moveTo(chosen);
        const pen = this.map.draw();
        const time = this.#state?.speed && !isStill.matches ? now : 0;
        if (chosen) this.#drawChoice(pen, chosen);
        const base = pen.getTransform();
        for (const figure of this.figures.values()) this.#drawFigure(pen, base.a, figure, time, now);
        pen.setTransform(base);
        const isAwake = Boolean(this.#state?.network?.contacts.length);
        for (const each of this.#state?.network ? this.#teleporters : []) {
            const { x, y } = this.map.toPixels(each);
            drawTeleporter(pen, x, y, this.map.scale * 0.75, isAwake ? time / 150 : 0, isAwake);
        }
        this.#flashes = this.#flashes.filter(({ at }) => now - at < FLASH_MILLISECONDS);
        for (const flash of this.#flashes) {
            const age = Math.max(now - flash.at, 0) / FLASH_MILLISECONDS;
            this.#drawRing(pen, flash, 1 + 3 * age, `rgb(255 255 255 / ${1 - age})`, 3);
        }
    }

    /** @param {CanvasRenderingContext2D} pen @param {Point} center @param {number} radius @param {string} color @param {number} width */
    #drawRing(pen, center, radius, color, width) {
        const { x, y } = this.map.toPixels(center);
        Object.assign(pen, { strokeStyle: color, lineWidth: width });
        pen.beginPath();
        pen.arc(x, y, radius * this.map.scale, 0, 2 * Math.PI);
        pen.stroke();
    }

    /** The wide ring is how far it sees. @param {CanvasRenderingContext2D} pen @param {Figure} figure */
    #drawChoice(pen, figure) {
        this.#drawRing(pen, figure, figure.size * 0.6, "#fff", 2.5);
        if (figure.layer >= 2) this.#drawRing(pen, figure, figure.species.sight / 100, "#fff8", 1.5);
    }

    /** @param {CanvasRenderingContext2D} pen @param {number} ratio of the screen's pixels @param {Figure} figure @param {number} time that animates @param {number} now */
    #drawFigure(pen, ratio, figure, time, now) {
        const { x, y } = this.map.toPixels(figure);
        const full = figure.size * this.map.scale;
        if (x < -full || y < -full || x > this.map.width + full || y > this.map.height + full) return;
        const [right, down] = [figure.to.x - figure.from.x, figure.to.y - figure.from.y];
        const isMoving = figure.layer >= 2 && Math.hypot(right, down) > 0.02;
        if (isMoving) {
            const turn = Math.atan2(down, right) - figure.angle;
            figure.angle += 0.25 * Math.atan2(Math.sin(turn), Math.cos(turn));
        }
        const frame = Math.floor(figure.layer === 1 ? time / 500 + figure.id : isMoving ? time / 110 + figure.id : 0) % FRAMES;
        const size = full * Math.min(Math.max(now - figure.bornAt, 30) / 400, 1) * (figure.doing === "defend" ? 0.85 : 1);
        const lunge = ({ eat: 0.05, attack: 0.16 }[figure.doing] ?? 0) * size * Math.sin(time / 50 + figure.id);
        const angle = figure.layer === 1 ? 0 : figure.angle;
        const [cos, sin] = [Math.cos(angle) * ratio, Math.sin(angle) * ratio];
        pen.setTransform(cos, sin, -sin, cos, x * ratio, y * ratio);
        if (figure.layer && (figure.isHurt || figure.doing === "sick")) {
            pen.fillStyle = figure.isHurt ? "#e3241b99" : "#b44be688";
            pen.beginPath();
            pen.arc(0, 0, size / 2, 0, 2 * Math.PI);
            pen.fill();
        }
        pen.drawImage(spriteOf(figure.layer ? figure.species : null, frame, full * ratio), lunge - size / 2, -size / 2, size, size);
    }
}
