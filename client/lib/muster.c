/* libmuster's public functions, which run on the game's thread. worker.h has the design. */
#include "base/clock.h"
#include "base/os/system.h"
#include "client/lib/calls.h"
#include "client/lib/sized.h"
#include "client/lib/worker.h"
#include "client/net/identity.h"
#include "formats/json/document.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#define CLOSE_TIMEOUT SECOND

enum {
    MAX_LINKS = 1024,
};

struct muster_report {
    struct buffer body;
    size_t species;
    size_t counters; /* of the species that was added last */
};

static const char *option_or_environment(struct muster *muster, const char *option,
                                         const char *variable)
{
    return option ? option : environment_get(&muster->arena, variable);
}

static struct problem read_id(const char *option_name, const char *text, struct uuid *id)
{
    if (uuid_parse(span_trim(span_of(text)), id))
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD, "%s must be a UUID", option_name);
}

static struct problem read_version_check(struct muster *muster,
                                         const struct muster_options *options)
{
    struct version_check *check = &muster->check;
    const char *version = option_or_environment(muster, options->version, LAUNCH_VERSION);
    const char *install = option_or_environment(muster, options->install, LAUNCH_INSTALL);
    *check = (struct version_check){
        {.platform = label_of_this_platform()}, {DEFAULT_TRACK}, install ? &muster->install : NULL};
    TRY(spelled_version_read("version", version ? version : "", &check->installed.version));
    TRY(label_read("platform", option_or_environment(muster, options->platform, LAUNCH_PLATFORM),
                   &check->installed.platform));
    TRY(label_read("track", option_or_environment(muster, options->track, LAUNCH_TRACK),
                   &check->track));
    return install ? read_id("install", install, &muster->install) : NO_PROBLEM;
}

static void format_request_bodies(struct muster *muster, const struct muster_options *options,
                                  bool relay_only)
{
    struct buffer text = {0};
    document_add_text(&text, "\"version\":", muster->check.installed.version.text);
    if (options->channel)
        document_add_text(&text, ",\"channel\":", options->channel);
    muster->common_json = arena_text(&muster->arena, buffer_text(&text));
    if (options->location) {
        /* The degrees are written as whole thousandths, because %f would follow the game's locale,
         * which may have a decimal comma. */
        buffer_format(&text, ",\"location\":{\"lat\":%de-3,\"lon\":%de-3}",
                      (int)(options->location->latitude * 1000),
                      (int)(options->location->longitude * 1000));
    }
    if (muster->links) {
        char key[PUBLIC_KEY_TEXT_SIZE];
        sodium_bin2base64(key, sizeof key, link_node_key(link_runner_node(muster->links))->bytes,
                          PUBLIC_KEY_BYTES, sodium_base64_VARIANT_ORIGINAL);
        buffer_format(&text, ",\"key\":\"%s\"%s", key, relay_only ? ",\"relay_only\":true" : "");
    }
    /* A server may require one port of all peers, so the game's own is given even if it was in use.
     */
    const unsigned port =
        options->port || !muster->links ? options->port : link_runner_port(muster->links);
    if (port)
        muster->registration_json = arena_format(&muster->arena, "\"id\":\"%s\",\"port\":%u,%s",
                                                 muster->id, port, buffer_text(&text));
    buffer_free(&text);
}

/* `link_options` is NULL for a peer without links. */
static struct problem start(struct muster *muster, const struct muster_options *options,
                            const struct muster_link_options *link_options)
{
    const char *server = option_or_environment(muster, options->server, LAUNCH_SERVER);
    const struct muster_location *location = options->location;
    TRY(http_client_open(&(struct http_client_options){server ? server : ""}, &muster->client));
    TRY(read_version_check(muster, options));
    if (location && !(fabs(location->latitude) <= 90 && fabs(location->longitude) <= 180))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "location must be a latitude and a longitude in degrees");
    struct uuid id = identity_random_uuid();
    if (options->id)
        TRY(read_id("id", options->id, &id));
    muster->id = uuid_format(&id, arena_alloc(&muster->arena, UUID_TEXT_SIZE, 1));
    muster->channel = options->channel ? arena_text(&muster->arena, options->channel) : NULL;
    if (link_options) {
        if (!link_options->size)
            return problem_of(PROBLEM_INVALID_FIELD, "the link options' size must be set");
        if (link_options->max_links < 0 || link_options->max_links > MAX_LINKS)
            return problem_of(PROBLEM_INVALID_FIELD, "max_links must be from 0 to %d", MAX_LINKS);
        muster->on_contacts = link_options->on_contacts;
        TRY(link_runner_open(options, link_options, worker_ask_for_renewal, muster,
                             &muster->links));
    }
    format_request_bodies(muster, options, link_options && link_options->relay_only);
    return thread_start(worker_run, muster, &muster->thread);
}

static void free_all(struct muster *muster)
{
    link_runner_free(muster->links);
    calls_free(&muster->calls);
    calls_free(&muster->answered_calls);
    buffer_free(&muster->listing);
    for (enum peer_task task = 0; task < PEER_TASKS; task++)
        arena_free(&muster->results[task].arena);
    buffer_free(&muster->report);
    http_client_close(muster->client);
    monitor_free(muster->monitor);
    arena_free(&muster->arena);
    free(muster);
}

