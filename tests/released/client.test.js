// What players already have: a release's launcher, and games that were built with its library.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { startMirror } from "../releases/mirror.js";
import { Player, PLATFORM, describe, fails, script, startStudio, succeeds } from "../releases/studio.js";
import { ok } from "../support/http.js";
import { built, scratch } from "../support/places.js";
import { MINUTE, START, idOf } from "../support/server.js";
import { FIXTURES, releases } from "./releases.js";

const TODAY = built("");
const GAME = `${FIXTURES}/game.c`;

const output = (program, ...words) => execFileSync(program, words, { encoding: "utf8", env: { ...process.env, PKG_CONFIG_PATH: TODAY } }).trim();

/** Today's library is built with the sanitizers, so a program that loads it needs them too. */
function compile(source, ...words) {
    const program = `${scratch()}/program`;
    output("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", source, ...words, "-o", program);
    return program;
}

/** A header's functions, the members of its structs, and its constants. */
function declarationsOf(folder) {
    const text = readFileSync(`${folder}/muster.h`, "utf8").replace(/\/\*[^]*?\*\//g, "");
    const members = (body) => body.split(";").slice(0, -1).map((line) => (line.match(/\(\*(\w+)\)/) ?? line.match(/(\w+)(\[\w+\])?$/))[1]);
    const prototypes = text.match(/^\w[^;{}]*\bmuster_\w+\([^;]*;/gm);
    return {
        prototypes,
        functions: prototypes.map((prototype) => prototype.match(/muster_\w+(?=\()/)[0]),
        structs: [...text.matchAll(/^(struct \w+) \{([^}]*)\}/gm)].map(([, type, body]) => [type, members(body)]),
        constants: [...new Set(text.match(/\bMUSTER_[A-Z_]+/g))],
    };
}

async function assertPlays(t, program) {
    const studio = await startStudio(t, { at: START, settings: { "peers.port": 50000 } });
    const { server } = studio;
    await studio.publish("1.4.1", {}, { track: "beta", critical: true });
    await ok(server.register(1, { channel: "pvp", from: "10.0.0.1" }));
    const mirror = await startMirror(t, server);
    const reported = new Promise((resolve) => (mirror.tamper = (path) => void (path === "/api/v1/reports" && resolve())));

    const game = spawn(program, [mirror.url, PLATFORM], { env: { ...process.env, LD_LIBRARY_PATH: TODAY }, stdio: ["pipe", "pipe", "inherit"] });
    t.after(() => game.kill("SIGKILL"));
    const [ended, printed] = [once(game, "close"), game.stdout.toArray()];
    await Promise.race([reported, ended]);
    assert.deepEqual(await server.totals("channel=pvp&version=1.4"), { Fern: 180 });
    game.stdin.end();
    assert.deepEqual(await ended, [0, null]);
    assert.deepEqual((await printed).join("").trimEnd().split("\n"), [
        "open without a version: refused with a reason",
        "lease: 127.0.0.1 with a handle, 2 peers, 1 contact at 10.0.0.1 port 50000",
        `update: 1.4.1, critical 1, notes "", ${server.url}/updates/targets/releases/1.4.1/${PLATFORM}/manifest.json`,
        "error: register rule_failed with a reason and a wait",
        'written: {OBJ|PROP|3756|"X"|1.5|True}',
        "too long: refused",
        "tag: OBJ PROP, integer 3756, string X, number 1.5, boolean 1",
        "finished 1, error none",
        "unfinished: finished 0, error at 7",
    ]);

    const { id, location } = JSON.parse(mirror.seen.find(({ url }) => url === "/api/v1/peers").body);
    assert.deepEqual([id, location], ["6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90", { lat: 35.7, lon: 139.7 }]);
    assert.ok(mirror.seen.some(({ url }) => url.includes(`install=${idOf(1)}`)));

    // The game has left, so its report shows in the history's counters alone.
    assert.deepEqual([await server.count(), await server.totals()], [1, {}]);
    await server.advance(6 * MINUTE);
    const { series } = await ok(server.get("/api/v1/population/history?species=Fern&channel=pvp&version=1.4"));
    assert.equal(series[0].points.at(-1).counters.births, 7);
}

for (const release of releases()) {
    const { name, needsHistory } = release;
    const include = `${release.unpack()}/include`;
    const declared = declarationsOf(include);

    test(`launcher_of_${name}_installs_updates_and_follows_new_keys_from_todays_server`, needsHistory, async (t) => {
        const studio = await startStudio(t, { at: START });
        const files = (version) => ({ game: script(`echo ${version}`), "lib/a.1": version, "lib/a": { link: "a.1" }, saves: null });
        await studio.publish("1.0", files("1.0"));
        const player = await studio.player({ program: `${release.client()}/muster-launcher` });
        assert.equal(await player.plays(), "1.0");

        await succeeds(studio.keysCommand("rotate"));
        await studio.publish("1.1", files("1.1"));
        await succeeds(player.update());
        assert.equal(await player.plays(), "1.1");
        writeFileSync(`${player.folder}/current/lib/a`, "damaged");
        await succeeds(player.launcher("verify"));
        assert.deepEqual(describe(`${player.folder}/current/`), describe(`${(await studio.player()).folder}/current/`));

        const stranger = await startStudio(t, { at: START });
        await stranger.publish("9.0");
        player.set(`server = ${stranger.server.url}`);
        await fails(player.update(), /wrong signature/);
    });

    test(`launcher_of_${name}_updates_its_own_install_from_its_data_on_todays_server`, needsHistory, async (t) => {
        const { studio, player: { folder, env } } = await release.startStudio(t);
        const player = new Player({ folder, env, program: `${release.client()}/muster-launcher` });
        await studio.publish("2.0");
        await succeeds(player.update());
        assert.equal(await player.plays(), "2.0");
    });

    test(`game_with_the_header_of_${name}_runs_on_todays_static_library`, (t) =>
        assertPlays(t, compile(GAME, `-I${include}`, `${TODAY}/libmuster.a`, "-lcurl", "-ljansson", "-lsodium", "-lm")));

    test(`game_with_the_header_of_${name}_calls_each_function_of_todays_shared_library`, async (t) => {
        const game = compile(GAME, `-I${include}`, ...output("pkg-config", "--cflags", "--libs", "muster").split(" "));
        const called = output("nm", "--dynamic", "--undefined-only", game).match(/muster_\w+/g);
        assert.deepEqual(called.sort(), [...declared.functions].sort());
        await assertPlays(t, game);
    });

    test(`game_linked_with_the_library_of_${name}_runs_on_todays`, needsHistory, (t) =>
        assertPlays(t, compile(GAME, `-I${include}`, `-L${release.client()}`, "-lmuster")));

    test(`functions_struct_layouts_and_constants_of_${name}_are_kept`, () => {
        const exported = output("nm", "--dynamic", "--defined-only", `${TODAY}/libmuster.so.0`).match(/muster_\w+/g);
        assert.deepEqual(declared.functions.filter((each) => !exported.includes(each)), []);

        const figures = declared.structs.flatMap(([type, members]) => [
            `sizeof(${type})`,
            ...members.flatMap((member) => [`offsetof(${type}, ${member})`, `sizeof(((${type} *)0)->${member})`]),
        ]);
        const prints = [...figures, ...declared.constants].map((figure) => `printf("${figure} = %ld\\n", (long)${figure});`);
        assert.ok(prints.length > 80);
        // The compiler refuses a released prototype that conflicts with the header's.
        const source = `${scratch()}/layout.c`;
        writeFileSync(source, ["#include <muster.h>", "#include <stdio.h>", ...declared.prototypes, "int main(void) {", ...prints, "}"].join("\n"));
        const layoutWith = (folder) => output(compile(source, `-I${folder}`)).split("\n");
        assert.deepEqual(layoutWith(`${TODAY}/include`), layoutWith(include));
    });
}
