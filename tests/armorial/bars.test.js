import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ALDARIAN, pngSize, startGame, textsOf } from "../support/armorial.js";
import { ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { folderWith } from "../support/portal.js";
import { muster } from "../support/server.js";

const SIZES = { small: [250, 68], large: [400, 150] };

const wordsOf = async (server, path) => textsOf((await server.get(`/armorial/bars/${path}`)).text);

test("bar_shows_every_default_property_in_each_size_and_theme", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("characters/3756", { name: "Aldarian", properties: ALDARIAN });
    const pictures = new Set();
    for (const theme of ["midnight", "parchment", "ember", "frost"])
        for (const [size, pixels] of Object.entries(SIZES)) {
            const query = `?size=${size}&theme=${theme}`;
            const png = await server.get(`/armorial/bars/aldarian.png${query}`);
            assert.deepEqual([png.status, png.headers["content-type"], pngSize(png.bytes)], [200, "image/png", pixels]);
            pictures.add(png.headers.etag);
            const words = await wordsOf(server, `Aldarian.svg${query}`);
            const level = size === "small" ? "Lv 12" : "Level 12";
            for (const word of ["Aldarian", level, "Norvic", "Male", "Whispering Wood", "45", "-17", "3", "Online", "21 / 30", "8 / 14", "House Ashgrove", "Warden"])
                assert.ok(words.includes(word), `${word} in ${query}`);
            assert.deepEqual(await wordsOf(server, `Aldarian.html${query}`), words);
        }
    assert.equal(pictures.size, 8);

    for (const [old, own] of [
        ["/Armorial/Armorial.ashx?n=ALDARIAN", "html"], ["/armorial/ARMORIAL.ASHX?N=aldarian", "html"],
        ["/Armorial/Character/Aldarian", "png"], ["/armorial/character/aldarian/", "png"], ["/ARMORIAL/CHARACTER/ALDARIAN/XL", "png?size=large"],
    ]) {
        const [reply, usual] = [await server.get(old), await server.get(`/armorial/bars/id/3756.${own}`)];
        assert.deepEqual([reply.status, reply.headers["content-type"], reply.bytes], [200, usual.headers["content-type"], usual.bytes], old);
    }
});

test("missing_properties_leave_no_hole_and_long_texts_are_cut", async (t) => {
    const { server, game } = await startGame(t);
    const show = async (body) => (await game.put("characters/1", { name: "Bare", ...body }), wordsOf(server, "id/1.svg"));
    assert.deepEqual(await show({}), ["Bare"]);
    assert.deepEqual(await show({ properties: { race: " ", household: "Ash", x: 1.256, z: 0 } }), ["Bare", "Ash", "1.256", ", ", "0"]);
    assert.deepEqual(await show({ properties: { online: false, zone: "Two\nlines", health: "7" } }), ["Offline", "Bare", "Two lines", "Health", "7"]);

    const heights = async (properties) => {
        await show({ properties });
        return [...(await server.get("/armorial/bars/id/1.svg?size=large")).text.matchAll(/<text x="[^"]*" y="([^"]*)"/g)].map((match) => match[1]);
    };
    assert.deepEqual(await heights({ race: "A", zone: "B" }), await heights({ race: "A", rank: "B" }), "a later line moves up");

    assert.deepEqual(await show({ name: "Maximilian Featherstonehaugh" }), ["Maximilian Featherstonehaugh"]);
    assert.match((await show({ name: "W".repeat(100) }))[0], /^W+…$/);
    assert.match((await show({ name: "👩‍👩‍👧".repeat(20) }))[0], /^(👩‍👩‍👧)+…$/u);
    const wild = { level: 1e300, zone: "z".repeat(8000), health: 1e308, health_max: 1e-308, willpower: -5, willpower_max: 0, online: "away ".repeat(99) };
    assert.ok((await show({ properties: wild })).some((word) => /^z+…$/.test(word)));
    assert.deepEqual(pngSize((await server.get("/armorial/bars/id/1.png")).bytes), SIZES.small);
});

test("unknown_characters_bar_is_a_readable_404_of_the_right_size", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("items/1", { name: "Bow" });
    for (const [path, size] of [["bars/Nobody.png", "small"], ["bars/id/1.png?size=large", "large"], ["bars/%C3%28.png", "small"], [`Character/${"x".repeat(200)}/xl`, "large"]]) {
        const { status, bytes } = await server.get(`/armorial/${path}`);
        assert.deepEqual([status, pngSize(bytes)], [404, SIZES[size]], path);
    }
    for (const path of ["bars/Bow.svg", "bars/Nobody.html", "Armorial.ashx"]) {
        const { status, text } = await server.get(`/armorial/${path}`);
        assert.deepEqual([status, textsOf(text)[0]], [404, "Unknown character"]);
        assert.match(text, /viewBox="0 0 250 68"/);
    }
    const { etag } = (await server.get("/armorial/bars/Nobody.png")).headers;
    for (const known of [etag, "*"]) assert.equal((await server.get("/armorial/bars/Nobody.png", { headers: { "If-None-Match": known } })).status, 404);
});

