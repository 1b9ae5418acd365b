import assert from "node:assert/strict";
import { test } from "node:test";
import { lacks, startNginx } from "../../operations/nginx.js";
import { newCertificate } from "../../operations/operator.js";
import { startBrowser } from "../../support/browser.js";
import { ok } from "../../support/http.js";
import { freePort } from "../../support/ports.js";
import { HOUR, runProgram, startServer } from "../../support/server.js";
import { HOURLY, openConsole, playHours } from "./console.js";

const TYPED = "Plants & co\n+ 100% “green”";

async function assertComesBack(server, tab) {
    await tab.open("/messages");
    await tab.fill({ message_of_the_day: TYPED });
    await server.stall(12 * HOUR);
    assert.equal(await tab.press("Save the messages"), 401);
    assert.match(await tab.text(), /Your session has ended.*what you typed is kept/);
    await tab.fill({ token: "mistyped" });
    await tab.press("Sign in");
    await tab.signIn();
    assert.equal(await tab.value("message_of_the_day"), TYPED);
    assert.equal((await ok(server.get("/api/v1/messages"))).message_of_the_day, "");
    await tab.press("Save the messages");
    assert.equal((await ok(server.get("/api/v1/messages"))).message_of_the_day, TYPED);

    await tab.open("/rules");
    await server.stall(12 * HOUR);
    await tab.page.context().clearCookies();
    await tab.fill({ search: "a b" });
    await tab.press("Search");
    assert.match(await tab.text(), /Your session has ended/);
    await tab.signIn();
    assert.deepEqual([await tab.text("h1"), await tab.value("search")], ["Rules", "a b"]);
}

test("sessions", async (t) => {
    const browser = await startBrowser(t);

    await t.test("admin_whose_session_ended_is_told_and_comes_back_to_what_was_typed", async (t) => {
        const server = await startServer(t);
        await assertComesBack(server, await openConsole(browser, server));
    });

    await t.test("old_tab_keeps_its_text_and_signs_out_even_over_the_rate_limit", async (t) => {
        const server = await startServer(t, { settings: { "limits.requests_per_minute": 40 } });
        const tab = await openConsole(browser, server);
        const signInElsewhere = () => tab.page.request.post(`${server.url}/admin`, { form: { token: tab.token } });
        await tab.open("/do/create-token");
        await tab.fill({ name: "zone 1" });
        await signInElsewhere();
        assert.equal(await tab.press("Make a token"), 403);
        assert.equal(await tab.value("name"), "zone 1");

        await signInElsewhere();
        while ((await server.get("/api/v1/messages")).status !== 429);
        const [{ name, value }] = await tab.page.context().cookies();
        const [reply] = await Promise.all([tab.page.waitForResponse(/sign-out/), tab.press("Sign out")]);
        assert.equal(reply.status(), 303);
        assert.equal(await tab.text("h1"), "Sign in to the console");
        await server.stall(HOUR);
        assert.equal((await server.get("/admin/rules", { headers: { Cookie: `${name}=${value}` } })).status, 401);
    });

    await t.test("console_works_behind_nginx_with_https_at_a_sub_path", { skip: lacks("nginx", "-v") }, async (t) => {
        const port = await freePort();
        const base = `https://127.0.0.1:${port}/muster`;
        const server = await startServer(t, { settings: { ...HOURLY, "server.public_url": base } });
        const tls = newCertificate("proxy");
        await startNginx(t, server, port, tls);
        await playHours(server, 6, (hour) => hour === 2 && ok(server.report(66, { Fern: 9000 })));
        const { status } = await runProgram("curl", ["-s", "--noproxy", "*", "--retry", "5", "--retry-connrefused", "--cacert", tls.certificate, `${base}/admin`]);
        assert.equal(status, 0);

        const tab = await openConsole(browser, server, { base, ignoreHTTPSErrors: true });
        const [{ secure, path }] = await tab.page.context().cookies();
        assert.deepEqual([secure, path], [true, "/muster/admin"]);
        for (const label of ["See who sent it", "198.18.0.66", "Retract and ban…", "Retract and ban"]) {
            const links = await tab.page.$$eval("[href], [src], [action]", (all) => all.map((each) => each.getAttribute("href") ?? each.getAttribute("src") ?? each.getAttribute("action")));
            assert.deepEqual(links.filter((link) => !/^(\/muster\/|[?#])/.test(link)), []);
            await tab.assertFits();
            assert.equal(await tab.press(label), 200);
        }
        assert.match(await tab.text(".done"), /Retracted 1 report/);
        await assertComesBack(server, tab);
        await tab.press("Sign out");
        assert.equal(tab.page.url(), `${base}/admin`);
    });
});
