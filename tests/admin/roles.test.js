import assert from "node:assert/strict";
import { test } from "node:test";
import { operationsOf, startWithValidCalls } from "../api/valid_calls.js";
import { describe } from "../releases/studio.js";
import { dump } from "../support/database.js";
import { assertProblem, ok } from "../support/http.js";
import { startServer } from "../support/server.js";

// Who may call what. It is written out here, so that a wrong role in the server's own table of
// routes is a failure. An admin may call all of these.
const GAME_ROUTES = [
    "PUT /api/v1/templates/{name}", "PATCH /api/v1/templates/{name}", "DELETE /api/v1/templates/{name}",
    "PUT /api/v1/characters/{id}", "PATCH /api/v1/characters/{id}", "DELETE /api/v1/characters/{id}",
    "PUT /api/v1/households/{id}", "PATCH /api/v1/households/{id}", "DELETE /api/v1/households/{id}",
    "PUT /api/v1/items/{id}", "PATCH /api/v1/items/{id}", "DELETE /api/v1/items/{id}",
    "PUT /api/v1/creatures/{id}", "PATCH /api/v1/creatures/{id}", "DELETE /api/v1/creatures/{id}",
    "PUT /api/v1/places/{id}", "PATCH /api/v1/places/{id}", "DELETE /api/v1/places/{id}",
    "POST /api/v1/tags",
];
// A game may call these too.
const BUILDER_ROUTES = [
    "POST /api/v1/world/edits", "POST /api/v1/world/lookup", "GET /api/v1/world/templates", "GET /api/v1/world/changes",
    "PUT /api/v1/world/backgrounds/{name}", "PATCH /api/v1/world/backgrounds/{name}", "DELETE /api/v1/world/backgrounds/{name}",
    "GET /api/v1/behaviours", "PUT /api/v1/behaviours/{name}", "GET /api/v1/behaviours/{name}", "DELETE /api/v1/behaviours/{name}",
];
const PUBLISHER_ROUTES = [
    "GET /api/v1/releases/keys", "POST /api/v1/releases/keys",
    "PUT /api/v1/releases/files/{sha256}", "GET /api/v1/releases/missing/{sha256}",
    "PUT /api/v1/releases/patches/{sha256}", "GET /api/v1/releases/chunks/{sha256}",
    "POST /api/v1/releases/blocks/{sha256}", "POST /api/v1/releases/prune",
    "POST /api/v1/releases/metadata", "POST /api/v1/releases/rollout", "POST /api/v1/releases/withdraw",
];
const ADMIN_ROUTES = [
    "GET /api/v1/admin/species", "DELETE /api/v1/admin/species/{name}",
    "GET /api/v1/admin/messages", "PUT /api/v1/admin/messages",
    "GET /api/v1/admin/crashes", "GET /api/v1/admin/crashes/reports", "GET /api/v1/admin/bugs", "GET /api/v1/admin/usage",
    "GET /api/v1/admin/rules", "POST /api/v1/admin/rules", "DELETE /api/v1/admin/rules/{id}",
    "GET /api/v1/admin/peers", "GET /api/v1/admin/suspects", "GET /api/v1/admin/reports", "GET /api/v1/admin/senders",
    "POST /api/v1/admin/retractions", "GET /api/v1/admin/limits",
    "GET /api/v1/admin/tokens", "POST /api/v1/admin/tokens", "DELETE /api/v1/admin/tokens/{id}",
    "GET /api/v1/admin/areas", "PUT /api/v1/admin/areas/{name}", "DELETE /api/v1/admin/areas/{name}",
    "GET /api/v1/admin/audit", "GET /api/v1/admin/health", "GET /metrics",
];
const PROTECTED = [...GAME_ROUTES, ...BUILDER_ROUTES, ...PUBLISHER_ROUTES, ...ADMIN_ROUTES];
const ALLOWED = { game: [...GAME_ROUTES, ...BUILDER_ROUTES], builder: BUILDER_ROUTES, area: [], publisher: PUBLISHER_ROUTES, admin: PROTECTED };

// What anyone may change.
const OPEN_WRITES = [
    "POST /api/v1/peers", "POST /api/v1/peers/leave", "POST /api/v1/reports",
    "POST /api/v1/species", "POST /api/v1/species/{name}/reintroduce",
    "POST /api/v1/crashes", "POST /api/v1/bugs", "POST /api/v1/usage", "POST /api/v1/world/tickets",
];

/** All that the server has stored, with the audit log apart from the rest. */
async function storedBy(server) {
    await server.advance(0); // waits for the writes that are under way
    const rows = dump(server);
    const isAudit = (row) => row.startsWith("INSERT INTO audit ");
    return { audit: rows.filter(isAudit), data: [rows.filter((row) => !isAudit(row)), describe(server.releases)] };
}

test("document_names_the_expected_role_for_each_route_and_no_other_write_is_open", async (t) => {
    const server = await startServer(t);
    const operations = Object.entries(operationsOf(await ok(server.get("/api/v1/openapi.json"))));
    const needing = (role) => operations.filter(([, { security }]) => security[0]?.token[0] === role).map(([route]) => route).sort();
    assert.deepEqual(needing("game"), [...GAME_ROUTES].sort());
    assert.deepEqual(needing("builder"), [...BUILDER_ROUTES].sort());
    assert.deepEqual(needing("publisher"), [...PUBLISHER_ROUTES].sort());
    assert.deepEqual(needing("admin"), [...ADMIN_ROUTES].sort());
    assert.deepEqual(needing(undefined).filter((route) => !route.startsWith("GET ") || route.includes("/admin/")), [...OPEN_WRITES].sort());
    assert.deepEqual(operations.filter(([route, { security }]) => security.length && !PROTECTED.includes(route)), []);
});

for (const [role, allowed] of Object.entries(ALLOWED))
    test(`${role}_token_works_on_its_routes_alone_and_a_refusal_changes_nothing`, async (t) => {
        const { server, adminToken, calls } = await startWithValidCalls(t);
        const create = () => ok(server.post("/api/v1/admin/tokens", { role }, { token: adminToken }));
        const [valid, revoked] = [await create(), await create()];
        await ok(server.call("DELETE", `/api/v1/admin/tokens/${revoked.id}`, { token: adminToken }));
        const mistyped = valid.token.slice(0, -1) + (valid.token.endsWith("0") ? "1" : "0");
        assert.deepEqual(PROTECTED.filter((route) => !calls.some((call) => call.route === route)), []);

        for (const { route, method, send } of calls) {
            if (!PROTECTED.includes(route)) {
                await ok(send());
                continue;
            }
            const before = await storedBy(server);
            const refusals = [undefined, "nonsense", mistyped, revoked.token].map((token) => [token, 401, "unauthorized"]);
            if (!allowed.includes(route)) refusals.push([valid.token, 403, "forbidden"]);
            for (const [token, status, code] of refusals) {
                const reply = await send({ token });
                assert.equal(reply.status, status, route);
                assertProblem(reply, status, code);
                if (method === "GET") assert.equal((await send({ token, method: "HEAD" })).status, status, route);
            }
            assert.deepEqual(await storedBy(server), before, `a refusal of ${route} changed something`);

            // Where the role was refused, the admin shows that the same call was valid.
            const reply = await send({ token: allowed.includes(route) ? valid.token : adminToken });
            assert.ok(reply.status >= 200 && reply.status < 300, `${route}: ${reply.status} ${reply.text}`);
            if (method !== "GET" && !route.endsWith("/lookup")) assert.notDeepEqual((await storedBy(server)).data, before.data, `${route} changed nothing`);
        }
    });
