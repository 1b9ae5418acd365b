// What publishing, installing and updating cost, with the data of two real games from Debian.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { newGame, startPublisher } from "../admin.js";
import { budgetColumns, compare, formatBytes } from "../figures.js";
import { LOAD_CORE, newFolder, Program, ROOT } from "../processes.js";
import { startRelay } from "../relay.js";
import { startFileServer, startMuster } from "../servers.js";

/** @typedef {import("../figures.js").Options} Options */

const GAMES = { Neverball: "/usr/share/games/neverball", OpenArena: "/usr/share/games/openarena" };
const PAK = `${GAMES.OpenArena}/baseoa/pak4-textures.pk3`;
/** It has no launcher for players, so publishing uploads no starter. */
const PLATFORM = "bench";
const SMALL_FILES = 10_000;

/** @type {(program: string, ...args: string[]) => Promise<Buffer>} */
const run = (program, ...args) => new Program(LOAD_CORE, program, args).output();
/** @type {(...args: string[]) => Promise<Buffer>} */
const launcher = (...args) => run(`${ROOT}build/muster-launcher`, ...args);

/** Publishes the folder as 1.0 on a new server. @param {string} game */
async function startWith(game) {
    const server = await startMuster();
    const publisher = await startPublisher(server, PLATFORM);
    await publisher.publish(game, "1.0");
    /** Returns the install's folder. @param {string} url */
    const install = async (url) => {
        const folder = newFolder();
        await launcher("install", "--dir", folder, "--server", url, "--root", publisher.root, "--platform", PLATFORM);
        return folder;
    };
    /** Fails unless the install equals the game. @param {string} folder */
    const check = (folder) => run("diff", "--recursive", "--brief", game, `${folder}/current/`);
    return { server, publish: publisher.publish, install, check };
}

/** @param {string} work @param {number} ours @param {number} theirs @param {import("../figures.js").Budget} budget */
const bytesLine = (work, ours, theirs, budget, unit = "×") =>
    [work, formatBytes(ours), formatBytes(theirs), ...budgetColumns([(ours / theirs) * (unit === "%" ? 100 : 1)], unit, budget)];

/** Replaces `removed` bytes by `text` at each of `count` evenly spaced places. @param {number} count @param {number} removed @param {string} text */
const edit = (count, removed, text) => (/** @type {Buffer} */ bytes) => {
    const step = Math.ceil(bytes.length / (count + 1));
    const parts = Array.from({ length: count }, (_, i) => [Buffer.from(text), bytes.subarray((i + 1) * step + removed, (i + 2) * step)]);
    return Buffer.concat([bytes.subarray(0, step), ...parts.flat()]);
};

const EDITS = {
    "8 bytes changed": edit(1, 8, "changed!"),
    "1 kB inserted": edit(1, 0, "inserted, ".repeat(100)),
    "8 bytes changed at each of 20 places": edit(20, 8, "changed!"),
};

/** Returns the bytes that zsync downloads to get from one content to the other. @param {Buffer} before @param {Buffer} after */
async function zsyncBytes(before, after) {
    const [served, local] = [newFolder(), newFolder()];
    writeFileSync(`${served}/pak`, after);
    writeFileSync(`${local}/old`, before);
    await run("zsyncmake", "-u", "pak", "-o", `${served}/pak.zsync`, `${served}/pak`);
    const relay = await startRelay(await startFileServer(served));
    const { down } = await relay.count(() => run("zsync", "-q", "-i", `${local}/old`, "-o", `${local}/new`, `${relay.url}/pak.zsync`));
    await run("cmp", `${served}/pak`, `${local}/new`);
    return down;
}

/** Each edit is a release, on top of the one before. */
export async function delta() {
    const game = newGame();
    let before = readFileSync(PAK);
    writeFileSync(`${game}/pak`, before);
    const { server, publish, install, check } = await startWith(game);
    const relay = await startRelay(server);
    const folder = await install(relay.url);
    const lines = [];
    for (const [i, [what, change]] of Object.entries(EDITS).entries()) {
        const after = change(before);
        writeFileSync(`${game}/pak`, after);
        const { up } = await relay.count(() => publish(game, `1.${i + 1}`, relay.url));
        const { down } = await relay.count(() => launcher("update", "--dir", folder));
        await check(folder);
        lines.push(
            bytesLine(`Bytes down for ${what} in a pak of ${formatBytes(after.length)}, beside zsync`, down, await zsyncBytes(before, after), { max: 1, aim: 0.5 }),
            bytesLine("Bytes up for the same, beside the pak", up, after.length, { max: 1, aim: 0.3 }, "%"),
        );
        before = after;
    }
    return lines;
}

export async function firstInstall() {
    const lines = [];
    for (const [name, data] of Object.entries(GAMES)) {
        const game = newGame();
        // Neverball's fonts are links into other packages.
        cpSync(data, game, { recursive: true, filter: (path) => !path.endsWith("/ttf") });
        const { server, install, check } = await startWith(game);
        const relay = await startRelay(server);
        const { down } = await relay.count(async () => check(await install(relay.url)));
        const archive = await run("bash", "-o", "pipefail", "-c", 'tar -c --sort=name -C "$0" . | zstd -3 | wc -c', game);
        lines.push(bytesLine(`Bytes for a first install of ${name}, beside tar with zstd -3`, down, Number(String(archive)), { max: 1.15, aim: 1 }));
    }
    return lines;
}

/** The files are slices of a pak, of 1 to 8 kB. They hardly compress, so both sides move the same bytes. @param {Options} options */
export async function smallFiles({ rounds }) {
    const [game, served, pak] = [newGame(), newFolder(), readFileSync(PAK)];
    let offset = 0;
    for (let n = 0; n < SMALL_FILES; n++) {
        mkdirSync(`${game}/region-${n % 100}`, { recursive: true });
        writeFileSync(`${game}/region-${n % 100}/texture-${n}.bin`, pak.subarray(offset, (offset += 1000 + ((n * 7919) % 7000))));
    }
    writeFileSync(`${served}/all`, pak.subarray(0, offset));
    const { server, install, check } = await startWith(game);
    const line = { roundTrip: 50, bitsPerSecond: 100e6 };
    const [ours, theirs] = [await startRelay(server, line), await startRelay(await startFileServer(served), line)];
    let installed = "";
    const secondsOf = (/** @type {() => Promise<unknown>} */ work) => async () => {
        execFileSync("sync", ["--file-system", game]);
        const began = performance.now();
        await work();
        return (performance.now() - began) / 1000;
    };
    const work = `Time to install 10,000 files of ${formatBytes(offset)} in all, at 50 ms and 100 Mbit/s, beside one download`;
    const result = await compare(
        { work, unit: " s", rounds, budget: { max: 2, aim: 1.2 } },
        secondsOf(async () => (installed = await install(ours.url))),
        secondsOf(() => run("curl", "--silent", "--fail", "--noproxy", "*", "--output", `${newFolder()}/all`, `${theirs.url}/all`)),
    );
    await check(installed);
    return [result];
}
