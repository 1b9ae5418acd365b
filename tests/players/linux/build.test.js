// The portable Linux build. scripts/check-portable has already checked what it needs of the system.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { startSecureFront } from "../../releases/fronts.js";
import { ROOT, scratch } from "../../support/places.js";
import { startServer } from "../../support/server.js";
import { BUILD, assertNotices, declared, output, watchForReport } from "../builds.js";

test("libraries_export_only_musters_names", () => {
    const names = (...words) => output("nm", "--defined-only", ...words).match(/(?<= [A-Z] )\S+/g).sort();
    assert.deepEqual([names("-g", `${BUILD}/libmuster.a`), names("-D", `${BUILD}/libmuster.so`)], [declared(), declared()]);
});

test("notices_hold_the_licence_of_each_library_that_is_linked_in", () => assertNotices(["curl", "jansson", "libsodium", "libusrsctp", "libzstd", "mbedtls"]));

for (const [kind, libraries] of Object.entries({ static: [`${BUILD}/libmuster.a`, "-lm"], shared: [`-L${BUILD}`, "-lmuster", `-Wl,-rpath,${BUILD}`] }))
    test(`meadow_with_only_the_${kind}_library_registers_and_reports_over_https`, async (t) => {
        const meadow = `${scratch()}/meadow`;
        output("gcc", `${ROOT}/examples/meadow.c`, `-I${BUILD}`, ...libraries, "-o", meadow);
        const server = await startServer(t);
        const { intercept, reported } = watchForReport();
        const front = await startSecureFront(t, server.url, intercept);
        const game = spawn(meadow, ["50001", front.url, "1.0"], { env: front.env, stdio: "ignore" });
        t.after(() => game.kill());
        await Promise.race([reported, once(game, "close")]);
        assert.deepEqual([await server.count(), (await server.totals()).Fern >= 10], [1, true]);
    });
