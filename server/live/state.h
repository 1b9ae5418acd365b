/* Private to server/live/.
 *
 *     live.c        the inbox, and jobs
 *     players.c     sessions: their input, and logging in
 *     positions.c   writing positions behind, and logging out
 *     tasks.c       which objects a command's task holds
 *     commands.c    area servers, and the tasks that they owe
 *     verdicts.c    what becomes of their answers
 *     sight.c       a copy of what stands near any player, and who is told of a change to it
 *     messages.c    chat and notices, also to the players of other servers
 *     tag_text.c    all of that as tags */
#pragma once

#include "base/quota.h"
#include "base/random.h"
#include "base/token_bucket.h"
#include "formats/area/area.h"
#include "formats/tags/commands.h"
#include "server/armorial/map.h"
#include "server/live/live.h"

#define LOGGED_IN_ELSEWHERE "Your character has logged in elsewhere."

/* An object as its viewers were last told of it, without its position. */
struct appearance {
    struct buffer packed; /* its name as a string, and then its packed properties */
    struct buffer tags;
    size_t head_length; /* of the tag that names it, which the position follows */
};

/* An object that is on a watched block, or that a player of this server carries. */
struct entity {
    struct appearance appearance; /* for the public */
    enum object_kind kind;
    bool is_visible; /* false only for a player's own hidden character */
    struct cell cell;
    struct block *block; /* NULL if it is carried */
    size_t slot;         /* in that block */
    struct player *carrier;
    struct link in_inventory;
    struct player *player; /* whose character it is, or NULL */
    const char *tag_id;    /* as tags have it */
    char id[];
};

struct block_entry {
    struct cell cell;
    struct entity *entity;
};

/* A block of the map that at least one player's sight touches. */
struct block {
    struct cell corner;
    struct buffer entries;  /* of struct block_entry */
    struct buffer watchers; /* of pointers to players */
};

/* A job of the store. It has its own arena, and `finish` runs on the live world's thread. */
struct live_job {
    struct job job;
    struct completion completion;
    struct live *live;
    struct arena arena;
    void (*finish)(struct live_job *job, struct problem problem);
};

/* The command at the head of a player's queue, once it has been sent as a task. */
struct command_attempt {
    struct area_server *server; /* NULL unless a verdict is awaited */
    uint64_t command;
    int64_t epoch;
    int64_t template_revision;
    struct cell cell;
    int64_t deadline;      /* for all attempts at this command, or 0 before the first */
    struct buffer scene;   /* the hashes of the ids in the task */
    struct buffer modules; /* the name and the revision of each behaviour in it */
};

struct player {
    struct live *live;
    void *transport; /* NULL once the session has ended */
    struct address address;
    struct link in_all;
    struct link in_runnable;
    struct link in_leaving;
    bool is_leaving;  /* it has ended, and its logout is not stored yet */
    bool is_stranger; /* it has not logged in */
    bool is_finishing;
    bool is_busy; /* with a job, which keeps it from being freed */
    int64_t login_deadline;
    int64_t login;
    int strikes; /* refused logins, and commands that came too fast, since the last good one */

    struct command_reader reader;
    struct token_bucket rate;
    struct buffer queue; /* of commands: each is its verb, a count and its values */
    size_t queued;
    struct command_attempt attempt;

    struct entity *entity; /* NULL unless it is in the world */
    struct appearance own; /* with its private properties */
    struct rectangle sight;
    struct buffer watched; /* of pointers to blocks */
    struct list inventory;
    struct cell stored_cell;
    int64_t stored_revision;
    bool has_moved;
};

struct area_server {
    struct live *live;
    void *transport;
    struct link link;
    size_t awaited;
    int64_t last_heard;
    char name[]; /* empty for the one that stands in */
};

struct live {
    const struct services *services;
    struct rules *rules;
    struct armorial *armorial;
    struct world *world;
    struct live_host host;

    pthread_mutex_t lock; /* for the next two */
    struct buffer inbox;
    bool has_missed_changes;

    int64_t now;
    struct arena scratch; /* is reset between two pieces of work */
    struct buffer text;   /* for tags that are on their way */
    struct random random;
    size_t jobs;
    bool is_stopping;

    struct list players;
    struct list runnable;
    struct list leaving;
    struct table strangers; /* their number, by network */
    size_t stranger_count;
    size_t logins_under_way;
    bool is_writing_positions;
    int64_t next_positions;
    int64_t next_logouts;
    int64_t next_sweep;

