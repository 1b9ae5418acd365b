import assert from "node:assert/strict";
import { test } from "node:test";
import { startStudio } from "../../releases/studio.js";
import { startBrowser } from "../../support/browser.js";
import { SOAK } from "../../support/places.js";
import { FILLED_PLACES, HOURLY, PLACES, fillWithOddNames, openConsole } from "./console.js";

// axe and the browser are slow, so only a soak audits every screen, and tries more widths.
const isAudited = (place) => SOAK || place === "";
const WIDTHS = SOAK ? [1280, 1030, 800, 360] : [1280, 390];

test("every_screen_fits_a_desktop_and_a_phone_with_the_longest_names", async (t) => {
    const [browser, studio] = await Promise.all([startBrowser(t), startStudio(t, { settings: HOURLY })]);
    let tab = await openConsole(browser, studio.server, { width: 390 });
    for (const place of SOAK ? PLACES : PLACES.slice(0, 1)) {
        assert.equal((await tab.open(place)).status(), 200, place);
        await tab.assertFits();
    }

    await fillWithOddNames(studio);
    tab = await openConsole(browser, studio.server, { token: tab.token });
    for (const place of [...PLACES, ...FILLED_PLACES]) {
        assert.equal((await tab.open(place)).status(), 200, place);
        assert.equal(await tab.page.locator("main img").count(), 0, `${place} runs a player's markup`);
        for (const [i, width] of WIDTHS.entries()) {
            await tab.resize(width);
            if (SOAK) await tab.page.emulateMedia({ colorScheme: i % 2 ? "dark" : "light" });
            await tab.assertFits({ audit: isAudited(place) && (SOAK || i === 0) });
        }
    }
});
