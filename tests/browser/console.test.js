import assert from "node:assert/strict";
import { test } from "node:test";
import { assertPageWorks, openTab, startBrowser, visit } from "../support/browser.js";
import { assertProblem, ok } from "../support/http.js";
import { startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

const ODD = "<img src=x onerror=alert(1)>";

test("admin_signs_in_and_deals_with_a_cheat_in_the_browser", async (t) => {
    const [browser, server] = await Promise.all([startBrowser(t), startServer(t)]);
    for (let n = 1; n <= 12; n++) await Promise.all([server.register(n), server.report(n, { [ODD]: n === 7 ? 9000 : 40 + n })].map(ok));
    await ok(server.post("/api/v1/crashes", { log: `${ODD}\n  at World.Tick` }));
    const page = await openTab(browser, { width: 360 });
    const press = async (text) => {
        await page.click(`main :is(button, .button):text-is("${text}")`);
        await page.waitForLoadState();
    };

    await visit(page, `${server.url}/admin`);
    await page.fill("[name=token]", await createToken(server, "admin"));
    await press("Sign in");
    const sections = await page.$$eval("aside nav a", (links) => links.map((link) => link.href));
    assert.equal(sections.length, 10);
    for (const url of sections) await visit(page, url, { audit: /health|peers/.test(url) });

    await page.goto(`${server.url}/admin/suspects`);
    await press("Retract");
    await press("Preview");
    assert.match(await page.textContent(".facts"), /Retracted1/);
    assert.deepEqual(await server.totals(), { [ODD]: 9511 });
    await press("Retract reports");
    assert.deepEqual(await server.totals(), { [ODD]: 511 });

    await page.goto(`${server.url}/admin/peers?address=198.18.0.7`);
    await press("Ban");
    await page.fill("[name=expires]", "soon");
    page.wanted = `${server.url}/admin/do/add-rule`;
    await press("Add the rule");
    assert.match(await page.textContent("[role=alert]"), /expires must be a time/);
    await assertPageWorks(page);
    await page.fill("[name=expires]", "2027-01-01 12:00");
    await press("Add the rule");
    assertProblem(await server.register(7), 403, "denied");

    await page.goto(`${server.url}/admin/crashes`);
    await press("Reports");
    assert.equal(await page.textContent("td pre"), `${ODD}\n  at World.Tick`);

    for (const text of ["one\ntwo + three", ""]) {
        await page.goto(`${server.url}/admin/do/set-messages`);
        await page.fill("[name=message_of_the_day]", text);
        await press("Save the messages");
        assert.equal((await ok(server.get("/api/v1/messages"))).message_of_the_day, text);
    }

    await page.goto(`${server.url}/admin/audit`);
    assert.match(await page.textContent("tbody"), /set_messages[^]*add_rule[^]*retract[^]*sign_in/);
    await assertPageWorks(page, { audit: false });
    await press("Sign out");
    await page.waitForSelector("[name=token]");
});
