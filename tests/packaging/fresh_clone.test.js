// A release build from nothing is slow, so all of this waits for `make soak`.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertServes, filesIn, succeed } from "../support/installed.js";
import { ROOT, SOAK, scratch } from "../support/places.js";

const options = { skip: !SOAK && "builds a fresh clone" };
const folder = scratch();
const [prefix, deb] = [`${folder}/prefix`, `${folder}/muster.deb`];

test("installation_from_a_fresh_clone_serves_with_the_checkout_gone", options, async () => {
    const clone = `${folder}/clone`;
    await succeed("git", ["clone", "--quiet", ROOT, clone]);
    await succeed("make", ["install", `PREFIX=${prefix}`], { cwd: clone });
    renameSync((await succeed("make", ["deb"], { cwd: clone })).trimEnd().split("\n").at(-1), deb);
    assert.equal(await succeed("git", ["status", "--porcelain"], { cwd: clone }), "");
    rmSync(clone, { recursive: true });
    await assertServes(`${prefix}/bin/muster`, `${prefix}/etc/muster/muster.conf`);
});

test("unpacked_debian_package_serves_and_names_what_it_needs", options, async (t) => {
    const root = scratch();
    await succeed("dpkg-deb", ["-x", deb, root]);
    await assertServes(`${root}/usr/bin/muster`, `${root}/etc/muster/muster.conf`);
    assert.match(readFileSync(`${root}/lib/systemd/system/muster.service`, "utf8"), /^ExecStart=\/usr\/bin\/muster serve --config \/etc\/muster\/muster.conf /m);

    const depends = (await succeed("dpkg-deb", ["--field", deb, "Depends"])).trim();
    const names = depends.split(", ").map((each) => each.split(" ")[0]);
    for (const name of ["libc6", "libmicrohttpd12", "libsqlite3-0", "libpangocairo-1.0-0", "fonts-noto-core", "fonts-noto-cjk", "fonts-noto-color-emoji"])
        assert.ok(names.includes(name), `${name} in ${depends}`);
    t.diagnostic(`figure: the package has ${Math.round(statSync(deb).size / 1024)} KiB and ${names.length} dependencies`);
});

test("dpkg_keeps_edited_settings_until_a_purge_and_the_data_for_good", options, async () => {
    const root = scratch();
    mkdirSync(`${root}/var/lib/dpkg/updates`, { recursive: true });
    const dpkg = (...args) =>
        succeed("dpkg", [`--root=${root}`, `--log=${folder}/dpkg.log`, "--force-script-chrootless,depends,not-root,bad-path", ...args]);
    const settings = `${root}/etc/muster/muster.conf`;
    await dpkg("--install", deb);
    assert.equal(await dpkg("--verify", "muster"), "");
    appendFileSync(settings, "[game]\nname = Mossworld\n");
    mkdirSync(`${root}/var/lib/muster`);
    writeFileSync(`${root}/var/lib/muster/muster.db`, "a game's history");

    await dpkg("--install", deb);
    await dpkg("--remove", "muster");
    assert.ok(!existsSync(`${root}/usr/bin/muster`));
    assert.match(readFileSync(settings, "utf8"), /Mossworld/);
    assert.match(await dpkg("--purge", "muster"), /data is kept in \/var\/lib\/muster/);
    assert.deepEqual(filesIn(root).filter((path) => !path.startsWith("var/lib/dpkg/")), ["var/lib/muster/muster.db"]);
});
