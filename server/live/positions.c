/* Writes positions behind, and logs out the players whose sessions have ended. */
#include "server/live/state.h"
#include "server/world/players.h"

/* The players of other servers see a move only once it is written. */
#define INTERVAL (SECOND / 2)
#define SHARED_INTERVAL (SECOND / 5)

struct positions_job {
    struct live_job job;
    struct edits edits;
};

static struct problem write_positions(void *context, struct transaction *transaction)
{
    struct positions_job *job = context;
    return armorial_write(job->job.live->armorial, &job->job.arena, &job->edits, transaction);
}

static void finish_positions(struct live_job *job, struct problem problem)
{
    job->live->is_writing_positions = false;
    if (!problem.code && CONTAINER_OF(job, struct positions_job, job)->edits.left_out)
        job->live->next_positions = 0;
}

static bool is_behind(const struct player *player)
{
    return player->entity && !player->is_leaving &&
           !cell_equal(player->entity->cell, player->stored_cell);
}

/* An edit names the revision that its player last saw, so it cannot undo another's edit of the
 * position. */
static void start_positions(struct live *live)
{
    struct positions_job *job = NULL;
    LIST_EACH (link, &live->players) {
        const struct player *player = CONTAINER_OF(link, struct player, in_all);
        if (!is_behind(player))
            continue;
        job = job ? job : live_new_job(live, sizeof *job, finish_positions);
        struct arena *arena = &job->job.arena;
        struct edit *edit =
            edits_add_patch(arena, &job->edits, arena_text(arena, player->entity->id));
        edit->revision = ARENA_CLONE(arena, &player->stored_revision);
        edit_set_cell(arena, edit, player->entity->cell);
    }
    live->next_positions =
        live->now + (store_is_shared(live->services->store) ? SHARED_INTERVAL : INTERVAL);
    if (!job)
        return;
    job->edits.is_written_behind = live->is_writing_positions = true;
    live_submit(&job->job, write_positions, job);
}

struct logouts_job {
    struct live_job job;
    struct logouts logouts;
    ARRAY_OF(struct player *) players;
};

static void finish_logouts(struct live_job *finished, struct problem problem)
{
    const struct logouts_job *job = CONTAINER_OF(finished, struct logouts_job, job);
    struct live *live = finished->live;
    const bool tries_again = problem.code && !live->is_stopping;
    live->next_logouts = tries_again ? live->now + SECOND : 0;
    for (size_t i = 0; i < job->players.count; i++) {
        struct player *player = job->players.items[i];
        if (player->entity && !tries_again)
            sight_leave(player);
        player->is_leaving = false;
        player_wake(player);
    }
}

static void start_logouts(struct live *live)
{
    struct logouts_job *job = live_new_job(live, sizeof *job, finish_logouts);
    struct arena *arena = job->logouts.arena = &job->job.arena;
    job->logouts.world = live->world;
    while (live->leaving.first) {
        struct player *player =
            CONTAINER_OF(list_take_first(&live->leaving), struct player, in_leaving);
        *ARENA_PUSH(arena, job->players) = player;
        if (player->entity)
            *ARENA_PUSH(arena, job->logouts) =
                (struct logout){arena_text(arena, player->entity->id), player->login,
                                player->has_moved, player->entity->cell};
    }
    live_submit(&job->job, players_write_logouts, &job->logouts);
}

void positions_step(struct live *live)
{
    if (live->leaving.first && (live->now >= live->next_logouts || live->is_stopping))
        start_logouts(live);
    if (!live->is_writing_positions && live->now >= live->next_positions)
        start_positions(live);
}
