/* What the pages about species share: one filter's history and ranking, and the values that the
 * templates show of a species. For a worker, during one request. */
#pragma once

#include "handlers/portal/statistics/filter.h"
#include "server/species/catalog.h"

/* It must not be copied, since `scope` points into it. */
struct species_view {
    struct call *call;
    const struct filter *filter;
    struct timeline timeline;
    struct ranking_scope scope;
    struct ranking_summary summary; /* as of the last read or find */
};

struct problem species_view_open(struct call *call, const struct filter *filter,
                                 struct species_view *species_view);

struct ranking_page species_view_read(struct species_view *species_view,
                                      const struct ranking_query *query);

/* Returns false for a name that the server does not know under any filter. */
bool species_view_find(struct species_view *species_view, const struct name *name,
                       struct species_details *details);

/* Adds `suggestions`, the known species whose names are nearest, and `has_suggestions`. */
void species_view_suggest(struct species_view *species_view, struct view view,
                          const struct name *name);

/* Adds `change` for {{>parts/change}}. */
void species_view_show_change(struct view view, struct population_change change);

/* Adds a species' name, link, state and figures to an object. It is `alive` unless it is extinct
 * or, for a past range, has `died_since`. If it is alive but has no population in the scope,
 * `absence` says so in words. */
void species_view_show(const struct species_view *species_view, struct view view,
                       const struct ranked_species *one);
/* Also adds its `trend`, which takes reading its history. */
void species_view_show_trend(const struct species_view *species_view, struct view view,
                             const struct ranked_species *one);

/* Adds an object with `peak` and `peak_at`: the highest sample, or the live figure if higher. */
void species_view_show_record(struct view view, const char *name, const struct series_row *series,
                              int64_t live, int64_t now);
/* Adds `peers_online`, now or at the end of a past range, and the record `peers_record`. */
struct problem species_view_show_peers(struct call *call, struct view view,
                                       const struct filter *filter);
