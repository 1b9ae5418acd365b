#include "handlers/render/view.h"

#include "base/clock.h"
#include "base/text/escape.h"
#include "base/text/timestamp.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

struct view view_object(struct view parent, const char *name)
{
    return (struct view){parent.arena, node_add(parent.arena, parent.node, name, NODE_OBJECT)};
}

struct view view_list(struct view parent, const char *name)
{
    return (struct view){parent.arena, node_add(parent.arena, parent.node, name, NODE_LIST)};
}

struct view view_item(struct view list)
{
    return view_object(list, NULL);
}

void view_text(struct view parent, const char *name, const char *text)
{
    node_add_text(parent.arena, parent.node, name, text);
}

void view_format(struct view parent, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    view_text(parent, name, arena_vformat(parent.arena, format, arguments));
    va_end(arguments);
}

void view_flag(struct view parent, const char *name, bool flag)
{
    node_add_boolean(parent.arena, parent.node, name, flag);
}

void view_integer(struct view parent, const char *name, int64_t integer)
{
    node_add_integer(parent.arena, parent.node, name, integer);
}

const char *view_grouped(struct arena *arena, int64_t count)
{
    if (count > -1000 && count < 1000)
        return arena_format(arena, "%" PRId64, count);
    return arena_format(arena, "%s,%03d", view_grouped(arena, count / 1000),
                        (int)(count < 0 ? -(count % 1000) : count % 1000));
}

void view_count(struct view parent, const char *name, int64_t count)
{
    view_text(parent, name, view_grouped(parent.arena, count));
}

void view_amount(struct view parent, const char *name, int64_t count, const char *one,
                 const char *many)
{
    view_format(parent, name, "%s %s", view_grouped(parent.arena, count), count == 1 ? one : many);
}

const char *view_compact(struct arena *arena, double number)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t unit = 0;
    for (; number >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        number /= 1000;
    return arena_format(arena, "%.3g%s", number, units[unit]);
}

const char *view_take(struct arena *arena, struct buffer *buffer)
{
    const char *text = arena_copy(arena, buffer->data, buffer->length);
    buffer_free(buffer);
    return text;
}

const char *view_segment(struct arena *arena, const char *text)
{
    struct buffer slug = {0};
    /* A browser would resolve "." and ".." as folders. A leading space prevents that, and the
     * server trims it from the name again. */
    if (strcmp(text, ".") == 0 || strcmp(text, "..") == 0)
        buffer_add_text(&slug, "%20");
    escape_url(&slug, span_of(text));
    return view_take(arena, &slug);
}

void view_slug(struct view parent, const char *name, const char *text)
{
    view_text(parent, name, view_segment(parent.arena, text));
}

const char *view_date(struct arena *arena, int64_t wall, const char *format)
{
    const time_t seconds = clock_floor(wall, SECOND) / SECOND;
    struct tm fields = {0};
    char text[64];
    gmtime_r(&seconds, &fields);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    return arena_copy(arena, text, strftime(text, sizeof text, format, &fields));
#pragma GCC diagnostic pop
}

void view_time(struct view parent, const char *name, int64_t wall)
{
    if (!wall) {
        view_text(parent, name, NULL);
        return;
    }
    const struct view time = view_object(parent, name);
    char iso[TIMESTAMP_SIZE];
    view_text(time, "iso", arena_text(parent.arena, timestamp_format(wall, iso)));
    view_text(time, "text", view_date(parent.arena, wall, "%-d %b %Y, %H:%M UTC"));
}
