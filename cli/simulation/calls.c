#include "cli/simulation/calls.h"

#include "base/buffer.h"
#include "base/product.h"

#include <curl/curl.h>
#include <stdlib.h>

enum {
    MAX_AT_ONCE = 64,
    MAX_REPLY_BYTES = 1024 * 1024,
    TIMEOUT_SECONDS = 10,
};

struct slot {
    CURL *easy; /* NULL while it is free */
    char *body;
    struct buffer reply;
    void *context;
};

struct calls {
    struct arena arena;
    const char *url; /* no slash at the end */
    bool on_loopback;
    CURLM *multi;
    struct curl_slist *headers;
    size_t busy;
    struct slot slots[MAX_AT_ONCE];
};

static const char *part_of(CURLU *url, CURLUPart which, struct arena *arena)
{
    char *part = NULL;
    curl_url_get(url, which, &part, 0);
    const char *copy = arena_text(arena, part ? part : "");
    curl_free(part);
    return copy;
}

static bool take_url(struct calls *calls, const char *text)
{
    CURLU *url = curl_url();
    const bool parsed = curl_url_set(url, CURLUPART_URL, text, CURLU_GUESS_SCHEME) == CURLUE_OK;
    const struct span scheme = span_of(part_of(url, CURLUPART_SCHEME, &calls->arena));
    const struct span host = span_of(part_of(url, CURLUPART_HOST, &calls->arena));
    struct span whole = span_of(part_of(url, CURLUPART_URL, &calls->arena));
    curl_url_cleanup(url);

    while (whole.length && whole.data[whole.length - 1] == '/')
        whole.length--;
    calls->url = arena_copy(&calls->arena, whole.data, whole.length);
    struct address address;
    calls->on_loopback =
        span_is(host, "localhost") ||
        (address_parse(host, &address) && address_is_ipv4(&address) && address.bytes[12] == 127);
    return parsed && (span_is(scheme, "http") || span_is(scheme, "https"));
}

struct problem calls_open(const char *url, struct calls **opened)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return problem_of(PROBLEM_UNAVAILABLE, "libcurl cannot start");
    struct calls *calls = memory_alloc(1, sizeof *calls);
    calls->multi = curl_multi_init();
    calls->headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (!take_url(calls, url)) {
        calls_close(calls);
        return problem_of(PROBLEM_INVALID_FIELD,
                          "the server must be a URL such as http://127.0.0.1:8080, not \"%s\"",
                          url);
    }
    *opened = calls;
    return NO_PROBLEM;
}

static void release(struct calls *calls, struct slot *slot)
{
    curl_multi_remove_handle(calls->multi, slot->easy);
    curl_easy_cleanup(slot->easy);
    free(slot->body);
    buffer_free(&slot->reply);
    *slot = (struct slot){0};
    calls->busy--;
}

void calls_close(struct calls *calls)
{
    for (size_t i = 0; i < MAX_AT_ONCE; i++)
        if (calls->slots[i].easy)
            release(calls, &calls->slots[i]);
    curl_multi_cleanup(calls->multi);
    curl_slist_free_all(calls->headers);
    curl_global_cleanup();
    arena_free(&calls->arena);
    free(calls);
}

bool calls_have_room(const struct calls *calls)
{
    return calls->busy < MAX_AT_ONCE;
}

bool calls_are_idle(const struct calls *calls)
{
    return calls->busy == 0;
}

static size_t collect(const char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *reply = context;
    buffer_add(reply, bytes, size * count);
    return reply->length <= MAX_REPLY_BYTES ? size * count : 0;
}

static void call_from(CURL *easy, const struct address *from)
{
    char interface[sizeof "host!" + ADDRESS_TEXT_SIZE] = "host!";
    address_format(from, interface + strlen(interface));
    curl_easy_setopt(easy, CURLOPT_INTERFACE, interface);
    curl_easy_setopt(easy, CURLOPT_IPRESOLVE, (long)CURL_IPRESOLVE_V4);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
}

void calls_post(struct calls *calls, const char *path, char *body, const struct address *from,
                void *context)
{
    struct slot *slot = calls->slots;
    while (slot->easy)
        slot++;
    *slot = (struct slot){.easy = curl_easy_init(), .context = context};
    slot->body = body;
    calls->busy++;

    struct buffer url = {0};
    buffer_format(&url, "%s%s", calls->url, path);
    curl_easy_setopt(slot->easy, CURLOPT_URL, buffer_text(&url));
    buffer_free(&url);
    curl_easy_setopt(slot->easy, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(slot->easy, CURLOPT_HTTPHEADER, calls->headers);
    curl_easy_setopt(slot->easy, CURLOPT_USERAGENT, "muster-simulate/" MUSTER_VERSION);
    curl_easy_setopt(slot->easy, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(slot->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(slot->easy, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(slot->easy, CURLOPT_WRITEDATA, &slot->reply);
    curl_easy_setopt(slot->easy, CURLOPT_PRIVATE, slot);
    if (calls->on_loopback)
        call_from(slot->easy, from);
    curl_multi_add_handle(calls->multi, slot->easy);
}

static struct answer read_answer(struct slot *slot, CURLcode result, const json_t *body,
                                 struct arena *arena)
{
    struct answer answer = {.context = slot->context, .body = body};
    if (result != CURLE_OK) {
        answer.failure = curl_easy_strerror(result);
        return answer;
    }
    curl_off_t retry_after = 0;
    curl_easy_getinfo(slot->easy, CURLINFO_RESPONSE_CODE, &answer.status);
    curl_easy_getinfo(slot->easy, CURLINFO_RETRY_AFTER, &retry_after);
    answer.retry_after = retry_after;
    const char *detail = json_string_value(json_object_get(body, "detail"));
    if (answer.status / 100 != 2)
        answer.failure = arena_format(arena, "status %ld%s%s", answer.status, detail ? ": " : "",
                                      detail ? detail : "");
    return answer;
}

void calls_wait(struct calls *calls, int longest, int wake,
                void (*take)(void *owner, const struct answer *answer), void *owner)
{
    int count;
    curl_multi_poll(calls->multi, &(struct curl_waitfd){wake, CURL_WAIT_POLLIN}, 1, longest, NULL);
    curl_multi_perform(calls->multi, &count);
    for (const CURLMsg *done; (done = curl_multi_info_read(calls->multi, &count));) {
        struct slot *slot;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &slot);
        struct arena arena = {0};
        json_t *body = json_loads(buffer_text(&slot->reply), 0, NULL);
        const struct answer answer = read_answer(slot, done->data.result, body, &arena);
        take(owner, &answer);
        json_decref(body);
        arena_free(&arena);
        release(calls, slot);
    }
}
