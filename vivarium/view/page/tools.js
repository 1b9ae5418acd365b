// Requests to the game, and small helpers for the page. All text from the game is set as text.
import { make, pause } from "../../../static/map/dom.js";

/** Throws the game's own message. @param {string} path @param {object} [body] makes it a POST */
export async function call(path, body) {
    const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const reply = await fetch(`/api/${path}`, options).catch(() => Promise.reject(new Error("The game is not running.")));
    const answer = await reply.json();
    if (!reply.ok) throw new Error(answer.detail);
    return answer;
}

/** Whether a control is held down. Nothing may replace or move it meanwhile, or the click is lost. */
export const isPressing = () => Boolean(document.querySelector(":is(button, label, summary):active"));

export async function untilReleased() {
    while (isPressing()) await pause(50);
}

/** A text that takes two lines at most. @type {(tag: "span" | "small", text: string) => HTMLElement} */
export const makeShort = (tag, text) => make(tag, { className: "short", title: text }, text);

/**
 * Gives a table's body one row for each item. A row stays as long as its key does, and so keeps the focus.
 * @template Item
 * @param {HTMLElement} body @param {Item[]} items @param {(item: Item) => string} keyOf
 * @param {(item: Item) => HTMLTableRowElement} create @param {(row: HTMLTableRowElement, item: Item) => void} update
 */
export function syncRows(body, items, keyOf, create, update) {
    const rows = new Map([...body.querySelectorAll("tr")].map((row) => [row.dataset.key, row]));
    const keys = new Set(items.map(keyOf));
    for (const [key = "", row] of rows) if (!keys.has(key)) row.remove();
    for (const [index, item] of items.entries()) {
        const row = rows.get(keyOf(item)) ?? create(item);
        row.dataset.key = keyOf(item);
        // An element that is moved loses the focus, so the others make way for it.
        if (row.contains(document.activeElement)) while (body.children[index] !== row) body.append(body.children[index]);
        else if (body.children[index] !== row) body.insertBefore(row, body.children[index] ?? null);
        update(row, item);
    }
}
