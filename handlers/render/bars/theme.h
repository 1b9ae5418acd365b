/* How a bar looks and which properties it shows, read from JSON. docs/bars.md has the keys. */
#pragma once

#include "base/problem.h"
#include "handlers/render/bars/scene.h"

/* One placeholder of a pattern such as "{gender} {race} | {rank} of {household}". A piece is the
 * text between two "|". */
struct pattern_part {
    const char *before;   /* the text that leads up to the property, or ends the piece */
    const char *property; /* NULL at the end of a piece */
};

struct pattern {
    struct pattern_part *items;
    size_t count;
};

struct patterns {
    struct pattern *items;
    size_t count;
};

struct ornament {
    const char *path; /* in the large bar's pixels */
    struct fill fill;
    uint32_t stroke;
    bool large_only;
};

struct gauge_rule {
    const char *label;
    const char *value; /* properties */
    const char *max;
};

struct theme {
    const char *name;

    struct fill background;
    uint32_t border;
    double radius;
    ARRAY_OF(struct ornament) ornaments;
    uint32_t name_colour;
    uint32_t text_colour;
    uint32_t muted_colour;
    uint32_t online_colour;
    struct fill accent;
    uint32_t on_accent;
    uint32_t track;
    ARRAY_OF(struct fill) gauge_fills;
    const char *name_font;
    const char *text_font;

    bool arms;
    struct pattern badges[BAR_SIZES];
    struct patterns lines[BAR_SIZES];
    ARRAY_OF(struct gauge_rule) gauges;
    const char *status; /* a property, or NULL */
    const char *online_text;
    const char *offline_text;
    const char *missing_title;
    const char *missing_text;
};

/* Reads a theme's keys, and takes those that it lacks from `defaults`. All is in the arena. */
struct problem theme_read(struct arena *arena, struct span json, struct span defaults,
                          struct theme *theme);
