// The launcher against a repository that Muster did not sign. The cases follow the list of tests in
// theupdateframework/tuf-conformance. tests/unit/tuf.c has those of thresholds and rotations.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { clockAt } from "../support/clock.js";
import { scratch } from "../support/places.js";
import { DAY, START } from "../support/server.js";
import { contentOf, keyOf, listen } from "./mirror.js";
import { PLATFORM, Player, fails, script, sha256, succeeds } from "./studio.js";

const ROLES = ["root", "targets", "snapshot", "timestamp"];
const key = (n) => keyOf(n.toString(16).padStart(64, "0"));
const inDays = (days) => new Date(START + days * DAY).toISOString().replace(".000", "");
const GAME = script("");
const MANIFEST = JSON.stringify({ format: 1, version: "1.0", platform: PLATFORM, entry: "game", files: [{ path: "game", size: GAME.length, sha256: sha256(GAME), executable: true }] });
const TARGET = `releases/1.0/${PLATFORM}/manifest.json`;

class Repository {
    keys = Object.fromEntries(ROLES.map((role, n) => [role, [key(n)]]));
    versions = Object.fromEntries(ROLES.map((role) => [role, 0]));
    latest = {};
    files = new Map([[`/updates/files/${sha256(GAME)}`, GAME], [`/updates/targets/${TARGET.replace("manifest", `${sha256(MANIFEST)}.manifest`)}`, MANIFEST]]);
    seen = [];

    contentFor(role) {
        const describing = (other) => ({ meta: { [`${other}.json`]: { version: this.versions[other], ...contentOf(this.latest[other]) } } });
        if (role === "timestamp") return describing("snapshot");
        if (role === "snapshot") return describing("targets");
        if (role === "targets") return { targets: { [TARGET]: { ...contentOf(MANIFEST), custom: { version: "1.0", platform: PLATFORM, tracks: ["stable"] } } } };
        return {
            consistent_snapshot: true,
            keys: Object.fromEntries(Object.values(this.keys).flat().map(({ id, entry }) => [id, { ...entry }])),
            roles: Object.fromEntries(ROLES.map((each) => [each, { keyids: this.keys[each].map(({ id }) => id), threshold: 1 }])),
        };
    }

    /** Signs the role's next version. `edit` changes it before the signing, and `after` its signatures. */
    sign(role, { version = this.versions[role] + 1, edit = () => {}, after = (signatures) => signatures } = {}) {
        const body = { _type: role, spec_version: "1.0.31", version, expires: inDays(30), ...this.contentFor(role) };
        edit(body);
        this.versions[role] = version;
        this.latest[role] = JSON.stringify({ signed: body, signatures: after(this.keys[role].map(({ sign }) => sign(body))) }, null, 1);
        this.files.set(`/updates/metadata/${role === "timestamp" ? "" : `${version}.`}${role}.json`, this.latest[role]);
    }

    /** Signs one role with those options, and then the roles that refer to it. */
    publish(role, options) {
        this.sign(role, options);
        for (const later of ROLES.slice(ROLES.indexOf(role) + 1)) this.sign(later);
    }
}

async function start(t, { installs = true } = {}) {
    const repository = new Repository();
    repository.publish("root");
    const serve = ({ url }, response) => {
        repository.seen.push(url);
        const text = url.startsWith("/api/") ? JSON.stringify({ update: !url.includes("version=1.0"), version: "1.0" }) : repository.files.get(url);
        response.writeHead(text ? 200 : 404).end(text);
    };
    const url = await listen(t, http.createServer(serve));
    const player = new Player({ env: clockAt(START) });
    const install = (text = repository.latest.root) => {
        const root = `${scratch()}/root.json`;
        writeFileSync(root, text);
        return player.install(url, root);
    };
    const trusted = (role) => readFileSync(`${player.folder}/.launcher/trusted/${role}.json`, "utf8");
    /** The launcher has the repository's very bytes for each role. */
    const accepts = async () => {
        await succeeds(player.update());
        assert.deepEqual(ROLES.map(trusted), ROLES.map((role) => repository.latest[role]));
    };
    /** The launcher keeps what it had for the role, and has taken the roles that it checks before it. */
    const refuses = async (role, reason) => {
        const before = trusted(role);
        await fails(player.update(), reason);
        assert.equal(trusted(role), before);
        const order = ["root", "timestamp", "snapshot", "targets"];
        for (const earlier of order.slice(0, order.indexOf(role))) assert.equal(trusted(earlier), repository.latest[earlier], earlier);
    };
    if (installs) await succeeds(install());
    return { repository, player, install, trusted, accepts, refuses };
}

test("first_root_must_be_valid_and_signed_and_then_metadata_is_fetched_in_order", async (t) => {
    const { repository, player, install, accepts } = await start(t, { installs: false });
    await fails(install("{}"), /not TUF 1 metadata/);
    await fails(install(JSON.stringify({ ...JSON.parse(repository.latest.root), signatures: [] })), /root metadata has a wrong signature/);
    assert.deepEqual([repository.seen, existsSync(player.folder)], [[], false]);
    await succeeds(install());
    await accepts();
    const names = repository.seen.flatMap((url) => url.match(/(?<=metadata\/).*/) ?? []);
    assert.deepEqual(names, ["2.root.json", "timestamp.json", "1.snapshot.json", "1.targets.json", "2.root.json", "timestamp.json"]);
});

