// Redirects, busy servers, private certificates and proxies, for the launcher and `muster admin`.
// library.test.js has the same for libmuster.
import assert from "node:assert/strict";
import { test } from "node:test";
import { muster } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import { BEHIND_PROXY, redirecting, startFront, startProxy, startSecureFront } from "./fronts.js";
import { PLAYER } from "./game.js";
import { Player, fails, startStudio, succeeds } from "./studio.js";

/** `muster admin` is not part of a player's build. */
const serverSide = { skip: Boolean(PLAYER) };

async function startPublished(t) {
    const studio = await startStudio(t);
    await studio.publish("1.0");
    const install = (server, env) => new Player({ env }).install(server, studio.root);
    const token = await createToken(studio.server, "admin");
    const admin = (server, env) => muster(["admin", "tokens", "create", "game", "--server", server], { env: { MUSTER_TOKEN: token, ...env } });
    return { studio, url: studio.server.url, install, admin };
}

test("launcher_follows_redirects_but_not_from_https_to_http_or_for_ever", async (t) => {
    const { url, install } = await startPublished(t);
    for (const status of [301, 308]) await succeeds(install((await startFront(t, url, redirecting(status, url))).url));
    const secure = await startSecureFront(t, url, redirecting(308, url));
    await fails(install(secure.url, secure.env), /redirects .* to http:\/\/127\.0\.0\.1.*from HTTPS to HTTP/);
    await fails(install((await startFront(t, url, redirecting(307, ""))).url), /redirects .* too often/);
    await fails(install((await startFront(t, url, redirecting(302, "file://"))).url), /no HTTP address/);
});

test("post_follows_307_and_308_with_its_token_only_on_the_same_host", serverSide, async (t) => {
    const { studio, url, admin } = await startPublished(t);
    const secure = await startSecureFront(t, url);
    const moved = await startFront(t, url, redirecting(308, secure.url));
    await succeeds(admin(moved.url, secure.env));
    await studio.publish("1.1", { data: "uploaded" }, { server: (await startFront(t, url, redirecting(307, url))).url });

    const elsewhere = await startFront(t, url);
    const away = await startFront(t, url, redirecting(308, elsewhere.url.replace("127.0.0.1", "localhost")));
    await fails(admin(away.url), /redirects to http:\/\/localhost.*token is not sent to another host/);
    assert.deepEqual(elsewhere.seen.filter(({ headers }) => headers.authorization), []);

    for (const status of [301, 302, 303]) await fails(admin((await startFront(t, url, redirecting(status, url))).url), new RegExp(`${status} to ${url}/api/v1/admin/tokens`));
});

/** Answers the first requests with these statuses. */
const busy = (statuses) => (request, response) => statuses.length && response.writeHead(statuses.shift()).end("<h1>Busy</h1>");

test("launcher_backs_off_and_tries_again_after_429_and_502", async (t) => {
    const { url, install } = await startPublished(t);
    const front = await startFront(t, url, busy([429, 502]));
    await succeeds(install(front.url));
    const [first, second, third] = front.seen.map(({ at }) => at);
    assert.ok(second - first >= 450 && third - second >= 950, `${second - first} ms, then ${third - second} ms`);
});

test("admin_tries_again_after_429_and_502_but_repeats_no_post_after_504", serverSide, async (t) => {
    const { url, admin } = await startPublished(t);
    await succeeds(admin((await startFront(t, url, busy([502, 429]))).url));
    const front = await startFront(t, url, (request, response) => request.method === "POST" && response.writeHead(504).end());
    await fails(admin(front.url), /504/);
    assert.equal(front.seen.filter(({ method }) => method === "POST").length, 1);
});

test("private_certificate_is_trusted_only_with_ssl_cert_file_and_only_for_its_own_host", async (t) => {
    const { url, install } = await startPublished(t);
    const secure = await startSecureFront(t, url);
    await fails(install(secure.url), /certificate|schannel/i);
    await succeeds(install(secure.url, secure.env));
    const misnamed = await startSecureFront(t, url, undefined, "IP:127.0.0.2,DNS:localhost");
    await fails(install(misnamed.url, misnamed.env), /certificate|schannel/i);
    await fails(install(secure.url, misnamed.env), /certificate|schannel/i);
    await fails(install(secure.url.replace("127.0.0.1", "localhost"), secure.env), /certificate|schannel/i);
    assert.deepEqual(misnamed.seen, []);
    await succeeds(install(misnamed.url.replace("127.0.0.1", "localhost"), misnamed.env));
});

test("loopback_goes_direct_and_other_hosts_through_the_proxy", async (t) => {
    const { url, install, admin } = await startPublished(t);
    const proxy = await startProxy(t, url);
    const env = { http_proxy: proxy.url, all_proxy: proxy.url, no_proxy: "", NO_PROXY: "" };
    for (const host of ["127.0.0.1", "localhost", "127.1", "game.localhost"]) await succeeds(install(url.replace("127.0.0.1", host), env));
    await succeeds(admin(url, env));
    assert.deepEqual(proxy.seen, []);
    await succeeds(install(BEHIND_PROXY, env));
    assert.ok(proxy.seen[0].url.startsWith(`${BEHIND_PROXY}/`));
});

test("mirror_that_answers_403_for_what_it_lacks_serves_an_install", async (t) => {
    const { url, install } = await startPublished(t);
    const front = await startFront(t, url, (request, response) => request.url.endsWith("/2.root.json") && response.writeHead(403).end("<Error><Code>AccessDenied</Code></Error>"));
    assert.match(await succeeds(install(front.url)), /Installed 1\.0/);
    assert.ok(front.seen.some((request) => request.url.endsWith("/2.root.json")));
});
