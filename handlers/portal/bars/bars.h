/* Player bars: their themes, their cache, and the threads that draw them. Those threads are few,
 * have a queue of their own and give way to all others, so a flood of bars holds up nothing else.
 */
#pragma once

#include "handlers/core/operation.h"
#include "handlers/render/bars/card.h"

struct assets;

struct bars {
    struct arena arena;
    ARRAY_OF(struct theme) themes; /* by name */
    const struct theme *usual;
    struct cache *cache;
    struct workers *painters;
    struct task warm_up;
};

/* Reads each templates/bars/themes/NAME.json. On a problem too, `bars` is set and must be closed.
 */
struct problem bars_open(struct app *app, const struct assets *assets, struct bars **bars);
void bars_close(struct bars *bars);

/* How a caller wants a bar to look. */
struct look {
    int64_t size;      /* an enum bar_size */
    const char *theme; /* NULL for the usual one */
};

extern const struct type type_bar_size;
/* A struct name that is never refused: one that nobody could have gets no key. */
extern const struct type type_wanted_name;

/* For an input with a `struct look look`. */
#define LOOK_FIELDS(owner, usual_size) \
    FIELD_AS("size", owner, look.size, &type_bar_size, OPTIONAL, "250×68 or 400×150.", \
             usual_size), \
        FIELD_AS("theme", owner, look.theme, &type_text, OPTIONAL, "By default, armorial.theme.")

/* A refusal lists the themes that there are. */
struct problem bars_find_theme(const struct bars *bars, struct arena *arena, const char *name,
                               const struct theme **theme);

extern const struct operation bar_operations[];
