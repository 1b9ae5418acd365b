/* The game's side of a teleport (muster.h). The world is saved before a creature's state leaves,
 * and before its arrival is confirmed, so that no creature exists twice after a kill. */
#include "vivarium/game/game.h"
#include "vivarium/world/body.h"
#include "vivarium/world/species.h"

#include <stdlib.h>

#define OFFER_WINDOW (5 * SECOND)
#define ARRIVAL_INTERVAL 200 /* milliseconds. Each arrival costs a save */

enum {
    OFFERS_PER_WINDOW = 10, /* of one contact */
    ARRIVALS_AT_ONCE = 10,
    MAX_STATE_BYTES = 2 * MAX_MEMORY_BYTES,
    CUT_OFF_SECONDS = 600,
    SETTLING_TICKS = 100,
};

/* A tag names the creature and its species, either of which may be gone by the outcome. */
static uint64_t tag_of(const struct creature *creature)
{
    return (uint64_t)creature->species->serial << 32 | creature->id;
}

bool teleports_offer(void *context, struct creature *creature)
{
    struct game *game = context;
    const struct definition *definition = &creature->species->definition;
    const struct muster_creature offer = {sizeof offer,
                                          NULL,
                                          definition->name.shown,
                                          definition->code.data,
                                          definition->code.length,
                                          tag_of(creature)};
    creature->is_offered = !game->cannot_save && muster_teleport(game->muster, &offer) == MUSTER_OK;
    creature->species->travellers += creature->is_offered;
    return creature->is_offered;
}

static bool on_departure(void *user, struct muster_departure *departure)
{
    struct game *game = user;
    struct creature *creature = world_find(game->world, (uint32_t)departure->tag);
    if (!creature || !creature_is_alive(creature))
        return false;
    creature->is_gone = true;
    creature->species->counters[COUNTER_TELEPORTED_OUT]++;
    creature->is_gone = storage_save(game);
    creature->species->counters[COUNTER_TELEPORTED_OUT]--;
    if (!creature->is_gone)
        return false;

    json_t *state = body_write(creature);
    free(game->departing);
    departure->state = game->departing = json_dumps(state, JSON_COMPACT);
    departure->state_length = strlen(game->departing);
    json_decref(state);
    world_end_life(creature, COUNTER_TELEPORTED_OUT, false);
    world_sweep(game->world);
    return true;
}

/* Puts a creature beside a teleporter. Returns NULL, or the name of the field that is impossible,
 * or "" if this world cannot take it, which is no fault of the sender's. */
static const char *land(struct game *game, struct species *species, struct span state)
{
    struct world *world = game->world;
    json_t *object = state.length <= MAX_STATE_BYTES
                         ? json_loadb(state.data, state.length, JSON_REJECT_DUPLICATES, NULL)
                         : NULL;
    struct arena arena = {0};
    struct body body = {0};
    struct span memory = {0};
    const char *invalid =
        object ? body_read(object, &species->abilities, &arena, &body, &memory) : "state";
    json_decref(object);

    struct random random = {(uint64_t)world->tick << 32 | world->last_id};
    struct teleporter *teleporter = &world->teleporters[random_below(&random, TELEPORTERS)];
    int x = teleporter->x;
    int y = teleporter->y;
    const enum kind kind = species->definition.kind;
    const bool has_place = world_find_place(world, kind, CELL, &random, &x, &y) ||
                           world_find_place(world, kind, 2 * BLOCK, &random, &x, &y);
    struct creature *creature = !invalid && has_place && !species->is_barred
                                    ? world_add(world, species, x, y, &body)
                                    : NULL;
    if (creature) {
        buffer_add(&creature->memory, memory.data, memory.length);
        creature->stays_until = world->tick + SETTLING_TICKS;
        teleporter->used_at = world->tick;
        species->counters[COUNTER_TELEPORTED_IN]++;
    }
    arena_free(&arena);
    return invalid ? invalid : creature ? NULL : "";
}

static void on_outcome(void *user, const struct muster_outcome *outcome)
{
    struct game *game = user;
    struct creature *creature = world_find(game->world, (uint32_t)outcome->tag);
    struct species *species = species_find_serial(game->world, (uint32_t)(outcome->tag >> 32));
    if (creature)
        creature->is_offered = false;
    if (!species)
        return;
    species->travellers--;
    if (outcome->state &&
        !land(game, species, span_of_bytes(outcome->state, outcome->state_length)))
        storage_save(game);
    struct contact *contact =
        outcome->delivery == MUSTER_DELIVERED ? network_contact(game, outcome->to) : NULL;
    if (contact) {
        contact->sent++;
        species->has_travelled = true;
    }
}

