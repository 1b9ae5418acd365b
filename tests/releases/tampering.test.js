// The launcher against a server whose replies are changed or forged.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { select, sqliteOnly } from "../support/database.js";
import { DAY, START } from "../support/server.js";
import { noise } from "./chunks.js";
import { at, contentOf, endless, flipped, refusing, seedOf, signed, startMirror, targetsWith } from "./mirror.js";
import { PLATFORM, sha256, startStudio, succeeds } from "./studio.js";

const DATA = noise(300_000);

/** A player on 1.0, behind a mirror. */
async function startPlayerBehindMirror(t) {
    const studio = await startStudio(t, { at: START });
    await studio.publish("0.9");
    const fetch = async (name) => (await studio.server.get(`/updates/metadata/${name}.json`)).text;
    const old = { timestamp: await fetch("timestamp"), snapshot: await fetch("snapshot"), targets: await fetch("targets") };
    await studio.publish("1.0");
    const mirror = await startMirror(t, studio.server);
    const player = await studio.player({ server: mirror.url });
    return { studio, mirror, player, old, refuses: refusing(player, mirror) };
}

const offering = (version) => at(/v1\/updates/, () => JSON.stringify({ update: true, version }));
const extended = (bytes) => bytes.toString().replace(/"expires":"2/, '"expires":"3');

test("launcher_refuses_what_is_changed_endless_forged_old_or_mixed", async (t) => {
    const { studio, player, old, refuses } = await startPlayerBehindMirror(t);
    await studio.publish("1.1", { data: DATA });
    const file = new RegExp(sha256(DATA));
    const root = JSON.parse(readFileSync(studio.root, "utf8")).signed;

    // A file that has been verified is not fetched again, so the roles go in the launcher's order.
    await refuses(at(/2\.root/, () => signed({ ...root, version: 2 }, "11".repeat(32))), /root metadata has a wrong signature/);
    await refuses(at(/2\.root/, () => readFileSync(studio.root)), /root 1 cannot follow root 1/);
    await refuses(at(/timestamp/, extended), /timestamp metadata has a wrong signature/);
    await refuses(at(/timestamp/, (bytes) => JSON.stringify({ ...JSON.parse(bytes), signatures: [] })), /wrong signature/);
    await refuses(at(/timestamp/, () => old.timestamp), /timestamp metadata is older/);
    await refuses(at(/timestamp/, () => old.snapshot), /not TUF 1 metadata of that role/);
    await refuses(at(/snapshot/, extended), /snapshot metadata has a wrong signature/);
    await refuses(at(/snapshot/, () => old.snapshot), /mixed: the snapshot/);
    for (const pattern of [/v1\/updates/, /timestamp/, /snapshot/, /targets\.json/]) await refuses(at(pattern, endless), /is longer than/);
    await refuses(at(/targets\.json/, extended), /targets metadata has a wrong signature/);
    await refuses(at(/targets\.json/, () => old.targets), /mixed: the targets/);
    for (const pattern of [/manifest/, file]) await refuses(at(pattern, endless), /is longer than/);
    await refuses(at(/manifest/, flipped), /manifest of 1\.1 .* was changed/);
    await refuses(at(file, flipped), /"data" was changed.*Keeping version 1\.0/);
    await refuses(at(file, (bytes) => bytes.subarray(1)), /"data" was changed/);

    assert.equal(await player.plays(), "1.0");
    await succeeds(player.update());
    assert.equal(await player.plays(), "1.1");
});

test("launcher_refuses_an_offer_of_another_platform_or_track_or_an_older_version", async (t) => {
    const { studio, player, refuses } = await startPlayerBehindMirror(t);
    await studio.publish("2.0", {}, { platform: "other" });
    await studio.publish("2.1", {}, { track: "beta" });
    await refuses(offering("2.0"), /2\.0 is not a signed release for the platform test-x64/);
    await refuses(offering("2.1"), /2\.1 is not signed for the track stable/);
    await refuses(offering("0.9"), /offers 0\.9, which is older/);
    await refuses(offering("../../x"), /no valid version/);
    await studio.publish("2.0");
    const foreign = (await studio.server.get("/updates/targets/releases/2.0/other/manifest.json")).bytes;
    await refuses(at(/manifest/, () => foreign), /manifest of 2\.0 .* was changed/);
    assert.equal(await player.plays(), "1.0");
});

test("server_with_stolen_keys_installs_nothing_and_no_signature_lets_a_path_out", async (t) => {
    const { studio, player, old, refuses } = await startPlayerBehindMirror(t);
    const [snapshotSeed, timestampSeed] = select(studio.server, "SELECT hex(seed) AS seed FROM online_keys ORDER BY id").map(({ seed }) => seed);
    let version = START + DAY;
    const vouch = (role, name, text, seed) =>
        signed({ ...JSON.parse(old[role]).signed, version: version++, meta: { [name]: { ...contentOf(text), version: JSON.parse(text).signed.version } } }, seed);
    const serving = (targets, manifest) => {
        const snapshot = vouch("snapshot", "targets.json", targets, snapshotSeed);
        const files = { "v1/updates": '{"update":true,"version":"2.0"}', manifest, "targets.json": targets, snapshot, timestamp: vouch("timestamp", "snapshot.json", snapshot, timestampSeed) };
        return (path) => Object.entries(files).find(([name]) => path.includes(name))?.[1];
    };
    const game = { path: "game", size: 0, sha256: sha256(""), executable: true };
    const release = (changes, seed = seedOf(studio.keys, "targets")) => {
        const manifest = JSON.stringify({ format: 1, version: "2.0", platform: PLATFORM, entry: "game", files: [game], ...changes });
        return serving(signed(targetsWith(studio.keys, manifest, "2.0", PLATFORM), seed), manifest);
    };

    await refuses(release({}, snapshotSeed), /targets metadata has a wrong signature/);
    await refuses(serving(old.targets), /snapshot metadata is older/);
    await refuses(release({ links: [{ path: "out", target: "../../.." }] }), /link "out" .* leaves the folder/);
    await refuses(release({ files: [game, { ...game, path: "../../../escaped" }] }), /leaves the folder/);
    await refuses(release({ platform: "other" }), /manifest is that of 2\.0 for other/);
    assert.ok(!existsSync(`${player.folder}/escaped`));

    // The forged metadata has raised the versions that the launcher trusts. New server keys reset them.
    await refuses(() => {}, /is older/);
    await studio.publish("1.1");
    await succeeds(studio.keysCommand("rotate", { role: "server" }));
    await succeeds(player.update());
    assert.equal(await player.plays(), "1.1");
});

test("clock_a_year_ahead_of_the_metadata_is_named_with_both_dates_and_the_game_starts", sqliteOnly("the time of a shared log never falls"), async (t) => {
    const { studio, player, refuses } = await startPlayerBehindMirror(t);
    await studio.server.jump(-365 * DAY);
    await refuses(() => {}, /timestamp metadata expired on 2025-01-12.* clock says 2026-01-05/);
    assert.equal(await player.plays(), "1.0");
});

test("broken_download_resumes_even_from_a_spoilt_start_or_where_range_is_ignored", async (t) => {
    const { studio, mirror, player, refuses } = await startPlayerBehindMirror(t);
    const cut = (bytes) => (_, response) => Boolean(response.writeHead(200, { "Content-Length": DATA.length }).write(bytes, () => response.destroy()) || true);
    const ranges = (data) => mirror.seen.filter(({ url }) => url.includes(sha256(data))).map(({ headers }) => headers.range);

    await studio.publish("1.1", { data: DATA });
    await refuses(at(new RegExp(sha256(DATA)), cut(flipped(DATA.subarray(0, 100_000)))), /cannot get the file "data"/);
    await succeeds(player.update());
    // Only the spoilt first chunk, and what follows the last whole one, come again.
    assert.match(ranges(DATA).slice(2).sort().join(), /^bytes=0-\d{4},bytes=9\d{4}-$/);

    const other = Buffer.from(DATA).reverse();
    await studio.publish("1.2", { data: other });
    mirror.tamper = at(new RegExp(sha256(other)), (bytes, response) => (ranges(other).length > 1 ? other : cut(other.subarray(0, 5000))(bytes, response)));
    await succeeds(player.update());
    assert.deepEqual([ranges(other), readFileSync(`${player.current()}/data`)], [[undefined, "bytes=5000-"], other]);
});
