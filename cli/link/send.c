/* `muster link --send`. It opens a link to every contact, and offers the file to one after another
 * until one takes it. Others may be senders too, or have gone. */
#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "cli/link/link.h"

#include <stdio.h>
#include <string.h>

#define DIRECT_WAIT (5 * SECOND)
#define CONTACT_WAIT (20 * SECOND)
/* A receiver that is idle through a restart of the server is back within this. */
#define OPENING_WAIT (40 * SECOND)

enum {
    MAX_RECEIVERS = 64,
};

enum receiver_stage {
    RECEIVER_OPENING,
    RECEIVER_OPEN,
    RECEIVER_FAILED,
};

struct possible_receiver {
    char handle[17];
    enum receiver_stage stage;
    enum muster_path path; /* the last that it had */
    double round_trip;
    int64_t opened_at;
};

struct sender {
    struct link_check check;
    struct arena arena;
    const char *channel;
    const char *to;
    bool relay_only;
    const char *name;
    struct span content;
    int64_t waits_since;
    struct possible_receiver receivers[MAX_RECEIVERS];
    size_t count;
    bool is_offered;
    const char *last_failure;
};

static struct possible_receiver *find(struct sender *sender, const char *handle)
{
    for (size_t i = 0; i < sender->count; i++)
        if (span_is(span_of(handle), sender->receivers[i].handle))
            return &sender->receivers[i];
    return NULL;
}

static enum muster_status add(struct sender *sender, const char *handle)
{
    if (find(sender, handle) || sender->count == MAX_RECEIVERS)
        return MUSTER_OK;
    const enum muster_status status = muster_connect(sender->check.muster, handle);
    if (!status)
        span_copy(span_of(handle), sender->receivers[sender->count++].handle,
                  sizeof sender->receivers[0].handle);
    return status;
}

static void on_contacts(void *user, const char *const *handles, size_t count)
{
    struct sender *sender = user;
    if (!count && !sender->count && !sender->to)
        fprintf(stderr, "waiting for a contact in the channel %s\n", sender->channel);
    if (count && !sender->count && !sender->to)
        fprintf(stderr, "linking to %zu contact%s\n", count, count == 1 ? "" : "s");
    for (size_t i = 0; i < count && !sender->to; i++)
        add(sender, handles[i]);
}

static void note_failure(struct sender *sender, const char *handle, const char *reason)
{
    struct possible_receiver *receiver = find(sender, handle);
    if (!receiver || receiver->stage == RECEIVER_FAILED)
        return;
    receiver->stage = RECEIVER_FAILED;
    sender->last_failure = arena_format(&sender->arena, "%s: %s", handle, reason);
    if (!sender->to)
        fprintf(stderr, "%s. Waiting for another contact that runs `muster link --receive`\n",
                sender->last_failure);
}

static void on_link(void *user, const struct muster_link *link)
{
    struct sender *sender = user;
    struct possible_receiver *receiver = find(sender, link->handle);
    if (receiver && !link->path) {
        note_failure(sender, link->handle, link->reason);
    } else if (receiver) {
        receiver->path = link->path;
        if (receiver->stage == RECEIVER_OPENING) {
            receiver->stage = RECEIVER_OPEN;
            receiver->opened_at = system_steady_time();
        }
    }
}

static bool on_departure(void *user, struct muster_departure *departure)
{
    struct sender *sender = user;
    departure->state = sender->content.data;
    departure->state_length = sender->content.length;
    /* From here on, only the link decides. It outlasts a restart of the server. */
    sender->check.gives_up = false;
    return true;
}

static void on_outcome(void *user, const struct muster_outcome *outcome)
{
    struct sender *sender = user;
    const struct possible_receiver *receiver = &sender->receivers[outcome->tag];
    sender->is_offered = false;
    sender->check.is_done = outcome->delivery == MUSTER_DELIVERED;
    if (sender->check.is_done)
        printf("%s stored %zu bytes: %s, with a round trip of %.0f ms\n", outcome->to,
               sender->content.length, receiver->path == MUSTER_DIRECT ? "direct" : "relayed",
               receiver->round_trip * 1000);
    else if (outcome->delivery == MUSTER_UNKNOWN)
        sender->check.failure =
            problem_of(PROBLEM_UNAVAILABLE, "it is not known whether %s has stored the file: %s",
                       outcome->to, outcome->reason);
    else
        note_failure(sender, outcome->to, outcome->reason);
}

