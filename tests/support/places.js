// Where tests find programs, scratch folders and outside data.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Set by `make soak`: long checks run at their full size, on the release build. */
export const SOAK = Boolean(process.env.SOAK);

export const built = (name, { release = false } = {}) =>
    join(ROOT, release ? "build" : `build/${process.env.TEST_FLAVOUR ?? "checked"}`, name);

const folders = [];
process.on("exit", () => folders.forEach((path) => rmSync(path, { recursive: true, force: true })));

/** A new folder, which is deleted when the test file ends. */
export function scratch() {
    folders.push(mkdtempSync(join(tmpdir(), "muster-test-")));
    return folders.at(-1);
}

/** Test data that is not ours to ship: `{ path, skip }`, where `skip` says why if it is absent. */
export function outside(name) {
    const path = resolve(ROOT, process.env.TEST_DATA ?? "../shared", name);
    return { path, skip: !existsSync(path) && `${name} is not in the folder of outside test data` };
}
