// The editor. The writer's draft is kept in the browser, also while another species' code is shown.
import { CodeEditor } from "../../../static/map/code_editor.js";
import { find, messageOf, setText } from "../../../static/map/dom.js";
import { call } from "./tools.js";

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
    #code = new CodeEditor(find("#source"), { onInput: () => this.#keepDraft(), onSubmit: () => this.#release(true) });
    #result = find("#result");
    /** The species that was last released from here. */
    #released = "";
    /** Ends when the answer to that release has been shown. */
    #releasing = Promise.resolve();

    /** @param {import("../../../static/map/windows.js").FloatingWindow} window */
    constructor(window) {
        this.window = window;
        this.#showDraft();
        find("#try").addEventListener("click", () => this.#release(true));
        find("#introduce").addEventListener("click", () => this.#release(false));
        find("#back").addEventListener("click", () => this.#showDraft());
    }

    /** @param {string} name */
    async showCodeOf(name, isTrial = false) {
        this.window.open();
        try {
            this.#code.text = (await call(`code?name=${encodeURIComponent(name)}&trial=${isTrial}`)).code;
            find("#back").hidden = false;
            this.#say(`This is the code of ${name}. Give it a new name to make it your own.`);
        } catch (error) {
            this.#say(messageOf(error), true);
        }
    }

    /** Shows what becomes of the released species. @param {import("./types.js").Notice} notice */
    async takeNotice({ species, text }) {
        await this.#releasing; // a notice can overtake that answer
        if (!species || species !== this.#released) return;
        // This follows the mistake itself, which the writer still needs.
        if (text.endsWith("barred from this world")) this.#result.append(`\n${text}.`);
        else this.#say(text, /was destroyed|cannot live|blacklisted/.test(text));
    }

    #showDraft() {
        this.#code.text = localStorage.getItem(DRAFT) || FIRST_CREATURE;
        find("#back").hidden = true;
        this.#say("");
    }

    #keepDraft() {
        if (find("#back").hidden) localStorage.setItem(DRAFT, this.#code.text);
    }

    /** Returns the line that a mistake names, or 0. @param {string} text */
    #say(text, isBad = false) {
        const line = Number((isBad && text.match(/\.lua:(\d+): /)?.[1]) || 0);
        setText(this.#result, text.replace(/^creature\.lua:(\d+):/, "Line $1:"));
        this.#result.className = isBad ? "bad" : "";
        this.#code.markLine(line);
        return line;
    }

    /** @param {boolean} trial */
    #release(trial) {
        this.#releasing = this.#introduce(trial);
    }

    /** @param {boolean} trial */
    async #introduce(trial) {
        try {
            const { name, released } = await call("introduce", { code: this.#code.text, trial });
            this.#released = name;
            find("#back").hidden = true;
            this.#keepDraft();
            if (released) this.#say(`${name} is released${trial ? " in this world. Change it and try again as often as you like" : ""}.`);
            else this.#say(`${name} lives here already, so it gets no more founders.`);
        } catch (error) {
            const line = this.#say(messageOf(error), true);
            if (line) this.#code.goToLine(line);
        }
    }
}
