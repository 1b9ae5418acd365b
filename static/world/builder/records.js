// What the server stores of an object or a template, and changes of that. Records never change.
import { cellOf } from "../grid.js";

/** @typedef {import("../grid.js").Properties} Properties */
/** @typedef {import("../grid.js").Value} Value */
/**
 * A template has the kind "template" and no id, and its `template` is its parent.
 * @typedef {{ kind: string, id: string, name: string, template: string | null, hidden: boolean, overrides: Properties }} Stored
 */
/** With the inherited properties. @typedef {Stored & { properties: Properties, revision: number }} Resolved */
/**
 * `before` is what the designer saw, and `revision` the server's number for that. Null is "does not exist".
 * @typedef {{ key: string, before: Stored | null, after: Stored | null, revision: number }} Entry
 */
/** What one action of the designer does. The server takes it whole or not at all. @typedef {{ label: string, entries: Entry[] }} Change */

const FIELDS = /** @type {const} */ (["name", "template", "hidden"]);

/** @type {(name: string) => string} */
export const templateKey = (name) => `t${name.normalize("NFKC").toLowerCase()}`;

/** @type {(record: Pick<Stored, "kind" | "id" | "name">) => string} */
export const keyOf = ({ kind, id, name }) => (kind === "template" ? templateKey(name) : `o${id}`);

/** The cell that it has without its templates. @type {(record: Stored) => import("../grid.js").Cell | undefined} */
export const ownCell = (record) => cellOf({ ...record, properties: record.overrides });

/** A property may be called "constructor". @type {(properties: Properties, name: string) => Value | undefined} */
export const own = (properties, name) => (Object.hasOwn(properties, name) ? properties[name] : undefined);

/** @type {(a: unknown, b: unknown) => boolean} */
export const isEqual = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** Leaves out all else. @type {(record: Stored | null | undefined) => Stored | null} */
export const stored = (record) => (record ? { kind: record.kind, id: record.id, name: record.name, template: record.template, hidden: record.hidden, overrides: record.overrides } : null);

/** @type {(template: { name: string, parent: string | null, overrides: Properties, revision: number }) => Stored & { revision: number }} */
export const fromTemplate = ({ name, parent, overrides, revision }) => ({ kind: "template", id: "", name, template: parent, hidden: false, overrides, revision });

/** A null takes a property away. @param {Stored} record @param {Record<string, Value | null>} changes @returns {Stored} */
export function withProperties(record, changes) {
    const kept = Object.entries({ ...record.overrides, ...changes }).filter(([, value]) => value !== null);
    return { ...record, overrides: /** @type {Properties} */ (Object.fromEntries(kept)) };
}

/** Returns what turns the first into the second, as a merge patch. @param {Stored} before @param {Stored} after */
export function difference(before, after) {
    const names = Object.keys({ ...before.overrides, ...after.overrides }).filter((name) => !isEqual(own(before.overrides, name), own(after.overrides, name)));
    /** @type {Partial<Pick<Stored, "name" | "template" | "hidden">>} */
    const fields = Object.fromEntries(FIELDS.filter((field) => before[field] !== after[field]).map((field) => [field, after[field]]));
    return { fields, properties: Object.fromEntries(names.map((name) => [name, own(after.overrides, name) ?? null])) };
}

/** @param {Stored | null} a @param {Stored | null} b */
export function isSame(a, b) {
    if (!a || !b || a.kind !== b.kind) return a === b;
    const { fields, properties } = difference(a, b);
    return !Object.keys(fields).length && !Object.keys(properties).length;
}

/** Returns the entry's result if it is made on another's version. @param {Entry} entry @param {Stored | null} theirs */
export function rebase({ before, after }, theirs) {
    if (!before || !after || !theirs) return after;
    const { fields, properties } = difference(before, after);
    return withProperties({ ...theirs, ...fields }, properties);
}

/** Returns the item of POST /api/v1/world/edits. @param {Entry} entry */
export function toEdit({ before, after, revision }) {
    const { kind, id, name } = /** @type {Stored} */ (after ?? before);
    const target = kind === "template" ? { kind, name, revision } : { kind, id, revision };
    if (!after) return { op: "delete", ...target };
    const { fields, properties } = before ? difference(before, after) : { fields: { name, template: after.template, hidden: after.hidden || undefined }, properties: after.overrides };
    const { template, ...rest } = fields;
    return { op: before ? "patch" : "put", ...target, ...rest, [kind === "template" ? "parent" : "template"]: template, properties };
}

/** What a designer types is a number or a boolean if it is written as one, and always text in double quotes. @param {string} text @returns {Value} */
export function parseValue(text) {
    const word = text.trim();
    if (/^(true|false)$/i.test(word)) return word.toLowerCase() === "true";
    if (/^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(word)) return Number(word);
    return /^".*"$/s.test(word) && !word.slice(1, -1).includes('"') ? word.slice(1, -1) : text;
}

/** @type {(value: Value) => string} */
export const showValue = (value) => (typeof value !== "string" ? JSON.stringify(value) : parseValue(value) === value ? value : `"${value}"`);
