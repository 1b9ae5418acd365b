#include "server/species/extinction.h"

#include "db/series.h"

/* Returns how long a species may go unreported before it is extinct: one interval for a peer to
 * report it, one for a sample to follow, and one in case a report is lost. */
static int64_t grace_period(const struct settings *settings)
{
    return 3 * settings->census.interval;
}

static struct problem load(void *context, struct transaction *transaction)
{
    struct extinction_rule *rule = context;
    const struct settings *settings = services_settings(rule->services);
    const struct instant now = transaction->now;
    struct arena arena = {0};
    const struct series_key total = {.kind = SERIES_POPULATION};
    rule->last_sample_at = db_series_find(transaction->db, &arena, &total).last_at;
    arena_free(&arena);
    const bool was_down =
        rule->last_sample_at && now.wall - rule->last_sample_at > 2 * settings->census.interval;
    rule->outage_grace_until = was_down ? now.steady + grace_period(settings) : 0;
    return NO_PROBLEM;
}

struct problem extinction_note_outage(struct extinction_rule *rule)
{
    return store_read_here(rule->services->store, load, rule);
}

struct extinction extinction_judge(const struct extinction_rule *rule,
                                   const struct life_signs *signs, struct instant now)
{
    const struct settings *settings = services_settings(rule->services);
    /* The grace after an introduction ends early once a sample shows the species alive. */
    const int64_t sampled_at = signs->alive_at + settings->census.interval;
    const bool sampled = signs->alive_at && sampled_at > signs->introduced_at;
    const int64_t since =
        sampled ? MIN(sampled_at, now.wall) : signs->introduced_at + grace_period(settings);
    int64_t grace_left = since - now.wall;
    if (rule->outage_grace_until && signs->alive_at >= rule->last_sample_at)
        grace_left = MAX(grace_left, rule->outage_grace_until - now.steady);
    return (struct extinction){!signs->population && grace_left <= 0, since, grace_left};
}
