/* What a chart of populations would look like after a retraction. For a worker.
 *
 * The forecast subtracts what the selected reports added to each sample, so it unpacks only those
 * reports. It takes the rules in force to have held since they were added. It can therefore differ
 * from the result where a quarantine or a blacklisting has ended since, or where an earlier report
 * of the same peer would count again. */
#pragma once

#include "server/history/timeline.h"
#include "server/reports/report_log.h"
#include "server/rules/rule_set.h"

struct forecast_question {
    struct report_filter removed;
    const struct name *species; /* NULL for the total */
    int64_t effective_since;    /* the history before this does not change */
    const struct rule_set *rule_set;
};

/* The mean population in each step of the timeline, and NAN in a gap. In the timeline's arena. */
struct forecast {
    double *before;
    double *after;
};

struct forecast moderation_forecast(const struct report_log *log, const struct timeline *timeline,
                                    const struct forecast_question *question);
