// The windows for the character, the inventory and what is near, and what a player can do with each thing.
import { find, make, makeButton, pause, setText } from "../../map/dom.js";
import { BASE } from "../api.js";
import { cellOf } from "../grid.js";
import { makeIcon } from "../looks.js";
import { refill } from "../refill.js";
import { distance } from "./walker.js";

/** @typedef {import("../grid.js").Thing} Thing */
/** @typedef {{ label: string, run: () => void }} Action */

const MAX_NEARBY = 12;
const BAR_DELAY = 1500; // a move is stored within a second
const NOT_LISTED = /^(x|y|z|color|glyph|palette|behaviours|online|description|home_\w+)$/;

export class Windows {
    /** The id of the item that is used on a creature. */
    #inHand = "";
    /** @type {Map<string, string>} */
    #shown = new Map();
    #isBarDue = false;
    #changedAt = 0;

    /** @param {import("./scene.js").Scene} scene @param {import("./walker.js").Walker} walker @param {(verb: string, ...values: string[]) => void} command */
    constructor(scene, walker, command) {
        this.scene = scene;
        this.walker = walker;
        this.command = command;
        const bar = find("#bar");
        bar.addEventListener("load", () => (find("#profile").hidden = false));
        bar.addEventListener("error", () => (find("#profile").hidden = true));
    }

    get #carried() {
        return [...this.scene.grid.carriedBy(this.scene.id)].sort((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
    }

    /** Until the player chooses one, that is the item with the most `damage`. */
    get #held() {
        const items = this.#carried;
        return items.find(({ id }) => id === this.#inHand) ?? items.filter(({ properties }) => Number(properties.damage) > 0).sort((a, b) => Number(b.properties.damage) - Number(a.properties.damage))[0];
    }

    /** Returns what a click on a thing in sight does. The character first walks into reach. @param {Thing} thing @returns {Action | undefined} */
    actionFor(thing) {
        const { id, kind, properties } = thing;
        const [cell, held] = [cellOf(thing), this.#held];
        if (!cell || kind === "character") return undefined;
        /** @type {(label: string, within: number, verb: string, ...values: string[]) => Action} */
        const action = (label, within, verb, ...values) => ({ label, run: () => this.walker.walkTo(cell, within, () => this.command(verb, ...values)) });
        if (kind === "place") return properties.stairs ? { label: "Go to", run: () => this.walker.walkTo(cell, 0) } : undefined;
        if (kind === "item" && properties.fixed !== true) return action("Take", 0, "take", id);
        if (kind === "creature" && properties.health !== undefined && held) return action("Attack", Number(held.properties.reach) || 1, "use", held.id, id);
        if (kind === "creature" && properties.health !== undefined) return { label: "Attack", run: () => this.walker.tell("You hold nothing to fight with.") };
        return kind === "item" || properties.behaviours ? action("Use", 1, "use", id) : undefined;
    }

    show() {
        const { self, cell, grid } = this.scene;
        if (!self || !cell) return;
        const place = grid.placeAt(cell);
        setText(find("#where"), `${place?.name ?? "Nowhere"} · ${cell.x}, ${cell.y}, ${cell.z}`);
        setText(find("#place-description"), String(place?.properties.description ?? ""));
        const stairs = place ? place.properties.stairs : false;
        find("#stairs").hidden = stairs === false;
        for (const button of find("#stairs").querySelectorAll("button")) button.hidden = String(stairs).toLowerCase() === (button.value === "up" ? "down" : "up");
        this.#showCharacter(self);

        const held = this.#held;
        const itemActions = (/** @type {Thing} */ { id }) => [
            ...(id === held?.id ? [] : [{ label: "Hold", run: () => ((this.#inHand = id), this.show()) }]),
            { label: "Use", run: () => this.command("use", id) },
            { label: "Drop", run: () => this.command("drop", id) },
        ];
        this.#showList("#items", this.#carried, itemActions, (item) => (item === held ? "In your hand. " : ""), "You carry nothing.");

        const away = (/** @type {Thing} */ thing) => distance(cellOf(thing) ?? cell, cell);
        const near = [...grid.things.values()].filter((thing) => thing !== self && cellOf(thing) && (thing.kind !== "place" || (thing.properties.stairs && thing !== place)));
        near.sort((a, b) => away(a) - away(b) || a.id.localeCompare(b.id));
        const health = (/** @type {Thing} */ { properties }) => (properties.health === undefined ? "" : `Health ${properties.health}. `);
        this.#showList("#near", near.slice(0, MAX_NEARBY), (thing) => [this.actionFor(thing) ?? []].flat(), health, "Nothing is in sight.");
    }

    /** @param {string} selector @param {unknown} content */
    #hasChanged(selector, content) {
        const [before, now] = [this.#shown.get(selector), JSON.stringify(content)];
        this.#shown.set(selector, now);
        return before !== now;
    }

    /** @param {string} selector @param {Thing[]} things @param {(thing: Thing) => Action[]} actionsOf @param {(thing: Thing) => string} noteOf @param {string} none */
    #showList(selector, things, actionsOf, noteOf, none) {
        if (!this.#hasChanged(selector, [things, this.#held?.id])) return;
        const entries = things.map((thing) => {
            const buttons = actionsOf(thing).map(({ label, run }) => makeButton(label, run, { name: `${label} ${thing.id}`, ariaLabel: `${label} ${thing.name}` }));
            const about = make("p", { className: "muted small", dir: "auto" }, `${noteOf(thing)}${thing.properties.description ?? ""}`);
            return make("li", {}, makeIcon(thing), make("div", {}, make("b", {}, make("bdi", {}, thing.name)), about), ...buttons);
        });
        refill(find(selector), entries.length ? entries : [make("li", { className: "muted" }, none)]);
    }

    /** @param {Thing} self */
    #showCharacter({ id, name, properties }) {
        const listed = Object.entries(properties).filter(([property]) => !NOT_LISTED.test(property) && !(property.endsWith("_max") && property.slice(0, -4) in properties));
        if (!this.#hasChanged("#facts", [id, name, properties])) return;
        setText(find("#character h2"), name);
        const facts = listed.flatMap(([property, value]) => {
            const most = properties[`${property}_max`];
            const meter = typeof value === "number" && typeof most === "number" ? [make("meter", { max: most, value, ariaLabel: property })] : [];
            return [make("dt", {}, property.replaceAll("_", " ")), make("dd", { dir: "auto" }, ...meter, meter.length ? ` ${value} / ${most}` : String(value))];
        });
        find("#facts").replaceChildren(...facts);
        find("#profile").setAttribute("href", `${BASE}/armorial/id/${encodeURIComponent(id)}`);
        this.#changedAt = performance.now();
        if (!this.#isBarDue) this.#followWithBar(id);
    }

    /** Asks for the bar now and then, until it has the last change. @param {string} id */
    async #followWithBar(id) {
        this.#isBarDue = true;
        for (let seen = 0; seen !== this.#changedAt; ) {
            seen = this.#changedAt;
            await pause(BAR_DELAY);
            find("#bar").setAttribute("src", `${BASE}/armorial/bars/id/${encodeURIComponent(this.scene.id || id)}.png?n=${Date.now()}`);
        }
        this.#isBarDue = false;
    }
}
