/* libmuster on the game's thread. */
#include "base/clock.h"
#include "client/lib/peer.h"
#include "client/net/identity.h"
#include "formats/json/document.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define LONGEST_FAREWELL SECOND

struct muster_report {
    struct buffer body;
    size_t species;
    size_t counters; /* of the last */
};

static const char *given_or(const char *given, const char *variable)
{
    return given ? given : getenv(variable);
}

static struct problem read_id(const char *what, const char *text, struct uuid *id)
{
    if (uuid_parse(span_trim(span_of(text)), id))
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD, "%s must be a UUID", what);
}

static struct problem read_check(struct muster *muster, const struct muster_options *options)
{
    struct check *check = &muster->check;
    const char *version = given_or(options->version, LAUNCH_VERSION);
    const char *install = given_or(options->install, LAUNCH_INSTALL);
    *check = (struct check){
        {.platform = label_of_this_platform()}, {DEFAULT_TRACK}, install ? &muster->install : NULL};
    TRY(spelled_version_read("version", version ? version : "", &check->have.version));
    TRY(label_read("platform", given_or(options->platform, LAUNCH_PLATFORM),
                   &check->have.platform));
    TRY(label_read("track", given_or(options->track, LAUNCH_TRACK), &check->track));
    return install ? read_id("install", install, &muster->install) : NO_PROBLEM;
}

static void write_bodies(struct muster *muster, const struct muster_options *options)
{
    struct buffer text = {0};
    document_add_text(&text, "\"version\":", muster->check.have.version.text);
    if (options->channel)
        document_add_text(&text, ",\"channel\":", options->channel);
    muster->identity = arena_text(&muster->arena, buffer_text(&text));
    if (options->location) {
        /* In whole thousandths, because the game may have set a locale with a decimal comma. */
        buffer_format(&text, ",\"location\":{\"lat\":%de-3,\"lon\":%de-3}",
                      (int)(options->location->latitude * 1000),
                      (int)(options->location->longitude * 1000));
    }
    if (options->port)
        muster->registration = arena_format(&muster->arena, "{\"id\":\"%s\",\"port\":%u,%s}",
                                            muster->id, options->port, buffer_text(&text));
    buffer_free(&text);
}

static struct problem start(struct muster *muster, const struct muster_options *options)
{
    const char *server = given_or(options->server, LAUNCH_SERVER);
    const struct muster_location *location = options->location;
    TRY(http_client_open(&(struct http_client_options){server ? server : ""}, &muster->client));
    TRY(read_check(muster, options));
    if (location && !(fabs(location->latitude) <= 90 && fabs(location->longitude) <= 180))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "location must be a latitude and a longitude in degrees");
    struct uuid id = identity_new();
    if (options->id)
        TRY(read_id("id", options->id, &id));
    muster->id = uuid_format(&id, arena_alloc(&muster->arena, UUID_TEXT_SIZE, 1));
    write_bodies(muster, options);

    /* The game's signals must go to the game's threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&muster->thread, NULL, peer_work, muster);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? problem_of(PROBLEM_UNAVAILABLE, "cannot start a thread: %s", strerror(failure))
                   : NO_PROBLEM;
}

static void free_all(struct muster *muster)
{
    for (enum duty duty = 0; duty < DUTIES; duty++)
        arena_free(&muster->news[duty].arena);
    buffer_free(&muster->report);
    http_client_close(muster->client);
    pthread_cond_destroy(&muster->changed);
    pthread_mutex_destroy(&muster->lock);
    arena_free(&muster->arena);
    free(muster);
}

struct muster *muster_open(const struct muster_options *options, char error[MUSTER_ERROR_SIZE])
{
    struct muster *muster = memory_alloc(1, sizeof *muster);
    muster->options = *options;
    pthread_mutex_init(&muster->lock, NULL);
    pthread_cond_init(&muster->changed, NULL);
    const struct problem problem = start(muster, options);
    if (error)
        snprintf(error, MUSTER_ERROR_SIZE, "%.*s", MUSTER_ERROR_SIZE - 1, problem.detail);
    if (!problem.code)
        return muster;
    free_all(muster);
    return NULL;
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

static void take_report(struct muster *muster)
{
    /* By the clock, so that it also rises for a world whose id was saved and loaded. */
    muster->tick = MAX(muster->tick + 1, clock_now(&system_clock).wall / SECOND);
    struct muster_report report = {0};
    buffer_format(&report.body, "{\"peer\":\"%s\",%s,\"tick\":%" PRId64 ",\"species\":[",
                  muster->id, muster->identity, muster->tick);
    muster->options.on_report(muster->options.user, &report);
    buffer_add_text(&report.body, report.species ? "}}]}" : "]}");
    pthread_mutex_lock(&muster->lock);
    muster->report = report.body;
    pthread_cond_signal(&muster->changed);
    pthread_mutex_unlock(&muster->lock);
}

static void deliver(struct muster *muster, enum duty duty)
{
    pthread_mutex_lock(&muster->lock);
    struct news news = muster->news[duty];
    const struct failure failure = muster->failures[duty];
    const bool wants_report = duty == DUTY_REPORT && muster->wants_report;
    muster->news[duty] = (struct news){0};
    muster->failures[duty].problem.code = PROBLEM_NONE;
    muster->wants_report &= !wants_report;
    pthread_mutex_unlock(&muster->lock);

    static const char *const doings[DUTIES] = {"register", "report", "check"};
    const struct muster_options *options = &muster->options;
    if (failure.problem.code && options->on_error)
        options->on_error(
            options->user,
            &(struct muster_error){doings[duty], problem_kind(failure.problem.code)->name,
                                   failure.problem.detail, (double)failure.retry_in / SECOND});
    if (news.lease && options->on_lease)
        options->on_lease(options->user, news.lease);
    if (news.update)
        options->on_update(options->user, news.update);
    if (wants_report)
        take_report(muster);
    arena_free(&news.arena);
}

void muster_poll(struct muster *muster)
{
    for (enum duty duty = 0; duty < DUTIES; duty++)
        deliver(muster, duty);
}

void muster_close(struct muster *muster)
{
    if (!muster)
        return;
    http_client_give_up_at(muster->client, clock_now(&system_clock).steady + LONGEST_FAREWELL);
    pthread_mutex_lock(&muster->lock);
    muster->closing = true;
    pthread_cond_signal(&muster->changed);
    pthread_mutex_unlock(&muster->lock);
    pthread_join(muster->thread, NULL);
    free_all(muster);
}
