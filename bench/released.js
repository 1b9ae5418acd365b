// The last release, built from git's history, for the rows that compare today's server with it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { newFolder, ROOT } from "./processes.js";
import { startProgram } from "./servers.js";

export const RELEASE = "9f11e2e";

/** Returns the path of the release's `muster`. It is built once, with its own optimised flags. */
export function releasedMuster() {
    const program = `${ROOT}build/bench/muster-${RELEASE}`;
    if (existsSync(program)) return program;
    console.error(`building ${RELEASE}`);
    const folder = mkdtempSync(`${program}.`);
    try {
        const archive = execFileSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: Infinity });
        execFileSync("tar", ["--extract", "--touch"], { cwd: folder, input: archive });
        // A later compiler may warn of more, and the commit cannot be changed.
        const words = ["-j2", "-f", "mk/build.mk", "WARNINGS=", "build/muster"];
        execFileSync("make", words, { cwd: folder, env: { ...process.env, MAKEFLAGS: "" }, stdio: "pipe" });
        renameSync(`${folder}/build/muster`, program);
    } finally {
        rmSync(folder, { recursive: true });
    }
    return program;
}

/**
 * Like startMuster(). The release cannot open a data folder that today's server has opened.
 * @param {Record<string, string>} settings @param {string[]} options
 */
export const startReleased = (data = newFolder(), settings = {}, options = []) =>
    startProgram(releasedMuster(), data, settings, options);
