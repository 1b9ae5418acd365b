/* A card is the content of a bar: a character's values, filled into a theme's patterns. The same
 * card, theme and size always give the same picture. Making a card is quick and needs no fonts, so
 * any thread may do it. Results are in the arena. */
#pragma once

#include "handlers/render/bars/theme.h"
#include "server/armorial/armorial.h"

struct phrase {
    const char *text;
    bool is_value; /* not the theme's own words */
};

struct card_line {
    struct phrase *items;
    size_t count;
};

struct gauge {
    const char *label;
    const char *amount; /* 21 / 30 */
    double share;       /* from 0 to 1 */
    size_t theme_index; /* its index among the theme's gauges */
};

struct card {
    const char *id;   /* NULL for an unknown character */
    const char *name; /* or the theme's title for an unknown character */
    const char *game;
    const char *arms_name; /* the name that selects the coat of arms, or NULL */
    const char *badge;     /* or NULL */
    const char *status;    /* or NULL */
    bool online;
    ARRAY_OF(struct card_line) lines; /* none is empty */
    ARRAY_OF(struct gauge) gauges;
};

/* `character` may be NULL. `household` is what armorial_household() gave. */
struct card card_of(struct arena *arena, const struct theme *theme, enum bar_size size,
                    const struct object *character, const char *household);

/* Appends the whole card to `out`, for hashing. Different cards give different bytes. */
void card_pack(struct buffer *out, const struct card *card);

/* Joins a line's phrases. Returns NULL for an empty line. */
const char *card_line_text(struct arena *arena, const struct card_line *line);

/* Returns everything but the name as plain sentences, for screen readers. */
const char *card_summary(struct arena *arena, const struct card *card);

/* Formats a value as one short line, with all the digits of a number. Returns NULL if it is unset
 * or blank. */
const char *card_format_value(struct arena *arena, struct value value);

/* Returns the name that selects an object's coat of arms: its household's, or else its own. */
const char *card_arms_name(const struct object *object, const char *household);
