/* Finished replies, plain and gzipped, kept until their data changes or room is needed. The least
 * recently used go first. Any thread may call. */
#pragma once

#include "http/request.h"

struct cache;

struct cache_key {
    uint64_t hash; /* of all that the reply depends on, but for the data */
    /* cache_generation() from before the reply was made, or 0 for one that no data can outdate. */
    uint64_t generation;
};

/* A size of 0 is no limit. */
struct cache *cache_open(size_t max_bytes);
void cache_close(struct cache *cache);

/* Outdates every reply that depends on data, also those that are still being made. */
void cache_invalidate(struct cache *cache);
/* Returns a number above 0 that changes with each cache_invalidate(). */
uint64_t cache_generation(const struct cache *cache);

/* Fills the reply's body, Content-Type, ETag and Content-Encoding, or turns a 200 into a 304, if it
 * has the reply. Gives its media type, or NULL.
 *
 * A reply that has been made 20 times in a second is served as it is for the rest of that second,
 * so that a page whose data never rests cannot take a whole core. */
const char *cache_serve(struct cache *cache, struct cache_key key, struct request *request);

/* Keeps the request's finished reply, and treats it as cache_serve() would. `media_type` must last
 * for ever. Not for a network thread. */
void cache_store(struct cache *cache, struct cache_key key, const char *media_type,
                 struct request *request);
