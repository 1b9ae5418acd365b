// A session of the live world: over a WebSocket, or by long polling where a proxy lets none through.
import { BASE, Problem, queryOf } from "../api.js";

/** @typedef {{ send: (text: string) => void }} Connection */
/** @typedef {{ onText: (text: string) => void, onClose: () => void }} Listener */

/** @param {Listener} listener @returns {Promise<Connection>} */
function openSocket({ onText, onClose }) {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}${BASE}/world/socket`);
    return new Promise((resolve, reject) => {
        socket.onclose = reject;
        socket.onmessage = ({ data }) => onText(data);
        socket.onopen = () => {
            socket.onclose = onClose;
            resolve({ send: (text) => socket.readyState === WebSocket.OPEN && socket.send(text) });
        };
    });
}

/** @param {Listener} listener @returns {Promise<Connection>} */
async function startPolling({ onText, onClose }) {
    const started = await fetch(`${BASE}/world/commands`, { method: "POST", credentials: "omit" }).catch(() => undefined);
    if (!started?.ok) throw new Problem(started?.status ?? 0, await started?.json().catch(() => undefined));
    const { session } = await started.json();
    const poll = async () => {
        for (let reply, after = "0"; (reply = await fetch(`${BASE}/world/events?${queryOf({ session, after })}`)).ok; after = reply.headers.get("Muster-Cursor") ?? after) onText(await reply.text());
    };
    poll().then(onClose, onClose);
    const url = `${BASE}/world/commands?${queryOf({ session })}`;
    addEventListener("pagehide", () => navigator.sendBeacon(url, "{CMD|QUIT}"));
    /** @type {Promise<unknown>} */
    let sent = Promise.resolve();
    return { send: (body) => void (sent = sent.then(() => fetch(url, { method: "POST", body })).catch(() => {})) };
}

/** Throws a Problem. @type {(listener: Listener) => Promise<Connection>} */
export const connect = (listener) => openSocket(listener).catch(() => startPolling(listener));
