/* What the pages about species share. */
#pragma once

#include "handlers/portal/statistics/filter.h"
#include "server/history/ranking.h"

/* The history and the species of one filter. */
struct species_view {
    struct call *call;
    const struct filter *filter;
    struct timeline timeline;
    struct species_ranking ranking;
};

struct problem species_view_read(struct call *call, const struct filter *filter,
                                 struct species_view *species_view);

/* Over the filter's range. */
struct population_change species_view_change(const struct species_view *species_view,
                                             const struct ranked_species *one);

/* Adds `change` for {{>parts/change}}. */
void species_view_show_change(struct view view, struct population_change change);

/* Adds a species' name, link and figures to an object. */
void species_view_show(const struct species_view *species_view, struct view view,
                       const struct ranked_species *one);
/* Also its `trend` and `change`, which take reading its history. */
void species_view_show_trend(const struct species_view *species_view, struct view view,
                             const struct ranked_species *one);

/* Adds an object with `peak` and `peak_at`: the highest sample, or the live figure if higher. */
void species_view_show_record(struct view view, const char *name, const struct series_row *series,
                              int64_t live, int64_t now);
/* That of the registered peers, as `peers_record`. */
void species_view_show_peers_record(struct call *call, struct view view,
                                    const struct timeline *timeline, const struct slice *slice);

/* A species that the server knows under any filter: outside this one it has no figures. For an
 * unknown name, gives NULL and fills the reply with a 404 page that suggests near names. */
const struct ranked_species *species_view_find(struct species_view *species_view,
                                               const struct name *name);
