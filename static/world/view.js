// One level of the world on the page's canvas: backgrounds, terrain, and what stands on it. It draws
// only after something has changed.
import { find } from "../map/dom.js";
import { TileMap } from "../map/tile_map.js";
import { Grid, cellOf, holds } from "./grid.js";
import { colorOf, spriteOf } from "./looks.js";

/** @typedef {import("./grid.js").Area} Area */
/** @typedef {import("./grid.js").Point} Point */
/** @typedef {import("./grid.js").Thing} Thing */
/** @typedef {Area & { name: string, z: number | null, sha256: string }} Background */
/**
 * @typedef {object} ViewOptions
 * @property {(context: CanvasRenderingContext2D) => void} drawOver draws the page's own marks
 * @property {(thing: Thing) => Point | undefined} [positionOf] for a figure between two cells
 */

const MIN_SCALE = 8;
const LABEL_SCALE = 22;
const OVER_BACKGROUND = 0.6; // the terrain's opacity
const ORDER = ["item", "creature", "character"];

/** @template {Thing} [T=Thing] */
export class WorldView {
    z = 0;
    /** Replaces the default opacity of terrain on a level that has a background. @type {number | undefined} */
    opacity;
    /** @type {Grid<T>} */
    grid = new Grid((cell) => cell.z === this.z && (this.map.redraw({ ...cell, width: 1, height: 1 }), this.update()));
    /** @type {(Background & { image: HTMLImageElement })[]} */
    backgrounds = [];
    #isDue = false;

