/* A name belongs to the code that the catalogue has for it. Each species is checked when it is
 * introduced, at each start, and before it is accepted from a contact.
 *
 * A download proves nothing against a species: a wrong address or a proxy may answer it with a 404,
 * or with a page of its own. So a species is removed only on an answer that no other program gives:
 * "name_taken" to its upload, or the blacklist in the reply to a report (network.c). After any
 * other answer it stays, and is checked again later. */
#include "vivarium/game/game.h"
#include "vivarium/world/species.h"

#include <stdio.h>

#define ANSWER_LIFETIME MINUTE
#define SHORT_LIFETIME (3 * SECOND)
#define RETRY_INTERVAL (20 * SECOND)
#define LONGEST_RETRY_INTERVAL (10 * MINUTE)
#define QUESTION_INTERVAL (2 * SECOND)

#define OTHER_CODE "its name belongs to other code in the catalogue. Give it a new name"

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
    species->is_to_upload = species->was_uploaded = species->was_name_taken = false;
    species->retry_interval = 0;
    species->check_at = INT64_MAX;
}

static void check_later(struct game *game, struct species *species, int64_t least_wait)
{
    species->retry_interval =
        MIN(MAX(2 * species->retry_interval, RETRY_INTERVAL), LONGEST_RETRY_INTERVAL);
    species->check_at = game_now(game) + MAX(least_wait, species->retry_interval);
    species->was_uploaded = species->was_name_taken = false;
}

/* The species lives here meanwhile. Only one whose name is known to be free is reported. */
static void postpone(struct game *game, struct species *species, bool is_free, const char *reason,
                     int64_t least_wait)
{
    const bool is_news =
        !species->retry_interval || (is_free && species->listing != LISTING_ABSENT);
    if (species->is_to_upload && !species->is_barred && is_news)
        world_notice(game->world, species,
                     "%s stays in this world until the catalogue takes it: %s",
                     species->definition.name.shown, reason);
    if (is_free)
        species->listing = LISTING_ABSENT;
    check_later(game, species, least_wait);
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
    if (!error && species->was_uploaded) {
        postpone(game, species, false, "the server takes the code, but does not give it back", 0);
    } else if (!error) {
        /* Only a download of the same code lists it, since any web server may say 200. */
        species->was_uploaded = true;
    } else if (strcmp(error->code, "name_taken") != 0) {
        postpone(game, species, !game->upload.has_other_code && network_is_connected(game),
                 error->detail, (int64_t)(error->retry_in * SECOND));
    } else if (!species->was_name_taken) {
        /* Another world may just have sent the same code, so it is downloaded once more. */
        species->was_name_taken = true;
    } else {
        refuse(game, species, game->upload.has_other_code ? OTHER_CODE : error->detail);
    }
}

static void upload(struct game *game, const struct species *species, bool has_other_code)
{
    static const char *const kinds[KINDS] = {"Plant", "Herbivore", "Carnivore"};
    const struct definition *definition = &species->definition;
    const struct muster_new_species entry = {
        sizeof entry, definition->name.shown, kinds[definition->kind], definition->author,
        NULL,         definition->code.data,  definition->code.length};
    if (!game->upload.serial &&
        muster_introduce_species(game->muster, &entry, take_upload, game) == MUSTER_OK)
        game->upload = (struct upload){species->serial, has_other_code};
}

static void check(struct game *game, struct species *species)
{
    const struct catalogue_answer *answer =
        catalogue_ask(game, species->definition.name.shown, false);
    const bool is_taken = answer->state == NAME_TAKEN;
    const bool is_free = answer->state == NAME_FREE;
    if (is_taken && strcmp(answer->hash, species->definition.hash) == 0)
        set_listed(game, species);
    else if (is_taken && species->is_barred) /* it has no creatures to lose */
        refuse(game, species, OTHER_CODE);
    else if (is_taken || (is_free && species->is_to_upload && !species->is_barred))
        upload(game, species, is_taken);
    else if (answer->state != NAME_ASKING)
        postpone(game, species, is_free && network_is_connected(game), "the server does not answer",
                 0);
}

void catalogue_retry(struct game *game)
{
    EACH_SPECIES (species, game->world)
        if (species->retry_interval) {
            catalogue_forget(game, species->definition.name.shown);
            species->check_at = 0;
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
