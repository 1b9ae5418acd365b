// A small known history, a studio's folder, and ways to read figures off pages.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ok } from "./http.js";
import { scratch } from "./places.js";
import { MINUTE, startServer } from "./server.js";

export const ODD_NAMES = ["<img src=x onerror=alert(1)>", "=1+1", "a/b?c#d", "نبات الصحراء", "月見草", "..", "{{game}} \"'%41", "W".repeat(100)];

/**
 * Four samples around midnight with a gap of two between them, and then these live totals:
 * Fern 130 on two peers, Moss 5 and Sprout 7. Dodo is gone, and is extinct six minutes later, when
 * the grace after the gap ends. Peer 1 is in Japan on 1.4, and peer 2 in Britain on 1.5 in the channel "pvp".
 */
export async function startKnownWorld(t, { settings, ...options } = {}) {
    const server = await startServer(t, {
        at: Date.parse("2026-01-05T23:48:30Z"),
        settings: { "geo.override": "198.18.0.1=35.7/139.7/JP, 198.18.0.2=51.5/-0.1/GB", ...settings },
        ...options,
    });
    const second = { channel: "pvp", version: "1.5.0" };
    const round = async (first, other) => {
        await Promise.all([server.register(1), server.register(2, second), server.report(1, first), server.report(2, other, second)].map(ok));
    };
    const wait = () => server.advance(6 * MINUTE);
    await round({ Fern: [40, { births: 4, starved: 1 }], Moss: 50, Dodo: 9 }, { Fern: 10 }).then(wait);
    await round({ Fern: [1200, { births: 6, killed: 3 }], Moss: 30, Dodo: 2 }, { Fern: [34, { killed: 2 }] }).then(wait);
    await server.restart({ down: 12 * MINUTE });
    await round({ Fern: [80, { births: 1, starved: 2 }], Moss: 20 }, { Fern: 20 }).then(wait);
    await round({ Fern: 90, Moss: 10, Sprout: 3 }, { Fern: 20 }).then(wait);
    await round({ Fern: 100, Moss: 5, Sprout: 7 }, { Fern: 30 });
    return server;
}

/** A folder for portal.folder, from `{ path: content }`. */
export function folderWith(files) {
    const folder = scratch();
    for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(`${folder}/${path}`), { recursive: true });
        writeFileSync(`${folder}/${path}`, content);
    }
    return folder;
}

const ENTITIES = { lt: "<", gt: ">", quot: '"', "#39": "'", amp: "&" };
export const unescape = (html) => html.replace(/&(lt|gt|quot|#39|amp);/g, (_, name) => ENTITIES[name]);
export const plain = (html) => unescape(html.replace(/<[^>]*>/g, " ").replace(/\s+/g, " ").trim());

/** The markup of the element with that id, which must not hold another of its kind. */
export const part = (html, id) => html.match(new RegExp(`<(\\w+)[^>]* id="${id}"[^]*?</\\1>`))[0];

/** The text of each row or list item. */
export const rows = (html) => (html.replace(/<thead>[^]*?<\/thead>/, "").match(/<(tr|li)[ >][^]*?<\/\1>/g) ?? []).map(plain);

/** What a chart shows on hover, and the addresses of its CSV and JSON. */
export function chart(html, id) {
    const markup = part(html, id);
    const [csv, json] = [...markup.matchAll(/href="([^"]*)"/g)].map(([, link]) => unescape(link));
    return { markup, csv, json, ...JSON.parse(unescape(markup.match(/data-chart="([^"]*)"/)[1])) };
}

/** The names in the rows of a page's list. */
export const namesIn = (html) => [...part(html, "list").matchAll(/"row"><a [^>]*><bdi>([^<]*)/g)].map(([, name]) => unescape(name));
