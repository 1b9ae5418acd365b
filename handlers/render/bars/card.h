/* What a bar says: a character, as a theme words it. Two bars with the same card, theme and size
 * are the same picture. Making one is quick, and needs no fonts. */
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
    size_t rule;        /* which of the theme's it is */
};

struct card {
    const char *id;   /* NULL for an unknown character */
    const char *name; /* or what stands for it */
    const char *game;
    const char *bearer; /* whose arms it shows, or NULL */
    const char *badge;  /* or NULL */
    const char *status; /* or NULL */
    bool online;
    ARRAY_OF(struct card_line) lines; /* none is empty */
    ARRAY_OF(struct gauge) gauges;
};

/* `character` may be NULL. `household` is what armorial_household() gave. */
struct card card_of(struct arena *arena, const struct theme *theme, enum bar_size size,
                    const struct object *character, const char *household);

/* Adds all of it, so that different cards give different bytes. */
void card_pack(struct buffer *out, const struct card *card);

/* NULL for an empty line. */
const char *card_line_text(struct arena *arena, const struct card_line *line);

/* All but the name, as one sentence for those who cannot see the picture. */
const char *card_summary(struct arena *arena, const struct card *card);

/* A value on one short line. NULL where it is not set, or is blank. */
const char *card_word(struct arena *arena, struct value value);

/* The name that an object's arms are chosen by: its household's, else its own. */
const char *card_bearer(const struct object *object, const char *household);
