#include "server/census/totals.h"

#include <stdlib.h>

/* For each living species the numbers are its id, its population, a bit for each counter that is
 * not 0, and those counters. */
struct share {
    struct region *region; /* NULL if it adds nothing */
    size_t length;
    uint8_t numbers[];
};

static struct region *region_for(struct totals *totals, const struct world *world, uint16_t country)
{
    const uint64_t key =
        (uint64_t)world->channel->id << 32 | (uint64_t)(world->line ? world->line->id : 0);
    struct realm *realm = table_pointer(&totals->realms, key);
    if (!realm) {
        realm = memory_alloc(1, sizeof *realm);
        *realm = (struct realm){world->channel, world->line, totals->counter_count,
                                .whole.realm = realm};
        table_set_pointer(&totals->realms, key, realm);
    }
    struct region *region = table_pointer(&realm->regions, country);
    if (!region) {
        region = memory_alloc(1, sizeof *region);
        region->realm = realm;
        table_set_pointer(&realm->regions, country, region);
    }
    return region;
}

static struct tally *tally_for(struct region *region, struct known_name *species, size_t counters)
{
    struct tally *tally = table_pointer(&region->tallies, (uint64_t)species->id);
    if (!tally) {
        tally = memory_alloc(1, sizeof *tally + counters * sizeof tally->counters[0]);
        tally->species = species;
        table_set_pointer(&region->tallies, (uint64_t)species->id, tally);
    }
    return tally;
}

/* `sign` is 1 or -1. */
static void adjust(struct tally *tally, uint64_t population, int sign)
{
    for (; tally; tally = tally->whole) {
        tally->population += (uint64_t)(sign * (int64_t)population);
        tally->peers += (uint64_t)sign;
    }
}

static void add_resident(struct region *region, const struct resident *resident, bool with_counters,
                         struct buffer *numbers)
{
    const size_t count = region->realm->counter_count;
    struct tally *tally = tally_for(region, resident->species, 0);
    if (!tally->whole)
        tally->whole = tally_for(&region->realm->whole, resident->species, 2 * count);
    uint64_t used = 0;
    for (size_t i = 0; i < count; i++) {
        tally->whole->counters[i] += with_counters ? resident->counters[i] : 0;
        used |= (uint64_t)(resident->counters[i] != 0) << i;
    }
    if (!resident->population)
        return;
    adjust(tally, resident->population, 1);
    pack_number(numbers, (uint64_t)resident->species->id);
    pack_number(numbers, resident->population);
    pack_number(numbers, used);
    for (; used; used &= used - 1) {
        const size_t i = (size_t)__builtin_ctzll(used);
        tally->whole->counters[count + i] += resident->counters[i];
        pack_number(numbers, resident->counters[i]);
    }
}

struct share *totals_add(struct totals *totals, const struct world *world, uint16_t country,
                         bool with_counters)
{
    struct region *region = region_for(totals, world, country);
    region->peers++;
    region->realm->whole.peers++;
    struct buffer *numbers = &totals->scratch;
    numbers->length = 0;
    for (size_t i = 0; i < world->residents.count; i++)
        add_resident(region, &world->residents.items[i], with_counters, numbers);

    struct share *share = memory_alloc(1, sizeof *share + numbers->length);
    share->region = region;
    share->length = numbers->length;
    memcpy(share->numbers, buffer_text(numbers), numbers->length);
    return share;
}

struct share *totals_add_nothing(void)
{
    return memory_alloc(1, sizeof(struct share));
}

void totals_remove(struct share *share)
{
    struct region *region = share ? share->region : NULL;
    if (region) {
        region->peers--;
        region->realm->whole.peers--;
        for (struct unpacker from = {share->numbers, share->length, false}; from.left;) {
            struct tally *tally = table_pointer(&region->tallies, unpack_number(&from));
            uint64_t *latest = tally->whole->counters + region->realm->counter_count;
            adjust(tally, unpack_number(&from), -1);
            for (uint64_t used = unpack_number(&from); used; used &= used - 1)
                latest[__builtin_ctzll(used)] -= unpack_number(&from);
        }
    }
    free(share);
}

/* Frees each value for which `renew` returns false. */
static void renew_each(struct table *table, bool (*renew)(void *value, size_t counters),
                       size_t counters)
{
    struct table kept = {0};
    TABLE_EACH (slot, table)
        if (renew(slot->pointer, counters))
            table_set_pointer(&kept, slot->key, slot->pointer);
        else
            free(slot->pointer);
    table_free(table);
    *table = kept;
}

static bool renew_tally(void *value, size_t counters)
{
    struct tally *tally = value;
    memset(tally->counters, 0, counters * sizeof tally->counters[0]);
    return tally->peers > 0;
}

static bool renew_region(void *value, size_t counters)
{
    struct region *region = value;
    renew_each(&region->tallies, renew_tally, counters);
    return region->peers > 0;
}

static bool renew_realm(void *value, size_t counters)
{
    struct realm *realm = value;
    renew_each(&realm->regions, renew_region, 0);
    return renew_region(&realm->whole, counters);
}

void totals_start_period(struct totals *totals)
{
    renew_each(&totals->realms, renew_realm, totals->counter_count);
}

void totals_free(struct totals *totals)
{
    totals_start_period(totals);
    table_free(&totals->realms);
    buffer_free(&totals->scratch);
}
