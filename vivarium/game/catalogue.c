/* A name belongs to the code that the catalogue has for it. Each species is checked when it is
 * introduced, at each start, and before it is accepted from a contact. */
#include "vivarium/game/game.h"
#include "vivarium/world/species.h"

#include <stdio.h>

#define ANSWER_LIFETIME MINUTE
#define SHORT_LIFETIME (3 * SECOND)
#define RETRY_INTERVAL (20 * SECOND)
#define QUESTION_INTERVAL (2 * SECOND)

enum {
    QUESTIONS_AT_ONCE = 12,
};

static void take_code(void *context, const struct muster_error *error, const void *code,
                      size_t length)
{
    struct catalogue_answer *answer = context;
    answer->state = !error                                  ? NAME_TAKEN
                    : strcmp(error->code, "not_found") == 0 ? NAME_FREE
                                                            : NAME_UNKNOWN;
    answer->expires_at = game_now(answer->game) + (error ? SHORT_LIFETIME : ANSWER_LIFETIME);
    if (!error)
        muster_hash(code, length, answer->hash);
}

const struct catalogue_answer *catalogue_ask(struct game *game, const char *name,
                                             bool is_for_stranger)
{
    static const struct catalogue_answer not_asked = {.state = NAME_ASKING};
    struct catalogue_answer *spare = NULL;
    for (struct catalogue_answer *each = game->answers; each < game->answers + CATALOGUE_ANSWERS;
         each++) {
        const bool is_current = each->state == NAME_ASKING || game_now(game) < each->expires_at;
        if (is_current && strcmp(each->name, name) == 0)
            return each;
        if (each->state != NAME_ASKING && (!spare || each->expires_at < spare->expires_at))
            spare = each;
    }
    /* A contact must not use up what the server lets this address ask. */
    if (!spare ||
        (is_for_stranger && !game_take_allowance(game, &game->questions_paid_at, QUESTION_INTERVAL,
                                                 QUESTIONS_AT_ONCE)) ||
        muster_get_code(game->muster, name, take_code, spare) != MUSTER_OK)
        return &not_asked;
    *spare = (struct catalogue_answer){game, .state = NAME_ASKING};
    snprintf(spare->name, sizeof spare->name, "%s", name);
    return spare;
}

void catalogue_forget(struct game *game, const char *name)
{
    for (size_t i = 0; i < CATALOGUE_ANSWERS; i++)
        if (strcmp(game->answers[i].name, name) == 0)
            game->answers[i].expires_at = 0;
}

void catalogue_distrust(struct game *game, const char *name)
{
    for (struct catalogue_answer *each = game->answers; each < game->answers + CATALOGUE_ANSWERS;
         each++)
        if (each->state == NAME_TAKEN && strcmp(each->name, name) == 0) {
            each->state = NAME_UNKNOWN;
            each->expires_at = game_now(game) + 10 * ANSWER_LIFETIME;
        }
}

static void set_listed(struct game *game, struct species *species)
{
    if (species->is_to_upload)
        world_notice(game->world, species, "%s is in the catalogue, and can travel",
                     species->definition.name.shown);
    species->listing = LISTING_LISTED;
    species->is_to_upload = false;
    species->check_at = INT64_MAX;
}

static void refuse(struct game *game, struct species *species, const char *reason)
{
    world_notice(game->world, species, "%s cannot live here: %s", species->definition.name.shown,
                 reason);
    species_remove(game->world, species);
}

static void take_upload(void *context, const struct muster_error *error)
{
    struct game *game = context;
    struct species *species = species_find_serial(game->world, game->upload.serial);
    game->upload.serial = 0;
    if (!species)
        return;
    catalogue_forget(game, species->definition.name.shown);
    if (!error) {
        set_listed(game, species);
    } else if (strcmp(error->code, "name_taken") == 0 &&
               game->upload.taken_serial != species->serial) {
        /* Another world may just have sent the same code. */
        game->upload.taken_serial = species->serial;
    } else if (strcmp(error->code, "unavailable") == 0 ||
               strcmp(error->code, "rate_limited") == 0 || strcmp(error->code, "too_soon") == 0) {
        if (species->listing != LISTING_ABSENT)
            world_notice(game->world, species,
                         "%s stays in this world until the catalogue takes it: %s",
                         species->definition.name.shown, error->detail);
        species->listing = LISTING_ABSENT;
        species->check_at =
            game_now(game) + MAX((int64_t)(error->retry_in * SECOND), RETRY_INTERVAL);
    } else {
        refuse(game, species, error->detail);
    }
}

static void upload(struct game *game, const struct species *species)
{
    static const char *const kinds[KINDS] = {"Plant", "Herbivore", "Carnivore"};
    const struct definition *definition = &species->definition;
    const struct muster_new_species entry = {
        sizeof entry, definition->name.shown, kinds[definition->kind], definition->author,
        NULL,         definition->code.data,  definition->code.length};
    if (!game->upload.serial &&
        muster_introduce_species(game->muster, &entry, take_upload, game) == MUSTER_OK)
        game->upload.serial = species->serial;
}

static void check(struct game *game, struct species *species)
{
    const struct catalogue_answer *answer =
        catalogue_ask(game, species->definition.name.shown, false);
    if (answer->state == NAME_TAKEN && strcmp(answer->hash, species->definition.hash) == 0) {
        set_listed(game, species);
    } else if (answer->state == NAME_TAKEN) {
        refuse(game, species,
               "its name belongs to other code in the catalogue. Give it a new name");
    } else if (answer->state == NAME_FREE && species->is_to_upload && !species->is_barred) {
        upload(game, species);
    } else if (answer->state == NAME_FREE) {
        species->listing = LISTING_ABSENT;
        species->check_at = INT64_MAX;
    } else if (answer->state == NAME_UNKNOWN) {
        species->check_at = game_now(game) + RETRY_INTERVAL;
    }
}

void catalogue_check_species(struct game *game)
{
    for (size_t i = 0; i < MAX_SPECIES; i++) {
        struct species *species = game->world->species[i];
        if (species && species->listing != LISTING_TRIAL &&
            species->serial != game->upload.serial && game_now(game) >= species->check_at)
            check(game, species);
    }
}
