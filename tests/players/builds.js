// What the players' builds of both systems must do.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { PLAYER } from "../releases/game.js";
import { Player, succeeds } from "../releases/studio.js";
import { ROOT } from "../support/places.js";
import { runProgram } from "../support/server.js";

export const BUILD = `${ROOT}/build/players/${PLAYER}`;
export const output = (program, ...words) => execFileSync(program, words, { encoding: "utf8", maxBuffer: 1 << 26 });
export const declared = () => [...new Set(readFileSync(`${BUILD}/muster.h`, "utf8").match(/muster_\w+(?=\()/g))].sort();

/** NOTICES.txt has the licence of each of these, and the launcher prints the same. */
export async function assertNotices(libraries) {
    const text = readFileSync(`${BUILD}/NOTICES.txt`, "utf8");
    const sections = text.split(/^-{40}\n\n/m);
    for (const name of ["Muster", ...libraries]) assert.match(sections.find((each) => each.slice(0, 150).includes(name)) ?? "", /copyright/i, name);
    const { program, firstWords } = new Player();
    assert.equal(await succeeds(runProgram(program, [...firstWords, "notices"])), text);
}

/** An `intercept` for a front, and a promise that resolves once a report has been answered. */
export function watchForReport() {
    const watch = {};
    watch.reported = new Promise((resolve) => {
        watch.intercept = (request, response) => void (request.url === "/api/v1/reports" && response.on("finish", resolve));
    });
    return watch;
}
