// Runs the benchmarks. A "row" is one benchmark that can be named on the command line. Those of
// rows/budgets.js share one table, and each other row prints its own. docs/performance.md describes
// the method.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { BUDGET_COLUMNS, table } from "./figures.js";
import { cleanUp, LOAD_CORE, SERVER_CORE } from "./processes.js";
import { armorial } from "./rows/armorial.js";
import { budgets } from "./rows/budgets.js";
import { ceiling } from "./rows/ceiling.js";
import { growth } from "./rows/growth.js";
import { mixed } from "./rows/mixed.js";
import { portal } from "./rows/portal.js";
import { rules } from "./rows/rules.js";
import { species } from "./rows/species.js";
import { HAS_GEO } from "./servers.js";

/** @type {Record<string, (options: import("./figures.js").Options) => Promise<string>>} */
const extraRows = { mixed, growth, ceiling, armorial, portal, rules, species };

const USAGE = `Usage: make bench ARGS="[ROW]... [OPTION]..."

Rows: ${Object.keys(budgets).join(", ")} (the default), and ${Object.keys(extraRows).join(", ")}

  --seconds N   the length of one measurement (default: 3)
  --rounds N    how often each is made (default: 5)
  --million N   the peers that stand for a million, for a quicker look (default: 1000000)
  --minutes N   the length of the mixed run (default: 10)`;

function readArguments() {
    const options = { seconds: 3, rounds: 5, million: 1e6, minutes: 10 };
    const type = /** @type {const} */ ("string");
    const known = Object.fromEntries(Object.keys(options).map((name) => [name, { type }]));
    const { values, positionals } = parseArgs({ options: known, allowPositionals: true });
    for (const [name, text] of Object.entries(values)) {
        if (!/^[1-9]\d{0,6}$/.test(String(text))) throw new Error(`--${name} must be a whole number, not "${text}"`);
        Object.assign(options, { [name]: Number(text) });
    }
    const unknown = positionals.find((name) => !Object.hasOwn({ ...budgets, ...extraRows }, name));
    if (unknown) throw new Error(`there is no row "${unknown}"`);
    return { options, rows: positionals.length ? positionals : Object.keys(budgets) };
}

/** @param {ReturnType<typeof readArguments>} chosen */
async function run({ options, rows }) {
    console.log(`${cpus()[0].model}: servers on core ${SERVER_CORE}, load on core ${LOAD_CORE}.`);
    if (!HAS_GEO) console.log("There is no location data, so no address is looked up. `make geo` fetches it.");
    const lines = [BUDGET_COLUMNS];
    for (const name of rows) {
        console.error(`measuring ${name}`);
        try {
            if (name in budgets) {
                const found = await budgets[name](options);
                for (const [work, , , figure] of found) console.error(`  ${work}: ${figure}`);
                lines.push(...found);
            } else {
                console.log(`\n${await extraRows[name](options)}`);
            }
        } catch (error) {
            console.error(`${name} failed: ${/** @type {Error} */ (error).message}`);
            process.exitCode = 1;
        }
        await cleanUp();
    }
    if (lines.length > 1) console.log(`\n${table(lines)}`);
}

if (process.argv.includes("--help")) {
    console.log(USAGE);
    process.exit();
}
let chosen;
try {
    chosen = readArguments();
} catch (error) {
    console.error(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
    process.exit(2);
}
await run(chosen);
