// The launcher is killed in the middle of updates: 20 times, and 100 times in `make soak`.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { SOAK } from "../support/places.js";
import { seeded } from "../support/random.js";
import { spliced } from "./chunks.js";
import { ENTRY, WINE, game } from "./game.js";
import { Player, describe, makeFolder, startStudio, succeeds } from "./studio.js";

/** On Windows a copy stands in for the link, and Wine makes each .exe executable. */
function asInstalled(folder) {
    const files = describe(folder);
    return WINE ? { ...files, link: files.shared, [ENTRY]: files[ENTRY].replace(/ 0$/, " 64") } : files;
}

test("whole_version_starts_with_the_players_file_after_each_kill_of_an_update", async (t) => {
    const studio = await startStudio(t, { release: SOAK });
    const player = new Player({ release: SOAK });
    const shared = randomBytes(1_000_000);
    const folders = {};
    for (const version of ["1.0", "1.1", "1.2"]) {
        const files = Array.from({ length: 20 }, (_, n) => [`data/${n % 3}/${n}`, randomBytes(20_000)]);
        const folder = makeFolder({ ...game(`say ${version}`), shared, edited: spliced(shared, 1000, 0, version), link: { link: "shared" }, ...Object.fromEntries(files) });
        folders[version] = asInstalled(folder);
        await succeeds(studio.publishFolder(version, folder));
        if (version !== "1.2") await succeeds(version === "1.0" ? player.install(studio.server.url, studio.root) : player.update());
    }
    player.set("check_every = 0");
    writeFileSync(`${player.current()}/hero.sav`, "mine");
    const save = { "hero.sav": describe(player.current())["hero.sav"] };
    execFileSync("cp", ["-a", player.folder, `${player.folder}.before`]);
    const reset = () => (rmSync(player.folder, { recursive: true }), execFileSync("cp", ["-a", `${player.folder}.before`, player.folder]));

    // The window follows how long an update takes, so that kills fall all over it on any machine.
    const random = seeded(4);
    const started = { 1.1: 0, 1.2: 0 };
    const began = Date.now();
    await succeeds(player.update());
    let window = Date.now() - began;
    reset();
    for (let kills = 0; kills < (SOAK ? 100 : 20); ) {
        const child = spawn(player.program, player.words("update"), { stdio: "ignore" });
        const timer = setTimeout(() => child.kill("SIGKILL"), random() * window);
        const [status, signal] = await once(child, "close");
        clearTimeout(timer);
        window *= signal ? 1.04 : 0.8;
        if (signal) {
            const version = await player.plays();
            assert.deepEqual(describe(WINE ? player.current() : `${player.folder}/current`), { ...folders[version], ...save });
            started[version]++;
            if (++kills % 2) continue;
            await succeeds(player.update());
        } else {
            assert.equal(status, 0);
        }
        assert.deepEqual(describe(`${player.folder}/versions`), { 1.1: folders[1.1], 1.2: { ...folders[1.2], ...save } });
        reset();
    }
    t.diagnostic(`figure: after a kill, the old version started ${started[1.1]} times and the new one ${started[1.2]}`);
});
