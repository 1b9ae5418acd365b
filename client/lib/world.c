/* libmuster's connection to the live world. Its thread moves bytes, and the game's thread parses
 * them. */
#include "base/os/thread.h"
#include "client/lib/muster.h"
#include "client/lib/sized.h"
#include "client/net/http_client.h"
#include "client/net/websocket.h"
#include "formats/json/document.h"
#include "formats/tags/commands.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_INCOMING_BYTES =
        16 * 1024 * 1024, /* beyond this it stops reading, and the server drops it */
    MAX_OUTGOING_BYTES = 64 * 1024,
    WAIT_MILLISECONDS = 1000,
};

struct muster_world {
    struct muster_world_options options;
    struct arena arena; /* the thread's, once that has started */
    struct http_client *client;
    struct thread *thread;
    atomic_bool is_closing;
    struct muster_tag_reader *reader;
    bool has_reported_end;

    struct monitor *monitor; /* for what follows */
    struct websocket *websocket;
    struct buffer incoming;
    struct buffer outgoing;
    const char *new_guest_key;
    struct problem end;
};

static void take_message(void *context, struct span message)
{
    struct muster_world *world = context;
    monitor_lock(world->monitor);
    buffer_add(&world->incoming, message.data, message.length);
    monitor_unlock(world->monitor);
}

static const char *read_ticket(json_t *reply, void *context)
{
    struct muster_world *world = context;
    world->options.ticket = arena_text(&world->arena, document_text(reply, "ticket").data);
    const char *key = arena_text(&world->arena, document_text(reply, "guest_key").data);
    monitor_lock(world->monitor);
    world->new_guest_key = key;
    monitor_unlock(world->monitor);
    return world->options.ticket[0] ? NULL : "has no ticket";
}

static struct problem get_ticket(struct muster_world *world)
{
    json_t *request = json_pack("{ss*ss*}", "guest_key", world->options.guest_key, "name",
                                world->options.guest_name);
    if (!request)
        return problem_of(PROBLEM_INVALID_FIELD, "guest_key and guest_name must be UTF-8");
    const struct transfer transfer = {"POST", "/api/v1/world/tickets",
                                      .body = document_write(&world->arena, request),
                                      .max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES};
    struct span reply;
    TRY(http_client_call(world->client, transfer, &world->arena, &reply));
    return document_read(reply, "the server's answer", read_ticket, world);
}

static void set_websocket(struct muster_world *world, struct websocket *websocket)
{
    monitor_lock(world->monitor);
    world->websocket = websocket;
    monitor_unlock(world->monitor);
}

static struct problem exchange(struct muster_world *world, struct websocket *websocket)
{
    for (;; websocket_wait(websocket, WAIT_MILLISECONDS)) {
        monitor_lock(world->monitor);
        while (world->incoming.length > MAX_INCOMING_BYTES && !world->is_closing)
            monitor_wait(world->monitor, WAIT_MILLISECONDS);
        if (world->outgoing.length && websocket_queued(websocket) < MAX_OUTGOING_BYTES) {
            websocket_send(websocket, (struct span){world->outgoing.data, world->outgoing.length},
                           false);
            world->outgoing.length = 0;
        }
        monitor_unlock(world->monitor);
        TRY(websocket_run(websocket));
        if (world->is_closing)
            return NO_PROBLEM;
    }
}

static struct problem play(struct muster_world *world)
{
    if (!world->options.ticket)
        TRY(get_ticket(world));
    struct websocket *websocket;
    TRY(websocket_open(&(struct websocket_options){http_client_server(world->client),
                                                   "/world/socket", NULL, -1, MAX_INCOMING_BYTES,
                                                   take_message, world, &world->is_closing},
                       &websocket));
    struct buffer login = {0};
    tag_write(&login,
              &(struct tag){"CMD", "LOGIN",
                            &(struct value){VALUE_TEXT, .text = tag_carriable(
                                                            &world->arena, world->options.ticket)},
                            1});
    websocket_send(websocket, (struct span){login.data, login.length}, false);
    buffer_free(&login);
    set_websocket(world, websocket);
    const struct problem problem = exchange(world, websocket);
    set_websocket(world, NULL);
    websocket_close(websocket);
    return problem;
}

static void run(void *context)
{
    struct muster_world *world = context;
    const struct problem problem = play(world);
    monitor_lock(world->monitor);
    world->end = problem;
    monitor_unlock(world->monitor);
}

