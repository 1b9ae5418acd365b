// Search by a part of a name among very many characters, beside the same searches among few.
import { writeFileSync } from "node:fs";
import { seeded } from "../../tests/support/random.js";
import { callerAs } from "../admin.js";
import { compare, formatBytes, formatNumber } from "../figures.js";
import { flood } from "../load.js";
import { newFolder, Program, ROOT, SERVER_CORE } from "../processes.js";
import { pages } from "../requests.js";
import { startMuster } from "../servers.js";

const FEW = 10_000;
const QUERIES = 500;
const CHARACTERS_PER_REQUEST = 5000;

const STARTS = "r l n t s m d g k b th v h c f br gr w j z p dr sh y".split(" ");
const VOWELS = "a e i o u y ia ae é ö".split(" ");
const ENDS = ["", "", "n", "r", "l", "s", "d", "th", "m", "nd", "k", "x"];
const TITLES = ["Sir ", "Lady ", "Dark ", "Lord ", "D'"];

/** Returns different names of one to three words. As in a language, a few syllables are very common. @param {number} count */
function makeNames(count) {
    const random = seeded(14);
    const pick = (/** @type {string[]} */ list) => list[Math.floor(random() ** 2 * list.length)];
    const syllables = () => Array.from({ length: 2 + random.below(2) }, () => pick(STARTS) + pick(VOWELS)).join("") + pick(ENDS);
    const word = () => syllables().replace(/^./, (letter) => letter.toUpperCase());
    /** @type {Set<string>} */
    const names = new Set();
    while (names.size < count) names.add(`${random() < 0.15 ? pick(TITLES) : ""}${word()}${random() < 0.6 ? ` ${word()}` : ""}`);
    return [...names];
}

/** @param {string[]} names */
async function startWithNames(names) {
    // This cache is too small to hold anything, so every page is rendered.
    const server = await startMuster(newFolder(), { "portal.cache_size": "1" });
    const game = callerAs(server, "game");
    const tags = names.map((name, id) => `{OBJ|PLAYER|${id}|"${name}"}{OBJ|PROP|${id}|"level"|${1 + (id % 60)}}`);
    for (let at = 0; at < tags.length; at += CHARACTERS_PER_REQUEST) await game("POST", "/tags", tags.slice(at, at + CHARACTERS_PER_REQUEST).join(""));
    return server;
}

const lastWord = (/** @type {string} */ name) => name.split(" ").at(-1) ?? "";
const onPage = (/** @type {string} */ text) => `/armorial?q=${encodeURIComponent(text)}`;
const inApi = (/** @type {string} */ text) => `/api/v1/characters?limit=25&q=${encodeURIComponent(text)}`;

/** @type {Record<string, (name: string, index: number) => string>} */
const SEARCHES = {
    "one or two letters": (name, i) => onPage(name.slice(0, 1 + (i % 2))),
    "three letters within a word": (name) => onPage(lastWord(name).slice(1, 4)),
    "three letters within a word, in the API": (name) => inApi(lastWord(name).slice(1, 4)),
    "the last five letters": (name) => onPage(lastWord(name).slice(-5)),
    "a whole word": (name) => onPage(lastWord(name)),
    "three letters of each word": (name) => onPage(name.split(" ").map((word) => word.slice(0, 3)).join(" ")),
    "a whole name": (name) => onPage(name),
    "three letters, ranked by level": (name) => `${onPage(lastWord(name).slice(1, 4))}&sort=-level`,
};

/** @param {string[]} names */
async function indexMemory(names) {
    const file = `${newFolder()}/names`;
    writeFileSync(file, names.join("\n"));
    const output = await new Program(SERVER_CORE, `${ROOT}build/bench/name_index_memory`, [file]).output();
    const letters = names.reduce((sum, name) => sum + name.length, 0) / names.length;
    return String(output).split(" ").map(Number).map((bytes, i) => [
        `Memory of the search index for ${formatNumber(names.length)} names of ${formatNumber(letters)} letters, ${i ? "added one by one" : "after a start"}`,
        formatBytes(bytes), "", `${formatBytes(bytes / names.length)} a name`, "", "", "",
    ]);
}

/** @param {import("../figures.js").Options} options */
export async function search({ seconds, rounds, million }) {
    const names = makeNames(Math.max(million, FEW));
    const [small, large] = [await startWithNames(names.slice(0, FEW)), await startWithNames(names)];
    const lines = [];
    for (const [what, pathOf] of Object.entries(SEARCHES)) {
        // Both servers have these names, so every search finds something.
        const stream = pages(names.slice(0, QUERIES).map(pathOf), what.includes("API") ? "overrides" : "<tbody>");
        const cpuOf = (/** @type {import("../servers.js").Server} */ server) => async () =>
            (await flood(server, stream, { seconds, peers: QUERIES })).microseconds;
        const work = `CPU per search by ${what}, among ${formatNumber(names.length)} characters, beside ${formatNumber(FEW)}`;
        lines.push(await compare({ work, unit: " µs", rounds, budget: { max: 3, aim: 1.5 } }, cpuOf(large), cpuOf(small)));
    }
    return [...lines, ...await indexMemory(names)];
}
