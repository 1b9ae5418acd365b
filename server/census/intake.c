/* The way of a report or a leaving: checked on the caller's thread, tested and written on the
 * store's, and counted once it is committed. */
#include "base/random.h"
#include "server/census/evidence.h"
#include "server/census/exclusions.h"
#include "server/census/state.h"

#include <stdio.h>

enum {
    MAX_IGNORED = 100,
};

struct intake {
    struct job job;
    struct census *census;
    struct caller caller;
    struct completion *completion;
    struct report_row row;

    /* A leaving has none of these. */
    const struct report *report;
    struct receipt *receipt;
    struct arena *arena;
    struct stored_report stored;
    uint64_t *hashes; /* of its species' names */

    struct reporter *reporter; /* set once something is written */
    struct reporter_state before;
    bool is_new;
};

static void note_ignored(struct receipt *receipt, struct arena *arena, const char *name)
{
    for (size_t i = 0; i < receipt->ignored.count; i++)
        if (strcmp(receipt->ignored.items[i], name) == 0)
            return;
    if (receipt->ignored.count < MAX_IGNORED)
        *ARENA_PUSH(arena, receipt->ignored) = name;
}

static struct problem repeated(size_t index, const char *what, const char *name)
{
    char field[sizeof NO_PROBLEM.field];
    snprintf(field, sizeof field, "species[%zu].%s", index, what);
    return problem_in(field, PROBLEM_INVALID_FIELD, "%s: \"%s\" is in the report twice", field,
                      name);
}

static struct problem take_counters(struct intake *intake, size_t index, struct arena *arena)
{
    const struct reported_species *species = &intake->report->species.items[index];
    struct species_count *species_count = &intake->stored.species.items[index];
    uint32_t given = 0;
    for (size_t i = 0; i < species->counters.count; i++) {
        const struct counter *counter = &species->counters.items[i];
        const int place = counters_index(intake->census->services->settings, counter->name);
        if (place < 0) {
            note_ignored(intake->receipt, arena, counter->name);
            continue;
        }
        if (given >> place & 1)
            return repeated(index, "counters", counter->name);
        given |= UINT32_C(1) << place;
        species_count->counters[place] = (uint64_t)counter->value;
        species_count->used |= (uint32_t)(counter->value != 0) << place;
    }
    return NO_PROBLEM;
}

/* A sum, so that the order of the species plays no part. */
static uint64_t digest_of(const struct intake *intake, uint64_t name,
                          const struct species_count *species_count)
{
    const struct counter_ids *counters = &intake->census->counters;
    uint64_t digest = random_mix(name + species_count->population);
    for (uint32_t used = species_count->used; used; used &= used - 1) {
        const size_t i = counters_first(used);
        digest +=
            random_mix(random_mix(name ^ (uint64_t)counters->ids[i]) + species_count->counters[i]);
    }
    return digest;
}

static struct problem take_species(struct intake *intake, struct arena *arena)
{
    const size_t count = intake->report->species.count;
    stored_report_make_species(&intake->stored, count, &intake->census->counters, arena);
    intake->hashes = arena_alloc(arena, count, sizeof *intake->hashes);
    for (size_t i = 0; i < count; i++) {
        const struct reported_species *species = &intake->report->species.items[i];
        const uint64_t name = intake->hashes[i] =
            names_hash(&intake->census->names, NAME_SPECIES, species->name.key);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (intake->hashes[earlier] == name)
                return repeated(i, "name", species->name.shown);

        struct species_count *species_count = &intake->stored.species.items[i];
        species_count->population = (uint64_t)species->population;
        TRY(take_counters(intake, i, arena));
        intake->stored.digest += digest_of(intake, name, species_count);
    }
    return NO_PROBLEM;
}

static struct problem take_report(struct intake *intake, struct arena *arena)
{
    const struct report *report = intake->report;
    if (report->species.count > MAX_REPORTED_SPECIES)
        return problem_in("species", PROBLEM_INVALID_FIELD, "a report has at most %d species",
                          MAX_REPORTED_SPECIES);
    intake->stored.tick = report->tick;
    intake->stored.version = report->version;
    if (!report->origin_implied) {
        const struct services *services = intake->census->services;
        char version[VERSION_TEXT_SIZE];
        const char *channel = settings_channel(services->settings, &report->channel)->key;
        intake->stored.digest =
            random_mix(secret_hash_text(&services->secret, channel)) +
            secret_hash_text(&services->secret, version_key(&report->version, version));
    }
    return take_species(intake, arena);
}

