/* Joins a stream to a player's session, or to an area server. */
#include "formats/area/area.h"
#include "formats/tags/tags.h"
#include "handlers/live/state.h"

#include <stdlib.h>

struct live_connection {
    struct transport transport;
    struct hub *hub;
    struct stream *stream;
    struct player *player; /* or NULL for an area server, which has the rest */

    struct area_server *server;
    struct link in_areas;
    struct buffer message;
    int64_t token; /* 0 for the stand-in */
    _Atomic int64_t verdicts;
    char name[];
};

static void free_connection(struct live_connection *connection)
{
    struct hub *hub = connection->hub;
    if (connection->token) {
        log_write(hub->app->services.log, LOG_INFO, "the area server \"%s\" has left",
                  connection->name);
        pthread_mutex_lock(&hub->lock);
        list_remove(&hub->area_connections, &connection->in_areas);
        pthread_mutex_unlock(&hub->lock);
    } else if (connection->server) {
        hub->stand_in.is_connected = false;
    }
    buffer_free(&connection->message);
    free(connection);
}

static void send_bytes(struct transport *transport, struct span bytes)
{
    stream_send(CONTAINER_OF(transport, struct live_connection, transport)->stream, bytes);
}

static void end(struct transport *transport)
{
    struct live_connection *connection = CONTAINER_OF(transport, struct live_connection, transport);
    stream_end(connection->stream);
    free_connection(connection);
}

static struct live_connection *add_connection(struct hub *hub, struct stream *stream,
                                              const char *name)
{
    const size_t size = strlen(name) + 1;
    struct live_connection *connection = memory_alloc(1, sizeof *connection + size);
    connection->transport = (struct transport){send_bytes, end};
    connection->hub = hub;
    connection->stream = stream;
    memcpy(connection->name, name, size);
    stream_set_owner(stream, connection);
    return connection;
}

void connections_add_player(struct hub *hub, struct stream *stream, const struct address *address)
{
    struct live_connection *connection = add_connection(hub, stream, "");
    const struct problem problem =
        live_connect(hub->live, address, connection, &connection->player);
    if (!problem.code)
        return;
    struct buffer *tag = &connection->message;
    tag_write(tag, &(struct tag){"MSG", "SYSTEM",
                                 &(struct value){VALUE_TEXT, .text = problem.detail}, 1});
    buffer_add_char(tag, '\n');
    stream_send(stream, (struct span){tag->data, tag->length});
    end(&connection->transport);
}

void connections_add_area(struct hub *hub, struct stream *stream, const char *name, int64_t token)
{
    struct live_connection *connection = add_connection(hub, stream, name ? name : "");
    connection->token = token;
    connection->server = live_attach_area(hub->live, name, connection);
    if (!name)
        return;
    const struct world_setup *setup = world_hold_setup(hub->app->world);
    bool has_rectangle = false;
    for (size_t i = 0; i < setup->areas.count; i++)
        has_rectangle |= strcmp(setup->areas.items[i].name, name) == 0;
    snapshot_release(setup);
    log_write(hub->app->services.log, has_rectangle ? LOG_INFO : LOG_WARNING,
              "the area server \"%s\" has connected%s", name,
              has_rectangle ? "" : ", but is idle until an admin sets an area of that name");
    pthread_mutex_lock(&hub->lock);
    list_append(&hub->area_connections, &connection->in_areas);
    pthread_mutex_unlock(&hub->lock);
}

static void drop_area(struct live_connection *connection)
{
    live_detach_area(connection->server);
    end(&connection->transport);
}

static void accept_player(void *hub, struct stream *stream, const struct address *address)
{
    connections_add_player(hub, stream, address);
}

static void receive(void *owner, struct span bytes, bool ends_message)
{
    struct live_connection *connection = owner;
    if (connection->player) {
        live_receive(connection->player, bytes, ends_message);
        return;
    }
    buffer_add(&connection->message, bytes.data, bytes.length);
    if (connection->message.length > AREA_MAX_MESSAGE_BYTES) {
        drop_area(connection);
    } else if (ends_message) {
        /* The verdict may end the connection. */
        struct buffer message = connection->message;
        connection->message = (struct buffer){0};
        connection->verdicts++;
        live_receive_verdict(connection->server, (struct span){message.data, message.length});
        buffer_free(&message);
    }
}

static void end_input(void *owner)
{
    live_finish(((struct live_connection *)owner)->player);
}

static void note_closed(void *owner)
{
    struct live_connection *connection = owner;
    if (connection->player)
        live_disconnect(connection->player);
    else
        live_detach_area(connection->server);
    /* Streams close after the live world's step, which now has more to do. */
    streams_wake(connection->hub->streams);
    free_connection(connection);
}

struct stream_handler connections_handler(struct hub *hub)
{
    return (struct stream_handler){hub, accept_player, receive, end_input, note_closed};
}

void connections_sweep(struct hub *hub)
{
    struct arena arena = {0};
    for (struct link *link = hub->area_connections.first, *next; link; link = next) {
        next = link->next;
        struct live_connection *connection = CONTAINER_OF(link, struct live_connection, in_areas);
        if (!tokens_find(hub->app->tokens, connection->token, &arena))
            drop_area(connection);
    }
    arena_free(&arena);
}

struct area_status hub_area_status(struct hub *hub, const char *name)
{
    struct area_status status = {0};
    if (!hub)
        return status;
    pthread_mutex_lock(&hub->lock);
    LIST_EACH (link, &hub->area_connections) {
        const struct live_connection *connection =
            CONTAINER_OF(link, struct live_connection, in_areas);
        if (strcmp(connection->name, name) == 0)
            status = (struct area_status){true, status.commands + connection->verdicts};
    }
    pthread_mutex_unlock(&hub->lock);
    return status;
}
