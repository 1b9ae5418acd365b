/* Introducing, reintroducing and deleting species. */
#include "base/types/networks.h"
#include "server/rules/rules.h"
#include "server/species/state.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* What a species costs beside its code and its texts. */
    ROW_BYTES = 128,
    /* An address may add to the catalogue while it uses less than an eighth of what is still free.
     * So one address gets a ninth of an empty catalogue, and ten of them still leave room. */
    SHARE_DIVISOR = 8,
    MIN_SHARE_COUNT = 3,
};

struct introduction_job {
    const struct services *services;
    struct rules *rules;
    struct species_row row;
    struct span code;
    const struct caller *caller;
    struct species_origin origin;
    const struct attempt *attempt;
};

/* Returns how long it is until the nth latest species from the job's network is `window` old. */
static int64_t wait_for(const struct introduction_job *job, struct db *db, int64_t nth,
                        int64_t window)
{
    const int64_t at = nth ? db_species_added_at(db, job->origin.narrow, nth) : 0;
    return at && at <= job->row.added_at ? MAX(at + window - job->row.added_at, 0) : 0;
}

static struct problem test_rate(const struct introduction_job *job, struct db *db)
{
    const struct settings *settings = services_settings(job->services);
    const int64_t per_day = caller_limit(job->caller, settings->species.max_per_day);
    const int64_t for_day = wait_for(job, db, per_day, DAY);
    if (for_day)
        return problem_at_limit("species.max_per_day",
                                problem_for(for_day, PROBLEM_RATE_LIMITED,
                                            "this address has added %" PRId64
                                            " species in a day, the limit (species.max_per_day)",
                                            per_day));
    const int64_t per_gap = caller_limit(job->caller, 1);
    const int64_t for_gap = wait_for(job, db, per_gap, settings->species.min_gap);
    if (for_gap)
        return problem_at_limit("species.min_gap",
                                problem_for(for_gap, PROBLEM_TOO_SOON,
                                            "this address may add %" PRId64 " species in %" PRId64
                                            " seconds (species.min_gap)",
                                            per_gap, settings->species.min_gap / SECOND));
    return NO_PROBLEM;
}

static struct problem test_space(const struct introduction_job *job, struct db *db, int64_t bytes)
{
    const struct settings *settings = services_settings(job->services);
    const int64_t max_count = settings->species.max_count;
    const int64_t max_bytes = settings->species.max_storage;
    const struct species_usage all = db_species_usage(db);
    const bool too_many = max_count && all.count >= max_count;
    if (too_many || (max_bytes && all.bytes + bytes > max_bytes))
        return problem_for(HOUR, PROBLEM_UNAVAILABLE, "the catalogue is full (species.%s)",
                           too_many ? "max_count" : "max_storage");

    const struct caller *caller = job->caller;
    const struct species_usage own = db_species_usage_of(db, job->origin.wide);
    const bool has_its_count =
        max_count && own.count >= caller_limit(caller, MAX((max_count - all.count) / SHARE_DIVISOR,
                                                           MIN_SHARE_COUNT));
    const bool has_its_bytes =
        max_bytes && own.bytes > caller_limit(caller, max_bytes - all.bytes) / SHARE_DIVISOR;
    if (!has_its_count && !has_its_bytes)
        return NO_PROBLEM;
    const char *setting = has_its_count ? "species.max_count" : "species.max_storage";
    return problem_at_limit(setting, problem_for(DAY, PROBLEM_RATE_LIMITED,
                                                 "%s has its share of the catalogue, with %" PRId64
                                                 " species in %" PRId64 " bytes (%s)",
                                                 network_words(&caller->address), own.count,
                                                 own.bytes, setting));
}

static int64_t bytes_of(const struct introduction_job *job)
{
    const struct species_row *row = &job->row;
    const char *const texts[] = {row->name.shown, row->name.key,     row->kind.shown,
                                 row->kind.key,   row->author.shown, row->author.key,
                                 row->email,      row->code_name};
    size_t bytes = ROW_BYTES + job->code.length;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        bytes += texts[i] ? strlen(texts[i]) : 0;
    return (int64_t)bytes;
}

