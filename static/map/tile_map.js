// A map of square cells on a canvas, which drags and zooms. One grey tile is tinted with each cell's
// colour. Only the cells in view are asked for, so the map may have any size. Positions are in cells.

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ x: number, y: number, width: number, height: number }} Area */
/**
 * A drag that uses a tool, and so does not move the map. A second finger cancels it.
 * @typedef {{ move: (point: Point) => void, end: () => void, cancel: () => void }} Stroke
 */
/**
 * @typedef {object} MapOptions
 * @property {(column: number, row: number) => string | undefined} colorAt a CSS colour, or none for an empty cell
 * @property {(context: CanvasRenderingContext2D, cell: Point, corner: Point, size: number) => void} [decorate] draws within a tile
 * @property {(context: CanvasRenderingContext2D) => void} [drawUnder] draws what the tiles lie over
 * @property {(point: Point) => void} [onPick] a click or a tap that was no drag, or Enter at the centre
 * @property {(point: Point, event: PointerEvent) => Stroke | undefined} [startStroke] for the main button or a first finger
 * @property {() => void} [onPan] the user has moved the map
 * @property {{ columns: number, rows: number }} [size] keeps the centre of the view inside
 * @property {number} [minScale]
 */

const MIN_SCALE = 4;
const MAX_SCALE = 128;
const DRAG_PIXELS = 5;
const TILE_PIXELS = 64;
const MAX_KEPT_TILES = 2000;

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number} width @param {number} height */
export function newContext(width, height) {
    return /** @type {CanvasRenderingContext2D} */ (Object.assign(document.createElement("canvas"), { width, height }).getContext("2d"));
}

/** Draws the one tile, with a few specks, in a colour. @param {string} color */
function tintTile(color) {
    const tile = newContext(TILE_PIXELS, TILE_PIXELS);
    tile.fillStyle = "#f4f4f4";
    tile.fillRect(0, 0, TILE_PIXELS, TILE_PIXELS);
    for (let i = 0; i < 14; i++) {
        tile.fillStyle = i % 2 ? "#fff" : "#e9e9e9";
        tile.beginPath();
        tile.ellipse(6 + ((i * 37) % 52), 5 + ((i * i * 11 + i * 7) % 54), 3 + (i % 3), 1.5, 0, 0, 7);
        tile.fill();
    }
    tile.globalCompositeOperation = "multiply";
    tile.fillStyle = color;
    tile.fillRect(0, 0, TILE_PIXELS, TILE_PIXELS);
    return tile.canvas;
}

export class TileMap {
    /** The cell at the centre of the view. */
    center = { x: 0, y: 0 };
    /** CSS pixels for a cell. */
    scale = 16;
    /** Of the tiles, from 0 to 1. */
    opacity = 1;

    /** @type {Map<string, HTMLCanvasElement>} */
    #tiles = new Map();
    #terrain = newContext(1, 1);
    #terrainKey = "";
    /** Where cell 0, 0 lies on the drawn terrain, in device pixels. */
    #origin = { x: 0, y: 0 };
    /** @type {Area[]} */
    #outdated = [];
    /** @type {Stroke | undefined} */
    #stroke;
    /** @type {Map<number, Point>} */
    #pointers = new Map();
    #dragged = 0;

