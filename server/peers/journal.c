/* A change is its kind and a handle. An entry goes on with its time, 4 or 16 bytes of address, and
 * its port, cell, country, channel and version. */
#include "server/peers/journal.h"

#include "formats/pack/pack.h"

enum {
    READ_AHEAD = 16, /* changes, whose waits for memory then overlap */
};

/* Stored: never renumber. */
enum record_kind {
    RECORD_LEAVING,
    RECORD_IPV4,
    RECORD_IPV6,
};

static size_t address_size(uint64_t kind)
{
    return kind == RECORD_IPV4 ? 4 : 16;
}

void journal_add_entry(struct buffer *journal, const struct peer *peer, int64_t wall)
{
    const enum record_kind kind = address_is_ipv4(&peer->address) ? RECORD_IPV4 : RECORD_IPV6;
    pack_number(journal, kind);
    pack_hash(journal, peer->handle);
    pack_number(journal, (uint64_t)wall);
    buffer_add(journal, peer->address.bytes + 16 - address_size(kind), address_size(kind));
    pack_number(journal, peer->port);
    pack_number(journal, peer->cell);
    pack_number(journal, peer->country);
    pack_text(journal, peer->version_group->group->channel.shown);
    pack_text(journal, peer->version_group->version_text);
}

void journal_add_leaving(struct buffer *journal, uint64_t handle)
{
    pack_number(journal, RECORD_LEAVING);
    pack_hash(journal, handle);
}

struct journal_record {
    bool is_leaving;
    struct registry_entry entry;
    struct name channel;
    struct version version;
};

struct replay {
    struct unpacker from;
    struct arena arena;
    int64_t lease;
    struct instant now;
    struct name channel; /* of the last entry */
};

static bool read_channel(struct replay *replay, struct name *channel)
{
    const char *shown = unpack_text(&replay->from);
    if ((!replay->channel.shown || strcmp(shown, replay->channel.shown) != 0) &&
        name_parse(&replay->arena, span_of(shown), &replay->channel))
        return false;
    *channel = replay->channel;
    return true;
}

static bool read_record(struct replay *replay, struct journal_record *record)
{
    struct unpacker *from = &replay->from;
    const uint64_t kind = unpack_number(from);
    struct registry_entry *entry = &record->entry;
    *entry = (struct registry_entry){.handle = unpack_hash(from),
                                     .address = {{[10] = 0xff, [11] = 0xff}},
                                     .channel = &record->channel,
                                     .version = &record->version};
    record->is_leaving = kind == RECORD_LEAVING;
    if (record->is_leaving)
        return !from->damaged;
    const int64_t wall = (int64_t)(unpack_number(from) & INT64_MAX);
    entry->expires = clock_steady_at(replay->now, wall) + replay->lease;
    unpack_bytes(from, entry->address.bytes + 16 - address_size(kind), address_size(kind));
    entry->port = (uint16_t)unpack_number(from);
    entry->place.cell = (uint32_t)unpack_number(from);
    entry->place.country = (uint16_t)unpack_number(from);
    return kind <= RECORD_IPV6 && read_channel(replay, &record->channel) &&
           version_parse(span_of(unpack_text(from)), &record->version);
}

static void apply(struct registry *registry, const struct journal_record *record)
{
    const struct registry_entry *entry = &record->entry;
    if (record->is_leaving)
        registry_remove(registry, entry->handle);
    else
        registry_put(registry,
                     registry_find(registry, entry->handle, address_is_ipv4(&entry->address)),
                     entry);
}

bool journal_replay(struct registry *registry, struct span journal, int64_t lease,
                    struct instant now)
{
    struct replay replay = {
        {(const uint8_t *)journal.data, journal.length, false}, {0}, lease, now};
    bool whole = true;
    while (whole && replay.from.left) {
        struct journal_record read[READ_AHEAD];
        size_t count = 0;
        while (count < READ_AHEAD && replay.from.left &&
               (whole = read_record(&replay, &read[count])))
            registry_prefetch(registry, &read[count++].entry);
        for (size_t i = 0; i < count; i++)
            apply(registry, &read[i]);
    }
    arena_free(&replay.arena);
    return whole;
}