test("bar_with_an_unknown_theme_or_size_is_drawn_in_the_default", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("characters/1", { name: "Aldarian" });
    for (const path of ["bars/Aldarian.png", "bars/id/1.svg", "bars/Aldarian.html", "Character/Aldarian/xl"]) {
        const usual = await server.get(`/armorial/${path}`);
        for (const query of ["theme=neon", "size=huge", "theme=%C3%28&size=", "theme=a&theme=b", "theme=%00"]) {
            const { status, bytes } = await server.get(`/armorial/${path}?${query}`);
            assert.deepEqual([status, bytes], [200, usual.bytes], `${path}?${query}`);
        }
    }
    assert.match((await server.get("/armorial/id/1?theme=neon")).text, /<option value="midnight" selected>/);
});

test("refused_bar_is_still_a_picture_of_its_size", async (t) => {
    const { server, game } = await startGame(t, { settings: { "limits.requests_per_minute": 1 } });
    await game.put("characters/1", { name: "Aldarian" });
    await server.get("/armorial/bars/Aldarian.svg");
    for (const [path, size] of [["bars/Aldarian.png", "small"], ["bars/id/1.png?size=large", "large"], ["Character/Aldarian/xl", "large"]]) {
        const { status, headers, bytes } = await server.get(`/armorial/${path}`);
        assert.deepEqual([status, headers["content-type"], pngSize(bytes)], [429, "image/png", SIZES[size]], path);
        assert.ok(headers["retry-after"] > 0 && !headers.etag);
    }
    for (const [path, type] of [["bars/Aldarian.svg", /^image\/svg/], ["bars/id/1.html", /^text\/html/], ["Armorial.ashx?n=Aldarian", /^text\/html/]]) {
        const { status, headers, text } = await server.get(`/armorial/${path}`);
        assert.equal(status, 429);
        assert.match(headers["content-type"], type);
        assert.match(text, /viewBox="0 0 250 68"/);
    }
});

test("bar_is_a_304_until_its_character_template_or_household_changes", async (t) => {
    const { server, game } = await startGame(t);
    await game.put("templates/base", { properties: { race: "Norvic" } });
    await game.put("templates/ranger", { parent: "base" });
    await game.put("households/7", { name: "Ashgrove" });
    await game.put("characters/1", { name: "Heir", template: "ranger", properties: { household: 7 } });
    await game.put("characters/2", { name: "Own", template: "ranger", properties: { race: "Dunfolk" } });
    const tags = new Map();
    const fetchAgain = () => Promise.all(["Heir.png", "Heir.svg", "Heir.html", "Own.png"].map(async (path) => {
        const reply = await server.get(`/armorial/bars/${path}`, { headers: { "If-None-Match": tags.get(path) ?? '"none"' } });
        assert.equal(reply.headers["cache-control"], "no-cache");
        tags.set(path, reply.headers.etag);
        return reply.status;
    }));
    assert.deepEqual([await fetchAgain(), await fetchAgain()], [[200, 200, 200, 200], [304, 304, 304, 304]]);
    for (const [path, patch] of [["templates/base", { properties: { race: "Sylvan" } }], ["characters/1", { properties: { level: 2 } }], ["households/7", { name: "Elmgrove" }]]) {
        await game.patch(path, patch);
        assert.deepEqual(await fetchAgain(), [200, 200, 200, 304], path);
    }
    await server.kill();
    await server.restart();
    assert.deepEqual(await fetchAgain(), [304, 304, 304, 304]);
    assert.deepEqual(await wordsOf(server, "Heir.svg"), ["Lv 2", "Heir", "Sylvan", " · ", "Elmgrove"]);
});

