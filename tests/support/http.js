// HTTP for tests: whole calls, and raw bytes.
import assert from "node:assert/strict";
import http from "node:http";
import net from "node:net";

/**
 * `body` is sent as it is if it is a string or a Buffer, and otherwise as JSON. `from` is the
 * caller's address, by way of X-Forwarded-For. Gives { status, headers, bytes, text, json }.
 */
export function call(url, method, path, { body, from, token, headers = {}, agent, localAddress } = {}) {
    const raw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
    const all = {
        ...(raw ? {} : { "Content-Type": "application/json" }),
        ...(from ? { "X-Forwarded-For": from } : {}),
        ...(token ? { Authorization: `Bearer ${token}` } : {}),
        ...headers,
    };
    return new Promise((resolve, reject) => {
        const request = http.request(url, { method, path, headers: all, agent, localAddress }, (reply) => {
            const chunks = [];
            reply.on("data", (chunk) => chunks.push(chunk));
            reply.on("error", reject);
            reply.on("end", () => {
                const bytes = Buffer.concat(chunks);
                const text = bytes.toString();
                const isJson = /json/.test(reply.headers["content-type"]) && !reply.headers["content-encoding"];
                const json = isJson && text ? JSON.parse(text) : undefined;
                resolve({ status: reply.statusCode, headers: reply.headers, bytes, text, json });
            });
        });
        request.on("error", reject);
        request.end(raw ? body : JSON.stringify(body));
    });
}

/** A TCP connection. `until(pattern)` gives all received text once it matches, or once the connection closes. */
export function connect(url) {
    const { hostname, port } = new URL(url);
    const socket = net.connect(Number(port), hostname.replace(/^\[|\]$/g, ""));
    let received = "";
    let check = () => {};
    socket.on("data", (text) => check((received += text)));
    socket.on("error", () => {});
    socket.on("close", () => check());
    const until = (pattern) =>
        new Promise((resolve) => {
            check = () => (socket.destroyed || pattern?.test(received)) && resolve(received);
            check();
        });
    return { socket, until };
}

/** Sends bytes, and gives what came back once `pattern` matches or the server has closed. */
export async function exchange(url, bytes, pattern) {
    const { socket, until } = connect(url);
    socket.write(bytes);
    const received = await until(pattern);
    socket.destroy();
    return received;
}

export function assertProblem(reply, status, code, { field, detail } = {}) {
    assert.deepEqual([reply.status, reply.json?.code], [status, code], reply.text);
    assert.equal(reply.headers["content-type"], "application/problem+json");
    assert.equal(reply.json.status, status);
    assert.match(reply.json.detail, detail ?? /\w/);
    if (field) assert.equal(reply.json.field, field);
    if (status === 429 || status === 503) assert.match(reply.headers["retry-after"], /^[1-9]\d*$/);
}

/** The reply's JSON, which must have come with a 2xx status. */
export async function ok(pending) {
    const reply = await pending;
    assert.ok(reply.status >= 200 && reply.status < 300, `${reply.status} ${reply.text}`);
    return reply.json;
}
