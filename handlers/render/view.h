/* A view is the tree of values from which a template is rendered. These functions add one named
 * value to it. Names and texts are not copied, so they must last as long as the view's arena.
 *
 * When an object lacks a name, Mustache looks for it in the enclosing objects. Every item of a list
 * should therefore have the same names, with NULL or false where there is nothing to show. */
#pragma once

#include "base/buffer.h"
#include "base/types/node.h"

struct view {
    struct arena *arena;
    struct node *node;
};

struct view view_object(struct view parent, const char *name);
struct view view_list(struct view parent, const char *name);
/* Adds an object to a list. */
struct view view_item(struct view list);

void view_text(struct view parent, const char *name, const char *text);
PRINTF_LIKE(3) void view_format(struct view parent, const char *name, const char *format, ...);
void view_flag(struct view parent, const char *name, bool flag);
/* Adds a number without separators, such as 1204. */
void view_integer(struct view parent, const char *name, int64_t integer);
/* Adds a number with separators, such as "1,204". */
void view_count(struct view parent, const char *name, int64_t count);
/* Adds a number with its noun, such as "1 peer" or "1,204 peers". */
void view_amount(struct view parent, const char *name, int64_t count, const char *one,
                 const char *many);
/* Adds the text as one segment of a link's path: see view_segment(). */
void view_slug(struct view parent, const char *name, const char *text);
/* Adds an object for {{>parts/time}}, with `iso` and `text`. A time of 0 adds null. */
void view_time(struct view parent, const char *name, int64_t wall);

/* Moves the buffer's text into the arena, and leaves the buffer empty. */
const char *view_take(struct arena *arena, struct buffer *buffer);
/* Returns a name or an id, percent-escaped as one segment of a path. */
const char *view_segment(struct arena *arena, const char *text);
/* Returns a number with separators, such as "1,204". */
const char *view_grouped(struct arena *arena, int64_t count);
/* Returns a number in at most three digits, such as 950, 1.2k, 35k or 1.5M. */
const char *view_compact(struct arena *arena, double number);
/* Formats a time with strftime(), in UTC and in English. */
const char *view_date(struct arena *arena, int64_t wall, const char *format);
