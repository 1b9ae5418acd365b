/* Building what a template is filled from. Names and texts are not copied.
 *
 * A name that an object lacks is looked for in the objects around it. So give every item of a list
 * the same names, with NULL or false where there is nothing to show. */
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
/* Plain, as 1204. */
void view_integer(struct view parent, const char *name, int64_t integer);
/* For people, as "1,204". */
void view_count(struct view parent, const char *name, int64_t count);
/* As "1 peer" or "1,204 peers". */
void view_amount(struct view parent, const char *name, int64_t count, const char *one,
                 const char *many);
/* As a piece of a link: percent-escaped. */
void view_slug(struct view parent, const char *name, const char *text);
/* An object for {{>parts/time}}, with `iso` and `text`. A time of 0 gives null. */
void view_time(struct view parent, const char *name, int64_t wall);

/* Moves the buffer's text into the arena, and leaves the buffer empty. */
const char *view_take(struct arena *arena, struct buffer *buffer);
/* A name or an id as one segment of a path. */
const char *view_segment(struct arena *arena, const char *text);
const char *view_grouped(struct arena *arena, int64_t count);
/* As 950, 1.2k, 35k or 1.5M. */
const char *view_compact(struct arena *arena, double number);
/* In UTC and in English, with strftime()'s format. */
const char *view_date(struct arena *arena, int64_t wall, const char *format);
