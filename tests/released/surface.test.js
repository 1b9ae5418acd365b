import assert from "node:assert/strict";
import { test } from "node:test";
import { ROOT, built } from "../support/places.js";
import { ask } from "./answers.js";
import { releases } from "./releases.js";
import { surfaceOf } from "./surface.js";

for (const release of releases())
    test(`routes_fields_settings_metrics_options_files_and_migrations_of_${release.name}_are_kept`, async (t) => {
        const server = await release.startServer(t, `${release.unpack()}/data`);
        // Some metrics appear only once there is something to count.
        for (const { request } of JSON.parse(release.read("answers.json"))) await ask(server, release.tokens, request);
        const today = await surfaceOf({ programs: built(""), sources: ROOT, server, adminToken: release.tokens.admin });
        const released = release.read("surface.txt").trimEnd().split("\n");

        const isDemand = (line) => /^input .* required$/.test(line);
        const missing = released.filter((line) => !today.includes(line) && !isDemand(line));
        assert.deepEqual(missing, []);

        // An input may become optional. A new one may be required only in a new route or object.
        const isReleasedParent = (line) => {
            const [, id, parent] = line.match(/^input (\w+) (.*)\.[^.]+ required$/);
            const start = parent.startsWith("body") ? `input ${id} ${parent} is ` : `route ${id} `;
            return released.some((each) => each.startsWith(start));
        };
        assert.deepEqual(today.filter((line) => isDemand(line) && !released.includes(line) && isReleasedParent(line)), []);
    });
