/* The private state of the census. Only the store's thread changes it. */
#pragma once

#include "server/census/budgets.h"
#include "server/census/census.h"
#include "server/census/reporters.h"

#include <pthread.h>

struct census {
    const struct services *services;
    struct rules *rules;
    struct report_log *log;

    /* Only the store's thread uses these. */
    struct reporters reporters;
    struct budgets budgets;
    struct arena scratch;    /* for the report that is being applied */
    uint64_t exclusions;     /* the fingerprint of the rules that the last recount began under */
    struct recount *recount; /* under way, or NULL */
    bool recount_needed;
    bool expiry_paused;
    struct {
        int64_t recount;
        int64_t retire;
        int64_t forget;
    } due; /* on the steady clock */

    /* The store's thread holds it to change the totals, and other threads hold it to read them.
     * Nothing is locked under it. */
    pthread_mutex_t lock;
    struct totals totals;
};

/* intake.c: applies CHANGE_REPORT. */
change_subscriber census_apply_report;

/* recount.c: drops the recount that is under way, if there is one. */
void census_free_recount(struct census *census);

/* retention.c: applies CHANGE_REPORTERS_RETIRED. */
change_subscriber census_apply_retired;

/* retention.c: does one short step of deleting what is old. Returns whether more is due. */
bool census_run_retention(struct census *census, struct instant now);
