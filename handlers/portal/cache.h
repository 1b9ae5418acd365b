/* The cache of rendered replies, each kept plain and gzipped.
 *
 * The cache has a generation number, which rises whenever data changes. A reply is valid while the
 * generation in which its rendering began is current. When the cache is full, eviction.h chooses
 * what to drop. Network threads serve from it and workers store into it, under one lock. */
#pragma once

#include "http/request.h"

struct cache;

struct cache_key {
    uint64_t hash; /* of the request: everything but the data that the reply depends on */
    /* cache_generation() from before the reply was rendered, or 0 if it depends on no data. */
    uint64_t generation;
};

/* A size of 0 is no limit. */
struct cache *cache_open(size_t max_bytes);
void cache_close(struct cache *cache);

/* Outdates every reply that depends on data, also those that are still being rendered. */
void cache_invalidate(struct cache *cache);
/* Returns a number above 0 that changes with each cache_invalidate(). */
uint64_t cache_generation(const struct cache *cache);

/* If the cache has the reply, sets its body, Content-Type, ETag and Content-Encoding, and returns
 * its media type. Otherwise returns NULL.
 *
 * A reply that has been rendered 20 times in one second is served for the rest of that second even
 * if it is outdated, so that a page whose data changes all the time cannot take a whole core. */
const char *cache_serve(struct cache *cache, struct cache_key key, struct request *request);

/* Stores the request's rendered reply, and then sends it as cache_serve() would. `media_type` must
 * last for ever. Not for a network thread. */
void cache_store(struct cache *cache, struct cache_key key, const char *media_type,
                 struct request *request);
