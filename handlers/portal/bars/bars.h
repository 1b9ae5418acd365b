/* Player bars: their themes, their cache, and the threads that draw them.
 *
 * A network thread works out the bar's content (card.h), and looks up its hash in the cache. On a
 * miss, a painter thread lays the bar out (layout.h), and writes it as PNG (painter.h) or as SVG or
 * HTML (markup.h). The painters have a queue of their own and a low priority, so a flood of bars
 * delays nothing else. The themes do not change after bars_open(). */
#pragma once

#include "base/buffer.h"
#include "handlers/core/operation.h"
#include "handlers/render/bars/card.h"

struct assets;

struct bars {
    struct arena arena;
    ARRAY_OF(struct theme) themes; /* by name */
    const struct theme *default_theme;
    struct cache *cache;
    struct workers *painters;
    struct task warm_up;
    struct buffer refusal_pngs[BAR_SIZES]; /* for a network thread, which may not draw */
};

/* Reads each templates/bars/themes/NAME.json, and starts the painters. Even on failure `bars` is
 * set, and must be closed. */
struct problem bars_open(struct app *app, const struct assets *assets, struct bars **bars);
void bars_close(struct bars *bars);

/* The size and theme that a request asks for. */
struct bar_style {
    int64_t size;      /* an enum bar_size */
    const char *theme; /* NULL for the default */
};

extern const struct type type_bar_size;
/* A struct name for looking something up. An invalid name is not refused, but gets a NULL key. */
extern const struct type type_lookup_name;

/* The fields of an input that has a `struct bar_style style`. */
#define BAR_STYLE_FIELDS(owner, default_size) \
    FIELD_AS("size", owner, style.size, &type_bar_size, OPTIONAL, "250×68 or 400×150.", \
             default_size), \
        FIELD_AS("theme", owner, style.theme, &type_text, OPTIONAL, "By default, armorial.theme.")

/* Returns the theme of that name. For NULL or an unknown name it returns the default theme, so that
 * a pasted bar outlasts its theme. */
const struct theme *bars_theme(const struct bars *bars, const char *name);

extern const struct operation bar_operations[];
