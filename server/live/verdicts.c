/* What becomes of a verdict: a move in memory, a commit, a failure to record, or another attempt.
 * The sandbox may have written it, so it is trusted with nothing outside its own scene. */
#include "server/live/state.h"
#include "server/world/areas.h"
#include "server/world/behaviours.h"

#include <inttypes.h>

#define FAILED "Something has gone wrong with that, and nothing has changed."

struct verdict_job {
    struct live_job job;
    struct player *player;
    struct command_attempt attempt; /* a copy, whose buffers are the player's */
    struct area_verdict verdict;
    struct edits edits; /* the checks of its reads, and then one for each write */
    struct behaviour failed;
};

static void finish_failure(struct live_job *job, struct problem problem UNUSED)
{
    struct player *player = CONTAINER_OF(job, struct verdict_job, job)->player;
    player->is_busy = false;
    player_end_command(player, FAILED);
}

/* Each behaviour's failures are stored and logged once a second at most. */
static void record_failure(struct player *player, struct code_place place, const char *reason)
{
    struct live *live = player->live;
    const struct buffer *modules = &player->attempt.modules;
    struct unpacker from = {(const uint8_t *)modules->data, modules->length, false};
    struct behaviour failed = {""};
    for (size_t i = 0; i < MAX(place.module, 1) && from.left; i++) {
        failed.name = unpack_text(&from);
        failed.revision = (int64_t)unpack_number(&from);
    }
    const uint64_t key = live_hash(live, failed.name) + (uint64_t)failed.revision;
    if (quota_wait(&live->failures, key, 1, live->now)) {
        player_end_command(player, FAILED);
        return;
    }
    quota_use(&live->failures, key, SECOND, live->now);
    log_write(live->services->log, LOG_WARNING,
              "the behaviour \"%s\" has failed at line %" PRId64 ": %.640s", failed.name,
              place.line, reason);
    struct verdict_job *job = live_new_job(live, sizeof *job, finish_failure);
    struct arena *arena = &job->job.arena;
    const struct behaviour_failure failure = {0, place.line, arena_text(arena, reason)};
    job->player = player;
    job->failed = (struct behaviour){arena_text(arena, failed.name), failed.revision,
                                     ARENA_CLONE(arena, &failure)};
    player->is_busy = true;
    live_submit(&job->job, behaviours_write_failure, &job->failed);
}

/* Any thread. */
static bool has_same_setup(struct live *live, const struct command_attempt *attempt)
{
    const struct world_setup *setup = world_hold_setup(live->world);
    const struct area *area = areas_at(setup, attempt->cell);
    const bool has_same_epoch = (area ? area->epoch : 0) == attempt->epoch;
    snapshot_release(setup);
    return has_same_epoch && map_template_revision(live->armorial) == attempt->template_revision;
}

static struct problem write_verdict(void *context, struct transaction *transaction)
{
    struct verdict_job *job = context;
    if (!has_same_setup(job->job.live, &job->attempt))
        return problem_of(PROBLEM_STALE_REVISION, "a border or a template has changed");
    return armorial_write(job->job.live->armorial, &job->job.arena, &job->edits, transaction);
}

static void finish_commit(struct live_job *finished, struct problem problem)
{
    const struct verdict_job *job = CONTAINER_OF(finished, struct verdict_job, job);
    struct player *player = job->player;
    player->is_busy = false;
    if (!problem.code) {
        messages_deliver(player, &job->verdict);
        player_end_command(player, NULL);
    } else if (problem.code == PROBLEM_STALE_REVISION) {
        player_wake(player);
    } else if (problem.code == PROBLEM_OUTCOME_UNKNOWN) {
        player_end_command(player,
                           "The database did not answer, so that may or may not have happened.");
    } else if (problem_kind(problem.code)->status >= 500) {
        player_end_command(
            player, "The world cannot be saved just now, so nothing has changed. Try again.");
    } else {
        const size_t write = job->edits.refused - MIN(job->edits.refused, job->verdict.reads.count);
        record_failure(player, job->verdict.writes.items[write].place, problem.detail);
    }
}

static bool is_in_scene(const struct player *player, const char *id)
{
    const uint64_t hash = live_hash(player->live, id);
    for (size_t i = 0; i < COUNT_IN(uint64_t, player->attempt.scene); i++)
        if (ITEMS_OF(uint64_t, player->attempt.scene)[i] == hash)
            return true;
    return false;
}

static bool was_read(const struct area_verdict *verdict, const char *id)
{
    for (size_t i = 0; i < verdict->reads.count; i++)
        if (strcmp(verdict->reads.items[i].id, id) == 0)
            return true;
    return false;
}

static struct problem parse_name(struct arena *arena, const char *text, struct name *name)
{
    const char *error = text[0] ? name_parse_new(arena, span_of(text), name) : NULL;
    return error ? problem_of(PROBLEM_INVALID_FIELD, "a name %s", error) : NO_PROBLEM;
}

