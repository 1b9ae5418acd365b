#include "cli/shared/simulation/post_pool.h"

#include "base/buffer.h"
#include "base/product.h"

#include <assert.h>
#include <curl/curl.h>
#include <stdlib.h>

enum {
    MAX_IN_FLIGHT = 64,
    MAX_REPLY_BYTES = 1024 * 1024,
    TIMEOUT_SECONDS = 10,
};

struct post_slot {
    CURL *easy; /* NULL while it is free */
    char *body;
    struct buffer received;
    void *context;
};

struct post_pool {
    struct arena arena;
    const char *url; /* no slash at the end */
    bool on_loopback;
    CURLM *multi;
    struct curl_slist *headers;
    size_t busy;
    struct post_slot slots[MAX_IN_FLIGHT];
};

static const char *url_part(CURLU *url, CURLUPart which, struct arena *arena)
{
    char *part = NULL;
    curl_url_get(url, which, &part, 0);
    const char *copy = arena_text(arena, part ? part : "");
    curl_free(part);
    return copy;
}

static bool set_url(struct post_pool *pool, const char *text)
{
    CURLU *url = curl_url();
    const bool parsed = curl_url_set(url, CURLUPART_URL, text, CURLU_GUESS_SCHEME) == CURLUE_OK;
    const struct span scheme = span_of(url_part(url, CURLUPART_SCHEME, &pool->arena));
    const struct span host = span_of(url_part(url, CURLUPART_HOST, &pool->arena));
    struct span whole = span_of(url_part(url, CURLUPART_URL, &pool->arena));
    curl_url_cleanup(url);

    while (whole.length && whole.data[whole.length - 1] == '/')
        whole.length--;
    pool->url = arena_copy(&pool->arena, whole.data, whole.length);
    struct address address;
    pool->on_loopback =
        span_is(host, "localhost") ||
        (address_parse(host, &address) && address_is_ipv4(&address) && address.bytes[12] == 127);
    return parsed && (span_is(scheme, "http") || span_is(scheme, "https"));
}

struct problem post_pool_open(const char *url, struct post_pool **opened)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return problem_of(PROBLEM_UNAVAILABLE, "libcurl cannot start");
    struct post_pool *pool = memory_alloc(1, sizeof *pool);
    pool->multi = curl_multi_init();
    pool->headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (!set_url(pool, url)) {
        post_pool_close(pool);
        return problem_of(PROBLEM_INVALID_FIELD,
                          "the server must be a URL such as http://127.0.0.1:8080, not \"%s\"",
                          url);
    }
    *opened = pool;
    return NO_PROBLEM;
}

static void free_slot(struct post_pool *pool, struct post_slot *slot)
{
    curl_multi_remove_handle(pool->multi, slot->easy);
    curl_easy_cleanup(slot->easy);
    free(slot->body);
    buffer_free(&slot->received);
    *slot = (struct post_slot){0};
    pool->busy--;
}

void post_pool_close(struct post_pool *pool)
{
    for (size_t i = 0; i < MAX_IN_FLIGHT; i++)
        if (pool->slots[i].easy)
            free_slot(pool, &pool->slots[i]);
    curl_multi_cleanup(pool->multi);
    curl_slist_free_all(pool->headers);
    curl_global_cleanup();
    arena_free(&pool->arena);
    free(pool);
}

bool post_pool_has_free_slot(const struct post_pool *pool)
{
    return pool->busy < MAX_IN_FLIGHT;
}

bool post_pool_is_idle(const struct post_pool *pool)
{
    return pool->busy == 0;
}

static size_t append_received(const char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *received = context;
    buffer_add(received, bytes, size * count);
    return received->length <= MAX_REPLY_BYTES ? size * count : 0;
}

static void bind_source_address(CURL *easy, const struct address *from)
{
    char interface[sizeof "host!" + ADDRESS_TEXT_SIZE] = "host!";
    address_format(from, interface + strlen(interface));
    curl_easy_setopt(easy, CURLOPT_INTERFACE, interface);
    curl_easy_setopt(easy, CURLOPT_IPRESOLVE, (long)CURL_IPRESOLVE_V4);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
}

void post_pool_send(struct post_pool *pool, const char *path, char *body,
                    const struct address *from, void *context)
{
    assert(post_pool_has_free_slot(pool));
    struct post_slot *slot = pool->slots;
    while (slot->easy)
        slot++;
    *slot = (struct post_slot){.easy = curl_easy_init(), .context = context};
    slot->body = body;
    pool->busy++;

    struct buffer url = {0};
    buffer_format(&url, "%s%s", pool->url, path);
    curl_easy_setopt(slot->easy, CURLOPT_URL, buffer_text(&url));
    buffer_free(&url);
    curl_easy_setopt(slot->easy, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(slot->easy, CURLOPT_HTTPHEADER, pool->headers);
    curl_easy_setopt(slot->easy, CURLOPT_USERAGENT, "muster-simulate/" MUSTER_VERSION);
    curl_easy_setopt(slot->easy, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(slot->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(slot->easy, CURLOPT_WRITEFUNCTION, append_received);
    curl_easy_setopt(slot->easy, CURLOPT_WRITEDATA, &slot->received);
    curl_easy_setopt(slot->easy, CURLOPT_PRIVATE, slot);
    if (pool->on_loopback)
        bind_source_address(slot->easy, from);
    curl_multi_add_handle(pool->multi, slot->easy);
}

static struct post_reply read_reply(struct post_slot *slot, CURLcode result, const json_t *body,
                                    struct arena *arena)
{
    struct post_reply reply = {.context = slot->context, .body = body};
    if (result != CURLE_OK) {
        reply.error = curl_easy_strerror(result);
        return reply;
    }
    curl_off_t retry_after = 0;
    curl_easy_getinfo(slot->easy, CURLINFO_RESPONSE_CODE, &reply.status);
    curl_easy_getinfo(slot->easy, CURLINFO_RETRY_AFTER, &retry_after);
    reply.retry_after = retry_after;
    const char *detail = json_string_value(json_object_get(body, "detail"));
    if (reply.status / 100 != 2)
        reply.error = arena_format(arena, "status %ld%s%s", reply.status, detail ? ": " : "",
                                   detail ? detail : "");
    return reply;
}

void post_pool_wait(struct post_pool *pool, int timeout, int wake_fd,
                    void (*on_reply)(void *owner, const struct post_reply *reply), void *owner)
{
    int count;
    curl_multi_poll(pool->multi, &(struct curl_waitfd){wake_fd, CURL_WAIT_POLLIN}, 1, timeout,
                    NULL);
    curl_multi_perform(pool->multi, &count);
    for (const CURLMsg *done; (done = curl_multi_info_read(pool->multi, &count));) {
        struct post_slot *slot;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &slot);
        struct arena arena = {0};
        json_t *body = json_loads(buffer_text(&slot->received), 0, NULL);
        const struct post_reply reply = read_reply(slot, done->data.result, body, &arena);
        on_reply(owner, &reply);
        json_decref(body);
        arena_free(&arena);
        free_slot(pool, slot);
    }
}
