// Launchers to publish: real ones with another version, and small files that only look like one.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { scratch } from "../support/places.js";

export const MARK = "muster-starter-slot:";
const SLOT_SIZE = 32 * 1024;

export const AGENTS = {
    windows: "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
    linux: "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    linuxOnArm: "Mozilla/5.0 (X11; Linux aarch64; rv:140.0) Gecko/20100101 Firefox/140.0",
    mac: "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Safari/605.1.15",
    android: "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36",
    iphone: "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148",
};

/** Writes a program into a folder of its own, and returns its path. */
export function saveProgram(bytes, name = "muster-launcher") {
    const path = `${scratch()}/${name}`;
    writeFileSync(path, bytes, { mode: 0o755 });
    return path;
}

/** The position of a launcher's slot. */
export function slotOf(bytes) {
    const at = bytes.toString("latin1").search(new RegExp(`${MARK}\\d`));
    assert.ok(at >= 0, "the file has no slot");
    return at;
}

export function versionOf(path) {
    const bytes = readFileSync(path);
    const start = slotOf(bytes) + MARK.length;
    return bytes.toString("latin1", start, bytes.indexOf(0, start));
}

/** What a starter knows of its game. */
export function gameOf(bytes) {
    const start = slotOf(bytes) + 128;
    return JSON.parse(bytes.toString("utf8", start, bytes.indexOf(0, start)));
}

/** A copy of a launcher that has another version, after `change` has been applied to its bytes. */
export function withVersion(path, version, change = () => {}) {
    const bytes = readFileSync(path);
    const at = slotOf(bytes);
    bytes.fill(0, at, at + 64).write(MARK + version, at);
    change(bytes);
    return saveProgram(bytes, path.split("/").at(-1));
}

/** A file with a program's header and a slot, which can be published but not run. */
export function imitation(system, { machine = system === "windows" ? 0x8664 : 62, version = "0.1.0" } = {}) {
    const bytes = Buffer.alloc(512 + SLOT_SIZE);
    bytes.write(system === "windows" ? "MZ" : "\x7fELF");
    if (system === "windows") {
        bytes.writeUInt32LE(64, 60);
        bytes.write("PE", 64);
        bytes.writeUInt16LE(0x20b, 64 + 24);
    }
    bytes.writeUInt16LE(machine, system === "windows" ? 64 + 4 : 18);
    bytes.write(MARK + version, 512);
    return saveProgram(bytes);
}
