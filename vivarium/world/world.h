/* The world: a map, the species that it knows, and their creatures.
 *
 *     definition.c    reads a creature's file
 *     species.c       adds, bars and removes species
 *     turns.c         gets each creature's wish
 *     actions.c       tests wishes, and carries them out
 *     life.c          energy, growth and death
 *     teleporters.c   moves the teleporters
 *     save.c, body.c  the world, and one creature, as JSON
 *
 * The world has no clock and no network, and all its arithmetic is in whole numbers. Each creature
 * draws from its own random numbers. So one seed gives one history, and a species that touches no
 * other changes no other's. One thread uses a world. */
#pragma once

#include "base/random.h"
#include "sandbox/plain.h"
#include "vivarium/worker/protocol.h"
#include "vivarium/world/definition.h"

enum {
    MAX_LIVING_SPECIES = 24,
    MAX_POPULATION = 400, /* of one species */
    TELEPORTERS = 3,
    MAX_BARRED = 256,
    LOG_LINES = 12,
    HISTORY_POINTS = 120,
    HISTORY_INTERVAL = 25, /* ticks */
};

enum counter {
    COUNTER_BIRTHS,
    COUNTER_STARVED,
    COUNTER_KILLED,
    COUNTER_SICK,
    COUNTER_OLD_AGE,
    COUNTER_ERRORS, /* this and the next two are in the order of enum failure_kind */
    COUNTER_TIMEOUTS,
    COUNTER_VIOLATIONS,
    COUNTER_TELEPORTED_IN,
    COUNTER_TELEPORTED_OUT,
    COUNTERS,
};

extern const char *const counter_names[COUNTERS];

/* What the catalogue says about a species' name. Only a listed species travels. */
enum listing {
    LISTING_TRIAL,     /* it stays in this world and out of reports, and does not hold its name */
    LISTING_UNCHECKED, /* the catalogue has not answered, so it is not reported either */
    LISTING_ABSENT,    /* the name is free */
    LISTING_LISTED,
    LISTINGS,
};

extern const char *const listing_names[LISTINGS];

/* turns.c's part of a species. */
struct species_worker {
    struct sandbox *sandbox; /* or NULL */
    uint32_t generation;     /* rises with each start */
    uint32_t names_version;  /* that it has */
    struct buffer gone;      /* the ids that it may forget */
    uint32_t next_id;        /* the first in the next tick, for creatures that take turns */
    uint16_t waiting[MAX_POPULATION]; /* the creatures that it was asked about, by index */
    size_t waiting_count;
    int64_t cpu_debt; /* microseconds */
    int strikes;
};

struct species {
    uint8_t number;
    uint32_t serial; /* is never used again */
    struct definition definition;
    struct abilities abilities;
    int population;
    int64_t counters[COUNTERS];
    int64_t reported[COUNTERS];
    uint16_t history[HISTORY_POINTS]; /* the newest last */
    char last_failure[640];
    bool is_barred;
    bool takes_turns;
    struct species_worker worker;

    enum listing listing;
    bool is_to_upload;      /* it was introduced here */
    int64_t founders_at;    /* on the steady clock: when they are released at the latest, or 0 */
    int64_t check_at;       /* when the catalogue is asked about it, or INT64_MAX */
    int64_t retry_interval; /* doubles with each check that has not listed it, from 0 */
    bool was_uploaded;      /* this and the next are answers to the uploads of the present check */
    bool was_name_taken;
    int travellers; /* teleports that are under way */
    bool has_travelled;
};

struct creature_log {
    uint32_t count;
    struct {
        uint32_t tick;
        char text[MAX_LOG_LINE_BYTES + 1];
    } lines[LOG_LINES]; /* a ring */
};

/* What travels with a creature, apart from its memory. */
struct body {
    int energy; /* of a carcass, the meat that is left */
    int health;
    int growth;
    int age;  /* of a carcass, since its death */
    int rest; /* ticks until it may reproduce */
    int generation;
    int heading; /* in which it wanders, from 0 to HEADINGS - 1 */
    uint32_t seed;
};

enum {
    HEADINGS = 16,
};

struct creature {
    uint32_t id;
    struct species *species;
    int x;
    int y;
    struct body body;
    bool is_carcass;
    bool is_gone; /* it is removed at the next world_sweep() */

    struct buffer memory;     /* plain data, or empty for an empty table */
    uint32_t known_to;        /* the generation of the worker that has the memory */
    struct creature_log *log; /* or NULL */

