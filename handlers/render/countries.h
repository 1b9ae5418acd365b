/* The names and outlines of countries, and the map and table that show figures by country. Any
 * thread may call. */
#pragma once

#include "handlers/render/view.h"

struct country {
    uint16_t code;
    const char *name;
    const char *outline; /* an SVG path, or empty */
    bool is_dot;         /* too small for an outline, and drawn only where it has a figure */
};

struct countries {
    struct country *items;
    size_t count;
};

/* Parses static/countries.tsv, which scripts/make-countries.js writes. */
struct countries countries_read(struct arena *arena, struct span lines);

/* Returns a name such as "Japan", the two letters if the name is not known, or "Unknown" for 0. */
const char *countries_name(const struct countries *countries, struct arena *arena, uint16_t code);

struct country_figure {
    uint16_t code;
    int64_t amount;
    int64_t peers;
};

struct country_figures {
    struct country_figure *items;
    size_t count;
};

/* Adds the amount and the peers to the figure of that country, which is created if need be. */
void countries_add(struct arena *arena, struct country_figures *figures,
                   struct country_figure figure);

/* Sorts the figures, largest first, and adds `map` for {{>parts/map}}. `unit` names the amount. */
void countries_show(const struct countries *countries, struct view view,
                    struct country_figures *figures, const char *unit);
