#include "server/peers/stamps.h"

enum {
    RANDOM_BITS = 16,
    COUNTER_BITS = 6,
    MAX_RECENT = 32768, /* ten seconds of a million peers */
};

static uint64_t stamp_of(const struct stamps *stamps, uint64_t handle, bool ipv4)
{
    const uint64_t stamp = table_number(&stamps->recent, handle ^ ipv4);
    return stamp ? stamp : table_number(&stamps->earlier, handle ^ ipv4);
}

static void note(struct stamps *stamps, uint64_t handle, bool ipv4, uint64_t stamp)
{
    if (stamps->recent.count >= MAX_RECENT)
        stamps_age(stamps);
    table_set_number(&stamps->recent, handle ^ ipv4, stamp);
}

/* Returns the stamp of another peer whose place a registration without a key would take, or 0. */
static uint64_t stamp_of_occupant(const struct stamps *stamps, const struct registry *registry,
                                  const struct registry_entry *entry)
{
    const struct peer *occupant =
        entry->key || !entry->version_group
            ? NULL
            : registry_peer(registry,
                            endpoints_find(&registry->endpoints, &entry->address, entry->port));
    return occupant && occupant->handle != entry->handle
               ? stamp_of(stamps, occupant->handle, address_is_ipv4(&entry->address))
               : 0;
}

uint64_t stamps_issue(struct stamps *stamps, const struct registry *registry,
                      const struct registry_entry *entry, int64_t wall)
{
    const uint64_t own[] = {stamp_of(stamps, entry->handle, false),
                            stamp_of(stamps, entry->handle, true)};
    const uint64_t occupant = stamp_of_occupant(stamps, registry, entry);
    const uint64_t after = (MAX(MAX(own[0], own[1]), occupant) >> RANDOM_BITS) + 1;
    const uint64_t stamp = MAX((uint64_t)wall << COUNTER_BITS, after) << RANDOM_BITS |
                           random_below(&stamps->random, 1U << RANDOM_BITS);
    for (int ipv4 = 0; ipv4 < 2; ipv4++)
        if (!entry->version_group || ipv4 == address_is_ipv4(&entry->address))
            note(stamps, entry->handle, ipv4, stamp);
    return stamp;
}

static void apply_in_family(struct stamps *stamps, struct registry *registry,
                            const struct registry_entry *entry, bool ipv4)
{
    if (entry->stamp < stamp_of(stamps, entry->handle, ipv4))
        return;
    note(stamps, entry->handle, ipv4, entry->stamp);
    const uint32_t current = registry_find(registry, entry->handle, ipv4);
    const bool is_in_place =
        peer_is_at(registry_peer(registry, current), &entry->address, entry->port) &&
        !registry_key(registry, current);
    if (entry->version_group &&
        (is_in_place || entry->stamp > stamp_of_occupant(stamps, registry, entry)))
        registry_put(registry, current, entry);
    else
        registry_discard(registry, current);
}

void stamps_apply(struct stamps *stamps, struct registry *registry,
                  const struct registry_entry *entry)
{
    for (int ipv4 = 0; ipv4 < 2; ipv4++)
        if (!entry->version_group || ipv4 == address_is_ipv4(&entry->address))
            apply_in_family(stamps, registry, entry, ipv4);
}

void stamps_age(struct stamps *stamps)
{
    table_free(&stamps->earlier);
    stamps->earlier = stamps->recent;
    stamps->recent = (struct table){0};
    table_reserve(&stamps->recent, stamps->earlier.count);
}

void stamps_free(struct stamps *stamps)
{
    table_free(&stamps->recent);
    table_free(&stamps->earlier);
}
