/* Registration, reports, contacts, and the server's news. */
#include "base/os/system.h"
#include "vivarium/game/game.h"
#include "vivarium/world/species.h"

#include <stdio.h>

/* Peers meet within a version line. Raise its second number when the rules or a teleport change. */
#define GAME_VERSION "1.0.0"
#define MESSAGES_INTERVAL (10 * MINUTE)

static void set_text(char *text, size_t size, const char *given)
{
    snprintf(text, size, "%s", given);
    sandbox_clean_text(text, strlen(text));
}

struct contact *network_contact(struct game *game, const char *handle)
{
    struct contact *spare = NULL;
    for (struct contact *each = game->contacts; each < game->contacts + MAX_CONTACTS; each++) {
        if (strcmp(each->handle, handle) == 0)
            return each;
        if (!each->is_listed &&
            (!spare ||
             (spare->handle[0] && (!each->handle[0] || each->window_end < spare->window_end))))
            spare = each;
    }
    if (spare) {
        *spare = (struct contact){0};
        set_text(spare->handle, sizeof spare->handle, handle);
    }
    return spare;
}

bool network_is_connected(const struct game *game)
{
    return game->handle[0] && !game->trouble[0];
}

static void on_lease(void *user, const struct muster_lease *lease)
{
    struct game *game = user;
    if (!network_is_connected(game))
        catalogue_retry(game);
    set_text(game->handle, sizeof game->handle, lease->handle);
    game->trouble[0] = '\0';
}

static void on_contacts(void *user, const char *const *handles, size_t count)
{
    struct game *game = user;
    for (size_t i = 0; i < MAX_CONTACTS; i++)
        game->contacts[i].is_listed = false;
    for (size_t i = 0; i < count; i++) {
        struct contact *contact = network_contact(game, handles[i]);
        if (contact)
            contact->is_listed = true;
    }
}

static void on_link(void *user, const struct muster_link *link)
{
    if (link->path)
        ((struct game *)user)->link_trouble[0] = '\0';
}

static void on_error(void *user, const struct muster_error *error)
{
    struct game *game = user;
    char text[sizeof game->trouble];
    set_text(text, sizeof text, error->detail);
    char *kept = strcmp(error->doing, "link") == 0 ? game->link_trouble : game->trouble;
    if (strcmp(error->code, "too_soon") == 0 || strcmp(error->doing, "check") == 0 ||
        strcmp(kept, text) == 0)
        return;
    if (!kept[0])
        world_notice(game->world, NULL, "Cannot %s: %s", error->doing, text);
    memcpy(kept, text, sizeof text);
}

/* The save that follows keeps a restarted game from reporting the same events again. */
static void on_report(void *user, struct muster_report *report)
{
    struct game *game = user;
    EACH_SPECIES (species, game->world) {
        const bool has_events =
            memcmp(species->counters, species->reported, sizeof species->counters) != 0;
        if (species->listing < LISTING_ABSENT || (!species->population && !has_events))
            continue;
        muster_report_species(report, species->definition.name.shown, species->population);
        for (size_t i = 0; i < COUNTERS; i++) {
            muster_report_counter(report, counter_names[i],
                                  species->counters[i] - species->reported[i]);
            species->reported[i] = species->counters[i];
        }
    }
    storage_save(game);
}

static void on_blacklisted(void *user, const char *name)
{
    struct game *game = user;
    struct species *species = species_find(game->world, name);
    if (!species)
        return;
    world_notice(game->world, species, "The server has blacklisted %s, so it is removed",
                 species->definition.name.shown);
    catalogue_forget(game, species->definition.name.shown);
    species_remove(game->world, species);
}

static void on_update(void *user, const struct muster_update *update)
{
    struct game *game = user;
    snprintf(game->update, sizeof game->update,
             "Version %.60s is out%s. Start the game again from its launcher to get it.",
             update->version, update->critical ? ", and this one must no longer be used" : "");
    sandbox_clean_text(game->update, strlen(game->update));
    world_notice(game->world, NULL, "%s", game->update);
}

static void on_messages(void *context, const struct muster_error *error,
                        const struct muster_messages *messages)
{
    struct game *game = context;
    if (error)
        game->messages_at = game_now(game) + MINUTE;
    else
        set_text(game->message, sizeof game->message, messages->message_of_the_day);
}

struct problem network_open(struct game *game, const char *server, const char *channel,
                            bool relay_only)
{
    const bool is_launched = environment_get(&game->arena, "MUSTER_LAUNCH_VERSION") != NULL;
    const struct muster_options options = {server,
                                           is_launched ? NULL : GAME_VERSION,
                                           .channel = channel,
                                           .id = game->id,
                                           .user = game,
                                           .on_lease = on_lease,
                                           .on_report = on_report,
                                           .on_update = on_update,
                                           .on_error = on_error};
    struct muster_link_options links = {sizeof links, relay_only, .on_contacts = on_contacts,
                                        .on_link = on_link};
    teleports_set_callbacks(&links);
    char error[MUSTER_ERROR_SIZE];
    game->server = server;
    game->muster = muster_open_linked(&options, &links, error);
    if (!game->muster)
        return problem_of(PROBLEM_INVALID_FIELD, "%s", error);
    muster_watch_blacklist(game->muster, on_blacklisted);
    return NO_PROBLEM;
}

void network_poll(struct game *game)
{
    muster_poll(game->muster);
    catalogue_check_species(game);
    if (game_now(game) >= game->messages_at) {
        game->messages_at = game_now(game) + MESSAGES_INTERVAL;
        muster_get_messages(game->muster, on_messages, game);
    }
}
