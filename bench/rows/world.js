// The world: a large map beside a small one, dragging it in a browser, and many players who walk.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { executablePath } from "../../tests/support/chromium.js";
import { callerAs, createToken } from "../admin.js";
import { budgetColumns, compare, formatNumber } from "../figures.js";
import { flood } from "../load.js";
import { LOAD_CORE, newFolder, Program, ROOT } from "../processes.js";
import { pages } from "../requests.js";
import { startMuster } from "../servers.js";

/** @typedef {import("./budgets.js").Row} Row */
/** @typedef {Awaited<ReturnType<typeof startWithMap>>} World */

const SETTINGS = { "world.live": "yes", "world.listen": "127.0.0.1:0", "world.ticket_time": "10m", "world.max_players": "0" };
const FEW = 10_000;
const BATCH = 50_000;
const SCREEN = { width: 40, height: 25 };
const GROUP = 21; // as in walkers.c
const GROUP_SPACING = 24;
const CROWDS = [1008, 2016, 3003, 4011, 5019];
const MAX_DELAY = 100; // milliseconds
const TERRAINS = [["Grass", "#7fb069"], ["Path", "#d9c08c"], ["Floor", "#b98a56"], ["Moss", "#5f9552"]];

/** A square of that many places. @param {number} places */
async function startWithMap(places) {
    const [server, side] = [await startMuster(newFolder(), SETTINGS), Math.round(Math.sqrt(places))];
    const game = callerAs(server, "game");
    await game("POST", "/world/edits", { edits: TERRAINS.map(([name, color]) => ({ op: "put", kind: "template", name, properties: { color, walkable: true } })) });
    for (let first = 0; first < side * side; first += BATCH) {
        const edits = Array.from({ length: Math.min(BATCH, side * side - first) }, (_, i) => {
            const [x, y] = [(first + i) % side, Math.floor((first + i) / side)];
            const [name] = TERRAINS[(x * 7 + y * y) % 11 % TERRAINS.length];
            return { op: "put", kind: "place", id: `place_${x}_${y}_0`, name, template: name, properties: { x, y, z: 0 } };
        });
        await game("POST", "/world/edits", { edits });
    }
    return { ...server, side, game };
}

/** Of the server and its area server, which share a core. @param {World} world */
function cpuSeconds({ program }) {
    const { pid } = program.child;
    const children = program.threadIds().flatMap((id) => readFileSync(`/proc/${pid}/task/${id}/children`, "utf8").split(" ").filter(Boolean));
    return children.reduce((sum, id) => sum + parseInt(readFileSync(`/proc/${id}/schedstat`, "utf8")) / 1e9, program.cpuSeconds());
}

/** Groups of players, spread evenly over the map, walk at that rate. @param {World} world @param {number} players @param {number} rate @param {number} seconds */
async function walk(world, players, rate, seconds) {
    const columns = Math.ceil(Math.sqrt(players / GROUP));
    const spacing = Math.floor(world.side / columns);
    if (spacing < GROUP_SPACING) throw new Error(`the map is too small for ${players} players`);
    const edits = Array.from({ length: players }, (_, i) => {
        const [group, member] = [Math.floor(i / GROUP), i % GROUP];
        const properties = { x: 8 + (group % columns) * spacing + (member % 3), y: 8 + Math.floor(group / columns) * spacing + Math.floor(member / 3), z: 0 };
        return { op: "put", kind: "character", id: String(i + 1), name: `Walker ${i + 1}`, properties };
    });
    await world.game("POST", "/world/edits", { edits });
    const issued = [];
    for (let first = 0; first < players; first += GROUP)
        issued.push(...(await Promise.all(edits.slice(first, first + GROUP).map(({ id }) => world.game("POST", "/world/tickets", { character: id })))));
    const file = `${newFolder()}/tickets`;
    writeFileSync(file, issued.map(({ ticket }) => `${ticket}\n`).join(""));
    const walkers = new Program(LOAD_CORE, `${ROOT}build/bench/walkers`, [issued[0].port, seconds, rate, file]);
    const cpuAtNextLine = () => Promise.race([once(walkers.child.stdout, "data"), walkers.output()]).then(() => cpuSeconds(world));
    const cpu = -(await cpuAtNextLine()) + (await cpuAtNextLine());
    const [median, slowest] = String(await walkers.output()).split(/\s/).slice(1).map((microseconds) => Number(microseconds) / 1000);
    // The next walk places the characters anew, which must not come before their logouts.
    while ((await world.game("GET", `/characters/${players}`)).properties.online || (await world.game("GET", "/characters/1")).properties.online);
    return { median, slowest, share: cpu / seconds, microseconds: (cpu * 1e6) / (players * rate * seconds) };
}

