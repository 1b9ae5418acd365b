#include "vivarium/world/save.h"

#include "vivarium/world/body.h"
#include "vivarium/world/species.h"

#define FORMAT 1
#define MAX_COUNT (INT64_C(1) << 48)

json_t *save_write_counters(const int64_t counters[static COUNTERS])
{
    json_t *object = json_object();
    for (size_t i = 0; i < COUNTERS; i++)
        json_object_set_new(object, counter_names[i], json_integer(counters[i]));
    return object;
}

static json_t *write_species(const struct species *species)
{
    return json_pack("{si ss so ss sb sb sb so so}", "number", species->number, "name",
                     species->definition.name.shown, "code",
                     body_write_bytes(species->definition.code), "listing",
                     listing_names[species->listing], "to_upload", species->is_to_upload,
                     "awaits_founders", species->founders_at != 0, "has_travelled",
                     species->has_travelled, "counters", save_write_counters(species->counters),
                     "reported", save_write_counters(species->reported));
}

static json_t *write_creature(const struct creature *creature)
{
    const struct body *body = &creature->body;
    return json_pack("{sI si si si so}", "id", (json_int_t)creature->id, "species",
                     creature->species->number, "x", creature->x, "y", creature->y,
                     creature->is_carcass ? "carcass" : "body",
                     creature->is_carcass ? json_pack("{si si si}", "meat", body->energy, "age",
                                                      body->age, "growth", body->growth)
                                          : body_write(creature));
}

json_t *save_write(struct world *world)
{
    json_t *barred = json_array();
    json_t *species = json_array();
    json_t *creatures = json_array();
    for (size_t i = world->barred_count - MIN(world->barred_count, MAX_BARRED);
         i < world->barred_count; i++)
        json_array_append_new(barred, json_string(world->barred[i % MAX_BARRED]));
    EACH_SPECIES (each, world)
        json_array_append_new(species, write_species(each));
    EACH_CREATURE (each, world)
        if (!each->is_gone)
            json_array_append_new(creatures, write_creature(each));
    return json_pack("{si sI sI sI so so so}", "format", FORMAT, "seed", (json_int_t)world->seed,
                     "tick", (json_int_t)world->tick, "last_id", (json_int_t)world->last_id,
                     "barred", barred, "species", species, "creatures", creatures);
}

/* A world that is being read. */
struct reading {
    struct world *world;
    struct species *by_number[MAX_SPECIES]; /* as the save numbers them */
    struct arena arena;
};

static enum listing read_listing(const json_t *object)
{
    const char *listing = json_string_value(json_object_get(object, "listing"));
    for (enum listing each = 0; listing && each < LISTINGS; each++)
        if (strcmp(listing, listing_names[each]) == 0)
            return each;
    return LISTING_UNCHECKED;
}

static void read_species_state(const json_t *object, struct species *species)
{
    species->listing = read_listing(object);
    species->is_to_upload = json_is_true(json_object_get(object, "to_upload"));
    species->has_travelled = json_is_true(json_object_get(object, "has_travelled"));
    species->founders_at =
        json_is_true(json_object_get(object, "awaits_founders")) && !species->is_barred;
    for (size_t i = 0; i < COUNTERS; i++)
        if (!body_read_number(json_object_get(object, "counters"), counter_names[i], 0, MAX_COUNT,
                              &species->counters[i]) ||
            !body_read_number(json_object_get(object, "reported"), counter_names[i], 0,
                              species->counters[i], &species->reported[i]))
            species->counters[i] = species->reported[i] = 0;
}

static struct problem read_species(struct reading *reading, const json_t *object)
{
    struct world *world = reading->world;
    struct span code;
    int64_t number;
    if (!body_read_number(object, "number", 0, MAX_SPECIES - 1, &number) ||
        reading->by_number[number] ||
        !body_read_bytes(json_object_get(object, "code"), MAX_CODE_BYTES, &reading->arena, &code))
        return problem_of(PROBLEM_MALFORMED, "a species is damaged");
    struct definition definition;
    struct problem problem = definition_read(world->host.worker_program, code, NULL, &definition);
    if (!problem.code && read_listing(object) != LISTING_TRIAL &&
        species_find(world, definition.name.shown))
        problem = problem_of(PROBLEM_MALFORMED, "a species is there twice");
    if (!problem.code)
        problem = species_add(world, &definition, &reading->by_number[number]);
    arena_free(&definition.arena);
    if (!problem.code)
        read_species_state(object, reading->by_number[number]);
    return problem;
}

