/* Schedules transfers over the slots, and retries them. transfer_slot.c makes each request. */
#include "base/clock.h"
#include "client/net/backoff.h"
#include "client/net/transfer_slot.h"

#include <assert.h>
#include <sodium.h>
#include <stdlib.h>

enum {
    POLL_MILLISECONDS = 50,
    MAX_RETRY_AFTER_SECONDS = 10,
};

struct http_client {
    struct arena arena;
    struct http_client_options options;
    CURLM *multi;
    struct random random;
    struct transfer_slot slots[HTTP_CLIENT_PARALLEL];
    _Atomic int64_t deadline;
};

/* Adds http:// where the scheme is missing, and drops trailing slashes. Returns NULL if the text is
 * not a server's address. */
static const char *normalize_url(struct arena *arena, const char *typed)
{
    struct span rest = span_trim(span_of(typed));
    const bool secure = span_skip(&rest, "https://");
    if (!secure)
        span_skip(&rest, "http://");
    while (rest.length && rest.data[rest.length - 1] == '/')
        rest.length--;
    const char *tail = arena_copy(arena, rest.data, rest.length);
    const char *address = arena_format(arena, "http%s://%s", secure ? "s" : "", tail);
    CURLU *parsed = curl_url();
    const bool valid = tail[0] != '/' && !strstr(tail, "://") && !strpbrk(tail, "?#") &&
                       curl_url_set(parsed, CURLUPART_URL, address, 0) == CURLUE_OK;
    curl_url_cleanup(parsed);
    return valid ? address : NULL;
}

