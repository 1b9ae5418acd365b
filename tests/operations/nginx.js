// nginx, with the example configuration, in front of a server.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { ROOT, scratch } from "../support/places.js";

const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
export const lacks = (program, option) => Boolean(spawnSync(program, [option], { env }).error) && `${program} is not installed`;

/** Runs the example with only its addresses and its certificate changed. */
export async function startNginx(t, server, port, { certificate, key }) {
    const folder = scratch();
    const example = readFileSync(`${ROOT}/etc/nginx.conf`, "utf8")
        .replace("server 127.0.0.1:8080", `server ${new URL(server.url).host}`)
        .replace("listen 443", `listen 127.0.0.1:${port}`)
        .replace("listen [::]:443 ssl;", "")
        .replace(/\S+fullchain\.pem/, certificate)
        .replace(/\S+privkey\.pem/, key);
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${folder}/${kind};`);
    writeFileSync(`${folder}/nginx.conf`, `daemon off; master_process off; pid ${folder}/pid; events {}\nhttp { access_log off; ${temporary.join(" ")}\n${example}}`);
    const nginx = spawn("nginx", ["-p", folder, "-e", "stderr", "-c", `${folder}/nginx.conf`], { env, stdio: ["ignore", "ignore", "inherit"] });
    const ended = once(nginx, "close");
    t.after(() => nginx.kill() && ended);
}
