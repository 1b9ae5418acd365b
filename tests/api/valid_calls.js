// A valid call of every route of the API. A new route needs one here.
import assert from "node:assert/strict";
import { blockOf, copyStep } from "../releases/chunks.js";
import { seedOf, signed, targetsWith } from "../releases/mirror.js";
import { PLATFORM, sha256, startStudio } from "../releases/studio.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { MINUTE, START, addressOf, idOf } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { LIVE, patch, put, template } from "../support/world.js";
import { logIn } from "../support/world_players.js";
import { png } from "../world/pictures.js";

const CHEAT = 4;
const OBJECT_KINDS = ["characters", "households", "items", "creatures", "places"];

/** Gives the studio a release, peers, a cheat among them, history and an extinct species. */
async function prepare(studio) {
    const { server } = studio;
    await studio.publish("1.4.0", { large: Buffer.alloc(40_000) });
    // The last of these meets peers.max_per_address.
    for (let n = 100; n <= 132; n++) await server.register(n, { from: addressOf(100), port: 50000 + n, channel: "campus" });
    await ok(server.post("/api/v1/species", { name: "Dodo", kind: "Herbivore", author: "Wren", version: "1.4.0", code: "AAEC" }));
    for (const world of [{ Dodo: 3 }, {}]) {
        for (const n of [1, 2, 3, CHEAT]) {
            await ok(server.register(n, { key: btoa(String(n).repeat(32)) }));
            await ok(server.report(n, { Fern: [n === CHEAT ? 5000 : 10, { births: 1 }], ...world }));
        }
        await server.advance(6 * MINUTE);
    }
}

/** Gives the server a map, and a behaviour that has failed. Returns a limited builder's token. */
async function prepareWorld(t, server, token) {
    const call = (method, path, body) => ok(server.call(method, `/api/v1/${path}`, { body, token }));
    await call("PUT", "behaviours/broken", "return { say = function() error('oops') end }");
    await call("POST", "world/edits", { edits: [template("Grass"), put("place", "green", [0, 0], { template: "Grass" }), put("character", "hero", [0, 0], { behaviours: "broken" }), put("item", "ring", null, { owner: "hero" })] });
    const player = await logIn(t, server, await call("POST", "world/tickets", { character: "hero" }));
    await player.ask("SAY", "Hello");
    await player.command("QUIT");
    await eventually(async () => assert.equal((await call("GET", "characters/hero")).properties.online, false));
    return createToken(server, "builder", "--rectangle", "0,0,9,9,0");
}

function listWorldCalls(token) {
    const area = { x: 0, y: 0, z: 0, width: 4, height: 3 };
    return [
        ["GET /api/v1/world/changes", { query: { after: 1 } }],
        ["POST /api/v1/world/edits", { body: { edits: [patch("green", { mown: true })] } }],
        ["PUT /api/v1/world/backgrounds/{name}", { name: "sketch", query: area, body: png(4, 3) }],
        ["PATCH /api/v1/world/backgrounds/{name}", { name: "sketch", body: { ...area, x: 1 } }],
        ["GET /api/v1/world/backgrounds/{name}", { name: "sketch" }],
        ["GET /api/v1/world", { token }],
        ["DELETE /api/v1/world/backgrounds/{name}", { name: "sketch" }],
        ["GET /api/v1/world/map", { query: area, token }],
        ["POST /api/v1/world/lookup", { body: { ids: ["green"] } }],
        ["GET /api/v1/world/templates"],
        ["GET /api/v1/behaviours"],
        ["GET /api/v1/behaviours/{name}", { name: "broken" }],
        ["PUT /api/v1/behaviours/{name}", { name: "broken", body: "return {}" }],
        ["DELETE /api/v1/behaviours/{name}", { name: "broken" }],
        ["POST /api/v1/world/tickets", { body: { name: "Wren" } }],
        ["PUT /api/v1/admin/areas/{name}", { name: "village", body: area }],
        ["GET /api/v1/admin/areas"],
        ["DELETE /api/v1/admin/areas/{name}", { name: "village" }],
    ];
}

