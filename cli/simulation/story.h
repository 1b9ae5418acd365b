/* What happens to all simulated worlds alike: species come and go, seasons turn, and versions are
 * released. The story counts in days. Day 0 is when live play starts, so the past is negative. */
#pragma once

#include <stddef.h>

enum diet {
    PLANT,
    GRAZER,
    HUNTER,
    DIETS,
};

enum {
    STORY_SPECIES = 38,
};

struct story_species {
    const char *name;
    enum diet diet;
    double range;   /* the share of worlds that suit it */
    double usual;   /* how many such a world feeds */
    double trend;   /* above 0 it gains ground around day 0, and below 0 it loses */
    double arrives; /* a day, or 0 if it was always there */
    double ends;    /* a day, or 0 if it never dies out */
};

extern const struct story_species story_species[STORY_SPECIES];

/* How well a species does: about 1, and 0 before it arrives and after it ends. */
double story_fortune(size_t species, double day);

/* How well plants grow: about 1. */
double story_season(double day);

/* The newest version on that day. */
const char *story_version(double day);
