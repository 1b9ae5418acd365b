/* The server list: the peers that have a listing, found by filters and in several orders.
 *
 * The registry holds the listings. This keeps a copy with indexes, under a lock of its own, so that
 * no search holds up a registration. Each search first applies what has changed, and so does a
 * periodic task.
 *
 * A server has a term for each filter that it passes: its channel, its version line, its country,
 * each property, and one that all have. Each order has one index, of (term, sort value, name). A
 * search reads the range of its rarest term until the page is full, so its cost follows the page
 * and not the list. Words of a name go through a trigram index.
 *
 * No network thread may call these functions. */
#pragma once

#include "server/peers/peers.h"

struct server_list;

struct server_list *server_list_open(const struct services *services, struct peers *peers);
void server_list_close(struct server_list *list);

periodic_task server_list_tick;

/* Servers that are equal in an order are sorted by name, without regard to case or accents. */
enum server_order {
    SERVERS_BY_PLAYERS, /* most first */
    SERVERS_BY_NAME,
    SERVERS_BY_DISTANCE, /* from the caller, or by players if that has no known place */
    SERVER_ORDERS,
};

/* A filter that is not given selects all. */
struct server_query {
    struct slice slice;
    const char *words;                 /* of the name, see base/text/match.h */
    ARRAY_OF(const char *) properties; /* each is NAME:VALUE, and all must hold */
    int64_t order;                     /* an enum server_order */
};

struct server_page {
    ARRAY_OF(struct listed_server) servers;
    bool has_more;
    int64_t listed;  /* all servers, whatever the filters */
    int64_t matched; /* up to the end of this page, which is all that match unless `has_more` */
};

/* Gives up to `max` servers after the first `skip`, in the arena. */
struct problem server_list_search(struct server_list *list, const struct server_query *query,
                                  const struct caller *caller, size_t skip, size_t max,
                                  struct arena *arena, struct server_page *page);

int64_t server_list_count(struct server_list *list, struct instant now);
