/* Crash, bug and usage reports. */
#pragma once

#include "db/db.h"

/* Stored: never renumber. */
enum feedback_kind {
    FEEDBACK_CRASH,
    FEEDBACK_BUG,
    FEEDBACK_USAGE,
};

/* Each kind fills the members that it has a use for. Any text may be NULL. */
struct feedback_row {
    int64_t id;
    int64_t at;
    const char *cause;
    const char *version;
    const char *platform;
    const char *runtime;
    const char *channel;
    const char *contact;
    const char *title;
    const char *text;
    const char *comment;
    int64_t minutes;
    int64_t creatures;
    int64_t peers;
};

struct feedback_rows {
    struct feedback_row *items;
    size_t count;
};

/* Which report a row is, whose it is, and what it counts as towards feedback.keep_bytes. */
struct feedback_entry {
    int64_t id; /* 0 where there is no such report */
    enum feedback_kind kind;
    int64_t sender;
    int64_t bytes;
};

enum {
    FEEDBACK_ALL_SENDERS = -1,
};

/* Adds a report. The entry's id is ignored. */
void db_feedback_add(struct db *db, const struct feedback_entry *entry,
                     const struct feedback_row *row);
void db_feedback_delete(struct db *db, const struct feedback_entry *entry);

/* These two take a sender, or FEEDBACK_ALL_SENDERS. */
int64_t db_feedback_bytes(struct db *db, enum feedback_kind kind, int64_t sender);
struct feedback_entry db_feedback_oldest(struct db *db, enum feedback_kind kind, int64_t sender);

/* Returns the sender whose reports of that kind take most bytes. */
int64_t db_feedback_largest_sender(struct db *db, enum feedback_kind kind);

/* Deletes up to `max` reports from before that time, and returns how many. */
int64_t db_feedback_drop_before(struct db *db, int64_t wall, int64_t max);

/* A member that is NULL selects all. */
struct crash_filter {
    const char *cause;
    const char *version; /* as the game spelled it */
};

/* Returns reports newest first. */
struct feedback_rows db_feedback_list(struct db *db, struct arena *arena, enum feedback_kind kind,
                                      struct crash_filter only, int64_t skip, int64_t max);

struct crash_group {
    const char *cause;
    const char *title; /* of its latest report, like the version */
    const char *version;
    int64_t count;
    int64_t versions;
    int64_t first_at;
    int64_t last_at;
};

struct crash_groups {
    struct crash_group *items;
    size_t count;
};

/* Returns the crashes grouped by cause, the most frequent first. */
struct crash_groups db_feedback_crash_groups(struct db *db, struct arena *arena, int64_t skip,
                                             int64_t max);
