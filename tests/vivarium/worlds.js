// Running Vivariums, and creatures' files.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Running } from "../links/game.js";
import { ROOT, built, scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";

export const SAMPLES = readdirSync(`${ROOT}vivarium/samples`).map((name) => `${ROOT}vivarium/samples/${name}`);
export const FAILURES = ["errors", "timeouts", "security_violations"];

/** The settings of a server for several worlds on one machine. */
export const SETTINGS = { "census.interval": "1s", "census.min_gap": 0, "species.min_gap": 0, "limits.requests_per_minute": 0 };

/** The body of `act` starts on line 3. */
export const creature = (name, act, { kind = "plant", top = "", traits = "{}" } = {}) =>
    `${top}\nreturn { name = "${name}", kind = "${kind}", traits = ${traits}, act = function(self)\n${act}\nend }\n`;

export function fileOf(code, name = "creature.lua") {
    const path = `${scratch()}/${name}`;
    writeFileSync(path, code);
    return path;
}

/** Runs `vivarium try`, and gives its species by name, the hash of its `world`, and what was `printed`. */
export async function tryFiles(files, { ticks = 20, seed = 1, program = built("vivarium") } = {}) {
    const { status, stdout, stderr } = await runProgram(program, ["try", ...files, "--ticks", String(ticks), "--seed", String(seed), "--json"]);
    assert.equal(status, 0, stderr);
    const { species, world } = JSON.parse(stdout);
    return { ...Object.fromEntries(species.map((each) => [each.name, each])), world, printed: stderr };
}

export const tryCodes = (codes, options) => tryFiles(codes.map((code) => fileOf(code)), options);

/** Asks with curl, which also reaches into a namespace of tests/links/network.js. */
export async function fetchJson(url, { body, host, headers = [] } = {}) {
    const sending = body ? ["-H", "Content-Type: application/json", "--data-binary", "@-"] : [];
    const words = ["curl", "-sS", "-w", "\n%{http_code}", ...headers.flatMap((header) => ["-H", header]), ...sending, url];
    const [program, ...rest] = host ? host.command(words) : words;
    const { stdout, stderr } = await runProgram(program, rest, { input: JSON.stringify(body) });
    assert.equal(stderr, "");
    const at = stdout.lastIndexOf("\n");
    return { status: Number(stdout.slice(at)), ...JSON.parse(stdout.slice(0, at)) };
}

class World extends Running {
    call = (path, body, headers) => fetchJson(`${this.url}/api/${path}`, { body, headers, host: this.host });
    save = () => JSON.parse(readFileSync(`${this.data}/world.json`, "utf8"));

    /** Gives the first state that passes the test. In it, `of` has the species by name. */
    async reaches(isReached) {
        for (let state, end = performance.now() + 90_000; ; ) {
            state = await this.call(`state?after=${state?.tick}`);
            state.of = Object.fromEntries(state.species.map((each) => [each.name, each]));
            if (await isReached(state)) return state;
            assert.ok(performance.now() < end, `${isReached} never held at tick ${state.tick}:\n${this.log}`);
        }
    }

    state = () => this.reaches(() => true);
    notices = (pattern) => this.reaches(({ notices }) => notices.some(({ text }) => pattern.test(text)));
}

/** Starts a Vivarium that stops with the test. At the default speed, no founder starves or dies of age within a minute. */
export async function startWorld(t, { server, files = [], data = scratch(), speed = 10, host, env } = {}) {
    const introduced = files.flatMap((file) => ["--introduce", file]);
    const words = [built("vivarium"), "--data", data, "--listen", "127.0.0.1:0", "--speed", String(speed), ...(server ? ["--server", server] : []), ...introduced];
    const world = Object.assign(new World(t, host ? host.command(words) : words, { stopsBy: "SIGTERM", env }), { data, host });
    [, world.url] = await world.until(/^listening on (.*)/);
    return world;
}

/** Starts timed_world.c, whose `advance` lets time pass. Read it with `state`, since `reaches` waits for the clock. */
export async function startTimedWorld(t, server) {
    const world = new World(t, [built("tests/vivarium/timed_world"), built("vivarium-worker"), scratch(), server]);
    [, world.url] = await world.until(/^listening on (.*)/);
    return Object.assign(world, { advance: (milliseconds) => world.ask(milliseconds) });
}
