#include "server/census/totals.h"

#include <stdlib.h>

struct share {
    struct region *region;
    size_t count;
    struct {
        uint32_t species;
        uint32_t population;
    } entries[];
};

static struct region *region_for(struct totals *totals, const struct world *world, uint16_t country)
{
    const uint64_t key =
        (uint64_t)world->channel->id << 32 | (uint64_t)(world->line ? world->line->id : 0);
    struct realm *realm = table_pointer(&totals->realms, key);
    if (!realm) {
        realm = memory_alloc(1, sizeof *realm);
        *realm = (struct realm){world->channel, world->line, .whole.realm = realm};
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
static void adjust(struct tally *tally, uint32_t population, int sign)
{
    for (; tally; tally = tally->whole) {
        tally->population += (uint64_t)(sign * (int64_t)population);
        tally->peers += (uint64_t)sign;
    }
}

struct share *totals_add(struct totals *totals, const struct world *world, uint16_t country,
                         bool with_counters)
{
    struct region *region = region_for(totals, world, country);
    region->peers++;
    region->realm->whole.peers++;
    struct share *share =
        memory_alloc(1, sizeof *share + world->residents.count * sizeof share->entries[0]);
    share->region = region;
    for (size_t i = 0; i < world->residents.count; i++) {
        const struct resident *resident = &world->residents.items[i];
        struct tally *tally = tally_for(region, resident->species, 0);
        if (!tally->whole)
            tally->whole =
                tally_for(&region->realm->whole, resident->species, totals->counter_count);
        for (size_t j = 0; with_counters && j < totals->counter_count; j++)
            tally->whole->counters[j] += resident->counters[j];
        if (!resident->population)
            continue;
        adjust(tally, (uint32_t)resident->population, 1);
        share->entries[share->count].species = (uint32_t)resident->species->id;
        share->entries[share->count++].population = (uint32_t)resident->population;
    }
    return share;
}

void totals_remove(struct share *share)
{
    if (!share)
        return;
    share->region->peers--;
    share->region->realm->whole.peers--;
    for (size_t i = 0; i < share->count; i++)
        adjust(table_pointer(&share->region->tallies, share->entries[i].species),
               share->entries[i].population, -1);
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
}
