/* The input is up to three Mustache templates, named a, b and c, separated by form feeds. The first
 * is rendered. */
#include "formats/mustache/mustache.h"
#include "tests/fuzz/support/fuzz.h"

#define USERS_TEXT "<it's>"

static const struct node *make_view(struct arena *arena)
{
    struct node *view = node_add(arena, NULL, NULL, NODE_OBJECT);
    node_add_text(arena, view, "text", USERS_TEXT);
    node_add_integer(arena, view, "count", 41);
    node_add_boolean(arena, view, "yes", true);
    node_add_text(arena, node_add(arena, view, "object", NODE_OBJECT), "text", USERS_TEXT);
    struct node *list = node_add(arena, view, "list", NODE_LIST);
    /* Each item shadows "list" with null. Otherwise each nested section would double the work. */
    for (int i = 0; i < 2; i++)
        node_add_text(arena, node_add(arena, list, NULL, NODE_OBJECT), "list", NULL);
    return view;
}

static bool add_all(struct arena *arena, struct mustache_set *templates, struct span input)
{
    static const char *const names[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct span part = fuzz_take(&input, '\f');
        const struct span source = {arena_copy(arena, part.data, part.length), part.length};
        const struct problem problem = mustache_add(templates, names[i], "file", source);
        if (problem.code) {
            struct span detail = span_of(problem.detail);
            int64_t line;
            EXPECT(span_skip(&detail, "file:") && span_take_digits(&detail, &line));
            EXPECT(line >= 1 && (size_t)line <= source.length && fuzz_holds(source, "{{"));
            return false;
        }
    }
    return true;
}

static void check_output(struct span input, struct span output)
{
    const bool asks_for_raw = fuzz_holds(input, "&") || fuzz_holds(input, "{{{") ||
                              fuzz_holds(input, "=") || fuzz_holds(input, "'");
    EXPECT(asks_for_raw || !fuzz_holds(output, "'"));
    const struct span first = fuzz_take(&input, '\f');
    EXPECT(fuzz_holds(first, "{{") || fuzz_same(first, output));
}

void fuzz(struct arena *arena, struct span input)
{
    struct mustache_set templates = {0};
    if (add_all(arena, &templates, input)) {
        const struct problem missing = mustache_check(&templates);
        EXPECT(!missing.code || fuzz_holds(input, ">") || fuzz_holds(input, "<"));
        struct buffer out = {0};
        const struct problem problem = mustache_render(&templates, "a", make_view(arena), &out);
        EXPECT(!problem.code || problem.code == PROBLEM_INTERNAL);
        check_output(input, fuzz_keep(arena, &out));
    }
    mustache_free(&templates);
}
