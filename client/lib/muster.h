/* libmuster: the client library that connects a game to a Muster server, for C99 and C++.
 *
 * The library starts one thread, which keeps the peer registered, sends its reports and checks for
 * updates, and a second one for links. The game's callbacks run only inside muster_poll(), on the
 * thread that calls it. Use a `struct muster` from one thread at a time. All strings are UTF-8. The
 * library aborts if it runs out of memory.
 *
 * The parts of this header are: registration and reports, tags, links between peers, teleports, the
 * server list, the other calls to the server, and the live world. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MUSTER_ERROR_SIZE = 256
};

struct muster;
struct muster_report;

struct muster_contact {
    const char *address; /* IPv4 or IPv6, as text */
    uint16_t port;
};

struct muster_lease {
    const char *address; /* this peer's address, as the server sees it */
    const char *handle;  /* this peer's public name */
    int64_t peers;       /* how many share its channel and version line, itself included */
    const struct muster_contact *contacts;
    size_t contact_count;
};

struct muster_update {
    const char *version;
    const char *notes;
    const char *url; /* of the signed manifest */
    bool critical;
};

struct muster_error {
    const char *doing;  /* "register", "report", "check", "link", "list" or "call" */
    const char *code;   /* such as "version_disabled", or "unavailable" if no answer came */
    const char *detail; /* a message for people to read */
    double retry_in;    /* seconds until the next attempt, or until one may work */
};

struct muster_location {
    double latitude;
    double longitude;
};

/* Start from a zeroed struct. muster_open() copies what it needs, strings included. When
 * muster-launcher started the game, `server`, `version`, `platform`, `track` and `install` default
 * to the launcher's values. */
struct muster_options {
    const char *server;  /* such as "https://game.example" */
    const char *version; /* the game's version */
    uint16_t port;       /* where the peer listens. With 0 it does not register */
    const char *channel; /* by default the server's default channel */
    const char *id;      /* a secret UUID that identifies this peer. By default a new one */
    const struct muster_location *location; /* used if the server cannot locate the address */

    const char *platform; /* by default this machine's, such as "linux-x86_64" */
    const char *track;    /* by default "stable" */
    /* A UUID that stays the same for this install. Without one, the game is offered a staged
     * rollout only when that reaches 100%. */
    const char *install;

    /* Each callback may be NULL, and gets `user` as its first argument. The other arguments are
     * valid only during the call. */
    void *user;
    /* Called after each registration and renewal. The contacts replace the earlier ones. */
    void (*on_lease)(void *user, const struct muster_lease *lease);
    /* Called when a report is due, to add every species of the game's world to it. Without this
     * callback, no reports are sent. */
    void (*on_report)(void *user, struct muster_report *report);
    /* Called once for each newer version, and again if it becomes critical. Without this callback,
     * the library does not check for updates. */
    void (*on_update)(void *user, const struct muster_update *update);
    /* Called when a request has failed. The library tries again by itself. */
    void (*on_error)(void *user, const struct muster_error *error);
};

/* Starts the library's thread, and returns without waiting for the server. If an option is invalid,
 * returns NULL and writes the reason to `error`, unless that is NULL. */
struct muster *muster_open(const struct muster_options *options, char error[MUSTER_ERROR_SIZE]);

/* Runs the callbacks that are pending. Call it often, such as once a frame. It never waits for the
 * network. */
void muster_poll(struct muster *muster);

/* Takes the peer off the server's lists, and frees `muster`, which may be NULL. It waits up to a
 * second for the server, and before that up to a second for messages that are queued on links. Do
 * not call it from a callback. */
void muster_close(struct muster *muster);

/* Adds a species to the report. Call it inside on_report, once for each species. */
void muster_report_species(struct muster_report *report, const char *name, int64_t population);
/* Adds a counter, such as "births", to the species that was added last. `events` is the number
 * since the previous on_report. */
void muster_report_counter(struct muster_report *report, const char *name, int64_t events);

/* Sets a callback for each species of a report that the server has blacklisted, which the game
 * should remove. It gets the options' `user`, and the name as the report had it. */
