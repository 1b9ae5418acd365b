/* A running game: a world, its data folder, and its connection to a server.
 *
 *     game.c        introduces species, and keeps notices      storage.c     the data folder
 *     network.c     registration, reports and contacts         catalogue.c   who owns a name
 *     teleports.c   creatures that leave and arrive            rehearsal.c   tests new code
 *
 * One thread does all of it, between ticks. */
#pragma once

#include "base/clock.h"
#include "base/types/uuid.h"
#include "vivarium/world/world.h"

enum {
    DEFAULT_SPEED = 5,
    MAX_SPEED = 200,
    NOTICES = 30,
    MAX_CONTACTS = 64,
    CATALOGUE_ANSWERS = 64,
    HANDLE_SIZE = 17,
    NAME_SIZE = MUSTER_MAX_NAME_BYTES + 1,
};

struct notice {
    int64_t number;
    char species[NAME_SIZE]; /* or empty */
    char text[1024];
};

struct contact {
    char handle[HANDLE_SIZE]; /* empty in a free slot */
    bool is_listed;           /* in the latest lease */
    int64_t sent;
    int64_t received;
    int64_t window_end; /* of the limit on its offers */
    int offers;
};

/* What the catalogue has lately said about a name. */
struct catalogue_answer {
    struct game *game;
    char name[NAME_SIZE];
    enum {
        NAME_ASKING = 1,
        NAME_FREE,
        NAME_TAKEN,
        NAME_UNKNOWN, /* the server did not say */
    } state;
    char hash[MUSTER_HASH_SIZE];
    int64_t expires_at;
};

/* The one species that is being sent to the catalogue. */
struct upload {
    uint32_t serial;     /* or 0 */
    bool has_other_code; /* a download said so, which this upload is to confirm */
};

/* Where the code of an introduction comes from. */
enum origin {
    ORIGIN_TRIAL,  /* it replaces the last trial, whatever their names */
    ORIGIN_EDITOR, /* it is refused if it fails its rehearsal */
    ORIGIN_FILE,   /* it is then only kept out of the catalogue, so that the game still starts */
    ORIGIN_PROVEN, /* a sample, or the catalogue: it is not rehearsed */
};

struct introduced {
    const struct species *species;
    bool gets_founders; /* false if it lives here already */
};

struct game {
    struct arena arena;
    struct world *world;
    const struct clock *clock;
    int speed; /* ticks in a second, or 0 in a pause */
    bool is_quitting;
    struct notice notices[NOTICES]; /* a ring */
    int64_t notice_count;

    const char *save_path;
    int lock;
    char id[UUID_TEXT_SIZE]; /* the peer's secret */
    int64_t saved_at;
    bool cannot_save;

    struct muster *muster; /* NULL while it plays alone */
    const char *server;
    char handle[HANDLE_SIZE];
    char trouble[700]; /* why it is not connected, or empty */
    char link_trouble[700];
    char message[2048];
    char update[256];
    int64_t messages_at;
    struct contact contacts[MAX_CONTACTS];
    struct catalogue_answer answers[CATALOGUE_ANSWERS];
    int64_t questions_paid_at; /* when the questions that strangers have caused no longer count */
    struct upload upload;
    int64_t arrivals_paid_at;
    char *departing; /* the state that on_departure gave */
};

static inline int64_t game_now(const struct game *game)
{
    return clock_now(game->clock).steady;
}

/* Takes one use from an allowance of `burst`, which refills by one in each `interval`. */
static inline bool game_take_allowance(const struct game *game, int64_t *paid_at, int64_t interval,
                                       int64_t burst)
{
    const int64_t now = game_now(game);
    if (*paid_at - now >= interval * burst)
        return false;
    *paid_at = MAX(*paid_at, now) + interval;
    return true;
}

/* game.c */
void game_notice(void *game, const struct species *species, const char *text);
/* Releases a species' founders, once the catalogue has agreed or has taken too long. It replaces
 * other code of the same name that is not in the catalogue. `file` may be NULL. */
struct problem game_introduce(struct game *game, struct span code, const char *file,
                              enum origin origin, struct introduced *introduced);
struct problem game_introduce_samples(struct game *game);
/* Does what is due between ticks. */
void game_poll(struct game *game);
void game_tick(struct game *game);

/* rehearsal.c. Gives PROBLEM_RULE_FAILED, with the last failure, if the code fails at once. */
struct problem rehearsal_run(const char *worker_program, const struct definition *definition);

/* storage.c. Opening sets a damaged save aside, and goes on with what is left of it. */
struct problem storage_open(struct game *game, const char *folder, const char *worker_program,
                            bool *is_new);
/* Returns whether the world is on the disk. A failure is a notice. */
bool storage_save(struct game *game);

/* network.c */
struct problem network_open(struct game *game, const char *server, const char *channel,
                            bool relay_only);
void network_poll(struct game *game);
/* Returns whether a Muster server has registered this world, and nothing has failed since. */
bool network_is_connected(const struct game *game);
/* Returns its record, which takes the place of a former contact's if need be, or else NULL. */
struct contact *network_contact(struct game *game, const char *handle);

/* catalogue.c. The answer's state is NAME_ASKING until it has come. */
const struct catalogue_answer *catalogue_ask(struct game *game, const char *name,
                                             bool is_for_stranger);
void catalogue_forget(struct game *game, const char *name);
/* Refuses the name for a while, so that its code is not run again at each offer. */
void catalogue_distrust(struct game *game, const char *name);
/* Checks at once the species that wait for a retry. */
void catalogue_retry(struct game *game);
void catalogue_check_species(struct game *game);

/* teleports.c */
void teleports_set_callbacks(struct muster_link_options *options);
bool teleports_offer(void *game, struct creature *creature);
