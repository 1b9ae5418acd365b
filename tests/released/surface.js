// The names that users of a release may rely on, as one line for each.
import { readdirSync, readFileSync } from "node:fs";
import { sha256, succeeds } from "../releases/studio.js";
import { filesIn } from "../support/installed.js";
import { runProgram } from "../support/server.js";
import { expandedDocument } from "../support/openapi.js";

/** `required` is a line of its own, so that a test can tell when an input has become required. */
function schemaLines(prefix, schema) {
    if (!schema || typeof schema !== "object") return [];
    return [
        `${prefix} is ${[schema.type ?? "any"].flat().join("|")}`,
        ...(schema.enum ?? []).map((value) => `${prefix} may be ${value}`),
        ...(schema.required ?? []).map((name) => `${prefix}.${name} required`),
        ...Object.entries(schema.properties ?? {}).flatMap(([name, member]) => schemaLines(`${prefix}.${name}`, member)),
        ...schemaLines(`${prefix}[]`, schema.items),
        ...schemaLines(`${prefix}{}`, schema.additionalProperties),
    ];
}

const contentLines = (prefix, content = {}) => [
    ...Object.keys(content).map((type) => `${prefix} as ${type}`),
    ...schemaLines(prefix, content["application/json"]?.schema),
];

function apiLines({ paths, components }) {
    const lines = components.responses.problem.content["application/problem+json"].schema.properties.code.examples.map((code) => `problem ${code}`);
    for (const [path, methods] of Object.entries(paths))
        for (const [method, { operationId: id, parameters, requestBody, responses, security }] of Object.entries(methods)) {
            lines.push(`route ${id} ${method.toUpperCase()} ${path} for ${security[0]?.token ?? "anyone"}`);
            for (const { name, in: place, required, schema } of parameters)
                lines.push(...schemaLines(`input ${id} ${place}.${name}`, schema), ...(required ? [`input ${id} ${place}.${name} required`] : []));
            lines.push(...contentLines(`input ${id} body`, requestBody?.content));
            for (const [status, { content }] of Object.entries(responses))
                if (status !== "default") lines.push(`reply ${id} ${status}`, ...contentLines(`reply ${id} ${status} body`, content));
        }
    return lines;
}

/** A command, its options and those of the commands below it, from --help. */
async function commandLines(folder, program, words = []) {
    const help = await succeeds(runProgram(`${folder}/${program}`, [...words, "--help"]));
    const prefix = ["command", program, ...words].join(" ");
    const lines = [prefix, ...(help.match(/(?<=^ {2})--[a-z][\w-]*/gm) ?? []).map((option) => `${prefix} ${option}`)];
    for (const word of help.match(/^Usage: .* COMMAND\n\n((?: {2}.*\n)+)/m)?.[1].match(/(?<=^ {2})[a-z][\w-]*/gm) ?? [])
        lines.push(...(await commandLines(folder, program, [...words, word])));
    return lines;
}

function settingLines(sample) {
    let section;
    return [...sample.matchAll(/^\[(\w+)\]$|^#(\w+) =/gm)].flatMap(([, heading, key]) => {
        section = heading ?? section;
        return key ? `setting ${section}.${key}` : [];
    });
}

function metricLines(text) {
    const labels = [...text.matchAll(/^(\w+)\{(.*)\}/gm)].map(([, name, pairs]) => `metric ${name} by ${pairs.match(/\w+(?==")/g)}`);
    return [...text.match(/(?<=^# TYPE ).*/gm).map((family) => `metric ${family}`), ...labels];
}

/** `programs` and `sources` are folders, and `server` is one that those programs run. */
export async function surfaceOf({ programs, sources, server, adminToken }) {
    const migrations = `${sources}/db/migrations`;
    const lines = [
        ...apiLines(await expandedDocument(server)),
        ...metricLines((await server.get("/metrics", { token: adminToken })).text),
        ...settingLines(await succeeds(runProgram(`${programs}/muster`, ["settings"]))),
        ...(await commandLines(programs, "muster")),
        ...(await commandLines(programs, "muster-launcher")),
        ...["static", "templates"].flatMap((folder) => filesIn(`${sources}/${folder}`).map((path) => `file ${folder}/${path}`)),
        ...readdirSync(migrations).map((name) => `migration ${name} ${sha256(readFileSync(`${migrations}/${name}`))}`),
    ];
    return [...new Set(lines)].sort();
}