static void give_up_if_due(struct sender *sender, int64_t steady)
{
    bool is_opening = false;
    for (size_t i = 0; i < sender->count; i++) {
        if (sender->receivers[i].stage == RECEIVER_OPEN)
            return;
        is_opening |= sender->receivers[i].stage == RECEIVER_OPENING;
    }
    const int64_t patience = is_opening ? OPENING_WAIT : sender->to ? 0 : CONTACT_WAIT;
    if (steady - sender->waits_since < patience || sender->check.failure.code)
        return;
    sender->check.failure =
        sender->count
            ? problem_of(PROBLEM_UNAVAILABLE, "no peer took the file. %s",
                         sender->last_failure ? sender->last_failure : "None answered")
            : problem_of(
                  PROBLEM_UNAVAILABLE,
                  "there is no contact in the channel %s. Start `muster link --receive` with "
                  "the same server and channel. Peers meet only if both have public "
                  "addresses or both private ones, or with --list and --to",
                  sender->channel);
}

static void step(struct link_check *check, int64_t steady)
{
    struct sender *sender = CONTAINER_OF(check, struct sender, check);
    if (sender->to && !sender->count && add(sender, sender->to))
        check->failure =
            problem_of(PROBLEM_INVALID_FIELD,
                       "--to must be a handle of 16 hexadecimal digits, not \"%s\"", sender->to);
    for (size_t i = 0; i < sender->count; i++) {
        struct possible_receiver *receiver = &sender->receivers[i];
        double round_trip;
        if (muster_path_to(check->muster, receiver->handle, &round_trip) && round_trip > 0)
            receiver->round_trip = round_trip;
        if (sender->is_offered || check->is_done || check->failure.code ||
            receiver->stage != RECEIVER_OPEN ||
            (receiver->path != MUSTER_DIRECT && !sender->relay_only &&
             steady - receiver->opened_at < DIRECT_WAIT))
            continue;
        const struct muster_creature file = {sizeof file, receiver->handle, sender->name, .tag = i};
        const enum muster_status status = muster_teleport(check->muster, &file);
        sender->is_offered = !status;
        if (status)
            note_failure(sender, receiver->handle, muster_status_text(status));
    }
    if (!sender->is_offered)
        give_up_if_due(sender, steady);
}

/* Returns the file's own name, with "_" for what a creature's name cannot hold. */
static const char *name_of(struct arena *arena, const char *path)
{
    char *name = arena_text(arena, strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    for (char *at = name; *at;) {
        uint32_t character;
        const size_t length = utf8_next(span_of(at), &character);
        if (length && !utf8_is_control(character))
            at += length;
        else
            *at++ = '_';
    }
    return name;
}

struct problem link_send(struct muster_options options, bool relay_only, const char *path,
                         const char *to)
{
    struct sender sender = {.check.gives_up = true,
                            .channel = options.channel,
                            .to = to,
                            .relay_only = relay_only,
                            .waits_since = system_steady_time()};
    const struct muster_link_options link_options = {
        sizeof link_options,          relay_only,
        .on_contacts = on_contacts,   .on_link = on_link,
        .on_departure = on_departure, .on_outcome = on_outcome};
    sender.name = name_of(&sender.arena, path);
    struct problem problem = file_read(&sender.arena, path, MUSTER_MAX_BYTES, &sender.content);
    if (!problem.code)
        problem = link_check_run(&sender.check, options, &link_options, step);
    if (!problem.code && !sender.check.is_done)
        problem = problem_of(PROBLEM_UNAVAILABLE, "stopped before the file was stored");
    arena_free(&sender.arena);
    return problem;
}
