#include "server/census/validate.h"

#include "base/random.h"

#include <stdio.h>

enum {
    MAX_IGNORED = 100,
};

static void add_ignored(struct receipt *receipt, struct arena *arena, const char *name)
{
    for (size_t i = 0; i < receipt->ignored.count; i++)
        if (strcmp(receipt->ignored.items[i], name) == 0)
            return;
    if (receipt->ignored.count < MAX_IGNORED)
        *ARENA_PUSH(arena, receipt->ignored) = name;
}

static struct problem refuse_repeat(size_t index, const char *member, const char *name)
{
    char field[sizeof NO_PROBLEM.field];
    snprintf(field, sizeof field, "species[%zu].%s", index, member);
    return problem_in(field, PROBLEM_INVALID_FIELD, "%s: \"%s\" is in the report twice", field,
                      name);
}

/* Returns the name of a counter that is given twice, or NULL. */
static const char *read_counters(const struct settings *settings,
                                 const struct reported_species *species, struct arena *arena,
                                 struct receipt *receipt, struct species_count *count)
{
    uint32_t given = 0;
    for (size_t i = 0; i < species->counters.count; i++) {
        const struct counter *counter = &species->counters.items[i];
        const int index = settings_counter_index(settings, counter->name);
        if (index < 0) {
            add_ignored(receipt, arena, counter->name);
            continue;
        }
        if (given >> index & 1)
            return counter->name;
        given |= UINT32_C(1) << index;
        count->counters[index] = (uint64_t)counter->value;
        count->used |= (uint32_t)(counter->value != 0) << index;
    }
    return NULL;
}

/* A report's digest is the sum of these, so that the order of its species does not matter. */
static uint64_t species_digest(const struct counter_ids *counters, uint64_t name_hash,
                               const struct species_count *count)
{
    uint64_t digest = random_mix(name_hash + count->population);
    for (uint32_t used = count->used; used; used &= used - 1) {
        const size_t i = counters_first(used);
        digest +=
            random_mix(random_mix(name_hash ^ (uint64_t)counters->ids[i]) + count->counters[i]);
    }
    return digest;
}

static uint64_t origin_digest(const struct services *services, const struct report *report)
{
    if (report->origin_implied)
        return 0;
    char version[VERSION_TEXT_SIZE];
    const char *channel = settings_channel(services_settings(services), &report->channel)->key;
    return random_mix(secret_hash_text(&services->secret, channel)) +
           secret_hash_text(&services->secret, version_key(&report->version, version));
}

struct problem validate_report(const struct report_log *log, const struct report *report,
                               struct arena *arena, struct receipt *receipt,
                               struct validated_report *validated)
{
    if (report->species.count > MAX_REPORTED_SPECIES)
        return problem_in("species", PROBLEM_INVALID_FIELD, "a report has at most %d species",
                          MAX_REPORTED_SPECIES);
    struct stored_report *stored = &validated->stored;
    stored->tick = report->tick;
    stored->version = report->version;
    stored->digest = origin_digest(log->services, report);
    stored_report_make_species(stored, report->species.count, &log->counters, arena);
    uint64_t *hashes = arena_alloc(arena, report->species.count, sizeof *hashes);
    validated->name_hashes = hashes;

    const struct settings *settings = services_settings(log->services);
    for (size_t i = 0; i < report->species.count; i++) {
        const struct reported_species *species = &report->species.items[i];
        hashes[i] = names_hash(&log->names, NAME_SPECIES, species->name.key);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (hashes[earlier] == hashes[i])
                return refuse_repeat(i, "name", species->name.shown);

        struct species_count *count = &stored->species.items[i];
        count->population = (uint64_t)species->population;
        const char *repeated = read_counters(settings, species, arena, receipt, count);
        if (repeated)
            return refuse_repeat(i, "counters", repeated);
        stored->digest += species_digest(&log->counters, hashes[i], count);
        validated->bytes += stored_report_species_bytes(count);
    }
    return NO_PROBLEM;
}
