// How an object looks: its `color`, and its `glyph`, which is a letter, a sign or an emoji.
import { make } from "../map/dom.js";
import { newContext } from "../map/tile_map.js";

/** @typedef {Pick<import("./grid.js").Thing, "kind" | "name" | "template" | "properties">} Look */

const MAX_KEPT = 1000;
const letters = new Intl.Segmenter();
const probe = newContext(1, 1);

/** @type {Map<string, any>} */
const kept = new Map();

/** @template T @param {string} key @param {() => T} create @returns {T} */
function remember(key, create) {
    if (kept.size > MAX_KEPT) kept.clear();
    if (!kept.has(key)) kept.set(key, create());
    return kept.get(key);
}

/** Returns any CSS colour as #rrggbb or rgba(), and anything else as undefined. @param {unknown} text */
export function parseColor(text) {
    if (typeof text !== "string" || !CSS.supports("color", text)) return undefined;
    probe.fillStyle = "#888";
    probe.fillStyle = text;
    return probe.fillStyle;
}

/** Without a valid `color`, each template gets one of its own. @param {Look} look */
export function colorOf({ name, template, properties: { color } }) {
    const seed = template ?? name;
    const hue = () => [...seed].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7);
    return remember(`color ${color}`, () => parseColor(color)) ?? remember(`hue ${seed}`, () => parseColor(`hsl(${hue()} 35% 58%)`) ?? "");
}

/** @param {Look} look */
function glyphOf({ kind, name, properties: { glyph } }) {
    const text = glyph === undefined ? (kind === "place" ? "" : name.toUpperCase()) : String(glyph);
    return text && (letters.segment(text).containing(0)?.segment ?? "");
}

/** @param {string} color */
function inkFor(color) {
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
    return 0.3 * red + 0.59 * green + 0.11 * blue > 150 ? "#1b1b1b" : "#fff";
}

/** @param {CanvasRenderingContext2D} context @param {string} kind @param {number} size */
function traceOutline(context, kind, size) {
    context.beginPath();
    if (kind === "item") context.roundRect(0.16 * size, 0.16 * size, 0.68 * size, 0.68 * size, 0.16 * size);
    else context.arc(size / 2, size / 2, 0.42 * size, 0, 7);
}

/** A square picture of it. That of a place has only what is drawn over its tile. @param {Look} look @param {number} size */
export function spriteOf(look, size) {
    const { kind } = look;
    const [color, isWall] = [colorOf(look), look.properties.walkable === false];
    return remember(`${kind} ${size} ${color} ${isWall} ${look.properties.glyph ?? (kind === "place" || look.name)}`, () => {
        const context = newContext(size, size);
        if (kind !== "place") {
            traceOutline(context, kind, size);
            Object.assign(context, { fillStyle: color, strokeStyle: kind === "character" ? "#fff" : "#0009", lineWidth: Math.max(size / (kind === "character" ? 14 : 24), 1) });
            context.fill();
            context.stroke();
        } else if (isWall) {
            context.fillStyle = "#00000024";
            context.fillRect(0, size - Math.ceil(size / 8), size, size);
            context.fillRect(size - Math.ceil(size / 16), 0, size, size - Math.ceil(size / 8));
        }
        Object.assign(context, { font: `600 ${size * ({ item: 0.44, place: 0.66 }[kind] ?? 0.52)}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle", fillStyle: inkFor(color) });
        if (size >= 12) context.fillText(glyphOf(look), size / 2, size * 0.54, size * 0.9);
        return context.canvas;
    });
}

/** A small picture for a list. @param {Look} look */
export function makeIcon(look) {
    const canvas = make("canvas", { width: 56, height: 56, className: "icon", ariaHidden: "true" });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.fillStyle = colorOf(look);
    if (look.kind === "place") context.fillRect(0, 0, 56, 56);
    context.drawImage(spriteOf(look, 56), 0, 0);
    return canvas;
}
