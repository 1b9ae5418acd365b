// A studio that overrides every template and static file with a copy of a release's.
import assert from "node:assert/strict";
import { test } from "node:test";
import { releases } from "../../released/releases.js";
import { openTab, startBrowser } from "../../support/browser.js";
import { ok } from "../../support/http.js";
import { startServer } from "../../support/server.js";
import { follow } from "../steps.js";

for (const release of releases())
    test(`overrides_from_${release.name}_show_every_page_and_send_every_form`, release.needsHistory, async (t) => {
        const settings = { ...release.settings, "portal.folder": release.checkOut(["templates", "static"]) };
        const server = await startServer(t, { data: `${release.unpack()}/data`, at: release.at, settings });
        const page = await openTab(await startBrowser(t));
        for (const { request, answer } of JSON.parse(release.read("answers.json")))
            if (answer.type?.startsWith("text/html")) assert.equal((await page.goto(server.url + request.path)).status(), 200, request.path);
        await page.goto(`${server.url}/species/Fern`);
        assert.equal(await page.textContent("h1"), "Fern Alive");

        await page.goto(`${server.url}/admin`);
        await page.fill("[name=token]", release.tokens.admin);
        await follow(page, () => page.keyboard.press("Enter"));
        for (const link of await page.locator("[aria-label=Console] a").evaluateAll((links) => links.map(({ href }) => href)))
            assert.equal((await page.goto(link)).status(), 200, link);

        const read = (path) => ok(server.get(`/api/v1/${path}`, { token: release.tokens.admin }));
        const [{ version, platform }] = (await read("releases")).releases;
        for (const [form, values, action] of [
            ["set-messages", { welcome: "Hello" }, "set_messages"],
            ["create-token", { name: "new" }, "create_token"],
            ["revoke-token?id=2", {}, "revoke_token"],
            ["add-rule", { kind: "deny_address", value: "203.0.113.200" }, "add_rule"],
            [`end-rule?id=${(await read("admin/rules")).rules[0].id}`, {}, "delete_rule"],
            ["retract", { address: "198.18.0.1" }, "retract"],
            ["blacklist", { value: "Moss" }, "add_rule"],
            [`delete-species?name=${(await read("species")).species[0].name}`, {}, "delete_species"],
            [`roll-out?version=${version}&platform=${platform}`, { percent: "7" }, "roll_out"],
            [`withdraw?version=${version}&platform=${platform}`, {}, "withdraw"],
        ]) {
            await page.goto(`${server.url}/admin/do/${form}`);
            for (const [name, value] of Object.entries(values)) {
                const field = `[name=${name}]`;
                await (name === "kind" ? page.selectOption(field, value) : page.fill(field, value));
            }
            for (let presses = 0; !page.url().includes("done="); presses++) {
                assert.ok(presses < 2, `${form}: ${await page.innerText("main")}`);
                await follow(page, () => page.locator("form[action*='/do/'] button").last().click());
            }
            const [entry] = (await read("admin/audit")).entries;
            assert.deepEqual([entry.action, entry.outcome], [action, "done"], form);
        }
    });
