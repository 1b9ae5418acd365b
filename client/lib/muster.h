/* libmuster: the client library that connects a game to a Muster server, for C99 and C++.
 *
 * The library starts one thread, which keeps the peer registered, sends its reports and checks for
 * updates. The game's callbacks run only inside muster_poll(), on the thread that calls it. Use a
 * `struct muster` from one thread at a time. All strings are UTF-8. The library aborts if it runs
 * out of memory. */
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
    const char *doing;  /* "register", "report" or "check" */
    const char *code;   /* such as "version_disabled", or "unavailable" if no answer came */
    const char *detail; /* a message for people to read */
    double retry_in;    /* seconds until the next attempt */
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

/* Takes the peer off the server's lists, waiting up to a second for that, and frees `muster`, which
 * may be NULL. Do not call it from a callback. */
void muster_close(struct muster *muster);

/* Adds a species to the report. Call it inside on_report, once for each species. */
void muster_report_species(struct muster_report *report, const char *name, int64_t population);
/* Adds a counter, such as "births", to the species that was added last. `events` is the number
 * since the previous on_report. */
void muster_report_counter(struct muster_report *report, const char *name, int64_t events);

/* The rest of this header reads and writes the tags of Perenthia's protocol. A tag, such as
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

#ifdef __cplusplus
}
#endif
