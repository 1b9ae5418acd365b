#include "handlers/portal/cache.h"

#include "base/crypto/secret.h"
#include "base/table.h"
#include "handlers/portal/eviction.h"
#include "handlers/wire/media.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    MAX_RENDERS_PER_SECOND = 20,
    GZIP_LEVEL = 2, /* level 5 saves a tenth of the bytes, but takes nearly three times as long */
    GZIP_WINDOW = 15 + 16,
    TAG_DIGITS = 16,
};

struct cached_reply {
    struct eviction_entry usage;
    struct cache_key key;
    int64_t second; /* of the steady clock, in which it was last rendered */
    int renders;    /* how often it was rendered in that second */
    const char *media_type;
    char tag[TAG_DIGITS + 1];
    size_t plain_length;
    size_t gzip_length; /* 0 if gzip would save less than a tenth */
    char bytes[];       /* plain, then gzipped */
};

struct cache {
    _Atomic uint64_t generation;
    pthread_mutex_t lock; /* guards the members below. Nothing is locked under it */
    struct table entries;
    struct eviction eviction;
};

struct cache *cache_open(size_t max_bytes)
{
    struct cache *cache = memory_alloc(1, sizeof *cache);
    cache->eviction.capacity = max_bytes ? max_bytes : SIZE_MAX;
    cache->generation = 1;
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void cache_close(struct cache *cache)
{
    if (!cache)
        return;
    table_free_with_values(&cache->entries);
    eviction_free(&cache->eviction);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

void cache_invalidate(struct cache *cache)
{
    cache->generation++;
}

uint64_t cache_generation(const struct cache *cache)
{
    return cache->generation;
}

static void send_entry(const struct cached_reply *entry, struct request *request)
{
    const bool gzip =
        entry->gzip_length && media_lists(request_header(request, "Accept-Encoding"), "gzip");
    request_reply_header(
        request, "ETag",
        arena_format(&request->arena, "\"%s%s\"", entry->tag, gzip ? "-gzip" : ""));
    if (entry->gzip_length)
        request_reply_header(request, "Vary", "Accept-Encoding");
    request->reply.body.length = 0;
    request_reply_header(request, "Content-Type", entry->media_type);
    if (gzip)
        request_reply_header(request, "Content-Encoding", "gzip");
    buffer_add(&request->reply.body, entry->bytes + (gzip ? entry->plain_length : 0),
               gzip ? entry->gzip_length : entry->plain_length);
}

const char *cache_serve(struct cache *cache, struct cache_key key, struct request *request)
{
    const char *media_type = NULL;
    pthread_mutex_lock(&cache->lock);
    struct cached_reply *entry = table_pointer(&cache->entries, key.hash);
    if (entry && (entry->key.generation == key.generation ||
                  (entry->renders >= MAX_RENDERS_PER_SECOND &&
                   entry->second == request->caller.now.steady / SECOND))) {
        eviction_touch(&cache->eviction, &entry->usage, request->caller.now.steady);
        send_entry(entry, request);
        media_type = entry->media_type;
    }
    pthread_mutex_unlock(&cache->lock);
    return media_type;
}

/* Returns the compressed length, or 0 if it would exceed `capacity`. */
static size_t gzip_into(char *out, size_t capacity, const struct buffer *plain)
{
    z_stream stream = {.next_in = (const Bytef *)plain->data,
                       .avail_in = (uInt)plain->length,
                       .avail_out = (uInt)capacity};
    stream.next_out = (Bytef *)out;
    if (deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    const bool fits = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return fits ? capacity - stream.avail_out : 0;
}

static struct cached_reply *make_entry(const struct buffer *plain)
{
    const size_t capacity = plain->length / 10 * 9;
    struct cached_reply *entry = memory_resize(NULL, 1, sizeof *entry + plain->length + capacity);
    *entry = (struct cached_reply){.plain_length = plain->length, .renders = 1};
    if (plain->length)
        memcpy(entry->bytes, plain->data, plain->length);
    entry->gzip_length = gzip_into(entry->bytes + plain->length, capacity, plain);
    snprintf(entry->tag, sizeof entry->tag, "%016" PRIx64,
             secret_hash(&(struct secret){{0}}, entry->bytes, plain->length));
    entry->usage.bytes = sizeof *entry + entry->plain_length + entry->gzip_length;
    return memory_resize(entry, 1, entry->usage.bytes);
}

static void drop(struct cache *cache, struct cached_reply *entry)
{
    table_set_pointer(&cache->entries, entry->key.hash, NULL);
    eviction_remove(&cache->eviction, &entry->usage);
    free(entry);
}

void cache_store(struct cache *cache, struct cache_key key, const char *media_type,
                 struct request *request)
{
    const int64_t now = request->caller.now.steady;
    struct cached_reply *entry = make_entry(&request->reply.body);
    entry->key = key;
    entry->second = now / SECOND;
    entry->media_type = media_type;
    send_entry(entry, request);

    pthread_mutex_lock(&cache->lock);
    struct cached_reply *old = table_pointer(&cache->entries, key.hash);
    if (old) {
        entry->renders += old->second == entry->second ? old->renders : 0;
        drop(cache, old);
    }
    table_set_pointer(&cache->entries, key.hash, entry);
    eviction_add(&cache->eviction, &entry->usage, address_network(&request->caller.address), now);
    for (struct eviction_entry *next; (next = eviction_choose(&cache->eviction, now));)
        drop(cache, CONTAINER_OF(next, struct cached_reply, usage));
    pthread_mutex_unlock(&cache->lock);
}
