// Where tests find programs, scratch folders and outside data.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Set by `make soak`: long checks run at their full size, on the release build. */
export const SOAK = Boolean(process.env.SOAK);

/** @param {string} name */
export const built = (name, { release = false } = {}) =>
    join(ROOT, release ? "build" : `build/${process.env.TEST_FLAVOUR ?? "checked"}`, name);

/** @type {string[]} */
const folders = [];
process.on("exit", () => folders.forEach((path) => rmSync(path, { recursive: true, force: true })));

/** A new folder, which is deleted when the test file ends. */
export function scratch(parent = tmpdir()) {
    const folder = mkdtempSync(join(parent, "muster-test-"));
    folders.push(folder);
    return folder;
}

/** Test data that is not ours to ship: `{ path, skip }`, where `skip` says why if it is absent. @param {string} name */
export function outside(name) {
    const path = resolve(ROOT, process.env.TEST_DATA ?? "../shared", name);
    return { path, skip: !existsSync(path) && `${name} is not in the folder of outside test data` };
}
