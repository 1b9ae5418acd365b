import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { ROOT, scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";

function check(files) {
    const cwd = scratch();
    for (const [file, text] of Object.entries(files)) {
        mkdirSync(dirname(`${cwd}/${file}`), { recursive: true });
        writeFileSync(`${cwd}/${file}`, `${text}\n`);
    }
    return runProgram(`${ROOT}scripts/check-includes`, [], { cwd });
}

test("the_structure_check_refuses_an_include_that_points_the_wrong_way", async () => {
    const cases = [
        ["handlers/a.c", '"server/app.h"', 0], ["cli/a.c", '"client/lib/muster.h"', 0], ["http/a.c", "<microhttpd.h>", 0],
        ["server/a.c", '"handlers/site.h"', 1], ["base/a.h", "<db/db.h>", 1], ["client/a.c", '"server/app.h"', 1], ["handlers/a.c", '"client/lib/muster.h"', 1],
        ["db/a.c", '"base/../server/app.h"', 1], ["server/peers/a.c", "<microhttpd.h>", 1], ["server/a.c", "<jansson.h>", 1], ["handlers/a.c", "<sqlite3.h>", 1],
        ["vivarium/a.c", "<muster.h>", 0], ["vivarium/a.c", '"client/lib/worker.h"', 1], ["vivarium/a.c", '"formats/links/packet.h"', 1], ["sandbox/a.c", '"vivarium/commands.h"', 1],
        ["http/a.c", '"server/settings/settings.h"', 1], ["server/a.c", '"http/http.h"', 1], ["formats/a.c", '"db/db.h"', 1], ["handlers/a.c", '"db/rules.h"', 1],
    ];
    for (const [file, header, expected] of cases)
        assert.equal((await check({ [file]: `#include ${header}` })).status, expected, `${file} includes ${header}`);
});

test("the_structure_check_names_the_includes_of_a_cycle_between_subjects", async () => {
    const chain = {
        "server/census/a.c": '#include "server/peers/peers.h"\n#include "server/census/a.h"',
        "server/peers/a.c": '#include "server/services.h"',
        "server/services.h": '#include "server/rules/rules.h"',
        "server/history/a.c": '#include "server/census/census.h"',
    };
    assert.equal((await check(chain)).status, 0);
    const { status, stderr } = await check({ ...chain, "server/rules/kinds/a.c": '#include "server/census/census.h"' });
    assert.equal(status, 1);
    assert.match(stderr, /cycle between server\/census server\/peers server\/rules server\/services:/);
    assert.match(stderr, /server\/rules\/kinds\/a.c:1 includes server\/census\/census.h/);
    assert.doesNotMatch(stderr, /history/);
});

test("the_structure_check_refuses_a_query_in_a_handler", async () => {
    assert.equal((await check({ "handlers/api/a.c": "void list(struct db *reader) { rules_list(reader); }" })).status, 0);
    for (const call of ["db_rules_list(reader)", 'DB_RUN(reader, "SELECT 1")']) {
        const { status, stderr } = await check({ "handlers/api/a.c": `\n${call};` });
        assert.equal(status, 1);
        assert.match(stderr, /handlers\/api\/a.c:2: a handler must call a subject/);
    }
});
