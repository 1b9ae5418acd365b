/* Changes: what a job did, as plain bytes.
 *
 * A job never alters memory that other threads read. It writes its rows, and adds a change to its
 * transaction. After the commit, the store hands each change to the subscribers of its kind, in the
 * order in which they subscribed. The subject that owns the data subscribes first and applies the
 * change to its memory. Subjects that depend on it, and then caches, follow.
 *
 * A change holds no pointers, so it means the same to another process on the same database. The
 * file that packs a kind describes its layout. */
#pragma once

#include "base/clock.h"
#include "base/text/span.h"
#include "formats/pack/pack.h"

enum change_kind {
    /* Committed changes. Their subscribers run on the store's thread. Servers of different versions
     * read each other's, so never renumber these, and change a layout only with the format. */
    CHANGE_TOKEN_CREATED,
    CHANGE_TOKEN_REVOKED,
    CHANGE_RULES,    /* rules were added or ended */
    CHANGE_RELEASES, /* the repository of releases must be read again */
    CHANGE_LEASES,   /* registrations that are already in their own server's memory were written */
    CHANGE_NAME_HELD,
    CHANGE_NAMES_RELEASED,
    CHANGE_REPORT, /* a report, or a peer's leaving, was appended to the report log */
    CHANGE_REPORT_MARKS,
    CHANGE_REPORTERS_RETIRED,
    CHANGE_SAMPLE,  /* a period was added to the history */
    CHANGE_HISTORY, /* past points were recomputed or deleted */
    CHANGE_RETRACTION,
    CHANGE_SPECIES, /* the species catalogue */
    CHANGE_MESSAGES,
    CHANGE_ARMORIAL,
    CHANGE_REFUSALS, /* rules' counts of refusals rose */
    CHANGE_SESSION,  /* this and the next three occur only with a shared database */
    CHANGE_SUBMISSION,
    CHANGE_RENDEZVOUS, /* a server's UDP port has opened or closed */
    CHANGE_PEERS_REACHED,
    CHANGE_WORLD_SETUP,         /* behaviours or areas must be read again */
    CHANGE_LOGIN,               /* a character has logged in to the live world */
    CHANGE_MESSAGES_TO_PLAYERS, /* only with a shared database */

    /* Local changes, which this server makes to its own memory without a commit. They have no data.
     * Their subscribers run on the thread that calls store_announce(), and may take no lock. */
    CHANGE_SETTINGS,
    CHANGE_PEER_COUNT, /* or a listing changed */
    CHANGE_TOTALS,     /* reports went stale, or the totals were counted again */

    CHANGE_KINDS,
    FIRST_LOCAL_CHANGE = CHANGE_SETTINGS,
};

struct change {
    enum change_kind kind;
    struct span data;   /* lasts for the subscriber's call */
    struct instant now; /* the time of its transaction; zero in a local change */
    bool is_remote;     /* another server committed it */
};

typedef void change_subscriber(void *context, const struct change *change);

static inline struct unpacker change_unpacker(const struct change *change)
{
    return (struct unpacker){(const uint8_t *)change->data.data, change->data.length, false};
}
