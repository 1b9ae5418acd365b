// The properties of the selection, which is some objects or one template.
//
// While the designer types, the window keeps the records that it showed when they began. The edit is
// made on those, so another designer's change in the meantime meets a conflict.
import { capitalize, find, findInput, make, makeButton, plural, setText } from "../../map/dom.js";
import { cellOf, ownerOf } from "../grid.js";
import { makeIcon, parseColor } from "../looks.js";
import { onChange, refill } from "../refill.js";
import { endTyping, hasOpenList, typedIn } from "../typing.js";
import { historyKeyOf } from "./controls.js";
import { isEqual, keyOf, own, parseValue, showValue, stored, withProperties } from "./records.js";
import { offerTemplates } from "./templates_window.js";

/** @typedef {import("./records.js").Resolved} Resolved */
/** @typedef {import("./records.js").Stored} Stored */
/** @typedef {import("./records.js").Value} Value */

const MIXED = "(various)";
const NOWHERE = { x: null, y: null, z: null };
const LAST = ["x", "y", "z"];

/** @type {(label: string, control: HTMLElement, ...more: HTMLElement[]) => HTMLElement} */
const makeRow = (label, control, ...more) => make("div", { className: "row" }, make("label", {}, make("span", { title: label }, label), control), ...more);

export class PropertiesWindow {
    /** @type {Resolved[]} */
    #records = [];
    #shown = "";
    #shownKeys = "";
    #body = find("#fields");

