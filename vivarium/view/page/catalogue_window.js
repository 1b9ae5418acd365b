// The window of the server's catalogue.
import { find, make, messageOf, setText } from "../../../static/map/dom.js";
import { call, makeShort, untilReleased } from "./tools.js";

/** @typedef {{ name: string, kind: string, author: string, population: number, worlds: number, extinct: boolean }} Entry */

/** @param {(name: string) => void} readCode */
export function setUpCatalogue(readCode) {
    const [status, body, more] = [find("#catalogue-status"), find("#catalogue tbody"), find("#more")];
    let cursor = "";
    let lastRequest = 0;

    /** @param {string} name @param {HTMLElement} button */
    async function reintroduce(name, button) {
        try {
            const { released } = await call("reintroduce", { name });
            setText(status, released ? `${name} is back, in this world.` : `${name} lives here already, so it gets no more founders.`);
            button.remove();
        } catch (error) {
            setText(status, messageOf(error));
        }
    }

    /** @param {Entry} entry */
    function rowOf({ name, kind, author, population, worlds, extinct }) {
        const actions = make("td", {}, make("button", { ariaLabel: `Code of ${name}`, onclick: () => readCode(name) }, "Code"), " ");
        const back = make("button", { ariaLabel: `Reintroduce ${name}`, onclick: () => reintroduce(name, back) }, "Reintroduce");
        if (extinct) actions.append(back);
        const counts = [extinct ? "extinct" : population, worlds].map((count) => make("td", { className: "number" }, String(count)));
        return make("tr", {}, make("th", { scope: "row" }, makeShort("span", name), makeShort("small", `${kind.toLowerCase()} by ${author}`)), ...counts, actions);
    }

    /** @param {boolean} goesOn */
    async function load(goesOn) {
        const request = ++lastRequest;
        setText(status, "Asking the server…");
        try {
            const { species, next } = await call(`catalogue?cursor=${goesOn ? encodeURIComponent(cursor) : ""}`);
            await untilReleased();
            if (request !== lastRequest) return; // two clicks on More ask for the same page
            if (goesOn) body.append(...species.map(rowOf));
            else body.replaceChildren(...species.map(rowOf));
            [cursor, more.hidden] = [next, !next];
            setText(status, body.children.length ? "" : "Nobody has introduced a species yet.");
        } catch (error) {
            setText(status, `There is no catalogue: ${messageOf(error)}`);
        }
    }

    find("#catalogue").addEventListener("open", () => load(false));
    find("#refresh").addEventListener("click", () => load(false));
    more.addEventListener("click", () => load(true));
}
