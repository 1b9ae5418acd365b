/* The one rule for whether a species is extinct. The pages, the API and SOAP all go by it.
 *
 * A species is extinct when no report in the live totals has it, in any channel, version or
 * country. It first gets a grace period if it has just been introduced, or if the server was down.
 */
#pragma once

#include "server/services.h"

/* Set `services`, and zero the rest. It does not change once the server has started, so any thread
 * may use it. */
struct extinction_rule {
    const struct services *services;
    /* After the server was down, the species of its last sample live until the peers have had the
     * time to report again. */
    int64_t last_sample_at;
    int64_t outage_grace_until; /* on the steady clock */
};

struct life_signs {
    int64_t population;    /* now, in the whole world */
    int64_t alive_at;      /* the last sample with a population, or 0 */
    int64_t introduced_at; /* or reintroduced, or 0 if it is not in the catalogue */
};

/* Starts the grace period if the last sample is so old that the server must have been down. */
struct problem extinction_note_outage(struct extinction_rule *rule);

struct extinction {
    bool extinct;
    int64_t since;      /* when it died out, if it did so and has ever been sampled or introduced */
    int64_t grace_left; /* if it has no population and is not extinct: the time until it is */
};

struct extinction extinction_judge(const struct extinction_rule *rule,
                                   const struct life_signs *signs, struct instant now);
