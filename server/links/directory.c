/* CHANGE_RENDEZVOUS has no data. */
#include "server/links/directory.h"

#include "base/os/system.h"
#include "db/shared/rendezvous.h"

#include <stdlib.h>

enum {
    ALIVE_SECONDS = 5,
};

struct alive_list {
    struct snapshot snapshot;
    struct arena arena;
    struct rendezvous_list list;
};

static void free_list(void *snapshot)
{
    arena_free(&((struct alive_list *)snapshot)->arena);
    free(snapshot);
}

static struct problem read_list(void *context, struct transaction *transaction)
{
    struct directory *directory = context;
    struct alive_list *alive = memory_alloc(1, sizeof *alive);
    snapshot_init(&alive->snapshot, free_list);
    const struct rendezvous_rows rows = db_rendezvous_alive(transaction->db, &alive->arena);
    for (size_t i = 0; i < rows.count; i++)
        *ARENA_PUSH(&alive->arena, alive->list.servers) =
            (struct numbered_rendezvous){rows.items[i].number, rows.items[i].address};
    if (db_failure(transaction->db).code || system_steady_time() < directory->list_kept_until) {
        snapshot_release(alive);
        return NO_PROBLEM;
    }
    peers_set_rendezvous(directory->peers, directory->number, &alive->list);
    snapshot_publish(&directory->alive, alive);
    return NO_PROBLEM;
}

static void apply_change(void *context, const struct change *change)
{
    struct directory *directory = context;
    if (change->is_remote)
        store_read_here(directory->services->store, read_list, directory);
}

struct renewal {
    struct directory *directory;
    int64_t seconds;
};

static struct problem write_renewal(void *context, struct transaction *transaction)
{
    const struct renewal *renewal = context;
    struct directory *directory = renewal->directory;
    const uint16_t number =
        db_rendezvous_renew(transaction->db, directory->address, renewal->seconds);
    if (number && (number != directory->number || !renewal->seconds)) {
        directory->number = number;
        transaction_add_change(transaction, CHANGE_RENDEZVOUS);
    }
    return read_list(directory, transaction);
}

static struct problem renew(struct directory *directory, int64_t seconds)
{
    const struct problem problem = store_run_here(directory->services->store, write_renewal,
                                                  &(struct renewal){directory, seconds});
    directory->renewal_due = system_steady_time() + SECOND;
    /* When the database is back, the others need a moment to say that they are alive too. */
    if (problem.code)
        directory->list_kept_until = directory->renewal_due + 3 * SECOND;
    return problem;
}

struct problem directory_open(struct directory *directory)
{
    snapshot_slot_init(&directory->alive);
    TRY(renew(directory, ALIVE_SECONDS));
    store_subscribe(directory->services->store, CHANGE_RENDEZVOUS, apply_change, directory);
    return NO_PROBLEM;
}

void directory_close(struct directory *directory)
{
    snapshot_slot_free(&directory->alive);
}

void directory_tick(struct directory *directory, bool last)
{
    if (last || system_steady_time() >= directory->renewal_due)
        renew(directory, last ? 0 : ALIVE_SECONDS);
}

const struct rendezvous_list *directory_list(struct directory *directory, struct arena *arena)
{
    const struct alive_list *alive = snapshot_hold(&directory->alive);
    struct rendezvous_list *copy = arena_alloc(arena, 1, sizeof *copy);
    for (size_t i = 0; i < alive->list.servers.count; i++) {
        struct numbered_rendezvous server = alive->list.servers.items[i];
        server.address = arena_text(arena, server.address);
        *ARENA_PUSH(arena, copy->servers) = server;
    }
    snapshot_release(alive);
    return copy;
}
