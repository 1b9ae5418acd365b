// A server with keys, its admin's commands, and players' installs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { clockAt } from "../support/clock.js";
import { ok } from "../support/http.js";
import { built, scratch } from "../support/places.js";
import { runProgram, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { ENTRY, PLAYER, WINE, WINE_PROGRAM, game, script } from "./game.js";

export const PLATFORM = "test-x64";
export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
export { script };

/** Files from `{ path: content }`. `{ link }` is a link, null a folder, and a script is executable. */
export function makeFolder(files) {
    const folder = scratch();
    for (const [path, content] of Object.entries(files)) {
        const whole = `${folder}/${path}`;
        mkdirSync(content === null ? whole : dirname(whole), { recursive: true });
        if (typeof content?.link === "string") symlinkSync(content.link, whole);
        else if (content !== null) writeFileSync(whole, content, { mode: content.startsWith?.("#!") ? 0o755 : 0o644 });
    }
    return folder;
}

/** All that a folder holds, for comparing. */
export function describe(folder) {
    return Object.fromEntries(
        readdirSync(folder).map((name) => {
            const path = `${folder}/${name}`;
            const status = lstatSync(path);
            if (status.isSymbolicLink()) return [name, `-> ${readlinkSync(path)}`];
            return [name, status.isDirectory() ? describe(path) : `${sha256(readFileSync(path))} ${status.mode & 0o100}`];
        }),
    );
}

export async function succeeds(pending) {
    const result = await pending;
    assert.equal(result.status, 0, result.stderr);
    return result.stdout;
}

export async function fails(pending, reason) {
    const result = await pending;
    assert.ok(result.status > 0, `exit ${result.status} ${result.signal}: ${result.stdout}`);
    assert.match(result.stderr, reason);
}

const flags = (options) =>
    Object.entries(options).flatMap(([name, value]) => (value === true ? [`--${name}`] : [`--${name}`, String(value)]));

/** On Windows, a name outside any one code page, in a path of over 260 characters. */
export const newInstallFolder = () => (WINE ? `${scratch()}/Zoë 王/${"a long name for a folder/".repeat(11)}my game` : `${scratch()}/my game`);

export const launcherProgram = (release) =>
    PLAYER ? built(`players/${PLAYER}/muster-launcher${WINE ? ".exe" : ""}`, { release: true }) : built("muster-launcher", { release });

export class Player {
    constructor({ folder = newInstallFolder(), release, program = launcherProgram(release), env } = {}) {
        this.folder = folder;
        [this.program, ...this.firstWords] = program.endsWith(".exe") ? [WINE_PROGRAM, program] : [program];
        this.env = env;
    }

    words = (command, options = {}) => [...this.firstWords, command, "--dir", this.folder, ...flags(options)];
    launcher = (command, options) => runProgram(this.program, this.words(command, options), { env: this.env });
    install = (server, root, options) => this.launcher("install", { server, root, platform: PLATFORM, ...options });
    update = () => this.launcher("update");
    run = (...args) => runProgram(this.program, [...this.words("run"), "--", ...args], { env: this.env });
    plays = async () => (await succeeds(this.run())).trim();
    versions = () => readdirSync(`${this.folder}/versions`).sort();
    /** The folder of the version that starts next. */
    current = () => `${this.folder}/versions/${readFileSync(`${this.folder}/launch.conf`, "utf8").match(/version = (.*)/)[1]}`;

    /** Starts the game and leaves it running. `line` and `message` give the next line of its output and of its errors. */
    start(t) {
        const child = spawn(this.program, this.words("run"), { env: { ...process.env, ...this.env } });
        const [out, errors] = [child.stdout, child.stderr].map((stream) => createInterface(stream)[Symbol.asyncIterator]());
        const ended = once(child, "close");
        t.after(() => child.stdin.end());
        const line = async () => (await out.next()).value;
        const quit = () => (child.stdin.end(), ended);
        return { child, ended, quit, line, message: async () => (await errors.next()).value, ask: () => (child.stdin.write("\n"), line()) };
    }

    /** Appends a line to the settings, where it overrides an earlier one. */
    set = (line) => writeFileSync(`${this.folder}/launcher.conf`, `${line}\n`, { flag: "a" });
}

export class Studio {
    /** `clock` is from clockAt(), and holds for its commands and its players' launchers. */
    constructor({ server, token, program = built("muster"), keys = `${scratch()}/keys`, clock }) {
        Object.assign(this, { server, token, program, keys, clock, root: `${keys}/root.json` });
    }

    words = (words, options) => [...words, ...flags({ server: this.server.url, ...options })];
    admin = (words, { env, ...options } = {}) =>
        runProgram(this.program, this.words(words, options), { env: { MUSTER_TOKEN: this.token, ...this.clock, ...env } });
    keysCommand = (command, options) => this.admin(["keys", command], { keys: this.keys, ...options });
    release = (command, options) => this.admin(["release", command], options);

    publishing = (version, options) => ({ version, platform: PLATFORM, entry: ENTRY, keys: this.keys, ...options });
    publishFolder = (version, folder, options) => this.admin(["release", "publish", folder], this.publishing(version, options));
    /** The game prints its version, unless `files` has another. */
    tryPublish = (version, files, options) => this.publishFolder(version, makeFolder({ ...game(`say ${version}`), ...files }), options);
    publish = (...args) => succeeds(this.tryPublish(...args));

    check = (version, query = "") => ok(this.server.get(`/api/v1/updates?version=${version}&platform=${PLATFORM}&${query}`));
    list = async () => (await ok(this.server.get("/api/v1/releases"))).releases;

    async player({ server = this.server.url, folder, program, ...options } = {}) {
        const player = new Player({ folder, program, env: this.clock });
        await succeeds(player.install(server, this.root, options));
        return player;
    }
}

/**
 * Takes startServer's options, and `init: false` for a server without keys. Signatures expire, so
 * the server, the commands and the launchers start at one time: `at`, or else the present.
 */
export async function startStudio(t, { init = true, at, ...options } = {}) {
    const server = await startServer(t, { at: at ?? Date.now(), ...options });
    const token = await createToken(server, "publisher");
    const studio = new Studio({ server, token, program: built("muster", options), clock: at && clockAt(at) });
    if (init) await succeeds(studio.keysCommand("init"));
    return studio;
}
