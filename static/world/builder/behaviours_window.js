// The editor of behaviours. What has been typed and not saved stays in the browser's storage.
import { CodeEditor } from "../../map/code_editor.js";
import { find, findInput, messageOf, setText } from "../../map/dom.js";
import { Problem } from "../api.js";
import { refill } from "../refill.js";
import { hasOpenList } from "../typing.js";
import { withProperties } from "./records.js";

/** @typedef {{ name: string, revision: number, failure: { at: string, line: number, reason: string } | null }} Behaviour */

const FIRST_SOURCE = `return {
  -- A test can only read. It refuses by returning false and a message.
  can_use = function(self, command)
    if command.object == self and self.broken then return false, "It is broken." end
  end,

  -- The effects run if all tests have passed.
  use = function(self, command)
    if command.object ~= self then return end
    self.uses = (self.uses or 0) + 1
    world.tell(command.actor, "You use " .. self.name .. ".")
  end,
}
`;

/** @type {(value: unknown) => string[]} */
export const namesIn = (value) => (typeof value === "string" ? value.toLowerCase().split(/[\s,]+/).filter(Boolean) : []);

export class BehavioursWindow {
    /** @type {Behaviour[]} */
    list = [];
    /** The one in the editor: "" is a new one. */
    #name = "";
    #revision = 0;
    #shownFailure = "";
    #code = new CodeEditor(find("#source"), { onInput: () => this.#keepDraft(), onSubmit: () => this.#save() });
    #choice = findInput("#behaviour");

    /** @param {import("./editor.js").Editor} editor @param {import("./session.js").Session} session @param {string} storage */
    constructor(editor, session, storage) {
        this.editor = editor;
        this.session = session;
        this.storage = storage;
        this.#choice.addEventListener("change", () => this.open(this.#choice.value));
        find("#save-behaviour").addEventListener("click", () => this.#save());
        find("#delete-behaviour").addEventListener("click", () => this.#delete());
        find("#discard-behaviour").addEventListener("click", () => (localStorage.removeItem(storage + this.#name), this.open(this.#name)));
        find("#attach").addEventListener("click", () => this.#attach());
        this.open("");
    }

    async readList() {
        const { behaviours } = await this.session.call("GET", "behaviours");
        if (JSON.stringify(behaviours) === JSON.stringify(this.list) || hasOpenList(this.#choice)) return;
        this.list = behaviours;
        refill(this.#choice, [new Option("New behaviour", ""), ...this.list.map(({ name, failure }) => new Option(failure ? `${name} (has failed)` : name, name))]);
        this.#choice.value = this.#name;
        find("#behaviour-names").replaceChildren(...this.list.map(({ name }) => new Option(name)));
        this.editor.model.announce();
        await this.#takeNewerSource();
    }

    /** Shows another designer's version, unless this one has a draft. */
    async #takeNewerSource() {
        const name = this.#name;
        const isOutdated = (/** @type {number} */ revision) => name === this.#name && revision > this.#revision && !localStorage.getItem(this.storage + name);
        if (!isOutdated(this.list.find((each) => each.name === name)?.revision ?? 0)) return;
        const { source, revision } = await this.session.call("GET", `behaviours/${name}`);
        if (!isOutdated(revision)) return;
        this.#revision = revision;
        if (source === this.#code.text) return;
        this.#code.text = source;
        this.#say("Someone else has changed it, and this is their version.");
    }

    show() {
        const [first, second] = this.editor.selected;
        setText(find("#attach"), !first || second ? "Attach to the selection" : `Attach to ${first.kind === "template" ? "the template " : ""}${first.name}`);
        findInput("#attach").disabled = !first || !this.#name;
        find("#delete-behaviour").hidden = !this.#name;
        find("#behaviour-name-row").hidden = Boolean(this.#name);
        find("#discard-behaviour").hidden = !localStorage.getItem(this.storage + this.#name);
        const { failure, revision } = this.list.find(({ name }) => name === this.#name) ?? {};
        if (!failure || revision !== this.#revision || failure.at === this.#shownFailure) return;
        this.#shownFailure = failure.at;
        this.#say(`It failed at ${new Date(failure.at).toLocaleTimeString()}${failure.line ? `, in line ${failure.line}` : ""}: ${failure.reason}`, true, failure.line);
    }

    /** @param {string} name */
    async open(name) {
        try {
            const draft = JSON.parse(localStorage.getItem(this.storage + name) ?? "null");
            const { source, revision } = draft ?? (name ? await this.session.call("GET", `behaviours/${name}`) : { source: FIRST_SOURCE, revision: 0 });
            [this.#name, this.#revision, this.#code.text, this.#shownFailure] = [name, revision, source, ""];
            this.#say(draft ? "This is your unsaved draft." : "");
        } catch (error) {
            this.#say(messageOf(error), true);
        }
        this.#choice.value = this.#name;
        this.show();
    }

    /** @param {string} text */
    #say(text, isFault = false, line = 0) {
        setText(find("#behaviour-result"), text);
        find("#behaviour-result").className = isFault ? "fault" : "muted";
        this.#code.markLine(line);
    }

    #keepDraft() {
        localStorage.setItem(this.storage + this.#name, JSON.stringify({ source: this.#code.text, revision: this.#revision }));
        this.#say("Not saved yet.");
        this.show();
    }

    async #save() {
        const name = this.#name || findInput("#behaviour-name").value.trim().toLowerCase();
        if (!/^[a-z\d_-]{1,64}$/.test(name)) return this.#say("Give it a name of letters a to z, digits, _ and -.", true), find("#behaviour-name").focus();
        const put = (/** @type {string} */ query) => this.session.call("PUT", `behaviours/${name}${query}`, { source: this.#code.text });
        const question = this.#name ? `Someone else has changed "${name}" since you opened it. Replace their version?` : `There is a behaviour "${name}" already. Replace it?`;
        try {
            const { revision } = await put(`?revision=${this.#revision}`).catch((error) => (error instanceof Problem && error.code === "stale_revision" && confirm(question) ? put("") : Promise.reject(error)));
            localStorage.removeItem(this.storage + this.#name);
            [this.#name, this.#revision, findInput("#behaviour-name").value] = [name, revision, ""];
            this.#say("Saved. It applies from the next command.");
            await this.readList();
            this.#choice.value = name;
        } catch (error) {
            const line = Number(messageOf(error).match(/line (\d+)/)?.[1] ?? 0);
            this.#say(`Not saved: ${messageOf(error)}`, true, line);
            if (line) this.#code.goToLine(line);
        }
        this.show();
    }

    async #delete() {
        if (!confirm(`Delete the behaviour "${this.#name}"? This cannot be undone.`)) return;
        try {
            await this.session.call("DELETE", `behaviours/${this.#name}?revision=${this.#revision}`);
            localStorage.removeItem(this.storage + this.#name);
            await this.open("");
            await this.readList();
        } catch (error) {
            this.#say(messageOf(error), true);
        }
    }

    #attach() {
        const { history, selected } = this.editor;
        const attach = (/** @type {import("./records.js").Resolved} */ record) => withProperties(record, { behaviours: [...new Set([...namesIn(record.overrides.behaviours), this.#name])].join(", ") });
        history.edit(`Attach ${this.#name}`, (draft) => selected.forEach((record) => draft.put(attach(record))));
        this.editor.notify(`${this.#name} is attached.`);
    }
}
