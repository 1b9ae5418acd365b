import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { ok } from "../support/http.js";
import { ROOT, built, scratch } from "../support/places.js";
import { runProgram, startServer } from "../support/server.js";
import { redirecting, startFront, startProxy, startSecureFront } from "./fronts.js";
import { listen, startMirror } from "./mirror.js";
import { PLATFORM, fails, startStudio, succeeds } from "./studio.js";

const EXAMPLE = `${ROOT}/examples/meadow.c`;
const BUILD = dirname(built("libmuster.so"));
const output = (program, ...words) => execFileSync(program, words, { encoding: "utf8", env: { ...process.env, PKG_CONFIG_PATH: BUILD } }).trim();
const configured = (...words) => output("pkg-config", ...words).split(" ");

function compile(compiler, language, libraries) {
    const program = `${scratch()}/game`;
    const strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fno-lto", "-fsanitize=address,undefined"];
    output(compiler, ...strict, ...language, EXAMPLE, "-x", "none", ...configured("--cflags", "muster"), ...libraries, "-o", program);
    return program;
}

const meadow = compile("gcc", ["-std=c99"], [`${BUILD}/libmuster.a`, ...configured("--libs", "libcurl", "jansson", "libsodium"), "-lm"]);

/** `until(pattern)` gives the next line of output that matches. */
function start(t, program, words, env) {
    const child = spawn(program, words, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "inherit"] });
    const ended = once(child, "close");
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const stop = async () => (child.kill("SIGTERM"), assert.deepEqual(await ended, [0, null]));
    t.after(() => child.kill("SIGTERM"));
    const until = async (pattern) => {
        for (let line; !(line = await lines.next()).done; ) if (pattern.test(line.value)) return line.value;
        return assert.fail(`the game ended without ${pattern}`);
    };
    return { until, stop };
}

/** Resolves once the mirror has had that many replies for the path. `change` may tamper with them. */
const replies = (mirror, path, count, change = () => {}) =>
    new Promise((resolve) => {
        let seen = 0;
        mirror.tamper = (url, bytes, response) => {
            if (url !== path) return;
            if (++seen === count) resolve(JSON.parse(bytes));
            return change(seen, response);
        };
    });

