// From a click to the game, on a Linux that has nothing but the C library and a CA bundle.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { LAUNCHER, unpackStarter } from "../../downloads/home.js";
import { AGENTS } from "../../downloads/launchers.js";
import { clickDownload, playMeadow } from "../../downloads/visitor.js";
import { startSecureFront } from "../../releases/fronts.js";
import { makeFolder, startStudio, succeeds } from "../../releases/studio.js";
import { ROOT, scratch } from "../../support/places.js";

const LIBRARIES = ["lib64/ld-linux-x86-64.so.2", "lib/x86_64-linux-gnu/libc.so.6", "lib/x86_64-linux-gnu/libm.so.6"];

test("click_on_downloads_gives_a_file_that_plays_over_https_in_a_bare_root", async (t) => {
    const studio = await startStudio(t, { settings: { "game.name": "Meadow" } });
    const front = await startSecureFront(t, studio.server.url);
    const [dist, built] = [scratch(), `${ROOT}/build/players/linux-x86_64`];
    execFileSync("cc", [`${ROOT}/examples/meadow.c`, `-I${built}`, `${built}/libmuster.a`, "-lm", "-o", `${dist}/meadow`]);
    const options = { platform: "linux-x86_64", entry: "meadow", launcher: LAUNCHER, server: front.url, env: front.env };
    const link = (await succeeds(studio.publishFolder("1.0", dist, options))).match(/link for players is (\S+)/)[1];
    assert.equal(link, `${front.url}/downloads`);

    const { name, bytes } = await clickDownload(t, link, AGENTS.linux);
    assert.equal(name, "Meadow.tar.gz");
    const root = makeFolder({ "etc/ssl/certs/ca-certificates.crt": readFileSync(front.env.SSL_CERT_FILE), "home/Downloads": null, lib64: null, "lib/x86_64-linux-gnu": null });
    for (const path of LIBRARIES) writeFileSync(`${root}/${path}`, readFileSync(`/${path}`), { mode: 0o755 });
    unpackStarter(bytes, `${root}/home/Downloads`);
    const play = (program) =>
        playMeadow(["unshare", "--map-root-user", `--root=${root}`, program], { HOME: "/home", PATH: process.env.PATH }, (child) => child.kill());
    assert.match(await play("/home/Downloads/Meadow"), /^Installing Meadow into \/home\/.local\/share\/muster-games\/Meadow-\w+\nInstalled 1.0.*\nWelcome to Meadow\n1 playing$/);

    const menu = `${root}/home/.local/share/applications`;
    const [, program] = readFileSync(`${menu}/${readdirSync(menu)[0]}`, "utf8").match(/^Exec="(.*)"$/m);
    for (const again of ["/home/Downloads/Meadow", program]) assert.match(await play(again), /^Welcome to Meadow/);
});
