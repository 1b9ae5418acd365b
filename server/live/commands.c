/* Sends commands to area servers, and takes their verdicts. */
#include "server/live/state.h"
#include "server/world/areas.h"

#include <stdlib.h>

#define COMMAND_TIME (10 * SECOND) /* for all attempts together */
#define SILENCE_TIME (3 * SECOND)  /* after which an area server counts as lost */

/* Returns the area's own server, or else the one that stands in, or NULL. Of two with one name, the
 * later is a spare. */
static struct area_server *server_for(const struct live *live, const struct area *area)
{
    struct area_server *stand_in = NULL;
    LIST_EACH (link, &live->area_servers) {
        struct area_server *server = CONTAINER_OF(link, struct area_server, link);
        if (area && strcmp(server->name, area->name) == 0)
            return server;
        stand_in = server->name[0] ? stand_in : server;
    }
    return stand_in;
}

static void send_task(struct player *player, const struct world_setup *setup,
                      const struct player_command *command)
{
    struct live *live = player->live;
    struct command_attempt *attempt = &player->attempt;
    const struct area *area = areas_at(setup, player->entity->cell);
    struct area_server *server = server_for(live, area);
    if (!server)
        return; /* until one attaches */
    attempt->template_revision = map_template_revision(live->armorial);
    struct area_task task;
    const bool is_whole = tasks_build(player, setup, command, &task);
    task.command = attempt->command = ++live->last_command;
    task.epoch = attempt->epoch = area ? area->epoch : 0;
    attempt->cell = player->entity->cell;
    live->text.length = 0;
    area_pack_task(&live->text, &task);
    if (!is_whole || live->text.length > AREA_MAX_MESSAGE_BYTES) {
        player_end_command(player, "There is too much here to decide that.");
        return;
    }
    attempt->server = server;
    server->last_heard = server->awaited++ ? server->last_heard : live->now;
    table_set_pointer(&live->awaited, task.command, player);
    live->host.send(server->transport, (struct span){live->text.data, live->text.length});
}

void commands_start(struct player *player, const struct player_command *command)
{
    struct live *live = player->live;
    if (player->attempt.deadline) {
        live->retry_count++;
    } else {
        player->attempt.deadline = live->now + COMMAND_TIME;
        live->command_count++;
    }
    if (live->now > player->attempt.deadline) {
        player_end_command(player,
                           "The world is too busy just now, and nothing has changed. Try again.");
        return;
    }
    const struct world_setup *setup = world_hold_setup(live->world);
    send_task(player, setup, command);
    snapshot_release(setup);
}

void commands_cancel(struct player *player)
{
    if (!player->attempt.server)
        return;
    player->attempt.server->awaited--;
    player->attempt.server = NULL;
    table_set_pointer(&player->live->awaited, player->attempt.command, NULL);
}

struct area_server *live_attach_area(struct live *live, const char *name, void *transport)
{
    const size_t size = name ? strlen(name) + 1 : 1;
    struct area_server *server = memory_alloc(1, sizeof *server + size);
    server->live = live;
    server->transport = transport;
    memcpy(server->name, name ? name : "", size);
    list_append(&live->area_servers, &server->link);
    LIST_EACH (link, &live->players)
        player_wake(CONTAINER_OF(link, struct player, in_all));
    return server;
}

void live_detach_area(struct area_server *server)
{
    struct live *live = server->live;
    LIST_EACH (link, &live->players) {
        struct player *player = CONTAINER_OF(link, struct player, in_all);
        if (player->attempt.server == server) {
            commands_cancel(player);
            player_wake(player);
        }
    }
    list_remove(&live->area_servers, &server->link);
    free(server);
}

static void drop_server(struct area_server *server, const char *reason)
{
    log_write(server->live->services->log, LOG_WARNING, "the area server \"%s\" is dropped: %s",
              server->name[0] ? server->name : "built in", reason);
    server->live->host.end(server->transport);
    live_detach_area(server);
}

void commands_sweep(struct live *live)
{
    for (struct link *link = live->area_servers.first, *next; link; link = next) {
        next = link->next;
        struct area_server *server = CONTAINER_OF(link, struct area_server, link);
        if (server->awaited && live->now - server->last_heard > SILENCE_TIME)
            drop_server(server, "it does not answer");
    }
}

void live_receive_verdict(struct area_server *server, struct span bytes)
{
    struct live *live = server->live;
    live_reset_scratch(live);
    struct area_verdict verdict;
    if (!area_unpack_verdict(&live->scratch, bytes, &verdict)) {
        drop_server(server, "its verdict cannot be read: is it another version of Muster?");
        return;
    }
    server->last_heard = live->now;
    struct player *player = table_pointer(&live->awaited, verdict.command);
    if (!player || player->attempt.server != server)
        return;
    commands_cancel(player);
    verdicts_take(player, &verdict, bytes);
}