static bool read_carcass(const json_t *object, struct body *body)
{
    int64_t meat;
    int64_t age;
    int64_t growth;
    if (!body_read_number(object, "meat", 0, UINT16_MAX, &meat) ||
        !body_read_number(object, "age", 0, UINT16_MAX, &age) ||
        !body_read_number(object, "growth", 0, GROWN, &growth))
        return false;
    *body = (struct body){.energy = (int)meat, .age = (int)age, .growth = (int)growth};
    return true;
}

static bool read_creature(struct reading *reading, const json_t *object)
{
    struct world *world = reading->world;
    int64_t id;
    int64_t number;
    int64_t x;
    int64_t y;
    if (!body_read_number(object, "id", (int64_t)world->last_id + 1, INT32_MAX, &id) ||
        !body_read_number(object, "species", 0, MAX_SPECIES - 1, &number) ||
        !body_read_number(object, "x", 0, WORLD_COLUMNS * CELL - 1, &x) ||
        !body_read_number(object, "y", 0, WORLD_ROWS * CELL - 1, &y) || !reading->by_number[number])
        return false;
    struct species *species = reading->by_number[number];
    const json_t *carcass = json_object_get(object, "carcass");
    struct body body;
    struct span memory = {0};
    if (carcass ? !read_carcass(carcass, &body) || world->count == MAX_CREATURES
                : species->is_barred || (!species->population && !species_has_room(world)) ||
                      body_read(json_object_get(object, "body"), &species->abilities,
                                &reading->arena, &body, &memory))
        return false;
    world->last_id = (uint32_t)id - 1;
    if (carcass) {
        world->creatures[world->count++] =
            (struct creature){++world->last_id, species, (int)x, (int)y, body, .is_carcass = true};
        return true;
    }
    struct creature *creature = world_add(world, species, (int)x, (int)y, &body);
    if (creature)
        buffer_add(&creature->memory, memory.data, memory.length);
    return creature != NULL;
}

static struct problem read_lists(struct reading *reading, const json_t *save, size_t *damaged)
{
    struct world *world = reading->world;
    const json_t *list = json_object_get(save, "barred");
    for (size_t i = 0; i < MIN(json_array_size(list), MAX_BARRED); i++) {
        const char *hash = json_string_value(json_array_get(list, i));
        world->barred_count +=
            hash && span_copy(span_of(hash), world->barred[world->barred_count], MUSTER_HASH_SIZE);
    }
    list = json_object_get(save, "species");
    for (size_t i = 0; i < MIN(json_array_size(list), MAX_SPECIES); i++) {
        const struct problem problem = read_species(reading, json_array_get(list, i));
        if (problem.code == PROBLEM_UNAVAILABLE)
            return problem;
        *damaged += problem.code != PROBLEM_NONE;
    }
    list = json_object_get(save, "creatures");
    for (size_t i = 0; i < json_array_size(list); i++) {
        *damaged += !read_creature(reading, json_array_get(list, i));
        arena_reset(&reading->arena, 2 * MAX_MEMORY_BYTES);
    }
    return NO_PROBLEM;
}

struct problem save_read(const json_t *save, const struct world_host *host, struct world **world,
                         size_t *damaged)
{
    int64_t seed;
    int64_t tick;
    int64_t last_id;
    int64_t format;
    if (body_read_number(save, "format", FORMAT + 1, INT64_MAX, &format))
        return problem_of(PROBLEM_UNSUPPORTED_TYPE, "it is of format %lld, and this one reads %d",
                          (long long)format, FORMAT);
    if (!body_read_number(save, "format", FORMAT, FORMAT, &format))
        return problem_of(PROBLEM_MALFORMED, "it is not of format %d", FORMAT);
    if (!body_read_number(save, "seed", 0, UINT32_MAX, &seed) ||
        !body_read_number(save, "tick", 0, MAX_COUNT, &tick) ||
        !json_is_array(json_object_get(save, "species")) ||
        !json_is_array(json_object_get(save, "creatures")))
        return problem_of(PROBLEM_MALFORMED, "it lacks its seed, tick, species or creatures");
    struct reading reading = {world_new(host, (uint32_t)seed)};
    reading.world->tick = tick;
    const struct problem problem = read_lists(&reading, save, damaged);
    if (body_read_number(save, "last_id", reading.world->last_id, INT32_MAX, &last_id))
        reading.world->last_id = (uint32_t)last_id;
    arena_free(&reading.arena);
    if (problem.code)
        world_free(reading.world);
    else
        *world = reading.world;
    return problem;
}
