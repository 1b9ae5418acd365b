// The link protocol, written a second time from docs/link-protocol.md, on Node's own cryptography.
// It leaves out SCTP. Handles, passes and numbers are BigInts, and an endpoint is "address port".
import * as crypto from "node:crypto";

const EMPTY = Buffer.alloc(0);
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const sha256 = (...parts) => crypto.createHash("sha256").update(join(...parts)).digest();
export const hmac = (key, ...parts) => crypto.createHmac("sha256", key).update(join(...parts)).digest();
export const bigEndian = (number, width) => Buffer.from(BigInt(number).toString(16).padStart(2 * width, "0"), "hex");

export function newKeyPair() {
    const { privateKey, publicKey } = crypto.generateKeyPairSync("x25519");
    return { privateKey, bytes: publicKey.export({ type: "spki", format: "der" }).subarray(-32) };
}

function sharedSecret({ privateKey }, bytes) {
    const key = { kty: "OKP", crv: "X25519", x: bytes.toString("base64url") };
    return crypto.diffieHellman({ privateKey, publicKey: crypto.createPublicKey({ key, format: "jwk" }) });
}

const nonceOf = (counter) => join(Buffer.alloc(4), bigEndian(counter, 8).reverse());

function encrypt(key, counter, associated, plain) {
    const cipher = crypto.createCipheriv("chacha20-poly1305", key, nonceOf(counter), { authTagLength: 16 }).setAAD(associated);
    return join(cipher.update(plain), cipher.final(), cipher.getAuthTag());
}

function decrypt(key, counter, associated, sealed) {
    const cipher = crypto.createDecipheriv("chacha20-poly1305", key, nonceOf(counter), { authTagLength: 16 }).setAAD(associated);
    cipher.setAuthTag(sealed.subarray(-16));
    return join(cipher.update(sealed.subarray(0, -16)), cipher.final());
}

/** The initiator's side of Noise IK. `first` is its message. */
export class Handshake {
    constructor(own, remote, prologue, payload) {
        this.own = own;
        this.ephemeral = newKeyPair();
        this.hash = this.chain = Buffer.from("Noise_IK_25519_ChaChaPoly_SHA256");
        for (const part of [prologue, remote, this.ephemeral.bytes]) this.hash = sha256(this.hash, part);
        const key = this.seal(sharedSecret(this.ephemeral, remote), own.bytes);
        this.first = join(this.ephemeral.bytes, key, this.seal(sharedSecret(own, remote), payload));
    }

    /** Moves the chaining key on, and gives the second output. */
    mix(secret) {
        const extracted = hmac(this.chain, secret);
        this.chain = hmac(extracted, [1]);
        return hmac(extracted, this.chain, [2]);
    }

    seal(secret, plain) {
        const sealed = encrypt(this.mix(secret), 0, this.hash, plain);
        this.hash = sha256(this.hash, sealed);
        return sealed;
    }

    /** Reads the second message. Its payload starts with the index that the cipher sends. */
    finish(second, kind) {
        const remote = second.subarray(0, 32);
        this.mix(sharedSecret(this.ephemeral, remote));
        const payload = decrypt(this.mix(sharedSecret(this.own, remote)), 0, sha256(this.hash, remote), second.subarray(32));
        const receiving = this.mix(EMPTY);
        return new Cipher(kind, payload.readUInt32BE(), this.chain, receiving);
    }
}

const KINDS = {
    PING: [0x01, "number"],
    PONG: [0x02, "number", "endpoint", "code", "size"],
    CHALLENGE: [0x03, "number"],
    RESPONSE: [0x04, "number"],
    CONNECT: [0x05, "handle"],
    INTRODUCTION: [0x06, "handle", "pass", "key", "endpoint"],
    REFUSAL: [0x07, "handle", "pass", "code"],
    RELAY: [0x08, "handle", "pass"],
    END: [0x09],
    PROBE: [0x20, "number"],
    ECHO: [0x21, "number"],
    ADDRESSES: [0x22, "code"],
    SCTP: [0x23],
    UNRELIABLE: [0x24],
    GOODBYE: [0x25, "code"],
    HELLO: [0x80, "handle", "number"],
    WELCOME: [0x81, "number"],
    SESSION_DATA: [0x82, "index", "number"],
    LINK_DATA: [0x83, "index", "number"],
    ACCEPT: [0x84],
    DECLINE: [0x85, "code"],
    FORWARD: [0x86, "index", "number"],
};
const WIDTHS = { index: 4, handle: 8, pass: 8, number: 8, key: 32, endpoint: 18, code: 1, size: 4 };

/** Only for IPv4, which is mapped into IPv6. */
export function endpointBytes(endpoint) {
    const [address, port] = endpoint.split(" ");
    return join(Buffer.alloc(10), [255, 255], address.split(".").map(Number), bigEndian(port, 2));
}
const endpointOf = (bytes) => `${bytes.subarray(12, 16).join(".")} ${bytes.readUInt16BE(16)}`;

export function write({ kind, rest = EMPTY, ...fields }) {
    const [first, ...names] = KINDS[kind];
    return join([first], ...names.map((name) => bigEndian(fields[name] ?? 0, WIDTHS[name])), rest);
}

export function read(bytes) {
    const [kind, [, ...names]] = Object.entries(KINDS).find(([, [first]]) => first === bytes[0]);
    const packet = { kind, rest: bytes.subarray(1) };
    for (const name of names) {
        const field = packet.rest.subarray(0, WIDTHS[name]);
        const number = BigInt(`0x${field.toString("hex")}`);
        packet[name] = name === "key" ? field : name === "endpoint" ? endpointOf(field) : field.length === 8 ? number : Number(number);
        packet.rest = packet.rest.subarray(field.length);
    }
    return packet;
}

class Cipher {
    constructor(kind, index, sending, receiving) {
        Object.assign(this, { kind, index, sending, receiving, counter: 0 });
    }

    /** Takes a message, or its bytes. */
    seal(message) {
        const head = write({ kind: this.kind, index: this.index, number: this.counter });
        return join(head, encrypt(this.sending, this.counter++, head, Buffer.isBuffer(message) ? message : write(message)));
    }

    /** Gives a FORWARD. */
    forward({ rest, ...relay }) {
        const clear = write({ kind: "FORWARD", index: this.index, number: this.counter, rest });
        return join(clear, encrypt(this.sending, this.counter++, clear, write({ kind: "RELAY", ...relay })));
    }

    open = (datagram) => read(decrypt(this.receiving, read(datagram).number, datagram.subarray(0, 13), datagram.subarray(13)));
}
