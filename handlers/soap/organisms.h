/* Species as Terrarium sees them: three kinds, ten counters, and versions that are lines. */
#pragma once

#include "handlers/core/operation.h"
#include "server/species/catalog.h"

enum organism_counter {
    COUNT_BIRTHS,
    COUNT_STARVED,
    COUNT_KILLED,
    COUNT_SICK,
    COUNT_OLD_AGE,
    COUNT_ERRORS,
    COUNT_TIMEOUTS,
    COUNT_TELEPORTED_IN,
    COUNT_TELEPORTED_OUT,
    COUNT_SECURITY_VIOLATIONS,
    ORGANISM_COUNTERS,
};

/* Their names in census.counters. */
extern const char *const organism_counters[ORGANISM_COUNTERS];

/* An int64_t that is the index of one of Terrarium's three kinds. */
extern const struct type organism_type;

/* Returns the catalogue's kind for an organism_type. */
struct name organism_kind(struct arena *arena, int64_t organism);

/* Returns Terrarium's spelling of a species' kind, or NULL for a kind that it does not have. */
const char *organism_of(const struct species *species);

/* Returns the species' version line, such as "2.0.50727". */
const char *organism_line(const struct call *call, const struct species *species);
