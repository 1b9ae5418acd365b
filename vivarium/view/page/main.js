// The page: it reads each tick from the game, and passes it to the scene and the open windows.
import { find, make, messageOf, pause, plural, setText } from "../../../static/map/dom.js";
import { FloatingWindow } from "../../../static/map/windows.js";
import { setUpCatalogue } from "./catalogue_window.js";
import { showCensus, showContacts } from "./census_window.js";
import { showCreature } from "./creature_window.js";
import { Editor } from "./editor_window.js";
import { Scene } from "./scene.js";
import { call, isPressing } from "./tools.js";

/** @typedef {import("./types.js").State} State */

const NOTICE_MILLISECONDS = 8000;
const MAX_NOTICES = 3;
const LEAST_GAP = 90; // milliseconds between two readings of a fast world

const [creature, census, contacts, , editorWindow] = ["creature", "census", "contacts", "catalogue", "editor"].map((id) => new FloatingWindow(find(`#${id}`)));
const editor = new Editor(editorWindow);
const follow = /** @type {HTMLInputElement} */ (find("#follow"));
const scene = new Scene(/** @type {HTMLCanvasElement} */ (find("#map")), await call("map"), { onChoose: choose, onPan: () => setFollowing(false) });
/** @type {State} */
let state = await call("state");
let lastNotice = state.notices.at(-1)?.number ?? 0;

/** @param {boolean} isFollowing */
function setFollowing(isFollowing) {
    scene.isFollowing = follow.checked = isFollowing;
}

/** @param {number} id or 0 for none */
async function choose(id) {
    scene.chosen = id;
    if (!id) return creature.close();
    showCreature(await call(`state?creature=${id}`));
    creature.open({ focus: false });
}

/** Each call goes to the species' next creature. @param {import("./types.js").Species} species */
function chooseOneOf({ number, name, listing }) {
    const living = [...scene.figures.values()].filter((each) => each.species.number === number && each.doing !== "dead");
    const next = living.find(({ id }) => id > scene.chosen) ?? living[0];
    if (!next) return void editor.showCodeOf(name, listing === "trial");
    scene.map.zoom(Math.max(32 / scene.map.scale, 1));
    setFollowing(true);
    choose(next.id);
}

/** @param {string} text */
function showNotice(text) {
    const [list, line] = [find("#notices"), make("p", {}, text)];
    list.append(line);
    if (list.children.length > MAX_NOTICES) list.firstElementChild?.remove();
    setTimeout(() => line.remove(), NOTICE_MILLISECONDS);
}

/** @type {(path: string, body?: object) => Promise<unknown>} */
const order = (path, body = {}) => call(path, body).catch((error) => showNotice(messageOf(error)));

/** Shows the state in all but the map. */
function show() {
    const { tick, speed, species, network, notices, chosen } = state;
    const alive = species.reduce((sum, { population }) => sum + population, 0);
    const company = !network ? "alone" : network.trouble ? "not connected" : plural(network.contacts.length, "contact");
    setText(find("#status"), `Tick ${tick.toLocaleString("en")} · ${plural(alive, "creature")} · ${company}`);
    const news = [network?.update, network?.message].filter(Boolean).join(" · ");
    setText(find("#news"), news);
    find("#news").hidden = !news;
    find("#empty").hidden = alive > 0;
    find("#introduce").hidden = !network;
    for (const button of find("#speeds").querySelectorAll("button")) button.ariaPressed = String(Number(button.value) === speed);
    if (creature.isOpen && (chosen ? chosen.id === scene.chosen : !scene.figures.has(scene.chosen))) showCreature(state);
    if (census.isOpen) showCensus(state, chooseOneOf);
    if (contacts.isOpen) showContacts(state);
    for (const notice of notices.filter(({ number }) => number > lastNotice)) showNotice(notice.text), editor.takeNotice(notice);
    lastNotice = notices.at(-1)?.number ?? 0;
}

setUpCatalogue((name) => editor.showCodeOf(name));
for (const each of [census, contacts]) each.element.addEventListener("open", show);
creature.element.addEventListener("close", () => ((scene.chosen = 0), setFollowing(false)));
follow.addEventListener("change", () => setFollowing(follow.checked));
find("#show-code").addEventListener("click", () => {
    const { name = "", listing } = find("#show-code").dataset;
    editor.showCodeOf(name, listing === "trial");
});
find("#samples").addEventListener("click", () => order("samples"));
find("#quit").addEventListener("click", () => confirm("Save this world and end the game?") && order("quit"));
for (const button of find("#speeds").querySelectorAll("button")) button.addEventListener("click", () => order("speed", { speed: Number(button.value) }));
for (const button of find("#zoom").querySelectorAll("button"))
    button.addEventListener("click", () => (Number(button.value) ? scene.map.zoom(Number(button.value)) : (setFollowing(false), scene.map.fit())));
if (innerWidth >= 1000) census.open({ focus: false });

for (const { seed } = state; ; ) {
    scene.update(state);
    if (!isPressing()) show();
    await pause(document.hidden ? 2000 : LEAST_GAP);
    for (;;)
        try {
            state = await call(`state?after=${state.tick}&creature=${scene.chosen}`);
            break;
        } catch (error) {
            setText(find("#status"), messageOf(error));
            await pause(1000);
        }
    if (state.seed !== seed) location.reload();
}
