/* A batch is a row of records. Each starts with its kind, and goes on as follows:
 *
 *     RECORD_LEAVING     handle
 *     RECORD_START       wall time. Numbers of groups start again from 0
 *     RECORD_GROUP       channel, version. The group gets the next number
 *     RECORD_PEER + 2n   a registration in group n: handle, milliseconds since the last one or the
 *                        start, 4 bytes of address, 2 bytes of port, cell, country
 *     ... + 1            the same with 16 bytes of address
 *     RECORD_KEY         of the next registration: 32 bytes, and 1 if it is relay only, or else 0
 *     RECORD_LISTING     of the next registration: a length, and that many bytes (server_listing.c)
 *     RECORD_STAMP       of the next registration or leaving: 8 bytes (stamps.h)
 *     RECORD_RENDEZVOUS  of the next registration: its number
 *
 * Muster's first release wrote each registration with its own time and group instead. That is twice
 * as long, and is only read:
 *
 *     RECORD_FULL_IPV4   handle, wall time, 4 bytes of address, port, cell, country, channel,
 *                        version
 *     RECORD_FULL_IPV6   the same with 16 bytes of address */
#include "server/peers/lease_journal.h"

#include "formats/pack/pack.h"

enum {
    READ_AHEAD = 32, /* records, whose cache misses then overlap */
};

/* Stored: never renumber. The kinds up to RECORD_PEER are free for later use. */
enum record_kind {
    RECORD_LEAVING,
    RECORD_FULL_IPV4,
    RECORD_FULL_IPV6,
    RECORD_START,
    RECORD_GROUP,
    RECORD_KEY,
    RECORD_LISTING,
    RECORD_STAMP,
    RECORD_RENDEZVOUS,
    RECORD_PEER = 16,
};

static size_t address_size(bool ipv4)
{
    return ipv4 ? 4 : 16;
}

static uint64_t group_number(struct lease_journal *journal,
                             const struct version_group *version_group)
{
    uint64_t counted_from_1 = table_number(&journal->group_numbers, version_group->key);
    if (!counted_from_1) {
        char version[VERSION_TEXT_SIZE];
        pack_number(&journal->bytes, RECORD_GROUP);
        pack_text(&journal->bytes, version_group->channel->name.shown);
        pack_text(&journal->bytes, version_format(&version_group->count.version, version));
        counted_from_1 = journal->group_numbers.count + 1;
        table_set_number(&journal->group_numbers, version_group->key, counted_from_1);
    }
    return counted_from_1 - 1;
}

static void add_stamp(struct buffer *out, uint64_t stamp)
{
    if (stamp) {
        pack_number(out, RECORD_STAMP);
        pack_hash(out, stamp);
    }
}

static void add_details(struct buffer *out, const struct registry_entry *entry)
{
    add_stamp(out, entry->stamp);
    if (entry->rendezvous) {
        pack_number(out, RECORD_RENDEZVOUS);
        pack_number(out, entry->rendezvous);
    }
    if (entry->key) {
        pack_number(out, RECORD_KEY);
        buffer_add(out, entry->key, sizeof *entry->key);
        pack_number(out, entry->relay_only);
    }
    if (entry->listing.length) {
        pack_number(out, RECORD_LISTING);
        pack_number(out, entry->listing.length);
        buffer_add(out, entry->listing.data, entry->listing.length);
    }
}

void lease_journal_add_registration(struct lease_journal *journal,
                                    const struct registry_entry *entry, int64_t wall)
{
    struct buffer *out = &journal->bytes;
    /* Threads may arrive slightly out of order. A longer step back means the clock was set. */
    if (!journal->group_numbers.count || wall < journal->wall - SECOND) {
        table_free(&journal->group_numbers);
        journal->wall = wall;
        pack_number(out, RECORD_START);
        pack_number(out, (uint64_t)wall);
    }
    const int64_t elapsed = MAX(wall - journal->wall, 0);
    journal->wall += elapsed;

    const bool ipv4 = address_is_ipv4(&entry->address);
    const uint8_t port[] = {(uint8_t)entry->port, (uint8_t)(entry->port >> 8)};
    const uint64_t group = group_number(journal, entry->version_group);
    add_details(out, entry);
    pack_number(out, RECORD_PEER + 2 * group + !ipv4);
    pack_hash(out, entry->handle);
    pack_number(out, (uint64_t)elapsed);
    buffer_add(out, entry->address.bytes + 16 - address_size(ipv4), address_size(ipv4));
    buffer_add(out, port, sizeof port);
    pack_number(out, entry->place.cell);
    pack_number(out, entry->place.country);
}

void lease_journal_add_leaving(struct lease_journal *journal, uint64_t handle, uint64_t stamp)
{
    add_stamp(&journal->bytes, stamp);
    pack_number(&journal->bytes, RECORD_LEAVING);
    pack_hash(&journal->bytes, handle);
}

void lease_journal_free(struct lease_journal *journal)
{
    buffer_free(&journal->bytes);
    table_free(&journal->group_numbers);
}

struct replay {
    struct registry *registry;
    struct stamps *stamps;
    int64_t lease;
    struct instant now;
    struct unpacker from;
    struct arena arena;
    uint64_t wall;
    ARRAY_OF(struct version_group *) numbered;
    struct table held;          /* the batch's version groups, by a hash of their two texts */
    struct registry_entry next; /* the details that the next registration gets */

