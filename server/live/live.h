/* The live world: the sessions of players, what each of them sees, and the way of their commands.
 *
 *     player -> session -> task -> area server -> verdict -> commit -> change -> those in sight
 *
 * A session has one command under way at a time. The command goes to an area server as a task
 * (formats/area/area.h), under an id that is used once. A verdict counts only while its session
 * waits for that id, the area's epoch is the same, and all that it read has the same revision.
 * Otherwise the command becomes a new task. So none takes effect twice, whatever area server is
 * lost.
 *
 * A verdict that only moves its player is applied in memory, and written behind. Any other is a job
 * of the store. Players learn of it as they learn of every edit: from the store's changes.
 *
 * This is a state machine without a thread or a socket of its own. One thread, the host's, makes
 * every call. The store's thread only adds to an inbox, under a lock that nothing else is held
 * with. */
#pragma once

#include "server/world/world.h"

struct live;
struct player;      /* a session, logged in or not */
struct area_server; /* the connection of one */

/* A `transport` is what the host gave for that connection. None of these may call back. */
struct live_host {
    void *context;
    /* Asks for a call of live_step(). Any thread. */
    void (*wake)(void *context);
    /* Sends whole tags to a player, or one message to an area server. */
    void (*send)(void *transport, struct span bytes);
    /* Closes the connection after what was sent. The host must not use its player or area server
     * again. */
    void (*end)(void *transport);
};

/* Call it after the subjects have opened. live_close() must wait until the store has stopped. */
struct live *live_open(const struct services *services, struct rules *rules,
                       struct armorial *armorial, struct world *world,
                       const struct live_host *host);
void live_close(struct live *live);

/* Sets the time for the calls that follow. */
void live_set_time(struct live *live, int64_t steady);

/* Does all that is due. Returns the milliseconds until it must be called again. */
int64_t live_step(struct live *live);

/* Ends every session. Call live_step() until live_is_idle(), so that all positions are stored. */
void live_stop(struct live *live);
bool live_is_idle(const struct live *live);

/* Refuses an address that is banned, or has too many sessions that have not logged in. */
struct problem live_connect(struct live *live, const struct address *address, void *transport,
                            struct player **player);
/* `is_whole` says that no command goes on past these bytes. */
void live_receive(struct player *player, struct span bytes, bool is_whole);
/* Ends the session once its commands so far are done. */
void live_finish(struct player *player);
/* The transport is gone. */
void live_disconnect(struct player *player);

/* `name` is NULL for the area server that stands in for all others. */
struct area_server *live_attach_area(struct live *live, const char *name, void *transport);
void live_receive_verdict(struct area_server *server, struct span bytes);
void live_detach_area(struct area_server *server);

struct live_counts {
    int64_t players;
    int64_t commands;
    int64_t retries; /* of commands that had to be decided again */
};

/* Any thread. */
struct live_counts live_counts(const struct live *live);
