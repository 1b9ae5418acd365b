// What the console's pages show, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startStudio, succeeds } from "../releases/studio.js";
import { signIn } from "../support/console.js";
import { ok } from "../support/http.js";
import { part, plain } from "../support/portal.js";
import { MINUTE, addressOf, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

async function readerOf(server) {
    const session = await signIn(server, await createToken(server, "admin"));
    return async (place) => (await server.get(`/admin/${place}`, session)).text;
}

test("releases_tell_a_recall_and_pruned_files_from_a_withdrawal", async (t) => {
    const studio = await startStudio(t);
    for (const version of ["1.0", "1.1", "1.2", "1.3"]) await studio.publish(version);
    await succeeds(studio.release("withdraw", { version: "1.0" }));
    await succeeds(studio.release("recall", { version: "1.2", keys: studio.keys }));
    const read = await readerOf(studio.server);
    assert.match(plain(await read("releases")), /1\.2 Published .* Nobody Recalled Installs move to a newer release, or else to 1\.1 1\.1 Published .* 1\.0 Published .* Nobody Withdrawn/);
    assert.doesNotMatch(await read("releases"), /pruned/);
    await succeeds(studio.release("prune", { keep: 1 }));
    assert.match(plain(await read("releases")), /1\.0 Published .* Its files have been pruned/);
});

test("page_past_the_end_of_a_list_is_its_last_page", async (t) => {
    const server = await startServer(t);
    await Promise.all([server.register(1), server.report(1, { Fern: 5 })].map(ok));
    const read = await readerOf(server);
    for (const place of ["peers", "moderation"]) assert.ok((await read(`${place}?page=3`)).includes(`>${addressOf(1)}</a>`), place);
});

test("chart_of_nothing_but_zeros_has_a_line_and_says_so", async (t) => {
    const server = await startServer(t);
    await server.advance(18 * MINUTE);
    const read = await readerOf(server);
    const charts = { overview: ["population", "peers", "reports", "refusals", "crashes"], releases: ["uptake"] };
    for (const [place, names] of Object.entries(charts))
        for (const name of names) assert.match(part(await read(place), `${name}_chart`), /class="line" d="M\d+ 1000 [^]*Every value is 0/, name);
});
