// The world as the designer sees it: what the server has sent, with the designer's unsaved edits on top.
// It sends the event "change".
import { keyOf, fromTemplate, stored, templateKey } from "./records.js";

/** @typedef {import("./records.js").Stored} Stored */
/** @typedef {import("./records.js").Resolved} Resolved */
/** @typedef {import("../grid.js").Properties} Properties */

export class Model extends EventTarget {
    /** By key. @type {Map<string, Resolved>} */
    templates = new Map();
    /** The revision of the designer's last saved edit. A reply from before it is of no use. */
    savedRevision = 0;
    /** How many unsaved edits each key has. The server's version of those is ignored. @type {Map<string, number>} */
    #unsaved = new Map();
    #isAnnounced = false;

    /** @param {import("../grid.js").Grid<Resolved>} grid */
    constructor(grid) {
        super();
        this.grid = grid;
    }

    /** @type {(key: string) => Resolved | undefined} */
    get = (key) => (key[0] === "t" ? this.templates.get(key) : this.grid.things.get(key.slice(1)));

    /** @type {(name: string | null) => Resolved | undefined} */
    template = (name) => (name ? this.templates.get(templateKey(name)) : undefined);

    /** Returns its templates, the nearest first. @param {Pick<Stored, "template">} record */
    ancestors(record) {
        /** @type {Resolved[]} */
        const chain = [];
        for (let each = this.template(record.template); each && !chain.includes(each); each = this.template(each.template)) chain.push(each);
        return chain;
    }

    /** @param {string} key @param {Stored | null} record @param {number} revision */
    set(key, record, revision) {
        if (key[0] === "t") {
            if (record) this.templates.set(key, { ...record, revision, properties: {} });
            else this.templates.delete(key);
            this.#inheritAgain();
        } else if (record) this.grid.put(this.#resolve(record, revision));
        else this.grid.remove(key.slice(1));
        this.announce();
    }

    /** @param {string} key @param {number} count 1 or -1 */
    countUnsaved(key, count) {
        const sum = (this.#unsaved.get(key) ?? 0) + count;
        if (sum) this.#unsaved.set(key, sum);
        else this.#unsaved.delete(key);
    }

    /** @type {(key: string) => boolean} */
    isUnsaved = (key) => this.#unsaved.has(key);

    /** Takes a reply of the map, unless that is too old. @param {import("../grid.js").Area} area @param {number} z @param {any} reply */
    takeMap(area, z, { places, objects, carried, revision }) {
        if (revision < this.savedRevision) return false;
        /** @type {Map<string, Resolved>} */
        const fresh = new Map([...places, ...objects, ...carried].map((thing) => [thing.id, thing]));
        this.forget(area, z, (id) => fresh.has(id));
        for (const thing of fresh.values())
            if (!this.isUnsaved(keyOf(thing)) && thing.revision > (this.grid.things.get(thing.id)?.revision ?? -1)) this.grid.put(this.#resolve(thing, thing.revision));
        this.announce();
        return true;
    }

    /** @param {import("../grid.js").Area} area @param {number} z @param {(id: string) => boolean} isKept */
    forget(area, z, isKept) {
        const left = this.grid.within(area, z).filter((thing) => !this.isUnsaved(keyOf(thing)));
        for (const thing of this.grid.withCarried(left)) if (!isKept(thing.id) && !this.isUnsaved(keyOf(thing))) this.grid.remove(thing.id);
    }

    /** @param {Parameters<typeof fromTemplate>[0][]} templates */
    takeTemplates(templates) {
        for (const key of this.templates.keys()) if (!this.isUnsaved(key)) this.templates.delete(key);
        for (const template of templates.map(fromTemplate)) if (!this.isUnsaved(keyOf(template))) this.templates.set(keyOf(template), { ...template, properties: {} });
        this.#inheritAgain();
        this.announce();
    }

    /** Sends one event for all that changes before the next frame. */
    announce() {
        if (!this.#isAnnounced) requestAnimationFrame(this.flush);
        this.#isAnnounced = true;
    }

    /** Sends that event now, if it is due. */
    flush = () => {
        if (!this.#isAnnounced) return;
        this.#isAnnounced = false;
        this.dispatchEvent(new Event("change"));
    };

    /** @param {Stored} record @param {number} revision @returns {Resolved} */
    #resolve(record, revision) {
        return { .../** @type {Stored} */ (stored(record)), revision, properties: { ...this.template(record.template)?.properties, ...record.overrides } };
    }

    #inheritAgain() {
        for (const template of this.templates.values())
            template.properties = this.ancestors(template).reduce((nearer, { overrides }) => ({ ...overrides, ...nearer }), template.overrides);
        for (const thing of [...this.grid.things.values()]) this.grid.put(this.#resolve(thing, thing.revision));
    }
}
