// A small internet of network namespaces, with real NAT by nftables. It has no way out.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { built, scratch } from "../support/places.js";
import { Running } from "./game.js";

// Other users than root need a user namespace around it.
const IS_ROOT = process.getuid() === 0;
const UNSHARE = ["unshare", "--net", ...(IS_ROOT ? [] : ["--map-root-user"])];
const ENV = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

const trial = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "sh", "-c", "ip link add wan type veth && ip link add lan type bridge && nft 'add table ip t; add chain ip t c { type nat hook postrouting priority 100; masquerade; }'"], { env: ENV });
/** The options of a test that needs namespaces. */
export const withNamespaces = { skip: trial.status !== 0 && "network namespaces with NAT cannot be made here" };

const SERVER_PORT = 8080;
export const SERVER_URL = `http://203.0.113.1:${SERVER_PORT}`;
export const SERVER_URL_IPV6 = `http://[2001:db8::1]:${SERVER_PORT}`;

/** A namespace, which lasts as long as the process that holds it. */
class Host {
    static async start(t, words) {
        const host = new Host();
        host.t = t;
        host.holder = spawn(words[0], [...words.slice(1), "sh", "-c", "echo; exec cat"], { env: ENV });
        t.after(() => host.holder.stdin.end());
        await once(host.holder.stdout, "data");
        host.shell("ip link set lo up; echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad");
        return host;
    }

    command = (words) => ["nsenter", "-t", String(this.holder.pid), "--net", ...(IS_ROOT ? [] : ["--user", "--preserve-credentials"]), ...words];

    shell(script) {
        const [program, ...words] = this.command(["sh", "-ec", script]);
        return execFileSync(program, words, { env: ENV, encoding: "utf8", stdio: "pipe" });
    }

    /** Makes this the gateway of a network, whose addresses start with these. */
    openNetwork(ipv4, ipv6) {
        Object.assign(this, { ipv4, ipv6, members: 1 });
        this.shell(`ip link add lan type bridge; ip address add ${ipv4}1/24 dev lan; ip address add ${ipv6}1/64 dev lan; ip link set lan up
            echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/ipv6/conf/all/forwarding`);
    }

    /** Adds a host to this one's network. */
    async addHost({ ipv4 = true, ipv6 = false } = {}) {
        const host = await Host.start(this.t, this.command(["unshare", "--net"]));
        Object.assign(host, { gateway: this, number: ++this.members });
        this.shell(`ip link add to${host.number} type veth peer name wan netns ${host.holder.pid}; ip link set to${host.number} master lan up`);
        host.shell("ip link set wan up");
        if (ipv4) host.takeAddress(host.number);
        if (ipv6) host.shell(`ip address add ${this.ipv6}${host.number}/64 dev wan; ip -6 route add default via ${this.ipv6}1`);
        return host;
    }

    /** Replaces its IPv4 address, as a new DHCP lease does. */
    takeAddress(number) {
        this.shell(`ip -4 address flush dev wan; ip address add ${this.gateway.ipv4}${number}/24 dev wan; ip route replace default via ${this.gateway.ipv4}1`);
    }

    /**
     * Adds a router with a network of its own. It does no hairpinning, and lets nothing in that was not asked for, over
     * IPv6 either. Nearly all homes have the same private addresses.
     */
    async addRouter({ symmetric = false, network = "192.168.1." } = {}) {
        const router = await this.addHost({ ipv6: true });
        const ipv6 = `2001:db8:${router.number}${this.gateway ? ":1" : ""}::`;
        router.openNetwork(network, ipv6);
        this.shell(`ip -6 route add ${ipv6}/64 via ${this.ipv6}${router.number}`);
        const unasked = `iifname "wan" meta l4proto { udp, tcp } ct state new drop`;
        router.shell(`nft 'add table inet router
            add chain inet router nat { type nat hook postrouting priority 100; meta nfproto ipv4 oifname "wan" masquerade ${symmetric ? "fully-random" : ""}; }
            add chain inet router own { type filter hook input priority 0; ${unasked}; }
            add chain inet router through { type filter hook forward priority 0; ${unasked}; }'`);
        return router;
    }

    /** Drops the UDP datagrams that reach it and that match an expression of nftables, until the result is called. */
    drop(match = "") {
        this.shell(`nft 'add table inet loss; add chain inet loss in { type filter hook prerouting priority -300; meta l4proto udp ${match} drop; }'`);
        return () => this.shell("nft delete table inet loss");
    }

    lose = (percent) => this.drop(`numgen random mod 100 < ${percent}`);
    forgetMappings = () => this.shell("conntrack --flush");
}

/** Gives the namespace that stands for the internet. Its `server` runs there, and `startServer()` starts it again. */
export async function startInternet(t, settings = {}) {
    const internet = await Host.start(t, UNSHARE);
    internet.openNetwork("203.0.113.", "2001:db8::");
    const sets = Object.entries(settings).flatMap((pair) => ["--set", pair.join("=")]);
    const words = [built("muster"), "serve", "--data", scratch(), "--listen", `[::]:${SERVER_PORT}`, ...sets];
    internet.startServer = async () => {
        internet.server = new Running(t, internet.command(words), { stopsBy: "SIGTERM" });
        await internet.server.until(/^listening/);
    };
    await internet.startServer();
    return internet;
}

/** Adds a host of the kind "open", "home" or "symmetric". */
export const addPlayer = async (internet, kind, options) =>
    (kind === "open" ? internet : await internet.addRouter({ symmetric: kind === "symmetric" })).addHost(options);
