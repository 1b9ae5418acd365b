import assert from "node:assert/strict";
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import test from "node:test";
import { scratch } from "../support/places.js";
import { muster, startServer } from "../support/server.js";

test("token_in_a_new_folder_comes_with_a_warning_that_names_the_folder", async () => {
    const cwd = realpathSync(scratch());
    const create = () => muster(["token", "create", "--role", "admin"], { cwd });
    const first = await create();
    assert.equal(first.status, 0);
    assert.match(first.stdout, /^\S+\n$/);
    assert.ok(first.stderr.includes(`warning: made the new data folder ${cwd}/data.`), first.stderr);
    assert.equal((await create()).stderr, "");
});

test("settings_file_gives_commands_the_servers_folder_and_address", async (t) => {
    const server = await startServer(t);
    const cwd = scratch();
    writeFileSync(`${cwd}/muster.conf`, `[server]\r\ndata = ${server.data}\r\nlisten = 0.0.0.0:${new URL(server.url).port}\r\n`);
    const env = {};
    const run = async (words, config = "muster.conf") => {
        const { status, stdout, stderr } = await muster([...words.split(" "), "--config", config], { cwd, env });
        assert.equal(status, 0, `${words}: ${stderr}`);
        return stdout;
    };
    env.MUSTER_TOKEN = (await run("token create --role admin")).trim();
    for (const words of ["token list", "check", "backup copy", "admin health", "keys init --keys keys", "restore copy --data restored"])
        await run(words);
    assert.deepEqual([existsSync(`${cwd}/data`), existsSync(`${cwd}/restored/muster.db`)], [false, true]);

    const filled = await run("settings");
    assert.ok(filled.includes(`\ndata = "${server.data}"\n`));
    writeFileSync(`${cwd}/filled.conf`, filled);
    assert.equal(await run("settings", "filled.conf"), filled);
});

test("every_command_takes_a_settings_file_and_names_one_that_is_missing", async () => {
    const commands = ["serve", "demo", "simulate", "settings", "check", "backup x", "restore x", "token list", "admin health", "keys renew", "release list", "world export x", "area --name x", "link --receive x"];
    for (const words of commands) {
        const { status, stderr } = await muster([...words.split(" "), "--config", "missing.conf"], { cwd: scratch() });
        assert.deepEqual([status, /missing\.conf.*No such file/.test(stderr)], [2, true], `${words}: ${stderr}`);
    }
});
