// What an operator does: settings files, certificates, SIGHUP and Prometheus.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { writeCertificate } from "../support/certificate.js";
import { scratch } from "../support/places.js";
import { createToken } from "../support/tokens.js";

export function saved(content) {
    const path = `${scratch()}/muster.conf`;
    writeFileSync(path, content);
    return path;
}

/** The paths of a new self-signed certificate for 127.0.0.1, and of its key. */
export const newCertificate = (name) => writeCertificate(scratch(), name);

/** Sends SIGHUP to a server that runs in real time, and gives what it logs about that. */
export function reload(server) {
    const from = server.log.length;
    const { stderr } = server.child;
    return new Promise((resolve, reject) => {
        const check = () => {
            if (!/reloaded.*\n/.test(server.log.slice(from))) return;
            stderr.off("data", check);
            resolve(server.log.slice(from));
        };
        stderr.on("data", check);
        server.ended.then(() => reject(new Error(server.log)));
        server.child.kill("SIGHUP");
    });
}

/** The metrics as `{ 'name{labels}': value }`. Fails on a line that Prometheus would not take. */
function parseMetrics(text) {
    const samples = {};
    const families = [];
    assert.ok(text.endsWith("\n"));
    for (const line of text.trimEnd().split("\n")) {
        if (/^# HELP \w+ \S/.test(line)) continue;
        const [, family] = line.match(/^# TYPE (\w+) (counter|gauge)$/) ?? [];
        if (family) {
            assert.ok(!families.includes(family), line);
            families.push(family);
            continue;
        }
        const [, key, name, value] = line.match(/^((\w+)(?:\{\w+="[^"\\]*"(?:,\w+="[^"\\]*")*\})?) (\d+(?:\.\d+)?)$/) ?? assert.fail(line);
        assert.ok(name === families.at(-1) && !(key in samples), line);
        samples[key] = Number(value);
    }
    return samples;
}

export async function metricsOf(server) {
    server.adminToken ??= await createToken(server, "admin");
    const reply = await server.get("/metrics", { token: server.adminToken });
    assert.equal(reply.status, 200, reply.text);
    return parseMetrics(reply.text);
}