    /* Records that are read but not yet applied. A leaving has no version group. */
    struct registry_entry pending[READ_AHEAD];
    size_t pending_count;
};

/* Reads a channel and a version. Returns NULL if they are damaged. */
static struct version_group *read_group(struct replay *replay)
{
    struct groups *groups = &replay->registry->groups;
    const uint8_t *start = replay->from.next;
    const char *channel_text = unpack_text(&replay->from);
    const char *version_text = unpack_text(&replay->from);
    const uint64_t key = secret_hash(groups->secret, start, (size_t)(replay->from.next - start));
    struct version_group *version_group = table_pointer(&replay->held, key);
    struct name channel;
    struct version version;
    if (!version_group && !name_parse(&replay->arena, span_of(channel_text), &channel) &&
        version_parse(span_of(version_text), &version)) {
        version_group = groups_hold(groups, &channel, &version, NULL);
        table_set_pointer(&replay->held, key, version_group);
    }
    return version_group;
}

static bool read_registration(struct replay *replay, uint64_t kind, struct registry_entry *entry)
{
    struct unpacker *from = &replay->from;
    const bool is_full = kind < RECORD_PEER;
    const bool ipv4 = is_full ? kind == RECORD_FULL_IPV4 : kind % 2 == 0;
    entry->handle = unpack_hash(from);
    replay->wall = unpack_number(from) + (is_full ? 0 : replay->wall);
    entry->expires =
        clock_steady_at(replay->now, (int64_t)(replay->wall & INT64_MAX)) + replay->lease;
    entry->address = (struct address){{[10] = 0xff, [11] = 0xff}};
    unpack_bytes(from, entry->address.bytes + 16 - address_size(ipv4), address_size(ipv4));
    if (is_full) {
        entry->port = (uint16_t)unpack_number(from);
    } else {
        uint8_t port[2];
        unpack_bytes(from, port, sizeof port);
        entry->port = (uint16_t)(port[0] | port[1] << 8);
    }
    entry->place.cell = (uint32_t)unpack_number(from);
    entry->place.country = (uint16_t)unpack_number(from);
    if (is_full)
        entry->version_group = read_group(replay);
    else if ((kind - RECORD_PEER) / 2 < replay->numbered.count)
        entry->version_group = replay->numbered.items[(kind - RECORD_PEER) / 2];
    return entry->version_group && !from->damaged;
}

/* Reads one record, and returns false if it is damaged. */
static bool read_record(struct replay *replay)
{
    struct unpacker *from = &replay->from;
    const uint64_t kind = unpack_number(from);
    if (kind == RECORD_START) {
        replay->wall = unpack_number(from);
        replay->numbered.count = 0;
        return !from->damaged;
    }
    if (kind == RECORD_GROUP) {
        struct version_group *version_group = read_group(replay);
        *ARENA_PUSH(&replay->arena, replay->numbered) = version_group;
        return version_group != NULL;
    }
    if (kind == RECORD_KEY) {
        replay->next.key = unpack_in_place(from, sizeof *replay->next.key);
        replay->next.relay_only = unpack_number(from) != 0;
        return !from->damaged;
    }
    if (kind == RECORD_LISTING) {
        replay->next.listing.length = unpack_number(from);
        replay->next.listing.data = unpack_in_place(from, replay->next.listing.length);
        return !from->damaged;
    }
    if (kind == RECORD_STAMP) {
        replay->next.stamp = unpack_hash(from);
        return !from->damaged;
    }
    if (kind == RECORD_RENDEZVOUS) {
        replay->next.rendezvous = (uint16_t)unpack_number(from);
        return !from->damaged;
    }
    if (kind > RECORD_GROUP && kind < RECORD_PEER)
        return false;

    struct registry_entry *entry = &replay->pending[replay->pending_count];
    *entry = replay->next;
    replay->next = (struct registry_entry){0};
    if (kind == RECORD_LEAVING)
        entry->handle = unpack_hash(from);
    else if (!read_registration(replay, kind, entry))
        return false;
    else if (entry->expires <= replay->now.steady)
        return true;
    registry_prefetch(replay->registry, entry);
    replay->pending_count += !from->damaged;
    return !from->damaged;
}

static void apply_pending(struct replay *replay)
{
    struct registry *registry = replay->registry;
    for (size_t i = 0; i < replay->pending_count; i++) {
        const struct registry_entry *entry = &replay->pending[i];
        if (entry->stamp)
            stamps_apply(replay->stamps, registry, entry);
        else if (entry->version_group)
            registry_put(registry,
                         registry_find(registry, entry->handle, address_is_ipv4(&entry->address)),
                         entry);
        else
            registry_remove(registry, entry->handle);
    }
    replay->pending_count = 0;
}

bool lease_journal_replay(struct registry *registry, struct stamps *stamps, struct span batch,
                          int64_t lease, struct instant now)
{
    struct replay replay = {
        registry, stamps, lease, now, {(const uint8_t *)batch.data, batch.length}};
    bool whole = true;
    while (whole && replay.from.left) {
        while (whole && replay.from.left && replay.pending_count < READ_AHEAD)
            whole = read_record(&replay);
        apply_pending(&replay);
    }
    TABLE_EACH (slot, &replay.held)
        groups_release(&registry->groups, slot->pointer);
    table_free(&replay.held);
    arena_free(&replay.arena);
    return whole;
}
