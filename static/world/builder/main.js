// The world builder.
//
// An edit shows at once (model.js), and is saved in the background (outbox.js). Once a second the page
// asks where others have changed the map, and reads those parts again (loader.js).
import { find, pause, plural, setText } from "../../map/dom.js";
import { FloatingWindow } from "../../map/windows.js";
import { BASE, Problem, queryOf } from "../api.js";
import { cellOf, floor } from "../grid.js";
import { Loader } from "../loader.js";
import { WorldView } from "../view.js";
import { BackgroundsWindow } from "./backgrounds_window.js";
import { BehavioursWindow } from "./behaviours_window.js";
import { Controls } from "./controls.js";
import { askAboutConflict, showRefusal } from "./dialogs.js";
import { Editor } from "./editor.js";
import { History } from "./history.js";
import { Model } from "./model.js";
import { Outbox } from "./outbox.js";
import { PaletteWindow } from "./palette_window.js";
import { PropertiesWindow } from "./properties_window.js";
import { keyOf } from "./records.js";
import { Session } from "./session.js";
import { TemplatesWindow } from "./templates_window.js";
import { Tools } from "./tools.js";
import { WarningsWindow } from "./warnings_window.js";

const POLL_EVERY = 1000;
const GRID_SCALE = 14;
const STORAGE = `muster${BASE}.builder.${find(".workspace").dataset.token}.`;

const session = new Session();
let [connectionTrouble, mapTrouble] = ["", ""];
let [hasStarted, lastWorld] = [false, ""];

/** @type {WorldView<import("./records.js").Resolved>} */
const view = new WorldView({ startStroke: (point, event) => (controls.isPanning ? undefined : tools.start(point, event)), drawOver });
const model = new Model(view.grid);
/** @type {Loader} */
const loader = new Loader(session, {
    take: (area, z, reply) => model.takeMap(area, z, reply),
    forget: (area, z) => model.forget(area, z, (id) => editor.selection.has(`o${id}`)),
    onState: (problem) => ((mapTrouble = problem?.message ?? ""), showState()),
});
/** @type {Outbox} */
const outbox = new Outbox(session, model, {
    storage: `${STORAGE}change.`,
    prefersOwn: askAboutConflict,
    onRefusal: (change, problem) => (steps.forget(change), loader.outdate(), showRefusal(change, problem)),
    onState: showState,
});
const steps = new History(model, outbox);
const editor = new Editor(view, model, steps, loader);
const tools = new Tools(editor);
const controls = new Controls(editor, tools, () => frames.properties.open());

const frames = Object.fromEntries([...document.querySelectorAll(".window")].map((element) => [element.id, new FloatingWindow(/** @type {HTMLElement} */ (element))]));
const behaviours = new BehavioursWindow(editor, session, `${STORAGE}behaviour.`);
const windows = {
    palette: new PaletteWindow(editor, tools),
    templates: new TemplatesWindow(editor, () => frames.properties.open()),
    properties: new PropertiesWindow(editor),
    backgrounds: new BackgroundsWindow(editor, session, async () => void (await readWorld())),
    behaviours,
};
const warnings = new WarningsWindow(editor, behaviours, ({ record, behaviour }) => {
    if (behaviour) return frames.behaviours.open(), behaviours.open(behaviour);
    const cell = record && cellOf(record);
    if (cell) editor.goTo(cell);
    editor.select(record ? [keyOf(record)] : []);
    frames.properties.open({ focus: false });
});

/** @param {CanvasRenderingContext2D} context */
function drawOver(context) {
    const { map } = view;
    const { visible } = map;
    loadView();
    const [left, top] = view.boxOf(visible);
    context.fillStyle = "#80808030";
    for (let i = 0; map.scale >= GRID_SCALE && i <= visible.width; i++) context.fillRect(Math.round(left + i * map.scale), 0, 1, map.height);
    for (let i = 0; map.scale >= GRID_SCALE && i <= visible.height; i++) context.fillRect(0, Math.round(top + i * map.scale), map.width, 1);
    const { rectangle } = editor;
    if (rectangle) view.shadeAround(context, (rectangle.z ?? view.z) === view.z ? rectangle : null, "#0006");
    warnings.draw(context);
    view.outline(context, editor.cursor, "#fff");
    tools.draw(context);
}

