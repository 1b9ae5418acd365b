// /play: a small client of the live world. A guest joins with a name, and a game's player by a link that
// ends in #ticket=TICKET.
import { capitalize, find, findInput, make, makeButton, messageOf, pause, setText } from "../../map/dom.js";
import { FloatingWindow } from "../../map/windows.js";
import { Api, BASE, Problem } from "../api.js";
import { floor } from "../grid.js";
import { connect } from "./connection.js";
import { Scene } from "./scene.js";
import { TagReader, commandTag } from "./tags.js";
import { Walker } from "./walker.js";
import { Windows } from "./windows.js";

const GUESTS = `muster${BASE}.guests`;
const MAX_LINES = 200;
const REJOIN_ATTEMPTS = 10;

/** @type {Record<string, string>} */
const KEYS = { ArrowUp: "north", ArrowDown: "south", ArrowLeft: "west", ArrowRight: "east", KeyW: "north", KeyS: "south", KeyA: "west", KeyD: "east", PageUp: "up", PageDown: "down" };

const api = new Api("");
const entrance = /** @type {HTMLDialogElement} */ (find("#entrance"));
/** @type {import("./connection.js").Connection | undefined} */
let connection;

/** @type {(verb: string, ...values: string[]) => void} */
const command = (verb, ...values) => connection?.send(commandTag(verb, values));

const scene = new Scene(Number(find("#map").dataset.sight), (point) => {
    const cell = { ...floor(point), z: scene.view.z };
    const actions = scene.grid.at(cell).filter(({ kind }) => kind !== "place").flatMap((thing) => windows.actionFor(thing) ?? []);
    if (actions.length) actions[0].run();
    else walker.walkTo(cell, scene.grid.placeAt(cell)?.properties.walkable === false ? 1 : 0);
});
const walker = new Walker(scene, (way) => command("move", way), addLine);
const windows = new Windows(scene, walker, command);

/** @param {string} text @param {string} [speaker] */
function addLine(text, speaker) {
    const log = find("#log");
    if (!speaker && log.lastElementChild?.textContent === text && text === "You cannot go that way.") return;
    const isAtEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
    log.append(speaker ? make("p", {}, make("b", {}, make("bdi", {}, speaker), ": "), make("bdi", {}, text)) : make("p", { className: "muted", dir: "auto" }, text));
    if (log.children.length > MAX_LINES) log.firstElementChild?.remove();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
}

/** The names of this browser's guests, by their keys. @returns {Record<string, string>} */
const savedGuests = () => (find("#guest") ? JSON.parse(localStorage.getItem(GUESTS) ?? "{}") : {});

/** @param {string} key @param {string | undefined} name or none to forget the guest */
const saveGuest = (key, name) => localStorage.setItem(GUESTS, JSON.stringify({ ...savedGuests(), [key]: name }));

/** @param {string} fault */
function showEntrance(fault) {
    setText(find("#entrance .fault"), fault);
    const buttons = Object.entries(savedGuests()).map(([guest_key, name]) => makeButton(`Go on as ${name}`, () => joinOnce({ guest_key }), { className: "primary" }));
    find("#returning").replaceChildren(...buttons);
    if (!entrance.open) entrance.showModal();
}

/** Resolves to the server's last words when the session has ended. @param {string} ticket @returns {Promise<{ last: string, hasEntered: boolean }>} */
async function play(ticket) {
    const reader = new TagReader();
    let [last, hasEntered] = ["", false];
    /** @type {() => void} */
    let onClose = () => {};
    const closed = new Promise((resolve) => (onClose = () => resolve(undefined)));
    const onText = (/** @type {string} */ text) => {
        const tags = reader.read(text);
        const objects = tags.filter(([name]) => name === "OBJ");
        if (objects.length && !hasEntered) enter();
        hasEntered ||= objects.length > 0;
        scene.take(objects);
        last = "";
        for (const [, type, first, second] of tags.filter(([name]) => name === "MSG")) {
            if (!hasEntered) return (last = String(first)), command("quit"), onClose();
            if (type === "CHAT") addLine(String(second), String(first)), scene.showSpeech(String(first), String(second));
            else addLine((last = String(first))), walker.takeMessage();
        }
        walker.goOn();
        windows.show();
    };
    connection = await connect({ onText, onClose });
    command("login", ticket);
    await closed;
    connection = undefined;
    return { last, hasEntered };
}

