// What the designer is asked or told when the server does not take a change.
import { find, make, plural, setText } from "../../map/dom.js";
import { difference, ownCell, showValue } from "./records.js";

/** @typedef {import("./records.js").Stored} Stored */

const MAX_ROWS = 8;
const MAX_LETTERS = 300;

/** @param {Stored | null} before @param {Stored | null} after */
function describe(before, after) {
    if (!after) return "Deleted";
    if (!before) return `New${after.template ? `, as ${after.template}` : ""}`;
    const { fields, properties } = difference(before, after);
    const parts = [...Object.entries(fields), ...Object.entries(properties)].map(([name, value]) => (value === null ? `${name} reset` : `${name} = ${showValue(value)}`));
    return parts.join("; ").slice(0, MAX_LETTERS);
}

/** Resolves to whether the designer wants their own edit. @param {import("./records.js").Change} change @param {import("./outbox.js").Conflict[]} conflicts @returns {Promise<boolean>} */
export function askAboutConflict({ label }, conflicts) {
    const dialog = /** @type {HTMLDialogElement} */ (find("#conflict"));
    const rows = conflicts.slice(0, MAX_ROWS).map(({ entry: { before, after }, theirs }) => {
        const record = /** @type {Stored} */ (before ?? after);
        const cell = ownCell(record);
        const title = make("th", {}, make("bdi", {}, record.name), cell ? ` on ${cell.x}, ${cell.y}, ${cell.z}` : "");
        return make("tr", {}, title, make("td", {}, describe(before, theirs)), make("td", {}, describe(before, after)));
    });
    find("#conflict tbody").replaceChildren(...rows);
    setText(find("#conflict-text"), `Someone else has changed ${plural(conflicts.length, "object")} that your step “${label}” also changes.${conflicts.length > MAX_ROWS ? " These are the first." : ""}`);
    dialog.returnValue = "";
    dialog.showModal();
    // Escape decides nothing, since either answer drops somebody's work.
    return new Promise((resolve) => (dialog.onclose = () => (dialog.returnValue ? resolve(dialog.returnValue === "mine") : dialog.showModal())));
}

/** @param {import("./records.js").Change} change @param {Error} problem */
export function showRefusal({ label }, { message }) {
    const dialog = /** @type {HTMLDialogElement} */ (find("#refusal"));
    const reason = message.replace(/^edits\[\d+\][,:.] ?/, "");
    const line = make("p", {}, make("b", {}, `${label}: `), reason.replace(/\.?$/, "."));
    find("#refusal-text").replaceChildren(...(dialog.open ? [...find("#refusal-text").children].slice(-4) : []), line);
    if (!dialog.open) dialog.showModal();
}
