#include "server/rules/rules.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Holds even with census.max_population off, so that sums over all peers cannot overflow. */
    POPULATION_CEILING = 1000000000,
    COUNTER_FACTOR = 100,
};

static struct problem only_port(const struct settings *settings, const struct attempt *attempt)
{
    if (!settings->peers.port || attempt->port == settings->peers.port)
        return NO_PROBLEM;
    return problem_in("port", PROBLEM_RULE_FAILED,
                      "peers here must listen on port %" PRId64 " (peers.port), not %u",
                      settings->peers.port, attempt->port);
}

static struct problem over_limit(size_t index, const struct reported_species *species,
                                 const char *counter, int64_t value, int64_t limit)
{
    char field[sizeof NO_PROBLEM.field];
    snprintf(field, sizeof field, "species[%zu].%s%s", index, counter ? "counters." : "population",
             counter ? counter : "");
    return problem_in(field, PROBLEM_RULE_FAILED,
                      "%s of \"%s\" is %" PRId64 ", above the limit of %" PRId64
                      " (%scensus.max_population)",
                      counter ? counter : "the population", species->name.shown, value, limit,
                      counter ? "100 times " : "");
}

static struct problem max_population(const struct settings *settings, const struct attempt *attempt)
{
    const int64_t set = settings->census.max_population;
    const int64_t limit = set ? MIN(set, POPULATION_CEILING) : POPULATION_CEILING;
    for (size_t i = 0; i < attempt->report->species.count; i++) {
        const struct reported_species *species = &attempt->report->species.items[i];
        if (species->population > limit)
            return over_limit(i, species, NULL, species->population, limit);
        for (size_t j = 0; j < species->counters.count; j++) {
            const struct counter *counter = &species->counters.items[j];
            if (counter->value > limit * COUNTER_FACTOR)
                return over_limit(i, species, counter->name, counter->value,
                                  limit * COUNTER_FACTOR);
        }
    }
    return NO_PROBLEM;
}

static struct problem max_silence(const struct settings *settings, const struct attempt *attempt)
{
    (void)settings;
    const int64_t limit = attempt->report->max_silence;
    if (!limit || !attempt->has_reported || attempt->since_last <= limit)
        return NO_PROBLEM;
    return problem_of(PROBLEM_NOT_FOUND, "this world last reported over %" PRId64 " hours ago",
                      limit / HOUR);
}

static struct problem rising_tick(const struct settings *settings, const struct attempt *attempt)
{
    (void)settings;
    if (!attempt->has_reported || attempt->report->tick > attempt->last_tick)
        return NO_PROBLEM;
    return problem_in("tick", PROBLEM_STALE_TICK,
                      "tick %" PRId64 " is not above this peer's last, %" PRId64
                      ". A new world takes a new id",
                      attempt->report->tick, attempt->last_tick);
}

static struct problem min_gap(const struct settings *settings, const struct attempt *attempt)
{
    const int64_t wait = settings->census.min_gap - attempt->since_last;
    if (!attempt->has_reported || wait <= 0)
        return NO_PROBLEM;
    return problem_for(wait, PROBLEM_TOO_SOON,
                       "a peer may report once in %" PRId64 " seconds (census.min_gap)",
                       settings->census.min_gap / SECOND);
}

static struct problem max_peers(const struct settings *settings, const struct attempt *attempt)
{
    const int64_t limit = settings->peers.max_per_address;
    if (!limit || attempt->crowd < limit)
        return NO_PROBLEM;
    const bool reports = attempt->action == ACTION_REPORT;
    return problem_for(
        reports ? settings->census.interval : settings->peers.renew, PROBLEM_TOO_MANY_PEERS,
        "this address has reached the limit of %" PRId64 " %s peers (peers.max_per_address)", limit,
        reports ? "reporting" : "registered");
}

/* Each new place shows new contacts, so without this one caller could collect every address. */
static struct problem max_moves(const struct settings *settings, const struct attempt *attempt)
{
    const int64_t limit = 2 * settings->peers.max_per_address;
    const int64_t wait =
        attempt->moves ? quota_wait(attempt->moves, address_network(&attempt->caller->address),
                                    limit, attempt->caller->now.steady)
                       : 0;
    if (!wait)
        return NO_PROBLEM;
    return problem_for(wait, PROBLEM_RATE_LIMITED,
                       "this address has taken a new id, port, channel or location %" PRId64
                       " times in one lease, the limit (twice peers.max_per_address)",
                       limit);
}

/* What waiting cannot mend comes first. */
static const struct {
    unsigned actions;
    struct problem (*test)(const struct settings *settings, const struct attempt *attempt);
} chain[] = {
    {ACTION_REGISTER, only_port}, {ACTION_REPORT, max_population},
    {ACTION_REPORT, max_silence}, {ACTION_REPORT, rising_tick},
    {ACTION_REPORT, min_gap},     {ACTION_REGISTER | ACTION_REPORT, max_peers},
    {ACTION_REGISTER, max_moves},
};

struct problem rules_test(const struct settings *settings, const struct attempt *attempt)
{
    for (size_t i = 0; i < COUNT_OF(chain); i++)
        if (chain[i].actions & attempt->action)
            TRY(chain[i].test(settings, attempt));
    return NO_PROBLEM;
}
