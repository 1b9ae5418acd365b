import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { built, outside } from "../support/places.js";
import { runProgram } from "../support/server.js";

const { path, skip } = outside("data/noise/ik.json");

test("noise_gives_the_messages_of_the_published_vector", { skip }, async () => {
    const [vector] = JSON.parse(readFileSync(path, "utf8")).vectors;
    const keys = [vector.init_static, vector.init_ephemeral, vector.resp_static, vector.resp_ephemeral];
    const { status, stdout } = await runProgram(built("tests/programs/noise_exchange"), [vector.init_prologue, ...keys, ...vector.messages.map(({ payload }) => payload)]);
    assert.deepEqual([status, stdout.trim().split("\n")], [0, vector.messages.map(({ ciphertext }) => ciphertext)]);
});
