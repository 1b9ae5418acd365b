/* Reads a JSON list of {template, data, partials} from the named file, and prints a JSON list of
 * what each renders as, or of the problem with it after "problem: ". */
#include "base/os/file.h"
#include "base/text/escape.h"
#include "formats/mustache/mustache.h"
#include "handlers/wire/parse.h"

#include <stdio.h>

static struct problem render(struct mustache_set *templates, const struct node *test,
                             struct buffer *out)
{
    TRY(mustache_add(templates, "the test", "test", node_find(test, "template")->text));
    const struct node *partials = node_find(test, "partials");
    if (partials)
        NODE_EACH (partial, partials)
            TRY(mustache_add(templates, partial->name, partial->name, partial->text));
    return mustache_render(templates, "the test", node_find(test, "data"), out);
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct span input;
    struct node *tests;
    if (count != 2 || file_read(&arena, arguments[1], SIZE_MAX, &input).code ||
        parse_json(&arena, input, &tests).code)
        return 2;

    struct buffer json = {0};
    NODE_EACH (test, tests) {
        struct mustache_set templates = {0};
        struct buffer out = {0};
        const struct problem problem = render(&templates, test, &out);
        buffer_add_text(&json, test == tests->first ? "\"" : ",\"");
        if (problem.code) {
            out.length = 0;
            buffer_format(&out, "problem: %s", problem.detail);
        }
        escape_json(&json, (struct span){out.data, out.length});
        buffer_add_char(&json, '"');
        buffer_free(&out);
        mustache_free(&templates);
    }
    printf("[%s]\n", buffer_text(&json));
    buffer_free(&json);
    arena_free(&arena);
    return 0;
}
