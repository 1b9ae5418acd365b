import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { openTab, startBrowser, visit } from "../support/browser.js";
import { assertProblem, connect, ok } from "../support/http.js";
import { scratch } from "../support/places.js";
import { part, plain } from "../support/portal.js";
import { idOf } from "../support/server.js";
import { PLATFORM, fails, sha256, startStudio, succeeds } from "./studio.js";

test("check_offers_the_newest_version_by_number", async (t) => {
    const studio = await startStudio(t, { settings: { "server.public_url": "https://example.org/game" } });
    assert.deepEqual(await studio.check("1.0"), { update: false, check_in: 900 });
    const order = ["1.9", "1.10", "1.10.0.1", "2018.0418.1"];
    for (const [index, version] of order.entries()) {
        await studio.publish(version, {}, index === 1 ? { critical: true } : {});
        assert.equal((await studio.check(order[index - 1] ?? "1.8")).version, version);
        assert.equal((await studio.check(version)).update, false);
    }
    await studio.publish("1.9.5");
    const url = `https://example.org/game/updates/targets/releases/2018.0418.1/${PLATFORM}/manifest.json`;
    assert.deepEqual(await studio.check("1.10"), { update: true, version: "2018.0418.1", url, critical: false, notes: "", check_in: 900 });
    assert.equal((await studio.check("1.9")).critical, true, "it skips a critical release");
    assert.equal((await ok(studio.server.get(new URL(url).pathname))).version, "2018.0418.1");
    assert.deepEqual((await succeeds(studio.release("list"))).match(/^\d\S+/gm), ["2018.0418.1", "1.10.0.1", "1.10", "1.9.5", "1.9"]);

    for (const [query, field] of [["platform=p", "version"], ["version=1", "platform"], ["version=1&platform=p&install=7", "install"]])
        assertProblem(await studio.server.get(`/api/v1/updates?${query}`), 400, "invalid_field", { field });
});

test("tracks_platforms_promotion_and_withdrawal_choose_the_offer", async (t) => {
    const studio = await startStudio(t);
    const offer = async (platform, track) => (await ok(studio.server.get(`/api/v1/updates?version=0.1&platform=${platform}&track=${track}`))).version;
    const offers = () => Promise.all([offer("a", "stable"), offer("a", "Beta"), offer("b", ""), offer("b", "beta")]);
    await studio.publish("1.0", {}, { platform: "a" });
    for (const platform of ["a", "b"]) await studio.publish("1.1", {}, { platform, track: "beta" });
    assert.deepEqual(await offers(), ["1.0", "1.1", undefined, "1.1"]);

    await fails(studio.release("promote", { version: "1.2", track: "stable", keys: studio.keys }), /no release 1\.2/);
    await succeeds(studio.release("promote", { version: "1.1.0", track: "stable", rollout: "10%", keys: studio.keys }));
    assert.deepEqual(await offers(), ["1.0", "1.1", undefined, "1.1"]);
    await succeeds(studio.release("promote", { version: "1.1", track: "stable", rollout: 100, keys: studio.keys }));
    assert.deepEqual(await offers(), ["1.1", "1.1", "1.1", "1.1"]);
    assert.equal(await (await studio.player({ platform: "b" })).plays(), "1.1");

    await succeeds(studio.release("withdraw", { version: "1.1", platform: "a" }));
    await studio.server.kill();
    await studio.server.restart();
    assert.deepEqual(await offers(), ["1.0", undefined, "1.1", "1.1"]);
    await fails(studio.release("rollout", { version: "1.1", platform: "a", percent: 100 }), /withdrawn/);
    await fails(studio.release("promote", { version: "1.1", platform: "a", track: "lts", keys: studio.keys }), /withdrawn/);
    await fails(studio.release("withdraw", { version: "3" }), /no release 3/);
});

test("rollout_reaches_its_share_of_10000_installs_and_raising_it_drops_none", async (t) => {
    const studio = await startStudio(t);
    const reached = async () => {
        const { socket, until } = connect(studio.server.url);
        const ask = (n) => `GET /api/v1/updates?version=1&platform=${PLATFORM}&install=${idOf(n)} HTTP/1.1\r\nHost: x\r\n${n === 9999 ? "Connection: close\r\n" : ""}\r\n`;
        socket.write(Array.from({ length: 10_000 }, (_, n) => ask(n)).join(""));
        const answers = (await until()).match(/"update": ?\w+/g);
        assert.equal(answers.length, 10_000);
        return answers.flatMap((answer, n) => (answer.endsWith("true") ? [n] : []));
    };
    await studio.publish("2.0", {}, { rollout: 10 });
    const few = await reached();
    assert.ok(few.length >= 900 && few.length <= 1100, `${few.length}`);
    assert.equal((await studio.check("1")).update, false, "without an install id");

    await succeeds(studio.release("rollout", { version: "2.0", percent: 50 }));
    await studio.server.restart();
    const many = new Set(await reached());
    assert.ok(many.size >= 4800 && many.size <= 5200, `${many.size}`);
    assert.deepEqual(few.filter((n) => !many.has(n)), []);
    t.diagnostic(`figure: rollouts of 10% and 50% reach ${few.length} and ${many.size} of 10,000 installs`);

    await succeeds(studio.release("rollout", { version: "2.0", percent: 0 }));
    assert.equal((await studio.check("1", `install=${idOf(few[0])}`)).update, false);
});

test("downloads_page_and_feed_show_notes_as_text_with_sizes_hashes_and_uptake", async (t) => {
    const studio = await startStudio(t);
    const { server } = studio;
    const feed = async () => {
        const reply = await server.get("/downloads/feed.atom");
        assert.match(reply.headers["content-type"], /^application\/atom\+xml/);
        assert.equal(XMLValidator.validate(reply.text), true);
        return new XMLParser({ isArray: (name) => name === "entry" }).parse(reply.text).feed;
    };
    assert.match((await server.get("/downloads")).text, /No releases yet/);
    assert.equal((await feed()).entry, undefined);

    const text = "<img src=x onerror=alert(1)> & ]]>\n- faster ferns";
    const notes = `${scratch()}/notes`;
    writeFileSync(notes, text);
    await studio.publish("1.4");
    await studio.publish("1.5", { data: Buffer.alloc(3 << 19) }, { notes, rollout: 25, critical: true });
    await studio.publish("1.6");
    await succeeds(studio.release("withdraw", { version: "1.6" }));
    for (const [n, version] of ["1.5.0", "1.4", "1.4", "1.4"].entries()) await ok(server.register(n, { version }));

    const { text: html } = await server.get("/downloads");
    const hash = sha256((await server.get(`/updates/targets/releases/1.5/${PLATFORM}/manifest.json`)).bytes);
    assert.match(plain(part(html, "v1.5")), new RegExp(`25% of those online: 1 peer .*stable, to 25% Critical .*${hash} 1.5 MiB in 2 files`));
    assert.match(plain(part(html, "v1.6")), /Withdrawn/);
    const { entry } = await feed();
    assert.deepEqual(entry.map(({ title }) => title), [`Muster 1.5 for ${PLATFORM} (critical)`, `Muster 1.4 for ${PLATFORM}`]);
    assert.equal(entry[0].content, text);

    const page = await openTab(await startBrowser(t), { width: 360 });
    await visit(page, `${server.url}/downloads`);
    assert.deepEqual(await page.locator(".notes :is(p, li)").allInnerTexts(), text.split("\n- "));
});
