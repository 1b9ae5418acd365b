/* Everything that an operator can set. Durations are milliseconds and sizes bytes. A limit of 0 is
 * off. Settings that a server uses never change, and any thread may read them: a reload makes new
 * ones. */
#pragma once

#include "base/clock.h"
#include "base/problem.h"
#include "base/snapshot.h"
#include "base/types/address.h"
#include "base/types/cell.h"
#include "base/types/name.h"
#include "base/types/place.h"
#include "base/types/version.h"

enum {
    MAX_COUNTERS = 32,
    MAX_REPORTED_SPECIES = 1000,
};

/* A peer that has been silent for this long is forgotten, whatever census.stale_after says. */
#define MAX_REPORT_LIFETIME (30 * DAY)

struct listen_address {
    const char *host; /* without brackets */
    uint16_t port;
};

struct links_listen {
    struct listen_address address; /* `host` is NULL where it follows from server.listen */
    bool is_off;
};

struct public_url {
    const char *whole; /* no slash at the end; NULL where it follows from `listen` */
    const char *path;  /* "" or "/sub/path" */
};

struct geo_override {
    struct address_range range;
    struct place place;
};

struct settings {
    struct snapshot snapshot;
    struct arena arena;   /* holds the texts and lists */
    const char **written; /* each value as it was given, in the order of the table */
    struct {
        struct listen_address listen;
        const char *data;
        const char *database; /* NULL for SQLite in the data folder */
        int64_t drain_time;
        int64_t threads;
        ARRAY_OF(struct address_range) trusted_proxies;
        struct public_url public_url;
    } server;
    struct {
        const char *certificate; /* NULL for plain HTTP */
        const char *key;         /* NULL where it is in the certificate's file */
    } tls;
    struct {
        int64_t level;  /* an enum log_level */
        int64_t format; /* an enum log_format */
    } log;
    struct {
        struct name name;
    } game;
    struct {
        const char *notice; /* or NULL */
        const char *folder; /* or NULL */
        int64_t cache_size;
        ARRAY_OF(const char *) deaths;
    } portal;
    struct {
        int64_t requests_per_minute;
        int64_t max_body;
        int64_t downloads_per_address;
        int64_t connections;
        int64_t connections_per_address;
        int64_t request_time;
        int64_t body_memory;
    } limits;
    struct {
        int64_t lease;
        int64_t renew;
        int64_t max_per_address;
        int64_t max_memory;
        int64_t version_parts;
        struct name default_channel;
        int64_t port;
    } peers;
    struct {
        struct links_listen listen;
        struct listen_address public_address; /* `host` is NULL and `port` 0 where not given */
        int64_t relay_rate;
        int64_t relay_total;
    } links;
    struct {
        ARRAY_OF(const char *) databases;
        ARRAY_OF(struct geo_override) overrides;
    } geo;
    struct {
        int64_t interval;
        int64_t min_gap;
        int64_t stale_after;
        int64_t max_population;
        int64_t max_total;
        int64_t max_species;
        ARRAY_OF(const char *) counters;
        int64_t keep_reports;
        int64_t keep_bytes;
        int64_t max_series;
        int64_t history_bytes;
        int64_t new_names_per_week;
        int64_t large_reports_per_day;
    } census;
    struct {
        int64_t max_storage;
        int64_t max_count;
        int64_t min_gap;
        int64_t max_per_day;
    } species;
    struct {
        struct public_url files_url; /* `whole` is NULL where it is not set */
    } releases;
    struct {
        int64_t max_per_hour;
        int64_t keep;
        int64_t keep_bytes;
    } feedback;
    struct {
        const char *root;
        bool result_names;
    } terrarium;
    struct {
        ARRAY_OF(const char *) private;
        ARRAY_OF(const char *) rankings;
        ARRAY_OF(const char *) columns;
        ARRAY_OF(const char *) less_is_better;
        const char *theme;
        int64_t cache_size;
    } armorial;
    struct {
        bool live;
        struct links_listen listen;
        struct cell start;
        int64_t sight;
        int64_t ticket_time;
        int64_t commands_per_second;
        int64_t max_players;
        bool guests;
        struct name guest_template; /* with no key, none */
        int64_t guests_per_hour;
        int64_t max_guests;
        int64_t keep_guests;
    } world;
};

/* Gives every setting its default. */
void settings_init(struct settings *settings);
void settings_free(struct settings *settings);

/* Like settings_init(), but on the heap. The last snapshot_release() frees them. */
struct settings *settings_new(void);
/* Like settings_new(), with the values of the original. */
struct settings *settings_copy(const struct settings *original);

/* Sets "section.key". A problem names the setting, or the nearest one to an unknown name. */
struct problem settings_set(struct settings *settings, const char *name, const char *value);

/* An INI file, in UTF-8 or UTF-16. A problem gives the line. */
struct problem settings_read_file(struct settings *settings, const char *path);

/* The MUSTER_SECTION_KEY entries of a list like `environ`. */
struct problem settings_read_environment(struct settings *settings, char *const *environment);

/* For a reload: resets the settings that cannot change while a server runs to their running values.
 * Returns the names of those that differed, separated by commas, or "". */
const char *settings_keep_fixed(struct settings *fresh, const struct settings *running);

/* The channel that a caller means: its own, or the default where it gave none. */
static inline const struct name *settings_channel(const struct settings *settings,
                                                  const struct name *given)
{
    return given->key ? given : &settings->peers.default_channel;
}

/* Returns the index of a name in census.counters, ignoring ASCII case, or -1. */
int settings_counter_index(const struct settings *settings, const char *name);

/* Writes and returns the key of a version's line: its first peers.version_parts parts. Returns NULL
 * if no version was given, or if all versions are one line. */
const char *settings_line_key(const struct settings *settings, const struct version *version,
                              char key[VERSION_TEXT_SIZE]);

/* How often peers are told to renew: peers.renew, unless a lease would have ended by then. */
static inline int64_t settings_renew_interval(const struct settings *settings)
{
    return settings->peers.renew < settings->peers.lease ? settings->peers.renew
                                                         : MAX(settings->peers.lease / 3, SECOND);
}

/* How long a report counts in the live totals. */
static inline int64_t settings_report_lifetime(const struct settings *settings)
{
    return settings->census.stale_after ? MIN(settings->census.stale_after, MAX_REPORT_LIFETIME)
                                        : MAX_REPORT_LIFETIME;
}
