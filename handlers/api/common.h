/* Fields that several operations share. */
#pragma once

#include "handlers/core/operation.h"

struct paging {
    int64_t limit;
    int64_t cursor; /* how many to skip. Callers are told that it is opaque */
};

extern const struct type type_limit;
extern const struct type type_cursor;

/* For an input with a `struct paging paging`. */
#define PAGING_FIELDS(owner) \
    FIELD_AS("limit", owner, paging.limit, &type_limit, OPTIONAL, "The most to give.", "100"), \
        FIELD_AS("cursor", owner, paging.cursor, &type_cursor, OPTIONAL, \
                 "The last page's `next`.")

/* An input that is a `struct paging` alone. */
extern const struct type type_paging;

/* For an output with a `const char *next`. */
#define NEXT_FIELD(owner) \
    FIELD(owner, next, &type_text, OPTIONAL, "The next page's cursor, or null on the last.")

/* Narrows an ARRAY_OF to the page, and gives its `next`. */
#define PAGING_CUT(arena, paging, array) \
    paging_cut((arena), (paging), &(array), sizeof *(array).items)
const char *paging_cut(struct arena *arena, const struct paging *paging, void *array, size_t size);

/* For an input with a `struct slice slice`. */
#define SLICE_FIELDS(owner) \
    FIELD_AS("channel", owner, slice.channel, &type_name, OPTIONAL, "Only this channel."), \
        FIELD_AS("version", owner, slice.version, &type_version, OPTIONAL, \
                 "Only this version's line.")
#define COUNTRY_FIELD(owner) \
    FIELD_AS("country", owner, slice.country, &type_country, OPTIONAL, "Only this country.")

/* An ARRAY_OF(struct counter). */
extern const struct type type_counters;
