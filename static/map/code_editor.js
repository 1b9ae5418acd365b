// A text area for code, with line numbers and indentation:
//
//     <div class="code-editor"><pre aria-hidden="true"></pre><textarea wrap="off"></textarea></div>
import { make } from "./dom.js";

export class CodeEditor {
    #isTabFree = false;

    /** @param {HTMLElement} element @param {{ onInput: () => void, onSubmit: () => void }} options onSubmit is for Ctrl+Enter */
    constructor(element, options) {
        this.options = options;
        this.lines = /** @type {HTMLElement} */ (element.querySelector("pre"));
        this.area = /** @type {HTMLTextAreaElement} */ (element.querySelector("textarea"));
        this.area.addEventListener("input", () => (this.markLine(0), options.onInput()));
        this.area.addEventListener("scroll", () => (this.lines.scrollTop = this.area.scrollTop));
        this.area.addEventListener("keydown", (event) => this.#pressKey(event));
    }

    get text() {
        return this.area.value;
    }

    set text(text) {
        this.area.value = text;
        this.markLine(0);
    }

    /** @param {number} marked a line, or 0 for none */
    markLine(marked) {
        const numbers = this.text.split("\n").map((_, i) => `${i + 1}\n`);
        this.lines.replaceChildren(...numbers.map((number, i) => (i + 1 === marked ? make("mark", {}, number) : number)));
        this.lines.scrollTop = this.area.scrollTop;
    }

    /** @param {number} line */
    goToLine(line) {
        const start = this.text.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, 0);
        this.area.focus();
        this.area.setSelectionRange(start, start);
        this.area.scrollTop = (line - 5) * parseFloat(getComputedStyle(this.area).lineHeight);
    }

    /** Tab indents, except after Escape, so that the keyboard can leave. @param {KeyboardEvent} event */
    #pressKey(event) {
        const wasTabFree = this.#isTabFree;
        this.#isTabFree = event.key === "Escape";
        const before = this.text.slice(0, this.area.selectionStart);
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.options.onSubmit();
        else if (event.key === "Enter") document.execCommand("insertText", false, `\n${before.slice(before.lastIndexOf("\n") + 1).match(/^ */)}`);
        else if (event.key === "Tab" && !event.shiftKey && !wasTabFree && this.area.selectionEnd === before.length) document.execCommand("insertText", false, "  ");
        else if (event.key !== "Escape" || wasTabFree) return;
        event.preventDefault();
    }
}