void muster_watch_blacklist(struct muster *muster,
                            void (*on_blacklisted)(void *user, const char *name));

/* Tags.
 *
 * These functions read and write the tags of Perenthia's protocol. A tag, such as
 * {OBJ|PROP|3756|"X"|45}, has a name, a type and values. */

enum muster_value_kind {
    MUSTER_BOOLEAN = 1,
    MUSTER_INTEGER, /* a whole number such as 45.0 is also read as this */
    MUSTER_NUMBER,
    MUSTER_STRING,
};

struct muster_value {
    enum muster_value_kind kind;
    int64_t integer; /* of an integer; 1 or 0 for a boolean */
    double number;   /* of a number; the reader also sets it for an integer */
    const char *string;
};

struct muster_tag {
    const char *name; /* the reader converts it to capitals */
    const char *type; /* in capitals too; empty if a value follows the name */
    const struct muster_value *values;
    size_t count;
};

/* Reads one stream of tags, on one thread at a time. */
struct muster_tag_reader;

struct muster_tag_reader *muster_tag_reader_new(void);
void muster_tag_reader_free(struct muster_tag_reader *reader);

/* Parses the stream's next piece, of any size, and calls `on_tag` for each tag that it completes.
 * The tag is valid only during that call. Returns false on an error, after which the reader parses
 * nothing more. */
bool muster_tag_reader_feed(struct muster_tag_reader *reader, const void *bytes, size_t length,
                            void (*on_tag)(void *context, const struct muster_tag *tag),
                            void *context);

/* Call this at the end of the stream. Returns false if there was an error, or if the last tag is
 * unfinished. */
bool muster_tag_reader_finish(struct muster_tag_reader *reader);

/* Returns the error message, or NULL if there was no error. `offset`, unless NULL, gets the bad
 * tag's byte offset in the stream. */
const char *muster_tag_reader_error(const struct muster_tag_reader *reader, uint64_t *offset);

/* Appends the tag to the string in `text`, a buffer of `size` bytes, and returns NULL. If the
 * format cannot represent the tag, or it does not fit, changes nothing and returns an error
 * message. */
const char *muster_tag_write(char *text, size_t size, const struct muster_tag *tag);

/* Links.
 *
 * A link is an encrypted connection to another peer, which works through NAT. It starts on the
 * server's relay, moves to a direct path where there is one, and falls back if that fails. A peer
 * is named by its handle, and can link to its contacts and to the listed servers of its channel and
 * version line. A link opens when it is first needed, from either side.
 *
 * From here on, a struct that the game fills starts with `size`. Zero the struct, and set that to
 * its sizeof. Later versions may add members at the end of any struct. */

enum {
    MUSTER_MAX_BYTES = 16 * 1024 * 1024, /* of a message, and of a creature's code or state */
    MUSTER_MAX_UNRELIABLE_BYTES = 1124,
    MUSTER_MAX_NAME_BYTES = 255,
    MUSTER_HASH_SIZE = 65,
};

enum muster_status {
    MUSTER_OK,
    MUSTER_INVALID, /* such as a handle that is not 16 hexadecimal digits, or is this peer's own */
    MUSTER_TOO_LARGE, /* beyond one of the limits above */
    MUSTER_BUSY,      /* too much is queued, or there are too many links. Try again later */
    MUSTER_BLOCKED,   /* that peer is cut off for now */
    MUSTER_NO_LINKS,  /* `muster` is not from muster_open_linked() */
};

/* Returns a few words for people to read. */
const char *muster_status_text(enum muster_status status);

enum muster_path {
    MUSTER_NO_PATH,
    MUSTER_RELAYED,
    MUSTER_DIRECT,
};

struct muster_link {
    const char *handle;
    enum muster_path path; /* MUSTER_NO_PATH if the link has ended, or could not be opened */
    const char *reason;    /* why, in that case, and otherwise NULL */
};

struct muster_message {
    const char *from;
    const void *bytes; /* followed by a zero byte, so a text can be used as it is */
    size_t length;
};

