#include "cli/admin/print.h"

#include "base/text/escape.h"
#include "base/text/utf8.h"
#include "handlers/wire/summary.h"

#include <ctype.h>
#include <stdio.h>
#include <utf8proc.h>

enum {
    MAX_CELL_LENGTH = 60, /* --json prints values in full */
};

/* Control characters are escaped, because players write some of these texts and could otherwise
 * send commands to the terminal. */
static const char *format_cell(struct arena *arena, const struct node *value, size_t max)
{
    struct buffer line = {0};
    escape_line(&line, span_of(summary_of(arena, value, max)));
    const char *text = arena_text(arena, line.length ? buffer_text(&line) : "-");
    buffer_free(&line);
    return text;
}

static int display_width(const char *text)
{
    int width = 0;
    for (uint32_t character; *text; width += utf8proc_charwidth((utf8proc_int32_t)character))
        text += MAX(utf8_next(span_of(text), &character), 1);
    return width;
}

static const char *format_heading(struct arena *arena, const char *name)
{
    char *heading =
        arena_text(arena, format_cell(arena, &(struct node){NODE_TEXT, .text = span_of(name)},
                                      MAX_CELL_LENGTH));
    for (char *letter = heading; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return heading;
}

static void print_table(struct arena *arena, const struct node *list)
{
    const size_t columns = list->first->count;
    ARRAY_OF(const char *) cells = {0};
    NODE_EACH (column, list->first)
        *ARENA_PUSH(arena, cells) = format_heading(arena, column->name);
    NODE_EACH (row, list)
        NODE_EACH (column, list->first)
            *ARENA_PUSH(arena, cells) =
                format_cell(arena, node_find(row, column->name), MAX_CELL_LENGTH);

    int *widths = arena_alloc(arena, columns, sizeof *widths);
    for (size_t i = 0; i < cells.count; i++)
        widths[i % columns] = MAX(widths[i % columns], display_width(cells.items[i]));
    for (size_t i = 0; i < cells.count; i++)
        if (i % columns + 1 == columns)
            puts(cells.items[i]);
        else
            printf("%s%*s", cells.items[i], widths[i % columns] - display_width(cells.items[i]) + 2,
                   "");
}

static bool is_table(const struct node *value)
{
    return value->kind == NODE_LIST && value->first && value->first->kind == NODE_OBJECT;
}

void admin_print(struct arena *arena, const struct node *reply)
{
    if (reply->kind != NODE_OBJECT)
        return;
    NODE_EACH (value, reply)
        if (!is_table(value) && strcmp(value->name, "next") != 0)
            printf("%s: %s\n", value->name, format_cell(arena, value, SIZE_MAX));
    NODE_EACH (value, reply)
        if (is_table(value))
            print_table(arena, value);
    const struct node *next = node_find(reply, "next");
    if (next && next->kind == NODE_TEXT)
        printf("There is more: add --cursor %s\n", format_cell(arena, next, MAX_CELL_LENGTH));
}
