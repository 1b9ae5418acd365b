// Small helpers for pages. All text is set as text, never as HTML.

/** @type {(error: unknown) => string} */
export const messageOf = (error) => /** @type {Error} */ (error).message;

/** @type {(selector: string) => HTMLElement} */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Also for a select, a textarea or a button. @type {(selector: string) => HTMLInputElement} */
export const findInput = (selector) => /** @type {HTMLInputElement} */ (find(selector));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

/** @param {string | Node} text @param {() => unknown} onclick @param {Partial<HTMLButtonElement>} properties */
export const makeButton = (text, onclick, properties = {}) => make("button", { type: "button", onclick: () => void onclick(), ...properties }, text);

/** Leaves an unchanged text alone, so that it can be selected. @param {Element} element @param {string | number} text */
export function setText(element, text) {
    if (element.textContent !== String(text)) element.textContent = String(text);
}

/** @type {(count: number, thing: string) => string} */
export const plural = (count, thing) => `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;

/** @type {(text: string) => string} */
export const capitalize = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
