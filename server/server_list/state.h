/* The private state of the server list, shared by the files that implement server_list.h. */
#pragma once

#include "server/index/name_index.h"
#include "server/server_list/server_list.h"

#include <pthread.h>

/* One allocation, whose end holds what its pointers point to. */
struct indexed_server {
    struct rank_item item;
    const char *folded_name; /* from match_fold() */
    size_t size;             /* of the allocation */
    size_t term_count;
    uint64_t *terms;
    struct listed_server server;
};

struct server_list {
    const struct services *services;
    struct peers *peers;

    pthread_mutex_t lock; /* guards all that follows. app.h gives the order of locks */
    struct table by_handle;
    struct rank_index orders[SERVER_ORDERS];
    struct name_index names;
    struct table changed;             /* handles that were taken from the registry */
    const struct table_slot *applied; /* the last of them that is applied, or NULL */
};

/* An index's key is the high bits of a term, and then the sort value. */
enum {
    SORT_VALUE_BITS = PLACE_CELL_BITS,
    SORT_VALUE_MASK = (1 << SORT_VALUE_BITS) - 1,
};

static inline uint64_t server_key(uint64_t term, uint32_t sort_value)
{
    return (term & ~(uint64_t)SORT_VALUE_MASK) | sort_value;
}

static inline const struct indexed_server *server_of_entry(const struct rank_entry *entry)
{
    return CONTAINER_OF(entry->item, struct indexed_server, item);
}

/* In the order by distance, it is the cell. No value is SORT_VALUE_MASK. */
uint32_t server_sort_value(const struct listed_server *server, enum server_order order);

struct server_terms {
    uint64_t *items;
    size_t count;
};

/* Returns the term that all servers have, and one for each filter that the slice has. */
struct server_terms server_terms_of(const struct server_list *list, const struct slice *slice,
                                    struct arena *arena);
uint64_t server_property_term(const struct server_list *list, struct arena *arena, const char *name,
                              const char *value);

/* Takes the lock, and brings the copy up to date. */
void server_list_lock(struct server_list *list, struct instant now);

/* Copies a server and what it points to into the arena. */
struct listed_server server_copy(const struct indexed_server *indexed, struct arena *arena);
