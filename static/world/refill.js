// Gives a window new contents by changing the elements that it has. A control that is replaced would
// lose its selected text, its open list, and a click that has begun.
//
// An element stands for the new one with the same tag and `name`, and takes over its handlers. So a
// handler is one of HANDLERS, and finds its element in the event.
import { typedIn } from "./typing.js";

const HANDLERS = /** @type {const} */ (["onclick", "onchange", "onpointerdown", "ontoggle"]);

/**
 * Sets `onchange`, and returns the control. A colour picker sends that event even after it has been removed.
 * @template {HTMLElement} T @param {T} control @param {(control: T) => unknown} handle
 */
export function onChange(control, handle) {
    control.onchange = ({ target }) => void (/** @type {T} */ (target).isConnected && handle(/** @type {T} */ (target)));
    return control;
}

/** @type {(node: Node) => string} */
const kindOf = (node) => (node instanceof Element ? [node.nodeName, node.getAttribute("type"), node.getAttribute("name")].join() : node.nodeName);

/** A row is known by its first control. @type {(node: Node) => string} */
const identityOf = (node) => kindOf(node) + (node instanceof Element ? node.querySelector("[name]")?.getAttribute("name") : "");

/** Returns the old node for each new one that has one. @param {Node[]} olds @param {Node[]} news */
function pair(olds, news) {
    /** @type {Map<Node, Node>} */
    const pairs = new Map();
    const spare = new Set(olds);
    for (const keyOf of [identityOf, kindOf]) {
        /** @type {Map<string, Node[]>} */
        const byKey = new Map([...spare].map((old) => [keyOf(old), []]));
        for (const old of spare) byKey.get(keyOf(old))?.push(old);
        for (const node of news) {
            const old = !pairs.has(node) && byKey.get(keyOf(node))?.shift();
            if (old) pairs.set(node, old), spare.delete(old);
        }
    }
    return pairs;
}

/** Text that was all selected stays so. @param {HTMLInputElement} field @param {string} value */
function setValue(field, value) {
    if (field.value === value || field === typedIn) return;
    const isSelected = field === document.activeElement && field.selectionStart === 0 && field.selectionEnd === field.value.length;
    field.value = value;
    if (isSelected) field.select();
}

/** @param {Node} old @param {Node} node */
function update(old, node) {
    if (!(old instanceof HTMLElement && node instanceof HTMLElement)) {
        if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
        return;
    }
    // A list's value is read before its options are taken.
    const { value, checked, indeterminate } = /** @type {HTMLInputElement} */ (node);
    for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
    for (const attribute of node.attributes) if (old.getAttribute(attribute.name) !== attribute.value) old.setAttribute(attribute.name, attribute.value);
    Object.assign(old, Object.fromEntries(HANDLERS.map((handler) => [handler, node[handler]])));
    updateChildren(old, [...node.childNodes]);
    if (old.matches("[type=checkbox]")) Object.assign(old, { checked, indeterminate });
    else if (old.matches("input, textarea, select")) setValue(/** @type {HTMLInputElement} */ (old), value);
    else if (old instanceof HTMLCanvasElement && node instanceof HTMLCanvasElement) {
        old.getContext("2d")?.clearRect(0, 0, old.width, old.height);
        old.getContext("2d")?.drawImage(node, 0, 0);
    }
}

/** @param {HTMLElement} element @param {Node[]} children */
function updateChildren(element, children) {
    const pairs = pair([...element.childNodes], children);
    const kept = new Set(pairs.values());
    for (const old of [...element.childNodes]) if (!kept.has(old)) old.remove();
    let next = element.firstChild;
    for (const child of children) {
        const old = pairs.get(child);
        if (old) update(old, child);
        if (old === next) next = next.nextSibling;
        else element.insertBefore(old ?? child, next);
    }
}

/** @param {HTMLElement} element @param {Node[]} children @param {boolean} isSameSubject if not, no element is kept */
export function refill(element, children, isSameSubject = true) {
    const name = element.contains(document.activeElement) && document.activeElement?.getAttribute("name");
    if (isSameSubject) updateChildren(element, children);
    else element.replaceChildren(...children);
    // A control loses the focus if it is replaced, or changes its place in a list.
    if (name && !element.contains(document.activeElement)) /** @type {HTMLElement | null} */ (element.querySelector(`[name="${CSS.escape(name)}"]`))?.focus();
}
