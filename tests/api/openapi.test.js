import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { ok } from "../support/http.js";
import { MINUTE, startServer } from "../support/server.js";

test("document_is_valid_openapi_and_true_of_the_replies", async (t) => {
    const server = await startServer(t, { settings: { "server.public_url": "https://example.org/game/" } });
    const document = await ok(server.get("/api/v1/openapi.json"));
    assert.deepEqual(await new Validator().validate(structuredClone(document)), { valid: true });
    assert.deepEqual([document.openapi, document.servers], ["3.1.0", [{ url: "https://example.org/game" }]]);

    await ok(server.register(1));
    await ok(server.report(1, { Fern: 1 }));
    await server.advance(6 * MINUTE);
    const ajv = addFormats(new Ajv({ strict: false }));
    const checked = [];
    for (const [path, methods] of Object.entries(document.paths))
        for (const [method, operation] of Object.entries(methods)) {
            const request = operation.requestBody?.content["application/json"];
            if (request) assert.ok(ajv.validate(request.schema, request.example), `${method} ${path}: ${ajv.errorsText()}`);
            const schema = operation.responses[200]?.content?.["application/json"]?.schema;
            if (!schema || operation.security.length || operation.parameters.some((parameter) => parameter.required)) continue;
            const reply = await ok(server.call(method.toUpperCase(), path, { body: request?.example }));
            assert.ok(ajv.validate(schema, reply), `${path}: ${ajv.errorsText()}`);
            checked.push(path);
        }
    for (const name of ["peers", "peers/count", "peers/history", "reports", "population", "population/history"])
        assert.ok(checked.includes(`/api/v1/${name}`), name);
});
