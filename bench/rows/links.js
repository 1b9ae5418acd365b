// Links between peers: the first message, the relay, idle sessions and the server list.
import { generateKeyPairSync } from "node:crypto";
import dgram from "node:dgram";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { seeded } from "../../tests/support/random.js";
import { budgetColumns, compare, formatNumber } from "../figures.js";
import { flood, registerAll, registerEach } from "../load.js";
import { LOAD_CORE, newFolder, Program, ROOT } from "../processes.js";
import { pages } from "../requests.js";
import { startCoturn, startMuster } from "../servers.js";

/** @typedef {import("./budgets.js").Row} Row */
/** @typedef {import("../servers.js").Server} Server */

const KEEP_ALIVE_SECONDS = 25;
const RELAYED_PER_SECOND = 50_000;
const RELAYING_PEERS = 128;

/** Starts a UDP proxy that delays each way by half the round trip. Set its `target` to a port. @param {number} roundTrip */
async function startSlowProxy(roundTrip) {
    const front = dgram.createSocket("udp4").bind(0, "127.0.0.1").unref();
    await once(front, "listening");
    const proxy = { port: front.address().port, target: 0 };
    /** @type {(socket: dgram.Socket, bytes: Buffer, port: number) => void} */
    const sendLate = (socket, bytes, port) => void setTimeout(() => socket.send(bytes, port, "127.0.0.1"), roundTrip / 2);
    /** @type {Record<number, dgram.Socket>} */
    const backs = {};
    front.on("message", (bytes, { port }) => {
        backs[port] ??= dgram.createSocket("udp4", (answer) => sendLate(front, answer, port)).bind(0, "127.0.0.1").unref();
        sendLate(backs[port], bytes, proxy.target);
    });
    return proxy;
}

/** @type {Row} */
export async function firstMessage({ rounds }) {
    const proxy = await startSlowProxy(40);
    const server = await startMuster(newFolder(), { "links.public_address": `127.0.0.1:${proxy.port}` });
    proxy.target = server.port;
    const times = [];
    for (let round = 0; round < rounds; round++) {
        const games = new Program(LOAD_CORE, `${ROOT}build/bench/first_message`, [`http://127.0.0.1:${server.port}`, `round${round}`]);
        times.push(Number(await games.output()));
    }
    return [["First message to a contact, 40 ms from the server and back", "", "", ...budgetColumns(times, " s", { max: 0.5, aim: 0.2 })]];
}

/**
 * Registers peers with a key, and returns the file that udp_load.c reads.
 * @param {Server} server @param {number} count @param {(n: number) => object} fieldsOf
 */
async function registerWithKeys(server, count, fieldsOf = () => ({})) {
    const { d = "", x = "" } = generateKeyPairSync("x25519").privateKey.export({ format: "jwk" });
    const bytes = (/** @type {string} */ base64) => Buffer.from(base64, "base64");
    const parts = [bytes(d)];
    await registerEach(server, count, (n) => ({ key: bytes(x).toString("base64"), ...fieldsOf(n) }), (n, lease) => {
        parts[1] = bytes(lease.rendezvous_key);
        parts[2 + n] = Buffer.concat([Buffer.from(lease.handle, "hex"), bytes(lease.rendezvous_ticket)]);
    });
    const file = `${newFolder()}/peers`;
    writeFileSync(file, Buffer.concat(parts));
    return file;
}

/**
 * Returns the server's CPU seconds during the load, and the datagrams that came through.
 * @param {Server} server @param {string} kind @param {(string | number)[]} words the rest of udp_load's arguments
 */
async function sendDatagrams({ program, port }, kind, ...words) {
    const load = new Program(LOAD_CORE, `${ROOT}build/bench/udp_load`, [kind, port, ...words]);
    await Promise.race([once(load.child.stdout, "data"), load.output()]);
    const before = program.cpuSeconds();
    const [, sent, received] = String(await load.output()).split(/\s/).map(Number);
    if (received < 0.99 * sent) throw new Error(`${program.path} has passed ${received} of ${sent} datagrams`);
    return { cpu: program.cpuSeconds() - before, received };
}

