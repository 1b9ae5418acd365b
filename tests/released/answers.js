// Asking a server the recorded requests, and comparing its answers with a release's.
import assert from "node:assert/strict";
import { sha256 } from "../releases/studio.js";

/**
 * A request is { method, path, body, from, token, advance }. `token` is a key of `tokens`, and
 * `advance` the milliseconds that pass first. The answer leaves out what may differ: the text of a
 * page, the detail of a problem, the server's port, and the waits that it spreads among peers.
 */
export async function ask(server, tokens, { method = "GET", path, body, from, token, advance }) {
    if (advance) await server.advance(advance);
    const reply = await server.call(method, path, { body, from, token: tokens[token] });
    const { status, headers, json } = reply;
    if (status >= 400) return { status, code: json?.code };
    if (status >= 300) return { status, location: headers.location };
    if (/^\/updates\/|\/code$/.test(path)) return { status, sha256: sha256(reply.bytes) };
    if (!json) return { status, type: headers["content-type"] };
    const lasting = (name, value) => (["renew_in", "next_in"].includes(name) ? undefined : value);
    return { status, json: JSON.parse(reply.text.replaceAll(server.url, "SERVER"), lasting) };
}

/** The members of these objects are stored data, so a new one is a difference. */
const MAPS = ["properties", "overrides"];

/** `value` without the members that `model` lacks, at any depth. Lists keep all their items. */
function withMembersOf(model, value) {
    if (Array.isArray(model) && Array.isArray(value)) return value.map((item, i) => withMembersOf(model[i], item));
    if (model?.constructor !== Object || value?.constructor !== Object) return value;
    const kept = Object.entries(value).filter(([name]) => Object.hasOwn(model, name));
    return Object.fromEntries(kept.map(([name, member]) => [name, MAPS.includes(name) ? member : withMembersOf(model[name], member)]));
}

/** All that was in the released value is still there and equal. An object may have gained members. */
export function assertKept(value, released, label) {
    assert.deepEqual({ [label]: withMembersOf(released, value) }, { [label]: released });
}
