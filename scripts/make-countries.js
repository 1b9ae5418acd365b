// Writes static/countries.tsv from Natural Earth's outlines (npm's world-atlas), the codes of
// Debian's iso-codes, and Node's own English names: node scripts/make-countries.js
import { readFileSync, writeFileSync } from "node:fs";
import { feature } from "topojson-client";

const WIDTH = 1000;
const SCALE = WIDTH / (2 * 2.7066);
const TOP = 1.31; // the projected latitude of the map's upper edge
const DOT_RADIUS = 3;

// Address databases give these areas the code beside them.
const WITHOUT_A_NUMBER = new Map([["Kosovo", "XK"], ["Somaliland", "706"], ["N. Cyprus", "196"]]);

/** @typedef {[number, number]} Point */

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/**
 * The Equal Earth projection, which keeps areas true.
 * @param {Point} position longitude and latitude
 * @returns {Point}
 */
function project([longitude, latitude]) {
    const [a, b, c, d] = [1.340264, -0.081106, 0.000893, 0.003796];
    const t = Math.asin((Math.sqrt(3) / 2) * Math.sin((latitude * Math.PI) / 180));
    const slope = a + 3 * b * t ** 2 + 7 * c * t ** 6 + 9 * d * t ** 8;
    const x = ((2 / Math.sqrt(3)) * ((longitude * Math.PI) / 180) * Math.cos(t)) / slope;
    const y = a * t + b * t ** 3 + c * t ** 7 + d * t ** 9;
    return [Math.round(WIDTH / 2 + x * SCALE), Math.round((TOP - y) * SCALE)];
}

/**
 * Each country's outer rings, by its numeric code.
 * @param {string} scale
 * @returns {Map<string, Point[][]>}
 */
function ringsAt(scale) {
    const atlas = readJson(`node_modules/world-atlas/countries-${scale}.json`);
    /** @type {any} */
    const { features } = feature(atlas, atlas.objects.countries);
    const rings = new Map();
    for (const { id, properties, geometry } of features) {
        const polygons = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
        const key = id ?? WITHOUT_A_NUMBER.get(properties.name);
        rings.set(key, [...(rings.get(key) ?? []), ...polygons.map((/** @type {Point[][]} */ one) => one[0])]);
    }
    return rings;
}

/**
 * A ring that crosses the date line becomes one for each side.
 * @param {Point[]} ring
 * @returns {Point[][]}
 */
function sidesOf(ring) {
    const crosses = ring.some((point, i) => i > 0 && Math.abs(point[0] - ring[i - 1][0]) > 180);
    return crosses ? [ring.filter(([x]) => x > 0), ring.filter(([x]) => x < 0)] : [ring];
}

/** @param {Point[]} ring */
function pathOf(ring) {
    const points = ring.map(project);
    const steps = points.slice(1).map(([x, y], i) => [x - points[i][0], y - points[i][1]]);
    const moves = steps.filter(([x, y]) => x || y).flat().join(" ").replaceAll(" -", "-");
    return moves && `M${points[0].join(" ")}l${moves}z`;
}

/** @param {Point[][]} rings */
function dotOf(rings) {
    const [x, y] = project(rings.reduce((a, b) => (b.length > a.length ? b : a))[0]);
    const arc = `a${DOT_RADIUS} ${DOT_RADIUS} 0 1 0`;
    return `M${x - DOT_RADIUS} ${y}${arc} ${2 * DOT_RADIUS} 0${arc}-${2 * DOT_RADIUS} 0z`;
}

const [coarse, fine] = [ringsAt("110m"), ringsAt("50m")];
const names = new Intl.DisplayNames("en", { type: "region" });
/** @type {{alpha_2: string, numeric: string}[]} */
const codes = [...readJson("/usr/share/iso-codes/json/iso_3166-1.json")["3166-1"], { alpha_2: "XK", numeric: "XK" }];
const lines = codes.map(({ alpha_2, numeric }) => {
    const [outline, small] = alpha_2 === "AQ" ? [] : [coarse.get(numeric), fine.get(numeric)];
    const path = outline ? outline.flatMap(sidesOf).map(pathOf).join("") : small ? dotOf(small) : "";
    return [alpha_2, names.of(alpha_2), outline ? "outline" : "dot", path].join("\t");
});
// Dots come last, so that they are drawn on top.
lines.sort((a, b) => Number(a.includes("\tdot\t")) - Number(b.includes("\tdot\t")) || a.localeCompare(b, "en"));
const credit = "# Written by scripts/make-countries.js. Outlines: Natural Earth, public domain.";
writeFileSync("static/countries.tsv", `${[credit, ...lines].join("\n")}\n`);