/** @type {Row} */
export async function relay({ seconds, rounds }) {
    const muster = await startMuster(newFolder(), { "links.relay_rate": "1G", "links.relay_total": "1G" });
    const peers = await registerWithKeys(muster, RELAYING_PEERS, () => ({ listing: { name: "Anyone may link" } }));
    const lines = [];
    for (const bytes of [100, 1100]) {
        /** @type {(server: Server, kind: string) => () => Promise<number>} */
        const cpuOf = (server, kind) => async () => {
            const { cpu, received } = await sendDatagrams(server, kind, seconds, RELAYED_PER_SECOND, bytes, peers);
            return (cpu * 1e6) / received;
        };
        // A TURN server keeps an allocation, and would refuse a later socket that gets the same port.
        const coturn = async () => {
            const server = await startCoturn();
            return cpuOf(server, "turn")().finally(() => server.program.stop());
        };
        const work = `CPU per relayed datagram of ${formatNumber(bytes)} bytes, beside coturn`;
        lines.push(await compare({ work, unit: " µs", rounds, budget: { max: 1, aim: 0.5 } }, cpuOf(muster, "relay"), coturn));
    }
    return lines;
}

/** @param {number} peers @param {string} moreFields */
async function memoryPerPeer(peers, moreFields) {
    const server = await startMuster();
    await registerAll(server, peers, moreFields);
    const bytes = server.program.memory() / peers;
    await server.program.stop();
    return bytes;
}

/** @type {Row} */
export async function sessions({ million }) {
    const perKey = (await memoryPerPeer(million, `"key":"${btoa("k".repeat(32))}",`)) - (await memoryPerPeer(million, ""));
    const [server, count] = [await startMuster(), million / 10];
    const peers = await registerWithKeys(server, count);
    const before = server.program.memory();
    const { cpu } = await sendDatagrams(server, "idle", KEEP_ALIVE_SECONDS, count / KEEP_ALIVE_SECONDS, 0, peers);
    const share = (100 * cpu * (1e6 / count)) / KEEP_ALIVE_SECONDS;
    const bytes = perKey + (server.program.memory() - before) / count;
    return [
        [`Share of a core for 1,000,000 idle sessions, scaled from ${formatNumber(count)}`, "", "", ...budgetColumns([share], "%", { max: 30, aim: 10 })],
        ["Memory that a key and a session add to a peer", "", "", ...budgetColumns([bytes], " B", { max: 250, aim: 150 })],
    ];
}

const WORDS = "Friday night Arena frag fest Casual Duel pro Clan Rookies Capture flag Nordic Tokyo Vanilla Instagib".split(" ");
const LISTS = {
    "by players": "/api/v1/servers?limit=25",
    "by name": "/api/v1/servers?limit=25&sort=name",
    "by distance": "/api/v1/servers?limit=25&sort=distance",
    "with two properties": "/api/v1/servers?limit=25&property=map:dm7&property=password:false",
    "with a word": "/api/v1/servers?limit=25&q=frida",
    "as a web page": "/servers",
};

/** @param {number} count */
async function startWithListings(count) {
    // This cache is too small to hold anything, so every page is rendered.
    const server = await startMuster(newFolder(), { "portal.cache_size": "1" });
    const random = seeded(16);
    const word = () => WORDS[random.below(WORDS.length)];
    await registerEach(server, count, (n) => ({
        listing: { name: `${word()} ${word()} ${n}`, players: random.below(17), max_players: 16, properties: { map: `dm${random.below(12)}`, password: random() < 0.2 } },
    }));
    return server;
}

/** @type {Row} */
export async function serverList({ seconds, rounds, million }) {
    const [many, few] = [await startWithListings(million / 20), await startWithListings(500)];
    const lines = [];
    for (const [name, path] of Object.entries(LISTS)) {
        const stream = pages([path], path === "/servers" ? "</html>" : '"max_players":16');
        /** @param {Server} server */
        const cpuOf = (server) => async () => (await flood(server, stream, { seconds, peers: 500, clients: 4 })).microseconds;
        const work = `CPU for the server list ${name} among ${formatNumber(million / 20)}, beside 500`;
        lines.push(await compare({ work, unit: " µs", rounds, budget: { max: 3, aim: 1.5 } }, cpuOf(many), cpuOf(few)));
    }
    return lines;
}
