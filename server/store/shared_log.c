/* An entry's bytes are its changes, each as its kind, its length and its data. */
#include "server/store/shared_log.h"

#include "base/os/system.h"

#include <inttypes.h>
#include <sodium.h>

#define UPKEEP_INTERVAL (30 * SECOND)
#define RESOLVING_LIMIT (8 * SECOND)

enum {
    KEPT_SECONDS = 600,
    ENTRIES_PER_READ = 256,
    RESOLVING_PAUSE = 100, /* milliseconds */
};

struct problem shared_log_open(struct shared_log *shared)
{
    shared->last = db_change_log_newest(shared->db);
    shared->database_bytes = db_shared_bytes(shared->db);
    return db_take_failure(shared->db);
}

/* A change of a kind that this version does not know is for newer servers alone. */
static void apply_entry(struct shared_log *shared, const struct log_entry *entry)
{
    const struct instant now = clock_now(shared->log->clock);
    /* This server's clock may be ahead of the writer's, but the database's is the same for both. */
    const int64_t age = MAX(MIN(entry->age, now.wall - entry->at), 0);
    struct change change = {.now = {entry->at, MAX(now.steady - age, 0)}, .is_remote = true};
    struct unpacker from = {span_bytes(entry->changes), entry->changes.length};
    while (from.left) {
        const uint64_t kind = unpack_number(&from);
        change.data.length = unpack_number(&from);
        change.data.data = unpack_in_place(&from, change.data.length);
        if (from.damaged || kind >= FIRST_LOCAL_CHANGE)
            continue;
        change.kind = (enum change_kind)kind;
        shared->apply(shared->context, &change);
    }
    shared->last = (struct log_entry){entry->position, entry->id, entry->at};
}

/* Returns whether more may follow. */
static bool apply_some(struct shared_log *shared, struct arena *arena)
{
    const struct log_entries entries =
        db_change_log_read(shared->db, arena, shared->last.position, ENTRIES_PER_READ);
    if (db_failure(shared->db).code)
        return false;
    if (!entries.count || entries.items[0].id != shared->last.id) {
        shared->is_stale = true;
        return false;
    }
    for (size_t i = 1; i < entries.count; i++)
        apply_entry(shared, &entries.items[i]);
    return entries.count == ENTRIES_PER_READ;
}

void shared_log_catch_up(struct shared_log *shared)
{
    struct arena arena = {0};
    while (!shared->is_stale && apply_some(shared, &arena))
        arena_free(&arena);
    arena_free(&arena);
    if (shared->is_stale)
        db_fail(shared->db, problem_of(PROBLEM_UNAVAILABLE,
                                       "the database's log of changes no longer has the last one "
                                       "that this server saw, so it must load afresh"));
}

static bool is_due(int64_t *due)
{
    const int64_t now = system_steady_time();
    if (now < *due)
        return false;
    *due = now + UPKEEP_INTERVAL;
    return true;
}

struct problem shared_log_follow(struct shared_log *shared)
{
    shared_log_catch_up(shared);
    TRY(db_take_failure(shared->db));
    if (is_due(&shared->measure_due))
        shared->database_bytes = db_shared_bytes(shared->db);
    return db_take_failure(shared->db);
}

struct instant shared_log_now(struct shared_log *shared)
{
    const struct instant now = clock_now(shared->log->clock);
    const int64_t behind = shared->last.at - now.wall;
    if (behind > MINUTE && !shared->is_clock_behind)
        log_write(shared->log, LOG_WARNING,
                  "this machine's clock is %" PRId64 " seconds behind the time of the database's "
                  "last change, which it uses meanwhile: check the clocks of all servers",
                  behind / SECOND);
    shared->is_clock_behind = behind > (shared->is_clock_behind ? 0 : MINUTE);
    return (struct instant){MAX(now.wall, shared->last.at), now.steady};
}

static int64_t random_id(void)
{
    int64_t id;
    randombytes_buf(&id, sizeof id);
    return id | 1;
}

/* Once this has the lock, the broken transaction is over. Once the marker is committed, all before
 * it is as durable as any commit, also on a synchronous standby. */
static struct problem resolve(struct shared_log *shared, const struct log_entry *entry,
                              struct problem broken)
{
    const int64_t deadline = system_steady_time() + RESOLVING_LIMIT;
    do {
        db_begin(shared->db);
        db_change_log_append_marker(shared->db, random_id());
        const bool is_stored = db_change_log_id_at(shared->db, entry->position) == entry->id;
        if (!db_commit(shared->db).code)
            return is_stored ? NO_PROBLEM : problem_of(PROBLEM_UNAVAILABLE, "%s", broken.detail);
        system_sleep(RESOLVING_PAUSE);
    } while (system_steady_time() < deadline);
    return broken;
}

static struct problem append_and_commit(struct shared_log *shared, struct transaction *transaction)
{
    struct buffer bytes = {0};
    for (size_t i = 0; i < transaction->changes.count; i++) {
        const struct change change = transaction_change(transaction, i);
        pack_number(&bytes, change.kind);
        pack_number(&bytes, change.data.length);
        buffer_add(&bytes, change.data.data, change.data.length);
    }
    struct log_entry entry = {shared->last.position + 1,
                              random_id(),
                              shared->sets_time ? transaction->now.wall : shared->last.at,
                              {bytes.data, bytes.length}};
    db_change_log_append(shared->db, &entry);
    buffer_free(&bytes);
    entry.changes = (struct span){0};
    if (is_due(&shared->trim_due))
        db_change_log_trim(shared->db, KEPT_SECONDS);

    struct problem problem = db_commit(shared->db);
    if (problem.code == PROBLEM_OUTCOME_UNKNOWN)
        problem = resolve(shared, &entry, problem);
    if (!problem.code)
        shared->last = entry;
    return problem;
}

struct problem shared_log_commit(struct shared_log *shared, struct transaction *transaction)
{
    if (transaction->changes.count || db_changed(shared->db))
        return append_and_commit(shared, transaction);
    struct problem problem = db_commit(shared->db);
    if (problem.code == PROBLEM_OUTCOME_UNKNOWN)
        problem.code = PROBLEM_UNAVAILABLE;
    return problem;
}
