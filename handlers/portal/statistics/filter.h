/* The filters that the statistics pages share. They live in the URL, so a view can be shared. */
#pragma once

#include "handlers/api/common.h"
#include "handlers/portal/page.h"
#include "server/history/timeline.h"

struct filter {
    struct slice slice;
    int64_t range;       /* a choice of type_range. `from` or `to` overrides it */
    const int64_t *from; /* optional */
    const int64_t *to;   /* optional. A plain date is included whole */
};

extern const struct type type_range;

/* For an input with a `struct filter filter`. */
#define FILTER_FIELDS(owner) \
    FIELD_AS("channel", owner, filter.slice.channel, &type_name, OPTIONAL), \
        FIELD_AS("version", owner, filter.slice.version, &type_version, OPTIONAL), \
        FIELD_AS("country", owner, filter.slice.country, &type_country, OPTIONAL), \
        FIELD_AS("range", owner, filter.range, &type_range, OPTIONAL), \
        FIELD_AS("from", owner, filter.from, &type_time, OPTIONAL | BY_POINTER), \
        FIELD_AS("to", owner, filter.to, &type_end_time, OPTIONAL | BY_POINTER)

/* The input of a page that takes nothing else: its only member is the filter. */
extern const struct type filter_type;

/* Opens the filter's history, with as many steps as suit a chart. */
struct problem filter_timeline(struct call *call, const struct filter *filter,
                               enum series_kind kind, struct timeline *timeline);

/* Whether the range reaches up to now. */
bool filter_is_live(const struct call *call, const struct filter *filter);

/* Returns the range in words, such as "the last day", or its two dates. */
const char *filter_period(struct arena *arena, const struct filter *filter);

/* Returns the slice in words, such as "on version 1.3 in Japan", or NULL if it selects all. */
const char *filter_scope(struct call *call, const struct slice *slice);

/* Returns the filter as a query from its "?" on, or empty. */
const char *filter_query(struct call *call);

/* Adds `filter`: `query` for links, `period`, and the form of {{>parts/filters}}. */
void filter_show(struct call *call, struct view view, const struct filter *filter);

/* Returns the API's address, below `base`, for the timeline's figures. It lacks only "&format=". */
const char *filter_data_link(struct call *call, const struct filter *filter,
                             const struct timeline *timeline, const struct name *species,
                             size_t species_count);
