// A TCP relay in front of a server, which counts the bytes and can stand for a player's connection.
import { once } from "node:events";
import net from "node:net";
import { setTimeout as pause } from "node:timers/promises";

/** @typedef {{ roundTrip?: number, bitsPerSecond?: number }} Line The round trip is in milliseconds. */

/** One direction of a line. All connections share its speed, and its packets stay in order. */
class Direction {
    bytes = 0;
    #freeAt = 0;
    #queue = Promise.resolve();

    /** @param {Line} line */
    constructor({ roundTrip = 0, bitsPerSecond = Infinity }) {
        this.delay = roundTrip / 2;
        this.millisecondsPerByte = 8000 / bitsPerSecond;
    }

    /** @param {number} length @param {() => void} deliver */
    #send(length, deliver) {
        this.bytes += length;
        this.#freeAt = Math.max(this.#freeAt, performance.now()) + length * this.millisecondsPerByte;
        const due = this.#freeAt + this.delay;
        this.#queue = this.#queue.then(async () => {
            if (due - performance.now() >= 1) await pause(due - performance.now());
            deliver();
        });
    }

    /** @param {net.Socket} from @param {net.Socket} to */
    connect(from, to) {
        from.on("data", (bytes) => this.#send(bytes.length, () => to.write(bytes)));
        from.on("close", () => this.#send(0, () => to.end()));
    }
}

/** @param {{ port: number }} server @param {Line} line */
export async function startRelay(server, line = {}) {
    const [up, down] = [new Direction(line), new Direction(line)];
    const relay = net.createServer({ noDelay: true }, async (client) => {
        client.on("error", () => client.destroy());
        await pause(line.roundTrip ?? 0); // TCP's handshake
        const upstream = net.connect({ host: "127.0.0.1", port: server.port, noDelay: true });
        upstream.on("error", () => upstream.destroy());
        up.connect(client, upstream);
        down.connect(upstream, client);
    });
    await once(relay.listen(0, "127.0.0.1").unref(), "listening");
    const { port } = /** @type {net.AddressInfo} */ (relay.address());
    return {
        url: `http://127.0.0.1:${port}`,
        /** Returns the bytes that went each way during the work. @param {() => Promise<unknown>} work */
        async count(work) {
            up.bytes = down.bytes = 0;
            await work();
            return { up: up.bytes, down: down.bytes };
        },
    };
}
