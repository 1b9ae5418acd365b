import { ok } from "../support/http.js";
import { createToken } from "../support/tokens.js";

/** An admin of the server. Paths are below /api/v1/admin/. */
export async function adminOf(server) {
    const token = await createToken(server, "admin");
    const call = (method, path, body, options) => server.call(method, `/api/v1/admin/${path}`, { body, token, ...options });
    return {
        token,
        call,
        get: (path) => ok(call("GET", path)),
        /** Gives the rule's id. */
        rule: async (kind, value, fields) => (await ok(call("POST", "rules", { kind, value, ...fields }))).id,
        end: (id) => ok(call("DELETE", `rules/${id}`)),
        refused: async (id) => (await ok(call("GET", "rules"))).rules.find((rule) => rule.id === id).refused,
        retract: (fields) => ok(call("POST", "retractions", fields)),
    };
}

/** Introduces a species over REST, from a new address each time unless `from` is given. */
export function introduce(server, name, { from, ...fields } = {}) {
    server.introduced = (server.introduced ?? 0) + 1;
    const body = { name, kind: "Herbivore", author: "Wren", version: "1.4.0", code: "AAEC/w==", ...fields };
    return server.post("/api/v1/species", body, { from: from ?? `192.0.2.${server.introduced}` });
}
