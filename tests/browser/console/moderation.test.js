import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf } from "../../rules/admin.js";
import { startBrowser } from "../../support/browser.js";
import { assertProblem, ok } from "../../support/http.js";
import { addressOf, startServer } from "../../support/server.js";
import { HOURLY, openConsole, playHours } from "./console.js";

const CHEAT = 66;

/** Twelve hours ago, a cheat sent one false report, and an hour later it left. */
async function startAfterCheat(t, during) {
    const server = await startServer(t, { settings: HOURLY });
    await playHours(server, 16, async (hour) => {
        if (hour === 4) await ok(server.report(CHEAT, { Mossback: 9000 }));
        if (hour === 5) await ok(server.leave(CHEAT));
        await during?.(server, hour);
    });
    return server;
}

const chartOf = (tab, id) => tab.page.$eval(`#${id} [data-chart]`, (canvas) => JSON.parse(canvas.dataset.chart).series);
const highest = ({ values }) => Math.max(...values);

test("moderation", async (t) => {
    const browser = await startBrowser(t);

    for (const options of [{ width: 1280 }, { width: 390, hasTouch: true, javaScriptEnabled: false }])
        await t.test(`cheat_who_left_is_retracted_and_banned_from_the_overview_without_typing_at_${options.width}_px`, async (t) => {
            const server = await startAfterCheat(t);
            const tab = await openConsole(browser, server, options);
            assert.match(await tab.text("#attention"), /Mossback spiked to 9,215, from a usual 215/);
            await tab.press("See who sent it");
            assert.match(await tab.text("#senders tbody tr"), new RegExp(`^${addressOf(CHEAT)} Stands out .*9,000`));
            await tab.press(addressOf(CHEAT), "#senders");
            await tab.press("Retract and ban…");
            await tab.assertFits();
            assert.match(await tab.text("#preview"), new RegExp(`every kept report from ${addressOf(CHEAT)}.*also bans ${addressOf(CHEAT)}`));
            assert.match(await tab.text("#preview table"), /Reports Highest Mossback 1 9,000/);
            const [before, after] = await chartOf(tab, "forecast_chart");
            assert.deepEqual([highest(before), highest(after)], [9215, 215]);

            await tab.press("Retract and ban");
            assert.match(await tab.text(".done"), new RegExp(`Bans ${addressOf(CHEAT)}.*Retracted 1 report from ${addressOf(CHEAT)}`));
            assertProblem(await server.register(CHEAT), 403, "denied");
            await tab.press("Back to the overview");
            assert.match(await tab.text("#attention"), /Nothing/);
            await tab.open("/moderation?species=Mossback");
            const [now] = await chartOf(tab, "population_chart");
            assert.deepEqual(now.values.slice(-12), after.values.slice(-12), "the preview was the result");
        });

    await t.test("any_part_of_the_chart_leads_to_its_senders_and_a_retracted_peer_can_still_be_banned", async (t) => {
        const server = await startAfterCheat(t, async (server, hour) => {
            if (hour === 4) await Promise.all([server.report(67, { Mossback: 800 }), server.report(68, { Mossback: 700 }, { channel: "mine" })].map(ok));
            if (hour === 5) await ok(server.report(67, { Mossback: 40 }));
        });
        const tab = await openConsole(browser, server);
        const pick = async (hoursAgo) => {
            const chart = tab.page.locator("#population_chart .canvas");
            const { width } = await chart.boundingBox();
            await tab.follow(() => chart.click({ position: { x: width * (1 - hoursAgo / 24), y: 60 } }));
            return tab.text("#senders");
        };
        assert.doesNotMatch(await pick(2.5), new RegExp(addressOf(CHEAT)));
        // One left, one then sent a normal report, and one has a channel of its own.
        assert.match(await pick(11.5), new RegExp(`${addressOf(CHEAT)}.*${addressOf(67)}.*${addressOf(68)}.*in mine.*${addressOf(5)}`));

        await tab.open("/reports");
        await tab.fill({ species: "mossback", min_population: "1000" });
        await tab.press("Search");
        assert.equal(await tab.page.locator("tbody tr").count(), 1);
        await tab.follow(() => tab.page.click("tbody .handle"));
        await tab.press("Retract and ban…");
        assert.match(await tab.text("#preview"), new RegExp(`peer \\w{16} at ${addressOf(CHEAT)}`));
        await tab.press("Retract only");
        await ok(server.register(CHEAT));
        await tab.press("Ban…");
        await tab.press("Ban");
        assertProblem(await server.register(CHEAT), 403, "denied");
    });

    await t.test("overview_charts_the_traffic_and_names_a_false_report_that_no_sample_saw", async (t) => {
        const server = await startServer(t, { settings: HOURLY });
        await (await adminOf(server)).rule("deny_address", addressOf(9));
        await playHours(server, 3, async (hour) => {
            if (hour !== 1) return;
            await ok(server.report(CHEAT, { Mossback: 9000 }));
            await ok(server.leave(CHEAT));
            await Promise.all([server.register(9), server.register(9), server.get("/nothing")]);
            await ok(server.post("/api/v1/crashes", { version: "1.4.0", log: "Division by zero" }));
        });
        await server.restart();
        const tab = await openConsole(browser, server);
        const charted = async (id) => (await chartOf(tab, `${id}_chart`))[0].values.slice(-3);
        assert.deepEqual(await Promise.all(["peers", "reports", "refusals", "crashes"].map(charted)), [[5, 5, 5], [5, 6, 5], [0, 2, 0], [0, 1, 0]]);
        assert.match(await tab.text("#attention"), new RegExp(`${addressOf(CHEAT)} reported 9,000 creatures.*A new crash: Division by zero`));
    });
});