    /** @param {Partial<import("../map/tile_map.js").MapOptions> & ViewOptions} options */
    constructor(options) {
        this.options = options;
        const canvas = /** @type {HTMLCanvasElement} */ (find("#map"));
        this.map = new TileMap(canvas, {
            minScale: MIN_SCALE,
            colorAt: (x, y) => {
                const place = this.grid.placeAt({ x, y, z: this.z });
                return place && colorOf(place);
            },
            decorate: (context, cell, { x, y }, size) => {
                const place = size > MIN_SCALE && this.grid.placeAt({ ...cell, z: this.z });
                if (place && (place.properties.glyph || place.properties.walkable === false)) context.drawImage(spriteOf(place, size), x, y);
            },
            drawUnder: (context) => this.#drawBackgrounds(context),
            ...options,
        });
        this.map.scale = 32;
        for (const type of ["pointerdown", "pointermove", "pointerup", "wheel", "keydown"]) canvas.addEventListener(type, () => this.update(), { passive: true });
        new ResizeObserver(() => this.update()).observe(canvas);
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.update());
        for (const button of document.querySelectorAll("[data-zoom]"))
            button.addEventListener("click", () => (this.map.zoom(Number(button.getAttribute("data-zoom"))), this.update()));
    }

    /** Draws with the next frame. */
    update() {
        if (this.#isDue) return;
        this.#isDue = true;
        requestAnimationFrame(() => {
            this.#isDue = false;
            this.map.opacity = this.backgrounds.some(({ z }) => (z ?? this.z) === this.z) ? (this.opacity ?? OVER_BACKGROUND) : 1;
            const context = this.map.draw();
            this.#drawFigures(context);
            this.options.drawOver(context);
        });
    }

    /** @param {number} z */
    showLevel(z) {
        if (z !== this.z) this.map.redraw();
        this.z = z;
        this.update();
    }

    /** @param {import("./grid.js").Cell} cell */
    centerOn({ x, y, z }) {
        this.map.moveTo({ x: x + 0.5, y: y + 0.5 });
        this.showLevel(z);
    }

    /** @param {Background[]} backgrounds @param {import("./api.js").Api} api */
    setBackgrounds(backgrounds, api) {
        this.backgrounds = backgrounds.map((background) => {
            const image = this.backgrounds.find(({ sha256 }) => sha256 === background.sha256)?.image ?? new Image();
            image.dataset.source = `${api.root}world/backgrounds/${background.name}?v=${background.sha256}`;
            image.onload = () => this.update();
            return { ...background, image };
        });
        this.update();
    }

    /** Returns left, top, width and height in CSS pixels. @param {Point & Partial<Area>} area @returns {[number, number, number, number]} */
    boxOf({ x, y, width = 1, height = 1 }) {
        const corner = this.map.toPixels({ x, y });
        return [corner.x, corner.y, width * this.map.scale, height * this.map.scale];
    }

    /** A line that shows on any colour. @param {CanvasRenderingContext2D} context @param {Point & Partial<Area>} area @param {string} color */
    outline(context, area, color) {
        for (const [strokeStyle, lineWidth] of [["#000a", 4], [color, 2]]) Object.assign(context, { strokeStyle, lineWidth }).strokeRect(...this.boxOf(area));
    }

    /** Darkens all but an area. @param {CanvasRenderingContext2D} context @param {Area | null} area @param {string} color */
    shadeAround(context, area, color) {
        context.beginPath();
        context.rect(0, 0, this.map.width, this.map.height);
        if (area) context.rect(...this.boxOf(area));
        context.fillStyle = color;
        context.fill("evenodd");
    }

    /** A picture is fetched when it first comes into view. @param {CanvasRenderingContext2D} context */
    #drawBackgrounds(context) {
        for (const background of this.backgrounds) {
            const [{ image, z }, [left, top, width, height]] = [background, this.boxOf(background)];
            if ((z ?? this.z) !== this.z || left > this.map.width || top > this.map.height || left + width < 0 || top + height < 0) continue;
            image.src ||= image.dataset.source ?? "";
            if (image.complete && image.naturalWidth) context.drawImage(image, left, top, width, height);
        }
    }

    /** @param {CanvasRenderingContext2D} context */
    #drawFigures(context) {
        const { scale, visible } = this.map;
        const shown = [...this.grid.figures].flatMap((thing) => {
            const cell = cellOf(thing);
            return cell?.z === this.z && holds(visible, cell) ? { thing, ...this.map.toPixels(this.options.positionOf?.(thing) ?? cell), cell } : [];
        });
        shown.sort((a, b) => ORDER.indexOf(a.thing.kind) - ORDER.indexOf(b.thing.kind));
        for (const { thing, x, y, cell } of shown) {
            context.globalAlpha = thing.hidden ? 0.45 : 1;
            context.drawImage(spriteOf(thing, Math.ceil(scale * Math.min(devicePixelRatio, 2))), x, y, scale, scale);
            context.globalAlpha = 1;
            const count = this.grid.at(cell).filter(({ kind }) => kind !== "place").length;
            if (count > 1 && scale >= LABEL_SCALE) drawLabel(context, String(count), x + scale - 4, y + scale - 1);
            const { health, health_max: most } = thing.properties;
            if (typeof health !== "number" || typeof most !== "number" || health >= most) continue;
            Object.assign(context, { fillStyle: "#000b" }).fillRect(x + 2, y + scale - 4, scale - 4, 4);
            Object.assign(context, { fillStyle: "#ff5d52" }).fillRect(x + 3, y + scale - 3, (scale - 6) * Math.max(health / most, 0), 2);
        }
        for (const { thing, x, y } of shown) if (thing.kind === "character" && scale >= LABEL_SCALE) drawLabel(context, thing.name, x + scale / 2, y - 2);
    }
}

/** @param {CanvasRenderingContext2D} context @param {string} text @param {number} x its middle @param {number} y its baseline */
export function drawLabel(context, text, x, y, most = 24) {
    const letters = [...text];
    const shown = letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
    Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign: "center", lineJoin: "round", lineWidth: 3, strokeStyle: "#000c", fillStyle: "#fff" });
    context.strokeText(shown, x, y);
    context.fillText(shown, x, y);
}
