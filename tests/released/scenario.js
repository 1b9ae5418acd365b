// The simulated data of a release's fixtures, and the requests whose answers are recorded.
// A release that stores a new kind of record adds it to both.
import { Player, PLATFORM, script, sha256, succeeds } from "../releases/studio.js";
import { clockAt } from "../support/clock.js";
import { ok } from "../support/http.js";
import { DAY, HOUR, MINUTE, SECOND, addressOf, idOf } from "../support/server.js";

export const BEGINNING = Date.parse("2024-12-01T23:30:30Z");

export const SETTINGS = {
    "game.name": "Simulated Meadow",
    "geo.override": "198.18.0.1=35.7/139.7/JP, 198.18.0.2=51.5/-0.1/GB",
    "armorial.private": "x,y",
};

const PVP = { channel: "pvp", version: "1.5.0-rc1" };
const IPV6 = { from: "2001:db8::4" };
const CHEAT = 5;
const SILENT = 6;
const QUARANTINED = 7;
const GAME_DATA = "Simulated game data\n";

/** Five peers register and report, once for each sample. */
async function playRounds(server, count, species) {
    for (let round = 1; round <= count; round++) {
        const worlds = [
            [1, { Fern: [100 + 7 * round, { births: round, starved: 1 }], 月見草: 3, ...species }],
            [2, { Fern: [40 - round, { killed: 2 }], Mossback: 9 }, PVP],
            [3, { Fern: 90, Mossback: [round, { old_age: 1 }], Bindweed: 4 }],
            [4, { Fern: 95 }, IPV6],
            [CHEAT, { Fern: 4000 + round }],
        ];
        for (const [n, world, fields] of worlds) {
            await ok(server.register(n, fields));
            await ok(server.report(n, world, fields));
        }
        await server.advance(6 * MINUTE);
    }
}

/** History so old that only days are left of it, and then history of which hours are left. */
export async function fillOldHistory(server) {
    await playRounds(server, 7, { Dodo: 12 });
    await server.stall(385 * DAY);
    await playRounds(server, 7, { Frostwort: 5 });
    await ok(server.report(SILENT, { Fern: 1 }, { tick: 5000 }));
    await server.stall(16 * DAY + 11 * HOUR);
}