static struct problem write_introduction(void *context, struct transaction *transaction)
{
    struct introduction_job *job = context;
    struct db *db = transaction->db;
    const struct services *services = job->services;
    job->row.added_at = transaction->now.wall;
    if (db_species_exists(db, job->row.name.key))
        return problem_in("name", PROBLEM_NAME_TAKEN, "there is a species \"%s\" already",
                          job->row.name.shown);
    TRY(rules_test(rules_current(job->rules), services_settings(services), job->attempt));
    TRY(test_rate(job, db));
    TRY(test_space(job, db, bytes_of(job)));
    db_species_add(db, &job->row, job->code, job->origin, bytes_of(job));
    transaction_add_change(transaction, CHANGE_SPECIES);
    return NO_PROBLEM;
}

struct problem species_catalog_introduce(const struct species_catalog *catalog,
                                         const struct introduction *introduction,
                                         const struct caller *caller, struct arena *arena)
{
    const struct species_row *row = &introduction->row;
    if (!introduction->code.length)
        return problem_in("code", PROBLEM_INVALID_FIELD, "code is empty");
    struct new_name names[] = {
        {"name", row->name}, {"author", row->author}, {"kind", row->kind}, {"email"}};
    const bool has_email = row->email && !name_parse(arena, span_of(row->email), &names[3].name);
    const struct attempt attempt = {ACTION_CREATE,
                                    {.address = &caller->address, .species = row->name.key},
                                    .version = &row->version,
                                    .names = {names, COUNT_OF(names) - !has_email}};

    const struct services *services = catalog->services;
    const uint64_t narrow = address_network(&caller->address);
    const uint64_t wide = network_wide(&caller->address);
    const struct species_origin origin = {secret_hash(&services->secret, &narrow, sizeof narrow),
                                          secret_hash(&services->secret, &wide, sizeof wide)};
    struct introduction_job job = {services, catalog->rules, *row,    introduction->code,
                                   caller,   origin,         &attempt};
    job.row.email = names[3].name.shown;
    if (row->email && span_trim(span_of(row->email)).length && !has_email)
        return problem_in("email", PROBLEM_INVALID_FIELD,
                          "email must be one line of up to 100 characters");
    return store_run(services->store, write_introduction, &job);
}

static struct problem not_extinct(const struct species_row *row)
{
    return problem_of(PROBLEM_ALREADY_EXISTS, "\"%s\" is not extinct", row->name.shown);
}

struct reintroduction_job {
    struct species_catalog *catalog;
    const struct species_row *row;
    const struct caller *caller;
};

/* Only one caller gets an extinct species, so one address must not be able to take them all. A
 * caller that loses the race for one uses none of its limit. */
static struct problem write_reintroduction(void *context, struct transaction *transaction)
{
    const struct reintroduction_job *job = context;
    const struct caller *caller = job->caller;
    if (!db_species_is_as_read(transaction->db, job->row))
        return not_extinct(job->row);
    const int64_t limit = services_settings(job->catalog->services)->species.max_per_day;
    const int64_t wait = network_quota_take(&job->catalog->reintroductions, caller, limit, DAY);
    if (wait)
        return problem_at_limit("species.max_per_day",
                                problem_for(wait, PROBLEM_RATE_LIMITED,
                                            "%s has reached the limit of %" PRId64
                                            " reintroductions in a day (species.max_per_day)",
                                            network_words(&caller->address),
                                            caller_limit(caller, limit)));
    db_species_reintroduce(transaction->db, job->row->id, transaction->now.wall);
    transaction_add_change(transaction, CHANGE_SPECIES);
    return NO_PROBLEM;
}

struct problem species_catalog_reintroduce(struct species_catalog *catalog, struct db *db,
                                           const struct species_filter *filter,
                                           const struct caller *caller, struct arena *arena,
                                           struct span *code)
{
    struct species species = {0};
    TRY(species_catalog_find(catalog, db, filter, arena, &species));
    if (!species.extinct)
        return not_extinct(&species.row);
    const struct span stored = db_species_code(db, arena, species.row.id);
    TRY(store_run(catalog->services->store, write_reintroduction,
                  &(struct reintroduction_job){catalog, &species.row, caller}));
    *code = stored;
    return NO_PROBLEM;
}

static struct problem write_deletion(void *context, struct transaction *transaction)
{
    const struct name *name = context;
    if (!db_species_delete(transaction->db, name->key))
        return problem_of(PROBLEM_NOT_FOUND, "the catalogue has no species \"%s\"", name->shown);
    transaction_add_change(transaction, CHANGE_SPECIES);
    return NO_PROBLEM;
}

struct problem species_catalog_delete(const struct species_catalog *catalog,
                                      const struct name *name)
{
    struct name copy = *name;
    return store_run(catalog->services->store, write_deletion, &copy);
}
