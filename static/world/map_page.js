// The public map.
import { capitalize, find, make, pause, setText } from "../map/dom.js";
import { FloatingWindow } from "../map/windows.js";
import { Api, BASE, queryOf } from "./api.js";
import { cellOf, floor } from "./grid.js";
import { Loader } from "./loader.js";
import { makeIcon } from "./looks.js";
import { refill } from "./refill.js";
import { WorldView } from "./view.js";

/** @typedef {import("./grid.js").Cell} Cell */
/** @typedef {import("./grid.js").Thing} Thing */

const LEAST_REFRESH = 4000;
const REFRESH_PER_CELL = 2; // milliseconds, so that a wide view is read less often

const api = new Api("");
const start = find("#map").dataset;
const details = new FloatingWindow(find("#cell"));
/** @type {Cell | undefined} */
let chosen;
let listed = "";

/** @type {WorldView} */
const view = new WorldView({
    onPick: (point) => choose({ ...floor(point), z: view.z }),
    drawOver(context) {
        loader.show(view.map.visible, view.z);
        if (chosen?.z === view.z) view.outline(context, chosen, "#ffd54a");
        if (view.map.canvas.matches(":focus-visible")) view.outline(context, floor(view.map.center), "#fff");
    },
});
const { grid } = view;
const loader = new Loader(api, {
    take(area, z, { places, objects }) {
        /** @type {Map<string, Thing>} */
        const fresh = new Map([...places, ...objects].map((thing) => [thing.id, thing]));
        for (const { id } of grid.within(area, z)) if (!fresh.has(id)) grid.remove(id);
        for (const thing of fresh.values()) grid.put(thing);
        showChosen();
        return true;
    },
    forget: (area, z) => grid.within(area, z).forEach(({ id }) => grid.remove(id)),
    onState: (problem) => setText(find("#trouble"), problem ? `The map cannot be read just now. ${problem.message}` : ""),
});

/** @param {Thing} thing */
function makeEntry(thing) {
    const { description } = thing.properties;
    const link = make("a", { href: `${BASE}/armorial/id/${encodeURIComponent(thing.id)}` }, make("bdi", {}, thing.name));
    return make("li", {}, makeIcon(thing), make("div", {}, link, make("p", { className: "muted small", dir: "auto" }, typeof description === "string" ? description : capitalize(thing.kind))));
}

function showChosen() {
    view.update();
    const things = chosen ? grid.at(chosen).slice(0, 100) : [];
    const key = JSON.stringify([chosen, things.map(({ id, name, properties }) => [id, name, properties.description])]);
    if (!chosen || key === listed) return;
    listed = key;
    setText(find("#cell h2"), `${chosen.x}, ${chosen.y} on level ${chosen.z}`);
    refill(find("#cell ul"), things.length ? things.reverse().map(makeEntry) : [make("li", { className: "muted" }, "Nothing is here.")]);
}

/** @param {Cell} cell */
function choose(cell) {
    chosen = cell;
    history.replaceState(null, "", `?${queryOf(cell)}`);
    details.open({ focus: false });
    showChosen();
}

details.element.addEventListener("close", () => ((chosen = undefined), view.update()));
// Another level opens at the same spot if something is known to be there, and otherwise at its middle.
for (const link of document.querySelectorAll("[data-level]"))
    link.addEventListener("click", async (event) => {
        event.preventDefault();
        const z = Number(link.getAttribute("data-level"));
        const around = { ...floor({ x: view.map.center.x - 12, y: view.map.center.y - 8 }), z, width: 24, height: 16 };
        const near = await api.call("GET", `world/map?${queryOf(around)}`).catch(() => null);
        if (!near?.places.some(cellOf)) return void location.assign(link.getAttribute("href") ?? "");
        for (const other of document.querySelectorAll("[data-level]")) other.ariaCurrent = other === link ? "true" : null;
        details.close();
        view.showLevel(z);
        history.replaceState(null, "", `?z=${z}`);
    });

const middle = { x: Number(start.x), y: Number(start.y), z: Number(start.z) };
view.centerOn(middle);
if (start.chosen) choose(middle);
for (let round = 0; ; round++) {
    if (round % 8 === 0 && !document.hidden) api.call("GET", "world").then(({ backgrounds }) => view.setBackgrounds(backgrounds, api), () => {});
    await pause(Math.max(LEAST_REFRESH, view.map.visible.width * view.map.visible.height * REFRESH_PER_CELL));
    if (!document.hidden) loader.outdate();
}
