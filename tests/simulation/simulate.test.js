import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import http from "node:http";
import test from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { clockAt } from "../support/clock.js";
import { call, ok } from "../support/http.js";
import { built, scratch } from "../support/places.js";
import { DAY, HOUR, muster, startServer } from "../support/server.js";

/** A command that runs until `stop()`, which gives its exit status. */
function start(t, args, env) {
    const child = spawn(built("muster"), args, { env: { ...process.env, ...env } });
    const ended = once(child, "close");
    const running = { output: "", stop: async (signal = "SIGTERM") => (child.kill(signal), (await ended)[0]) };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (running.output += text));
    running.until = async (condition) => {
        while (!(await condition())) {
            assert.equal(child.exitCode ?? child.signalCode, null, running.output);
            await pause(25);
        }
    };
    t.after(() => running.stop("SIGKILL"));
    return running;
}

/** A fake server. `answer(path, nth)` gives [status, body, headers]. */
async function startFakeServer(t, answer) {
    const calls = [];
    const server = http.createServer(async (request, response) => {
        let body = "";
        for await (const chunk of request) body += chunk;
        const path = request.url.replace("/api/v1/", "");
        const [status, reply, headers] = answer(path, calls.filter((each) => each.path === path).length);
        calls.push({ path, body, at: performance.now() });
        response.writeHead(status, headers).end(JSON.stringify(reply));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}`;
    return { url, server, to: (path) => calls.filter((each) => each.path === path) };
}

test("peers_have_their_own_addresses_play_the_worlds_of_their_seed_and_leave_on_a_signal", async (t) => {
    const server = await startServer(t);
    const residents = [];
    for (const seed of ["5", "5", "6"]) {
        const options = ["--peers", "80", "--seed", seed, "--pace", "1"];
        const simulation = start(t, ["simulate", "--server", `${server.url}/`, ...options]);
        const population = () => ok(server.get("/api/v1/population?channel=simulated"));
        await simulation.until(async () => (await population()).peers === 80);
        assert.equal(await server.count("channel=simulated"), 80);
        residents.push(Object.fromEntries((await population()).species.map(({ name, peers }) => [name, peers])));
        assert.equal(await simulation.stop("SIGINT"), 0, simulation.output);
        assert.match(simulation.output, /80 registrations, 80 reports, 80 leavings, 0 told to wait, 0 failed/);
        assert.deepEqual([await server.count(), await server.totals()], [0, {}]);
    }
    assert.ok(Object.keys(residents[0]).length > 20);
    assert.deepEqual(residents[0], residents[1]);
    assert.notDeepEqual(residents[0], residents[2]);
});

test("peer_waits_as_it_is_told_and_repeats_a_report_that_was_put_off", async (t) => {
    const fake = await startFakeServer(t, (path, nth) =>
        path === "reports" && nth === 0 ? [503, {}, { "Retry-After": "1" }] : [200, { renew_in: 2, next_in: 1 }],
    );
    const simulation = start(t, ["simulate", "--server", fake.url, "--peers", "1"]);
    await simulation.until(() => fake.to("reports").length >= 3 && fake.to("peers").length >= 2);
    assert.equal(await simulation.stop(), 0);
    const [refused, repeated, next] = fake.to("reports");
    assert.equal(repeated.body, refused.body);
    assert.ok(JSON.parse(next.body).tick > JSON.parse(repeated.body).tick);
    assert.ok(repeated.at - refused.at > 990 && next.at - repeated.at > 990);
    assert.ok(fake.to("peers")[1].at - fake.to("peers")[0].at > 1990);
    assert.equal(fake.to("peers/leave").length, 1);
});

test("simulation_that_cannot_play_says_why_and_fails", async (t) => {
    const failure = async (url, pattern) => {
        const { status, stderr } = await muster(["simulate", "--server", url, "--peers", "3"]);
        assert.equal(status, 1, stderr);
        assert.match(stderr, pattern);
    };
    await failure((await startServer(t, { settings: { "peers.port": 80 } })).url, /cannot play.*port/);
    const strict = await startServer(t, { settings: { "census.max_population": 1 } });
    const refused = start(t, ["simulate", "--server", strict.url, "--peers", "3"]);
    await refused.until(() => /reports: status 4/.test(refused.output));
    assert.equal(await refused.stop(), 1, refused.output);
    assert.match(refused.output, /cannot play.*reports: status 4/);
    const other = await startFakeServer(t, () => [200, "Welcome"]);
    await failure(other.url, /not a Muster server/);
    await new Promise((resolve) => other.server.close(resolve));
    await failure(other.url, /connect/);
});

test("simulation_ends_by_itself_after_its_duration", async (t) => {
    const server = await startServer(t);
    const began = performance.now();
    const { status, stdout, stderr } = await muster(["simulate", "--server", server.url, "--peers", "3", "--duration", "1s"]);
    assert.equal(status, 0, stderr);
    assert.ok(performance.now() - began > 990);
    assert.match(stdout, /(\d) registrations, \d reports, \1 leavings, 0 told to wait, 0 failed/);
    assert.equal(await server.count(), 0);
});

test("wrong_value_exits_2_and_names_its_option", async (t) => {
    const { url } = await startFakeServer(t, () => [500, {}]);
    const wrong = { "--peers": "0", "--duration": "soon", "--channel": " ", "--game-version": "x" };
    for (const [option, value] of Object.entries(wrong)) {
        const { status, stderr } = await muster(["simulate", "--server", url, option, value]);
        assert.deepEqual([status, stderr.includes(option)], [2, true], stderr);
    }
    assert.equal((await muster(["simulate", "--server", `file://${scratch()}`])).status, 2);
});

