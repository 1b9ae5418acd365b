#include "handlers/portal/cache.h"

#include "base/crypto/secret.h"
#include "base/list.h"
#include "base/table.h"
#include "handlers/wire/media.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    MAX_MADE_IN_A_SECOND = 20,
    GZIP_LEVEL = 2, /* 5 saves a tenth of the bytes, for nearly three times the time */
    GZIP_WINDOW = 15 + 16,
    TAG_DIGITS = 16,
};

struct entry {
    struct link by_use;
    struct cache_key key;
    int64_t second; /* in which it was last made */
    int made;       /* how often in that second */
    const char *media_type;
    char tag[TAG_DIGITS + 1];
    size_t plain_length;
    size_t gzip_length; /* 0 where it would gain little */
    char bytes[];       /* plain, then gzipped */
};

struct cache {
    size_t max_bytes;
    _Atomic uint64_t generation;
    pthread_mutex_t lock; /* for what follows */
    struct table entries;
    struct list by_use;
    size_t bytes;
};

struct cache *cache_open(size_t max_bytes)
{
    struct cache *cache = memory_alloc(1, sizeof *cache);
    cache->max_bytes = max_bytes ? max_bytes : SIZE_MAX;
    cache->generation = 1;
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void cache_close(struct cache *cache)
{
    if (!cache)
        return;
    table_free_with_values(&cache->entries);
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

static size_t size_of(const struct entry *entry)
{
    return sizeof *entry + entry->plain_length + entry->gzip_length;
}

static void send_entry(const struct entry *entry, struct request *request)
{
    const bool gzip =
        entry->gzip_length && media_lists(request_header(request, "Accept-Encoding"), "gzip");
    request_reply_header(
        request, "ETag",
        arena_format(&request->arena, "\"%s%s\"", entry->tag, gzip ? "-gzip" : ""));
    if (entry->gzip_length)
        request_reply_header(request, "Vary", "Accept-Encoding");
    request->reply.body.length = 0;
    const char *known = request_header(request, "If-None-Match");
    if (request->reply.status == 200 && known &&
        (strstr(known, entry->tag) || strcmp(known, "*") == 0)) {
        request->reply.status = 304;
        return;
    }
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
    struct entry *entry = table_pointer(&cache->entries, key.hash);
    if (entry && (entry->key.generation == key.generation ||
                  (entry->made >= MAX_MADE_IN_A_SECOND &&
                   entry->second == request->caller.now.steady / SECOND))) {
        list_append(&cache->by_use, &entry->by_use);
        send_entry(entry, request);
        media_type = entry->media_type;
    }
    pthread_mutex_unlock(&cache->lock);
    return media_type;
}

/* Gives the length, or 0 if it does not fit in `room`. */
static size_t gzip_into(char *out, size_t room, const struct buffer *plain)
{
    z_stream stream = {.next_in = (const Bytef *)plain->data,
                       .avail_in = (uInt)plain->length,
                       .avail_out = (uInt)room};
    stream.next_out = (Bytef *)out;
    if (deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    const bool fits = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return fits ? room - stream.avail_out : 0;
}

static struct entry *make_entry(const struct buffer *plain)
{
    const size_t room = plain->length / 10 * 9;
    struct entry *entry = memory_resize(NULL, 1, sizeof *entry + plain->length + room);
    *entry = (struct entry){.plain_length = plain->length, .made = 1};
    if (plain->length)
        memcpy(entry->bytes, plain->data, plain->length);
    entry->gzip_length = gzip_into(entry->bytes + plain->length, room, plain);
    snprintf(entry->tag, sizeof entry->tag, "%016" PRIx64,
             secret_hash(&(struct secret){{0}}, entry->bytes, plain->length));
    return memory_resize(entry, 1, size_of(entry));
}

static void drop(struct cache *cache, struct entry *entry)
{
    table_set_pointer(&cache->entries, entry->key.hash, NULL);
    list_remove(&cache->by_use, &entry->by_use);
    cache->bytes -= size_of(entry);
    free(entry);
}

void cache_store(struct cache *cache, struct cache_key key, const char *media_type,
                 struct request *request)
{
    struct entry *entry = make_entry(&request->reply.body);
    entry->key = key;
    entry->second = request->caller.now.steady / SECOND;
    entry->media_type = media_type;
    send_entry(entry, request);

    pthread_mutex_lock(&cache->lock);
    struct entry *old = table_pointer(&cache->entries, key.hash);
    if (old) {
        entry->made += old->second == entry->second ? old->made : 0;
        drop(cache, old);
    }
    table_set_pointer(&cache->entries, key.hash, entry);
    list_append(&cache->by_use, &entry->by_use);
    cache->bytes += size_of(entry);
    while (cache->bytes > cache->max_bytes)
        drop(cache, CONTAINER_OF(cache->by_use.first, struct entry, by_use));
    pthread_mutex_unlock(&cache->lock);
}
