/* The order in which rules are tested, and the rules that the settings alone make. */
#include "server/rules/rules.h"

#include <inttypes.h>

static struct problem test_port(const struct settings *settings, const struct attempt *attempt)
{
    if (!settings->peers.port || attempt->port == settings->peers.port)
        return NO_PROBLEM;
    return problem_in("port", PROBLEM_RULE_FAILED,
                      "peers here must listen on port %" PRId64 " (peers.port), not %u",
                      settings->peers.port, attempt->port);
}

static struct problem test_report_size(const struct settings *settings,
                                       const struct attempt *attempt)
{
    const struct report *report = attempt->report;
    if (settings->census.max_species &&
        (int64_t)report->species.count > settings->census.max_species)
        return problem_in("species", PROBLEM_RULE_FAILED,
                          "the report has %zu species, above the limit of %" PRId64
                          " (census.max_species)",
                          report->species.count, settings->census.max_species);
    int64_t remaining = settings->census.max_total;
    for (size_t i = 0; settings->census.max_total && i < report->species.count; i++)
        if ((remaining -= report->species.items[i].population) < 0)
            return problem_in("species", PROBLEM_RULE_FAILED,
                              "the report has more creatures in all than the limit of %" PRId64
                              " (census.max_total)",
                              settings->census.max_total);
    return NO_PROBLEM;
}

static struct problem test_silence(const struct attempt *attempt)
{
    const int64_t limit = attempt->report->max_silence;
    if (!limit || !attempt->has_reported || attempt->since_last <= limit)
        return NO_PROBLEM;
    return problem_of(PROBLEM_NOT_FOUND, "this world last reported over %" PRId64 " hours ago",
                      limit / HOUR);
}

static struct problem test_tick(const struct attempt *attempt)
{
    if (!attempt->has_reported || attempt->report->tick > attempt->last_tick)
        return NO_PROBLEM;
    return problem_in("tick", PROBLEM_STALE_TICK,
                      "tick %" PRId64 " is not above this peer's last, %" PRId64
                      ". A new world takes a new id",
                      attempt->report->tick, attempt->last_tick);
}

static struct problem test_min_gap(const struct settings *settings, const struct attempt *attempt)
{
    const int64_t wait = settings->census.min_gap - attempt->since_last;
    if (!attempt->has_reported || wait <= 0)
        return NO_PROBLEM;
    return problem_for(wait, PROBLEM_TOO_SOON,
                       "a peer may report once in %" PRId64 " seconds (census.min_gap)",
                       settings->census.min_gap / SECOND);
}

/* A peer that takes a new id, port, channel or location gets new contacts. Without this limit, one
 * caller could collect every address that way. */
static struct problem test_moves(const struct rule_set *rule_set, const struct settings *settings,
                                 const struct attempt *attempt)
{
    if (!attempt->moves)
        return NO_PROBLEM;
    const struct rule *rule = rule_set_find(rule_set, RULE_MAX_PEERS, &attempt->target);
    const int64_t peers = settings->peers.max_per_address;
    /* A rule that allows more peers also allows more moves. */
    const int64_t max = !rule ? peers : peers && rule->limit ? MAX(peers, rule->limit) : 0;
    const int64_t limit = 2 * MIN(max, QUOTA_MAX);
    const int64_t wait = quota_wait(attempt->moves, address_network(attempt->target.address), limit,
                                    attempt->steady);
    if (!wait)
        return NO_PROBLEM;
    return problem_at_limit(
        "peers.max_per_address",
        problem_for(wait, PROBLEM_RATE_LIMITED,
                    "this address has taken a new id, port, channel or location %" PRId64
                    " times in one lease, the limit (twice peers.max_per_address)",
                    limit));
}

static struct problem test_kinds(const struct rule_set *rule_set, const struct settings *settings,
                                 const struct attempt *attempt)
{
    for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++) {
        const struct rule_behaviour *behaviour = rule_behaviours[kind];
        if (behaviour->actions & attempt->action &&
            (behaviour->has_setting || rule_set_has(rule_set, kind)))
            TRY(behaviour->test(rule_set, settings, attempt));
    }
    return NO_PROBLEM;
}

/* Refusals of the content come first, so that nobody is told to retry a request that cannot
 * succeed. Those that compare a report with the peer's last come after the limit on peers. */
struct problem rules_test(const struct rule_set *rule_set, const struct settings *settings,
                          const struct attempt *attempt)
{
    if (attempt->action == ACTION_REGISTER) {
        TRY(test_port(settings, attempt));
        TRY(test_kinds(rule_set, settings, attempt));
        return test_moves(rule_set, settings, attempt);
    }
    const struct problem problem = test_kinds(rule_set, settings, attempt);
    if (attempt->action != ACTION_REPORT || (problem.code && !problem.retry_after))
        return problem;
    TRY(test_report_size(settings, attempt));
    TRY(problem);
    TRY(test_silence(attempt));
    if (attempt->report->gap_before_tick)
        TRY(test_min_gap(settings, attempt));
    TRY(test_tick(attempt));
    return test_min_gap(settings, attempt);
}
