import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { sha256 } from "../releases/studio.js";
import { introduce } from "../rules/admin.js";
import { ok } from "../support/http.js";
import { ROOT, built, scratch } from "../support/places.js";
import { freePort } from "../support/ports.js";
import { idOf, runProgram, startServer } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { lacks, startNginx } from "./nginx.js";
import { newCertificate } from "./operator.js";

test("nginx_example_serves_everything_at_a_sub_path_with_the_callers_own_address", { skip: lacks("nginx", "-v") }, async (t) => {
    const port = await freePort();
    const origin = `https://127.0.0.1:${port}`;
    const server = await startServer(t, { settings: { "server.public_url": `${origin}/muster` } });
    const tls = newCertificate("proxy");
    await startNginx(t, server, port, tls);
    async function curl(path, args = [], input = "") {
        const options = ["-sS", "--fail-with-body", "--noproxy", "*", "--retry", "5", "--retry-connrefused", "--cacert", tls.certificate];
        const { status, stdout, stderr } = await runProgram("curl", [...options, "--interface", "127.0.0.7", ...args, origin + path], { input });
        assert.equal(status, 0, `${path}: ${stderr}${stdout}`);
        return stdout;
    }

    const body = JSON.stringify({ id: idOf(1), version: "1.4.0", port: 50000 });
    assert.equal(JSON.parse(await curl("/muster/api/v1/peers", ["-H", "X-Forwarded-For: 203.0.113.7", "-d", body])).address, "127.0.0.7");

    const links = new Set([...(await curl("/muster", ["-L"])).matchAll(/(?:href|src)="(\/[^"#]*)"/g)].map(([, link]) => link.replaceAll("&amp;", "&")));
    assert.ok(links.size > 3);
    for (const link of links) await curl(link);

    await curl("/muster/", ["-H", `Cookie: a=${"x".repeat(15000)}`]);

    await ok(introduce(server, "Fern/2"));
    assert.equal(JSON.parse(await curl("/muster/api/v1/species/Fern%2F2")).name, "Fern/2");

    const content = "x".repeat(3_000_000);
    const token = await createToken(server, "publisher");
    await curl(`/muster/api/v1/releases/files/${sha256(content)}`, ["-X", "PUT", "-H", `Authorization: Bearer ${token}`, "--data-binary", "@-"], content);
});

test("unit_leaves_the_boot_id_readable", () => {
    assert.doesNotMatch(readFileSync(`${ROOT}/etc/muster.service`, "utf8"), /^(ProcSubset=pid|InaccessiblePaths=.*\/proc)/m);
});

test("systemd_takes_the_unit_without_a_remark_and_rates_it_well_confined", { skip: lacks("systemd-analyze", "--version") }, async () => {
    const unit = `${scratch()}/muster.service`;
    writeFileSync(unit, readFileSync(`${ROOT}/etc/muster.service`, "utf8").replace("/usr/bin/muster", built("muster")));
    const verified = await runProgram("systemd-analyze", ["verify", "--man=no", unit]);
    assert.deepEqual([verified.status, verified.stderr.match(/.*muster\.service.*/g)], [0, null]);
    const rated = await runProgram("systemd-analyze", ["security", "--offline=true", "--threshold=20", unit]);
    assert.equal(rated.status, 0, rated.stdout);
});
