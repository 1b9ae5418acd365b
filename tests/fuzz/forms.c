/* The body of one of the console's forms. Its bytes also serve as the text that someone types. */
#include "base/text/escape.h"
#include "handlers/console/console.h"
#include "tests/fuzz/support/fuzz.h"

static const struct node *read_form(struct arena *arena, struct span body)
{
    struct node *form = node_add(arena, NULL, NULL, NODE_OBJECT);
    console_read_pairs(arena, body, form);
    return form;
}

static void add_as_a_browser_does(struct buffer *out, struct span typed)
{
    for (size_t i = 0; i < typed.length; i++)
        if (typed.data[i] == ' ')
            buffer_add_char(out, '+');
        else
            escape_url(out,
                       typed.data[i] == '\n' ? span_of("\r\n") : (struct span){typed.data + i, 1});
}

void fuzz(struct arena *arena, struct span input)
{
    size_t read = 0;
    NODE_EACH (value, read_form(arena, input)) {
        EXPECT(value->kind == NODE_TEXT && !value->text.data[value->text.length]);
        read += strlen(value->name) + 1 + value->text.length;
    }
    EXPECT(read <= input.length);

    struct buffer body = {0};
    buffer_add_text(&body, "typed=");
    add_as_a_browser_does(&body, input);
    buffer_add_text(&body, "&last=");
    const struct node *form = read_form(arena, fuzz_keep(arena, &body));
    EXPECT(form->count == 2 && fuzz_same(node_find(form, "typed")->text, input));
    EXPECT(!node_find(form, "last")->text.length);
}