/** Runs in the page: counts the times that the map is drawn. */
async function countDraws() {
    const path = "/static/map/tile_map.js";
    const { prototype } = (await import(path)).TileMap;
    const { draw } = prototype;
    Object.assign(globalThis, { draws: 0 });
    prototype.draw = function () {
        Reflect.set(globalThis, "draws", Reflect.get(globalThis, "draws") + 1);
        return draw.call(this);
    };
}

/** Drags to ever new parts of the map, by 20 pixels a step. @param {import("playwright-core").Page} page @param {number} seconds */
async function dragFor(page, seconds) {
    const [before, began] = [Number(await page.evaluate("draws")), performance.now()];
    while (performance.now() - began < seconds * 1000) {
        await page.mouse.move(900, 600);
        await page.mouse.down({ button: "middle" });
        await page.mouse.move(340, 400, { steps: 30 });
        await page.mouse.up({ button: "middle" });
    }
    return ((Number(await page.evaluate("draws")) - before) * 1000) / (performance.now() - began);
}

/** @param {World} world @param {import("../figures.js").Options} options */
async function dragging(world, { seconds, rounds }) {
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    const url = `http://127.0.0.1:${world.port}`;
    const lines = [];
    try {
        const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
        await page.request.post(`${url}/admin`, { form: { token: createToken(world, "builder") } });
        for (const [zoom, key] of [["as it opens", "Shift"], ["zoomed out to 16,000 cells", "-"]]) {
            const rates = [];
            for (let round = 0; round < rounds; round++) {
                await page.goto(`${url}/admin/world?x=80&y=60&z=0`);
                for (let i = 0; i < 8; i++) await page.press("#map", key);
                await page.locator("#state", { hasText: "Saved" }).waitFor();
                await page.evaluate(countDraws);
                rates.push(await dragFor(page, Math.min(seconds, 3)));
            }
            lines.push([`Frames a second while dragging that map in the builder, ${zoom}`, "", "", ...budgetColumns(rates, "/s", { min: 30, aim: 60 })]);
        }
    } finally {
        await browser.close();
    }
    return lines;
}

/** @type {Row} */
export async function map(options) {
    const { seconds, rounds, million } = options;
    const [large, small] = [await startWithMap(million), await startWithMap(FEW)];
    const screenOf = (/** @type {World} */ world) => async () => {
        const paths = Array.from({ length: 500 }, (_, i) => `/api/v1/world/map?x=${(i * 7919) % (world.side - SCREEN.width)}&y=${(i * 104_729) % (world.side - SCREEN.height)}&width=${SCREEN.width}&height=${SCREEN.height}`);
        return (await flood(world, pages(paths, "positions_private"), { seconds, peers: paths.length, clients: 4 })).microseconds;
    };
    const moveOf = (/** @type {World} */ world) => async () => (await walk(world, 16 * GROUP, 8, seconds)).microseconds;
    const row = (/** @type {string} */ what) => ({ work: `CPU for ${what} among ${formatNumber(million)} places, beside ${formatNumber(FEW)}`, unit: " µs", rounds, budget: { max: 1.5, aim: 1.1 } });
    return [await compare(row("a screen of the map"), screenOf(large), screenOf(small)), await compare(row("a move"), moveOf(large), moveOf(small)), ...(await dragging(large, options))];
}

/** @type {Row} */
export async function players({ seconds }) {
    const world = await startWithMap((GROUP_SPACING * Math.ceil(Math.sqrt(Math.max(...CROWDS) / GROUP))) ** 2);
    const lines = [];
    let most = 0;
    for (const count of CROWDS) {
        const { median, slowest, share } = await walk(world, count, 2, Math.max(seconds, 8));
        lines.push([`A move to 20 neighbours among ${count} players: 50th and 99th percentile, share of the core`, `${formatNumber(median)} and ${formatNumber(slowest)} ms, ${Math.round(share * 100)}%`, "", "", "", "", ""]);
        if (slowest >= MAX_DELAY) break;
        most = count;
    }
    return [...lines, [`Players who move twice a second, with the 99th percentile under ${MAX_DELAY} ms`, "", "", ...budgetColumns([most], "", { min: 1000, aim: 5000 })]];
}