/* A creature that is on its way to this peer. All of it comes from a stranger. */
struct muster_arrival {
    const char *from;
    const char *name;      /* valid UTF-8 without control characters */
    const char *code_hash; /* as muster_hash() writes it */
    size_t code_length;
    const void *code;  /* only in on_code, and followed by a zero byte */
    const void *state; /* only in on_arrival, and followed by a zero byte */
    size_t state_length;
};

enum muster_answer {
    MUSTER_REFUSE,
    MUSTER_HAVE_CODE,
    MUSTER_NEED_CODE,
    MUSTER_ASK_AGAIN, /* in a tenth of a second. After ten seconds of that, it is refused */
};

/* A creature for which the receiver is ready. */
struct muster_departure {
    uint64_t tag;
    const char *to;
    const char *name;
    /* on_departure sets these two. The library copies the state after the callback returns, so it
     * must not be on the callback's stack. */
    const void *state;
    size_t state_length;
};

enum muster_delivery {
    MUSTER_DELIVERED = 1, /* the receiver has saved the creature */
    MUSTER_NOT_DELIVERED, /* it has not, and never will */
    MUSTER_UNKNOWN,       /* the state went, and no answer came. The creature must stay away */
};

struct muster_outcome {
    uint64_t tag;
    const char *to; /* NULL if no contact was found */
    const char *name;
    enum muster_delivery delivery;
    const char *reason; /* NULL if it was delivered */
    /* Not NULL only if the game must take the creature back: it has departed, and was not
     * delivered. This is the state that on_departure gave, followed by a zero byte. */
    const void *state;
    size_t state_length;
};

struct muster_link_options {
    size_t size;
    bool relay_only; /* no other peer learns this one's address, and every link stays relayed */
    int max_links;   /* by default 64, and at most 1,024 */

    /* Each callback may be NULL, and gets the `user` of the muster_options. Its other arguments are
     * valid only during the call. It may call any function but muster_poll() and muster_close(). */

    /* Called after on_lease, with the contacts that take links. They replace the earlier ones. */
    void (*on_contacts)(void *user, const char *const *handles, size_t count);
    /* Called when a link opens, changes its path or ends, and when one cannot be opened. */
    void (*on_link)(void *user, const struct muster_link *link);
    void (*on_message)(void *user, const struct muster_message *message);

    /* The receiver of a teleport is asked whether it wants the creature, and has its code. Without
     * this callback and on_arrival, every creature is refused. */
    enum muster_answer (*on_offer)(void *user, const struct muster_arrival *arrival);
    /* After MUSTER_NEED_CODE, gives the code, whose hash has been checked. False refuses it. */
    bool (*on_code)(void *user, const struct muster_arrival *arrival);
    /* Gives the state. Return true once the creature is saved, or false to keep none of it. */
    bool (*on_arrival)(void *user, const struct muster_arrival *arrival);

    /* The sender of a teleport takes the creature out of its world, saves that, sets the state and
     * returns true. False calls the teleport off, as for a creature that has died meanwhile. */
    bool (*on_departure)(void *user, struct muster_departure *departure);
    /* Called once for each teleport, unless muster_close() comes first. */
    void (*on_outcome)(void *user, const struct muster_outcome *outcome);
};

/* Works like muster_open(), and also takes links. They use the UDP port `port`, or any free one if
 * that is 0 or in use. The peer always registers. If the server cannot be reached over UDP,
 * on_error gets "link" with the code "udp_blocked", and if the server has no links, "links_off". */
struct muster *muster_open_linked(const struct muster_options *options,
                                  const struct muster_link_options *link_options,
                                  char error[MUSTER_ERROR_SIZE]);

/* Opens a link ahead of its use, such as to join a listed server. on_link gives the result. */
enum muster_status muster_connect(struct muster *muster, const char *handle);

/* Ends a link, if there is one, and refuses that peer for `seconds`, which may be 0. What is queued
 * for it gets a second to arrive. */
enum muster_status muster_disconnect(struct muster *muster, const char *handle, int seconds);

/* Queues a copy of a message. Reliable messages arrive once and in order, unless the link ends,
 * which on_link tells. An unreliable one may be lost or overtaken, and waits for no other. It is
 * sent reliably all the same while the link is still opening, or if it is longer than
 * MUSTER_MAX_UNRELIABLE_BYTES. muster_close() waits up to a second for what is queued. */
