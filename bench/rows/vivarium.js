// Vivarium with its sample species: the page, a tick, memory, and the ecosystem's balance.
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";
import { executablePath } from "../../tests/support/chromium.js";
import { budgetColumns, compare, formatNumber } from "../figures.js";
import { LOAD_CORE, newFolder, Program, ROOT, SERVER_CORE } from "../processes.js";

/** @typedef {import("./budgets.js").Row} Row */

const VIVARIUM = `${ROOT}build/vivarium`;
const SAMPLES = readdirSync(`${ROOT}vivarium/samples`).map((name) => `${ROOT}vivarium/samples/${name}`);
const CREATURES = 500;
const TICKS = 5000;

/** Starts a world, and runs it fast until it has enough creatures. */
async function startFullWorld() {
    const program = new Program(SERVER_CORE, VIVARIUM, ["--data", newFolder(), "--listen", "127.0.0.1:0", "--speed", 200]);
    const url = `http://127.0.0.1:${await program.port()}`;
    for (let state; !(state?.creatures.length >= CREATURES + 20); await pause(100)) state = await (await fetch(`${url}/api/state`)).json();
    await fetch(`${url}/api/speed`, { method: "POST", headers: { "Content-Type": "application/json" }, body: '{"speed": 5}' });
    return { program, url };
}

/** @param {number} seconds */
const countFrames = (seconds) =>
    new Promise((resolve) => {
        const end = performance.now() + seconds * 1000;
        const count = (frames = 0) => (performance.now() < end ? globalThis.requestAnimationFrame(() => count(frames + 1)) : resolve(frames / seconds));
        count();
    });

/** @type {Row} */
export async function watching({ seconds, rounds }) {
    const { program, url } = await startFullWorld();
    const { pid } = program.child;
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    const rates = [];
    try {
        const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
        await page.goto(url);
        await page.getByRole("button", { name: "Clover" }).waitFor();
        for (let round = 0; round < rounds; round++) rates.push(Number(await page.evaluate(countFrames, seconds)));
    } finally {
        await browser.close();
    }
    const processes = [pid, ...readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ")];
    const kilobytes = processes.reduce((/** @type {number} */ sum, id) => sum + Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]), 0);
    return [
        [`Frames a second with over ${CREATURES} creatures in view`, "", "", ...budgetColumns(rates, "/s", { min: 20, aim: 60 })],
        ["Resident memory of that game and its workers", "", "", ...budgetColumns([(kilobytes * 1024) / 1e6], " MB", { max: 100, aim: 40 })],
    ];
}

/** @type {Row} */
export async function tick({ rounds }) {
    const words = ["try", ...SAMPLES, "--ticks", TICKS, "--json"];
    const worlds = new Set();
    let turns = 0;
    const luaAlone = async () => {
        const folder = newFolder();
        copyFileSync(VIVARIUM, `${folder}/vivarium`);
        copyFileSync(`${ROOT}build/bench/vivarium/timed_worker`, `${folder}/vivarium-worker`);
        worlds.add(String(await new Program(SERVER_CORE, `${folder}/vivarium`, words).output()));
        const counts = readdirSync(folder).filter((name) => name.includes(".")).map((name) => readFileSync(`${folder}/${name}`, "utf8").split(" ").map(Number));
        turns = counts.reduce((sum, [, each = 0]) => sum + each, 0);
        return (counts.reduce((sum, [nanoseconds]) => sum + nanoseconds, 0) / 1000 / turns) * CREATURES;
    };
    const whole = async () => {
        const program = new Program(SERVER_CORE, "/usr/bin/time", ["-f", "%U %S", VIVARIUM, ...words]);
        worlds.add(String(await program.output()));
        const [user, system] = (program.log.trim().split("\n").at(-1) ?? "").split(" ").map(Number);
        return (((user + system) * 1e6) / turns) * CREATURES;
    };
    await luaAlone();
    const line = await compare({ work: `CPU for a tick of ${CREATURES} creatures, beside their Lua alone`, unit: " µs", rounds, budget: { max: 3, aim: 1.5 } }, whole, luaAlone);
    if (worlds.size !== 1) throw new Error("the two sides ran different worlds");
    return [line];
}

/** @type {Row} */
export async function balance() {
    const [seeds, ticks] = [Array.from({ length: 20 }, (_, i) => i + 1), 20_000];
    let whole = 0;
    const runOn = async (/** @type {string} */ core) => {
        for (let seed; (seed = seeds.pop()); ) {
            /** @type {{ species: { kind: string, population: number }[] }} */
            const { species } = JSON.parse(String(await new Program(core, VIVARIUM, ["try", ...SAMPLES, "--ticks", ticks, "--seed", seed, "--json"]).output()));
            if (new Set(species.filter(({ population }) => population).map(({ kind }) => kind)).size === 3) whole++;
        }
    };
    await Promise.all([SERVER_CORE, LOAD_CORE].map(runOn));
    return [[`Seeds, of 20, in which all three kinds live after ${formatNumber(ticks)} ticks`, "", "", ...budgetColumns([whole], "", { min: 16, aim: 20 })]];
}