test("old_name_keeps_its_bar_until_someone_else_takes_it", async (t) => {
    const { server, game } = await startGame(t);
    const behind = (...names) => Promise.all(names.map(async (name) => (await wordsOf(server, `${name}.svg`))[0]));
    const nobody = "Unknown character";
    await ok(game.tags('{OBJ|PLAYER|1|"First"}{OBJ|PLAYER|1|"Second"}'));
    await game.patch("characters/1", { name: "St. A/B?" });
    await server.restart();
    assert.deepEqual(await behind("first", "Second", "St.%20A%2FB%3F", "id/1"), Array(4).fill("St. A/B?"));

    await game.put("characters/2", { name: "FIRST" });
    assert.deepEqual(await behind("First", "Second"), ["FIRST", "St. A/B?"]);
    await ok(game.call("DELETE", "characters/2"));
    assert.deepEqual(await behind("First"), [nobody]);
    await ok(game.call("DELETE", "characters/1"));
    await game.put("characters/1", { name: "Reborn" });
    assert.deepEqual(await behind("Second", "id/1"), [nobody, "Reborn"]);
    await server.restart();
    assert.deepEqual(await behind("First", "Second"), [nobody, nobody]);
});

const withTheme = (theme) => folderWith({ "templates/bars/themes/studio.json": theme });

test("studio_adds_a_theme_and_chooses_its_properties_with_one_file", async (t) => {
    const theme = {
        background: "#123", arms: false, small_badge: "", status: "",
        small_lines: ["Pilot | {Kills} kills | aboard {ship}"], gauges: [{ label: "Fuel", value: "fuel", max: "tank" }],
    };
    const saved = Buffer.from(`\ufeff${JSON.stringify(theme, null, 2).replaceAll("\n", "\r\n")}`, "utf16le");
    const { server, game } = await startGame(t, { settings: { "portal.folder": withTheme(saved), "armorial.theme": "Studio" } });
    await game.put("characters/1", { name: "Ace", properties: { ...ALDARIAN, kills: 9, fuel: 2, tank: 8 } });
    const { text } = await server.get("/armorial/bars/Ace.svg");
    assert.deepEqual(textsOf(text), ["Ace", "Pilot", " · ", "9", " kills", "Fuel", "2 / 8"]);
    assert.match(text, /fill="#112233"/);
    assert.match((await server.get("/armorial/characters/Ace")).text, /<option value="studio" selected>/);
});

test("broken_theme_stops_the_start_and_is_named", async () => {
    for (const [theme, reason] of [
        ['{"backgrund": "#123"}', /nearest is "background"/], ['{"border": "red"}', /border must be a colour/],
        ['{"ornaments": [{"path": "M0 0h5"}]}', /ornaments\[0\]\.path/], ['{"large_badge": "{level"}', /large_badge/], ['{\n"arms": }', /line 2/],
    ]) {
        const { status, stderr } = await muster(["serve", "--data", scratch(), "--listen", "127.0.0.1:0", "--set", `portal.folder=${withTheme(theme)}`]);
        assert.equal(status, 2);
        assert.match(stderr, /themes\/studio\.json/);
        assert.match(stderr, reason);
    }
});

test("bars_are_right_when_they_outgrow_the_cache_and_queue_up", async (t) => {
    const { server, game } = await startGame(t, { settings: { "armorial.cache_size": "16K" } });
    const names = Array.from({ length: 30 }, (_, i) => `Hero ${i}`);
    await ok(game.tags(names.map((name, i) => `{OBJ|PLAYER|${i}|"${name}"}`).join("")));
    const bars = Promise.all([...names, ...names].map(async (_, i) => (await wordsOf(server, `id/${i % names.length}.svg`))[0]));
    await ok(server.register(1));
    assert.deepEqual(await bars, [...names, ...names]);
});

test("drawn_bars_take_no_more_memory_than_the_cache_may", async (t) => {
    const [MIB, BARS] = [2 ** 20, 64];
    const folder = folderWith({ "templates/bars/bar.svg": `{{title}}${" ".repeat(MIB)}.` });
    async function growthWith(size) {
        const settings = { "portal.folder": folder, "armorial.cache_size": size };
        const { server, game } = await startGame(t, { settings, env: { ASAN_OPTIONS: "quarantine_size_mb=0" } });
        await ok(game.tags(Array.from({ length: BARS + 1 }, (_, i) => `{OBJ|PLAYER|${i}|"Hero ${i}"}`).join("")));
        const draw = async (id) => assert.ok((await server.get(`/armorial/bars/id/${id}.svg`)).bytes.length > MIB);
        const resident = () => readFileSync(`/proc/${server.child.pid}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1] / 1024;
        await draw(BARS);
        const before = resident();
        for (let id = 0; id < BARS; id++) await draw(id);
        return resident() - before;
    }
    const [bounded, unbounded] = await Promise.all(["8M", "0"].map(growthWith));
    t.diagnostic(`figure: ${BARS} MiB of bars took ${bounded.toFixed(0)} MiB with a cache of 8M, and ${unbounded.toFixed(0)} MiB with no limit`);
    assert.ok(bounded < 2 * 8 && unbounded > BARS * 0.9, `${bounded} and ${unbounded} MiB`);
});
