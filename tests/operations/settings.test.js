import assert from "node:assert/strict";
import { test } from "node:test";
import { ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { muster, startServer } from "../support/server.js";
import { saved } from "./operator.js";

const CLEAN = "# Mossworld\n[game]\nname = Café Moss\n\n[peers]\nlease = 20m\n";
const eachValue = (replacement) => CLEAN.replace(/= (.*)/g, replacement);

const FORMS = {
    "a byte order mark": `\ufeff${CLEAN}`,
    "CRLF without a last line end": CLEAN.trimEnd().replaceAll("\n", "\r\n"),
    "CR alone": CLEAN.replaceAll("\n", "\r"),
    "UTF-16 from Notepad": Buffer.from(`\ufeff${CLEAN.replaceAll("\n", "\r\n")}`, "utf16le"),
    "big-endian UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
    "double quotes and a comment": eachValue('= "$1" # the "usual" one'),
    "single quotes": eachValue("= '$1'"),
    "curly quotes": eachValue("= ‘$1’"),
    "capitals and colons": "[GAME]\nName: Café Moss\n[Peers]\nLEASE : 20M\n",
    "trailing comments": CLEAN.replace(/(.)\n/g, "$1\t; a = b # c\n"),
    "indents": CLEAN.replace(/^/gm, "    "),
    "no-break spaces": CLEAN.replaceAll(" ", "\u00a0").replace(/^/gm, "\u00a0"),
    "two files joined": CLEAN.replaceAll("[", "\ufeff["),
    "long lines": `# ${"x".repeat(100000)}\n${eachValue(`${" ".repeat(300)}= ${" ".repeat(300)}$1`)}`,
    "full names without sections": "game.name=Café Moss\npeers.lease=20 minutes\n",
};

test("settings_file_means_the_same_however_it_was_saved", async (t) => {
    for (const [form, content] of Object.entries(FORMS)) {
        const server = await startServer(t, { args: ["--config", saved(content)] });
        assert.equal((await ok(server.register(1))).expires_in, 1200, form);
        assert.match((await server.get("/")).text, /· Café Moss<\/title>/, form);
        await server.stop();
    }
});

test("invalid_settings_file_is_refused_with_the_line_and_the_cause", async () => {
    const cases = [
        ["\n[peers] lease = 20m\n", /:2: a \[section\] needs a line of its own/],
        ['[game]\r\n\r\nname = "Moss\r\n', /:3: .*closing quote/],
        ["[peers\nlease = 1m\n", /:1: expected \[section\]/],
        ["[peers]\nlease\n[game] name = x\n", /:2: expected \[section\]/],
        [Buffer.from("[game]\r\rname = caf\xe9\r", "latin1"), /:3: .*UTF-8/],
        [Buffer.from("\ufeff[log]\r\nformat = xml\r\n", "utf16le"), /:2: log\.format must be text or json, not "xml"/],
        [Buffer.from("\ufeff[game]\nname = \ud800x\n", "utf16le"), /:2: .*UTF-8/],
        [Buffer.from(CLEAN, "utf16le"), /:1: .*UTF-8/],
        ["[censsus]\nmin_gap = 1m\n", /:2: .*Did you mean census\.min_gap/],
        ["[census]\nmax_species = 1001\n", /:2: census\.max_species must be a whole number from 0 to 1000/],
        ["[game]\nname =\n", /:2: game\.name must be/],
    ];
    for (const [content, message] of cases) {
        const { status, stderr } = await muster(["serve", "--listen", "127.0.0.1:0", "--data", `${scratch()}/data`, "--config", saved(content)]);
        assert.match(stderr, message);
        assert.equal(status, 2);
    }
});