    struct table entities; /* by the hash of the id */
    struct table blocks;   /* by the hash of the corner */

    struct list area_servers;
    struct table awaited; /* players, by the id of their command */
    uint64_t last_command;
    struct quota failures; /* by behaviour */
    struct buffer relayed; /* messages for the other servers */
    bool is_relaying;

    _Atomic int64_t player_count;
    _Atomic int64_t command_count;
    _Atomic int64_t retry_count;
};

/* The items of a buffer that holds an array. */
#define ITEMS_OF(type, buffer) ((type *)(void *)(buffer).data)
#define COUNT_IN(type, buffer) ((buffer).length / sizeof(type))

static inline uint64_t live_hash(const struct live *live, const char *text)
{
    return secret_hash_text(&live->services->secret, text);
}

static inline void live_reset_scratch(struct live *live)
{
    enum {
        KEPT_BYTES = 256 * 1024
    };
    arena_reset(&live->scratch, KEPT_BYTES);
}

static inline void player_send(struct player *player, const struct buffer *tags)
{
    if (player->transport && tags->length)
        player->live->host.send(player->transport, (struct span){tags->data, tags->length});
}

/* A command as the queue holds it. */
struct player_command {
    const char *verb; /* in small letters, or empty for a notice, which is its one value */
    struct value values[COMMAND_MAX_VALUES];
    size_t count;
};

/* live.c. A job is a zeroed struct of `size` bytes that starts with a struct live_job. It is freed
 * after `finish`. */
void *live_new_job(struct live *live, size_t size,
                   void (*finish)(struct live_job *job, struct problem problem));
void live_submit(struct live_job *job, job_function *run, void *context);

/* players.c */
void players_step(struct live *live);
/* Ends the sessions that are overdue or banned, or all if the server is stopping. */
void players_sweep(struct live *live);
/* `message` may be NULL. */
void player_end(struct player *player, const char *message);
/* Ends the session of a character that has logged in elsewhere, or is deleted. It is not logged
 * out. */
void player_evict(struct player *player, const char *message);
/* Has the command at the head of the queue tried, or tried again. */
void player_wake(struct player *player);
/* Takes that command off the queue, after telling the player `message` unless that is NULL. */
void player_end_command(struct player *player, const char *message);

/* positions.c */
void positions_step(struct live *live);

/* tasks.c: fills all but the task's command and epoch, and the attempt's `scene` and `modules`.
 * Returns false if the actor, or a behaviour that takes part, does not fit. */
bool tasks_build(struct player *player, const struct world_setup *setup,
                 const struct player_command *command, struct area_task *task);

/* commands.c */
void commands_start(struct player *player, const struct player_command *command);
/* Gives up waiting for a verdict. */
void commands_cancel(struct player *player);
/* Ends the area servers that no longer answer. */
void commands_sweep(struct live *live);

/* verdicts.c: `bytes` is the verdict as it was packed. */
void verdicts_take(struct player *player, const struct area_verdict *verdict, struct span bytes);

/* sight.c */
struct entity *sight_find(const struct live *live, const char *id);
struct block *sight_block(const struct live *live, struct cell cell);
/* `object` is the character, as the game sees it. */
void sight_enter(struct player *player, const struct object *object, struct cell cell);
void sight_move(struct player *player, struct cell cell);
void sight_leave(struct player *player);
/* These read objects again, and tell players what has changed. */
void sight_refresh(struct live *live, const char *id);
void sight_refresh_all(struct live *live);

/* messages.c */
void messages_tell(struct player *player, const char *text);
void messages_deliver(struct player *actor, const struct area_verdict *verdict);
void messages_receive_relayed(struct live *live, struct span data);
void messages_relay(struct live *live);

/* tag_text.c. Each tag ends a line. */
void tag_text_id(struct buffer *out, const char *id);
/* `from` is NULL for a notice, and otherwise a name for chat. */
void tag_text_message(struct buffer *out, const char *from, const char *text);
void tag_text_gone(struct buffer *out, const struct entity *entity);
/* Writes the axes that differ from `before`, or with NULL all. */
void tag_text_position(struct buffer *out, const struct entity *entity, const struct cell *before);
void tag_text_whole(struct buffer *out, const struct entity *entity,
                    const struct appearance *appearance);
/* Brings the appearance up to date, and appends the tags for what has changed. */
void tag_text_update(struct buffer *out, struct arena *arena, const struct entity *entity,
                     struct appearance *appearance, const char *name,
                     const struct properties *properties);
void appearance_free(struct appearance *appearance);
