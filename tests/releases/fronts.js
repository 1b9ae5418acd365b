// What may stand in front of a server: a redirect, TLS with a private authority, or a proxy.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { call } from "../support/http.js";
import { scratch } from "../support/places.js";
import { WINE } from "./game.js";
import { listen } from "./mirror.js";

/** Wine 8 refuses some valid ECDSA signatures of certificates. */
const KEY_KIND = WINE ? "rsa:2048" : "ec -pkeyopt ec_paramgen_curve:P-256";

async function start(t, create, upstream, intercept = () => false) {
    const seen = [];
    const handle = async (request, response) => {
        const { method, url, headers } = request;
        seen.push({ method, url, headers, at: performance.now() });
        const body = Buffer.concat(await request.toArray());
        if (intercept(request, response)) return;
        const real = await call(upstream, method, url.replace(/^http:\/\/[^/]*/, ""), { body, headers });
        response.writeHead(real.status, real.headers).end(real.bytes);
    };
    return { seen, url: await listen(t, create((request, response) => handle(request, response).catch(() => response.destroy()))) };
}

/** Lists each request in `seen`, and passes it on unless `intercept(request, response)` has answered. */
export const startFront = (t, upstream, intercept) => start(t, http.createServer, upstream, intercept);

/** A server that only a proxy can reach. Its first label is too long for DNS, so it is never looked up. */
export const BEHIND_PROXY = `http://${"x".repeat(64)}.invalid`;

/** An HTTP proxy that takes every host to `upstream`. */
export const startProxy = (t, upstream) => startFront(t, upstream);

/** The same over HTTPS, with a certificate for `names` from a new authority, which `env` trusts. */
export async function startSecureFront(t, upstream, intercept, names = "IP:127.0.0.1") {
    const folder = scratch();
    const make = (name, more) => {
        const words = `req -x509 -newkey ${KEY_KIND} -nodes -days 30 -subj /CN=${name} -out ${name}.pem -keyout ${name}.key ${more}`;
        execFileSync("openssl", words.trim().split(" "), { cwd: folder, stdio: "pipe" });
    };
    make("authority", "");
    make("server", `-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE -addext subjectAltName=${names}`);
    const keys = { cert: readFileSync(`${folder}/server.pem`), key: readFileSync(`${folder}/server.key`) };
    const front = await start(t, (handle) => https.createServer(keys, handle), upstream, intercept);
    return { ...front, url: front.url.replace("http:", "https:"), env: { SSL_CERT_FILE: `${folder}/authority.pem` } };
}

/** For `intercept`: sends every request to the same path at `base`. */
export const redirecting = (status, base) => (request, response) => response.writeHead(status, { Location: base + request.url }).end();
