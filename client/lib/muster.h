/* libmuster: a game's side of a Muster server, for C99 and C++.
 *
 * A thread of the library's own keeps the peer registered, sends its reports and checks for
 * updates. The game hears of it only inside muster_poll(), on the thread that calls it. Use one
 * `struct muster` from one thread at a time. Texts are UTF-8. Running out of memory aborts. */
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
    const char *address; /* this peer's, as the server sees it */
    const char *handle;  /* its public name */
    int64_t peers;       /* of its channel and version line, itself included */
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
    const char *code;   /* the server's, such as "version_disabled". No answer is "unavailable" */
    const char *detail; /* for people */
    double retry_in;    /* seconds */
};

struct muster_location {
    double latitude;
    double longitude;
};

/* Start from a zeroed struct. All of it is copied. Under muster-launcher, the server, the version,
 * the platform, the track and the install default to the launcher's. */
struct muster_options {
    const char *server;  /* such as "https://game.example" */
    const char *version; /* the game's */
    uint16_t port;       /* where the peer listens. With 0 it does not register */
    const char *channel; /* by default the server's */
    const char *id;      /* a secret UUID that stands for this world. By default a new one */
    const struct muster_location *location; /* for where the server cannot place the address */

    const char *platform; /* by default this machine's, such as "linux-x86_64" */
    const char *track;    /* by default "stable" */
    const char *install;  /* a lasting UUID. Without it, staged rollouts come only once finished */

    /* Each may be NULL. What a callback is given lasts for that call. */
    void *user;
    /* After each registration and renewal. The contacts replace the earlier ones. */
    void (*on_lease)(void *user, const struct muster_lease *lease);
    /* When a report is due: add the whole world to it. Without this, none is sent. */
    void (*on_report)(void *user, struct muster_report *report);
    /* Once for each newer version, and again if it becomes critical. Without this, no checks. */
    void (*on_update)(void *user, const struct muster_update *update);
    /* The library tries again by itself. */
    void (*on_error)(void *user, const struct muster_error *error);
};

/* Returns at once, without a word from the server. Gives NULL for a wrong option, and names it in
 * `error` unless that is NULL. */
struct muster *muster_open(const struct muster_options *options, char error[MUSTER_ERROR_SIZE]);

/* Call it often, such as once a frame. It never waits for the network. */
void muster_poll(struct muster *muster);

/* Not from a callback. Takes the peer off the server's lists, waiting up to a second for that. */
void muster_close(struct muster *muster);

/* Inside on_report. Each species once. */
void muster_report_species(struct muster_report *report, const char *name, int64_t population);
/* For the species that was added last: events since the last on_report, such as "births". */
void muster_report_counter(struct muster_report *report, const char *name, int64_t events);

/* Perenthia's tags, such as {OBJ|PROP|3756|"X"|45}: a name, a type and values. */

enum muster_value_kind {
    MUSTER_BOOLEAN = 1,
    MUSTER_INTEGER, /* also what a whole number such as 45.0 is read as */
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
    const char *name; /* read in capitals */
    const char *type; /* likewise; empty where a value follows the name */
    const struct muster_value *values;
    size_t count;
};

/* Reads one stream of tags, on one thread at a time. */
struct muster_tag_reader;

struct muster_tag_reader *muster_tag_reader_new(void);
void muster_tag_reader_free(struct muster_tag_reader *reader);

/* Takes the stream's next piece, of any size, and calls `on_tag` for each tag that it completes.
 * The tag lasts for that call. False on an error, after which nothing more is read. */
bool muster_tag_reader_feed(struct muster_tag_reader *reader, const void *bytes, size_t length,
                            void (*on_tag)(void *context, const struct muster_tag *tag),
                            void *context);

/* At the stream's end. False on an error, which an unfinished tag is. */
bool muster_tag_reader_finish(struct muster_tag_reader *reader);

/* What is wrong, or NULL. `offset`, unless NULL, gets the bad tag's byte offset in the stream. */
const char *muster_tag_reader_error(const struct muster_tag_reader *reader, uint64_t *offset);

/* Appends the tag to the terminated text in `text`, which has room for `size` bytes, and returns
 * NULL. If the format cannot carry it, or it does not fit, changes nothing and returns why. */
const char *muster_tag_write(char *text, size_t size, const struct muster_tag *tag);

#ifdef __cplusplus
}
#endif
