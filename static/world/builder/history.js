// Makes changes, and undoes and redoes them. An undo is an edit like any other, so one that would
// overwrite another designer's work meets a conflict.
import { cellOf } from "../grid.js";
import { isSame, keyOf, stored, withProperties } from "./records.js";

/** @typedef {import("./records.js").Change} Change */
/** @typedef {import("./records.js").Stored} Stored */
/** @typedef {import("./records.js").Resolved} Resolved */

const MAX_STEPS = 200;

/** A change that is being made. It shows at once, and must end in History.commit or in `cancel`. */
export class Draft {
    /** @type {Map<string, import("./records.js").Entry>} */
    entries = new Map();

    /** @param {import("./model.js").Model} model */
    constructor(model) {
        this.model = model;
    }

    /** @param {Stored} record @param {Resolved | null} [seen] the version that the designer edited, if it may no longer be the latest */
    put = (record, seen) => this.#set(keyOf(record), record, seen);

    /** @param {Stored} record */
    delete = (record) => this.#set(keyOf(record), null, undefined);

    cancel() {
        for (const { key, before, revision } of this.release()) this.model.set(key, before, revision);
    }

    release() {
        const entries = [...this.entries.values()];
        for (const { key } of entries) this.model.countUnsaved(key, -1);
        this.entries.clear();
        return entries;
    }

    /** @param {string} key @param {Stored | null} record @param {Resolved | null | undefined} seen */
    #set(key, record, seen) {
        const latest = this.model.get(key);
        const base = seen === undefined || isSame(stored(seen), stored(latest)) ? latest : seen;
        const entry = this.entries.get(key) ?? { key, before: stored(base), after: null, revision: base?.revision ?? 0 };
        if (!this.entries.has(key)) this.model.countUnsaved(key, 1);
        entry.after = stored(record);
        this.entries.set(key, entry);
        this.model.set(key, record, entry.revision);
    }
}

export class History {
    /** @type {Change[]} */
    done = [];
    /** Each is the change that undid a step. @type {Change[]} */
    undone = [];

    /** @param {import("./model.js").Model} model @param {import("./outbox.js").Outbox} outbox */
    constructor(model, outbox) {
        this.model = model;
        this.outbox = outbox;
    }

    /** @param {string} label @param {(draft: Draft) => void} fill */
    edit(label, fill) {
        const draft = new Draft(this.model);
        fill(draft);
        this.commit(label, draft);
    }

    /** @param {string} label @param {Draft} draft */
    commit(label, draft) {
        const change = { label, entries: draft.release().filter(({ before, after }) => !isSame(before, after)) };
        if (!change.entries.length) return;
        this.done = [...this.done.slice(1 - MAX_STEPS), change];
        this.undone = [];
        this.outbox.add(change);
    }

    undo = () => this.#reverse(this.done, this.undone);
    redo = () => this.#reverse(this.undone, this.done);

    /** @param {Change} change one that the server has refused */
    forget(change) {
        [this.done, this.undone] = [this.done, this.undone].map((changes) => changes.filter((each) => each !== change));
    }

    /** Somebody else may have given an item to what an undo deletes. That item stays, on the ground. @param {Change["entries"]} entries */
    #putDownOrphans(entries) {
        const { grid, get } = this.model;
        const keys = new Set(entries.map(({ key }) => key));
        return entries.flatMap(({ key, after }) => {
            const owner = !after && get(key);
            const cell = owner && cellOf(owner);
            const orphans = cell ? grid.carriedBy(owner.id).filter((item) => !keys.has(keyOf(item))) : [];
            return orphans.map((item) => ({ key: keyOf(item), before: stored(item), after: stored(withProperties(item, { owner: null, ...cell })), revision: item.revision }));
        });
    }

    /** Returns the change that this makes. @param {Change[]} from @param {Change[]} to */
    #reverse(from, to) {
        let last = from.pop();
        while (last && !last.entries.length) last = from.pop();
        if (!last) return undefined;
        const entries = last.entries.map(({ key, before, after, revision }) => {
            const present = this.model.get(key);
            // If it differs, the old revision is stale, and the outbox finds out why.
            return { key, before: after, after: before, revision: isSame(stored(present), after) ? (present?.revision ?? 0) : revision };
        });
        const change = { label: last.label, entries: [...this.#putDownOrphans(entries), ...entries.reverse()] };
        to.push(change);
        this.outbox.add(change);
        return change;
    }
}
