// The windows that count: the census, and the contacts.
import { find, make, setText } from "../../../static/map/dom.js";
import { newContext } from "../../../static/map/tile_map.js";
import { spriteOf } from "./sprites.js";
import { makeShort, syncRows } from "./tools.js";

/** @typedef {import("./types.js").Species} Species */

const KINDS = ["plant", "herbivore", "carnivore"];
const DEATHS = ["starved", "killed", "sick", "old_age", "errors", "timeouts", "security_violations"];
const SVG = "http://www.w3.org/2000/svg";

/** @type {(count: number) => HTMLElement[]} */
const numberCells = (count) => Array.from({ length: count }, () => make("td", { className: "number" }));

/** @param {Species} species @param {(species: Species) => void} onChoose */
function createRow(species, onChoose) {
    const icon = newContext(56, 56);
    icon.drawImage(spriteOf(species, 0, 56), 0, 0, 56, 56);
    const name = make("button", { className: "link", title: "Show one of them", onclick: () => onChoose(species) }, makeShort("span", species.name));
    const chart = document.createElementNS(SVG, "svg");
    for (const [attribute, value] of Object.entries({ width: "60", height: "22", "aria-hidden": "true" })) chart.setAttribute(attribute, value);
    chart.append(document.createElementNS(SVG, "polyline"));
    return make("tr", {}, make("th", { scope: "row" }, icon.canvas, name, make("small")), ...numberCells(1), make("td", {}, chart), ...numberCells(4));
}

/** @param {HTMLTableRowElement} row @param {Species} species @param {boolean} hasServer */
function updateRow(row, { kind, population, counters, history, listing, barred, takes_turns, last_failure }, hasServer) {
    const place = { trial: "on trial", unchecked: "not yet checked", absent: "not in the catalogue" }[listing];
    const note = /** @type {HTMLElement} */ (row.querySelector("small"));
    setText(note, [kind, barred && "barred", takes_turns && "takes turns", (hasServer || listing === "trial") && place].filter(Boolean).join(", "));
    Object.assign(note, { title: last_failure, className: last_failure ? "bad" : "" });
    const died = DEATHS.reduce((sum, cause) => sum + counters[cause], 0);
    for (const [cell, count] of [[1, population], [3, counters.births], [4, died], [5, counters.teleported_in], [6, counters.teleported_out]]) setText(row.cells[cell], count);
    row.cells[4].title = DEATHS.filter((cause) => counters[cause]).map((cause) => `${cause.replace("_", " ")}: ${counters[cause]}`).join(", ");
    const points = [...history.slice(Math.max(history.findIndex(Boolean), 0)), population];
    const top = Math.max(...points, 1);
    row.querySelector("polyline")?.setAttribute("points", points.map((count, i) => `${(i * 60) / (points.length - 1)},${21 - (20 * count) / top}`).join(" "));
}

/** @param {import("./types.js").State} state @param {(species: Species) => void} onChoose */
export function showCensus({ species, network }, onChoose) {
    const rank = (/** @type {Species} */ each) => (each.population ? KINDS.indexOf(each.kind) : KINDS.length);
    const sorted = [...species].sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
    const keyOf = (/** @type {Species} */ each) => JSON.stringify([each.number, each.listing === "trial", each.name, each.kind, each.color, each.traits]);
    syncRows(find("#census tbody"), sorted, keyOf, (each) => createRow(each, onChoose), (row, each) => updateRow(row, each, Boolean(network)));
}

/** @param {import("./types.js").State} state */
export function showContacts({ network }) {
    const contacts = network?.contacts ?? [];
    const joined = `This world is ${network?.handle} on ${network?.server}.${contacts.length ? "" : " No other world is there yet."}`;
    setText(find("#connection"), !network ? "This world plays alone. Start it with --server URL to meet others." : network.trouble || (network.handle ? joined : "Connecting…"));
    const create = () => make("tr", {}, make("th", { scope: "row" }), make("td"), ...numberCells(2));
    syncRows(find("#contacts tbody"), contacts, ({ handle }) => handle, create, (row, { handle, path, round_trip, sent, received }) =>
        [handle, path === "none" ? "not linked" : `${path}, ${round_trip} ms`, sent, received].forEach((text, i) => setText(row.cells[i], text)),
    );
}
