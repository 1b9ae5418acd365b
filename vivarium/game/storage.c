/* The data folder has one file, world.json, which each save replaces atomically. There is no older
 * copy to fall back on, since that might hold a creature that has left. */
#include "base/os/file.h"
#include "vivarium/game/game.h"
#include "vivarium/world/save.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    MAX_SAVE_BYTES = 24 * 1024 * 1024,
};

bool storage_save(struct game *game)
{
    json_t *save = save_write(game->world);
    json_object_set_new(save, "id", json_string(game->id));
    char *text = json_dumps(save, JSON_COMPACT);
    json_decref(save);
    const struct problem problem = file_replace(game->save_path, span_of(text), 0600);
    free(text);
    if (problem.code && !game->cannot_save)
        world_notice(game->world, NULL, "The world is not being saved, so nothing can teleport: %s",
                     problem.detail);
    game->cannot_save = problem.code != PROBLEM_NONE;
    game->saved_at = game_now(game);
    return !problem.code;
}

static struct problem load(struct game *game, const struct world_host *host, size_t *damaged)
{
    struct arena arena = {0};
    struct span text = {0};
    json_error_t error;
    struct problem problem = file_read(&arena, game->save_path, MAX_SAVE_BYTES, &text);
    json_t *save = problem.code ? NULL : json_loadb(text.data, text.length, 0, &error);
    arena_free(&arena);
    TRY(problem);
    if (!save)
        return problem_of(PROBLEM_MALFORMED, "it is not JSON, at byte %d", error.position);
    problem = save_read(save, host, &game->world, damaged);
    const char *id = json_string_value(json_object_get(save, "id"));
    struct uuid parsed;
    if (!problem.code && id && uuid_parse(span_of(id), &parsed))
        uuid_format(&parsed, game->id);
    json_decref(save);
    return problem;
}

struct problem storage_open(struct game *game, const char *folder, const char *worker_program,
                            bool *is_new)
{
    TRY(file_make_folder(folder, 0700));
    struct problem problem =
        file_lock(folder, FILE_LOCK_EXCLUSIVE | FILE_LOCK_NO_WAIT, &game->lock);
    if (problem.code == PROBLEM_ALREADY_EXISTS)
        return problem_of(problem.code,
                          "another Vivarium is using %s. Give this one its own --data", folder);
    TRY(problem);
    game->save_path = arena_format(&game->arena, "%s/world.json", folder);
    struct uuid id;
    randombytes_buf(&id, sizeof id);
    uuid_format(&id, game->id);

    const struct world_host host = {worker_program, game, game_notice};
    size_t damaged = 0;
    problem = load(game, &host, &damaged);
    if (problem.code == PROBLEM_UNSUPPORTED_TYPE)
        return problem_of(problem.code,
                          "a newer Vivarium saved %s: %s. Update the game, or give another --data",
                          game->save_path, problem.detail);
    const bool is_unreadable =
        problem.code == PROBLEM_MALFORMED || problem.code == PROBLEM_TOO_LARGE;
    if (problem.code != PROBLEM_NOT_FOUND && !is_unreadable)
        TRY(problem);
    *is_new = !game->world;
    if (*is_new)
        game->world = world_new(&host, randombytes_random());
    if (!is_unreadable && !damaged)
        return NO_PROBLEM;
    const char *aside = arena_format(&game->arena, "%s/world.damaged.json", folder);
    for (int number = 2; file_exists(aside); number++)
        aside = arena_format(&game->arena, "%s/world.damaged.%d.json", folder, number);
    TRY(file_copy(game->save_path, aside));
    if (is_unreadable)
        world_notice(game->world, NULL,
                     "This is a new world. The old save is kept as %s, and cannot be read: %s",
                     aside, problem.detail);
    else
        world_notice(game->world, NULL,
                     "The save had %zu damaged entries, which are left out. It is kept as %s",
                     damaged, aside);
    return NO_PROBLEM;
}
