// A server, and the calls that a game's own server makes to its Armorial.
import { ok } from "./http.js";
import { unescape } from "./portal.js";
import { startServer } from "./server.js";
import { createToken } from "./tokens.js";

export const ALDARIAN = {
    level: 12, race: "Norvic", gender: "Male", zone: "Whispering Wood", x: 45, y: -17, z: 3, online: true,
    health: 21, health_max: 30, willpower: 8, willpower_max: 14, household: "House Ashgrove", rank: "Warden",
};

export const HARD_NAMES = ["Éowen Brûlé", "Ярослава", "ليلى الصيادة", "龙之影", "Pip 🦊", "<b>&\"'"];

/** Paths are below /api/v1/. `put` and `patch` must succeed, and `call` and `tags` need not. */
export async function startGame(t, options) {
    const server = await startServer(t, options);
    const token = await createToken(server, "game");
    const call = (method, path, body, headers) => server.call(method, `/api/v1/${path}`, { body, token, headers });
    const game = {
        token,
        call,
        get: (path) => ok(call("GET", path)),
        put: (path, body) => ok(call("PUT", path, body)),
        patch: (path, body) => ok(call("PATCH", path, body)),
        tags: (text) => call("POST", "tags", text),
    };
    return { server, game };
}

/** The texts that an SVG or HTML bar draws. */
export const textsOf = (markup) => [...markup.matchAll(/<text [^>]*>([^<]*)</g)].map(([, text]) => unescape(text));

export const pngSize = (bytes) => bytes.toString("latin1", 1, 4) === "PNG" && [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
