// Programs that run beside a test, and tests/programs/scripted_peer.c among them.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { built } from "../support/places.js";

const PATIENCE = 90_000;

/** Emits "line" for each line of output, and keeps them in `lines`. */
export class Running extends EventEmitter {
    /** `stopsBy` is a signal, or by default the end of its input. */
    constructor(t, [program, ...words], { stopsBy, env } = {}) {
        super();
        Object.assign(this, { stopsBy, lines: [], taken: new Set(), log: "" });
        this.child = spawn(program, words, { env: { ...process.env, ...env } });
        this.child.stdin.on("error", () => {});
        this.child.stderr.on("data", (text) => (this.log += text));
        createInterface(this.child.stdout).on("line", (line) => (this.lines.push(line), this.emit("line", line)));
        this.ended = once(this.child, "close");
        t.after(() => this.stop());
    }

    say = (...words) => void this.child.stdin.write(`${words.join(" ")}\n`);

    /** Gives the match of the first line that no earlier call has matched. */
    async until(pattern) {
        const signal = AbortSignal.timeout(PATIENCE);
        for (let i = 0; ; i++) {
            while (i === this.lines.length)
                if (!(await Promise.race([once(this, "line", { signal }).catch(() => false), this.ended.then(() => false)])))
                    assert.fail(`no ${pattern} after:\n${this.lines.slice(-20).join("\n")}\n${this.log}`);
            const match = !this.taken.has(i) && this.lines[i].match(pattern);
            if (match) return this.taken.add(i), match;
        }
    }

    /** Gives a command, and the rest of the line that answers it. */
    async ask(...words) {
        this.say(...words);
        return (await this.until(/^(?:done|status|refused \w+:) ?(.*)/))[1];
    }

    /** A clean stop, which fails the test on anything that the sanitizers found. */
    async stop() {
        if (this.isKilled) return;
        if (this.stopsBy) this.child.kill(this.stopsBy);
        this.child.stdin.end();
        assert.deepEqual(await this.ended, [0, null], this.log);
    }

    async kill() {
        this.isKilled = true;
        this.child.kill("SIGKILL");
        await this.ended;
    }
}

/** Starts a scripted peer, on a host of network.js if one is given, and waits for its `handle`. */
export async function startGame(t, url, { host, ...options } = {}) {
    const words = [built("tests/programs/scripted_peer"), url, ...Object.entries(options).map((pair) => pair.join("="))];
    const game = new Running(t, host ? host.command(words) : words);
    [, game.handle] = await game.until(/^lease (\w+)/);
    return game;
}

/** Waits for a link of the game to report that path, and gives the reason if it is "none". */
export const pathBecomes = async (game, other, path) => (await game.until(new RegExp(`^link ${other.handle} ${path} (.*)`)))[1];

/** Waits for a message from `other`, and gives its text, or its hash if it is long. */
export const messageFrom = async (game, other) => (await game.until(new RegExp(`^message ${other.handle} \\d+ (.*)`)))[1];

/** Waits until that is the link's path now, whatever it has been meanwhile. Gives the game's status. */
export async function pathIs(game, other, path) {
    for (;;) {
        const status = await game.ask("status", other.handle);
        if (status.startsWith(path)) return status;
        await pathBecomes(game, other, path);
    }
}

/** Waits until a search of the server list gives `wanted`. The listing of `host` changes with one of its next leases. */
export async function findComesTo(game, filter, wanted, host) {
    for (let found; (found = await game.ask("find", filter)) !== wanted; )
        await host.until(/^lease/).catch(() => assert.equal(found, wanted));
}
