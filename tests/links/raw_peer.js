// A peer that a test drives datagram by datagram, on loopback.
import assert from "node:assert/strict";
import dgram from "node:dgram";
import { on, once } from "node:events";
import { ok } from "../support/http.js";
import { Handshake, bigEndian, hmac, newKeyPair, read, write } from "./protocol.js";

/** A UDP socket that closes with the test. `next()` gives the next datagram, `count` says how many have come, and `ports` from where. */
export async function openSocket(t, address = "127.0.0.1") {
    const socket = dgram.createSocket({ type: "udp4", recvBufferSize: 1 << 20 }).bind(0, address);
    await once(socket, "listening");
    t.after(() => socket.close());
    const datagrams = on(socket, "message");
    const opened = {
        count: 0,
        endpoint: `${address} ${socket.address().port}`,
        send: (bytes, port) => new Promise((resolve) => socket.send(bytes, port, "127.0.0.1", resolve)),
        next: async () => (await datagrams.next()).value[0],
        ports: new Set(),
    };
    socket.on("message", (_, { port }) => (opened.count++, opened.ports.add(port)));
    return opened;
}

class RawPeer {
    constructor(server, n, socket) {
        Object.assign(this, { server, n, socket, keys: newKeyPair(), numbers: 0 });
    }

    async register(fields) {
        this.fields = { ...this.fields, ...fields };
        this.lease = await ok(this.server.register(this.n, { key: this.keys.bytes.toString("base64"), ...this.fields }));
        this.handle = BigInt(`0x${this.lease.handle}`);
        this.port = Number(this.lease.rendezvous.split(":").at(-1));
        return this.lease;
    }

    hello({ keys = this.keys, ticket = Buffer.from(this.lease.rendezvous_ticket, "base64") } = {}) {
        const head = write({ kind: "HELLO", handle: this.handle, number: ++this.numbers });
        const prologue = Buffer.concat([Buffer.from("muster session 1"), head]);
        this.handshake = new Handshake(keys, Buffer.from(this.lease.rendezvous_key, "base64"), prologue, Buffer.alloc(0));
        return Buffer.concat([head, this.handshake.first, hmac(ticket, head, this.handshake.first).subarray(0, 16)]);
    }

    /** The session is live only after its first message. */
    async shakeHands(hello = this.hello()) {
        await this.sendBytes(hello);
        let welcome;
        do welcome = await this.socket.next();
        while (read(welcome).kind !== "WELCOME");
        assert.ok(welcome.length <= hello.length);
        this.cipher = this.handshake.finish(read(welcome).rest, "SESSION_DATA");
    }

    sendBytes = (bytes) => this.socket.send(bytes, this.port);
    send = (message) => this.sendBytes(this.cipher.seal(message));

    /** Gives the next message of that kind from the server, and passes over all else. */
    async next(kind) {
        for (;;) {
            const datagram = await this.socket.next();
            const message = read(datagram).kind === "SESSION_DATA" && this.cipher.open(datagram);
            if (message.kind === kind) return message;
        }
    }

    /** Gives what the server has sent since the last call, apart from PONGs. It has then dealt with all earlier datagrams. */
    async drain() {
        const [messages, number] = [[], BigInt(++this.numbers)];
        await this.send({ kind: "PING", number });
        for (;;) {
            const datagram = await this.socket.next();
            const message = read(datagram).kind === "LINK_DATA" ? read(datagram) : this.cipher.open(datagram);
            if (message.kind !== "PONG") messages.push(message);
            else if (message.number === number) return (this.pong = message), messages;
        }
    }

    /** Gives the server's one answer to a CONNECT. */
    async ask(other, rest) {
        await this.send({ kind: "CONNECT", handle: other.handle, rest });
        const answers = await this.drain();
        assert.equal(answers.length, 1);
        return answers[0];
    }

    /** Opens a link to a peer of the library. Gives the introduction, with `cipher`, `send()` and `next()` for the relay. */
    async linkTo(handleText) {
        const handle = BigInt(`0x${handleText}`);
        const { key } = await this.ask({ handle });
        const prologue = Buffer.concat([Buffer.from("muster link 1"), bigEndian(this.handle, 8), bigEndian(handle, 8)]);
        const handshake = new Handshake(this.keys, key, prologue, Buffer.concat([bigEndian(7, 4), bigEndian(++this.numbers, 8)]));
        await this.send({ kind: "CONNECT", handle, rest: handshake.first });
        const link = await this.next("INTRODUCTION");
        link.answer = read((await this.next("RELAY")).rest);
        if (link.answer.kind !== "ACCEPT") return link;
        link.cipher = handshake.finish(link.answer.rest, "LINK_DATA");
        link.send = (message) => this.sendBytes(this.cipher.forward({ handle, pass: link.pass, rest: link.cipher.seal(message) }));
        link.next = async () => link.cipher.open(await this.socket.next());
        return link;
    }
}

/** Peer n, registered with a key. `socketAddress` is where its datagrams come from. */
export async function registerRaw(t, server, n, { socketAddress, ...fields } = {}) {
    const peer = new RawPeer(server, n, await openSocket(t, socketAddress));
    await peer.register(fields);
    return peer;
}

/** The same, with a live session. */
export async function startRaw(t, server, n, fields) {
    const peer = await registerRaw(t, server, n, fields);
    await peer.shakeHands();
    await peer.drain();
    return peer;
}