/** The hour and the date decide which of the demo's players are online, so it starts at a fixed time. */
const DEMO_START = Date.parse("2026-01-05T13:10:00Z");

async function startDemo(t, data, ...options) {
    const demo = start(t, ["demo", "--data", data, "--listen", "127.0.0.1:0", ...options], clockAt(DEMO_START));
    await demo.until(() => /listening on \S+\n/.test(demo.output));
    const url = demo.output.match(/listening on (\S+)/)[1];
    return { ...demo, get: (path) => ok(call(url, "GET", `/api/v1/${path}`)) };
}

test("demo_has_a_past_with_an_outage_newcomers_extinctions_and_releases", async (t) => {
    const hourly = ["census.interval=1h", "census.stale_after=2h"].flatMap((setting) => ["--set", setting]);
    const demo = await startDemo(t, `${scratch()}/demo`, "--peers", "30", "--history", "5d", ...hourly);
    const [from, to] = [5 * DAY - HOUR, 2 * HOUR].map((ago) => new Date(DEMO_START - ago).toISOString());
    const history = async (path) => (await demo.get(`${path}&step=3600&from=${from}&to=${to}`)).series;
    const [fern, newcomer, extinct] = (
        await history("population/history?species=Fern&species=Copperleaf&species=Frostwort")
    ).map(({ points }) => points.map(({ population }) => population));
    assert.equal(fern.filter((population) => population === null).length, 5);
    assert.ok(fern.every((population) => population !== 0));
    assert.ok(newcomer[0] === 0 && newcomer.at(-1) > 0);
    assert.ok(extinct[0] > 0 && extinct.at(-1) === 0);
    assert.ok((await history("peers/history?channel=tournament")).length >= 3);

    await demo.until(async () => (await demo.get("peers/count")).count > 10);
    assert.ok((await demo.get("population?country=CN")).peers > 0);
    assert.equal(await demo.stop(), 0);
});

test("demo_empties_only_a_folder_that_it_made_and_that_is_not_in_use", async (t) => {
    const [foreign, own] = [scratch(), scratch()];
    const brief = ["--peers", "2", "--history", "0"];
    const refusal = async (data) => {
        const { status, stderr } = await muster(["demo", "--data", data, "--listen", "127.0.0.1:0", ...brief]);
        assert.notEqual(status, 0);
        return stderr;
    };
    writeFileSync(`${foreign}/muster.db`, "precious");
    assert.match(await refusal(foreign), /holds files that no demo made/);

    const first = await startDemo(t, own, ...brief);
    mkdirSync(`${own}/left`);
    symlinkSync(foreign, `${own}/left/link`);
    assert.match(await refusal(own), /in use/);
    assert.ok(existsSync(`${own}/left`));
    assert.equal(await first.stop(), 0);

    assert.equal(await (await startDemo(t, own, ...brief)).stop(), 0);
    assert.ok(!existsSync(`${own}/left`));
    assert.deepEqual(readdirSync(foreign), ["muster.db"]);
});
