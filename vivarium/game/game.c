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

/* Finds the species with that code, or adds it. */
static struct problem find_or_add(struct world *world, struct definition *definition,
                                  struct species **species)
{
    const char *name = definition->name.shown;
    *species = species_find(world, definition->name.key);
    if (species_is_barred_code(world, definition->hash))
        return problem_of(PROBLEM_DENIED,
                          "%s kept failing, and is barred from this world until its code changes",
                          name);
    if (*species && strcmp((*species)->definition.hash, definition->hash) == 0)
        return (*species)->population || species_has_room(world)
                   ? NO_PROBLEM
                   : problem_of(PROBLEM_RULE_FAILED, "a world has room for %d living species",
                                MAX_LIVING_SPECIES);
    if (*species && (*species)->listing == LISTING_LISTED)
        return problem_of(
            PROBLEM_NAME_TAKEN,
            "the name \"%s\" belongs to other code in the catalogue. Give this one a new name",
            name);
    if (*species)
        species_remove(world, *species);
    return species_add(world, definition, species);
}

struct problem game_introduce(struct game *game, struct span code, const char *file, bool is_trial,
                              bool adds_more, struct species **introduced)
{
    struct world *world = game->world;
    struct definition definition;
    struct problem problem = definition_read(world->host.worker_program, code, file, &definition);
    if (!problem.code)
        problem = find_or_add(world, &definition, introduced);
    arena_free(&definition.arena);
    TRY(problem);
    struct species *species = *introduced;
    if (!is_trial && species->listing != LISTING_LISTED) {
        species->listing = MAX(species->listing, LISTING_UNCHECKED);
        species->is_to_upload = true;
        species->check_at = 0;
    }
    if (adds_more || !species->population)
        species->founders_at = game_now(game) + FOUNDERS_WAIT;
    return NO_PROBLEM;
}

struct problem game_introduce_samples(struct game *game)
{
    struct species *species;
    struct problem first = NO_PROBLEM;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!strstr(file->path, "/samples/"))
            continue;
        const struct problem problem =
            game_introduce(game, file->content, NULL, false, false, &species);
        first = first.code ? first : problem;
    }
    return first;
}

void game_poll(struct game *game)
{
    if (game->muster)
        network_poll(game);
    EACH_SPECIES (species, game->world) {
        const bool is_waiting = game->muster && species->listing == LISTING_UNCHECKED &&
                                game_now(game) < species->founders_at;
        if (species->founders_at && !is_waiting) {
            if (game->muster && species->listing == LISTING_UNCHECKED && !species->retry_interval)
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
