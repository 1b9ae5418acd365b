// The server's OpenAPI document, in the form that is easiest to check.
import { ok } from "./http.js";

/** Returns the document with each named schema written out where it is used. */
export async function expandedDocument(server) {
    const document = await ok(server.get("/api/v1/openapi.json"));
    const expand = (part) => {
        if (!part || typeof part !== "object") return part;
        if (Array.isArray(part)) return part.map(expand);
        const { $ref, anyOf, ...rest } = part;
        if ($ref?.startsWith?.("#/components/schemas/")) return expand({ ...document.components.schemas[$ref.split("/").pop()], ...rest });
        if (anyOf?.[0].$ref && anyOf[1].type === "null") return { ...expand({ ...anyOf[0], ...rest }), type: ["object", "null"] };
        return Object.fromEntries(Object.entries(part).map(([name, value]) => [name, expand(value)]));
    };
    return expand(document);
}
