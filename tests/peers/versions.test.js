import assert from "node:assert/strict";
import test from "node:test";
import { adminOf } from "../rules/admin.js";
import { assertProblem, ok } from "../support/http.js";
import { muster, startServer } from "../support/server.js";

test("refused_version_comes_with_a_spelling_that_works", async (t) => {
    const server = await startServer(t);
    const spellings = {
        "0.9.3a": "0.9.3-a", "1.0rc1": "1.0-rc1", "24w14a": "24-w14a", "b1.7.3": "1.7.3-b", "1.2.3.4.5": "1.2.3.4-5",
        "v1.0 beta 2": "1.0-beta.2", "1,4": "1.4", "1.": "1", "latest": "1.4.0", ["9".repeat(300)]: "1.4.0",
    };
    for (const [version, spelling] of Object.entries(spellings)) {
        const reply = await server.register(1, { version });
        assertProblem(reply, 400, "invalid_field", { field: "version" });
        assert.equal(reply.json.detail.match(/such as "(.*?)"/)[1], spelling);
        await ok(server.register(1, { version: spelling }));
    }
    const admin = await adminOf(server);
    for (const reply of [
        await server.get("/api/v1/updates?version=1.0rc1&platform=linux-x86_64"),
        await admin.call("POST", "rules", { kind: "deny_version", value: "1.0rc1" }),
    ])
        assertProblem(reply, 400, "invalid_field", { detail: /1\.0-rc1/ });
    assert.match((await muster(["simulate", "--server", server.url, "--game-version", "1.0rc1"])).stderr, /1\.0-rc1/);
});
