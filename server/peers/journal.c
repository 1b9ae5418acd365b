/* A change is its kind and a handle. A listing goes on with its time, 4 or 16 bytes of address, and
 * its port, cell, country, channel and version. */
#include "server/peers/journal.h"

#include "base/pack.h"

/* Stored: never renumber. */
enum change_kind {
    CHANGE_LEAVING,
    CHANGE_IPV4,
    CHANGE_IPV6,
};

static size_t address_size(uint64_t kind)
{
    return kind == CHANGE_IPV4 ? 4 : 16;
}

void journal_add_listing(struct buffer *changes, const struct peer *peer, int64_t wall)
{
    const enum change_kind kind = address_is_ipv4(&peer->address) ? CHANGE_IPV4 : CHANGE_IPV6;
    pack_number(changes, kind);
    pack_hash(changes, peer->handle);
    pack_number(changes, (uint64_t)wall);
    buffer_add(changes, peer->address.bytes + 16 - address_size(kind), address_size(kind));
    pack_number(changes, peer->port);
    pack_number(changes, peer->cell);
    pack_number(changes, peer->country);
    pack_text(changes, peer->cohort->group->channel.shown);
    pack_text(changes, peer->cohort->version_text);
}

void journal_add_leaving(struct buffer *changes, uint64_t handle)
{
    pack_number(changes, CHANGE_LEAVING);
    pack_hash(changes, handle);
}

static bool replay_change(struct registry *registry, struct unpacker *from, struct arena *arena,
                          int64_t lease, struct instant now)
{
    const uint64_t kind = unpack_number(from);
    struct name channel;
    struct version version;
    struct listing listing = {.handle = unpack_hash(from),
                              .address = {{[10] = 0xff, [11] = 0xff}},
                              .channel = &channel,
                              .version = &version};
    if (kind == CHANGE_LEAVING) {
        registry_remove(registry, listing.handle);
        return !from->damaged;
    }
    listing.expires = clock_steady_at(now, (int64_t)(unpack_number(from) & INT64_MAX)) + lease;
    unpack_bytes(from, listing.address.bytes + 16 - address_size(kind), address_size(kind));
    listing.port = (uint16_t)unpack_number(from);
    listing.place.cell = (uint32_t)unpack_number(from);
    listing.place.country = (uint16_t)unpack_number(from);
    if (kind > CHANGE_IPV6 || name_parse(arena, span_of(unpack_text(from)), &channel) ||
        !version_parse(span_of(unpack_text(from)), &version))
        return false;
    registry_put(registry,
                 registry_find(registry, listing.handle, address_is_ipv4(&listing.address)),
                 &listing);
    return true;
}

bool journal_replay(struct registry *registry, struct span changes, int64_t lease,
                    struct instant now)
{
    struct unpacker from = {(const uint8_t *)changes.data, changes.length, false};
    struct arena arena = {0};
    bool whole = true;
    while (whole && from.left)
        whole = replay_change(registry, &from, &arena, lease, now);
    arena_free(&arena);
    return whole;
}
