#include "handlers/wire/summary.h"

#include "base/buffer.h"
#include "base/text/utf8.h"

#include <ctype.h>

static void add_value(struct buffer *out, const struct node *node)
{
    NODE_EACH (child, node) {
        add_value(out, child);
        if (child->next)
            buffer_add_text(out, node->kind == NODE_OBJECT ? " " : ", ");
    }
    if (node->kind == NODE_TEXT || node->kind == NODE_ELEMENT)
        buffer_add(out, node->text.data, node->text.length);
    else if (node->kind == NODE_INTEGER)
        buffer_add_integer(out, node->integer);
    else if (node->kind == NODE_NUMBER)
        buffer_add_decimal(out, node->number, 1);
    else if (node->kind == NODE_BOOLEAN)
        buffer_add_text(out, node->truth ? "yes" : "no");
}

const char *summary_of_text(struct arena *arena, const char *text, size_t max)
{
    text = text ? text : "";
    const size_t valid = utf8_valid_length(span_of(text));
    size_t end = 0;
    for (size_t characters = 0; end < valid && characters < max; characters++)
        end += utf8_next((struct span){text + end, valid - end}, &(uint32_t){0});
    return arena_format(arena, "%.*s%s", (int)end, text, text[end] ? "…" : "");
}

const char *summary_of(struct arena *arena, const struct node *node, size_t max)
{
    struct buffer whole = {0};
    if (node)
        add_value(&whole, node);
    const char *summary = summary_of_text(arena, buffer_text(&whole), max);
    buffer_free(&whole);
    return summary;
}

const char *summary_label(struct arena *arena, const char *name)
{
    char *label = arena_text(arena, name);
    for (char *letter = label; (letter = strchr(letter, '_'));)
        *letter = ' ';
    label[0] = (char)toupper((unsigned char)label[0]);
    return label;
}
