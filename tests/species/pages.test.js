import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf, introduce } from "../rules/admin.js";
import { openTab, startBrowser, visit } from "../support/browser.js";
import { ok } from "../support/http.js";
import { part, plain, rows } from "../support/portal.js";
import { MINUTE, startServer } from "../support/server.js";

const ODD = "<img src=x onerror=alert(1)>/?#";
const LONG = "W".repeat(100);

async function startWorld(t) {
    const server = await startServer(t);
    const species = [["Fern", "plant", "Wren"], ["Moss", "Plant", ODD], ["Wolf", "Carnivore", "WREN"], ["Dodo", "Herbivore", "wren"], [LONG, LONG, LONG]];
    for (const [name, kind, author] of species) await ok(introduce(server, name, { kind, author, email: "secret@example.org" }));
    await ok(server.report(1, { Fern: 1200, Moss: 1300, Wolf: 3, Dodo: 1, [LONG]: 2, Stray: 9 }));
    await server.advance(6 * MINUTE);
    await ok(server.report(1, { Fern: 1200, Moss: 1300, Wolf: 3, [LONG]: 2, Stray: 9 }));
    return server;
}

async function page(server, path, status = 200) {
    const reply = await server.get(path);
    assert.equal(reply.status, status, path);
    assert.doesNotMatch(reply.text, /secret@|<img src=x/);
    return reply.text;
}

test("pages_show_authors_kinds_dates_and_the_top_of_each_kind", async (t) => {
    const server = await startWorld(t);
    for (const path of ["/", "/authors"])
        assert.equal(
            plain(part(await page(server, path), "champions")),
            `Top plants Moss by ${ODD} 1,300 Fern by Wren 1,200 Top carnivores Wolf by WREN 3 Top: ${LONG} ${LONG} by ${LONG} 2`,
        );
    const since = "5 Jan 2026, 12:00 UTC";
    assert.deepEqual(rows(part(await page(server, "/authors"), "list")).slice(0, 2), [`${ODD} 1,300 1 1 ${since}`, `Wren 1,203 2 3 ${since}`]);
    assert.deepEqual(rows(part(await page(server, "/authors/wREN"), "list")), [
        `Fern plant 1,200 1 ${since}`, `Wolf Carnivore 3 1 ${since}`, `Dodo Extinct Herbivore 0 0 ${since} 5 Jan 2026, 12:06 UTC`,
    ]);
    assert.match(plain(await page(server, "/species")), /Wolf Carnivore by WREN/);
    assert.doesNotMatch(await page(server, "/species/Stray"), /id="credit"/);
    await page(server, "/authors/Nobody", 404);

    await ok(server.post("/api/v1/species/Dodo/reintroduce"));
    assert.match(plain(part(await page(server, "/species/Dodo"), "credit")), /^Herbivore by wren \. Introduced .*12:00 UTC , and reintroduced .*12:06 UTC/);
    await ok(introduce(server, "Newborn"));
    assert.match(plain(await page(server, "/species/newborn")), /Newborn Awaiting reports Never seen\. Herbivore by Wren/);
});

test("blacklisted_species_leaves_every_page_at_once", async (t) => {
    const server = await startWorld(t);
    const paths = ["/", "/species?status=all", "/authors", "/authors/Wren"];
    for (const path of paths) assert.match(await page(server, path), /Wolf/);
    await (await adminOf(server)).rule("deny_species", "wolf");
    for (const path of paths) assert.doesNotMatch(await page(server, path), /Wolf/, path);
    await page(server, "/species/Wolf", 404);
});

test("author_pages_hold_odd_names_on_a_phone", async (t) => {
    const server = await startWorld(t);
    const tab = await openTab(await startBrowser(t), { width: 360 });
    await visit(tab, `${server.url}/authors/${LONG}`, { audit: false });
    await visit(tab, `${server.url}/authors`);
    await tab.getByRole("link", { name: ODD }).click();
    await tab.waitForURL(/\/authors\/./);
    assert.equal(await tab.textContent("h1"), ODD);
});