struct problem http_client_open(const struct http_client_options *options,
                                struct http_client **opened)
{
    if (sodium_init() < 0 || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium or libcurl cannot start");
    struct http_client *client = memory_alloc(1, sizeof *client);
    client->options = (struct http_client_options){
        normalize_url(&client->arena, options->server),
        options->token ? arena_text(&client->arena, options->token) : NULL, options->retries};
    client->deadline = INT64_MAX;
    randombytes_buf(&client->random, sizeof client->random);
    client->multi = curl_multi_init();
    for (size_t i = 0; i < HTTP_CLIENT_PARALLEL; i++)
        client->slots[i] =
            (struct transfer_slot){.handle = curl_easy_init(), .options = &client->options};
    if (client->options.server) {
        *opened = client;
        return NO_PROBLEM;
    }
    http_client_close(client);
    return problem_of(PROBLEM_INVALID_FIELD,
                      "the server must be an address such as https://game.example, not \"%.200s\"",
                      options->server);
}

void http_client_close(struct http_client *client)
{
    if (!client)
        return;
    for (size_t i = 0; i < HTTP_CLIENT_PARALLEL; i++)
        transfer_slot_free(&client->slots[i]);
    curl_multi_cleanup(client->multi);
    curl_global_cleanup();
    arena_free(&client->arena);
    free(client);
}

const char *http_client_server(const struct http_client *client)
{
    return client->options.server;
}

void http_client_set_deadline(struct http_client *client, int64_t steady)
{
    client->deadline = steady;
    curl_multi_wakeup(client->multi);
}

struct batch_run {
    struct http_client *client;
    const struct http_client_batch *batch;
    size_t next;
    size_t busy;
    struct problem problem; /* the first problem, which ends the run */
};

static void end_transfer(struct batch_run *run, struct transfer_slot *slot, struct problem problem)
{
    if (run->batch->end)
        problem =
            run->batch->end(run->batch->context, (size_t)(slot - run->client->slots), problem);
    if (!run->problem.code)
        run->problem = problem;
    slot->busy = false;
    assert(run->busy > 0);
    run->busy--;
}

static void start_attempt(struct batch_run *run, struct transfer_slot *slot)
{
    slot->retry_at = 0;
    const struct problem problem = transfer_slot_prepare(slot);
    if (problem.code)
        end_transfer(run, slot, problem);
    else
        curl_multi_add_handle(run->client->multi, slot->handle);
}

/* Returns the milliseconds until the next attempt, or -1 if there is none. */
static int64_t next_wait(struct http_client *client, struct transfer_slot *slot,
                         enum next_attempt next, int64_t retry_after)
{
    if (next == NEXT_REDIRECT)
        return 0;
    if (next == NEXT_NONE || slot->retries_used >= client->options.retries ||
        retry_after > MAX_RETRY_AFTER_SECONDS)
        return -1;
    const int64_t backoff = backoff_wait(&client->random, slot->retries_used++, 0);
    return next == NEXT_RESUME ? 0 : retry_after ? retry_after * SECOND : backoff;
}

static void end_attempt(struct batch_run *run, struct transfer_slot *slot, CURLcode result,
                        int64_t steady)
{
    enum next_attempt next;
    curl_multi_remove_handle(run->client->multi, slot->handle);
    const struct problem problem = transfer_slot_finish(slot, result, &next);
    const int64_t wait =
        run->problem.code ? -1 : next_wait(run->client, slot, next, problem.retry_after);
    if (wait < 0)
        end_transfer(run, slot, problem);
    else if (wait == 0)
        start_attempt(run, slot);
    else
        slot->retry_at = steady + wait;
}

/* Starts the retries that are due, and gives the next transfers to the free slots. */
static void fill_slots(struct batch_run *run, int64_t steady)
{
    for (size_t i = 0; i < HTTP_CLIENT_PARALLEL; i++) {
        struct transfer_slot *slot = &run->client->slots[i];
        if (slot->busy && slot->retry_at && slot->retry_at <= steady)
            start_attempt(run, slot);
        while (!slot->busy && run->next < run->batch->count && !run->problem.code) {
            slot->transfer = (struct transfer){0};
            run->problem = run->batch->begin(run->batch->context, run->next++, i, &slot->transfer);
            if (run->problem.code || !slot->transfer.path)
                continue;
            slot->busy = true;
            transfer_slot_begin(slot);
            run->busy++;
            start_attempt(run, slot);
        }
    }
}

/* Lets libcurl do its pending work. Returns whether an attempt has ended. */
static bool drive_transfers(struct batch_run *run, int64_t steady)
{
    struct http_client *client = run->client;
    bool ended = false;
    curl_multi_perform(client->multi, &(int){0});
    for (const CURLMsg *message; (message = curl_multi_info_read(client->multi, &(int){0}));) {
        struct transfer_slot *slot = client->slots;
        while (slot->handle != message->easy_handle)
            slot++;
        end_attempt(run, slot, message->data.result, steady);
        ended = true;
    }
    return ended;
}

struct problem http_client_run(struct http_client *client, const struct http_client_batch *batch)
{
    struct batch_run run = {.client = client, .batch = batch};
    while (!run.problem.code && (run.busy || run.next < batch->count)) {
        const int64_t steady = clock_now(&system_clock).steady;
        if (steady >= client->deadline) {
            run.problem = problem_of(PROBLEM_UNAVAILABLE, "%s did not answer in time",
                                     client->options.server);
            break;
        }
        fill_slots(&run, steady);
        if (run.busy && !drive_transfers(&run, steady))
            curl_multi_poll(client->multi, NULL, 0, POLL_MILLISECONDS, NULL);
    }
    /* After a problem, abort the transfers that are still running or waiting for a retry. */
    for (struct transfer_slot *slot = client->slots; run.busy; slot++)
        if (slot->busy && slot->retry_at)
            end_transfer(&run, slot, run.problem);
        else if (slot->busy)
            end_attempt(&run, slot, CURLE_ABORTED_BY_CALLBACK, 0);
    return run.problem;
}

static struct problem append_to_buffer(void *reply, struct span piece)
{
    buffer_add(reply, piece.data, piece.length);
    return NO_PROBLEM;
}

static struct problem begin_single(void *single, size_t index, size_t slot,
                                   struct transfer *transfer)
{
    (void)index;
    (void)slot;
    *transfer = *(const struct transfer *)single;
    return NO_PROBLEM;
}

struct problem http_client_call(struct http_client *client, struct transfer transfer,
                                struct arena *arena, struct span *reply)
{
    struct buffer bytes = {0};
    transfer.on_data = append_to_buffer;
    transfer.context = &bytes;
    const struct problem problem =
        http_client_run(client, &(struct http_client_batch){&transfer, 1, begin_single});
    if (reply)
        *reply = (struct span){arena_copy(arena, bytes.data, bytes.length), bytes.length};
    buffer_free(&bytes);
    return problem;
}
