// What a preview promises, and the searches that lead to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startStudio } from "../../releases/studio.js";
import { adminOf } from "../../rules/admin.js";
import { startBrowser } from "../../support/browser.js";
import { ok } from "../../support/http.js";
import { HOUR, MINUTE, startServer } from "../../support/server.js";
import { stopClock } from "../steps.js";
import { openConsole } from "./console.js";

const SHARED = { from: "192.0.2.50" };

test("previews", async (t) => {
    const browser = await startBrowser(t);

    await t.test("withdrawal_that_has_become_the_last_release_is_previewed_again", async (t) => {
        const studio = await startStudio(t);
        for (const version of ["1.0", "1.1"]) await studio.publish(version);
        const tab = await openConsole(browser, studio.server);
        await tab.open("/do/withdraw?version=1.0");
        await ok(studio.server.post("/api/v1/releases/withdraw", { version: "1.1" }, { token: studio.token }));
        await tab.press("Withdraw");
        assert.match(await tab.text(), /nothing was done.*No other version is fully rolled out/);
        assert.equal((await studio.check("0.1")).version, "1.0");

        await tab.open("/do/roll-out?version=1.0");
        await tab.fill({ percent: "0 %" });
        await tab.press("Preview");
        assert.match(await tab.text("#preview"), /to 0% of installs.*No other version is fully rolled out/);
        await tab.open("/do/roll-out?version=1.1&track=stable");
        assert.match(await tab.text(".fault"), /has been withdrawn/);
    });

    await t.test("retraction_that_has_grown_is_previewed_again_and_spares_a_shared_address", async (t) => {
        const server = await startServer(t);
        const tab = await openConsole(browser, server);
        const play = async (n) => (await ok(server.report(n, { Fern: 10 }, SHARED)), ok(server.register(n, { ...SHARED, port: 1000 + n })));
        const { handle } = await play(0);
        await tab.open(`/do/retract?address=${SHARED.from}`);
        for (const n of [1, 2, 3]) await play(n);
        await tab.press("Retract and ban");
        assert.match(await tab.text(), /nothing was done.*come from 4 peers/);
        assert.deepEqual(await server.totals(), { Fern: 40 });

        await tab.open(`/do/retract?peer=${handle}`);
        assert.match(await tab.text("#preview"), /also shut out 3 other peers/);
        assert.equal(await tab.text("button.danger"), "Retract only");

        await ok(server.report(9, { Fern: 10 }));
        await tab.open("/do/retract?address=0.0.0.0/0");
        assert.match(await tab.text("#preview"), /reports of 2 addresses, which is everyone in that range/);
        await tab.open("/do/add-rule?kind=max_population&value=1");
        assert.match(await tab.text("#preview"), /refuse the reports of most players: 5 of 5/);
        await tab.open("/do/add-rule?kind=max_population&value=1,000");
        assert.match(await tab.text("#preview h2"), /to 1000\.$/);
        await tab.open("/do/add-rule?kind=max_population&value=1,5");
        assert.match(await tab.text(".fault"), /whole number/);
    });

    await t.test("times_are_typed_in_the_zone_that_the_page_shows_and_species_by_any_part", async (t) => {
        const server = await startServer(t); // at 12:00 UTC, which is 21:00 in Tokyo
        await ok(server.report(1, { "Araña Roja": 7, Mossback: 3 }));
        const [admin, tab] = [await adminOf(server), await openConsole(browser, server, { timezoneId: "Asia/Tokyo" })];
        async function found(fields) {
            await tab.fill({ from: "", to: "", species: "", ...fields });
            await tab.press("Search");
            return tab.page.locator("main tbody tr").count();
        }
        await tab.open("/reports");
        const shown = await tab.text("main tbody time");
        assert.equal(await found({ from: "2026-01-05", to: "2026-01-05" }), 1);
        assert.equal(await found({ from: shown, to: "2026-01-05 21:01" }), 1);
        assert.deepEqual([await tab.value("from"), await tab.value("to")], ["2026-01-05 21:00", "2026-01-05 21:01"]);
        assert.equal(await found({ to: "2026-01-05 12:01" }), 0);
        assert.equal(await found({ to: "2026-01-05T12:01Z" }), 1);
        assert.equal(await found({ from: "2026-02-30" }), 0);
        assert.match(await tab.text(".fault"), /from must be/i);
        assert.equal((await admin.get("reports?from=2026-01-05&to=2026-01-05")).reports.length, 1);

        assert.equal(await found({ species: "arana" }), 1);
        assert.match(await tab.text("#species-note"), /This shows “Araña Roja”/);
        await tab.open("/moderation?species=Mosbak");
        assert.match(await tab.text("#species-note"), /Did you mean “Mossback”/);

        await tab.open("/do/add-rule?kind=deny_address&value=192.0.2.78");
        await tab.fill({ expires: "2027-01-01" });
        await tab.press("Update the preview");
        assert.match(await tab.text("#preview h2"), /Bans 192\.0\.2\.78, until 2026-12-31 15:00 UTC/);
        await tab.press("Ban");
        assert.match(await tab.text("main table"), /1 Jan 2027, 00:00/);
        assert.match((await admin.get("audit")).entries[0].summary, /until 2026-12-31 15:00 UTC/);
    });

    await t.test("overview_refreshes_and_says_when_it_is_stale", async (t) => {
        const server = await startServer(t);
        const tab = await openConsole(browser, server);
        await stopClock(tab.page);
        await tab.open();
        await ok(server.register(1));
        await tab.page.clock.fastForward(MINUTE);
        await tab.page.waitForSelector(".figures dd:text-is('1')");
        await server.stop();
        await tab.page.clock.fastForward(MINUTE);
        assert.match(await tab.text(".stale-notice"), /These figures are stale/);
    });

    await t.test("overview_whose_session_has_ended_says_that_it_is_stale", async (t) => {
        const server = await startServer(t);
        const tab = await openConsole(browser, server);
        await stopClock(tab.page);
        await tab.open();
        await server.stall(12 * HOUR);
        await tab.page.clock.fastForward(MINUTE);
        assert.match(await tab.text(".stale-notice"), /These figures are stale/);
    });
});
