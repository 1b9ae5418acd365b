import assert from "node:assert/strict";
import { test } from "node:test";
import { PLATFORM, startStudio } from "../../releases/studio.js";
import { adminOf } from "../../rules/admin.js";
import { startBrowser } from "../../support/browser.js";
import { ok } from "../../support/http.js";
import { MINUTE, addressOf, startServer } from "../../support/server.js";
import { openConsole } from "./console.js";

test("forms", async (t) => {
    const browser = await startBrowser(t);

    async function start(t) {
        const server = await startServer(t);
        await Promise.all([1, 2, 3].flatMap((n) => [server.register(n), server.report(n, { Mossback: 10 })]).map(ok));
        const [admin, tab] = [await adminOf(server), await openConsole(browser, server)];
        return { server, admin, tab, rules: async () => (await admin.get("rules")).rules };
    }

    await t.test("rule_says_whom_it_hits_and_warns_of_everyone_of_a_typo_and_of_ones_own_address", async (t) => {
        const { server, tab, rules } = await start(t);
        await tab.open("/rules");
        await tab.press("Add a rule…");
        await tab.press("Quarantine reports");
        assert.equal(await tab.press("Preview"), 400);
        assert.match(await tab.text(".fault"), /Say whom to quarantine/);
        await tab.fill({ scope: "all" });
        await tab.press("Preview");
        assert.match(await tab.text("#preview"), /This hits everyone: 3 peers.*Reporting peers 3 of 3 Their creatures 30/);

        await tab.fill({ scope: "", value: addressOf(2) });
        await tab.press("Quarantine");
        assert.match(await tab.text(), /not what the last preview showed.*Reporting peers 1 of 3/);
        assert.deepEqual(await rules(), []);
        await tab.press("Quarantine");
        assert.deepEqual(await server.totals(), { Mossback: 20 });

        await tab.open("/do/blacklist?value=Mosback");
        assert.match(await tab.text("#preview"), /No species called “Mosback”.*Did you mean “Mossback”\?.*Peers that report it 0 of 3/);
        await tab.press("Blacklist anyway");
        assert.match(await tab.text(".done"), /matches nothing at present/);

        await tab.open("/do/add-rule?kind=deny_address&value=127.0.0.0/8");
        assert.match(await tab.text("#preview"), /This bans your own address, 127\.0\.0\.1/);
        await tab.press("Ban");
        await tab.press("Sign out");
        assert.match(await tab.text(), /This address is banned/);
        await tab.signIn();
        await tab.open("/rules");
        await tab.press("End…");
        assert.match(await tab.text("#preview"), /Ends rule 3: Bans 127\.0\.0\.0\/8/);
        await tab.press("End the rule");
        assert.equal((await server.get("/")).status, 200);
    });

    await t.test("form_that_is_reloaded_or_sent_twice_acts_once_and_end_lifts_a_repeated_ban", async (t) => {
        const { server, admin, tab, rules } = await start(t);
        const sendTwice = async (label) => {
            await tab.page.$eval("form.form", (form) => fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)), redirect: "manual" }).then(() => {}));
            await tab.press(label);
            assert.match(await tab.text(".done"), /sent twice, and acted once/);
        };
        await tab.open("/do/create-token");
        await tab.fill({ name: "zone 1" });
        await sendTwice("Make a token");
        const secret = await tab.text("#secret");
        await tab.page.reload();
        assert.equal((await admin.get("tokens")).tokens.length, 3);
        await ok(server.call("PUT", "/api/v1/templates/a", { token: secret, body: {} }));

        const ban = `/do/add-rule?kind=deny_address&value=${addressOf(1)}`;
        await tab.open(ban);
        await sendTwice("Ban");
        await tab.open(`${ban}/32&reason=again`);
        assert.match(await tab.text("#preview"), /Nothing to add\. Rule 1 does this/);
        assert.equal((await rules()).length, 1);

        await admin.rule("deny_address", addressOf(1), { reason: "through the API" });
        await tab.open("/do/end-rule?id=1");
        assert.match(await tab.text("#preview"), /and 1 other rule with the same effect/);
        await sendTwice("End the rule");
        await ok(server.register(1));
    });

    await t.test("stale_form_is_caught_and_a_message_that_was_not_edited_is_not_saved", async (t) => {
        const { admin, tab } = await start(t);
        await tab.open("/messages");
        await ok(admin.call("PUT", "messages", { welcome: "\nTheirs\r\ntoo" }));
        await tab.fill({ message_of_the_day: "one\ntwo + three" });
        await tab.press("Save the messages");
        assert.deepEqual(await admin.get("messages"), { welcome: "\nTheirs\r\ntoo", message_of_the_day: "one\ntwo + three" });

        await ok(admin.call("PUT", "messages", { message_of_the_day: "Theirs" }));
        await tab.fill({ message_of_the_day: "" });
        assert.equal(await tab.press("Save the messages"), 409);
        assert.match(await tab.text(), /nothing was saved.*Someone else has made it: “Theirs”/);
        assert.equal((await admin.get("messages")).message_of_the_day, "Theirs");
        await tab.press("Save the messages");
        assert.deepEqual(await admin.get("messages"), { welcome: "\nTheirs\r\ntoo", message_of_the_day: "" });

        const id = await admin.rule("max_growth", 5);
        await tab.open(`/do/end-rule?id=${id}`);
        await admin.end(id);
        assert.equal(await tab.press("End the rule"), 404);
        assert.match(await tab.text(".fault"), /someone has ended it/);
    });

    await t.test("revoking_names_the_token_and_warns_of_the_last_one", async (t) => {
        const { admin, tab } = await start(t);
        await tab.open("/tokens");
        await tab.press("Revoke…");
        assert.match(await tab.text("#preview"), /Revokes admin token 2.*this signs you out/);
        await ok(admin.call("DELETE", "tokens/1"));
        assert.equal(await tab.press("Revoke the token"), 409);
        assert.match(await tab.text(), /Someone else has changed this.*This is the last admin token/);
        await tab.press("Revoke the token");
        assert.equal(await tab.signIn(), 401);
    });

    await t.test("releases_show_uptake_and_crashes_and_a_rollout_starts_from_its_track_and_is_audited_in_words", async (t) => {
        const studio = await startStudio(t);
        const { server } = studio;
        await studio.publish("1.4.0");
        await studio.publish("1.5.0", {}, { track: "beta", rollout: 10 });
        await Promise.all([1, 2, 3, 4].map((n) => ok(server.register(n, { version: n === 4 ? "1.5" : "1.4.0" }))));
        for (const version of ["1.5.0", "1.5.0", "v1.5"]) await ok(server.post("/api/v1/crashes", { version, runtime: "Mono 6.8", log: "Boom" }));
        const [admin, tab] = [await adminOf(server), await openConsole(browser, server)];
        const tracks = async () => JSON.stringify((await studio.list())[0].tracks);

        await tab.open("/releases");
        assert.match(await tab.text(), /1\.5\.0 .*25%, 1 peer Crashes 3 in all.*10% of beta.*1\.4\.0 .*75%, 3 peers Crashes None/);
        await tab.press("Roll out…");
        assert.deepEqual([await tab.value("track"), await tab.value("percent")], ["beta", "10"]);
        await tab.fill({ percent: "50" });
        await tab.press("Preview");
        assert.match(await tab.text("#preview"), new RegExp(`Offers 1\\.5\\.0 for ${PLATFORM} on beta to 50% .* 10% of beta`));
        await ok(server.post("/api/v1/releases/rollout", { version: "1.5.0", percent: 0 }, { token: studio.token }));
        assert.equal(await tab.press("Set the rollout"), 409);
        assert.match(await tab.text("#preview"), / 0% of beta/);
        await tab.press("Set the rollout");
        assert.match(await tracks(), /beta\D+50/);
        assert.doesNotMatch(await tracks(), /stable/);
        await tab.press("Withdraw…");
        await tab.press("Withdraw");
        assert.match(await tab.text(".release"), /Nobody Withdrawn/);

        await tab.follow(() => tab.page.click(".release .facts a"));
        assert.equal((await tab.text()).match(/Runtime Mono 6\.8/g).length, 2);

        await admin.end(await admin.rule("deny_version", "1.3", { reason: "Too old" }));
        await admin.call("DELETE", "rules/7");
        await tab.resize(390);
        await tab.open("/audit");
        await tab.assertFits();
        const log = await tab.text("tbody");
        assert.match(log, /Tried to end a rule id: 7 Refused: Not found.*Ended rule 1: Disables version 1\.3.*Too old Done.*Withdrew 1\.5\.0.*on beta to 50%.*Signed in.*Published 1\.5\.0 for test-x64, to 10% of beta/);
        assert.doesNotMatch(log, /[a-z]_[a-z]|signatures|[{}]/);
    });

    await t.test("address_that_keeps_meeting_a_limit_is_shown_and_one_rule_raises_its_limits", async (t) => {
        const server = await startServer(t, { settings: { "limits.requests_per_minute": 30 } });
        const flood = async () => (await Promise.all(Array.from({ length: 40 }, (_, n) => server.register(n + 1, { from: "203.0.113.9", port: 50000 + n })))).filter(({ status }) => status !== 200).length;
        for (let minute = 0; minute < 2; minute++) {
            assert.ok((await flood()) >= 10);
            await server.advance(2 * MINUTE);
        }
        const tab = await openConsole(browser, server);
        assert.match(await tab.text("#attention"), /203\.0\.113\.9 keeps meeting a limit/);
        await tab.press("See the limits");
        assert.match(await tab.text("#hits"), /Requests in a minute limits\.requests_per_minute 20 2/);
        await tab.press("Raise its limits…");
        assert.match(await tab.text("#preview"), /to 1000 for 203\.0\.113\.9.*32 times the usual requests/);
        await tab.press("Set the limit");
        assert.equal(await flood(), 0);
    });

    await t.test("rule_is_found_among_hundreds", async (t) => {
        const { admin, tab } = await start(t);
        await Promise.all(Array.from({ length: 20 }, async (_, group) => {
            for (let n = 0; n < 10; n++) await admin.rule("deny_address", `10.${group}.${n}.0/24`, { reason: group + n ? "spam" : "Flooding the café" });
        }));
        await tab.open("/rules");
        assert.match(await tab.text(), /200 rules.*Page 1 of 4/);
        for (const [search, found] of [["10.7.3.99", /10\.7\.3\.0\/24/], ["cafe", /10\.0\.0\.0\/24/]]) {
            await tab.fill({ search });
            await tab.press("Search");
            assert.match(await tab.text(), /1 of 200 rules/);
            assert.match(await tab.text("tbody"), found);
        }
    });
});
