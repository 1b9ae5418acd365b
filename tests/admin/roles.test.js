import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, ok } from "../support/http.js";
import { startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";

const ROLES = ["game", "publisher", "admin"];

// What anyone may change. Every other write, and all below /api/v1/admin/, must name a role.
const OPEN_WRITES = ["register_peer", "leave", "report_population", "introduce_species", "reintroduce_species", "report_crash", "report_bug", "report_usage"];

test("every_protected_route_refuses_no_token_a_revoked_one_and_each_wrong_role", async (t) => {
    const server = await startServer(t);
    const admin = await createToken(server, "admin");
    const make = (role) => ok(server.post("/api/v1/admin/tokens", { role }, { token: admin }));
    const [valid, revoked] = [{}, {}];
    for (const role of ROLES) {
        valid[role] = (await make(role)).token;
        const { id, token } = await make(role);
        await ok(server.call("DELETE", `/api/v1/admin/tokens/${id}`, { token: admin }));
        revoked[role] = token;
    }

    const { paths } = await ok(server.get("/api/v1/openapi.json"));
    let walked = 0;
    for (const [pattern, methods] of Object.entries(paths))
        for (const [verb, { operationId, security }] of Object.entries(methods)) {
            const needed = security[0]?.token[0];
            if (pattern.startsWith("/api/v1/admin/") || pattern === "/metrics") assert.equal(needed, "admin", pattern);
            if (verb !== "get") assert.equal(!needed, OPEN_WRITES.includes(operationId), operationId);
            if (!needed) continue;
            const send = (token, method = verb.toUpperCase()) =>
                server.call(method, pattern.replace(/\{\w+\}/g, "999"), { token, body: /put|post|patch/.test(verb) ? {} : undefined });
            for (const token of [undefined, "nonsense", revoked[needed]]) assertProblem(await send(token), 401, "unauthorized");
            if (verb === "get") assert.equal((await send(undefined, "HEAD")).status, 401);
            for (const role of ROLES) {
                const reply = await send(valid[role]);
                if (role === needed || role === "admin") assert.ok(![401, 403].includes(reply.status), `${role} at ${operationId}`);
                else assertProblem(reply, 403, "forbidden");
            }
            walked++;
        }
    assert.ok(walked >= 40, `only ${walked} routes`);
});
