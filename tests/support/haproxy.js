import { readFileSync } from "node:fs";

export const HAPROXY = "/usr/sbin/haproxy";

/** The example's settings, for these ports of loopback. @param {number} port @param {(number | string)[]} serverPorts */
export function haproxySettings(port, serverPorts) {
    const example = readFileSync(new URL("../../etc/haproxy.cfg", import.meta.url), "utf8");
    const servers = serverPorts.map((each, i) => `    server s${i} 127.0.0.1:${each}\n`).join("");
    return example.replace("bind :8080", `bind 127.0.0.1:${port}`).replace(/^ *server .*\n/gm, "") + servers;
}