enum muster_status muster_send(struct muster *muster, const char *handle, const void *bytes,
                               size_t length, bool reliable);

/* Returns a link's path now. `round_trip`, unless NULL, gets seconds, or 0 if it is not known. */
enum muster_path muster_path_to(struct muster *muster, const char *handle, double *round_trip);

/* Returns how many datagrams were dropped as forged, replayed, cut or oversized. */
uint64_t muster_dropped_datagrams(struct muster *muster);

/* Teleports.
 *
 * A teleport moves a creature to another peer, so that it never exists twice:
 *
 *     sender                            receiver
 *     muster_teleport()  -- offer -->   on_offer
 *                        -- code  -->   on_code, only if it needs the code
 *     on_departure       -- state -->   on_arrival
 *     on_outcome         <-- saved --
 *
 * The creature lives on at the sender until on_departure. Offer it only once at a time. */

struct muster_creature {
    size_t size;
    const char *to;   /* a handle, or NULL for a random contact that answers */
    const char *name; /* of its species */
    const void *code;
    size_t code_length;
    uint64_t tag; /* the game's own number for it, which the sender's callbacks get */
};

/* Copies what it needs. Only after MUSTER_OK is there an outcome. It needs on_departure. */
enum muster_status muster_teleport(struct muster *muster, const struct muster_creature *creature);

/* Writes the SHA-256 of the bytes as 64 lower-case hexadecimal digits. */
void muster_hash(const void *bytes, size_t length, char hash[MUSTER_HASH_SIZE]);

/* The server list. */

struct muster_property {
    const char *name;
    struct muster_value value;
};

struct muster_listing {
    size_t size;
    const char *name;
    int players;
    int max_players;
    const struct muster_property *properties;
    size_t property_count;
};

/* Puts this peer in the server list, changes its entry, or with NULL takes it out. The peer must
 * register. Quick changes are sent together, a few seconds late. If the server refuses the listing,
 * on_error gets "list", and the peer stays registered without one. */
enum muster_status muster_set_listing(struct muster *muster, const struct muster_listing *listing);

/* The functions below ask the server in the background, one at a time and in order, and do not try
 * again. After MUSTER_OK, muster_poll() calls `done` once, unless that is NULL or muster_close()
 * comes first. `done` gets either an error or a result, which is valid only during the call. */

/* A member that is zero selects all. */
struct muster_server_query {
    size_t size;
    const char *words;             /* of the name */
    const char *country;           /* such as "JP" */
    const char *const *properties; /* such as "map:dm17". All must hold */
    size_t property_count;
    const char *sort;   /* "-players" (the default), "name" or "distance" */
    int limit;          /* by default 100 */
    const char *cursor; /* the last page's `next` */
    bool everywhere;    /* also those of other channels and version lines, which it cannot join */
};

struct muster_server {
    const char *handle;
    const char *name;
    int players;
    int max_players;
    const struct muster_property *properties;
    size_t property_count;
    const char *address; /* NULL if it is relay only */
    uint16_t port;
    bool takes_links;
    const char *version;
    const char *channel;
    const char *country; /* or NULL */
};

struct muster_servers {
    const struct muster_server *const *items;
    size_t count;
    const char *next; /* NULL on the last page */
};

/* `query` may be NULL. */
enum muster_status muster_find_servers(struct muster *muster,
                                       const struct muster_server_query *query,
                                       void (*done)(void *context, const struct muster_error *error,
                                                    const struct muster_servers *servers),
                                       void *context);

/* The catalogue of species. */

/* A member that is zero selects all. Only species of the game's version line are listed. */
struct muster_species_query {
    size_t size;
    const char *kind;
    const char *author;
    bool only_extinct;
    int limit;          /* by default 100 */
    const char *cursor; /* the last page's `next` */
};

struct muster_species {
    const char *name;
    const char *kind;
    const char *author;
    const char *version;
    size_t code_length;
    int64_t population;
    int64_t peers;
    bool extinct;
};

struct muster_catalogue {
    const struct muster_species *const *items;
    size_t count;
    const char *next; /* NULL on the last page */
};

