// From a click to the game, under Wine.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { Home, LAUNCHER, unpackStarter } from "../../downloads/home.js";
import { AGENTS } from "../../downloads/launchers.js";
import { clickDownload, playMeadow } from "../../downloads/visitor.js";
import { WINDOWS_TESTS, WINE_PROGRAM } from "../../releases/game.js";
import { makeFolder, script, startStudio, succeeds } from "../../releases/studio.js";
import { ROOT, scratch } from "../../support/places.js";

const wine = (...words) => execFileSync(WINE_PROGRAM, words, { encoding: "utf8", stdio: "pipe" });
const onLinux = (path) => `${process.env.WINEPREFIX}/drive_c${path.slice(2).replaceAll("\\", "/")}`;

/** Returns a --sign command that adds a real Authenticode signature. */
function signer() {
    const folder = scratch();
    execFileSync("openssl", "req -x509 -newkey rsa:2048 -nodes -subj /CN=Studio -out cert.pem -keyout key.pem".split(" "), { cwd: folder, stdio: "pipe" });
    const sign = `osslsigncode sign -certs ${folder}/cert.pem -key ${folder}/key.pem -in "$1" -out "$1.signed" && mv "$1.signed" "$1"`;
    return { command: `${makeFolder({ sign: script(sign) })}/sign`, certificate: `${folder}/cert.pem` };
}

test("click_on_downloads_gives_a_signed_program_that_plays_and_uninstalls", async (t) => {
    const studio = await startStudio(t, { settings: { "game.name": "Meadow" } });
    const dist = makeFolder({
        "starter-meadow.exe": readFileSync(`${WINDOWS_TESTS}/meadow.exe`),
        "muster.dll": readFileSync(`${ROOT}/build/players/windows-x86_64/muster.dll`),
    });
    const { command, certificate } = signer();
    const options = { platform: "windows-x86_64", entry: "starter-meadow.exe", launcher: LAUNCHER, sign: command };
    const link = (await succeeds(studio.publishFolder("1.0", dist, options))).match(/link for players is (\S+)/)[1];

    const { name, bytes } = await clickDownload(t, link, AGENTS.windows);
    assert.equal(name, "Meadow.exe");
    assert.equal(bytes.readUInt16LE(bytes.readUInt32LE(60) + 92), 2, "a program of the windowed subsystem opens no console");
    const starter = unpackStarter(bytes);
    execFileSync("osslsigncode", ["verify", "-CAfile", certificate, "-in", starter]);
    const play = (program) => playMeadow([WINE_PROGRAM, program], process.env, () => wine("taskkill", "/f", "/im", options.entry));
    const output = (await play(starter)).replaceAll("\r", "");
    const [, folder] = output.match(/^Installing Meadow into (C:\\users\\.*\\AppData\\Local\\Programs\\Meadow-\w+)\nInstalled 1.0.*\nWelcome to Meadow\n1 playing$/);

    const apps = () => wine("reg", "query", "HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall", "/s");
    const entry = apps().split("HKEY_CURRENT_USER").find((key) => key.includes(folder));
    assert.ok(entry.includes(`"${folder}\\muster-launcher.exe" uninstall --desktop`), entry);
    const valueOf = (name) => apps().split("HKEY_CURRENT_USER").find((key) => key.includes(folder)).match(`${name}\\s+REG_SZ\\s+(\\S+)`)?.[1];
    assert.deepEqual([valueOf("DisplayVersion"), valueOf("Publisher")], ["1.0", new URL(link).host]);
    const shortcut = onLinux(entry.match(/Shortcut\s+REG_SZ\s+(.*Start Menu.*\.lnk)/)[1]);
    assert.ok(readFileSync(shortcut, "latin1").includes(`${folder}\\muster-launcher.exe`));
    await succeeds(studio.publishFolder("1.1", dist, options));
    await succeeds(new Home().run(`${folder}\\muster-launcher.exe`, ["update"]));
    assert.match(await play(`${folder}\\muster-launcher.exe`), /^Welcome to Meadow/);
    assert.equal(valueOf("DisplayVersion"), "1.1");

    assert.equal(await succeeds(new Home().run(`${folder}\\muster-launcher.exe`, ["uninstall", "--desktop"])), "Uninstalled Meadow.\n");
    assert.deepEqual([existsSync(shortcut), existsSync(onLinux(folder)), apps().includes(folder)], [false, false, false]);
});
