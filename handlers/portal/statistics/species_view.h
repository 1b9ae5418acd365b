/* What the pages about species share. */
#pragma once

#include "handlers/portal/statistics/filter.h"
#include "server/history/ranking.h"

/* The history and the species of one filter. */
struct contest {
    struct call *call;
    const struct filter *filter;
    struct timeline timeline;
    struct ranking ranking;
};

struct problem contenders_read(struct call *call, const struct filter *filter,
                               struct contest *contest);

/* Over the filter's range. */
struct change contenders_change(const struct contest *contest, const struct contender *one);

/* Adds `change` for {{>parts/change}}. */
void contenders_show_change(struct view view, struct change change);

/* Adds a species' name, link and figures to an object. */
void contenders_show(const struct contest *contest, struct view view, const struct contender *one);
/* Also its `trend` and `change`, which take reading its history. */
void contenders_show_trend(const struct contest *contest, struct view view,
                           const struct contender *one);

/* Adds an object with `peak` and `peak_at`: the highest sample, or the live figure if higher. */
void contenders_show_record(struct view view, const char *name, const struct series_row *series,
                            int64_t live, int64_t now);
/* That of the registered peers, as `peers_record`. */
void contenders_show_peers_record(struct call *call, struct view view,
                                  const struct timeline *timeline, const struct slice *slice);

/* A species that the server knows under any filter: outside this one it has no figures. For an
 * unknown name, gives NULL and fills the reply with a 404 page that suggests near names. */
const struct contender *contenders_find(struct contest *contest, const struct name *name);