/* `query` may be NULL. */
enum muster_status muster_list_species(struct muster *muster,
                                       const struct muster_species_query *query,
                                       void (*done)(void *context, const struct muster_error *error,
                                                    const struct muster_catalogue *catalogue),
                                       void *context);

/* `error` is NULL after a success. */
typedef void (*muster_done)(void *context, const struct muster_error *error);

struct muster_new_species {
    size_t size;
    const char *name;
    const char *kind;
    const char *author;
    const char *email; /* may be NULL. Only admins see it */
    const void *code;
    size_t code_length;
};

/* Adds a species to the catalogue. The error "name_taken" means that it has one of that name. */
enum muster_status muster_introduce_species(struct muster *muster,
                                            const struct muster_new_species *species,
                                            muster_done done, void *context);

/* The code is followed by a zero byte. */
typedef void (*muster_code_done)(void *context, const struct muster_error *error, const void *code,
                                 size_t length);

enum muster_status muster_get_code(struct muster *muster, const char *name, muster_code_done done,
                                   void *context);

/* Brings back an extinct species. Of all the peers that ask, one gets its code. */
enum muster_status muster_reintroduce_species(struct muster *muster, const char *name,
                                              muster_code_done done, void *context);

/* The admin's messages, and reports to the admin. */

struct muster_messages {
    const char *welcome;
    const char *message_of_the_day; /* empty for none */
};

enum muster_status muster_get_messages(struct muster *muster,
                                       void (*done)(void *context, const struct muster_error *error,
                                                    const struct muster_messages *messages),
                                       void *context);

/* `log` is the error, and then its stack. `comment` and `description` may be NULL. muster_close()
 * still sends these two, within its second. Do not call them from a signal handler: write the log
 * to a file there, and report it at the next start. */
enum muster_status muster_report_crash(struct muster *muster, const char *log, const char *comment,
                                       muster_done done, void *context);
enum muster_status muster_report_bug(struct muster *muster, const char *title,
                                     const char *description, muster_done done, void *context);

/* The live world.
 *
 * A connection of one player, which needs no `struct muster`. It has a thread of its own, and its
 * callbacks run only inside muster_world_poll(). It does not reconnect, since a ticket works once.
 */

struct muster_world;

struct muster_world_options {
    size_t size;
    const char *server; /* such as "https://game.example" */
    /* From the game's own server. Without one, the player is a guest: the one whose key is given,
     * or else a new one, who may have a name. */
    const char *ticket;
    const char *guest_key;
    const char *guest_name;

    /* Each callback may be NULL. The arguments are valid only during the call. */
    void *user;
    /* Gives a guest's key, which the game keeps for the next visit. */
    void (*on_guest)(void *user, const char *guest_key);
    /* The first {OBJ|PLAYER} is the player's own character. A refused ticket gives a {MSG|SYSTEM}.
     */
    void (*on_tag)(void *user, const struct muster_tag *tag);
    /* Called once, after the last tag, if the connection ends or cannot be made. `doing` is "play".
     */
    void (*on_close)(void *user, const struct muster_error *error);
};

/* Returns without waiting for the server. If an option is invalid, returns NULL and writes the
 * reason to `error`, unless that is NULL. */
struct muster_world *muster_world_open(const struct muster_world_options *options,
                                       char error[MUSTER_ERROR_SIZE]);

/* Queues {CMD|verb|"first"|"second"}, such as "MOVE", "north" and NULL. It may be called at once
 * after muster_world_open(). The strings may be a player's own text: a quote that tags cannot carry
 * becomes ”. */
enum muster_status muster_world_command(struct muster_world *world, const char *verb,
                                        const char *first, const char *second);
/* Queues a command with any values. */
enum muster_status muster_world_send(struct muster_world *world, const struct muster_tag *command);

/* Runs the callbacks that are pending. It never waits for the network. */
void muster_world_poll(struct muster_world *world);
/* Logs out, and frees `world`, which may be NULL. Commands that have had no answer may be dropped.
 * Do not call it from a callback. */
void muster_world_close(struct muster_world *world);

#ifdef __cplusplus
}
#endif