static struct problem start(struct muster_world *world, const struct muster_world_options *given)
{
    struct muster_world_options *options = &world->options;
    if (!SIZED_COPY(options, given) || !options->server)
        return problem_of(PROBLEM_INVALID_FIELD, "the options need their size and a server");
    const char **const texts[] = {&options->ticket, &options->guest_key, &options->guest_name};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] && **texts[i] ? arena_text(&world->arena, *texts[i]) : NULL;
    TRY(http_client_open(&(struct http_client_options){options->server}, &world->client));
    return thread_start(run, world, &world->thread);
}

struct muster_world *muster_world_open(const struct muster_world_options *options,
                                       char error[MUSTER_ERROR_SIZE])
{
    struct muster_world *world = memory_alloc(1, sizeof *world);
    world->monitor = monitor_new();
    world->reader = muster_tag_reader_new();
    const struct problem problem = start(world, options);
    if (!problem.code)
        return world;
    if (error)
        snprintf(error, MUSTER_ERROR_SIZE, "%.*s", MUSTER_ERROR_SIZE - 1, problem.detail);
    muster_world_close(world);
    return NULL;
}

static void wake(struct muster_world *world)
{
    if (world->websocket)
        websocket_wake(world->websocket);
    monitor_wake(world->monitor);
}

enum muster_status muster_world_send(struct muster_world *world, const struct muster_tag *command)
{
    char text[2 * COMMAND_MAX_BYTES] = "";
    size_t length = 0;
    for (size_t i = 0; i < command->count; i++)
        length += command->values[i].kind == MUSTER_STRING && command->values[i].string
                      ? strlen(command->values[i].string)
                      : 0;
    const char *error =
        length > COMMAND_MAX_BYTES ? NULL : muster_tag_write(text, sizeof text, command);
    if (error || MAX(length, strlen(text)) > COMMAND_MAX_BYTES)
        return error ? MUSTER_INVALID : MUSTER_TOO_LARGE;
    monitor_lock(world->monitor);
    const bool has_room = world->outgoing.length < MAX_OUTGOING_BYTES;
    if (has_room)
        buffer_add_text(&world->outgoing, text);
    wake(world);
    monitor_unlock(world->monitor);
    return has_room ? MUSTER_OK : MUSTER_BUSY;
}

enum muster_status muster_world_command(struct muster_world *world, const char *verb,
                                        const char *first, const char *second)
{
    struct arena arena = {0};
    const struct muster_value values[] = {
        {MUSTER_STRING, .string = tag_carriable(&arena, first ? first : "")},
        {MUSTER_STRING, .string = tag_carriable(&arena, second ? second : "")}};
    const enum muster_status status = muster_world_send(
        world, &(struct muster_tag){"CMD", verb, values, second ? 2 : first != NULL});
    arena_free(&arena);
    return status;
}

void muster_world_poll(struct muster_world *world)
{
    const struct muster_world_options *options = &world->options;
    monitor_lock(world->monitor);
    struct buffer incoming = world->incoming;
    const char *guest_key = world->new_guest_key;
    const struct problem end = world->end;
    world->incoming = (struct buffer){0};
    world->new_guest_key = NULL;
    monitor_wake(world->monitor);
    monitor_unlock(world->monitor);
    if (guest_key && options->on_guest)
        options->on_guest(options->user, guest_key);
    if (options->on_tag)
        muster_tag_reader_feed(world->reader, incoming.data, incoming.length, options->on_tag,
                               options->user);
    buffer_free(&incoming);
    if (end.code && !world->has_reported_end && options->on_close)
        options->on_close(options->user,
                          &(struct muster_error){"play", problem_kind(end.code)->name, end.detail,
                                                 end.retry_after});
    world->has_reported_end = end.code;
}

void muster_world_close(struct muster_world *world)
{
    if (!world)
        return;
    if (world->thread) {
        monitor_lock(world->monitor);
        world->is_closing = true;
        wake(world);
        monitor_unlock(world->monitor);
        http_client_set_deadline(world->client, 0);
        thread_join(world->thread);
    }
    http_client_close(world->client);
    muster_tag_reader_free(world->reader);
    monitor_free(world->monitor);
    buffer_free(&world->incoming);
    buffer_free(&world->outgoing);
    arena_free(&world->arena);
    free(world);
}
