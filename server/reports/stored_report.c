/* A packed report is its digest, tick, channel and version, the number and the ids of its counters,
 * and the number of its species. Each species follows as its id, its population, a bit for each of
 * those counters that is not 0, and their values. */
#include "server/reports/stored_report.h"

void stored_report_make_species(struct stored_report *stored, size_t count,
                                const struct counter_ids *counters, struct arena *arena)
{
    stored->species.items = arena_alloc(arena, count, sizeof *stored->species.items);
    stored->species.count = count;
    uint64_t *values = arena_alloc(arena, count * counters->count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        stored->species.items[i].counters = values + i * counters->count;
}

void stored_report_pack_species(struct buffer *out, const struct stored_report *stored)
{
    for (size_t i = 0; i < stored->species.count; i++) {
        const struct species_count *species_count = &stored->species.items[i];
        pack_number(out, (uint64_t)species_count->species->id);
        pack_number(out, species_count->population);
        pack_number(out, species_count->used);
        for (uint32_t used = species_count->used; used; used &= used - 1)
            pack_number(out, species_count->counters[counters_first(used)]);
    }
}

static int64_t number_bytes(uint64_t number)
{
    return (70 - __builtin_clzll(number | 1)) / 7;
}

int64_t stored_report_species_bytes(const struct species_count *species_count)
{
    const int64_t id_bytes = 2;
    int64_t bytes =
        id_bytes + number_bytes(species_count->population) + number_bytes(species_count->used);
    for (uint32_t used = species_count->used; used; used &= used - 1)
        bytes += number_bytes(species_count->counters[counters_first(used)]);
    return bytes;
}

void stored_report_pack(struct buffer *out, const struct stored_report *stored,
                        const struct counter_ids *counters)
{
    char version[VERSION_TEXT_SIZE];
    pack_hash(out, stored->digest);
    pack_number(out, (uint64_t)stored->tick);
    pack_number(out, (uint64_t)stored->channel->id);
    pack_text(out, version_format(&stored->version, version));

    uint64_t used = 0;
    for (size_t i = 0; i < stored->species.count; i++)
        used |= stored->species.items[i].used;
    size_t listed = 0;
    while (used >> listed)
        listed++;
    pack_number(out, listed);
    for (size_t i = 0; i < listed; i++)
        pack_number(out, (uint64_t)counters->ids[i]);

    pack_number(out, stored->species.count);
    stored_report_pack_species(out, stored);
}

static inline struct known_name *name_of(uint64_t id, struct names *names,
                                         struct transaction *transaction, struct arena *arena)
{
    if (names)
        return names_by_id(names, transaction, (int64_t)id);
    struct known_name *bare = arena_alloc(arena, 1, sizeof *bare);
    bare->id = (int64_t)id;
    return bare;
}

/* For each counter of a stored report, its index in census.counters, which may have changed. */
struct counter_map {
    size_t count;
    int of[MAX_COUNTERS]; /* -1 for one that is no longer listed */
    bool unchanged;
};

static void unpack_counter_map(struct unpacker *from, const struct counter_ids *counters,
                               struct counter_map *counter_map)
{
    const uint64_t listed = unpack_number(from);
    from->damaged |= listed > MAX_COUNTERS;
    counter_map->count = MIN(listed, MAX_COUNTERS);
    counter_map->unchanged = true;
    for (size_t i = 0; i < counter_map->count; i++) {
        counter_map->of[i] = counters_index(counters, unpack_number(from));
        counter_map->unchanged &= counter_map->of[i] == (int)i;
    }
}

static bool unpack_species(struct unpacker from, const struct counter_map *counter_map,
                           struct names *names, struct transaction *transaction,
                           struct arena *arena, struct stored_report *stored)
{
    for (size_t i = 0; i < stored->species.count; i++) {
        struct species_count *species_count = &stored->species.items[i];
        species_count->species = name_of(unpack_number(&from), names, transaction, arena);
        species_count->population = unpack_number(&from);
        const uint64_t listed = unpack_number(&from);
        if (!species_count->species || listed >> counter_map->count)
            return false;
        for (uint32_t left = (uint32_t)listed; left; left &= left - 1) {
            const int index = counter_map->of[counters_first(left)];
            const uint64_t value = unpack_number(&from);
            if (index >= 0) {
                species_count->counters[index] = value;
                species_count->used |= UINT32_C(1) << index;
            }
        }
    }
    return !from.damaged && !from.left;
}

bool stored_report_unpack(struct span bytes, struct names *names, struct transaction *transaction,
                          const struct counter_ids *counters, struct arena *arena,
                          struct stored_report *stored)
{
    struct unpacker from = {(const uint8_t *)bytes.data, bytes.length, false};
    *stored = (struct stored_report){.digest = unpack_hash(&from)};
    stored->tick = (int64_t)unpack_number(&from);
    stored->channel = name_of(unpack_number(&from), names, transaction, arena);
    const char *version = unpack_text(&from);
    struct counter_map counter_map = {0};
    unpack_counter_map(&from, counters, &counter_map);
    const uint64_t count = unpack_number(&from);
    if (!stored->channel || (version[0] && !version_parse(span_of(version), &stored->version)) ||
        count > from.left)
        return false;
    if (counter_map.unchanged)
        stored->packed = (struct span){(const char *)from.next, from.left};

    stored_report_make_species(stored, count, counters, arena);
    return unpack_species(from, &counter_map, names, transaction, arena, stored);
}

struct known_name *stored_report_line(struct names *names, struct transaction *transaction,
                                      const struct settings *settings,
                                      const struct version *version)
{
    char text[VERSION_TEXT_SIZE];
    const char *key = settings_line_key(settings, version, text);
    return key ? names_intern(names, transaction, NAME_LINE, &(struct name){key, key}) : NULL;
}
