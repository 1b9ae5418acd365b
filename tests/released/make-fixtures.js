// Makes the fixtures of a release with that commit's own programs, in tests/released/COMMIT/:
//
//     node tests/released/make-fixtures.js COMMIT
//
// Run it once for each release, after `make test`. All the data is simulated, by scenario.js.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyOf } from "../backup/folders.js";
import { Studio, succeeds } from "../releases/studio.js";
import { clockAt } from "../support/clock.js";
import { select } from "../support/database.js";
import { ROOT, scratch } from "../support/places.js";
import { SECOND, runProgram, startServer } from "../support/server.js";
import { ask } from "./answers.js";
import { FIXTURES, buildCommit } from "./releases.js";
import { BEGINNING, SETTINGS, fillOldHistory, fillRecords, fillReleases, requests } from "./scenario.js";
import { surfaceOf } from "./surface.js";

const PASSPHRASE = "a passphrase for tests";
/** The paths that the launcher and the library are built from, where the commit has them. */
const CLIENT_SOURCES = ["base", "client", "db/migrations", "formats", "mk", "scripts/embed"];
/** The server deletes this table's row in the transaction that adds it. */
const ALWAYS_EMPTY = ["probe"];

assert.equal(process.argv.length, 3, "usage: node tests/released/make-fixtures.js COMMIT");
const commit = execFileSync("git", ["rev-parse", "--verify", `${process.argv[2]}^{commit}`], { cwd: ROOT, encoding: "utf8" }).trim();
const target = join(FIXTURES, commit.slice(0, 7));
assert.ok(!existsSync(target), `${target} exists, and a release's fixtures do not change`);

const sources = scratch();
const programs = `${sources}/build`;
buildCommit(commit, [], ["programs", "build/tests/programs/timed_server"], sources);

const files = scratch();
const muster = (words, env) => succeeds(runProgram(`${programs}/muster`, words, { env }));
// Each server is stopped below. After an error it ends with this process, when its input closes.
const start = (data, at) => startServer({ after() {} }, { program: `${programs}/tests/programs/timed_server`, data, at, settings: SETTINGS });
const createToken = async ({ data }, role) => (await muster(["token", "create", "--data", data, "--role", role, "--name", `simulated ${role}`])).trim();

async function makeDataKeysAndInstall() {
    const server = await start(`${files}/data`, BEGINNING);
    await fillOldHistory(server);
    const tokens = {};
    for (const role of ["admin", "publisher", "game"]) tokens[role] = await createToken(server, role);
    const studio = new Studio({ server, token: tokens.publisher, program: `${programs}/muster`, keys: `${files}/keys` });
    await fillReleases(studio, `${files}/install`, `${programs}/muster-launcher`);
    await fillRecords(server, tokens);
    await server.stop();

    const copy = { data: copyOf(server.data) };
    const tables = select(copy, "SELECT name FROM sqlite_schema WHERE type = 'table'").map(({ name }) => name);
    assert.deepEqual(tables.filter((name) => !select(copy, `SELECT 1 FROM ${name} LIMIT 1`).length), ALWAYS_EMPTY, "scenario.js must fill every table");
    return { tokens, at: server.now + SECOND };
}

async function makeSealedKeys(at) {
    const server = await start(`${scratch()}/data`, at);
    const token = await createToken(server, "publisher");
    const studio = new Studio({ server, token, program: `${programs}/muster`, keys: `${files}/sealed-keys`, clock: clockAt(at) });
    await succeeds(studio.keysCommand("init", { env: { MUSTER_PASSPHRASE: PASSPHRASE } }));
    await server.stop();
}

async function record(tokens, at) {
    const server = await start(copyOf(`${files}/data`), at);
    const answers = [];
    for (const request of requests(at)) answers.push({ request, answer: await ask(server, tokens, request) });
    const surface = await surfaceOf({ programs, sources, server, adminToken: tokens.admin });
    await server.stop();
    return { answers, surface };
}

const { tokens, at } = await makeDataKeysAndInstall();
await makeSealedKeys(at);
await muster(["backup", "--data", copyOf(`${files}/data`), `${files}/muster.backup`], clockAt(at));
cpSync(`${programs}/include`, `${files}/include`, { recursive: true });
const recorded = await record(tokens, at);
// An answer that differs from run to run cannot be a fixture.
for (const [i, again] of (await record(tokens, at)).answers.entries()) assert.deepEqual(again, recorded.answers[i]);

const facts = {
    about: "Made by tests/released/make-fixtures.js. The data is simulated, and the tokens and keys protect nothing.",
    commit,
    at: new Date(at),
    settings: SETTINGS,
    tokens,
    passphrase: PASSPHRASE,
    client_sources: CLIENT_SOURCES.filter((path) => existsSync(`${sources}/${path}`)),
};
mkdirSync(target);
execFileSync("tar", ["--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--file", `${target}/files.tar.gz`, "."], { cwd: files });
writeFileSync(`${target}/answers.json`, `[\n${recorded.answers.map((each) => JSON.stringify(each)).join(",\n")}\n]\n`);
writeFileSync(`${target}/surface.txt`, `${recorded.surface.join("\n")}\n`);
writeFileSync(`${target}/release.json`, `${JSON.stringify(facts, null, 2)}\n`);
console.log(`Made ${target}`);
