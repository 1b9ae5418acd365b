import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { ok } from "../support/http.js";
import { expandedDocument } from "../support/openapi.js";
import { startServer } from "../support/server.js";
import { operationsOf, startWithValidCalls } from "./valid_calls.js";

const ajv = addFormats(new Ajv({ strict: false }));

/** Also refuses a member that the schema does not name, which JSON Schema by itself allows. */
function assertMatches(schema, value, label) {
    const closed = JSON.parse(JSON.stringify(schema), (_, part) =>
        [part?.type].flat().includes("object") && part.properties ? { additionalProperties: false, ...part } : part,
    );
    assert.ok(ajv.validate(closed, value), `${label}: ${JSON.stringify(ajv.errors)} in ${JSON.stringify(value)}`);
}

/** The schema's members that none of the values has, and its lists that are empty in all of them. */
function unusedParts(schema, values, path) {
    if (!values.length) return [path];
    const given = values.filter((value) => value !== null);
    if (schema.items) return unusedParts(schema.items, given.flat(), `${path}[]`);
    return Object.entries(schema.properties ?? {}).flatMap(([name, member]) =>
        unusedParts(member, given.filter((value) => name in value).map((value) => value[name]), `${path}.${name}`),
    );
}

const mediaType = (text) => text.split(";")[0];

test("document_is_valid_openapi_and_its_examples_match_their_schemas", async (t) => {
    const server = await startServer(t, { settings: { "server.public_url": "https://example.org/game/" } });
    const document = await expandedDocument(server);
    assert.deepEqual(await new Validator().validate(await ok(server.get("/api/v1/openapi.json"))), { valid: true });
    assert.deepEqual([document.openapi, document.servers], ["3.1.0", [{ url: "https://example.org/game" }]]);
    for (const [route, { requestBody }] of Object.entries(operationsOf(document))) {
        const request = requestBody?.content["application/json"];
        if (request) assertMatches(request.schema, request.example, route);
    }
});

test("public_routes_accept_their_examples", async (t) => {
    const server = await startServer(t, { settings: { "world.live": "yes", "world.guests": "yes" } });
    const examples = Object.entries(operationsOf(await expandedDocument(server)))
        .filter(([, { security, requestBody }]) => requestBody && !security.length);
    assert.ok(examples.length >= 7);
    for (const [route, { requestBody }] of examples) await ok(server.call(...route.split(" "), { body: requestBody.content["application/json"].example }));
});

test("every_route_takes_and_gives_what_the_document_says", async (t) => {
    const { server, adminToken, calls } = await startWithValidCalls(t);
    const operations = operationsOf(await expandedDocument(server));
    assert.deepEqual(new Set(calls.map(({ route }) => route)), new Set(Object.keys(operations)), "each route needs a call in valid_calls.js");

    const unused = [];
    for (const { route, method, query, body, send } of calls) {
        const { parameters, requestBody, responses, security } = operations[route];
        for (const name in query) assert.ok(parameters.some((parameter) => parameter.name === name), `${route}: ${name}`);
        assert.equal(Boolean(requestBody), body !== undefined, route);
        if (body?.constructor === Object) assertMatches(requestBody.content["application/json"].schema, body, route);

        const token = security.length ? adminToken : undefined;
        const reply = await send({ token });
        assert.ok(reply.status in responses, `${route}: ${reply.status} ${reply.text}`);
        const { content = {} } = responses[reply.status];
        const types = Object.keys(content);
        assert.equal(reply.headers["content-type"], types[0]?.replace("image/*", "image/png"), route);
        const schema = content["application/json"]?.schema;
        if (schema) {
            assertMatches(schema, reply.json, route);
            unused.push(...unusedParts(schema, [reply.json], `${route} `));
        }
        for (const type of method === "GET" ? types.slice(1) : []) {
            const other = await send({ token, headers: { Accept: type } });
            assert.deepEqual([other.status, mediaType(other.headers["content-type"])], [reply.status, mediaType(type)], route);
        }
    }
    // An empty list matches any schema, so the calls must bring out each part of each reply.
    // This test also runs on PostgreSQL, which alone brings out one.
    assert.deepEqual(unused, server.database ? [] : ["POST /api/v1/peers .cluster"]);
});

test("refusals_match_the_documents_problem", async (t) => {
    const { server, adminToken, calls } = await startWithValidCalls(t);
    const document = await expandedDocument(server);
    const operations = operationsOf(document);
    const codes = new Set();
    for (const { route, body, send } of calls) {
        const { responses, security } = operations[route];
        assert.deepEqual(responses.default, { $ref: "#/components/responses/problem" }, route);
        const wrongCalls = [...(security.length ? [{}] : []), ...(body?.constructor === Object ? [{ token: adminToken, body: "{" }] : [])];
        for (const options of wrongCalls) {
            const { status, headers, json } = await send(options);
            const { schema } = document.components.responses.problem.content[headers["content-type"]];
            assertMatches(schema, json, route);
            assert.deepEqual([json.status, schema.properties.code.examples.includes(json.code)], [status, true], route);
            codes.add(json.code);
        }
    }
    assert.deepEqual(codes, new Set(["unauthorized", "malformed"]));
});

test("every_object_is_a_named_schema_and_every_integer_has_64_bits", async (t) => {
    const { paths, components } = await ok((await startServer(t)).get("/api/v1/openapi.json"));
    const partsOf = (value) => (value && typeof value === "object" ? [value, ...Object.values(value).flatMap(partsOf)] : []);
    const parts = partsOf([paths, components]);
    const isA = (kind) => (part) => [part.type].flat().includes(kind);
    assert.deepEqual([...new Set(parts.filter(isA("integer")).map(({ format }) => format))], ["int64"]);
    const named = Object.values(components.schemas);
    assert.deepEqual(parts.filter(isA("object")).filter((part) => part.properties && !named.includes(part)), []);
    assert.deepEqual(Object.keys(components.schemas).filter((name) => !/^[A-Z][A-Za-z\d]+$/.test(name)), []);
    const { requestBody, responses } = paths["/api/v1/peers"].post;
    assert.deepEqual([requestBody, responses[200]].map(({ content }) => content["application/json"].schema.$ref), [
        "#/components/schemas/RegistrationInput",
        "#/components/schemas/Lease",
    ]);
});
