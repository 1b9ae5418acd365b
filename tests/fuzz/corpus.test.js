import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { ROOT, built } from "../support/places.js";
import { runProgram } from "../support/server.js";

const harnesses = readdirSync(`${ROOT}/tests/fuzz`).flatMap((file) => file.match(/^.*(?=\.c$)/) ?? []);

for (const name of harnesses)
    test(`corpus_of_${name}_keeps_its_properties`, async () => {
        const corpus = `${ROOT}/tests/fuzz/corpus/${name}`;
        const files = readdirSync(corpus).map((file) => `${corpus}/${file}`);
        const { status, stdout, stderr } = await runProgram(built(`tests/fuzz/${name}`), files);
        const replayed = stdout.trimEnd().split("\n");
        assert.equal(status, 0, `${replayed.at(-1)}: ${stderr}`);
        assert.deepEqual(replayed, files);
    });