export async function fillRecords(server, tokens) {
    const admin = (method, path, body) => ok(server.call(method, `/api/v1/admin/${path}`, { body, token: tokens.admin }));
    const game = (method, path, body) => ok(server.call(method, `/api/v1/${path}`, { body, token: tokens.game }));

    const revoked = await admin("POST", "tokens", { role: "admin", name: "simulated, revoked" });
    await admin("DELETE", `tokens/${revoked.id}`);
    tokens.revoked = revoked.token;
    await admin("PUT", "messages", { welcome: "All of this data is simulated", message_of_the_day: "Plants <are> winning 🌿" });

    for (const [n, name, kind] of [[1, "Mossback", "Herbivore"], [2, "Dodo", "Herbivore"], [3, "Bindweed", "Plant"], [4, "Frostwort", "Plant"]]) {
        const body = { name, kind, author: `Simulated ${n % 2}`, email: "author@game.example", version: "1.4.0", code_name: `${name}.dll`, code: btoa(`\0\xff${name}`) };
        await ok(server.post("/api/v1/species", body, { from: addressOf(n) }));
    }
    for (const line of [1, 2]) {
        const crash = { version: `1.4.${line}`, platform: PLATFORM, runtime: "simulated", comment: "It froze", email: "player@game.example" };
        await ok(server.post("/api/v1/crashes", { ...crash, log: `Division by zero\n  at World.Tick line ${line}` }));
    }
    await ok(server.post("/api/v1/bugs", { title: "Teleporter sticks", description: "A simulated report.", area: "World", version: "1.4.0" }));
    await ok(server.post("/api/v1/usage", { version: "1.4.0", platform: PLATFORM, runtime: "simulated", channel: "pvp", minutes: 60, creatures: 300, peers: 4 }));

    await game("PUT", "templates/Being", { properties: { health_max: 30, online: false } });
    await game("PUT", "templates/Ranger", { parent: "Being", properties: { race: "Norvic" } });
    await game("PUT", "households/h1", { name: "House Ashgrove", properties: { renown: 7 } });
    await game("PUT", "households/h2", { name: "House Unseen", hidden: true });
    await game("PUT", "characters/1", { name: "Aldar", template: "Ranger", properties: { level: 12, x: -17, speed: 1.25, online: true, household: "h1", code: "007" } });
    await game("PATCH", "characters/1", { name: "Aldarian" });
    await game("PUT", "characters/2", { name: "龙之影", properties: { level: 30, household: "h2", gold: 2 ** 53 - 1 } });
    await game("PUT", "characters/3", { name: "Unseen", hidden: true, properties: { level: 99 } });
    await game("PUT", "items/i1", { name: "Yew longbow", properties: { weight: 0.5 } });
    await game("PUT", "creatures/c1", { name: "Marsh troll", template: "Being" });
    await game("POST", "tags", '{OBJ|PLACE|900|"Whispering Wood"|"A simulated place"}');

    await playRounds(server, 3, { Frostwort: 2 });
    await server.jump(2 * MINUTE);
    await server.advance(2 * SECOND);
    const ended = await admin("POST", "rules", { kind: "deny_species", value: "Mossback", reason: "simulated, ended" });
    await playRounds(server, 1);
    await admin("DELETE", `rules/${ended.id}`);
    const { handle } = await ok(server.register(QUARANTINED));
    const rules = [
        { kind: "deny_address", value: "203.0.113.0/24" },
        { kind: "deny_version", value: "1.3", expires: new Date(server.now + 30 * DAY).toISOString() },
        { kind: "deny_words", value: "rude, worse" },
        { kind: "deny_species", value: "Bindweed" },
        { kind: "max_population", value: 5000, scope: "species:Fern" },
        { kind: "max_growth", value: 500, scope: "channel:pvp" },
        { kind: "max_peers", value: 1, scope: `address:${addressOf(1)}` },
        { kind: "quarantine", scope: `peer:${handle}` },
        // No peer enters this channel, so the server connects to nobody.
        { kind: "require_reachable", scope: "channel:unused" },
    ];
    for (const rule of rules) await admin("POST", "rules", { ...rule, reason: "simulated" });
    await server.register(9, { from: "203.0.113.9" }); // refused, and counted
    await playRounds(server, 4);
    await ok(server.post("/api/v1/species/Frostwort/reintroduce"));

    // These come after the last sample, so that only the kept reports hold them.
    await ok(server.report(1, { Fern: [150, { births: 11 }], Sprout: 2 }));
    await ok(server.report(QUARANTINED, { Fern: 777 }));
    await ok(server.register(QUARANTINED));
    await ok(server.leave(3));
    await server.advance(10 * SECOND);
}

/** The install runs 1.2, keeps 1.0, has rolled back 1.1, and has not seen the keys' rotation. */
export async function fillReleases(studio, folder, launcher) {
    studio.clock = clockAt(studio.server.now);
    const files = (version) => ({ game: script(`echo ${version}`), "lib/data.1": GAME_DATA, "lib/data": { link: "data.1" }, saves: null });
    const player = new Player({ folder, program: launcher, env: studio.clock });
    await succeeds(studio.keysCommand("init"));
    await studio.publish("1.0", files("1.0"));
    await succeeds(player.install(studio.server.url, studio.root));
    await player.plays();
    await studio.publish("1.1", files("1.1"), { critical: true });
    await succeeds(player.update());
    await succeeds(player.launcher("rollback"));
    await studio.publish("1.2", files("1.2"));
    await succeeds(player.update());
    await player.plays();

    await succeeds(studio.keysCommand("rotate"));
    await studio.publish("1.3");
    await succeeds(studio.release("withdraw", { version: "1.3" }));
    await studio.publish("1.4", {}, { track: "beta", rollout: 50 });
    await succeeds(studio.release("promote", { version: "1.1", track: "beta", keys: studio.keys }));
    await studio.publish("1.2", {}, { platform: "other" });
}

