// Reads and writes tags, such as {OBJ|PROP|3756|"X"|45}.

/** @typedef {string | number | boolean} Field */

const WORD = /[^|}"]+/y;
// A quote ends a string only before | or }. Inside, quotes come in pairs.
const STRING = /"((?:[^"]|"(?![|}])[^"]*")*)"(?=[|}])/y;

/** A number that a double cannot hold, which may be an id, stays text. @param {string} word @returns {Field} */
const valueOf = (word) => (word === "True" ? true : word === "False" ? false : String(Number(word)) === word ? Number(word) : word);

/** Returns the fields of the tag at `start` and where it ends, unless it is not whole yet. @param {string} text @param {number} start */
export function readTag(text, start) {
    /** @type {Field[]} */
    const fields = [];
    for (let at = start + 1; ; ) {
        const pattern = text[at] === '"' ? STRING : WORD;
        pattern.lastIndex = at;
        const match = pattern.exec(text);
        if (!match || pattern.lastIndex >= text.length) return undefined;
        fields.push(match[1] ?? valueOf(match[0]));
        at = pattern.lastIndex + 1;
        if (text[at - 1] === "}") return { fields, end: at };
    }
}

export class TagReader {
    #text = "";

    /** Returns the fields of each tag that is now whole. @param {string} more */
    read(more) {
        this.#text += more;
        /** @type {Field[][]} */
        const tags = [];
        let done = 0;
        for (let tag, start; (start = this.#text.indexOf("{", done)) >= 0 && (tag = readTag(this.#text, start)); done = tag.end) tags.push(tag.fields);
        this.#text = this.#text.slice(done);
        return tags;
    }
}

/** Tags have no escapes, so quotes become curly ones. @param {string} verb @param {string[]} values */
export function commandTag(verb, values) {
    const quote = (/** @type {string} */ text) => `"${text.replace(/(^|\s)"/g, "$1“").replaceAll('"', "”")}"`;
    return `{CMD|${[verb.toUpperCase(), ...values.map(quote)].join("|")}}`;
}
