// Calls of the server's API.

/** The path under which the server is published, such as "" or "/muster". */
export const BASE = new URL("../..", import.meta.url).pathname.replace(/\/$/, "");

const ANSWER_WITHIN = 60_000;

/** A refusal of the server, or with the status 0, no answer. */
export class Problem extends Error {
    /** @param {number} status @param {{ code?: string, detail?: string, field?: string }} body */
    constructor(status, { code = "", detail = "The server does not answer.", field = "" } = {}) {
        super(detail);
        this.status = status;
        this.code = code;
        this.field = field;
    }

    /** Whether the same request may work later. */
    get isPassing() {
        return this.status === 0 || this.status === 408 || this.status === 429 || this.status >= 500;
    }
}

const exactJson = /** @type {JSON & { rawJSON?: (digits: string) => object }} */ (JSON);

/** Keeps an integer that a double cannot hold as its digits, which JSON.stringify writes back. @param {string} text */
export function parseJson(text) {
    /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
    const keepDigits = (_, value, context) => (/^-?\d+$/.test(context?.source ?? "") && !Number.isSafeInteger(value) && exactJson.rawJSON?.(context?.source ?? "")) || value;
    return JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
}

export class Api {
    /** @param {string} prefix "" for the public's view, or "/admin" for that of the console's session */
    constructor(prefix) {
        this.root = `${BASE}${prefix}/api/v1/`;
    }

    /** Throws a Problem. @param {string} method @param {string} path @param {object} [body] a Blob is sent as it is @returns {Promise<any>} */
    async call(method, path, body) {
        const isFile = body instanceof Blob;
        const headers = { Accept: "application/json", "Content-Type": isFile ? "application/octet-stream" : "application/json" };
        let [status, answer] = [0, {}];
        try {
            const reply = await fetch(this.root + path, { method, headers, body: isFile ? body : JSON.stringify(body), signal: isFile ? null : AbortSignal.timeout(ANSWER_WITHIN) });
            if (reply.status === 204) return null;
            status = reply.ok ? 0 : reply.status;
            answer = parseJson(await reply.text());
            if (reply.ok) return answer;
        } catch {
            // No answer came, or only a proxy's own page.
        }
        throw new Problem(status, status === 413 ? { detail: "That is too large for the server.", ...answer } : answer);
    }
}

/** @type {(values: object) => string} */
export const queryOf = (values) => String(new URLSearchParams(Object.entries(values).map(([name, value]) => [name, String(value)])));
