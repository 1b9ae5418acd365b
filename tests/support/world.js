// A server with a map, and edits of it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { startGame } from "./armorial.js";
import { ok } from "./http.js";
import { ROOT, built } from "./places.js";
import { logIn } from "./world_players.js";

export const template = (name, properties = {}, parent) => ({ op: "put", kind: "template", name, parent, properties });

/** `at` is [x, y] or [x, y, z], or null for no position. */
export function put(kind, id, at, { name = id, template, hidden, revision, ...properties } = {}) {
    const position = at ? { x: at[0], y: at[1], z: at[2] ?? 0 } : {};
    return { op: "put", kind, id, name, template, hidden, revision, properties: { ...position, ...properties } };
}

export const patch = (id, properties, more) => ({ op: "patch", id, properties, ...more });

/** Places of one terrain on every cell of a rectangle. */
export function ground(left, top, width, height, z = 0, terrain = "Grass") {
    return Array.from({ length: width * height }, (_, i) => {
        const [x, y] = [left + (i % width), top + Math.floor(i / width)];
        return put("place", `place_${x}_${y}_${z}`, [x, y, z], { name: terrain, template: terrain });
    });
}

export const LIVE = { "world.live": "yes", "world.listen": "127.0.0.1:0", "world.commands_per_second": 0 };

/** Adds the calls of the world to a server and its game. `edit` must succeed, and `tryEdit` need not. */
export function worldOf(t, server, game) {
    const tryEdit = (edits, { token = game.token, ...more } = {}) => server.post("/api/v1/world/edits", { edits, ...more }, { token });
    const ticket = (character) => ok(game.call("POST", "world/tickets", { character }));
    const behaviour = (name, source = readFileSync(`${ROOT}/examples/behaviours/${name}.lua`, "utf8")) => game.put(`behaviours/${name}`, source);
    return {
        server,
        game,
        tryEdit,
        edit: (...edits) => ok(tryEdit(edits.flat())),
        map: (query, token) => ok(server.get(`/api/v1/world/map?${query}`, { token })),
        object: async (id) => (await ok(game.call("POST", "world/lookup", { ids: [id] }))).objects[0],
        ticket,
        behaviour,
        logIn: async (character, transport, options) => logIn(t, server, await ticket(character), transport, options),
    };
}

/** Takes startServer's options. */
export async function startWorld(t, options) {
    const { server, game } = await startGame(t, options);
    return worldOf(t, server, game);
}

/** A live world with a field of 20 by 20, on whose cell 5, 5 each of the characters stands. */
export async function startField(t, characters, settings = {}) {
    const world = await startWorld(t, { settings: { ...LIVE, ...settings } });
    await world.edit(template("Grass", { color: "#7fb069", walkable: true }), ground(0, 0, 20, 20), characters.map((id) => put("character", id, [5, 5])));
    return world;
}

/** `muster area`, once it has connected to each server. */
export async function startArea(t, servers, name, token, env) {
    const child = spawn(built("muster"), ["area", "--name", name, ...servers.flatMap(({ url }) => ["--server", url])], { env: { MUSTER_TOKEN: token, ...env } });
    const area = { child, log: "", ended: once(child, "close"), lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
    child.stderr.on("data", (text) => (area.log += text));
    area.kill = (signal = "SIGKILL") => (child.kill(signal), area.ended);
    t.after(() => area.kill());
    for (const { url } of servers) if ((await area.lines.next()).done) throw new Error(`no connection to ${url}: ${area.log}`);
    return area;
}