    /* Of the present or the last tick. */
    struct random random;
    struct wish wish;
    struct buffer young_memory;
    enum wish_action done;
    enum wish_refusal refusal;
    uint32_t attacker;
    bool is_sick;

    bool is_offered;     /* to a contact */
    int64_t stays_until; /* the tick before which no teleporter takes it */
};

struct teleporter {
    int x;
    int y;
    uint32_t target; /* the creature towards which it rolls */
    int rest;
    int64_t used_at; /* a tick */
};

struct world_host {
    const char *worker_program;
    void *context;
    /* Something that the player should read. `species` may be NULL. */
    void (*notice)(void *context, const struct species *species, const char *text);
    void (*log)(void *context, const struct creature *creature, const char *line); /* optional */
};

struct world {
    struct world_host host;
    uint32_t seed;
    int64_t tick;
    uint8_t terrain[WORLD_ROWS][WORLD_COLUMNS];

    struct species *species[MAX_SPECIES];      /* by number, with gaps */
    uint32_t species_serial;                   /* also tells workers that the names have changed */
    char barred[MAX_BARRED][MUSTER_HASH_SIZE]; /* a ring */
    size_t barred_count;

    struct creature creatures[MAX_CREATURES]; /* by id */
    size_t count;
    uint32_t last_id;
    struct teleporter teleporters[TELEPORTERS];

    /* Living creatures by block, as world_count_neighbours() left them. */
    uint16_t neighbours[MAX_SPECIES][BLOCKS];
    uint16_t of_kind[KINDS][BLOCKS];
    bool has_plant[WORLD_ROWS][WORLD_COLUMNS];
};

#define EACH_CREATURE(each, world) \
    for (struct creature *each = (world)->creatures; each < (world)->creatures + (world)->count; \
         each++)

#define EACH_SPECIES(each, world) \
    for (struct species *each = world_next_species((world), 0); each; \
         each = world_next_species((world), each->number + 1U))

struct world *world_new(const struct world_host *host, uint32_t seed);
void world_free(struct world *world);
void world_tick(struct world *world);

PRINTF_LIKE(3)
void world_notice(const struct world *world, const struct species *species, const char *format,
                  ...);

/* Returns the first species with that number or a higher one, or NULL. */
struct species *world_next_species(const struct world *world, size_t number);
/* Returns NULL if it is gone. */
struct creature *world_find(struct world *world, uint32_t id);

static inline enum terrain world_terrain(const struct world *world, int x, int y)
{
    return world->terrain[y / CELL][x / CELL];
}

static inline enum kind creature_kind(const struct creature *creature)
{
    return creature->is_carcass ? KIND_CARCASS : creature->species->definition.kind;
}

static inline bool creature_is_alive(const struct creature *creature)
{
    return !creature->is_carcass && !creature->is_gone;
}

static inline struct span creature_memory(const struct creature *creature)
{
    static const char empty[] = {PLAIN_TABLE, PLAIN_END};
    return creature->memory.length ? (struct span){creature->memory.data, creature->memory.length}
                                   : (struct span){empty, sizeof empty};
}

/* Adds a living creature with an empty memory. Returns NULL if the world or the species is full.
 * Other creatures stay where they are in the array. */
struct creature *world_add(struct world *world, struct species *species, int x, int y,
                           const struct body *body);
/* Ends a creature's life, and counts that unless `cause` is COUNTERS. */
void world_end_life(struct creature *creature, enum counter cause, bool leaves_carcass);
/* Removes those that are gone, which moves the others. */
void world_sweep(struct world *world);

/* Finds land within `radius`, and for a plant a free cell. Returns false if many tries fail. */
bool world_find_place(const struct world *world, enum kind kind, int radius, struct random *random,
                      int *x, int *y);

void world_count_neighbours(struct world *world);

/* terrain.c */
void terrain_generate(struct world *world);

/* life.c */
bool life_can_reproduce(const struct world *world, const struct creature *creature);
bool life_is_crowded(const struct world *world, const struct species *species, int x, int y);
int life_food(const struct creature *creature);
int life_visibility(const struct world *world, const struct creature *creature);
void life_tick(struct world *world);

/* turns.c and actions.c */
void turns_take(struct world *world);
void actions_carry_out(struct world *world);

/* teleporters.c. `touch` returns whether it has offered the creature to a contact. */
void teleporters_place(struct world *world);
void teleporters_roll(struct world *world, bool (*touch)(void *context, struct creature *creature),
                      void *context);
