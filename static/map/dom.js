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

/**
 * Replaces an element's children. The focus goes to the new control with the same `name`, if there is one.
 * @param {HTMLElement} element @param {(Node | string)[]} children
 */
export function refill(element, children) {
    const name = element.contains(document.activeElement) && document.activeElement?.getAttribute("name");
    element.replaceChildren(...children);
    if (name) /** @type {HTMLElement | null} */ (element.querySelector(`[name="${CSS.escape(name)}"]`))?.focus();
}

/** @type {(count: number, thing: string) => string} */
export const plural = (count, thing) => `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;

/** @type {(text: string) => string} */
export const capitalize = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
