import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync, gzipSync, gunzipSync } from "node:zlib";
import { HARD_NAMES } from "../support/armorial.js";
import { ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { muster, runProgram } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { ground, patch, put, startWorld, template } from "../support/world.js";

const EXAMPLES = "/usr/share/doc/tiled/examples";

const run = ({ server, game }, ...args) => muster(["world", ...args, "--server", server.url], { env: { MUSTER_TOKEN: game.token } });

async function succeed(world, ...args) {
    const { status, stdout, stderr } = await run(world, ...args);
    assert.equal(status, 0, stderr);
    return stdout;
}

async function tiled(format, from, to) {
    const home = scratch();
    const { status, stderr } = await runProgram("tiled", ["--export-map", format, from, to], { env: { QT_QPA_PLATFORM: "offscreen", HOME: home, XDG_RUNTIME_DIR: home } });
    assert.equal(status, 0, stderr);
}

/** Every template, and every object on the map, without the revisions. */
async function contentOf({ game }) {
    const { objects } = await ok(game.call("POST", "world/lookup", { rectangle: "-1000000000,-1000000000,2000000001,2000000001" }));
    const all = [...objects.sort((a, b) => (a.id < b.id ? -1 : 1)), ...(await game.get("world/templates")).templates];
    return all.map((each) => ({ ...each, revision: 0 }));
}

const AWKWARD = { long: 2 ** 53 - 1, third: 1 / 3, half: 0.5, yes: false, digits: "007", empty: "", lines: " a\r\n\tb\n", "muster:id": "no", color: "#abc", "ünï code": "<&\"'>" };

async function startVillage(t) {
    const world = await startWorld(t);
    await world.edit(
        template("Terrain", { walkable: true }), template("Grass", { color: "#7fb069" }, "Terrain"), template("Unused", AWKWARD), template("Sword", { palette: "item", z: -1 }),
        ground(-20, -3, 40, 6), ground(0, 0, 3, 3, -1), patch("place_0_0_0", { description: "The green" }, { name: "Green" }), patch("place_1_0_0", {}, { hidden: true }),
        patch("place_2_0_0", { x: 30 }), put("place", "own id", [2, 0], { template: "Grass" }), put("place", "twin", [3, 0], { template: "Terrain" }), put("place", "bare", [100000, -70000, 7]),
        HARD_NAMES.map((name, i) => put("creature", name, [i, 1], { hidden: i === 2, ...AWKWARD })),
        put("item", "sword", null, { template: "Sword", x: 1, y: 1 }), put("item", "bag", [9, 9], { owner: HARD_NAMES[0] }), put("item", "coin", null, { owner: "bag" }),
    );
    return world;
}

test("export_saved_again_by_tiled_imports_as_the_same_world", async (t) => {
    const [world, folder] = [await startVillage(t), scratch()];
    await succeed(world, "export", `${folder}/world.json`);
    await tiled("json", `${folder}/world.json`, `${folder}/saved.tmj`);
    await tiled("tmx", `${folder}/world.json`, `${folder}/saved.tmx`);
    await tiled("json", `${folder}/saved.tmx`, `${folder}/through xml.json`);
    const content = await contentOf(world);
    for (const file of ["world.json", "saved.tmj", "through xml.json"]) {
        const copy = await startWorld(t);
        assert.match(await succeed(copy, "import", `${folder}/${file}`), new RegExp(`^${content.length} added, 0 changed`));
        assert.deepEqual(await contentOf(copy), content, file);
        assert.equal(await succeed(world, "import", `${folder}/${file}`, "--replace"), `0 added, 0 changed, 0 deleted, ${content.length} unchanged\n`);
    }
});

test("import_never_touches_a_character_or_what_it_carries", async (t) => {
    const [world, file] = [await startVillage(t), `${scratch()}/world.json`];
    await world.edit(put("character", "hero", [0, 0]), put("item", "ring", null, { owner: "hero" }));
    await succeed(world, "export", file);
    assert.doesNotMatch(readFileSync(file, "utf8"), /hero|"ring"/);
    await world.edit(patch("bag", { owner: "hero" }), put("item", "litter", [1, 1]), patch("place_5_0_0", { a: 1 }));
    const kept = () => Promise.all(["hero", "ring", "bag", "coin"].map(world.object));
    const before = await kept();
    assert.match(await succeed(world, "import", file), /0 changed.*\n1 within the map's extent are not in the file.*\n2 left out/);
    assert.match(await succeed(world, "import", file, "--replace", "--preview"), /nothing is stored: 0 added, 1 changed, 1 deleted/);
    assert.ok(await world.object("litter"));
    await succeed(world, "import", file, "--replace");
    assert.deepEqual([await kept(), await world.object("litter")], [before, undefined]);

    await world.edit({ op: "delete", id: "sword" }, put("character", "sword", null));
    assert.match((await run(world, "import", file)).stderr, /the layer "Level -1 objects", object \d+: a character has its id, "sword"/);
});

test("what_is_erased_at_an_exports_edge_is_deleted_and_a_shifted_export_is_a_whole_copy", async (t) => {
    const [world, file] = [await startWorld(t), `${scratch()}/world.tmj`];
    await world.edit(template("Grass"), ground(0, 0, 3, 1), ground(0, 0, 1, 1, -1), patch("place_0_0_0", { linked: "troll, elsewhere" }, { name: "Inn" }), put("creature", "troll", [1, 0]), put("item", "club", null, { owner: "troll" }));
    await succeed(world, "export", file);
    assert.match(await succeed(world, "import", file, "--at", "100,0,0"), /^6 added, 0 changed/);
    const { places, objects: [troll], carried } = await world.map("x=100&y=0&width=9&height=9", world.game.token);
    assert.deepEqual([places.length, places[0].id, places[0].properties.linked, carried[0].properties.owner], [3, "place_100_0_0", `${troll.id}, elsewhere`, troll.id]);

    const map = JSON.parse(readFileSync(file));
    const layer = (name) => map.layers.find((each) => each.name === `Level ${name}`);
    layer("0 terrain").chunks[0].data[2] = 0;
    layer("-1 terrain").chunks = [];
    await world.edit(patch("troll", { angry: true }));
    assert.deepEqual((await succeed(world, "import", saved(map), "--replace")).trim().split("\n").sort(), [
        '  changed creature "troll"', '  deleted place "place_0_0_-1"', '  deleted place "place_2_0_0"', "0 added, 1 changed, 2 deleted, 4 unchanged",
    ]);
    layer("0 objects").objects.shift();
    assert.match((await run(world, "import", saved(map), "--replace")).stderr, /object \d+: its owner, "troll", would not exist/);
    assert.match((await run(world, "export", `${file}.tmx`)).stderr, /call it .tmj or .json/);
});

const GIDS = [1, 2, 0, 0x80000001, 0x60000002, 0xf0000001];
const BYTES = Buffer.from(new Uint32Array(GIDS).buffer);
const TILESET = { name: "Land", tilecount: 2, tiles: [{ id: 1, type: "Water", properties: [{ name: "Walkable", type: "bool", value: false }, { name: "color", type: "color", value: "#ff0000cc" }] }] };
const smallMap = (layer, more) => ({ orientation: "orthogonal", tilewidth: 16, tileheight: 16, tilesets: [{ firstgid: 1, ...TILESET }], layers: [{ type: "tilelayer", name: "Ground", width: 3, height: 2, ...layer }], ...more });

function saved(content, name = "map.json") {
    const path = `${scratch()}/${name}`;
    writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    return path;
}

test("every_way_that_tiled_saves_a_layer_or_a_tileset_gives_the_same_cells", async (t) => {
    const world = await startWorld(t);
    const packed = { "": BYTES, zlib: deflateSync(BYTES), gzip: gzipSync(BYTES), zstd: execFileSync("zstd", ["-c"], { input: BYTES }) };
    const tsx = '<?xml version="1.0"?><tileset name="Land" tilecount="2"><tile id="1" class="Water"/></tileset>';
    const maps = [
        smallMap({ data: GIDS }),
        ...Object.entries(packed).map(([compression, bytes]) => smallMap({ encoding: "base64", compression, data: bytes.toString("base64") })),
        smallMap({ encoding: "base64", compression: "zlib", chunks: [{ x: 0, y: 0, width: 3, height: 2, data: packed.zlib.toString("base64") }] }, { infinite: true }),
        ...[saved(TILESET, "land.tsj"), saved(tsx, "land.tsx")].map((source) => smallMap({ data: GIDS }, { tilesets: [{ firstgid: 1, source }] })),
        Buffer.from(`\ufeff${JSON.stringify(smallMap({ data: GIDS }), null, 1).replaceAll("\n", "\r\n")}`, "utf16le"),
    ];
    for (const [z, map] of maps.entries()) {
        await succeed(world, "import", saved(map), "--at", `-1,0,${z}`);
        const { places } = await world.map(`x=-1&y=0&z=${z}&width=9&height=9`);
        assert.deepEqual(places.map(({ template, properties: { x, y } }) => `${x},${y} ${template}`), ["-1,0 Land 0", "0,0 Water", "-1,1 Land 0", "0,1 Water", "1,1 Land 0"]);
    }
    assert.deepEqual((await world.game.get("templates/Water")).properties, { color: "#0000cc", palette: "terrain", walkable: false });
});

test("bad_map_is_refused_with_its_place_and_stores_nothing", async (t) => {
    const world = await startWorld(t);
    const objects = (...list) => smallMap({ data: GIDS }, { layers: [smallMap({ data: GIDS }).layers[0], { type: "objectgroup", name: "Things", objects: list }] });
    for (const [map, reason] of [
        ['{\n"layers": [,]}', /line 2, column 12/],
        ["<map/>", /tiled --export-map json/],
        [{ hello: 1 }, /no map of Tiled's/],
        [smallMap({ data: GIDS }, { orientation: "hexagonal" }), /hexagonal.*must be orthogonal/],
        [smallMap({ data: GIDS.slice(1) }), /the layer "Ground": its data is damaged/],
        [smallMap({ data: [1, 1, 1, 1, 9, 1] }), /the layer "Ground": the tile at 1, 1 is in none/],
        [smallMap({ data: "!!", encoding: "base64" }), /not base64/],
        [smallMap({ compression: "zlib", data: deflateSync(Buffer.alloc(1e7)).toString("base64") }), /its data is damaged/],
        [smallMap({ width: 1e5, height: 1e5, data: "" }), /more than 16777216 cells/],
        [smallMap({ width: 500, height: 500, data: Array(250_000).fill(1) }), /import it in parts/],
        [smallMap({ data: GIDS }, { tilesets: [{ firstgid: 1, source: "lost.tsx" }] }), /the tileset "lost.tsx": .*No such file/],
        [objects({ id: 7, x: 1e300 }), /the layer "Things": object 7 lies outside/],
        [objects({ id: 7, name: "x".repeat(101) }), /the layer "Things", object 7: name .*100/],
    ]) {
        const { status, stderr } = await run(world, "import", saved(map));
        assert.deepEqual([status, reason.test(stderr)], [1, true], stderr);
    }
    const token = await createToken(world.server, "builder", "--rectangle", "0,0,2,2");
    assert.match((await run({ ...world, game: { token } }, "import", saved(smallMap({ data: GIDS })))).stderr, /the layer "Ground", at 2, 1: .* would be outside/);
    assert.deepEqual(await contentOf(world), []);
});

test("tileds_own_examples_import_or_are_refused_with_the_reason", async (t) => {
    const folder = scratch();
    cpSync(EXAMPLES, folder, { recursive: true });
    for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".gz")))
        writeFileSync(`${folder}/${file.slice(0, -3)}`, gunzipSync(readFileSync(`${folder}/${file}`)));
    const outcomes = {};
    for (const file of readdirSync(folder, { recursive: true }).filter((name) => /(\.tmx|title\.json)$/.test(name) && !/rule_00[2-9]/.test(name))) {
        const map = `${folder}/${file}`;
        await tiled("json", map, `${map}.json`);
        const world = await startWorld(t);
        const { status, stdout, stderr } = await run(world, "import", `${map}.json`);
        outcomes[file.replace(/\.\w+$/, "")] = status ? stderr.match(/must be orthogonal|Detach templates/)?.[0] ?? stderr : Number.parseInt(stdout) > 0;
        if (!status) assert.match(await succeed(world, "import", `${map}.json`), /^0 added, 0 changed/, file);
        if (file === "desert.tmx") assert.equal((await world.map("x=0&y=0&width=99&height=99")).places.length, 40 * 40);
        await world.server.stop();
    }
    const skewed = "must be orthogonal";
    assert.deepEqual(outcomes, {
        desert: true, "orthogonal-outside": true, perspective_walls: true, sewers: true, "rpg/island": true, "sewer_automap/sewers": true, "sewer_automap/rule_001": true,
        "hexagonal-mini": skewed, isometric_grass_and_water: skewed, isometric_staggered_grass_and_water: skewed, test_hexagonal_tile_60x60x30: skewed,
        "sticker-knight/map/sandbox": "Detach templates", "sticker-knight/map/sandbox2": "Detach templates", "sticker-knight/ui/title": true,
    });
});
