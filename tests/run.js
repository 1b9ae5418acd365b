// Runs the test files side by side, and ends on one line of totals. Arguments keep only the files
// whose path holds one of them. With TEST_AT, such as "2028-02-29 03:00" or "03:00" in UTC, each
// file starts with the wall clock at that time. With TEST_ENGINE=postgres, the tests of behaviour
// run with their servers on PostgreSQL. Without it or arguments, some run on both.
import { spawn } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { clockAt } from "./support/clock.js";
import { startPostgres } from "./support/postgres.js";

// The other folders test the data folder itself, the build, or parts that have no database.
const BEHAVIOUR = /^tests\/(admin|api|armorial|downloads|limits|links|peers|portal|releases|rules|simulation|soap|species|world)\/.*\.js$/;
const ALWAYS_ON_BOTH = /^tests\/(api|species|soap)\/.*\.js$/;

const TIME_LIMIT = (process.env.SOAK ? 3600 : 480) * 1000;

function parseTime(text) {
    const [, date = new Date().toISOString().slice(0, 10), time] = text.match(/^(?:(\d{4}-\d\d-\d\d) )?(\d\d:\d\d(?::\d\d)?)$/) ?? [];
    const parsed = new Date(`${date}T${time}Z`);
    // Date reads 29 February of a common year as 1 March.
    if (parsed.toJSON()?.startsWith(date)) return parsed.getTime();
    console.error(`The time must be like "2028-02-29 03:00" or "03:00", not "${text}"`);
    process.exit(2);
}

const startTime = process.env.TEST_AT ? parseTime(process.env.TEST_AT) : null;

const walk = (path) =>
    statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => walk(`${path}/${name}`)) : [path];

function commandFor(file) {
    if (file.endsWith(".test.js")) return [process.execPath, "--test-reporter=tap", file];
    if (/^tests\/unit\/.*\.c$/.test(file)) return [`build/checked/${file.slice(0, -2)}`];
    return null;
}

function run([program, ...args], env) {
    const clock = startTime === null ? {} : clockAt(startTime);
    const child = spawn(program, args, {
        env: { ...process.env, ...env, ...clock, CMOCKA_MESSAGE_OUTPUT: "TAP", UBSAN_OPTIONS: "print_stacktrace=1" },
        stdio: ["ignore", "pipe", "pipe"],
        timeout: TIME_LIMIT,
    });
    let output = "";
    child.stdout.on("data", (text) => (output += text));
    child.stderr.on("data", (text) => (output += text));
    child.on("error", (error) => (output += error.message));
    return new Promise((resolve) => child.on("close", (status) => resolve({ status, output })));
}

// No test trusts the machine's certificates, and reading them slows each start of Node.
delete process.env.NODE_EXTRA_CA_CERTS;

const totals = { passed: 0, failed: 0, skipped: 0 };

async function runFile({ file, onPostgres }) {
    const began = Date.now();
    const { status, output } = await run(commandFor(file), onPostgres ? { TEST_POSTGRES: postgres.url() } : {});
    const results = output.match(/^\s*(not )?ok \d+.*$/gm) ?? [];
    const skipped = results.filter((line) => /# SKIP/.test(line)).length;
    const refused = results.filter((line) => /^\s*not ok/.test(line) && !/# SKIP/.test(line)).length;
    // A crash, a leak and a file without tests are failures too.
    const failed = refused || (status !== 0 || !results.length ? 1 : 0);
    totals.passed += results.length - skipped - refused;
    totals.failed += failed;
    totals.skipped += skipped;

    const seconds = ((Date.now() - began) / 1000).toFixed(1);
    console.log(`${failed ? "FAIL" : "pass"}  ${file}${onPostgres ? " on PostgreSQL" : ""} (${results.length} tests, ${seconds} s)`);
    if (failed) console.log(output.replace(/^# Subtest.*\nok .*\n {2}---\n( {2}.*\n)*? {2}\.\.\.\n/gm, ""));
    else for (const [, note] of output.matchAll(/^\s*# (figure: .*)$/gm)) console.log(`      ${note}`);
}

if (startTime !== null) console.log(`Each file starts at ${new Date(startTime).toISOString()}`);
const wanted = process.argv.slice(2);
const files = walk("tests")
    .filter((file) => process.env.TEST_PLAYER || !file.startsWith("tests/players/")) // for `make test-players`
    .filter((file) => wanted.length || process.env.SOAK || !file.startsWith("tests/browser/")) // for `make test-browser`
    .filter((file) => commandFor(file) && (!wanted.length || wanted.some((word) => file.includes(word))))
    .sort();
const runsOf = (pattern, onPostgres) => files.filter((file) => pattern.test(file)).map((file) => ({ file, onPostgres }));
const runs =
    process.env.TEST_ENGINE === "postgres"
        ? runsOf(BEHAVIOUR, true)
        : [...runsOf(/./, false), ...(wanted.length ? [] : runsOf(ALWAYS_ON_BOTH, true))];
const postgres = runs.some(({ onPostgres }) => onPostgres) ? await startPostgres() : null;
// Tests also wait for disks and timers, so one more than there are cores runs at once.
const workers = Array.from({ length: availableParallelism() + 1 }, async () => {
    while (runs.length) await runFile(runs.shift());
});
await Promise.all(workers);
await postgres?.stop();

console.log(`${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ""}`);
process.exitCode = totals.failed || !totals.passed ? 1 : 0;