/** The reads come first, and then the writes whose answers depend on what is stored. */
export function requests(now) {
    const get = (paths, token) => paths.map((path) => ({ path: path.startsWith("/") ? path : `/api/v1/${path}`, token }));
    const post = (path, body, more) => ({ method: "POST", path: `/api/v1/${path}`, body, ...more });
    const register = (n, fields, from = addressOf(n)) => post("peers", { id: idOf(n), version: "1.4.0", port: 50000, ...fields }, { from });
    const report = (n, tick, name, population, fields) =>
        post("reports", { peer: idOf(n), version: "1.4.0", tick, species: [{ name, population }], ...fields }, { from: addressOf(n) });
    const range = (from, length, step) => `from=${new Date(from).toISOString()}&to=${new Date(from + length).toISOString()}&step=${step}`;
    const recent = range(now - HOUR, 2 * HOUR, 360);
    const histories = [recent, range(now - HOUR, 2 * HOUR, 3600), range(BEGINNING + 385 * DAY, 3 * HOUR, 3600), range(BEGINNING, 2 * DAY, 86400)].flatMap((query) => [
        `population/history?${query}`,
        `population/history?species=Fern&species=Dodo&species=Frostwort&${query}`,
        `population/history?species=Mossback&channel=pvp&version=1.5&${query}`,
        `peers/history?${query}`,
    ]);
    const objects = ["templates", "templates/ranger", "characters?sort=-level", "characters/1", "characters/2", "characters/3", "households", "items", "creatures", "places"];
    const update = (query) => `updates?platform=${PLATFORM}&${query}`;
    const retraction = { address: addressOf(CHEAT), since: "2024-01-01" };
    return [
        ...get(["peers/count", "peers/count?channel=pvp", "peers/count?country=JP", "population", "population?country=GB", "population?version=1.4", ...histories]),
        ...get(["messages", "species", "species/Dodo", "species/Bindweed", "species/Mossback/code", ...objects]),
        ...get([...objects, "characters?hidden=true", "households?hidden=true"], "game"),
        ...get(["releases", update("version=1.0"), update("version=1.2"), ...[1, 2, 3, 4, 5, 6].map((n) => update(`version=1.2&track=beta&install=${idOf(n)}`))]),
        ...get(["1.root", "2.root", "targets", "snapshot", "timestamp"].map((name) => `/updates/metadata/${name}.json`)),
        ...get([`/updates/targets/releases/1.1/${PLATFORM}/manifest.json`, `/updates/files/${sha256(GAME_DATA)}`]),
        ...get(["releases/keys", "admin/tokens"], "publisher"),
        ...get(["admin/tokens"], "revoked"),
        ...get(["species", "messages", "crashes", "crashes/reports", "bugs", "usage", "rules", "peers", "suspects", "tokens", "audit"].map((name) => `admin/${name}`), "admin"),
        ...get(["/", "/species", "/species/Fern", "/compare?species=Fern", "/network", "/authors", "/downloads", "/downloads/feed.atom", "/docs", "/admin"]),
        ...get(["/armorial", "/armorial/characters/Aldarian", "/armorial/characters/Aldar", "/armorial/characters/Unseen", "/armorial/id/h1", "/armorial/bars/Aldar.svg"]),

        register(2, PVP),
        register(10, {}, "203.0.113.9"),
        register(11, { version: "1.3.1" }),
        register(12, { port: 50001 }, addressOf(1)),
        report(SILENT, 4999, "Fern", 1),
        report(13, 1, "Fern", 5001),
        report(14, 1, "Rude weed", 1),
        report(15, 1, "Bindweed", 1),
        report(2, 9000, "Fern", 900, PVP),
        post("species", { name: "Newt", kind: "Herbivore", author: "Simulated 1", version: "1.4.0", code: "AA==" }, { from: addressOf(16) }),
        { path: `/api/v1/population/history?species=Fern&species=Sprout&${recent}`, advance: 6 * MINUTE },
        post("admin/retractions", { ...retraction, preview: true }, { token: "admin" }),
        post("admin/retractions", retraction, { token: "admin" }),
        ...get(["population", `population/history?species=Fern&species=Mossback&${recent}`]),
    ];
}