function loadView() {
    loader.show(view.map.visible, view.z);
    showState();
}

function showState() {
    const { waiting } = outbox;
    const trouble = outbox.trouble || connectionTrouble || mapTrouble;
    const unsaved = `${plural(waiting.length, "step")} not saved yet`;
    setText(find("#state"), windows.properties.isTyping ? "Editing…" : waiting.length ? (trouble ? unsaved : "Saving…") : trouble ? "Not connected" : hasStarted && loader.isComplete ? "Saved" : "Loading…");
    const comfort = !waiting.length ? "" : waiting.every(({ isKept }) => isKept) ? " Your work is kept in this browser, and will be saved." : " Keep this page open until your work is saved.";
    setText(find("#trouble"), trouble && `${trouble.replace(/\.?$/, ".")}${comfort}`);
}

async function readWorld() {
    const world = await session.call("GET", "world");
    view.setBackgrounds(world.backgrounds, session);
    editor.rectangle = world.rectangle;
    find("#play").hidden = !world.live;
    if (JSON.stringify(world) !== lastWorld) model.announce();
    lastWorld = JSON.stringify(world);
    return world;
}

/** Returns the revision that has been caught up with. @param {number} after */
async function readChanges(after) {
    const savedBefore = model.savedRevision;
    const { revision, everything, templates, blocks } = await session.call("GET", `world/changes?after=${after}`);
    if (templates || !after) {
        const reply = await session.call("GET", "world/templates");
        if (model.savedRevision !== savedBefore) return after;
        model.takeTemplates(reply.templates);
    }
    // A server that has been restored from a backup counts from an earlier revision.
    if (revision < savedBefore) model.savedRevision = 0;
    loader.outdate(everything || templates ? undefined : blocks);
    return revision;
}

/** Starts where the address says, in the token's rectangle, or in the middle of the level nearest to 0. @param {any} world */
function showStart({ rectangle, levels }) {
    const query = new URLSearchParams(location.search);
    const asked = { x: Number(query.get("x") ?? NaN), y: Number(query.get("y") ?? NaN), z: Number(query.get("z") ?? 0) };
    const [level = { x: 0, y: 0, z: 0 }] = [...levels].sort((a, b) => Math.abs(a.z) - Math.abs(b.z));
    const own = rectangle && { ...floor({ x: rectangle.x + rectangle.width / 2, y: rectangle.y + rectangle.height / 2 }), z: rectangle.z ?? level.z };
    editor.goTo(Object.values(asked).every(Number.isInteger) ? asked : (own ?? level));
}

find("#fields").addEventListener("input", showState);
let isChecked = false;
model.addEventListener("change", () => {
    isChecked = false;
    view.update();
    controls.show();
    for (const [id, window] of Object.entries(windows)) if (frames[id].isOpen) window.show();
    loadView();
});
// On a slow machine, the next key comes before the next frame. It must not meet the windows of before.
for (const type of ["keydown", "pointerdown", "focusin"]) addEventListener(type, model.flush, { capture: true });
for (const { element } of Object.values(frames)) element.addEventListener("open", () => model.announce());
addEventListener("beforeunload", (event) => {
    // Leaving a field turns what has been typed into a step.
    /** @type {HTMLElement | null} */ (find("#fields :focus"))?.blur();
    if (outbox.waiting.length) event.preventDefault();
});
frames.palette.open({ focus: false });
if (innerWidth >= 1000) frames.properties.open({ focus: false });

for (let round = 0, revision = 0, address = ""; ; await pause(POLL_EVERY)) {
    try {
        if (document.hidden && round) continue;
        const world = round % 3 === 0 && (await Promise.all([readWorld(), behaviours.readList()]))[0];
        revision = await readChanges(revision);
        if (!round++) {
            showStart(world);
            hasStarted = true;
            const count = outbox.restore();
            if (count) editor.notify(`Saving ${plural(count, "step")} from your last visit.`);
        }
        connectionTrouble = "";
    } catch (error) {
        if (!(error instanceof Problem)) throw error;
        connectionTrouble = error.message;
    }
    loadView();
    if (!isChecked) warnings.check();
    isChecked = true;
    const here = `?${queryOf({ ...floor(view.map.center), z: view.z })}`;
    if (round && here !== address) history.replaceState(null, "", (address = here));
}
