// The example Warren for Windows, linked to a game on Linux.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { test } from "node:test";
import { Running, pathBecomes, startGame } from "../../links/game.js";
import { WINDOWS_TESTS } from "../../releases/game.js";
import { scratch } from "../../support/places.js";
import { startServer } from "../../support/server.js";
import { BUILD } from "../builds.js";

test("windows_peer_teleports_code_and_state_to_a_linux_one_on_a_direct_path", async (t) => {
    const server = await startServer(t, { realTime: true });
    const linux = await startGame(t, server.url, { version: "1.0" });
    const folder = scratch();
    copyFileSync(`${WINDOWS_TESTS}/warren.exe`, `${folder}/warren.exe`);
    copyFileSync(`${BUILD}/muster.dll`, `${folder}/muster.dll`);
    const windows = new Running(t, ["wine", `${folder}/warren.exe`, server.url, "2"]);
    try {
        const [, handle] = await linux.until(/^arrived 0 Rabbit (\w+)/);
        await pathBecomes(linux, { handle }, "direct");
        await windows.until(new RegExp(`hopped to ${linux.handle}: 0 here`));
        // The other way, it answers an offer of code that it does not know.
        linux.say("teleport", handle, "Hare", 1);
        await linux.until(/^outcome 1 not_delivered - the peer has refused it/);
        assert.deepEqual(linux.lines.filter((line) => line.startsWith("code")), ["code Rabbit"]);
    } finally {
        await windows.kill();
    }
});
