// Test games, written as steps so that one test runs on both systems: as a shell script on Linux,
// and under Wine as tests/players/windows/scripted_game.c.
import { readFileSync } from "node:fs";
import { ROOT } from "../support/places.js";

/** Set by `make test-players`: the players' build that is tested instead of the checked launcher. */
export const PLAYER = process.env.TEST_PLAYER;
export const WINE = PLAYER === "windows-x86_64";
export const WINE_PROGRAM = "/usr/lib/wine/wine64";
export const WINDOWS_TESTS = `${ROOT}/build/player-objects/windows-x86_64`;
export const ENTRY = WINE ? "game.exe" : "game";

/** Options for a test of what only one of the two systems has. */
export const linuxOnly = (what) => ({ skip: WINE && `Windows has no ${what}` });

export const script = (lines) => `#!/bin/sh\n${lines}\n`;

/** A step is one of these words, and then its text. Paths are from the game's own folder. */
const SHELL = {
    say: (text) => `echo ${text}`,
    show: (path) => `cat "$(dirname "$0")/${path}"`,
    variable: (name) => `echo "$${name}"`,
    arguments: () => 'for each; do printf "[%s]" "$each"; done',
    /** Writes "saved" to a file in the working directory. */
    save: (path) => `echo saved >'${path}'`,
    /** Waits for a line of input, or for its end. */
    wait: () => "read -r _ || :",
    /** Shows the file again for each line of input. */
    serve: (path) => `while read -r _; do ${SHELL.show(path)}; done`,
    await: (path) => `until [ -e '${path}' ]; do sleep 0.02; done`,
    /** Exits with 1 if the file exists. */
    "exit-if": (path) => `if [ -e '${path}' ]; then exit 1; fi`,
    /** Exits with 2 if there is an argument. */
    "refuse-arguments": () => "[ $# = 0 ] || exit 2",
    exit: (status) => `exit ${status}`,
    crash: () => "kill -SEGV $$",
    /** The entry exits with 0, and then a detached process takes the remaining steps. */
    background: () =>
        'if [ -z "$ENTRY" ]; then exec 8<&0; ENTRY=$$ setsid "$0" <&8 & exit 0; fi; while kill -0 "$ENTRY" 2>/dev/null; do sleep 0.02; done',
};

/** The files of a game that takes these steps. */
export function game(...steps) {
    if (WINE) return { [ENTRY]: readFileSync(`${WINDOWS_TESTS}/scripted_game.exe`), steps: steps.join("\n") };
    return { [ENTRY]: script(steps.map((step) => SHELL[step.split(" ")[0]](step.replace(/^\S+ ?/, ""))).join("\n")) };
}
