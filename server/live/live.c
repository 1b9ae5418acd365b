/* The inbox holds the store's changes and finished jobs in the order in which they happened. So
 * when a job's `finish` runs, players have been told of its changes. */
#include "server/armorial/row_change.h"
#include "server/live/state.h"

#include <sodium.h>
#include <stdlib.h>

#define SWEEP_INTERVAL SECOND

enum {
    MAX_INBOX_BYTES = 64 * 1024 * 1024,
    MAX_WAIT = 100, /* milliseconds */
};

/* The change's data follows it. */
struct inbox_entry {
    struct live_job *job; /* or NULL for a change */
    enum change_kind kind;
    size_t length;
};

static void post(struct live *live, struct inbox_entry entry, const char *data)
{
    pthread_mutex_lock(&live->lock);
    const bool was_empty = !live->inbox.length;
    if (entry.length && live->inbox.length + entry.length > MAX_INBOX_BYTES &&
        entry.kind != CHANGE_LOGIN) {
        live->has_missed_changes = true;
    } else {
        buffer_add(&live->inbox, &entry, sizeof entry);
        buffer_add(&live->inbox, data, entry.length);
    }
    pthread_mutex_unlock(&live->lock);
    if (was_empty)
        live->host.wake(live->host.context);
}

static void post_change(void *context, const struct change *change)
{
    struct live *live = context;
    if (change->kind == CHANGE_ARMORIAL || change->is_remote)
        post(live, (struct inbox_entry){NULL, change->kind, change->data.length},
             change->data.data);
}

static void post_job(struct completion *completion)
{
    struct live_job *job = CONTAINER_OF(completion, struct live_job, completion);
    post(job->live, (struct inbox_entry){job}, NULL);
}

void *live_new_job(struct live *live, size_t size,
                   void (*finish)(struct live_job *job, struct problem problem))
{
    struct live_job *job = memory_alloc(1, size);
    job->completion.done = post_job;
    job->live = live;
    job->finish = finish;
    live->jobs++;
    return job;
}

void live_submit(struct live_job *job, job_function *run, void *context)
{
    job->job = (struct job){run, context, &job->completion};
    store_submit(job->live->services->store, &job->job);
}

struct live *live_open(const struct services *services, struct rules *rules,
                       struct armorial *armorial, struct world *world, const struct live_host *host)
{
    struct live *live = memory_alloc(1, sizeof *live);
    *live = (struct live){services, rules, armorial, world, *host};
    pthread_mutex_init(&live->lock, NULL);
    randombytes_buf(&live->random, sizeof live->random);
    store_subscribe(services->store, CHANGE_ARMORIAL, post_change, live);
    store_subscribe(services->store, CHANGE_LOGIN, post_change, live);
    store_subscribe(services->store, CHANGE_MESSAGES_TO_PLAYERS, post_change, live);
    return live;
}

void live_close(struct live *live)
{
    if (!live)
        return;
    while (live->area_servers.first)
        live_detach_area(CONTAINER_OF(live->area_servers.first, struct area_server, link));
    pthread_mutex_destroy(&live->lock);
    buffer_free(&live->inbox);
    buffer_free(&live->text);
    buffer_free(&live->relayed);
    arena_free(&live->scratch);
    table_free(&live->strangers);
    table_free(&live->entities);
    table_free(&live->blocks);
    table_free(&live->awaited);
    quota_free(&live->failures);
    free(live);
}

static void take_position(struct live *live, struct row_change change)
{
    const struct entity *entity = change.given_axes ? sight_find(live, change.object.id) : NULL;
    if (!entity || !entity->player)
        return;
    struct cell cell = entity->cell;
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
        if (change.given_axes >> axis & 1)
            *cell_axis(&cell, axis) = *cell_axis(&change.cell, axis);
    sight_move(entity->player, cell);
}

/* Returns whether any object may look different now: what it inherits has changed, or its
 * household. */
static bool take_rows(struct live *live, struct span data)
{
    bool affects_all = false;
    for (struct unpacker from = {span_bytes(data), data.length, false}; from.left;
         live_reset_scratch(live)) {
        const struct row_change change = row_change_unpack(&from);
        affects_all |= change.kind == ROW_PUT_TEMPLATE || change.kind == ROW_SET_FORMER_HOUSEHOLD ||
                       (change.kind == ROW_PUT_OBJECT && change.object.kind == KIND_HOUSEHOLD &&
                        change.object.hidden);
        if (change.kind != ROW_PUT_OBJECT && change.kind != ROW_DELETE_OBJECT)
            continue;
        take_position(live, change);
        sight_refresh(live, change.object.id);
    }
    return affects_all;
}

static void take_login(struct live *live, struct span data)
{
    const struct entity *entity =
        sight_find(live, unpack_text(&(struct unpacker){span_bytes(data), data.length, false}));
    if (entity && entity->player)
        player_evict(entity->player, LOGGED_IN_ELSEWHERE);
}

static void take_inbox(struct live *live)
{
    pthread_mutex_lock(&live->lock);
    struct buffer inbox = live->inbox;
    bool affects_all = live->has_missed_changes;
    live->inbox = (struct buffer){0};
    live->has_missed_changes = false;
    pthread_mutex_unlock(&live->lock);
    for (size_t at = 0; at < inbox.length; live_reset_scratch(live)) {
        struct inbox_entry entry;
        memcpy(&entry, inbox.data + at, sizeof entry);
        const struct span data = {inbox.data + at + sizeof entry, entry.length};
        at += sizeof entry + entry.length;
        if (entry.job) {
            entry.job->finish(entry.job, entry.job->completion.problem);
            arena_free(&entry.job->arena);
            free(entry.job);
            live->jobs--;
        } else if (entry.kind == CHANGE_ARMORIAL) {
            affects_all |= take_rows(live, data);
        } else if (entry.kind == CHANGE_LOGIN) {
            take_login(live, data);
        } else {
            messages_receive_relayed(live, data);
        }
    }
    buffer_free(&inbox);
    if (affects_all)
        sight_refresh_all(live);
}

void live_set_time(struct live *live, int64_t steady)
{
    live->now = steady;
}

int64_t live_step(struct live *live)
{
    take_inbox(live);
    if (live->now >= live->next_sweep) {
        live->next_sweep = live->now + SWEEP_INTERVAL;
        commands_sweep(live);
        players_sweep(live);
    }
    players_step(live);
    positions_step(live);
    messages_relay(live);
    return live->players.first ? MAX_WAIT : SWEEP_INTERVAL;
}

void live_stop(struct live *live)
{
    live->is_stopping = true;
    players_sweep(live);
}

bool live_is_idle(const struct live *live)
{
    return !live->jobs && !live->players.first;
}

struct live_counts live_counts(const struct live *live)
{
    return (struct live_counts){live->player_count, live->command_count, live->retry_count};
}
