// The released commits: their fixtures, and their programs built from git's history.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Player, Studio } from "../releases/studio.js";
import { clockAt } from "../support/clock.js";
import { ROOT, scratch } from "../support/places.js";
import { startServer } from "../support/server.js";

export const FIXTURES = join(ROOT, "tests/released");

function extract(commit, paths, folder) {
    const archive = execFileSync("git", ["archive", commit, ...paths], { cwd: ROOT, maxBuffer: Infinity });
    execFileSync("tar", ["--extract", "--touch"], { cwd: folder, input: archive });
}

/** Builds make targets from those paths of a commit, in `folder`, without optimising. */
export function buildCommit(commit, paths, targets, folder) {
    extract(commit, paths, folder);
    // A later compiler may warn of more, and the commit cannot be changed.
    const words = ["-j2", "-f", "mk/build.mk", "FLAGS.release=-O0", "WARNINGS=", ...targets];
    execFileSync("make", words, { cwd: folder, env: { ...process.env, MAKEFLAGS: "" }, stdio: "pipe" });
}

class Release {
    /** Has the members of its release.json, with `at` in milliseconds. */
    constructor(name) {
        this.name = name;
        const facts = JSON.parse(this.read("release.json"));
        Object.assign(this, facts, { at: Date.parse(facts.at) });
    }

    read = (file) => readFileSync(join(FIXTURES, this.name, file), "utf8");

    /** A new copy of data/, muster.backup, keys/, sealed-keys/, install/ and include/. */
    unpack() {
        const folder = scratch();
        execFileSync("tar", ["--extract", "--touch", "--no-same-owner", "--file", join(FIXTURES, this.name, "files.tar.gz")], { cwd: folder });
        return folder;
    }

    /** Today's server on a data folder, at the time when the fixtures were made. */
    startServer = (t, data, at = this.at) => startServer(t, { data, at, settings: this.settings });

    /** Today's programs on a copy of the data folder, the key folder and the install. */
    async startStudio(t, at = this.at) {
        const folder = this.unpack();
        const server = await this.startServer(t, `${folder}/data`, at);
        const studio = new Studio({ server, token: this.tokens.publisher, keys: `${folder}/keys`, clock: clockAt(at) });
        const player = new Player({ folder: `${folder}/install`, env: studio.clock });
        const settings = `${player.folder}/launcher.conf`;
        writeFileSync(settings, readFileSync(settings, "utf8").replace(/^server = .*/m, `server = ${server.url}`));
        return { studio, player };
    }

    /** A new folder with those paths of the release's source. */
    checkOut(paths) {
        const folder = scratch();
        extract(this.commit, paths, folder);
        return folder;
    }

    /** The options of a test that calls checkOut() or client(). */
    get needsHistory() {
        const { status } = spawnSync("git", ["cat-file", "-e", `${this.commit}^{commit}`], { cwd: ROOT });
        return { skip: status !== 0 && `the commit ${this.name} is not in this checkout's history` };
    }

    /** The folder with the release's own muster-launcher and libmuster.so. It is built once. */
    client() {
        const cache = join(ROOT, "build/released", this.name);
        if (!existsSync(cache)) {
            mkdirSync(join(ROOT, "build/released"), { recursive: true });
            const draft = mkdtempSync(`${cache}.`);
            try {
                buildCommit(this.commit, this.client_sources, ["build/muster-launcher", "build/libmuster.so"], draft);
                renameSync(`${draft}/build`, cache);
            } catch (error) {
                // Another test file may have finished the same build first.
                if (!existsSync(cache)) throw error;
            } finally {
                rmSync(draft, { recursive: true });
            }
        }
        return cache;
    }
}

export const releases = () =>
    readdirSync(FIXTURES)
        .filter((name) => existsSync(join(FIXTURES, name, "release.json")))
        .map((name) => new Release(name));
