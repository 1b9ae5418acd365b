// Calls as a .NET client sends them. The files in recorded/ are what one sent, and replies that it accepted.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { exchange } from "../support/http.js";
import { ROOT } from "../support/places.js";
import { startServer } from "../support/server.js";

export const REGISTER = "RegisterMyPeerGetCountAndPeerList";
export const VERSION = "2.0.50727.2";

export const recorded = (name) => readFileSync(new URL(`recorded/${name}`, import.meta.url), "utf8");

/** A server with the settings that ship for Terrarium. */
export const startTerrarium = (t, options) => startServer(t, { args: ["--config", `${ROOT}etc/terrarium.conf`], ...options });

/** Sends the recorded bytes, as if from an address if one is given, and gives the reply's body. */
export async function replay(server, name, from) {
    const request = recorded(`${name}.request.http`).replace(/\r?\n/, from ? `$&X-Forwarded-For: ${from}$&` : "$&");
    const received = await exchange(server.url, request, /<\/soap:Envelope>/);
    assert.match(received, /HTTP\/1.1 200 OK\r\n(.+\r\n)*Content-Type: text\/xml; charset=utf-8\r\n/);
    return received.slice(received.indexOf("<?xml"));
}

/** The recorded request with its body changed. */
export function send(server, name, change = (body) => body, options = {}) {
    const request = recorded(`${name}.request.http`);
    const headers = { "Content-Type": "text/xml; charset=utf-8", SOAPAction: `"http://tempuri.org/${name}"`, ...options.headers };
    return server.post(options.path ?? request.split(" ")[1], change(request.slice(request.indexOf("<?xml"))), { ...options, headers });
}

/** A change that gives elements other content, or with null drops them. */
export const having = (values) => (body) =>
    Object.entries(values).reduce(
        (text, [name, value]) => text.replace(new RegExp(`<${name}>[^<]*</${name}>`, "g"), value === null ? "" : `<${name}>${value}</${name}>`),
        body,
    );

export const resultOf = (reply) => reply.text.match(/Result>([^<]*)</)?.[1];

/** The content of each element of that name. */
export const cells = (reply, name) => [...reply.text.matchAll(new RegExp(`<${name}>([^<]*)<`, "g"))].map((match) => match[1]);
