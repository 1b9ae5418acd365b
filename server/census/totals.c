#include "server/census/totals.h"

#include <stdlib.h>

struct share {
    struct region *region; /* NULL if it adds nothing */
    uint32_t length;
    uint8_t residents[]; /* packed */
};

static struct region *region_for(struct totals *totals, const struct world *world, uint16_t country)
{
    const uint64_t key =
        (uint64_t)world->channel->id << 32 | (uint64_t)(world->line ? world->line->id : 0);
    struct realm *realm = table_pointer(&totals->realms, key);
    if (!realm) {
        realm = memory_alloc(1, sizeof *realm);
        *realm = (struct realm){world->channel, world->line, totals->counter_count};
        table_set_pointer(&totals->realms, key, realm);
    }
    struct region *region = table_pointer(&realm->regions, country);
    if (!region) {
        region = memory_alloc(1, sizeof *region);
        *region = (struct region){realm, .stocks.seed = world->channel->hash};
        table_set_pointer(&realm->regions, country, region);
    }
    return region;
}

static struct tally *tally_for(struct realm *realm, struct known_name *species)
{
    struct tally *tally = table_pointer(&realm->tallies, (uint64_t)species->id);
    if (!tally) {
        tally = memory_alloc(1, sizeof *tally + 2 * realm->counter_count * sizeof(uint64_t));
        tally->species = species;
        table_set_pointer(&realm->tallies, (uint64_t)species->id, tally);
    }
    return tally;
}

/* `sign` is 1 or -1. */
static void adjust(struct stock *stock, uint64_t population, int sign)
{
    const uint64_t change = (uint64_t)(sign * (int64_t)population);
    stock->population += change;
    stock->peers += (uint64_t)sign;
    stock->tally->population += change;
    stock->tally->peers += (uint64_t)sign;
}

static void add_resident(struct region *region, const struct resident *resident, bool with_counters)
{
    const int64_t species = resident->species->id;
    struct stock *stock = stocks_find(&region->stocks, species);
    if (!stock)
        stock = stocks_add(&region->stocks, species, tally_for(region->realm, resident->species));
    uint64_t *sampled = stock->tally->counters;
    uint64_t *latest = sampled + region->realm->counter_count;
    for (uint32_t used = with_counters ? resident->used : 0; used; used &= used - 1)
        sampled[counters_first(used)] += resident->counters[counters_first(used)];
    if (!resident->population)
        return;
    adjust(stock, resident->population, 1);
    for (uint32_t used = resident->used; used; used &= used - 1)
        latest[counters_first(used)] += resident->counters[counters_first(used)];
}

static struct share *share_of(struct totals *totals, struct region *region,
                              const struct world *world)
{
    struct span packed = world->packed;
    if (!packed.data) {
        totals->scratch.length = 0;
        world_pack_residents(&totals->scratch, world);
        packed = (struct span){buffer_text(&totals->scratch), totals->scratch.length};
    }
    struct share *share = memory_resize(NULL, 1, sizeof *share + packed.length);
    share->region = region;
    share->length = (uint32_t)packed.length;
    memcpy(share->residents, packed.data, packed.length);
    return share;
}

struct share *totals_add(struct totals *totals, const struct world *world, uint16_t country,
                         bool with_counters)
{
    struct region *region = region_for(totals, world, country);
    region->peers++;
    region->realm->peers++;
    for (size_t i = 0; i < world->residents.count; i++)
        stocks_prefetch(&region->stocks, world->residents.items[i].species->id);
    struct share *share = share_of(totals, region, world);
    for (size_t i = 0; i < world->residents.count; i++)
        add_resident(region, &world->residents.items[i], with_counters);
    return share;
}

struct share *totals_add_nothing(void)
{
    return memory_alloc(1, sizeof(struct share));
}

static inline void remove_resident(struct region *region, struct unpacker *from)
{
    struct stock *stock = stocks_find(&region->stocks, (int64_t)unpack_number(from));
    const uint64_t population = unpack_number(from);
    if (population)
        adjust(stock, population, -1);
    for (uint32_t used = (uint32_t)unpack_number(from); used; used &= used - 1) {
        const uint64_t value = unpack_number(from);
        if (population)
            stock->tally->counters[region->realm->counter_count + counters_first(used)] -= value;
    }
}

void totals_remove(struct share *share)
{
    struct region *region = share ? share->region : NULL;
    if (region) {
        region->peers--;
        region->realm->peers--;
        for (struct unpacker from = {share->residents, share->length, false}; from.left;)
            remove_resident(region, &from);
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
    (void)counters;
    struct region *region = value;
    stocks_drop_empty(&region->stocks);
    return region->peers > 0;
}

static bool renew_realm(void *value, size_t counters)
{
    struct realm *realm = value;
    renew_each(&realm->regions, renew_region, 0);
    renew_each(&realm->tallies, renew_tally, counters);
    return realm->peers > 0;
}

void totals_start_period(struct totals *totals)
{
    renew_each(&totals->realms, renew_realm, totals->counter_count);
}

void totals_free(struct totals *totals)
{
    TABLE_EACH (slot, &totals->realms) {
        struct realm *realm = slot->pointer;
        TABLE_EACH (country, &realm->regions)
            stocks_free(&((struct region *)country->pointer)->stocks);
        table_free_with_values(&realm->regions);
        table_free_with_values(&realm->tallies);
    }
    table_free_with_values(&totals->realms);
    buffer_free(&totals->scratch);
}
