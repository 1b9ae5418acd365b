#include "server/world/state.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>

#define UPKEEP_INTERVAL (30 * SECOND)

enum {
    MAX_NAME_BYTES = 64,
};

const char *world_parse_name(struct arena *arena, struct span text, const char **name)
{
    text = span_trim(text);
    char *lower = arena_copy(arena, text.data, MIN(text.length, MAX_NAME_BYTES));
    for (char *each = lower; *each; each++)
        *each = (char)tolower((unsigned char)*each);
    *name = lower;
    return text.length && strspn(lower, "abcdefghijklmnopqrstuvwxyz0123456789_-") == text.length
               ? NULL
               : "must be 1 to 64 letters a to z, digits, _ and -";
}

static void free_setup(void *snapshot)
{
    struct world_setup *setup = snapshot;
    arena_free(&setup->arena);
    free(setup);
}

static struct problem read_setup(void *context, struct transaction *transaction)
{
    struct world_setup *setup = context;
    setup->behaviours = db_behaviours_list(transaction->db, &setup->arena, true);
    setup->areas = db_areas_list(transaction->db, &setup->arena);
    return NO_PROBLEM;
}

static struct problem load_setup(struct world *world)
{
    struct world_setup *setup = memory_alloc(1, sizeof *setup);
    snapshot_init(&setup->snapshot, free_setup);
    const struct problem problem = store_read_here(world->services->store, read_setup, setup);
    world->is_setup_stale = problem.code;
    if (problem.code)
        snapshot_release(setup);
    else
        snapshot_publish(&world->setup, setup);
    return problem;
}

static void apply_setup(void *world, const struct change *change UNUSED)
{
    load_setup(world);
}

/* Without other servers, every row of a player is left from an earlier run. */
static struct problem end_earlier_logins(void *world, struct transaction *transaction)
{
    struct arena arena = {0};
    players_expire(world, &arena, transaction, INT64_MAX);
    arena_free(&arena);
    return NO_PROBLEM;
}

struct problem world_open(const struct services *services, struct armorial *armorial,
                          struct world **opened)
{
    struct world *world = *opened = memory_alloc(1, sizeof *world);
    world->services = services;
    world->armorial = armorial;
    randombytes_buf(&world->server, sizeof world->server);
    snapshot_slot_init(&world->setup);
    /* A full disk must not keep the server from starting. */
    if (!store_is_shared(services->store))
        store_run_here(services->store, end_earlier_logins, world);
    if (!services_settings(services)->world.live)
        return NO_PROBLEM;
    TRY(load_setup(world));
    store_subscribe(services->store, CHANGE_WORLD_SETUP, apply_setup, world);
    return NO_PROBLEM;
}

void world_close(struct world *world)
{
    if (!world)
        return;
    snapshot_slot_free(&world->setup);
    network_quota_free(&world->new_guests);
    free(world);
}

static struct problem keep_up(void *context, struct transaction *transaction)
{
    struct world *world = context;
    struct arena arena = {0};
    if (store_is_shared(world->services->store))
        db_players_renew(transaction->db, world->server, transaction->now.wall);
    /* After an outage of the database, the other servers first need time to renew their rows. */
    if (store_is_shared(world->services->store) && world->upkeeps_in_a_row > 1)
        players_expire(world, &arena, transaction, transaction->now.wall - 3 * UPKEEP_INTERVAL);
    tickets_expire_guests(world, &arena, transaction);
    arena_free(&arena);
    return NO_PROBLEM;
}

bool world_tick(void *context, struct instant now, bool last)
{
    struct world *world = context;
    if (world->is_setup_stale)
        load_setup(world);
    if (last || now.steady < world->next_upkeep)
        return false;
    world->next_upkeep = now.steady + UPKEEP_INTERVAL;
    const bool failed = store_run_here(world->services->store, keep_up, world).code;
    world->upkeeps_in_a_row = failed ? 0 : world->upkeeps_in_a_row + 1;
    return false;
}

const struct world_setup *world_hold_setup(struct world *world)
{
    return snapshot_hold(&world->setup);
}