static struct problem add_changes(struct verdict_job *job, const struct verdict_write *write,
                                  struct edit *edit)
{
    struct arena *arena = &job->job.arena;
    unsigned axes = 0;
    for (size_t i = 0; i < write->changes.count; i++)
        axes |= cell_axis_bit(write->changes.items[i].name);
    /* A player's stored position lags, so one new axis must bring the others with it. */
    const struct entity *entity = sight_find(job->job.live, write->id);
    if (axes && entity && entity->player)
        edit_set_cell(arena, edit, entity->cell);
    for (size_t i = 0; i < write->changes.count; i++) {
        struct property change = write->changes.items[i];
        TRY(armorial_check_property(arena, &change));
        edit_set(arena, edit, change.name, change.value);
    }
    return NO_PROBLEM;
}

static struct problem add_write(struct verdict_job *job, const struct verdict_write *write)
{
    static const int64_t absent = 0;
    struct arena *arena = &job->job.arena;
    struct edit *edit = edits_add_patch(arena, &job->edits, write->id);
    edit->kind = 0;
    while (edit->kind < OBJECT_KINDS &&
           strcmp(armorial_words(edit->kind)->singular, write->kind) != 0)
        edit->kind++;
    const bool is_new = write->action == WRITE_CREATE;
    const bool may_come_and_go = edit->kind > KIND_HOUSEHOLD && edit->kind < OBJECT_KINDS;
    if ((write->action != WRITE_PATCH && !may_come_and_go) ||
        (is_new ? armorial_parse_id(arena, span_of(write->id), &edit->id) || !write->name[0]
                : !is_in_scene(job->player, write->id) || !was_read(&job->verdict, write->id)))
        return problem_of(PROBLEM_FORBIDDEN, "it wrote \"%.100s\", which is not in its scene",
                          write->id);
    edit->verb = is_new ? EDIT_PUT : write->action == WRITE_DELETE ? EDIT_DELETE : EDIT_PATCH;
    edit->revision = is_new ? &absent : NULL;
    edit->gives = GIVES_HIDDEN;
    edit->hidden = write->hidden;
    TRY(parse_name(arena, write->name, &edit->name));
    TRY(parse_name(arena, is_new ? write->template : "", &edit->template));
    return add_changes(job, write, edit);
}

static void commit(struct player *player, struct span bytes)
{
    struct verdict_job *job = live_new_job(player->live, sizeof *job, finish_commit);
    struct arena *arena = &job->job.arena;
    job->player = player;
    job->attempt = player->attempt;
    area_unpack_verdict(arena,
                        (struct span){arena_copy(arena, bytes.data, bytes.length), bytes.length},
                        &job->verdict);
    for (size_t i = 0; i < job->verdict.reads.count; i++) {
        const struct verdict_read *read = &job->verdict.reads.items[i];
        *ARENA_PUSH(arena, job->edits) = (struct edit){
            EDIT_CHECK, .id = read->id, .kind = OBJECT_KINDS, .revision = &read->revision};
    }
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < job->verdict.writes.count && !problem.code; i++) {
        job->edits.refused = job->edits.count;
        problem = add_write(job, &job->verdict.writes.items[i]);
    }
    player->is_busy = true;
    if (problem.code)
        completion_finish(&job->job.completion, problem);
    else
        live_submit(&job->job, write_verdict, job);
}

/* Returns whether the verdict writes nothing but its player's position, and sets that. */
static bool is_only_a_move(const struct player *player, const struct area_verdict *verdict,
                           struct cell *cell)
{
    const struct verdict_write *write = verdict->writes.items;
    if (verdict->writes.count != 1 || write->action != WRITE_PATCH || write->name[0] ||
        write->hidden == player->entity->is_visible || strcmp(write->id, player->entity->id) != 0)
        return false;
    *cell = player->entity->cell;
    for (size_t i = 0; i < write->changes.count; i++) {
        const struct property *change = &write->changes.items[i];
        if (!cell_axis_bit(change->name) || change->value.kind != VALUE_INTEGER ||
            !cell_is_coordinate(change->value.integer))
            return false;
        *cell_axis(cell, (size_t)(change->name[0] - 'x')) = (int32_t)change->value.integer;
    }
    return true;
}

static bool has_current_reads(struct live *live, const struct area_verdict *verdict)
{
    for (size_t i = 0; i < verdict->reads.count; i++)
        if (map_position_of(live->armorial, verdict->reads.items[i].id).revision !=
            verdict->reads.items[i].revision)
            return false;
    return true;
}

void verdicts_take(struct player *player, const struct area_verdict *verdict, struct span bytes)
{
    struct live *live = player->live;
    struct cell cell;
    if (verdict->failure[0]) {
        record_failure(player, verdict->failed_at, verdict->failure);
    } else if (verdict->epoch != player->attempt.epoch ||
               !cell_equal(player->attempt.cell, player->entity->cell) ||
               !has_same_setup(live, &player->attempt) || !has_current_reads(live, verdict)) {
        player_wake(player);
    } else if (verdict->writes.count && !is_only_a_move(player, verdict, &cell)) {
        commit(player, bytes);
    } else {
        if (verdict->writes.count) {
            player->has_moved = true;
            sight_move(player, cell);
        }
        messages_deliver(player, verdict);
        player_end_command(player, NULL);
    }
}