/* Fills in what is known of the peer's last report, from memory or from disk. */
static bool recall(const struct intake *intake, const struct reporter *reporter, struct db *db,
                   struct attempt *attempt, struct last_report *last)
{
    const struct instant now = intake->caller.now;
    if (reporter) {
        *last = reporter->state.last;
        attempt->since_last = now.steady - reporter->state.seen;
    } else if (db_reporters_find(db, intake->row.peer, last)) {
        /* It retired, so its gap is over whatever the wall clock says. */
        attempt->since_last =
            MAX(now.wall - last->at, intake->census->services->settings->census.min_gap);
    } else {
        return false;
    }
    attempt->last_tick = last->tick;
    return attempt->since_last < FORGET_AFTER;
}

static struct problem test_report(struct intake *intake, const struct reporter *reporter,
                                  const struct rule_set *rule_set, struct db *db)
{
    struct census *census = intake->census;
    const struct settings *settings = census->services->settings;
    const struct name *channel = settings_channel(settings, &intake->report->channel);
    const uint64_t network = address_network(&intake->caller.address);
    const bool has_slot =
        reporter && reporter->state.holds_slot && reporter->state.network == network;
    struct attempt attempt = {
        .action = ACTION_REPORT,
        .target = {&intake->row.address, &intake->row.peer, channel->key, NULL},
        .version = &intake->report->version,
        .peers_on_network =
            has_slot ? -1 : (int64_t)table_number(&census->reporters.per_network, network),
        .report = intake->report,
    };
    struct last_report last;
    attempt.has_reported = recall(intake, reporter, db, &attempt, &last);
    intake->receipt->duplicate = attempt.has_reported && last.tick == intake->stored.tick &&
                                 last.digest == intake->stored.digest;
    if (!intake->receipt->duplicate) {
        if (rule_set_has(rule_set, RULE_DENY_WORDS))
            evidence_add_names(&attempt, settings, db, intake->arena);
        if (rule_set_has(rule_set, RULE_MAX_GROWTH) && attempt.has_reported)
            evidence_add_last_report(&attempt, &census->counters, last.position, db, intake->arena);
        TRY(rules_test(rule_set, settings, &attempt));
    }
    exclusions_announce(rule_set, &attempt, intake->arena, intake->receipt);
    return NO_PROBLEM;
}

static void append(struct intake *intake, struct db *db, int64_t other_bytes)
{
    intake->row.position = intake->census->end;
    intake->row.at = intake->caller.now.wall;
    db_reports_add(db, &intake->row);
    intake->census->end += REPORT_ROW_BYTES + (int64_t)intake->row.body.length + other_bytes;
}

static void stage(struct intake *intake, struct reporter *reporter,
                  const struct reporter_state *state)
{
    intake->is_new = !reporter;
    intake->reporter =
        reporter ? reporter : reporters_add(&intake->census->reporters, intake->row.peer);
    intake->before = intake->reporter->state;
    reporters_set_state(&intake->census->reporters, intake->reporter, state);
}

static uint64_t host_of(const struct address *address)
{
    uint64_t host;
    memcpy(&host, address->bytes + sizeof address->bytes - sizeof host, sizeof host);
    return host;
}

static uint16_t locate(const struct intake *intake, const struct reporter *reporter)
{
    const struct address *address = &intake->caller.address;
    if (reporter && reporter->state.country &&
        reporter->state.network == address_network(address) &&
        reporter->state.host == host_of(address))
        return reporter->state.country;
    return geo_locate(intake->census->services->geo, address).country;
}

