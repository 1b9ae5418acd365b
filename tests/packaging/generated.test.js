// What the programs write from their tables: the sample settings, man pages and completion.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertServes, succeed } from "../support/installed.js";
import { ROOT, built, scratch } from "../support/places.js";
import { muster } from "../support/server.js";

const print = (...args) => succeed(built("muster"), args);
const typeset = (input) => succeed("groff", ["-man", "-Tascii", "-P-cbou", "-rLL=400n"], { input });

test("sample_settings_are_those_of_the_table", async () => {
    const sample = readFileSync(`${ROOT}/etc/muster.conf`, "utf8");
    assert.ok(sample === (await print("settings")), "out of date. Run: build/checked/muster settings > etc/muster.conf");
});

test("sample_works_with_every_setting_switched_on_and_each_is_in_the_man_page", async () => {
    const sample = (await print("settings")).replace(/^#(?=\w+ =)/gm, "");
    const path = `${scratch()}/muster.conf`;
    writeFileSync(path, sample);
    await assertServes(built("muster"), path);

    const page = await typeset(await print("settings", "--man"));
    assert.match(sample, /^\[peers\]\n\n# .*\nlease = 15m$/m);
    for (const line of sample.match(/^[^#\n].*/gm)) assert.ok(page.includes(line), line);
});

/** The lines of --help that tell of a command's use and its options, and of every command below. */
async function helpLines(program, words = []) {
    const help = await succeed(built(program), [...words, "--help"]);
    const usage = help.match(/^Usage: (.*)/m)[1];
    const lines = help.match(/^ {2}\S.*/gm) ?? [];
    if (!usage.endsWith(" COMMAND")) return [usage, ...lines];
    const below = [];
    for (const line of lines.filter((each) => /^ {2}[a-z]/.test(each) && !each.startsWith(`  ${program} `)))
        below.push(...(await helpLines(program, [...words, line.trim().split(" ")[0]])));
    return below;
}

for (const program of ["muster", "muster-launcher"])
    test(`man_page_of_${program}_says_all_that_its_help_says`, async () => {
        const squeeze = (text) => text.replace(/\s+/g, " ").trim();
        const page = squeeze(await typeset(await succeed(built(program), ["--generate", "man"])));
        const lines = await helpLines(program);
        assert.ok(lines.length > 15);
        for (const line of lines) assert.ok(page.includes(squeeze(line)), line);
    });

// zsh completes only on a terminal. There, Tab notes each match and then ends the shell.
const ZSHRC = `fpath+=($ZDOTDIR); autoload compinit; compinit -u -D
    compadd() {
        local -a matches
        [[ $* == *-[OAD]\\ * ]] || builtin compadd -O matches "$@"
        print -rl -- $matches >>$ZDOTDIR/offered
        builtin compadd "$@"
    }
    offer() { zle complete-word; kill -KILL $$ }
    zle -N offer; bindkey '^I' offer`;

// Each takes the script's folder and a line, and prints what the shell offers at the line's end.
const SHELLS = {
    bash: ["bash", "-c", `. "$0/_muster"; read -ra COMP_WORDS <<<"$1"; [[ $1 != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _muster muster "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"
        printf '%s\\n' "\${COMPREPLY[@]}"`],
    fish: ["fish", "--no-config", "-c", "source $argv[1]/_muster; complete -C $argv[2] | cut -f1"],
    zsh: ["sh", "-c", `: >"$0/offered"; printf '%s\\t\\n' "$1" | ZDOTDIR=$0 TERM=xterm script -qc 'zsh -di' /dev/null >/dev/null
        grep . "$0/offered" | sort -u`],
};

for (const [shell, [program, ...args]] of Object.entries(SHELLS))
    test(`${shell}_completes_commands_options_files_and_folders`, async () => {
        const script = await print("--generate", shell);
        const cwd = scratch();
        writeFileSync(`${cwd}/moss.conf`, "");
        mkdirSync(`${cwd}/mossworld`);
        const cases = [
            ["muster tok", ["token"]],
            ["muster token ", ["create", "list", "revoke"]],
            ["muster admin rules a", ["add"]],
            ["muster token create --name x --ro", ["--role"]],
            ["muster serve --config mo", ["moss.conf", "mossworld"]],
            ["muster serve --data mo", ["mossworld"]],
            ["muster release publish mo", ["mossworld"]],
        ];
        await Promise.all(cases.map(async ([line, expected]) => {
            const scripts = scratch();
            writeFileSync(`${scripts}/_muster`, script);
            writeFileSync(`${scripts}/.zshrc`, ZSHRC);
            const offered = (await succeed(program, [...args, scripts, line], { cwd })).trim().split("\n");
            const words = offered.map((word) => word.replace(/[/=]$/, "")).filter((word) => word !== "--help");
            assert.deepEqual(words.sort(), expected, line);
        }));
    });

test("generate_names_what_it_can_print", async () => {
    for (const args of [["--generate"], ["--generate=csh"]]) {
        const { status, stderr } = await muster(args);
        assert.deepEqual([status, stderr], [2, "muster: --generate takes man, bash, zsh or fish\n"]);
    }
});
