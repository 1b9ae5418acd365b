// Draws creatures from above, facing right, in a square from -1 to 1. A species' looks follow its
// kind, its colour and its traits.
import { newContext } from "../../../static/map/tile_map.js";

/** @typedef {import("./types.js").Species} Species */
/** @typedef {CanvasRenderingContext2D} Pen */

export const FRAMES = 4;
const INK = "#1d1a16";
const MAX_CACHED = 2000;

/** @param {Species} species */
function colorOf({ color, name }) {
    const hue = [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7);
    return color || `hsl(${hue} 70% 62%)`;
}

/** @type {(pen: Pen, color: string, x: number, y: number, length: number, width: number, angle?: number, isOutlined?: boolean) => void} */
function oval(pen, color, x, y, length, width, angle = 0, isOutlined = true) {
    pen.fillStyle = color;
    pen.beginPath();
    pen.ellipse(x, y, length, width, angle, 0, 2 * Math.PI);
    pen.fill();
    if (isOutlined) pen.stroke();
}

/** @type {(pen: Pen, color: string, path: string) => void} */
function shape(pen, color, path) {
    pen.fillStyle = color;
    pen.fill(new Path2D(path));
    pen.stroke(new Path2D(path));
}

/** @type {(pen: Pen, count: number, draw: (index: number) => void) => void} */
function around(pen, count, draw) {
    for (let i = 0; i < count; i++, pen.rotate((2 * Math.PI) / count)) draw(i);
}

/** @type {(pen: Pen, draw: (side: number) => void) => void} */
function mirrored(pen, draw) {
    for (const side of [1, -1]) draw(side), pen.scale(1, -1);
}

/** @param {Pen} pen @param {Species} species @param {number} sway from -1 to 1 */
function drawPlant(pen, species, sway) {
    const color = colorOf(species);
    const isThorny = species.traits.defence >= 20;
    pen.strokeStyle = "#1f4423";
    pen.rotate(sway * 0.06);
    if (isThorny) {
        around(pen, 7, () => shape(pen, "#2f6233", "M0 0L.35 -.24L.45 -.12L.62 -.2L.66 -.07L.95 0L.66 .07L.62 .2L.45 .12L.35 .24Z"));
        around(pen, 3, () => oval(pen, color, 0.24, 0.05, 0.17, 0.17));
    } else {
        around(pen, 5, () => oval(pen, "#4fa046", 0.48, 0, 0.38, 0.27));
        around(pen, 5, () => oval(pen, color, 0.19, 0.1, 0.16, 0.14, 0, false));
        oval(pen, "#ffe27a", 0, 0, 0.1, 0.1, 0, false);
    }
}

/** @param {Pen} pen @param {Species} species @param {number} stride from -1 to 1 */
function drawHerbivore(pen, species, stride) {
    const { speed, defence, camouflage, eyesight } = species.traits;
    const color = colorOf(species);
    const skin = defence >= 25 ? "#c9c08a" : color;
    mirrored(pen, (side) => [0.22, -0.38].forEach((x, i) => oval(pen, skin, x + 0.13 * stride * side * (i ? -1 : 1), 0.39, 0.15, 0.1)));
    oval(pen, speed >= 30 ? "#fff" : skin, -0.66, 0.04 * stride, speed >= 30 ? 0.14 : 0.24, speed >= 30 ? 0.14 : 0.07);
    oval(pen, color, -0.1, 0, 0.52, defence >= 25 ? 0.46 : 0.38);
    if (defence >= 25) pen.stroke(new Path2D("M.14 0L.02 .2L-.22 .2L-.34 0L-.22 -.2L.02 -.2ZM.14 0H.42M.02 .2L.14 .4M-.22 .2L-.34 .4M-.34 0H-.62M-.22 -.2L-.34 -.4M.02 -.2L.14 -.4"));
    else if (camouflage >= 20) for (const [x, y] of [[-0.38, 0.1], [-0.16, -0.18], [-0.08, 0.16], [-0.36, -0.12]]) oval(pen, "#0004", x, y, 0.08, 0.06, 0, false);
    oval(pen, skin, 0.53, 0, 0.29, defence >= 25 ? 0.18 : 0.24);
    if (defence < 25) mirrored(pen, () => (speed >= 30 ? oval(pen, color, 0.17, 0.17, 0.28, 0.085, -0.3) : oval(pen, "#f0b9a8", 0.36, 0.23, 0.11, 0.13)));
    mirrored(pen, () => oval(pen, INK, 0.63, 0.11, 0.04 + eyesight / 1500, 0.04 + eyesight / 1500, 0, false));
}

