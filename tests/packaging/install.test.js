// With the checked build, which is at hand. fresh_clone.test.js does the same with a release build.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { assertServes, filesIn, succeed } from "../support/installed.js";
import { ROOT, scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";

const make = (target, stage, ...more) =>
    succeed("make", ["-f", "mk/build.mk", "FLAVOUR=checked", target, `DESTDIR=${stage}`, ...more], { cwd: ROOT });

test("staged_installation_names_its_prefix_serves_and_uninstalls_whole", async () => {
    const stage = scratch();
    const top = `${stage}/opt/moss`;
    await make("install", stage, "PREFIX=/opt/moss");
    await assertServes(`${top}/bin/muster`, `${top}/etc/muster/muster.conf`);
    assert.match(await succeed(`${top}/bin/muster-launcher`, ["--version"]), /^muster-launcher \d+\.\d+\.\d+\n$/);
    assert.match(readFileSync(`${top}/lib/pkgconfig/muster.pc`, "utf8"), /^libdir=\/opt\/moss\/lib$/m);
    assert.match(
        readFileSync(`${top}/lib/systemd/system/muster.service`, "utf8"),
        /^ExecStart=\/opt\/moss\/bin\/muster serve --config \/opt\/moss\/etc\/muster\/muster.conf /m,
    );
    for (const page of ["man1/muster.1", "man1/muster-launcher.1", "man5/muster.conf.5"]) {
        const { stdout, stderr } = await runProgram("groff", ["-man", "-ww", "-Tascii", "-P-cbou", `${top}/share/man/${page}`]);
        assert.equal(stderr, "", page);
        assert.match(stdout, /^SEE ALSO[^]*\/opt\/moss\/share\/doc\/muster/m);
    }

    await make("uninstall", stage, "PREFIX=/opt/moss");
    assert.deepEqual(filesIn(stage), []);
});

test("edited_settings_outlast_installing_again_and_uninstalling", async () => {
    const stage = `${scratch()}/with a space`;
    await make("install", stage, "PREFIX=/usr");
    appendFileSync(`${stage}/etc/muster/muster.conf`, "[game]\nname = Mossworld\n");
    await make("install", stage, "PREFIX=/usr");
    assert.match(await make("uninstall", stage, "PREFIX=/usr"), /Kept your settings/);
    assert.deepEqual(filesIn(stage), ["etc/muster/muster.conf"]);
    assert.match(readFileSync(`${stage}/etc/muster/muster.conf`, "utf8"), /Mossworld/);
});
