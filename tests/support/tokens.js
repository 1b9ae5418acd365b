// Tokens for tests, made as an operator makes them.
import assert from "node:assert/strict";
import { muster } from "./server.js";

/** A new token of the role, with any further options, whether or not the server runs. */
export async function createToken(server, role, ...options) {
    const place = server.database ? ["--database", server.database] : ["--data", server.data];
    const { status, stdout, stderr } = await muster(["token", "create", ...place, "--role", role, ...options]);
    assert.equal(status, 0, stderr);
    return stdout.trim();
}
