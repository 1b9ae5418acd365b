// Players of the live world on each transport. Each keeps what it has been told, as a client would.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { WebSocket } from "ws";
import { readTag } from "../../static/world/play/tags.js";
import { call } from "./http.js";

export const TRANSPORTS = ["websocket", "http", "tcp"];

export class Player {
    text = "";
    tags = [];
    /** By id: { type, name, description, X, Y, Z, and the properties }. */
    known = new Map();
    isClosed = false;
    #parsed = 0;
    #seen = 0;
    #wake = () => {};

    take(text) {
        this.text += text;
        for (let tag, start; (start = this.text.indexOf("{", this.#parsed)) >= 0 && (tag = readTag(this.text, start)); this.#parsed = tag.end) {
            assert.match(this.text.slice(this.#parsed, start), /^\n?$/, "only a line break stands between tags");
            this.tags.push(tag.fields);
            this.#remember(tag.fields);
        }
        this.#wake();
    }

    #remember([name, type, id, key, value]) {
        if (name !== "OBJ") return;
        const object = this.known.get(String(id));
        assert.ok(object || !["PROP", "UNSET", "GONE"].includes(type), `${type} for ${id}, which is not known`);
        if (type === "PROP") object[key] = value;
        else if (type === "UNSET") delete object[key];
        else if (type === "GONE") this.known.delete(String(id));
        else this.known.set(String(id), { ...object, type, name: key, description: value });
        this.id ??= String(id);
    }

    /** Frees what has been parsed, for a test that sends much. */
    forgetText() {
        this.text = this.text.slice(this.#parsed);
        this.tags = this.tags.slice(this.#seen).filter(([name]) => name === "MSG");
        this.#parsed = this.#seen = 0;
    }

    close() {
        this.isClosed = true;
        this.#wake();
    }

    get self() {
        return this.known.get(this.id);
    }

    cellOf = (id = this.id) => ["X", "Y", "Z"].map((axis) => this.known.get(id)?.[axis]);

    /** Waits until `condition` gives something, and returns that. */
    async until(condition) {
        const deadline = Date.now() + 40_000;
        for (let result; ; ) {
            if ((result = condition())) return result;
            if (this.isClosed || Date.now() > deadline) assert.fail(`${this.isClosed ? "closed" : "timed out"} before ${condition}: …${this.text.slice(-600)}`);
            let timer;
            await new Promise((resolve) => (timer = setTimeout((this.#wake = resolve), 1000)));
            clearTimeout(timer);
        }
    }

    closed = () => this.until(() => this.isClosed);
    sees = (id, ...cell) => this.until(() => cell.every((number, axis) => this.cellOf(id)[axis] === number) && this.known.get(id));

    /** Returns the next message that has not been returned, as its text or "NAME: text". */
    message() {
        return this.until(() => {
            while (this.#seen < this.tags.length) {
                const [name, , ...values] = this.tags[this.#seen++];
                if (name === "MSG") return values.join(": ");
            }
        });
    }

    command = (verb, ...values) => this.send(`{CMD|${[verb, ...values.map((value) => (typeof value === "string" ? `"${value}"` : value))].join("|")}}`);

    /** Sends a command, and returns the message that answers it. */
    async ask(...command) {
        await this.command(...command);
        return this.message();
    }

    /** Waits until all earlier commands are done, and returns the messages up to then. */
    async settle() {
        await this.command("LOGIN", "again");
        const messages = [];
        for (let text; (text = await this.message()) !== "You are logged in already."; ) messages.push(text);
        return messages;
    }
}

async function overWebSocket(player, { url }, { ca }) {
    const socket = new WebSocket(`${url.replace("http", "ws")}/world/socket`, { ca });
    socket.on("message", (data) => player.take(data.toString())).on("close", () => player.close());
    await once(socket, "open");
    socket.on("error", () => {});
    Object.assign(player, { socket, send: (text) => socket.send(text), leave: () => socket.terminate() });
}

async function overTcp(player, { port }, { ca }) {
    const socket = ca ? tls.connect({ port, host: "127.0.0.1", ca }) : net.connect(port, "127.0.0.1");
    socket.setEncoding("utf8").setNoDelay().on("data", (text) => player.take(text)).on("close", () => player.close());
    await once(socket, ca ? "secureConnect" : "connect");
    socket.on("error", () => {});
    Object.assign(player, { socket, send: (text) => socket.write(text), leave: () => socket.destroy() });
}

async function overHttp(player, { url }) {
    const { session } = (await call(url, "POST", "/world/commands", { body: "" })).json;
    player.session = session;
    player.send = (body) => call(url, "POST", `/world/commands?session=${session}`, { body });
    player.leave = () => player.send("{CMD|QUIT}").catch(() => {});
    (async () => {
        for (let reply, after = 0; (reply = await call(url, "GET", `/world/events?session=${session}&after=${after}`).catch(() => ({}))).status === 200; after = reply.headers["muster-cursor"])
            player.take(reply.text);
        player.close();
    })();
}

/** `where` has the server's `url`, and for TCP its `port`. */
export async function connectPlayer(t, where, transport = "websocket", options = {}) {
    const player = new Player();
    await { websocket: overWebSocket, tcp: overTcp, http: overHttp }[transport](player, where, options);
    t.after(() => player.leave());
    return player;
}

/** `issued` is the reply that has the ticket. Resolves once the player knows all that is in sight. */
export async function logIn(t, server, issued, transport, options) {
    const player = await connectPlayer(t, { url: server.url, port: issued.port }, transport, options);
    await player.command("LOGIN", issued.ticket);
    assert.deepEqual(await player.settle(), []);
    return player;
}