function enter() {
    scene.clear();
    entrance.close();
    setText(find("#trouble"), "");
    scene.view.map.canvas.focus();
    api.call("GET", "world").then(({ backgrounds }) => scene.view.setBackgrounds(backgrounds, api), () => {});
}

/** A guest whose connection is lost joins again. @param {{ ticket?: string, name?: string, guest_key?: string }} request */
async function join(request) {
    for (let attemptsLeft = 0, fault = ""; ; await pause(2000)) {
        try {
            const { ticket, name, guest_key } = request.ticket ? request : await api.call("POST", "world/tickets", request);
            if (guest_key) saveGuest(guest_key, name), (request = { guest_key });
            const { last, hasEntered } = await play(ticket);
            const isLost = hasEntered && !/elsewhere|deleted|banned|Goodbye/.test(last);
            [fault, attemptsLeft] = [isLost ? "The connection was lost." : last, isLost && guest_key ? REJOIN_ATTEMPTS : 0];
        } catch (error) {
            if (!(error instanceof Problem)) throw error;
            if (request.guest_key && error.field === "guest_key") saveGuest(request.guest_key, undefined);
            [fault, attemptsLeft] = [messageOf(error), error.isPassing ? attemptsLeft - 1 : 0];
        }
        setText(find("#trouble"), attemptsLeft > 0 ? "The connection was lost. Joining again…" : "");
        if (attemptsLeft <= 0) return showEntrance(capitalize(fault));
    }
}

/** Text is said, and "/verb a, b" is a command. @param {string} line */
function sendLine(line) {
    const [, verb, rest] = line.match(/^\/([a-z_]\w*)\s*(.*)$/i) ?? [];
    if (!verb) command("say", line);
    else command(verb, ...(verb === "say" ? [rest] : rest.split(/\s*,\s*/).filter(Boolean)));
}

const frames = [...document.querySelectorAll(".window")].map((element) => new FloatingWindow(/** @type {HTMLElement} */ (element)));
for (const frame of innerWidth >= 1000 ? frames : []) frame.open({ focus: false });
for (const button of find("#stairs").querySelectorAll("button")) button.addEventListener("click", () => walker.press(button.value));
document.addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (target.closest("input, dialog, header") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (KEYS[event.code]) walker.press(KEYS[event.code]);
    else if (event.key === "Enter" && !target.matches("button, a")) find("#line").focus();
    else return;
    event.preventDefault();
}, { capture: true });
find("#line").addEventListener("keydown", ({ key }) => key === "Escape" && scene.view.map.canvas.focus());
find("#chat").addEventListener("submit", (event) => {
    event.preventDefault();
    const line = findInput("#line");
    if (line.value.trim()) sendLine(line.value.trim());
    line.value = "";
    scene.view.map.canvas.focus();
});

/** @param {Parameters<typeof join>[0]} request */
function joinOnce(request) {
    entrance.inert = true;
    join(request).finally(() => (entrance.inert = false));
}

find("#guest")?.addEventListener("submit", (event) => (event.preventDefault(), joinOnce({ name: findInput("#guest input").value })));
find("#ticket").addEventListener("submit", (event) => (event.preventDefault(), joinOnce({ ticket: findInput("#ticket input").value.trim() })));
entrance.addEventListener("close", () => (scene.id && connection) || entrance.showModal());
addEventListener("hashchange", () => location.hash.startsWith("#ticket=") && location.reload());

const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
history.replaceState(null, "", location.pathname);
if (ticket) join({ ticket });
else showEntrance("");
