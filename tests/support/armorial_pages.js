// The Armorial's pages, as a reader sees them in Chromium.
import { after } from "node:test";
import { openTab, startBrowser, visit } from "./browser.js";

/** In the page: the visible texts of a list, a household or a profile. */
function readPage() {
    const all = (selector) => [...globalThis.document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((element) => element.innerText.trim());
    return {
        text: texts("main")[0],
        headings: texts("main h2"),
        names: texts(".who > div > a"),
        ranks: texts("td.place"),
        cells: texts("td.number"),
        columns: texts("th.number bdi"),
        rankings: all(".rankings a, .sheet a").map((link) => new URL(link.href).searchParams.get("sort")),
    };
}

/** Opens one tab for all tests of a file. `read` visits a path, and `follow` clicks a link. */
export async function openReader() {
    const page = await openTab(await startBrowser({ after }));
    return {
        page,
        async read(server, path) {
            await visit(page, `${server.url}${path}`, { audit: false });
            return page.evaluate(readPage);
        },
        async follow(selector) {
            await Promise.all([page.waitForNavigation(), page.click(selector)]);
            return page.evaluate(readPage);
        },
    };
}
