// The editor. The writer's draft is kept in the browser, also while another species' code is shown.
import { call, find, make, messageOf, setText } from "./tools.js";

const DRAFT = "vivarium.draft";
const FIRST_CREATURE = `return {
  name = "Nibbler", kind = "herbivore", author = "you", color = "#ff5d73",
  traits = { speed = 30, eyesight = 20, eating_speed = 30, camouflage = 20 },
  act = function(self)
    local hunter = self:nearest("carnivore")
    if hunter and hunter.distance < 3 then return self:move_away(hunter) end
    if self.can_reproduce then return self:reproduce() end

    for _, plant in ipairs(self:look("plant", 4)) do
      if plant.food > 200 and self.energy < 0.9 * self.max_energy then
        if plant.distance > 1 then return self:move_toward(plant, 0.5) end
        self.memory.meals = (self.memory.meals or 0) + 1
        return self:eat(plant)
      end
    end
    self:wander()
  end,
}
`;

export class Editor {
    #code = /** @type {HTMLTextAreaElement} */ (find("#code"));
    #lines = find("#lines");
    #result = find("#result");
    /** The species that was last released from here. */
    #released = "";
    #isTabFree = false;

    /** @param {import("../../../static/map/windows.js").FloatingWindow} window */
    constructor(window) {
        this.window = window;
        this.#showDraft();
        this.#code.addEventListener("input", () => this.#keepDraft());
        this.#code.addEventListener("scroll", () => (this.#lines.scrollTop = this.#code.scrollTop));
        this.#code.addEventListener("keydown", (event) => this.#pressKey(event));
        find("#try").addEventListener("click", () => this.#release(true));
        find("#introduce").addEventListener("click", () => this.#release(false));
        find("#back").addEventListener("click", () => this.#showDraft());
    }

    /** @param {string} name */
    async showCodeOf(name, isTrial = false) {
        this.window.open();
        try {
            this.#code.value = (await call(`code?name=${encodeURIComponent(name)}&trial=${isTrial}`)).code;
            find("#back").hidden = false;
            this.#say(`This is the code of ${name}. Give it a new name to make it your own.`);
        } catch (error) {
            this.#say(messageOf(error), true);
        }
    }

    /** Shows what becomes of the released species. @param {import("./types.js").Notice} notice */
    takeNotice({ species, text }) {
        if (!species || species !== this.#released) return;
        // This follows the mistake itself, which the writer still needs.
        if (text.endsWith("barred from this world")) this.#result.append(`\n${text}.`);
        else this.#say(text, /was destroyed|cannot live|blacklisted/.test(text));
    }

    #showDraft() {
        this.#code.value = localStorage.getItem(DRAFT) || FIRST_CREATURE;
        find("#back").hidden = true;
        this.#say("");
    }

    #keepDraft() {
        if (find("#back").hidden) localStorage.setItem(DRAFT, this.#code.value);
        this.#numberLines(0);
    }

    /** @param {number} marked */
    #numberLines(marked) {
        const numbers = this.#code.value.split("\n").map((_, i) => `${i + 1}\n`);
        this.#lines.replaceChildren(...numbers.map((number, i) => (i + 1 === marked ? make("mark", {}, number) : number)));
        this.#lines.scrollTop = this.#code.scrollTop;
    }

    /** Returns the line that a mistake names, or 0. @param {string} text */
    #say(text, isBad = false) {
        const line = Number((isBad && text.match(/\.lua:(\d+): /)?.[1]) || 0);
        setText(this.#result, text.replace(/^creature\.lua:(\d+):/, "Line $1:"));
        this.#result.className = isBad ? "bad" : "";
        this.#numberLines(line);
        return line;
    }

    /** @param {number} line */
    #select(line) {
        const lines = this.#code.value.split("\n");
        const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
        this.#code.focus();
        this.#code.setSelectionRange(start, start);
        this.#code.scrollTop = (line - 5) * parseFloat(getComputedStyle(this.#code).lineHeight);
    }

    /** @param {boolean} trial */
    async #release(trial) {
        try {
            const { name, released } = await call("introduce", { code: this.#code.value, trial });
            this.#released = name;
            find("#back").hidden = true;
            this.#keepDraft();
            if (released) this.#say(`${name} is released${trial ? " in this world. Change it and try again as often as you like" : ""}.`);
            else this.#say(`${name} lives here already, so it gets no more founders.`);
        } catch (error) {
            const line = this.#say(messageOf(error), true);
            if (line) this.#select(line);
        }
    }

    /** Tab indents, except after Escape, so that the keyboard can leave. @param {KeyboardEvent} event */
    #pressKey(event) {
        const wasTabFree = this.#isTabFree;
        this.#isTabFree = event.key === "Escape";
        const before = this.#code.value.slice(0, this.#code.selectionStart);
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#release(true);
        else if (event.key === "Enter") document.execCommand("insertText", false, `\n${before.slice(before.lastIndexOf("\n") + 1).match(/^ */)}`);
        else if (event.key === "Tab" && !event.shiftKey && !wasTabFree && this.#code.selectionEnd === before.length) document.execCommand("insertText", false, "  ");
        else if (event.key !== "Escape" || wasTabFree) return;
        event.preventDefault();
    }
}