function listCalls({ keys }, spareToken) {
    const game = "#!/bin/sh\n";
    const file = { path: "game", size: game.length, sha256: sha256(game), executable: true };
    const manifest = JSON.stringify({ format: 1, version: "2.0", platform: PLATFORM, entry: "game", files: [file], blocks: [blockOf(game)] });
    // It expires within 90 days, so that the server's health has a warning.
    const targets = signed({ ...targetsWith(keys, manifest, "2.0", PLATFORM), expires: "2026-02-01T00:00:00Z" }, seedOf(keys, "targets"));
    const listing = { name: "Friday night", players: 3, max_players: 16, properties: { map: "dm17", password: false } };
    const peer = { id: idOf(5), version: "1.4.0", port: 50000, location: { lat: 51.5, lon: -0.1 }, key: btoa("k".repeat(32)), listing };
    const species = [{ name: "Fern", population: 9, counters: { births: 1, unheard_of: 1 } }, { name: "Bindweed", population: 1 }];
    const properties = { level: 12, race: "Norvic", online: true, speed: 1.5 };
    const sender = { version: "1.4.0", platform: PLATFORM, runtime: "none" };
    return [
        ["POST /api/v1/admin/rules", { body: { kind: "deny_species", value: "Bindweed", reason: "spreads", expires: "2026-02-01T00:00:00Z" } }],
        ["POST /api/v1/peers", { body: peer, from: addressOf(5) }],
        ["POST /api/v1/reports", { body: { peer: peer.id, version: "1.4.0", tick: 1, species }, from: addressOf(5) }],
        ["GET /api/v1/servers", { query: { property: "map:dm17" } }],
        ["GET /api/v1/peers/count"],
        ["GET /api/v1/peers/history"],
        ["GET /api/v1/population"],
        ["GET /api/v1/population/history", { query: { species: "Fern" } }],
        ["GET /api/v1/admin/peers"],
        ["GET /api/v1/admin/suspects"],
        ["GET /api/v1/admin/reports"],
        ["GET /api/v1/admin/senders"],
        ["GET /api/v1/admin/rules"],
        ["DELETE /api/v1/admin/rules/{id}", { id: 1 }],
        ["POST /api/v1/admin/retractions", { body: { address: addressOf(CHEAT), since: "2026-01-01T00:00:00Z" } }],
        ["POST /api/v1/peers/leave", { body: { id: peer.id } }],

        ["POST /api/v1/species", { body: { name: "Newt", kind: "Carnivore", author: "Wren", email: "wren@game.example", version: "1.4.0", code: "AAEC" }, from: addressOf(5) }],
        ["GET /api/v1/species"],
        ["GET /api/v1/species/{name}", { name: "Dodo" }],
        ["GET /api/v1/species/{name}/code", { name: "Dodo" }],
        ["POST /api/v1/species/{name}/reintroduce", { name: "Dodo" }],
        ["GET /api/v1/admin/species"],
        ["DELETE /api/v1/admin/species/{name}", { name: "Newt" }],

        ["PUT /api/v1/admin/messages", { body: { welcome: "Hello", message_of_the_day: "Plants are winning" } }],
        ["GET /api/v1/admin/messages"],
        ["GET /api/v1/messages"],
        ["POST /api/v1/crashes", { body: { ...sender, log: "Division by zero", comment: "It froze", email: "wren@game.example" } }],
        ["POST /api/v1/bugs", { body: { title: "No sound", description: "None at all", area: "Audio", version: "1.4.0" } }],
        ["POST /api/v1/usage", { body: { ...sender, channel: "pvp", minutes: 60, creatures: 5, peers: 2 } }],
        ["GET /api/v1/admin/crashes"],
        ["GET /api/v1/admin/crashes/reports"],
        ["GET /api/v1/admin/bugs"],
        ["GET /api/v1/admin/usage"],

        ["PUT /api/v1/templates/{name}", { name: "ranger", body: { properties } }],
        ["PATCH /api/v1/templates/{name}", { name: "ranger", body: { properties: { level: 1 } } }],
        ["GET /api/v1/templates/{name}", { name: "ranger" }],
        ["GET /api/v1/templates"],
        ...OBJECT_KINDS.flatMap((kind, id) => [
            [`PUT /api/v1/${kind}/{id}`, { id, body: { name: "Aldarian", template: "ranger", properties } }],
            [`PATCH /api/v1/${kind}/{id}`, { id, body: { properties: { level: 13, race: null } } }],
            [`GET /api/v1/${kind}/{id}`, { id }],
            [`GET /api/v1/${kind}`],
        ]),
        ["POST /api/v1/tags", { body: '{OBJ|PROP|0|"X"|45}' }],
        ...["png", "svg", "html"].flatMap((ending) => [
            [`GET /armorial/bars/{name}.${ending}`, { name: "Aldarian" }],
            [`GET /armorial/bars/id/{id}.${ending}`, { id: 0 }],
        ]),
        ...OBJECT_KINDS.map((kind, id) => [`DELETE /api/v1/${kind}/{id}`, { id }]),
        ["DELETE /api/v1/templates/{name}", { name: "ranger" }],

        ["POST /api/v1/releases/keys"],
        ["GET /api/v1/releases/keys"],
        ["PUT /api/v1/releases/files/{sha256}", { sha256: sha256(manifest), body: manifest }],
        ["GET /api/v1/releases/missing/{sha256}", { sha256: sha256(manifest) }],
        ["PUT /api/v1/releases/files/{sha256}", { sha256: sha256(game), body: game }],
        ["GET /api/v1/releases/chunks/{sha256}", { sha256: sha256(game) }],
        ["PUT /api/v1/releases/patches/{sha256}", { sha256: sha256("#!"), body: copyStep(sha256(game), 0, 2) }],
        ["POST /api/v1/releases/blocks/{sha256}", { sha256: sha256(manifest) }],
        ["POST /api/v1/releases/metadata", { body: { targets } }],
        ["GET /api/v1/updates", { query: { version: "1.4.0", platform: PLATFORM } }],
        ["POST /api/v1/releases/rollout", { body: { version: "2.0", percent: 50 } }],
        ["POST /api/v1/releases/withdraw", { body: { version: "2.0" } }],
        ["POST /api/v1/releases/prune", { body: { keep: 1 } }],
        ["GET /api/v1/releases"],

        ["POST /api/v1/admin/tokens", { body: { role: "builder", name: "a guest designer", rectangle: { x: 0, y: 0, width: 9, height: 9 } } }],
        ["DELETE /api/v1/admin/tokens/{id}", { id: spareToken.id }],
        ["GET /api/v1/admin/tokens"],
        ["GET /api/v1/admin/audit"],
        ["GET /api/v1/admin/health"],
        ["GET /api/v1/admin/limits"],
        ["GET /metrics"],
        ["GET /healthz"],
        ["GET /readyz"],
        ["GET /api/v1/game"],
        ["GET /api/v1/openapi.json"],
        ["GET /charts/species/{name}.svg", { name: "Fern" }],
        ["GET /badges/peers.svg"],
    ];
}

