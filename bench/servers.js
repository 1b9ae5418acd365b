// Starts Muster and the programs that it is compared with, and waits until each listens on 127.0.0.1.
import { once } from "node:events";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { HAPROXY, haproxySettings } from "../tests/support/haproxy.js";
import { freePort } from "../tests/support/ports.js";
import { newFolder, Program, ROOT, SERVER_CORE } from "./processes.js";
import { TORRENTS } from "./requests.js";

/** @typedef {{ program: Program, port: number }} Server */

export const MUSTER = `${ROOT}build/muster`;
const GEO = `${ROOT}geo/dbip-city-ipv4.mmdb`;
export const HAS_GEO = existsSync(GEO);

/** Every rule still runs, but the rate limits are set so that the load never reaches them. */
const SETTINGS = {
    "server.trusted_proxies": "127.0.0.1",
    "limits.requests_per_minute": "100000000",
    "census.min_gap": "0.001s",
    "geo.database": HAS_GEO ? GEO : "none",
};

/** @param {Record<string, string>} settings */
export const asSetOptions = (settings) => Object.entries(settings).flatMap((pair) => ["--set", pair.join("=")]);

/**
 * Starts one build of `muster` as a server.
 * @param {string} path @param {string} data @param {Record<string, string>} settings @param {string[]} options
 */
export async function startProgram(path, data, settings, options) {
    const args = ["serve", "--data", data, "--listen", "127.0.0.1:0", ...asSetOptions({ ...SETTINGS, ...settings })];
    const program = new Program(SERVER_CORE, path, [...args, ...options]);
    return { program, port: await program.port(), data };
}

/** @param {Record<string, string>} settings @param {string[]} options */
export const startMuster = (data = newFolder(), settings = {}, options = []) => startProgram(MUSTER, data, settings, options);

/** @param {Server} server @param {string} path */
export async function get(server, path) {
    const request = http.get({ host: "127.0.0.1", port: server.port, path, agent: false });
    const [reply] = await once(request, "response");
    const body = await text(reply);
    if (reply.statusCode !== 200) throw new Error(`${path} gave ${reply.statusCode}: ${body}`);
    return body;
}

export async function startBareHttp() {
    const program = new Program(SERVER_CORE, `${ROOT}build/bench/bare_http`, []);
    return { program, port: await program.port() };
}

/** @param {Server} server */
async function waitUntilListening(server) {
    while (server.program.child.exitCode === null) {
        await pause(100);
        const socket = net.connect(server.port, "127.0.0.1");
        const connected = await once(socket, "connect").catch(() => false);
        socket.destroy();
        if (connected) return server;
    }
    throw new Error(`${server.program.path} did not start: ${server.program.log}`);
}

export async function startOpentracker() {
    const [folder, port] = [newFolder(), await freePort()];
    chmodSync(folder, 0o755);
    writeFileSync(`${folder}/whitelist`, TORRENTS.map((hash) => `${Buffer.from(hash).toString("hex")}\n`).join(""));
    const args = ["-i", "127.0.0.1", "-p", port, "-d", folder, "-w", "whitelist"];
    return waitUntilListening({ program: new Program(SERVER_CORE, "opentracker", args), port });
}

/** @param {Server[]} servers */
export async function startHaproxy(servers) {
    const [path, port] = [`${newFolder()}/haproxy.cfg`, await freePort()];
    writeFileSync(path, haproxySettings(port, servers.map((server) => server.port)));
    return waitUntilListening({ program: new Program(SERVER_CORE, HAPROXY, ["-db", "-f", path]), port });
}

/** Starts a TURN server with one relaying thread, which asks for no password. */
export async function startCoturn() {
    const [folder, port] = [newFolder(), await freePort()];
    const places = ["-L", "127.0.0.1", "-E", "127.0.0.1", "-p", port, "--pidfile", `${folder}/pid`, "--db", `${folder}/db`, "-l", "stdout"];
    const args = ["-n", "-z", "-m", "1", "--no-cli", "--no-tls", "--no-dtls", "--allow-loopback-peers", ...places];
    return waitUntilListening({ program: new Program(SERVER_CORE, "turnserver", args), port });
}

/** @param {string} page what it serves at every path */
export function startNginx(page) {
    const folder = newFolder();
    writeFileSync(`${folder}/page.html`, page);
    return startFileServer(folder, "rewrite ^ /page.html break;");
}

/** Serves a folder with nginx. @param {string} folder */
export async function startFileServer(folder, rules = "") {
    const port = await freePort();
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path .;`);
    writeFileSync(
        `${folder}/nginx.conf`,
        `daemon off; master_process off; pid pid; events {}
        http {
            access_log off; open_file_cache max=10; keepalive_requests 100000000; ${temporary.join(" ")}
            server { listen 127.0.0.1:${port}; root .; ${rules} }
        }`,
    );
    const args = ["-p", folder, "-c", "nginx.conf", "-e", "stderr"];
    const nginx = existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
    return waitUntilListening({ program: new Program(SERVER_CORE, nginx, args), port });
}
