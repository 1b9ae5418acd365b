import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { built, outside, scratch } from "../support/places.js";
import { runProgram } from "../support/server.js";

async function render(cases) {
    const file = `${scratch()}/cases.json`;
    writeFileSync(file, JSON.stringify(cases.map((one) => ({ data: {}, ...one }))));
    return JSON.parse((await runProgram(built("tests/programs/render_template"), [file])).stdout);
}

const specification = outside("data/mustache");
const modules = { required: [136, "comments", "delimiters", "interpolation", "inverted", "partials", "sections"], inheritance: [27, "inheritance"] };
for (const [part, [count, ...names]] of Object.entries(modules))
    test(`engine_passes_the_${count}_${part}_cases_of_the_specification`, { skip: specification.skip }, async () => {
        const cases = names.flatMap((name) => JSON.parse(readFileSync(`${specification.path}/${name}.json`)).tests);
        const results = await render(cases);
        assert.equal(cases.length, count);
        assert.deepEqual(cases.map(({ name, expected }, i) => [name, expected, results[i]]).filter(([, a, b]) => a !== b), []);
    });

test("values_are_escaped_unless_asked_and_pages_inherit", async () => {
    const partials = { layout: "<p title='{{$title}}none{{/title}}'>{{$body}}{{/body}}</p>" };
    const template = "{{<layout}}{{$title}}{{a}}{{/title}}{{$body}}{{#list}}{{{.}}}{{/list}}{{^zero}}!{{/zero}}{{/body}}{{/layout}}";
    assert.deepEqual(await render([{ template, partials, data: { a: "'<&\">", list: ["<b>", 2], zero: 0 } }]), [
        "<p title='&#39;&lt;&amp;&quot;&gt;'><b>2!</p>",
    ]);
});

test("broken_template_is_reported_with_its_line", async () => {
    const expected = {
        "a\n{{#list}}\nb": 'test:2: "list" is never closed',
        "{{#a}}\n\n{{/b}}": 'test:3: {{/b}} does not close "a" of line 1',
        "{{/a}}": "test:1: {{/a}} closes nothing",
        "\n{{name} and {{other}}": "test:2: a tag is not closed with }}",
        "{{{name}}": "test:1: a tag is not closed with }}}",
        "{{ }}": "test:1: a tag has no name",
        "{{=one=}}": "test:1: new delimiters must be two words",
        "{{>loop}}": "the template the test includes others without end",
    };
    const results = await render(Object.keys(expected).map((template) => ({ template, partials: { loop: "{{>loop}}{{>loop}}" } })));
    assert.deepEqual(results, Object.values(expected).map((message) => `problem: ${message}`));
});
