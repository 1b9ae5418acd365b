// The requests that the load sends. A "stream" is one kind of request. It is passed to the sender
// (load.lua or paced.c) as a file: the text that each reply must contain, then the request
// templates, separated by form feeds. Peer n uses template n, modulo their number. The sender fills
// in these placeholders:
//
//     $address  $peer_number  $port  $milliseconds
//
// Each value but the address is exactly as long as its placeholder, so Content-Length stays right.
// Addresses are spread evenly over IPv4. They appear only as the text of X-Forwarded-For.
import { seeded } from "../tests/support/random.js";

/** @typedef {{ expected: string, templates: string[] }} Stream */

const ID = "00000000-0000-4000-8000-$peer_number";
const VERSIONS = ["1.4.0", "1.4.1", "1.4.2", "1.4.2"];

/** @type {(target: string, headers?: string[], body?: string) => string} */
function template(target, headers = [], body = "") {
    const framing = body ? ["Content-Type: application/json", `Content-Length: ${body.length}`] : [];
    const start = `${body ? "POST" : "GET"} ${target} HTTP/1.1`;
    return [start, "Host: 127.0.0.1", "X-Forwarded-For: $address", ...headers, ...framing, "", body].join("\r\n");
}

/** @type {(headers?: string[], moreFields?: string) => Stream} */
export const registrations = (headers, moreFields = "") => ({
    expected: '"contacts":[',
    templates: VERSIONS.map((version) =>
        template("/api/v1/peers", headers, `{${moreFields}"id":"${ID}","version":"${version}","port":$port}`),
    ),
});

/**
 * Reports of 20 species out of 200, each with its births and deaths.
 * @param {string[]} headers @param {string} moreFields
 * @returns {Stream}
 */
export function reports(headers = [], moreFields = "") {
    const random = seeded(8);
    const world = () =>
        Array.from({ length: 20 }, (_, i) => ({
            name: `Species ${i * 10 + random.below(10)}`,
            population: 1 + random.below(400),
            counters: { births: random.below(60), starved: random.below(30), killed: random.below(30) },
        }));
    const templates = Array.from({ length: 256 }, (_, n) => {
        const head = `"peer":"${ID}","version":"${VERSIONS[n % VERSIONS.length]}","tick":$milliseconds`;
        return template("/api/v1/reports", headers, `{${moreFields}${head},"species":${JSON.stringify(world())}}`);
    });
    return { expected: '"accepted":true,"duplicate":false', templates };
}

/** The same, from a game that has a channel for each room, with one peer in each. @returns {Stream} */
export const reportsFromRooms = () => reports([], '"channel":"room $peer_number",');

/** @type {(headers?: string[]) => Stream} */
export const versionChecks = (headers) => ({
    expected: '"check_in"',
    templates: VERSIONS.map((version) => template(`/api/v1/updates?version=${version}&platform=linux-x86_64&install=${ID}`, headers)),
});

/** @type {(paths: string[], expected?: string) => Stream} */
export const pages = (paths, expected = "</html>") => ({ expected, templates: paths.map((path) => template(path)) });

/** A tracker tells the peers of one address apart by their ports, so 100,000 need two torrents. */
export const TORRENTS = ["a".repeat(20), "b".repeat(20)];

/** @type {Stream} */
export const announces = {
    expected: "5:peers180:",
    templates: TORRENTS.map((hash) =>
        template(`/announce?info_hash=${hash}&peer_id=-MU0001-$peer_number&port=$port&left=1&numwant=30&compact=1`, [
            "Connection: close",
        ]),
    ),
};