static bool is_same(const struct species *species, const struct muster_arrival *arrival)
{
    return species && strcmp(species->definition.hash, arrival->code_hash) == 0;
}

static bool has_room_for(const struct game *game, const struct species *species)
{
    return game->world->count < MAX_CREATURES &&
           (species && species->population ? species->population < MAX_POPULATION
                                           : species_has_room(game->world));
}

static bool take_offer_allowance(struct game *game, const char *handle)
{
    struct contact *contact = network_contact(game, handle);
    if (contact && game_now(game) >= contact->window_end) {
        contact->window_end = game_now(game) + OFFER_WINDOW;
        contact->offers = 0;
    }
    return contact && ++contact->offers <= OFFERS_PER_WINDOW &&
           game_take_allowance(game, &game->arrivals_paid_at, ARRIVAL_INTERVAL, ARRIVALS_AT_ONCE);
}

static enum muster_answer on_offer(void *user, const struct muster_arrival *arrival)
{
    struct game *game = user;
    struct species *species = species_find(game->world, arrival->name);
    if (game->cannot_save || arrival->code_length > MAX_CODE_BYTES ||
        !has_room_for(game, species) || species_is_barred_code(game->world, arrival->code_hash))
        return MUSTER_REFUSE;
    if (!is_same(species, arrival) || species->listing != LISTING_LISTED) {
        const struct catalogue_answer *answer = catalogue_ask(game, arrival->name, true);
        if (answer->state == NAME_ASKING)
            return MUSTER_ASK_AGAIN;
        if (answer->state != NAME_TAKEN || strcmp(answer->hash, arrival->code_hash) != 0)
            return MUSTER_REFUSE;
    }
    /* A species that has lost its name is removed by this check, so a later offer can pass. */
    if (species && (!is_same(species, arrival) || species->listing != LISTING_LISTED))
        species->check_at = 0;
    if ((species && !is_same(species, arrival)) || !take_offer_allowance(game, arrival->from))
        return MUSTER_REFUSE;
    return species ? MUSTER_HAVE_CODE : MUSTER_NEED_CODE;
}

static void cut_off(struct game *game, const struct muster_arrival *arrival, const char *what)
{
    world_notice(game->world, NULL, "The contact %s is cut off: its %s came with an impossible %s",
                 arrival->from, arrival->name, what);
    muster_disconnect(game->muster, arrival->from, CUT_OFF_SECONDS);
}

static bool on_code(void *user, const struct muster_arrival *arrival)
{
    struct game *game = user;
    struct world *world = game->world;
    struct species *species = species_find(game->world, arrival->name);
    if (species || species_is_barred_code(world, arrival->code_hash))
        return is_same(species, arrival);
    struct definition definition;
    const struct problem problem =
        definition_read(world->host.worker_program,
                        span_of_bytes(arrival->code, arrival->code_length), NULL, &definition);
    struct name offered;
    const bool is_valid = !problem.code &&
                          !name_parse(&definition.arena, span_of(arrival->name), &offered) &&
                          strcmp(definition.name.key, offered.key) == 0;
    if (is_valid && !species_add(world, &definition, &species).code) {
        species->listing = LISTING_LISTED;
        species->check_at = INT64_MAX;
        world_notice(world, species, "%s, by %s, is arriving from another world",
                     species->definition.name.shown, species->definition.author);
    }
    arena_free(&definition.arena);
    /* Only the name is refused, since the code may be honest under its own. */
    if (!is_valid && problem.code != PROBLEM_UNAVAILABLE) {
        catalogue_distrust(game, arrival->name);
        cut_off(game, arrival, "code");
    }
    return species != NULL;
}

static bool on_arrival(void *user, const struct muster_arrival *arrival)
{
    struct game *game = user;
    struct world *world = game->world;
    struct species *species = species_find(game->world, arrival->name);
    if (!is_same(species, arrival) || !has_room_for(game, species))
        return false;
    const char *refusal = land(game, species, span_of_bytes(arrival->state, arrival->state_length));
    if (refusal && refusal[0])
        cut_off(game, arrival, refusal);
    if (refusal)
        return false;
    if (!storage_save(game)) {
        species->counters[COUNTER_TELEPORTED_IN]--;
        world_end_life(&world->creatures[world->count - 1], COUNTERS, false);
        world_sweep(world);
        return false;
    }
    struct contact *contact = network_contact(game, arrival->from);
    if (contact)
        contact->received++;
    return true;
}

void teleports_set_callbacks(struct muster_link_options *options)
{
    options->on_offer = on_offer;
    options->on_code = on_code;
    options->on_arrival = on_arrival;
    options->on_departure = on_departure;
    options->on_outcome = on_outcome;
}