test("each_role_is_refused_if_unsigned_expired_missing_or_of_another_type_or_version", async (t) => {
    const { repository, trusted, player, accepts, refuses } = await start(t);
    for (const role of ROLES) {
        const version = repository.versions[role] + 1;
        repository.publish(role, { version, after: () => [] });
        await refuses(role, new RegExp(`${role} metadata has a wrong signature`));
        repository.publish(role, { version, edit: (body) => (body._type = role === "root" ? "targets" : "root") });
        await refuses(role, /not TUF 1 metadata of that role/);
        if (role !== "timestamp") {
            repository.publish(role, { version, edit: (body) => body.version++ });
            await refuses(role, /cannot follow|mixed/);
        }
        repository.publish(role, { version, edit: (body) => (body.expires = inDays(-1)) });
        if (role === "root") {
            // An expired root is still a step on the way to a later one.
            await fails(player.update(), /root metadata expired/);
            assert.equal(trusted("root"), repository.latest.root);
        } else {
            await refuses(role, new RegExp(`${role} metadata expired`));
            repository.files.delete(`/updates/metadata/${role === "timestamp" ? "" : `${version}.`}${role}.json`);
            await refuses(role, /status 404/);
        }
        repository.publish(role);
    }
    await accepts();
});

test("expired_local_metadata_does_not_stop_a_refresh", async (t) => {
    const { repository, player, accepts } = await start(t);
    player.env = clockAt(START + 40 * DAY);
    await fails(player.update(), /expired/);
    for (const role of ROLES) repository.sign(role, { edit: (body) => (body.expires = inDays(50)) });
    await accepts();
});

test("timestamp_that_changes_without_a_new_version_is_ignored", async (t) => {
    const { repository, player, trusted } = await start(t);
    const before = ROLES.map(trusted);
    repository.sign("snapshot");
    repository.sign("timestamp", { version: 1 });
    await succeeds(player.update());
    assert.deepEqual(ROLES.map(trusted), before);
});

test("hashes_and_lengths_of_metadata_are_optional_but_checked_where_given", async (t) => {
    const { repository, accepts, refuses } = await start(t);
    const editing = (change) => ({ edit: ({ meta }) => change(Object.values(meta)[0]) });
    for (const [role, parent] of [["snapshot", "timestamp"], ["targets", "snapshot"]])
        for (const change of [(entry) => (entry.hashes.sha256 = sha256("")), (entry) => entry.length--]) {
            repository.sign(role);
            repository.publish(parent, editing(change));
            await refuses(role, new RegExp(`mixed: the ${role}`));
        }
    repository.sign("targets");
    for (const role of ["snapshot", "timestamp"]) repository.sign(role, editing((entry) => delete entry.hashes && delete entry.length));
    await accepts();
});

test("unknown_fields_any_key_id_and_invalid_extra_signatures_are_accepted_but_not_a_doubled_one", async (t) => {
    const { repository, accepts, refuses } = await start(t);
    const named = key(9);
    repository.keys.timestamp = [key(3), { ...named, id: "a name", sign: (body) => ({ ...named.sign(body), keyid: "a name" }) }];
    const unknown = (body) => {
        body["x-studio"] = { list: [1, "é"] };
        for (const entry of Object.values(body.keys ?? {})) entry.keyid_hash_algorithms = ["md5"];
    };
    for (const role of ROLES) repository.sign(role, { edit: unknown });
    await accepts();
    for (const sig of ["ab".repeat(64), "", "abcd"]) {
        repository.sign("timestamp", { after: ([first, second]) => [{ ...first, sig }, second] });
        await accepts();
    }
    repository.sign("timestamp", { after: ([first]) => [first, first] });
    await refuses("timestamp", /two signatures with one key id/);
});

test("no_version_may_fall_until_the_keys_that_raised_it_are_replaced", async (t) => {
    const { repository, accepts, refuses } = await start(t);
    for (const role of ROLES.slice(1)) repository.sign(role, { version: 1000 });
    await accepts();
    repository.sign("timestamp", { version: 999 });
    await refuses("timestamp", /timestamp metadata is older/);
    repository.sign("snapshot", { version: 999 });
    repository.sign("timestamp", { version: 1001 });
    await refuses("timestamp", /timestamp metadata is older/);
    repository.sign("targets", { version: 999 });
    repository.publish("snapshot", { version: 1001 });
    await refuses("snapshot", /snapshot metadata is older/);
    repository.publish("snapshot", { edit: (body) => (body.meta = {}) });
    await refuses("snapshot", /snapshot metadata has a wrong version/);

    for (const [role, fresh] of [["timestamp", key(10)], ["snapshot", key(11)]]) {
        repository.keys[role] = [fresh];
        repository.sign("root");
        for (const each of ROLES.slice(1)) repository.sign(each, { version: role === "timestamp" ? 500 : 2 });
        await accepts();
    }
});
