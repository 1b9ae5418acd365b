/* What happens in all simulated worlds alike: species appear and die out, seasons change, and
 * versions are released. Time is counted in days. Day 0 is when the live run starts, so the past is
 * negative. */
#pragma once

#include <stddef.h>

enum diet {
    PLANT,
    HERBIVORE,
    CARNIVORE,
    DIETS,
};

enum {
    SCENARIO_SPECIES = 38,
};

struct scenario_species {
    const char *name;
    enum diet diet;
    double prevalence;     /* the share of worlds in which it can live */
    double typical;        /* its typical population in such a world */
    double trend;          /* above 0 it grows around day 0, and below 0 it declines */
    double arrival_day;    /* 0 if it was always there */
    double extinction_day; /* 0 if it never dies out */
};

extern const struct scenario_species scenario_species[SCENARIO_SPECIES];

/* Returns the factor on a species' typical population on that day. It is about 1, and 0 before the
 * species arrives and after it dies out. */
double scenario_abundance(size_t species, double day);

/* Returns the factor on the growth of plants on that day, which is about 1. */
double scenario_season(double day);

/* Returns the newest version of the game on that day. */
const char *scenario_version(double day);
