#include "vivarium/game/game.h"

#include "base/embedded.h"
#include "vivarium/world/species.h"

#include <stdio.h>

#define SAVE_INTERVAL (5 * SECOND)
#define FOUNDERS_WAIT (3 * SECOND)

void game_notice(void *context, const struct species *species, const char *text)
{
    struct game *game = context;
    struct notice *notice = &game->notices[game->notice_count++ % NOTICES];
    notice->number = game->notice_count;
    snprintf(notice->species, sizeof notice->species, "%s",
             species ? species->definition.name.shown : "");
    snprintf(notice->text, sizeof notice->text, "%s", text);
    fprintf(stderr, "%s\n", text);
}

static struct problem add_trial(struct world *world, struct definition *definition,
                                struct species **species)
{
    for (struct species *last; (last = species_find_trial(world));)
        species_remove(world, last);
    TRY(species_add(world, definition, species));
    (*species)->listing = LISTING_TRIAL;
    return NO_PROBLEM;
}

/* Says whether the code may be sent to the catalogue. */
static struct problem rehearse(struct world *world, const struct definition *definition,
                               enum origin origin, bool *is_fit)
{
    const struct problem problem = origin == ORIGIN_PROVEN
                                       ? NO_PROBLEM
                                       : rehearsal_run(world->host.worker_program, definition);
    *is_fit = !problem.code;
    if (problem.code != PROBLEM_RULE_FAILED)
        return problem;
    if (origin == ORIGIN_EDITOR)
        return problem_of(
            problem.code,
            "It fails at once, so it is not introduced, and its name is not used up. %s",
            problem.detail);
    world_notice(world, NULL, "%s fails at once, so it is not sent to the catalogue. %s",
                 definition->name.shown, problem.detail);
    return NO_PROBLEM;
}

/* Finds the species with that code, or adds it. */
static struct problem find_or_add(struct world *world, struct definition *definition,
                                  enum origin origin, struct species **species)
{
    struct species *named = species_find(world, definition->name.shown);
    const bool is_same = named && strcmp(named->definition.hash, definition->hash) == 0;
    const bool is_listed = named && named->listing == LISTING_LISTED;
    if (is_listed && !is_same)
        return problem_of(
            PROBLEM_NAME_TAKEN,
            "the name \"%s\" belongs to other code in the catalogue. Give this one a new name",
            definition->name.shown);
    bool is_fit = is_same && (is_listed || named->is_to_upload);
    if (!is_fit)
        TRY(rehearse(world, definition, origin, &is_fit));

    struct species *trial = species_find_trial(world);
    const bool lives_here = is_same && (named->population || named->founders_at);
    if (!lives_here && trial && strcmp(trial->definition.name.key, definition->name.key) == 0)
        species_remove(world, trial);
    if (is_same && !lives_here && !species_has_room(world))
        return problem_of(PROBLEM_RULE_FAILED, "a world has room for %d living species",
                          MAX_LIVING_SPECIES);
    if (named && !is_same)
        species_remove(world, named);
    if (!is_same)
        TRY(species_add(world, definition, &named));
    if (!is_listed) {
        named->is_to_upload = is_fit;
        named->check_at = named->retry_interval = 0;
    }
    *species = named;
    return NO_PROBLEM;
}

static struct problem admit(struct world *world, struct definition *definition, enum origin origin,
                            struct species **species)
{
    if (species_is_barred_code(world, definition->hash))
        return problem_of(PROBLEM_DENIED,
                          "%s kept failing, and is barred from this world until its code changes",
                          definition->name.shown);
    return origin == ORIGIN_TRIAL ? add_trial(world, definition, species)
                                  : find_or_add(world, definition, origin, species);
}

struct problem game_introduce(struct game *game, struct span code, const char *file,
                              enum origin origin, struct introduced *introduced)
{
    struct definition definition;
    struct species *species = NULL;
    struct problem problem =
        definition_read(game->world->host.worker_program, code, file, &definition);
    if (!problem.code)
        problem = admit(game->world, &definition, origin, &species);
    arena_free(&definition.arena);
    if (!species)
        return problem;
    *introduced = (struct introduced){species, !species->population && !species->founders_at};
    if (introduced->gets_founders)
        species->founders_at = game_now(game) + FOUNDERS_WAIT;
    return NO_PROBLEM;
}

struct problem game_introduce_samples(struct game *game)
{
    struct introduced introduced;
    struct problem first = NO_PROBLEM;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!strstr(file->path, "/samples/"))
            continue;
        const struct problem problem =
            game_introduce(game, file->content, NULL, ORIGIN_PROVEN, &introduced);
        first = first.code ? first : problem;
    }
    return first;
}

void game_poll(struct game *game)
{
    if (game->muster)
        network_poll(game);
    EACH_SPECIES (species, game->world) {
        const bool is_unanswered =
            game->muster && species->listing == LISTING_UNCHECKED && !species->retry_interval;
        if (species->founders_at && (!is_unanswered || game_now(game) >= species->founders_at)) {
            if (is_unanswered)
                world_notice(game->world, species,
                             "%s stays in this world until the catalogue answers",
                             species->definition.name.shown);
            species_release_founders(game->world, species);
            game->saved_at = game_now(game) - SAVE_INTERVAL;
        }
    }
    if (game_now(game) - game->saved_at >= SAVE_INTERVAL)
        storage_save(game);
}

void game_tick(struct game *game)
{
    world_tick(game->world);
    for (size_t i = 0; i < MAX_CONTACTS; i++)
        if (game->contacts[i].is_listed) {
            teleporters_roll(game->world, teleports_offer, game);
            break;
        }
}
