/* Packed, a world is its digest, tick, channel and version, then for each species its id, its
 * population and its counters. */
#include "server/census/world.h"

void world_pack(struct buffer *out, const struct world *world, const struct counter_ids *counters)
{
    char version[VERSION_TEXT_SIZE];
    pack_hash(out, world->digest);
    pack_number(out, (uint64_t)world->tick);
    pack_number(out, (uint64_t)world->channel->id);
    pack_text(out, version_format(&world->version, version));
    pack_number(out, world->residents.count);
    for (size_t i = 0; i < world->residents.count; i++) {
        const struct resident *resident = &world->residents.items[i];
        pack_number(out, (uint64_t)resident->species->id);
        pack_number(out, resident->population);
        counters_pack(out, counters, resident->counters, resident->used);
    }
}

static struct known_name *unpack_name(struct unpacker *from, struct names *names, struct db *db,
                                      struct arena *arena)
{
    if (!names) {
        struct known_name *bare = arena_alloc(arena, 1, sizeof *bare);
        bare->id = (int64_t)unpack_number(from);
        return bare;
    }
    struct known_name *name = names_by_id(names, db, (int64_t)unpack_number(from));
    from->damaged |= !name;
    return name;
}

bool world_unpack(struct span bytes, struct names *names, struct db *db,
                  const struct counter_ids *counters, struct arena *arena, struct world *world)
{
    struct unpacker from = {(const uint8_t *)bytes.data, bytes.length, false};
    *world = (struct world){.digest = unpack_hash(&from)};
    world->tick = (int64_t)unpack_number(&from);
    world->channel = unpack_name(&from, names, db, arena);
    const char *version = unpack_text(&from);
    const uint64_t count = unpack_number(&from);
    if ((version[0] && !version_parse(span_of(version), &world->version)) || count > from.left)
        return false;

    world->residents.items = arena_alloc(arena, count, sizeof *world->residents.items);
    uint64_t *values = arena_alloc(arena, count * counters->count, sizeof *values);
    for (; world->residents.count < count; values += counters->count) {
        struct resident *resident = &world->residents.items[world->residents.count++];
        resident->species = unpack_name(&from, names, db, arena);
        resident->population = unpack_number(&from);
        resident->counters = values;
        resident->used = counters_unpack(&from, counters, values);
    }
    return !from.damaged;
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
