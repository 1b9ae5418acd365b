// The files of the Windows build, and Meadow built with them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { test } from "node:test";
import { startSecureFront } from "../../releases/fronts.js";
import { WINDOWS_TESTS } from "../../releases/game.js";
import { Player, startStudio, succeeds } from "../../releases/studio.js";
import { BUILD, assertNotices, declared, output, watchForReport } from "../builds.js";

const SYSTEM_LIBRARIES = ["advapi32", "bcrypt", "comctl32", "crypt32", "gdi32", "iphlpapi", "kernel32", "msvcrt", "ole32", "secur32", "shell32", "shlwapi", "user32", "winhttp", "ws2_32"];
const headers = (name) => output("x86_64-w64-mingw32-objdump", "-p", `${BUILD}/${name}`);

test("launcher_and_library_need_only_windows_itself", () => {
    for (const name of ["muster-launcher.exe", "muster.dll"])
        for (const needed of headers(name).match(/(?<=DLL Name: )\S+(?=\.dll)/gi)) assert.ok(SYSTEM_LIBRARIES.includes(needed.toLowerCase()), `${name} needs ${needed}`);
});

test("launcher_opens_no_console_and_asks_for_no_administrator", () => {
    assert.match(headers("muster-launcher.exe"), /^Subsystem.*Windows GUI/m);
    assert.ok(readFileSync(`${BUILD}/muster-launcher.exe`).includes('level="asInvoker"'));
});

test("library_exports_only_musters_names", () => {
    const table = headers("muster.dll").split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0];
    assert.deepEqual(table.match(/(?<=\] )\w+/g).sort(), declared());
});

test("notices_hold_the_licence_of_each_library_that_is_linked_in", () => assertNotices(["curl", "jansson", "libsodium", "libusrsctp", "libzstd", "mingw-w64"]));

/** Wine detaches the processes that it starts, so they are found by their working directory. */
function killProcessesIn(folder) {
    for (const id of readdirSync("/proc").map(Number).filter(Boolean))
        try {
            if (readlinkSync(`/proc/${id}/cwd`) === folder) process.kill(id, "SIGKILL");
        } catch {
            // It has ended, or is another user's.
        }
}

test("meadow_under_the_launcher_registers_reports_and_hears_of_an_update_over_https", async (t) => {
    const studio = await startStudio(t);
    const files = { "game.exe": readFileSync(`${WINDOWS_TESTS}/meadow.exe`), "muster.dll": readFileSync(`${BUILD}/muster.dll`) };
    await studio.publish("1.0", files);
    const { intercept, reported } = watchForReport();
    const front = await startSecureFront(t, studio.server.url, intercept);
    const player = new Player({ env: front.env });
    await succeeds(player.install(front.url, studio.root));
    await studio.publish("1.1");

    player.set("check_every = 0");
    const { ended, line } = player.start(t);
    t.after(() => (killProcessesIn(player.current()), ended));
    assert.deepEqual([await line(), await line()], ["Welcome to Meadow", "1 playing"]);
    assert.match(await line(), /^version 1\.1 is out/);
    await reported;
    assert.deepEqual([await studio.server.count("version=1.0"), (await studio.server.totals()).Fern >= 10], [1, true]);
});
