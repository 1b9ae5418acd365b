/* Packed, a world is its digest, tick, channel and version, a counted list of the ids of counters,
 * and its counted residents. A resident is the id of its species, its population, a bit for each
 * counter of the list that is not 0, and those counters. */
#include "server/reports/stored_report.h"

void world_make_residents(struct world *world, size_t count, const struct counter_ids *counters,
                          struct arena *arena)
{
    world->residents.items = arena_alloc(arena, count, sizeof *world->residents.items);
    world->residents.count = count;
    uint64_t *values = arena_alloc(arena, count * counters->count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        world->residents.items[i].counters = values + i * counters->count;
}

void world_pack_residents(struct buffer *out, const struct world *world)
{
    for (size_t i = 0; i < world->residents.count; i++) {
        const struct resident *resident = &world->residents.items[i];
        pack_number(out, (uint64_t)resident->species->id);
        pack_number(out, resident->population);
        pack_number(out, resident->used);
        for (uint32_t used = resident->used; used; used &= used - 1)
            pack_number(out, resident->counters[counters_first(used)]);
    }
}

void world_pack(struct buffer *out, struct world *world, const struct counter_ids *counters,
                struct arena *arena)
{
    char version[VERSION_TEXT_SIZE];
    pack_hash(out, world->digest);
    pack_number(out, (uint64_t)world->tick);
    pack_number(out, (uint64_t)world->channel->id);
    pack_text(out, version_format(&world->version, version));

    uint64_t used = 0;
    for (size_t i = 0; i < world->residents.count; i++)
        used |= world->residents.items[i].used;
    size_t listed = 0;
    while (used >> listed)
        listed++;
    pack_number(out, listed);
    for (size_t i = 0; i < listed; i++)
        pack_number(out, (uint64_t)counters->ids[i]);

    pack_number(out, world->residents.count);
    const size_t start = out->length;
    world_pack_residents(out, world);
    world->packed.length = out->length - start;
    world->packed.data = arena_copy(arena, out->data + start, world->packed.length);
}

static inline struct known_name *name_of(uint64_t id, struct names *names, struct db *db,
                                         struct arena *arena)
{
    if (names)
        return names_by_id(names, db, (int64_t)id);
    struct known_name *bare = arena_alloc(arena, 1, sizeof *bare);
    bare->id = (int64_t)id;
    return bare;
}

/* Where each of a stored list's counters stands in census.counters today. */
struct places {
    size_t count;
    int of[MOST_COUNTERS]; /* -1 for one that is no longer set */
    bool unchanged;
};

static void unpack_places(struct unpacker *from, const struct counter_ids *counters,
                          struct places *places)
{
    const uint64_t listed = unpack_number(from);
    from->damaged |= listed > MOST_COUNTERS;
    places->count = MIN(listed, MOST_COUNTERS);
    places->unchanged = true;
    for (size_t i = 0; i < places->count; i++) {
        places->of[i] = counters_place(counters, unpack_number(from));
        places->unchanged &= places->of[i] == (int)i;
    }
}

static bool unpack_residents(struct unpacker from, const struct places *places, struct names *names,
                             struct db *db, struct arena *arena, struct world *world)
{
    for (size_t i = 0; i < world->residents.count; i++) {
        struct resident *resident = &world->residents.items[i];
        resident->species = name_of(unpack_number(&from), names, db, arena);
        resident->population = unpack_number(&from);
        const uint64_t listed = unpack_number(&from);
        if (!resident->species || listed >> places->count)
            return false;
        for (uint32_t left = (uint32_t)listed; left; left &= left - 1) {
            const int place = places->of[counters_first(left)];
            const uint64_t value = unpack_number(&from);
            if (place >= 0) {
                resident->counters[place] = value;
                resident->used |= UINT32_C(1) << place;
            }
        }
    }
    return !from.damaged && !from.left;
}

bool world_unpack(struct span bytes, struct names *names, struct db *db,
                  const struct counter_ids *counters, struct arena *arena, struct world *world)
{
    struct unpacker from = {(const uint8_t *)bytes.data, bytes.length, false};
    *world = (struct world){.digest = unpack_hash(&from)};
    world->tick = (int64_t)unpack_number(&from);
    world->channel = name_of(unpack_number(&from), names, db, arena);
    const char *version = unpack_text(&from);
    struct places places = {0};
    unpack_places(&from, counters, &places);
    const uint64_t count = unpack_number(&from);
    if (!world->channel || (version[0] && !version_parse(span_of(version), &world->version)) ||
        count > from.left)
        return false;
    if (places.unchanged)
        world->packed = (struct span){(const char *)from.next, from.left};

    world_make_residents(world, count, counters, arena);
    return unpack_residents(from, &places, names, db, arena, world);
}

const char *world_line_key(const struct settings *settings, const struct version *version,
                           char key[VERSION_TEXT_SIZE])
{
    const struct version line = version_line(version, (size_t)settings->peers.version_parts);
    return version->count && line.count ? version_format(&line, key) : NULL;
}

struct known_name *world_line(struct names *names, struct db *db, const struct settings *settings,
                              const struct version *version)
{
    char text[VERSION_TEXT_SIZE];
    const char *key = world_line_key(settings, version, text);
    return key ? names_intern(names, db, NAME_LINE, &(struct name){key, key}) : NULL;
}