/** @param {Pen} pen @param {Species} species @param {number} stride from -1 to 1 */
function drawCarnivore(pen, species, stride) {
    const color = colorOf(species);
    mirrored(pen, (side) => [0.2, -0.36].forEach((x, i) => oval(pen, color, x + 0.15 * stride * side * (i ? -1 : 1), 0.26, 0.14, 0.08)));
    oval(pen, color, -0.7, 0.08 * stride, 0.27, 0.1, -0.3 * stride);
    oval(pen, color, -0.08, 0, 0.48, 0.24);
    if (species.traits.camouflage >= 20) for (const x of [-0.36, -0.18, 0, 0.17]) oval(pen, "#000a", x, 0, 0.035, 0.2, 0, false);
    else oval(pen, "#0005", -0.1, 0, 0.36, 0.1, 0, false);
    shape(pen, color, "M.94 0L.62 .19L.3 .33L.36 .13L.3 0L.36 -.13L.3 -.33L.62 -.19Z");
    mirrored(pen, () => oval(pen, "#fff36b", 0.6, 0.09, 0.06, 0.035, -0.4, false));
    oval(pen, INK, 0.9, 0, 0.05, 0.045, 0, false);
}

/** @param {Pen} pen */
function drawCarcass(pen) {
    oval(pen, "#7c3a3299", -0.08, 0, 0.55, 0.36, 0, false);
    Object.assign(pen, { strokeStyle: "#f3ecda", lineWidth: 0.08 });
    pen.stroke(new Path2D("M-.6 0H.4M-.34 -.24Q-.22 0 -.34 .24M-.12 -.3Q0 0 -.12 .3M.1 -.26Q.22 0 .1 .26"));
    oval(pen, "#f3ecda", 0.52, 0, 0.2, 0.16, 0, false);
    mirrored(pen, () => oval(pen, INK, 0.54, 0.07, 0.04, 0.04, 0, false));
}

/** @type {Map<string, HTMLCanvasElement>} */
const cache = new Map();

/** Returns a picture of at least that many pixels. @param {Species | null} species null for a carcass @param {number} frame @param {number} pixels */
export function spriteOf(species, frame, pixels) {
    const size = Math.min(2 ** Math.ceil(Math.log2(Math.max(pixels, 16))), 256);
    const key = `${species && species.name + species.kind + species.color + Object.values(species.traits)} ${frame} ${size}`;
    let sprite = cache.get(key);
    if (sprite) return sprite;
    const pen = newContext(size, size);
    pen.setTransform(size / 2, 0, 0, size / 2, size / 2, size / 2);
    Object.assign(pen, { strokeStyle: INK, lineWidth: 0.05, lineJoin: "round", lineCap: "round" });
    const draw = { plant: drawPlant, herbivore: drawHerbivore }[species?.kind ?? ""] ?? drawCarnivore;
    if (species) draw(pen, species, [0, 1, 0, -1][frame]);
    else drawCarcass(pen);
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(key, (sprite = pen.canvas));
    return sprite;
}

/** @param {Pen} pen in pixels @param {number} x @param {number} y @param {number} radius @param {number} turn @param {boolean} isAwake */
export function drawTeleporter(pen, x, y, radius, turn, isAwake) {
    const glow = pen.createRadialGradient(x, y, 0, x, y, radius * 1.7);
    const stops = isAwake ? ["#fff", "#6fd0ff", "#3b4fe0", "#5f8cff66", "#5f8cff00"] : ["#ddd", "#9aa", "#566", "#5660", "#5660"];
    [0, 0.25, 0.58, 0.6, 1].forEach((at, i) => glow.addColorStop(at, stops[i]));
    pen.fillStyle = glow;
    pen.fillRect(x - 2 * radius, y - 2 * radius, 4 * radius, 4 * radius);
    Object.assign(pen, { strokeStyle: "#fffc", lineWidth: radius / 8 });
    for (let i = 0; i < 3; i++) {
        pen.beginPath();
        pen.arc(x, y, radius * 0.72, turn + i * 2.09, turn + i * 2.09 + 1);
        pen.stroke();
    }
}