test("library_exports_only_its_own_names_and_needs_only_three_libraries", () => {
    const declared = [...new Set(readFileSync(`${BUILD}/include/muster.h`, "utf8").match(/muster_\w+(?=\()/g))].sort();
    const names = (...words) => output("nm", "--defined-only", ...words).match(/(?<= [A-Z] )\S+/g).sort();
    assert.deepEqual(names("-g", `${BUILD}/libmuster.a`), declared);
    assert.deepEqual(names("-D", `${BUILD}/libmuster.so`), declared);
    for (const [name, more] of [["libmuster.so", []], ["muster-launcher", ["zstd"]]]) {
        const needed = output("readelf", "-d", `${BUILD}/${name}`).match(/(?<=NEEDED.*\[lib)\w+/g);
        assert.deepEqual(needed.filter((each) => !["c", "m", "asan", "ubsan"].includes(each)).sort(), ["curl", "jansson", "sodium", ...more]);
    }
    assert.ok(readFileSync(EXAMPLE, "utf8").split("\n").length < 100);
});

test("game_in_cpp_registers_renews_reports_on_time_and_leaves", async (t) => {
    const program = compile("g++", ["-std=c++11", "-x", "c++"], [...configured("--libs", "muster"), `-Wl,-rpath,${BUILD}`]);
    const server = await startServer(t, { settings: { "peers.renew": "1s", "census.interval": "1s", "census.min_gap": 0 } });
    const mirror = await startMirror(t, server);
    const second = replies(mirror, "/api/v1/reports", 2);
    const game = start(t, program, ["50001", mirror.url, "1.4.2"]);
    await game.until(/^1 playing/);
    await ok(server.register(1, { from: "10.0.0.1" }));
    assert.equal(await game.until(/neighbour/), "  a neighbour at 10.0.0.1 port 50000");
    assert.equal((await second).duplicate, false);
    assert.ok((await server.totals("version=1.4")).Fern >= 10);
    await game.stop();
    assert.deepEqual([await server.count(), await server.totals()], [1, {}]);
});

test("report_whose_answer_is_lost_is_sent_again_and_counts_once", async (t) => {
    const server = await startServer(t);
    const mirror = await startMirror(t, server);
    const again = replies(mirror, "/api/v1/reports", 2, (seen, response) => seen === 1 && Boolean(response.writeHead(502).end()));
    const game = start(t, meadow, ["0", mirror.url, "1.0"]);
    assert.match(await game.until(/cannot/), /cannot report, next try in [12] s: .*502/);
    assert.equal((await again).duplicate, true);
    await game.stop();
    assert.ok(!mirror.seen.some(({ url }) => url === "/api/v1/peers"), "with no port it does not register");
});

test("report_that_a_sign_in_page_redirects_is_sent_again", async (t) => {
    const server = await startServer(t);
    const mirror = await startMirror(t, server);
    const again = replies(mirror, "/api/v1/reports", 2, (seen, response) => seen === 1 && Boolean(response.writeHead(302, { Location: "/sign-in" }).end()));
    const game = start(t, meadow, ["0", mirror.url, "1.0"]);
    assert.match(await game.until(/cannot/), /cannot report, next try in [12] s: .*302 to .*\/sign-in/);
    assert.equal((await again).duplicate, true);
    await game.stop();
});

test("silent_server_holds_up_neither_the_loop_nor_the_end", async (t) => {
    const silent = http.createServer();
    const game = start(t, meadow, ["50001", await listen(t, silent), "1.0"]);
    await Promise.all([once(silent, "request"), game.until(/Welcome/)]);
    await game.stop(); // the game sees the signal only if its loop is still running
});

test("refusal_and_wrong_option_reach_the_game_with_their_reason", async (t) => {
    const server = await startServer(t, { settings: { "peers.port": 7777 } });
    const game = start(t, meadow, ["50001", server.url, "1.0"]);
    assert.match(await game.until(/cannot register/), /7777/);
    await game.stop();
    await fails(runProgram(meadow, ["1"]), /server must be an address/);
    await fails(runProgram(meadow, ["1", server.url, "soon"]), /version must be .*"soon"/);
});

test("game_follows_a_308_to_a_private_certificate_past_a_proxy_and_names_any_other_redirect", async (t) => {
    const server = await startServer(t);
    const [secure, proxy] = [await startSecureFront(t, server.url), await startProxy(t, server.url)];
    const env = { ...secure.env, http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: "", NO_PROXY: "" };
    const firstLine = async ({ url }) => {
        const game = start(t, meadow, ["50001", url, "1.0"], env);
        const line = await game.until(/playing|cannot register/);
        await game.stop();
        return line;
    };
    assert.equal(await firstLine(await startFront(t, server.url, redirecting(308, secure.url))), "1 playing");
    assert.match(await firstLine(await startFront(t, server.url, redirecting(301, secure.url))), new RegExp(`301 to ${secure.url}/api/v1/peers`));
    assert.deepEqual(proxy.seen, []);
});

test("game_under_the_launcher_knows_its_server_and_hears_of_an_update", async (t) => {
    const studio = await startStudio(t);
    await succeeds(studio.publishFolder("1.0", dirname(meadow)));
    const player = await studio.player();
    await studio.publish("1.1", {}, { critical: true, platform: PLATFORM });
    const game = start(t, player.program, player.words("run"));
    assert.match(await game.until(/is out/), /^version 1\.1 is out \(critical\)/);
    assert.equal(await studio.server.count("version=1.0"), 1);
    await game.stop();
});