static struct muster *open_peer(const struct muster_options *options,
                                const struct muster_link_options *link_options,
                                char error[MUSTER_ERROR_SIZE])
{
    struct muster *muster = memory_alloc(1, sizeof *muster);
    muster->options = *options;
    muster->monitor = monitor_new();
    const struct problem problem = start(muster, options, link_options);
    if (error)
        snprintf(error, MUSTER_ERROR_SIZE, "%.*s", MUSTER_ERROR_SIZE - 1, problem.detail);
    if (!problem.code)
        return muster;
    free_all(muster);
    return NULL;
}

struct muster *muster_open(const struct muster_options *options, char error[MUSTER_ERROR_SIZE])
{
    return open_peer(options, NULL, error);
}

struct muster *muster_open_linked(const struct muster_options *options,
                                  const struct muster_link_options *given,
                                  char error[MUSTER_ERROR_SIZE])
{
    struct muster_link_options link_options;
    SIZED_COPY(&link_options, given);
    return open_peer(options, &link_options, error);
}

void muster_report_species(struct muster_report *report, const char *name, int64_t population)
{
    document_add_text(&report->body, report->species++ ? "}},{\"name\":" : "{\"name\":", name);
    buffer_format(&report->body, ",\"population\":%" PRId64 ",\"counters\":{", population);
    report->counters = 0;
}

void muster_report_counter(struct muster_report *report, const char *name, int64_t events)
{
    if (!report->species)
        return;
    document_add_text(&report->body, report->counters++ ? "," : "", name);
    buffer_format(&report->body, ":%" PRId64, events);
}

void muster_watch_blacklist(struct muster *muster,
                            void (*on_blacklisted)(void *user, const char *name))
{
    muster->on_blacklisted = on_blacklisted;
}

static void collect_report(struct muster *muster)
{
    /* The tick follows the wall clock, so that it still rises when a game restarts with a saved
     * id. */
    muster->tick = MAX(muster->tick + 1, clock_now(&system_clock).wall / SECOND);
    struct muster_report report = {0};
    buffer_format(&report.body, "{\"peer\":\"%s\",%s,\"tick\":%" PRId64 ",\"species\":[",
                  muster->id, muster->common_json, muster->tick);
    muster->options.on_report(muster->options.user, &report);
    buffer_add_text(&report.body, report.species ? "}}]}" : "]}");
    monitor_lock(muster->monitor);
    muster->report = report.body;
    monitor_wake(muster->monitor);
    monitor_unlock(muster->monitor);
}

/* Takes the task's pending result and failure under the lock, and passes them to the game. */
static void call_callbacks(struct muster *muster, enum peer_task task)
{
    monitor_lock(muster->monitor);
    struct peer_result results = muster->results[task];
    const struct peer_failure failure = muster->failures[task];
    const bool wants_report = task == PEER_REPORT && muster->wants_report;
    muster->results[task] = (struct peer_result){0};
    muster->failures[task].problem.code = PROBLEM_NONE;
    muster->wants_report &= !wants_report;
    monitor_unlock(muster->monitor);

    static const char *const task_names[PEER_TASKS] = {"register", "report", "check"};
    const struct muster_options *options = &muster->options;
    if (failure.problem.code && options->on_error)
        options->on_error(
            options->user,
            &(struct muster_error){task_names[task], problem_kind(failure.problem.code)->name,
                                   failure.problem.detail, (double)failure.retry_in / SECOND});
    if (results.lease && options->on_lease)
        options->on_lease(options->user, results.lease);
    if (results.lease && muster->on_contacts)
        muster->on_contacts(options->user, results.handles.items, results.handles.count);
    if (results.update)
        options->on_update(options->user, results.update);
    for (size_t i = 0; i < results.blacklisted.count && muster->on_blacklisted; i++)
        muster->on_blacklisted(options->user, results.blacklisted.items[i]);
    if (wants_report)
        collect_report(muster);
    arena_free(&results.arena);
}

static void report_listing_refusal(struct muster *muster)
{
    monitor_lock(muster->monitor);
    const struct problem refusal = muster->listing_refusal;
    muster->listing_refusal.code = PROBLEM_NONE;
    monitor_unlock(muster->monitor);
    if (refusal.code && muster->options.on_error)
        muster->options.on_error(
            muster->options.user,
            &(struct muster_error){"list", problem_kind(refusal.code)->name, refusal.detail});
}

void muster_poll(struct muster *muster)
{
    for (enum peer_task task = 0; task < PEER_TASKS; task++)
        call_callbacks(muster, task);
    report_listing_refusal(muster);
    calls_deliver(muster);
    if (muster->links)
        link_node_poll(link_runner_node(muster->links));
}

void muster_close(struct muster *muster)
{
    if (!muster)
        return;
    /* The links go first, since leaving ends the session that relays them. */
    link_runner_stop(muster->links, clock_now(&system_clock).steady + CLOSE_TIMEOUT);
    http_client_set_deadline(muster->client, clock_now(&system_clock).steady + CLOSE_TIMEOUT);
    monitor_lock(muster->monitor);
    muster->closing = true;
    monitor_wake(muster->monitor);
    monitor_unlock(muster->monitor);
    thread_join(muster->thread);
    free_all(muster);
}