/**
 * A server, an admin's token, and `calls` that each succeed if they are made in order. A call has
 * its `route` as the OpenAPI document writes it, its `method`, `query` and `body`, and
 * `send(options)`, which takes the `token`, `headers` and `method` to use.
 */
export async function startWithValidCalls(t) {
    const studio = await startStudio(t, { at: START, settings: { "releases.files_url": "http://127.0.0.1:1/unused", ...LIVE, "world.guests": "yes" } });
    const { server } = studio;
    await prepare(studio);
    const adminToken = await createToken(server, "admin");
    const spareToken = await ok(server.post("/api/v1/admin/tokens", { role: "game" }, { token: adminToken }));
    const worldCalls = listWorldCalls(await prepareWorld(t, server, adminToken));
    const calls = [...listCalls(studio, spareToken), ...worldCalls].map(([route, { body, from, query, token, ...parameters } = {}]) => {
        const [method, pattern] = route.split(" ");
        const path = pattern.replace(/\{(\w+)\}/g, (_, name) => parameters[name]) + (query ? `?${new URLSearchParams(query)}` : "");
        return { route, method, query, body, send: (options) => server.call(options?.method ?? method, path, { body, from, ...options, token: options?.token ?? token }) };
    });
    return { server, adminToken, calls };
}

/** The operations of an OpenAPI document by their route, such as "GET /healthz". */
export const operationsOf = ({ paths }) =>
    Object.fromEntries(Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation])));
