/* Packed, a world is its digest, tick, channel and version, a counted list of the ids of counters,
 * and its counted residents. A resident is the id of its species, its population, a bit for each
 * counter of the list that is not 0, and those counters. */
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

/* Where each of a stored list's counters stands in census.counters today. */
struct places {
    size_t count;
    int of[MAX_COUNTERS]; /* -1 for one that is no longer set */
    bool unchanged;
};

static void unpack_places(struct unpacker *from, const struct counter_ids *counters,
                          struct places *places)
{
    const uint64_t listed = unpack_number(from);
    from->damaged |= listed > MAX_COUNTERS;
    places->count = MIN(listed, MAX_COUNTERS);
    places->unchanged = true;
    for (size_t i = 0; i < places->count; i++) {
        places->of[i] = counters_place(counters, unpack_number(from));
        places->unchanged &= places->of[i] == (int)i;
    }
}

static bool unpack_species(struct unpacker from, const struct places *places, struct names *names,
                           struct transaction *transaction, struct arena *arena,
                           struct stored_report *stored)
{
    for (size_t i = 0; i < stored->species.count; i++) {
        struct species_count *species_count = &stored->species.items[i];
        species_count->species = name_of(unpack_number(&from), names, transaction, arena);
        species_count->population = unpack_number(&from);
        const uint64_t listed = unpack_number(&from);
        if (!species_count->species || listed >> places->count)
            return false;
        for (uint32_t left = (uint32_t)listed; left; left &= left - 1) {
            const int place = places->of[counters_first(left)];
            const uint64_t value = unpack_number(&from);
            if (place >= 0) {
                species_count->counters[place] = value;
                species_count->used |= UINT32_C(1) << place;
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
    struct places places = {0};
    unpack_places(&from, counters, &places);
    const uint64_t count = unpack_number(&from);
    if (!stored->channel || (version[0] && !version_parse(span_of(version), &stored->version)) ||
        count > from.left)
        return false;
    if (places.unchanged)
        stored->packed = (struct span){(const char *)from.next, from.left};

    stored_report_make_species(stored, count, counters, arena);
    return unpack_species(from, &places, names, transaction, arena, stored);
}

struct known_name *stored_report_line(struct names *names, struct transaction *transaction,
                                      const struct settings *settings,
                                      const struct version *version)
{
    char text[VERSION_TEXT_SIZE];
    const char *key = settings_line_key(settings, version, text);
    return key ? names_intern(names, transaction, NAME_LINE, &(struct name){key, key}) : NULL;
}
