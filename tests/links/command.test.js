// `muster link` and the example game, on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { ROOT, built, scratch } from "../support/places.js";
import { muster, startServer } from "../support/server.js";
import { Running } from "./game.js";

test("receiver_keeps_every_file_and_replaces_none", async (t) => {
    const server = await startServer(t, { realTime: true });
    const [from, inbox] = [scratch(), `${scratch()}/inbox`];
    const receiver = new Running(t, [built("muster"), "link", "--server", server.url, "--receive", inbox], { stopsBy: "SIGINT" });
    await receiver.until(/^receiving/);
    for (const [name, content, ...more] of [["été 1.txt", "one"], ["été 1.txt", "two"], ["été 1.txt", "one"], [".profile", "", "--relay-only"]]) {
        writeFileSync(`${from}/${name}`, content);
        const { status, stdout, stderr } = await muster(["link", "--server", server.url, "--send", `${from}/${name}`, ...more]);
        assert.equal(status, 0, stderr);
        assert.match(stdout, more.length ? /relayed/ : /direct/);
    }
    const stored = readdirSync(inbox).sort().map((name) => [name, readFileSync(`${inbox}/${name}`, "utf8")]);
    assert.deepEqual(stored, [["_profile", ""], ["été 1.txt", "one"], ["été 1.txt.1", "two"]]);
});

test("what_cannot_work_is_refused_with_its_cause", async (t) => {
    const server = await startServer(t, { realTime: true, settings: { "links.listen": "off" } });
    const folder = scratch();
    for (const name of ["small", "large"]) writeFileSync(`${folder}/${name}`, "");
    truncateSync(`${folder}/large`, 16 * 1024 * 1024 + 1);
    mkdirSync(`${folder}/folder`);
    for (const [words, cause] of [
        [[], /either --receive DIR or --send FILE/],
        [["--send", `${folder}/none`], /none: No such file/],
        [["--send", `${folder}/folder`], /folder/],
        [["--send", `${folder}/large`], /large/],
        [["--send", `${folder}/small`, "--port", "70000"], /--port/],
        [["--send", `${folder}/small`, "--to", "bob"], /--to must be a handle/],
        [["--send", `${folder}/small`], /links\.listen/],
        [["--receive", `${folder}/small`], /small/],
    ]) {
        const { status, stderr } = await muster(["link", "--server", server.url, ...words]);
        assert.notEqual(status, 0);
        assert.match(stderr, cause);
    }
});

test("rabbit_of_the_example_hops_there_and_back", async (t) => {
    const [source, program, build] = [`${ROOT}/examples/warren.c`, `${scratch()}/warren`, dirname(built("libmuster.so"))];
    assert.ok(readFileSync(source, "utf8").split("\n").length < 100);
    const strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsanitize=address,undefined"];
    execFileSync("gcc", [...strict, source, `-I${build}/include`, `${build}/libmuster.a`, "-lcurl", "-ljansson", "-lsodium", "-lm", "-o", program]);
    const server = await startServer(t, { realTime: true });
    const [first, second] = ["1", "0"].map((rabbits) => new Running(t, [program, server.url, rabbits]));
    try {
        await second.until(/arrives .* hop 1: 1 here/);
        await first.until(/arrives .* hop 2: 1 here/);
    } finally {
        await Promise.all([first.kill(), second.kill()]);
    }
});
