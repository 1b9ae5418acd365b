#include "base/clock.h"
#include "client/net/transfer_slot.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    WAIT_MILLISECONDS = 50,
    LONGEST_PAUSE_SECONDS = 10,
};

struct web {
    struct arena arena;
    struct web_options options;
    CURLM *transfers;
    struct lane lanes[WEB_PARALLEL];
    _Atomic int64_t give_up_at;
};

/* Takes host:port for http://host:port, and drops slashes at the end. NULL if it is no address. */
static const char *tidy_address(struct arena *arena, const char *typed)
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

struct problem web_open(const struct web_options *options, struct web **opened)
{
    if (sodium_init() < 0 || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium or libcurl cannot start");
    struct web *web = memory_alloc(1, sizeof *web);
    web->options = (struct web_options){
        tidy_address(&web->arena, options->server),
        options->token ? arena_text(&web->arena, options->token) : NULL, options->retries};
    web->give_up_at = INT64_MAX;
    web->transfers = curl_multi_init();
    for (size_t i = 0; i < WEB_PARALLEL; i++)
        web->lanes[i] = (struct lane){.handle = curl_easy_init(), .options = &web->options};
    if (web->options.server) {
        *opened = web;
        return NO_PROBLEM;
    }
    web_close(web);
    return problem_of(PROBLEM_INVALID_FIELD,
                      "the server must be an address such as https://game.example, not \"%.200s\"",
                      options->server);
}

void web_close(struct web *web)
{
    if (!web)
        return;
    for (size_t i = 0; i < WEB_PARALLEL; i++)
        curl_easy_cleanup(web->lanes[i].handle);
    curl_multi_cleanup(web->transfers);
    curl_global_cleanup();
    arena_free(&web->arena);
    free(web);
}

const char *web_server(const struct web *web)
{
    return web->options.server;
}

void web_give_up_at(struct web *web, int64_t steady)
{
    web->give_up_at = steady;
    curl_multi_wakeup(web->transfers);
}

struct run {
    struct web *web;
    const struct web_batch *batch;
    size_t next;
    size_t busy;
    struct problem problem; /* the first */
};

static void end_transfer(struct run *run, struct lane *lane, struct problem problem)
{
    if (run->batch->end)
        problem = run->batch->end(run->batch->context, (size_t)(lane - run->web->lanes), problem);
    if (!run->problem.code)
        run->problem = problem;
    lane->busy = false;
    run->busy--;
}

static void start_try(struct run *run, struct lane *lane)
{
    lane->retry_at = 0;
    const struct problem problem = lane_prepare(lane);
    if (problem.code)
        end_transfer(run, lane, problem);
    else
        curl_multi_add_handle(run->web->transfers, lane->handle);
}

static void end_try(struct run *run, struct lane *lane, CURLcode result, int64_t steady)
{
    bool again;
    curl_multi_remove_handle(run->web->transfers, lane->handle);
    const struct problem problem = lane_finish(lane, result, &again);
    if (again && !run->problem.code && lane->tries++ < run->web->options.retries &&
        problem.retry_after <= LONGEST_PAUSE_SECONDS)
        lane->retry_at = steady + 1 + problem.retry_after * SECOND;
    else
        end_transfer(run, lane, problem);
}

static void fill_lanes(struct run *run, int64_t steady)
{
    for (size_t i = 0; i < WEB_PARALLEL; i++) {
        struct lane *lane = &run->web->lanes[i];
        if (lane->busy && lane->retry_at && lane->retry_at <= steady)
            start_try(run, lane);
        while (!lane->busy && run->next < run->batch->count && !run->problem.code) {
            lane->transfer = (struct transfer){0};
            run->problem = run->batch->begin(run->batch->context, run->next++, i, &lane->transfer);
            if (run->problem.code || !lane->transfer.path)
                continue;
            lane->busy = true;
            lane->tries = 0;
            run->busy++;
            start_try(run, lane);
        }
    }
}

/* Returns whether a try has ended. */
static bool advance(struct run *run, int64_t steady)
{
    struct web *web = run->web;
    bool ended = false;
    curl_multi_perform(web->transfers, &(int){0});
    for (const CURLMsg *message; (message = curl_multi_info_read(web->transfers, &(int){0}));) {
        struct lane *lane = web->lanes;
        while (lane->handle != message->easy_handle)
            lane++;
        end_try(run, lane, message->data.result, steady);
        ended = true;
    }
    return ended;
}

struct problem web_run(struct web *web, const struct web_batch *batch)
{
    struct run run = {.web = web, .batch = batch};
    while (!run.problem.code && (run.busy || run.next < batch->count)) {
        const int64_t steady = clock_now(&system_clock).steady;
        if (steady >= web->give_up_at) {
            run.problem =
                problem_of(PROBLEM_UNAVAILABLE, "%s did not answer in time", web->options.server);
            break;
        }
        fill_lanes(&run, steady);
        if (run.busy && !advance(&run, steady))
            curl_multi_poll(web->transfers, NULL, 0, WAIT_MILLISECONDS, NULL);
    }
    for (struct lane *lane = web->lanes; run.busy; lane++)
        if (lane->busy && lane->retry_at)
            end_transfer(&run, lane, run.problem);
        else if (lane->busy)
            end_try(&run, lane, CURLE_ABORTED_BY_CALLBACK, 0);
    return run.problem;
}

static struct problem gather(void *reply, struct span piece)
{
    buffer_add(reply, piece.data, piece.length);
    return NO_PROBLEM;
}

static struct problem begin_only(void *only, size_t index, size_t lane, struct transfer *transfer)
{
    (void)index;
    (void)lane;
    *transfer = *(const struct transfer *)only;
    return NO_PROBLEM;
}

struct problem web_call(struct web *web, struct transfer transfer, struct arena *arena,
                        struct span *reply)
{
    struct buffer bytes = {0};
    transfer.take = gather;
    transfer.context = &bytes;
    const struct problem problem = web_run(web, &(struct web_batch){&transfer, 1, begin_only});
    if (reply)
        *reply = (struct span){arena_copy(arena, bytes.data, bytes.length), bytes.length};
    buffer_free(&bytes);
    return problem;
}