    /** @param {HTMLCanvasElement} canvas @param {MapOptions} options */
    constructor(canvas, options) {
        this.canvas = canvas;
        this.options = options;
        this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
        this.width = canvas.clientWidth;
        this.height = canvas.clientHeight;
        canvas.tabIndex = 0;
        canvas.style.touchAction = "none";
        new ResizeObserver(() => Object.assign(this, { width: canvas.clientWidth, height: canvas.clientHeight })).observe(canvas);
        canvas.addEventListener("pointerdown", (event) => this.#press(event));
        canvas.addEventListener("pointermove", (event) => this.#drag(event));
        canvas.addEventListener("pointerup", (event) => this.#release(event));
        canvas.addEventListener("pointercancel", (event) => (this.#pointers.delete(event.pointerId), this.cancelStroke()));
        canvas.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
        canvas.addEventListener("keydown", (event) => this.#pressKey(event));
    }

    /** Converts CSS pixels on the canvas to cells. @param {Point} pixel */
    toCells = ({ x, y }) => ({ x: this.center.x + (x - this.width / 2) / this.scale, y: this.center.y + (y - this.height / 2) / this.scale });

    /** @param {Point} point */
    toPixels = ({ x, y }) => ({ x: this.width / 2 + (x - this.center.x) * this.scale, y: this.height / 2 + (y - this.center.y) * this.scale });

    /** @param {Point} point */
    moveTo({ x, y }) {
        const size = this.options.size;
        this.center = size ? { x: clamp(x, 0, size.columns), y: clamp(y, 0, size.rows) } : { x, y };
    }

    /** Zooms so that the cell under `pixel` stays there. @param {number} factor @param {Point} pixel */
    zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
        const before = this.toCells(pixel);
        this.scale = clamp(this.scale * factor, this.options.minScale ?? MIN_SCALE, MAX_SCALE);
        const after = this.toCells(pixel);
        this.moveTo({ x: this.center.x + before.x - after.x, y: this.center.y + before.y - after.y });
    }

    /** Shows the whole of a map that has a size. */
    fit() {
        if (!this.options.size) return;
        const { columns, rows } = this.options.size;
        this.scale = clamp(Math.min(this.width / columns, this.height / rows), MIN_SCALE, MAX_SCALE);
        this.moveTo({ x: columns / 2, y: rows / 2 });
    }

    /** The cells of which any part is in view. @returns {Area} */
    get visible() {
        const [first, last] = [this.toCells({ x: 0, y: 0 }), this.toCells({ x: this.width, y: this.height })];
        const [x, y] = [Math.floor(first.x), Math.floor(first.y)];
        return { x, y, width: Math.ceil(last.x) - x, height: Math.ceil(last.y) - y };
    }

    /** Call this when `colorAt` gives other colours. @param {Area} [area] where, if not everywhere */
    redraw(area) {
        if (area && this.#outdated.length < 64) this.#outdated.push(area);
        else this.#terrainKey = "";
    }

    cancelStroke() {
        this.#stroke?.cancel();
        this.#stroke = undefined;
    }

    /** Draws the cells, and returns the context for what stands on them. Its unit is a CSS pixel. */
    draw() {
        const { context } = this;
        const ratio = Math.min(devicePixelRatio, 2);
        const [width, height] = [this.width, this.height].map((length) => Math.max(Math.round(length * ratio), 1));
        if (this.canvas.width !== width || this.canvas.height !== height)
            for (const canvas of [this.canvas, this.#terrain.canvas]) Object.assign(canvas, { width, height });
        this.#updateTerrain(ratio, width, height);
        context.setTransform(ratio, 0, 0, ratio, 0, 0);
        context.fillStyle = getComputedStyle(this.canvas).backgroundColor;
        context.fillRect(0, 0, width / ratio, height / ratio);
        this.options.drawUnder?.(context);
        context.globalAlpha = this.opacity;
        context.drawImage(this.#terrain.canvas, 0, 0, width / ratio, height / ratio);
        context.globalAlpha = 1;
        return context;
    }

    /** After a drag it shifts the picture, and draws only the edges. @param {number} ratio @param {number} width @param {number} height */
    #updateTerrain(ratio, width, height) {
        const size = this.scale * ratio;
        const corner = this.toPixels({ x: 0, y: 0 });
        const origin = { x: Math.round(corner.x * ratio), y: Math.round(corner.y * ratio) };
        const [right, down] = [origin.x - this.#origin.x, origin.y - this.#origin.y];
        const [key, outdated] = [[width, height, size].join(), this.#outdated.splice(0)];
        const isNew = key !== this.#terrainKey || Math.abs(right) >= width || Math.abs(down) >= height;
        [this.#terrainKey, this.#origin] = [key, origin];
        if (isNew) return this.#drawTiles(size, 0, 0, width, height);
        if (right || down) {
            this.#terrain.globalCompositeOperation = "copy";
            this.#terrain.drawImage(this.#terrain.canvas, right, down);
            this.#terrain.globalCompositeOperation = "source-over";
        }
        this.#drawTiles(size, right < 0 ? width + right : 0, 0, right < 0 ? width : right, height);
        this.#drawTiles(size, 0, down < 0 ? height + down : 0, width, down < 0 ? height : down);
        for (const area of outdated) {
            const [left, top] = [origin.x + area.x * size, origin.y + area.y * size];
            this.#drawTiles(size, Math.max(left, 0), Math.max(top, 0), Math.min(left + area.width * size, width), Math.min(top + area.height * size, height));
        }
    }

    /**
     * Draws the tiles that touch a part of the canvas. They start on whole pixels, or seams would show.
     * @param {number} size @param {number} left @param {number} top @param {number} right @param {number} bottom
     */
    #drawTiles(size, left, top, right, bottom) {
        if (left >= right || top >= bottom) return;
        const [terrain, origin] = [this.#terrain, this.#origin];
        const xOf = (/** @type {number} */ column) => origin.x + Math.floor(column * size);
        const yOf = (/** @type {number} */ row) => origin.y + Math.floor(row * size);
        const [firstColumn, endColumn] = [Math.floor((left - origin.x) / size), Math.ceil((right - origin.x) / size)];
        const [firstRow, endRow] = [Math.floor((top - origin.y) / size), Math.ceil((bottom - origin.y) / size)];
        terrain.clearRect(xOf(firstColumn), yOf(firstRow), xOf(endColumn) - xOf(firstColumn), yOf(endRow) - yOf(firstRow));
        for (let row = firstRow; row < endRow; row++)
            for (let column = firstColumn; column < endColumn; column++) {
                const color = this.options.colorAt(column, row);
                if (!color) continue;
                const [x, y] = [xOf(column), yOf(row)];
                const [width, height] = [xOf(column + 1) - x, yOf(row + 1) - y];
                terrain.drawImage(this.#tile(color, Math.ceil(size)), 0, 0, width, height, x, y, width, height);
                this.options.decorate?.(terrain, { x: column, y: row }, { x, y }, Math.floor(size));
            }
    }

    /** @param {string} color @param {number} size */
    #tile(color, size) {
        let tile = this.#tiles.get(color);
        if (tile?.width !== size) {
            if (this.#tiles.size > MAX_KEPT_TILES) this.#tiles.clear();
            const scaled = newContext(size, size);
            scaled.imageSmoothingQuality = "high";
            scaled.drawImage(tintTile(color), 0, 0, size, size);
            this.#tiles.set(color, (tile = scaled.canvas));
        }
        return tile;
    }

    /** @param {MouseEvent} event */
    pixelOf({ clientX, clientY }) {
        const { left, top } = this.canvas.getBoundingClientRect();
        return { x: clientX - left, y: clientY - top };
    }

    /** @param {number} x @param {number} y in CSS pixels */
    #pan(x, y) {
        this.moveTo({ x: this.center.x + x / this.scale, y: this.center.y + y / this.scale });
        this.options.onPan?.();
    }

    /** @param {PointerEvent} event */
    #press(event) {
        this.#dragged = this.#pointers.size || event.button ? Infinity : 0;
        this.cancelStroke();
        if (!this.#dragged) this.#stroke = this.options.startStroke?.(this.toCells(this.pixelOf(event)), event);
        if (this.#stroke) this.#dragged = Infinity;
        this.#pointers.set(event.pointerId, this.pixelOf(event));
        this.canvas.setPointerCapture(event.pointerId);
    }

    /** @param {PointerEvent} event */
    #drag(event) {
        const [before, now] = [this.#pointers.get(event.pointerId), this.pixelOf(event)];
        if (!before) return;
        const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
        this.#dragged = Math.max(this.#dragged, Math.hypot(now.x - before.x, now.y - before.y));
        if (this.#dragged < DRAG_PIXELS) return;
        this.#pointers.set(event.pointerId, now);
        if (this.#stroke) return this.#stroke.move(this.toCells(now));
        const share = other ? 0.5 : 1;
        this.#pan((before.x - now.x) * share, (before.y - now.y) * share);
        if (!other) return;
        const [from, to] = [before, now].map(({ x, y }) => Math.max(Math.hypot(x - other.x, y - other.y), 1));
        this.zoom(to / from, { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 });
    }

    /** @param {PointerEvent} event */
    #release(event) {
        this.#stroke?.end();
        this.#stroke = undefined;
        if (this.#pointers.delete(event.pointerId) && this.#dragged < DRAG_PIXELS) this.options.onPick?.(this.toCells(this.pixelOf(event)));
    }

    /** A pinch on a touchpad comes as a wheel with Ctrl. @param {WheelEvent} event */
    #turnWheel(event) {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
        this.zoom(Math.exp(-clamp(pixels, -300, 300) / 500), this.pixelOf(event));
    }

    /** @param {KeyboardEvent} event */
    #pressKey(event) {
        /** @type {Record<string, () => void>} */
        const actions = {
            ArrowLeft: () => this.#pan(-60, 0),
            ArrowRight: () => this.#pan(60, 0),
            ArrowUp: () => this.#pan(0, -60),
            ArrowDown: () => this.#pan(0, 60),
            "+": () => this.zoom(1.25),
            "=": () => this.zoom(1.25),
            "-": () => this.zoom(0.8),
            0: () => this.fit(),
            Enter: () => this.options.onPick?.(this.center),
        };
        if (!actions[event.key] || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        actions[event.key]();
    }
}