static void write_report(struct job *job, struct db *db, struct instant now)
{
    struct intake *intake = CONTAINER_OF(job, struct intake, job);
    struct census *census = intake->census;
    const struct settings *settings = census->services->settings;
    const struct report *report = intake->report;
    intake->caller.now = now;
    struct reporter *reporter = reporters_find(&census->reporters, intake->row.peer);
    intake->completion->problem =
        test_report(intake, reporter, rules_hold(census->services->rules), db);
    rules_release(census->services->rules);
    if (intake->completion->problem.code || intake->receipt->duplicate)
        return;

    struct names *names = &census->names;
    struct stored_report *stored = &intake->stored;
    const int64_t name_bytes = names->bytes_added;
    stored->channel =
        names_intern(names, db, NAME_CHANNEL, settings_channel(settings, &report->channel));
    stored->line = stored_report_line(names, db, settings, &stored->version);
    for (size_t i = 0; i < stored->species.count; i++) {
        struct known_name *known = names_find(names, intake->hashes[i]);
        stored->species.items[i].species =
            known ? known : names_intern(names, db, NAME_SPECIES, &report->species.items[i].name);
    }

    census->packed.length = 0;
    stored_report_pack(&census->packed, stored, &census->counters, intake->arena);
    intake->row.body = (struct span){census->packed.data, census->packed.length};
    intake->row.country = locate(intake, reporter);
    append(intake, db, names->bytes_added - name_bytes);
    intake->row.body = (struct span){0};

    struct reporter_state state = census_state(&intake->row, stored, now.steady);
    state.host = host_of(&intake->row.address);
    state.country = intake->row.country;
    stage(intake, reporter, &state);
}

static void write_leaving(struct job *job, struct db *db, struct instant now)
{
    struct intake *intake = CONTAINER_OF(job, struct intake, job);
    intake->caller.now = now;
    struct reporter *reporter = reporters_find(&intake->census->reporters, intake->row.peer);
    if (!reporter || !reporter->state.present)
        return;
    append(intake, db, 0);
    struct reporter_state state = reporter->state;
    state.present = false;
    stage(intake, reporter, &state);
}

static void count(struct intake *intake)
{
    struct census *census = intake->census;
    const struct rule_set *rule_set = rules_hold(census->services->rules);
    pthread_mutex_lock(&census->lock);
    reporters_set_contribution(
        &census->reporters, intake->reporter,
        intake->report
            ? exclusions_count(rule_set, &intake->row, &intake->stored, &census->totals, true)
            : NULL);
    pthread_mutex_unlock(&census->lock);
    rules_release(census->services->rules);
}

static void undo(const struct intake *intake)
{
    struct census *census = intake->census;
    census->end = intake->row.position;
    reporters_set_state(&census->reporters, intake->reporter, &intake->before);
    if (intake->is_new)
        reporters_delete(&census->reporters, intake->reporter);
}

static void finish(struct job *job, const struct problem *failure)
{
    struct intake *intake = CONTAINER_OF(job, struct intake, job);
    names_settle(&intake->census->names, !failure);
    if (intake->reporter && failure)
        undo(intake);
    else if (intake->reporter)
        count(intake);
    completion_finish(intake->completion, failure ? *failure : intake->completion->problem);
}

static struct intake *start(struct census *census, const struct uuid *peer,
                            const struct caller *caller, struct arena *arena,
                            struct completion *completion)
{
    struct intake *intake = arena_alloc(arena, 1, sizeof *intake);
    intake->job.finish = finish;
    intake->census = census;
    intake->caller = *caller;
    intake->completion = completion;
    intake->row.peer = secret_handle(&census->services->secret, peer);
    intake->row.address = caller->address;
    completion->problem = NO_PROBLEM;
    return intake;
}

void census_report(struct census *census, const struct report *report, const struct caller *caller,
                   struct arena *arena, struct receipt *receipt, struct completion *completion)
{
    const struct services *services = census->services;
    struct intake *intake = start(census, &report->peer, caller, arena, completion);
    intake->job.write = write_report;
    intake->report = report;
    intake->receipt = receipt;
    intake->arena = arena;
    intake->job.batchable = true;
    *receipt =
        (struct receipt){.accepted = true, .next_in = services->settings->census.interval / SECOND};

    struct problem problem = take_report(intake, arena);
    if (!problem.code)
        problem = store_submit(services->store, &intake->job);
    if (problem.code)
        completion_finish(completion, problem);
}

void census_leave(struct census *census, const struct uuid *peer, const struct caller *caller,
                  struct arena *arena, struct completion *completion)
{
    struct intake *intake = start(census, peer, caller, arena, completion);
    intake->job.write = write_leaving;
    const struct problem problem = store_submit(census->services->store, &intake->job);
    if (problem.code)
        completion_finish(completion, problem);
}
