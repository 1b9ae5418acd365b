/* A worker searches all kept reports. The store's thread then searches only those that came since,
 * deletes the matches and marks their samples as outdated, all in one transaction. The periodic
 * tasks of the census and the history then recount the totals and recompute those samples. */
#include "server/moderation/retraction.h"

#include "base/types/address_text.h"
#include "db/samples.h"

enum {
    MAX_SPECIES_LISTED = 100,
};

struct retraction_search {
    const struct report_log *log;
    const struct retraction *retraction;
    struct arena *arena;
    int64_t oldest_at; /* of all kept reports, or 0 */
    int64_t resume_from;

    ARRAY_OF(int64_t) positions;
    int64_t first_at;
    struct report_run run;
    struct table peers;
    struct table networks;
    struct retracted *retracted;
    struct table species; /* struct retracted_species, by the id of its name */
};

static void count_species(struct retraction_search *search, struct span packed)
{
    struct arena arena = {0};
    struct stored_report stored;
    const bool complete =
        stored_report_unpack(packed, NULL, NULL, &search->log->counters, &arena, &stored);
    for (size_t i = 0; complete && i < stored.species.count; i++) {
        const struct species_count *species_count = &stored.species.items[i];
        const uint64_t id = (uint64_t)species_count->species->id;
        struct retracted_species *species = table_pointer(&search->species, id);
        if (!species) {
            species = arena_alloc(search->arena, 1, sizeof *species);
            table_set_pointer(&search->species, id, species);
        }
        species->reports++;
        species->peak = MAX(species->peak, (int64_t)species_count->population);
    }
    arena_free(&arena);
}

static void add_network(struct retraction_search *search, const struct address *address)
{
    if (table_number(&search->networks, address_network(address)))
        return;
    table_set_number(&search->networks, address_network(address), 1);
    if (search->retracted->addresses.count < RETRACTED_MAX_ADDRESSES)
        *ARENA_PUSH(search->arena, search->retracted->addresses) = address_network_range(address);
}

static bool match_row(void *context, const struct report_row *row)
{
    struct retraction_search *search = context;
    const struct retraction *wanted = search->retraction;
    search->resume_from = row->position + 1;
    if (!search->oldest_at)
        search->oldest_at = row->at;
    const struct report_filter filter = {wanted->since, NULL, wanted->range, wanted->peer};
    if (!row->body.data || !report_filter_matches(&filter, row))
        return true;
    if (!search->positions.count) {
        search->run.first = row->position;
        search->first_at = row->at;
    }
    search->run.last = row->position;
    search->run.last_at = MAX(search->run.last_at, row->at);
    *ARENA_PUSH(search->arena, search->positions) = row->position;
    table_set_number(&search->peers, row->peer, 1);
    add_network(search, &row->address);
    count_species(search, row->body);
    return true;
}

static struct problem write_retraction(void *context, struct transaction *transaction)
{
    struct retraction_search *search = context;
    struct db *db = transaction->db;
    db_reports_each(db, search->resume_from, match_row, search);
    if (!search->positions.count)
        return NO_PROBLEM;
    for (size_t i = 0; i < search->positions.count; i++)
        db_reports_delete(db, search->positions.items[i]);
    db_samples_outdate(db, &search->run);

    /* A report that one of these had replaced may be fresh enough to count again. */
    const int64_t lifetime = settings_report_lifetime(services_settings(search->log->services));
    struct report_marks marks = db_reports_marks(db);
    marks.replay_from =
        MIN(marks.replay_from, db_samples_position_before(db, transaction->now.wall - lifetime));
    report_log_set_marks(transaction, &marks);
    transaction_add_change(transaction, CHANGE_RETRACTION);
    return NO_PROBLEM;
}

static int64_t effective_since(const struct retraction_search *search, struct db *db)
{
    const struct services *services = search->log->services;
    const int64_t wall = clock_now(services->clock).wall;
    const int64_t oldest = search->oldest_at ? search->oldest_at : wall;
    const int64_t complete = db_samples_oldest_whole(db);
    const int64_t recomputable =
        complete ? complete : clock_floor(wall, services_settings(services)->census.interval);
    const int64_t since = search->retraction->since ? *search->retraction->since : 0;
    return MAX(since, MAX(oldest, recomputable));
}

static int highest_first(const void *first, const void *second)
{
    const struct retracted_species *a = first;
    const struct retracted_species *b = second;
    return a->peak != b->peak ? ORDER(b->peak, a->peak) : strcmp(a->name, b->name);
}

static void name_species(const struct retraction_search *search, struct db *db,
                         struct retracted *retracted)
{
    TABLE_EACH (slot, &search->species) {
        struct retracted_species species = *(const struct retracted_species *)slot->pointer;
        species.name = report_log_name(db, (int64_t)slot->key, search->arena).shown;
        *ARENA_PUSH(search->arena, retracted->species) = species;
    }
    memory_sort(retracted->species.items, retracted->species.count,
                sizeof *retracted->species.items, highest_first);
    retracted->species.count = MIN(retracted->species.count, MAX_SPECIES_LISTED);
}

static struct problem delete_reports(struct retraction_search *search, struct db *reader)
{
    /* A reader that stayed open meanwhile would make the write-ahead log grow. */
    const struct problem failure = db_commit(reader);
    db_begin(reader);
    TRY(failure);
    struct store *store = search->log->services->store;
    TRY(store_run(store, write_retraction, search));
    store_wait_idle(store);
    return NO_PROBLEM;
}

struct problem moderation_retract(const struct report_log *log, struct db *reader,
                                  const struct retraction *retraction, struct arena *arena,
                                  struct retracted *retracted)
{
    if (!retraction->range && !retraction->peer)
        return problem_in("address", PROBLEM_INVALID_FIELD,
                          "a retraction needs an address, or a peer's handle");
    struct retraction_search *search = arena_alloc(arena, 1, sizeof *search);
    *search = (struct retraction_search){log, retraction, arena, .retracted = retracted};
    db_reports_each(reader, 0, match_row, search);
    retracted->preview = retraction->preview;
    retracted->effective_since = effective_since(search, reader);
    if (search->positions.count)
        retracted->samples = db_samples_count_touched(reader, &search->run);
    name_species(search, reader, retracted);

    const struct problem problem =
        retraction->preview ? NO_PROBLEM : delete_reports(search, reader);
    retracted->reports = (int64_t)search->positions.count;
    retracted->peers = (int64_t)search->peers.count;
    retracted->first_at = retracted->reports ? &search->first_at : NULL;
    retracted->last_at = retracted->reports ? &search->run.last_at : NULL;
    table_free(&search->peers);
    table_free(&search->networks);
    table_free(&search->species);
    return problem;
}
