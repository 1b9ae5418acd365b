// What the user has begun and not yet entered. A window must leave that alone.

/** The field whose value has been changed. @type {Node | null} */
export let typedIn = null;

export function endTyping() {
    typedIn = null;
}

/** An open list keeps its highlight by position, so its options must not change. @param {Element} element */
export const hasOpenList = (element) => element.matches("select:is(:open), :has(select:is(:open))");

addEventListener("input", ({ target }) => (typedIn = /** @type {Node} */ (target)), { capture: true });
for (const type of ["change", "focusout"]) addEventListener(type, endTyping, { capture: true });
// Entering the value that a field had before is no change.
addEventListener("keyup", ({ key, target }) => key === "Enter" && target instanceof HTMLInputElement && endTyping(), { capture: true });
