// A player's computer, on which starters run. Under Wine all homes share one Windows user.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { WINE, WINE_PROGRAM, script } from "../releases/game.js";
import { PLATFORM, Player, launcherProgram, makeFolder, newInstallFolder, succeeds } from "../releases/studio.js";
import { scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";

export const LAUNCHER = launcherProgram();
export const SUFFIX = WINE ? ".exe" : "";

/** Unpacks a download as a player would, and returns the path of the program. */
export function unpackStarter(bytes, folder = scratch()) {
    if (WINE) writeFileSync(`${folder}/Meadow.exe`, bytes, { mode: 0o755 });
    else execFileSync("tar", ["-xzC", folder], { input: bytes });
    return `${folder}/${readdirSync(folder)[0]}`;
}

export const downloadStarter = async ({ server }, query = "") => unpackStarter((await server.get(`/downloads/${PLATFORM}${query}`)).bytes);

/** Stands in for zenity. It logs its arguments, and gives the answer in $ANSWER. */
const ZENITY = script('printf "%s\\n" "$@" >>"$HOME/zenity.log"\nif [ "$1" = --progress ]; then cat >>"$HOME/zenity.log"; fi\nexit ${ANSWER:-0}');

export class Home {
    /** With `folder: null`, starters choose where to install. */
    constructor({ folder = newInstallFolder() } = {}) {
        this.path = makeFolder({ "bin/zenity": ZENITY });
        this.folder = folder;
        this.env = { HOME: this.path, XDG_DATA_HOME: "", PATH: `${this.path}/bin:${process.env.PATH}`, MUSTER_INSTALL_FOLDER: folder ?? "" };
        this.launcher = `${folder}/muster-launcher${SUFFIX}`;
        this.player = new Player({ folder, program: this.launcher, env: this.env });
    }

    run = (program, args = [], env = {}) =>
        runProgram(WINE ? WINE_PROGRAM : program, WINE ? [program, ...args] : args, { env: { ...this.env, ...env } });
    /** Runs a program with no arguments, and returns the last line of its output. */
    plays = async (program) => (await succeeds(this.run(program))).trim().split("\n").at(-1);
    windows = () => (existsSync(`${this.path}/zenity.log`) ? readFileSync(`${this.path}/zenity.log`, "utf8") : "");

    menu() {
        const folder = `${this.path}/.local/share/applications`;
        return existsSync(folder) ? readdirSync(folder).map((name) => `${folder}/${name}`) : [];
    }

    /** Starts the only menu entry through GLib, as a desktop does, and returns what that prints. */
    async clickMenu() {
        assert.equal(this.menu().length, 1);
        return succeeds(this.run("gio", ["launch", this.menu()[0]], { MUSTER_INSTALL_FOLDER: "" }));
    }
}
