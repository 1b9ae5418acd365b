// Sends the designer's changes to the server, one at a time and in order.
//
// A change stays in the browser's storage until the server has it, so it survives a lost connection, an
// ended session and a closed tab. Sending one twice is harmless: its revisions are then stale, and the
// server's records turn out to be what it wanted.
import { pause } from "../../map/dom.js";
import { Problem, parseJson } from "../api.js";
import { fromTemplate, isEqual, isSame, keyOf, ownCell, rebase, stored, toEdit } from "./records.js";

/** @typedef {import("./records.js").Change} Change */
/** @typedef {import("./records.js").Entry} Entry */
/** @typedef {import("./records.js").Stored} Stored */
/** @typedef {{ entry: Entry, theirs: Stored | null }} Conflict */
/**
 * @typedef {object} OutboxOptions
 * @property {string} storage the start of its keys in localStorage
 * @property {(change: Change, conflicts: Conflict[]) => Promise<boolean>} prefersOwn
 * @property {(change: Change, problem: Problem) => void} onRefusal the change has been taken back
 * @property {() => void} onState
 */

const RETRY_AFTER = 1500;

/** @type {(kind: string) => string} */
export const newId = (kind) => `${kind}_${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

export class Outbox {
    /** @type {{ change: Change, item: string, isKept: boolean }[]} */
    waiting = [];
    /** Why the first of them has not been saved. */
    trouble = "";
    #lastTime = 0;

    /** @param {import("../api.js").Api} api @param {import("./model.js").Model} model @param {OutboxOptions} options */
    constructor(api, model, options) {
        this.api = api;
        this.model = model;
        this.options = options;
    }

    /** Takes up what an earlier visit left unsaved, and returns how many changes that is. */
    restore() {
        const items = Object.keys(localStorage).filter((item) => item.startsWith(this.options.storage));
        for (const item of items.sort()) this.add(parseJson(localStorage.getItem(item) ?? ""), item);
        return items.length;
    }

    /** Shows the change at once, and sends it. @param {Change} change */
    add(change, item = `${this.options.storage}${(this.#lastTime = Math.max(Date.now(), this.#lastTime + 1))}.${newId("tab")}`) {
        for (const { key, after, revision } of change.entries) {
            this.model.countUnsaved(key, 1);
            this.model.set(key, after, revision);
        }
        this.waiting.push({ change, item, isKept: this.#keep(item, change) });
        this.options.onState();
        if (this.waiting.length === 1) this.#sendAll();
    }

    /** @param {string} item @param {Change} change */
    #keep(item, change) {
        try {
            localStorage.setItem(item, JSON.stringify(change));
            return true;
        } catch {
            return false; // it is too large, and the page warns before it closes
        }
    }

    async #sendAll() {
        while (this.waiting.length) {
            const [{ change, item }] = this.waiting;
            try {
                await this.#send(change);
            } catch (error) {
                if (!(error instanceof Problem)) throw error;
                if (error.isPassing) {
                    this.trouble = error.message;
                    this.options.onState();
                    await pause(RETRY_AFTER);
                    continue;
                }
                for (const entry of change.entries) this.#settle(entry, entry.before, entry.revision);
                this.options.onRefusal(change, error);
            }
            localStorage.removeItem(item);
            this.waiting.shift();
            this.trouble = "";
            this.options.onState();
        }
    }

    /** @param {Change} change */
    async #send(change) {
        while (change.entries.length)
            try {
                const { revision } = await this.api.call("POST", "world/edits", { edits: change.entries.map(toEdit) });
                this.model.savedRevision = revision ?? this.model.savedRevision;
                for (const entry of change.entries) this.#settle(entry, entry.after, entry.after ? revision : 0);
                return;
            } catch (error) {
                if (!(error instanceof Problem && error.code === "stale_revision" && (await this.#reconcile(change)))) throw error;
            }
    }

    /** The entry is done with, and the server has this record. @param {Entry} entry @param {Stored | null} record @param {number} revision */
    #settle({ key }, record, revision) {
        this.model.countUnsaved(key, -1);
        if (!this.model.isUnsaved(key)) return this.model.set(key, record, revision);
        const next = this.waiting.slice(1).flatMap(({ change }) => change.entries.find((entry) => entry.key === key) ?? [])[0];
        if (next && isSame(next.before, record)) next.revision = revision;
    }

    /** Returns the server's records of the change, by key. @param {Change} change */
    async #readPresent({ entries }) {
        const ids = entries.filter(({ key }) => key[0] === "o").map(({ key }) => key.slice(1));
        const { objects = [] } = ids.length ? await this.api.call("POST", "world/lookup", { ids }) : {};
        const { templates = [] } = ids.length < entries.length ? await this.api.call("GET", "world/templates") : {};
        return new Map(/** @type {(Stored & { revision: number })[]} */ ([...objects, ...templates.map(fromTemplate)]).map((record) => [keyOf(record), record]));
    }

    /** Fits the change to what the server has now. Returns false if that explains nothing. @param {Change} change */
    async #reconcile(change) {
        const present = await this.#readPresent(change);
        const stale = change.entries.flatMap((entry) => {
            const [theirs, revision] = [stored(present.get(entry.key)), present.get(entry.key)?.revision ?? 0];
            return revision === entry.revision && !theirs === !entry.before ? [] : { entry, theirs, revision };
        });
        const conflicts = stale.filter(({ entry, theirs }) => !isSame(theirs, entry.before) && !isSame(theirs, entry.after) && !this.#renameIfTaken(entry, theirs));
        const prefersOwn = conflicts.length > 0 && (await this.options.prefersOwn(change, conflicts));
        /** @type {Set<Entry>} */
        const dropped = new Set();
        for (const { entry, theirs, revision } of stale) {
            if (theirs && keyOf(theirs) !== entry.key) continue;
            const after = prefersOwn || isSame(theirs, entry.before) ? rebase(entry, theirs) : theirs;
            if (isSame(after, theirs)) dropped.add(entry), this.#settle(entry, theirs, revision);
            else Object.assign(entry, { before: theirs, after, revision });
        }
        change.entries = change.entries.filter((entry) => !dropped.has(entry));
        return stale.length > 0;
    }

    /** A new place's id names its cell. A place that has been moved elsewhere may still have that id. @param {Entry} entry @param {Stored | null} theirs */
    #renameIfTaken(entry, theirs) {
        if (entry.before || entry.after?.kind !== "place" || !theirs || isEqual(ownCell(theirs), ownCell(entry.after))) return false;
        this.#settle(entry, null, 0);
        entry.after = { ...entry.after, id: newId("place") };
        entry.key = keyOf(entry.after);
        this.model.countUnsaved(entry.key, 1);
        this.model.set(entry.key, entry.after, 0);
        return true;
    }
}
