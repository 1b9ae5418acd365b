// An admin at the console in Chromium, and worlds for it to show.
import assert from "node:assert/strict";
import { adminOf, introduce } from "../../rules/admin.js";
import { assertPageWorks, openTab } from "../../support/browser.js";
import { ok } from "../../support/http.js";
import { HOUR } from "../../support/server.js";
import { createToken } from "../../support/tokens.js";
import { follow } from "../steps.js";

export const HOURLY = { "census.interval": "1h", "census.stale_after": "2h", "peers.lease": "2h" };

class Tab {
    constructor(page, base, token) {
        Object.assign(this, { page, base, token });
    }

    open = (place = "") => this.page.goto(`${this.base}/admin${place}`);
    text = async (selector = "main") => (await this.page.innerText(selector)).replace(/\s+/g, " ").trim();
    value = (name) => this.page.inputValue(`[name=${name}]`);
    follow = (action) => follow(this.page, action);

    /** Presses the first button or link with that text, inside `within`. */
    press = (text, within = "main") => this.follow(() => this.page.locator(within).locator(`:is(button, a):text-is("${text}")`).first().click());

    async fill(fields) {
        for (const [name, value] of Object.entries(fields)) await this.page.fill(`[name=${name}]`, value);
    }

    async signIn() {
        await this.fill({ token: this.token });
        return this.press("Sign in");
    }

    async resize(width) {
        await this.page.setViewportSize({ width, height: 800 });
        await this.page.waitForFunction((wanted) => globalThis.innerWidth === wanted, width);
    }

    /** Fails on sideways scroll and, on a phone, on a button that is too small for a finger. */
    async assertFits({ audit = false } = {}) {
        this.page.errors = this.page.errors.filter((error) => !/status of 4\d\d \(.*\/admin/.test(error));
        await assertPageWorks(this.page, { audit });
        const { width } = this.page.viewportSize();
        const misfits = await this.page.$$eval(
            "main :is(button, .button, aside nav a, td, th)",
            (elements, screen) =>
                elements.filter((element) => {
                    const { left, right, height } = element.getBoundingClientRect();
                    const isSmall = screen < 500 && element.matches("button, a") && height < 44;
                    return height > 0 && (left < 0 || right > screen || isSmall);
                }).map((element) => element.outerHTML),
            width,
        );
        assert.deepEqual(misfits, [], this.page.url());
    }
}

/** Opens a tab and signs in, with a new token unless one is given. It takes openTab()'s options too. */
export async function openConsole(browser, server, { token, base = server.url, ...options } = {}) {
    const tab = new Tab(await openTab(browser, options), base, token ?? (await createToken(server, "admin")));
    await tab.open();
    await tab.signIn();
    return tab;
}

/** Peers 1 to 5 report each hour. `during(hour)` runs just after them. The server needs HOURLY. */
export async function playHours(server, hours, during = () => {}) {
    for (let hour = 0; hour < hours; hour++) {
        await Promise.all([1, 2, 3, 4, 5].flatMap((n) => [server.register(n), server.report(n, { Fern: 100 + n + 3 * (hour % 5), Mossback: 40 + n })]).map(ok));
        await during(hour);
        await server.advance(HOUR);
    }
}

export const LONG = "W".repeat(100);
const MARKUP = "<img src=x onerror=alert(1)>";
const LONG_ADDRESS = "2001:db8:aaaa:bbbb:cccc:dddd:eeee:ffff";

/** Fills every list of the console, with the longest names and with markup. */
export async function fillWithOddNames(studio, hours = 6) {
    const { server } = studio;
    const admin = await adminOf(server);
    const odd = { from: LONG_ADDRESS, channel: LONG, version: `1.5.0-${"a".repeat(60)}` };
    await playHours(server, hours, async (hour) => {
        await ok(server.report(7, { [LONG]: hour === hours >> 1 ? 9000 : 30, [MARKUP]: 2 }, odd));
        if (hour % 2) await ok(server.post("/api/v1/crashes", { version: "1.4", log: "Division by zero\n  at World.Tick" }));
    });
    await Promise.all([
        server.register(7, odd),
        server.report(8, { Fern: 5000 }),
        introduce(server, LONG, { author: LONG, kind: LONG, email: `${"w".repeat(80)}@example.org` }),
        introduce(server, MARKUP),
        server.post("/api/v1/crashes", { version: LONG, platform: LONG, runtime: MARKUP, log: `${LONG}\n${LONG}${LONG}`, comment: LONG }),
        server.post("/api/v1/bugs", { title: LONG, description: MARKUP, area: LONG }),
        server.post("/api/v1/usage", { version: LONG, platform: LONG, runtime: LONG, channel: LONG, minutes: 5 }),
        admin.call("POST", "tokens", { role: "game", name: LONG }),
        admin.call("PUT", "messages", { welcome: LONG, message_of_the_day: `</textarea>${MARKUP}` }),
    ].map(ok));
    await admin.rule("deny_species", `${LONG.slice(1)}X`, { reason: LONG, expires: new Date(server.now + 99 * HOUR).toISOString() });
    await admin.rule("max_peers", 1, { scope: "address:2001:db8::/32", reason: MARKUP });
    assert.equal((await server.register(9, { ...odd, port: 50001 })).status, 429);
    await admin.call("DELETE", "rules/99");
    await studio.publish("1.4.0");
    await studio.publish(odd.version, {}, { platform: "w".repeat(40), track: "w".repeat(40), critical: true });
}

/** Every page and form. Those that name something need fillWithOddNames(). */
export const PLACES = [
    "", "/moderation", "/reports", "/peers", "/limits", "/rules", "/blacklist", "/releases", "/crashes", "/crash-reports", "/bugs", "/usage",
    "/messages", "/tokens", "/audit", `/sender?address=${LONG_ADDRESS}/64`, "/do/add-rule", "/do/blacklist", "/do/retract", "/do/create-token",
];
export const FILLED_PLACES = [
    `/moderation?species=${LONG}`, `/do/retract?address=${LONG_ADDRESS}/64&species=${LONG}`, `/do/blacklist?value=${LONG}`, `/do/delete-species?name=${LONG}`,
    "/do/add-rule?kind=quarantine&scope=all", "/do/end-rule?id=1", "/do/revoke-token?id=4", `/do/roll-out?version=1.5.0-${"a".repeat(60)}`, "/do/withdraw?version=1.4.0",
];