    /** @param {import("./editor.js").Editor} editor */
    constructor(editor) {
        this.editor = editor;
        for (const type of ["change", "focusout", "keyup"]) this.#body.addEventListener(type, () => editor.model.announce());
        this.#body.addEventListener("keydown", (event) => this.#pressKey(event) && event.preventDefault());
        // An open colour picker sends its change only after a click elsewhere has changed the selection.
        this.#body.addEventListener("focusout", ({ target }) => target instanceof HTMLInputElement && target.type === "color" && target.value !== target.defaultValue && target.dispatchEvent(new Event("change")));
        find("#add-property").addEventListener("submit", (event) => (event.preventDefault(), this.#add()));
    }

    get isTyping() {
        return this.#body.contains(typedIn);
    }

    /** Escape takes the typing back. Once that is entered, undo is the builder's and not the field's. @param {KeyboardEvent} event */
    #pressKey(event) {
        const way = !this.isTyping && historyKeyOf(event);
        if (way) return this.editor.step(way), true;
        if (!this.isTyping || event.key !== "Escape") return false;
        endTyping();
        this.#shown = "";
        this.editor.model.announce();
        return true;
    }

    show() {
        const { model, selected } = this.editor;
        if (this.isTyping || hasOpenList(this.#body)) return;
        const [first] = (this.#records = selected);
        const cell = selected.length === 1 && cellOf(first);
        const related = selected.length === 1 ? [...model.grid.carriedBy(first.id), ...(cell ? model.grid.at(cell) : [])].map(({ id, name }) => [id, name]) : [];
        const key = JSON.stringify([selected.map(stored), [...model.templates.values()].map(stored), related]);
        if (key === this.#shown) return;
        this.#shown = key;
        const keys = selected.map(keyOf).join();
        const isSame = keys === this.#shownKeys;
        if (!isSame) findInput("#property-name").value = findInput("#property-value").value = "";
        this.#shownKeys = keys;
        const kind = this.#common(({ kind }) => kind);
        setText(find("#properties h2"), !first ? "Properties" : selected.length > 1 ? plural(selected.length, kind ?? "object") : `${capitalize(first.kind)}: ${first.name}`);
        find("#add-property").hidden = !first;
        find("#no-selection").hidden = Boolean(first);
        refill(this.#body, first ? [...this.#makeKindFilters(), ...this.#makeFields(), ...this.#makeProperties()] : [], isSame);
        refill(find("#carrying"), first ? this.#makeCarrying() : [], isSame);
        const isOutside = selected.some((record) => record.kind !== "template" && this.editor.isOutside(cellOf(record)));
        find("#outside").hidden = !isOutside;
        for (const selector of ["#fields", "#add-property"]) find(selector).inert = isOutside;
    }

    /** Returns what all records have, or undefined. @template T @param {(record: Resolved) => T} read */
    #common(read) {
        const values = this.#records.map(read);
        return values.every((value) => isEqual(value, values[0])) ? values[0] : undefined;
    }

    /** @param {string} label @param {(record: Resolved) => Stored} change */
    #edit(label, change) {
        const { history, model } = this.editor;
        history.edit(label, (draft) => this.#records.forEach((record) => draft.put(change(record), record)));
        this.#records = this.#records.flatMap((record) => model.get(keyOf(record)) ?? []);
    }

    /** @param {string} name @param {Value | null} value */
    #setProperty(name, value) {
        const { editor } = this;
        const [first] = this.#records;
        const cell = first.kind !== "template" && this.#records.length === 1 && cellOf(first);
        const carrier = editor.model.grid.things.get(String(value));
        const isOwner = name === "owner" && value !== null && first.kind === "item";
        this.#shown = "";
        editor.model.announce();
        if (LAST.includes(name) && value !== null && !Number.isInteger(value)) return editor.notify(`${name} is a position, and must be a whole number.`);
        if (isOwner && (!carrier || editor.model.grid.withCarried(this.#records).includes(carrier))) return editor.notify("An owner is the id of another object on the map. Put both on one cell, and press Give.");
        // A place must replace the one that it lands on, so that cell has to be known.
        if (cell && first.kind === "place" && LAST.includes(name)) return void editor.moveSelection({ x: 0, y: 0, z: 0, [name]: Number(value) - Number(first.properties[name]) });
        this.#edit(`${value === null ? "Reset" : "Set"} ${name}`, (record) => withProperties(record, { [name]: value }));
    }

    #add() {
        const [name, value] = [findInput("#property-name"), findInput("#property-value")];
        if (!name.value.trim()) return;
        this.#setProperty(name.value.trim().toLowerCase(), parseValue(value.value));
        name.value = value.value = "";
        name.focus();
    }

    #makeKindFilters() {
        const kinds = [...new Set(this.#records.map(({ kind }) => kind))];
        const buttons = kinds.map((kind) => {
            const members = this.#records.filter((record) => record.kind === kind);
            return makeButton(`Only ${plural(members.length, kind)}`, () => this.editor.select(members.map(keyOf)));
        });
        return kinds.length > 1 ? [make("p", { className: "actions" }, ...buttons)] : [];
    }

    #makeFields() {
        const { model } = this.editor;
        const [first] = this.#records;
        const isTemplate = first.kind === "template";
        const current = this.#common(({ template }) => template ?? "");
        const select = onChange(make("select", { name: "template" }), ({ value }) => this.#edit("Set the template", (record) => this.#withTemplate(record, value || null)));
        offerTemplates(select, [...model.templates.values()].filter((each) => each !== first && !model.ancestors(each).includes(first)));
        if (current === undefined) select.append(Object.assign(new Option(MIXED, MIXED), { disabled: true }));
        select.value = current ?? MIXED;
        const template = model.template(current ?? null);
        const open = template ? [makeButton("Edit", () => this.editor.select([keyOf(template)]), { name: "open", ariaLabel: `Edit the template ${template.name}` })] : [];
        if (isTemplate) return [makeRow("Parent", select, ...open)];

        const name = make("input", { name: "name", dir: "auto", value: this.#common((record) => record.name) ?? "", placeholder: MIXED, autocomplete: "off" });
        onChange(name, ({ value }) => (value.trim() ? this.#edit("Rename", (record) => ({ ...record, name: value.trim() })) : (this.#shown = "")));
        const isHidden = this.#common((record) => record.hidden);
        const hidden = make("input", { type: "checkbox", name: "hidden", checked: isHidden, indeterminate: isHidden === undefined });
        onChange(hidden, ({ checked }) => this.#edit(checked ? "Hide" : "Show", (record) => ({ ...record, hidden: checked })));
        const id = this.#records.length === 1 ? [makeRow("Id", make("input", { name: "id", value: first.id, readOnly: true }))] : [];
        return [makeRow("Name", name), makeRow("Template", select, ...open), ...id, makeRow("Hidden", hidden)];
    }

    /** An object that is named after its template stays so. @param {Resolved} record @param {string | null} template */
    #withTemplate(record, template) {
        return { ...record, template, name: record.kind !== "template" && record.kind !== "character" && record.name === record.template ? (template ?? record.name) : record.name };
    }

    #makeProperties() {
        const names = new Set(this.#records.flatMap(({ properties }) => Object.keys(properties)));
        const shown = [...names].filter((name) => this.#records.length === 1 || !LAST.includes(name));
        return [make("h3", {}, "Properties"), ...shown.sort((a, b) => LAST.indexOf(a) - LAST.indexOf(b) || a.localeCompare(b)).map((name) => this.#makeProperty(name))];
    }

    /** @param {string} name */
    #makeProperty(name) {
        const { model } = this.editor;
        const [first] = this.#records;
        const value = this.#common(({ properties }) => own(properties, name));
        const isOwn = this.#records.some(({ overrides }) => Object.hasOwn(overrides, name));
        const sources = model.ancestors(first).filter(({ overrides }) => Object.hasOwn(overrides, name));
        const inherited = sources.map((source) => `${showValue(source.overrides[name])} from ${source.name}`);
        const note = name === "behaviours" && isOwn && sources.length ? `Adds to ${inherited.join(", and ")}` : isOwn ? inherited[0] && `Overrides ${inherited[0]}` : sources[0] && `Inherited from ${sources[0].name}`;
        const verb = sources.length ? "Reset" : "Remove";
        const reset = isOwn && !(LAST.includes(name) && first.kind !== "template") ? [makeButton(verb, () => this.#setProperty(name, null), { name: `reset ${name}`, ariaLabel: `${verb} ${name}` })] : [];
        const picker = make("input", { type: "color", name: "picker", defaultValue: parseColor(value)?.match(/^#.*/)?.[0] ?? "#000000", ariaLabel: "Choose the colour" });
        onChange(picker, (control) => this.#setProperty(name, control.value));
        const row = makeRow(name, this.#makeControl(name, value), ...(name === "color" ? [picker] : []), ...reset);
        row.classList.add(isOwn ? "overridden" : "inherited");
        if (note && this.#common(({ template }) => template) !== undefined) row.append(make("small", { title: note }, note));
        return row;
    }

    /** @param {string} name @param {Value | undefined} value */
    #makeControl(name, value) {
        if (typeof value === "boolean") return onChange(make("input", { type: "checkbox", name: `value ${name}`, checked: value }), ({ checked }) => this.#setProperty(name, checked));
        const text = value === undefined ? "" : showValue(value);
        const isLong = name === "description" || /[\r\n]/.test(text);
        const field = make(isLong ? "textarea" : "input", { name: `value ${name}`, dir: "auto", value: text, placeholder: value === undefined ? MIXED : "", autocomplete: "off" });
        if (name === "behaviours") field.setAttribute("list", "behaviour-names");
        return onChange(field, (control) => this.#setProperty(name, parseValue(control.value)));
    }

    /** What it carries, or who carries it or could. */
    #makeCarrying() {
        const { editor } = this;
        const { grid } = editor.model;
        const [thing] = this.#records;
        if (this.#records.length > 1 || thing.kind === "template") return [];
        const makeLink = (/** @type {Resolved} */ other, /** @type {HTMLElement[]} */ ...more) =>
            make("li", {}, makeIcon(other), make("div", {}, makeButton(make("bdi", {}, other.name), () => editor.select([keyOf(other)]), { className: "link" })), ...more);
        const makeList = (/** @type {string} */ title, /** @type {HTMLElement[]} */ entries) => (entries.length ? [make("h3", {}, title), make("ul", { className: "things" }, ...entries)] : []);
        const [cell, owner] = [cellOf(thing), grid.things.get(ownerOf(thing) ?? "")];
        const ground = owner && cellOf(owner);
        const putDown = ground ? [makeButton("Put down", () => this.#edit("Put down", (record) => withProperties(record, { owner: null, ...ground })))] : [];
        const give = (/** @type {Resolved} */ other) =>
            thing.kind === "item" && other.kind !== "place" ? [makeButton("Give", () => this.#edit("Give", (record) => withProperties(record, { owner: other.id, ...NOWHERE })), { ariaLabel: `Give to ${other.name}` })] : [];
        return [
            ...makeList("Carried by", owner ? [makeLink(owner, ...putDown)] : []),
            ...makeList("Carries", grid.carriedBy(thing.id).slice(0, 200).map((item) => makeLink(item))),
            ...makeList("Also on this cell", (cell ? grid.at(cell) : []).filter(({ id }) => id !== thing.id).slice(0, 50).map((other) => makeLink(other, ...give(other)))),
        ];
    }
}
