import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { ROOT, scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";

test("include_check_refuses_each_wrong_arrow", async () => {
    const cases = [
        ["handlers/a.c", '"server/app.h"', 0], ["cli/a.c", '"client/muster.h"', 0], ["server/http/a.c", "<microhttpd.h>", 0],
        ["server/a.c", '"handlers/site.h"', 1], ["base/a.h", "<db/db.h>", 1], ["client/a.c", '"server/app.h"', 1], ["handlers/a.c", '"client/muster.h"', 1],
        ["db/a.c", '"base/../server/app.h"', 1], ["server/peers/a.c", "<microhttpd.h>", 1], ["server/a.c", "<jansson.h>", 1], ["handlers/a.c", "<sqlite3.h>", 1],
    ];
    for (const [file, header, expected] of cases) {
        const cwd = scratch();
        mkdirSync(dirname(`${cwd}/${file}`), { recursive: true });
        writeFileSync(`${cwd}/${file}`, `#include ${header}\n`);
        assert.equal((await runProgram(`${ROOT}scripts/check-includes`, [], { cwd })).status, expected, `${file} includes ${header}`);
    }
});
