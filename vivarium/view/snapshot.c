/* The game as the page reads it. page/types.js describes the same shapes. */
#include "vivarium/view/api.h"
#include "vivarium/world/save.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const kind_names[] = {KIND_NAMES};

json_t *snapshot_of_map(const struct world *world)
{
    char cells[WORLD_ROWS * WORLD_COLUMNS + 1] = "";
    for (size_t i = 0; i < WORLD_ROWS * WORLD_COLUMNS; i++)
        cells[i] = (char)('0' + world->terrain[i / WORLD_COLUMNS][i % WORLD_COLUMNS]);
    return json_pack("{si si s[ssss] ss}", "columns", WORLD_COLUMNS, "rows", WORLD_ROWS, "terrains",
                     TERRAIN_NAMES, "cells", cells);
}

static json_t *describe_species(const struct species *species)
{
    const struct definition *definition = &species->definition;
    json_t *traits = json_object();
    json_t *history = json_array();
    for (size_t i = 0; i < TRAITS; i++)
        json_object_set_new(traits, trait_names[i], json_integer(definition->traits[i]));
    for (size_t i = 0; i < HISTORY_POINTS; i++)
        json_array_append_new(history, json_integer(species->history[i]));
    return json_pack("{si ss ss ss ss so si si so so ss sb sb ss}", "number", species->number,
                     "name", definition->name.shown, "kind", kind_names[definition->kind], "author",
                     definition->author, "color", definition->color, "traits", traits, "sight",
                     species->abilities.sight, "population", species->population, "counters",
                     save_write_counters(species->counters), "history", history, "listing",
                     listing_names[species->listing], "barred", species->is_barred, "takes_turns",
                     species->takes_turns, "last_failure", species->last_failure);
}

static json_t *describe_creature(const struct creature *creature)
{
    static const char *const refusals[] = {EACH_REFUSAL(REFUSAL_TEXT)};
    json_t *lines = json_array();
    const struct creature_log *log = creature->log;
    for (uint32_t i = log ? log->count - MIN(log->count, LOG_LINES) : 0; log && i < log->count; i++)
        json_array_append_new(lines, json_pack("[I s]", (json_int_t)log->lines[i % LOG_LINES].tick,
                                               log->lines[i % LOG_LINES].text));
    struct buffer memory = {0};
    plain_format(&memory, creature_memory(creature));
    const struct body *body = &creature->body;
    const struct abilities *abilities = &creature->species->abilities;
    json_t *described =
        json_pack("{sI si sb si si si si si si si ss? ss so}", "id", (json_int_t)creature->id,
                  "species", creature->species->number, "dead", creature->is_carcass, "energy",
                  body->energy, "max_energy", abilities->max_energy, "health", body->health,
                  "max_health", abilities->max_health, "growth", body->growth * 100 / GROWN, "age",
                  body->age, "generation", body->generation, "refused", refusals[creature->refusal],
                  "memory", buffer_text(&memory), "log", lines);
    buffer_free(&memory);
    return described;
}

static json_t *describe_network(const struct game *game)
{
    static const char *const paths[] = {"none", "relayed", "direct"};
    json_t *contacts = json_array();
    for (const struct contact *each = game->contacts; each < game->contacts + MAX_CONTACTS;
         each++) {
        double round_trip = 0;
        const enum muster_path path = each->handle[0]
                                          ? muster_path_to(game->muster, each->handle, &round_trip)
                                          : MUSTER_NO_PATH;
        if (each->is_listed || path)
            json_array_append_new(contacts,
                                  json_pack("{ss ss si sI sI}", "handle", each->handle, "path",
                                            paths[path], "round_trip", (int)(round_trip * 1000),
                                            "sent", (json_int_t)each->sent, "received",
                                            (json_int_t)each->received));
    }
    return json_pack("{ss ss ss ss ss so}", "server", game->server, "handle", game->handle,
                     "trouble", game->trouble[0] ? game->trouble : game->link_trouble, "message",
                     game->message, "update", game->update, "contacts", contacts);
}

static json_t *describe_game(struct game *game, uint32_t chosen)
{
    struct world *world = game->world;
    json_t *species = json_array();
    json_t *teleporters = json_array();
    json_t *notices = json_array();
    EACH_SPECIES (each, world)
        json_array_append_new(species, describe_species(each));
    for (const struct teleporter *each = world->teleporters;
         each < world->teleporters + TELEPORTERS; each++)
        json_array_append_new(teleporters,
                              json_pack("[iiI]", each->x, each->y, (json_int_t)each->used_at));
    for (int64_t i = MAX(game->notice_count - NOTICES, 0); i < game->notice_count; i++) {
        const struct notice *each = &game->notices[i % NOTICES];
        json_array_append_new(notices, json_pack("{sI ss ss}", "number", (json_int_t)each->number,
                                                 "species", each->species, "text", each->text));
    }
    const struct creature *creature = world_find(world, chosen);
    return json_pack("{sI sI si so so so so? so?}", "seed", (json_int_t)world->seed, "tick",
                     (json_int_t)world->tick, "speed", game->speed, "species", species,
                     "teleporters", teleporters, "notices", notices, "chosen",
                     creature ? describe_creature(creature) : NULL, "network",
                     game->muster ? describe_network(game) : NULL);
}

/* The creatures are most of it, so they are written without a tree. */
void snapshot_write(struct buffer *out, struct game *game, uint32_t chosen)
{
    static const char *const doings[ACTIONS] = {"", "eat", "attack", "defend", "reproduce"};
    buffer_add_text(out, "{\"creatures\":[");
    EACH_CREATURE (creature, game->world) {
        const char *doing = creature->is_carcass ? "dead"
                            : creature->done     ? doings[creature->done]
                            : creature->is_sick  ? "sick"
                                                 : "";
        buffer_format(
            out, "%s[%" PRIu32 ",%d,%d,%d,%d,%d,\"%s\",%d]",
            creature == game->world->creatures ? "" : ",", creature->id, creature->species->number,
            creature->x, creature->y, creature->body.growth * 100 / GROWN,
            MIN(creature->body.energy * 100 / creature->species->abilities.max_energy, 100), doing,
            creature->attacker != 0);
    }
    json_t *rest = describe_game(game, chosen);
    char *text = json_dumps(rest, JSON_COMPACT);
    buffer_format(out, "],%s", text + 1);
    free(text);
    json_decref(rest);
}
