#include "server/feedback/feedback.h"

#include "base/buffer.h"
#include "base/text/utf8.h"
#include "base/types/network_quota.h"
#include "base/types/networks.h"
#include "server/store/cleanup.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SHORT_BYTES = 200,
    COMMENT_BYTES = 2000,
    LONG_BYTES = 16000,
    ROW_BYTES = 120,
    CAUSE_LINES = 3,
    DROPPED_AT_ONCE = 500,
    SHARES = 64, /* a sender's fair share of feedback.keep_bytes is one of these */
    SENDER_BITS = 16,
};

struct feedback {
    const struct services *services;
    /* Only the store's thread uses these. */
    struct network_quota sent[FEEDBACK_USAGE + 1];
    uint64_t submissions;
    int64_t cleanup_due;
};

static bool drop_old(void *context, struct transaction *transaction, int64_t wall)
{
    const struct feedback *feedback = context;
    const int64_t keep = services_settings(feedback->services)->feedback.keep;
    return db_feedback_drop_before(transaction->db, wall - keep, DROPPED_AT_ONCE) ==
           DROPPED_AT_ONCE;
}

bool feedback_tick(void *context, struct instant now, bool last)
{
    struct feedback *feedback = context;
    const int64_t keep = services_settings(feedback->services)->feedback.keep;
    return keep && !last &&
           cleanup_if_due(feedback->services->store, now, &feedback->cleanup_due, MIN(keep, MINUTE),
                          drop_old, feedback);
}

struct feedback *feedback_open(const struct services *services)
{
    struct feedback *feedback = memory_alloc(1, sizeof *feedback);
    feedback->services = services;
    return feedback;
}

void feedback_close(struct feedback *feedback)
{
    for (size_t i = 0; feedback && i < COUNT_OF(feedback->sent); i++)
        network_quota_free(&feedback->sent[i]);
    free(feedback);
}

static bool is_word_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Words that start with a digit are addresses, counts and line numbers, which differ from one crash
 * to the next and from build to build. */
static void add_without_numbers(struct buffer *out, struct span line)
{
    bool in_number = false;
    for (size_t i = 0; i < line.length; i++) {
        const char byte = line.data[i];
        const bool starts = byte >= '0' && byte <= '9' && (!i || !is_word_byte(line.data[i - 1]));
        in_number = starts || (in_number && is_word_byte(byte));
        if (!in_number)
            buffer_add_char(out, byte);
    }
}

/* The title is the log's first line, and the cause a hash of its first few. */
static void set_title_and_cause(struct feedback_row *row, const struct secret *secret,
                                struct arena *arena)
{
    struct buffer normalized = {0};
    struct span rest = span_of(row->text ? row->text : "");
    struct span line;
    for (size_t lines = 0; lines < CAUSE_LINES && span_split(&rest, '\n', &line);) {
        line = span_trim(line);
        if (line.length && !lines++)
            row->title = arena_copy(arena, line.data, line.length);
        add_without_numbers(&normalized, line);
    }
    row->cause =
        arena_format(arena, "%016" PRIx64, secret_hash_text(secret, buffer_text(&normalized)));
    buffer_free(&normalized);
}

/* Cuts the text to `max` bytes, and makes an empty one NULL. Returns its new length. */
static int64_t truncate_text(const char **text, size_t max, struct arena *arena)
{
    const size_t length = *text ? strlen(*text) : 0;
    if (length > max)
        *text = arena_copy(arena, *text, utf8_valid_length((struct span){*text, max}));
    if (!length)
        *text = NULL;
    return (int64_t)MIN(length, max);
}

struct feedback_job {
    struct job job;
    struct feedback *feedback;
    enum feedback_kind kind;
    struct feedback_row row;
    int64_t bytes;
    struct caller caller;
};

/* Returns the report to delete next: the oldest of the largest sender, if that sender has several
 * and is over its share. So a flood pushes out its own reports. Otherwise the oldest of all. */
static struct feedback_entry next_to_delete(struct db *db, enum feedback_kind kind,
                                            int64_t keep_bytes)
{
    const int64_t sender = db_feedback_largest_sender(db, kind);
    const struct feedback_entry oldest = db_feedback_oldest(db, kind, sender);
    return db_feedback_bytes(db, kind, sender) > MAX(keep_bytes / SHARES, oldest.bytes)
               ? oldest
               : db_feedback_oldest(db, kind, FEEDBACK_ALL_SENDERS);
}

/* Deletes reports while at least `keep_bytes` would remain, so the last report over the limit
 * stays. After that limit was lowered, it takes several calls to reach it. */
static void delete_excess(struct db *db, enum feedback_kind kind, int64_t keep_bytes)
{
    int64_t excess = db_feedback_bytes(db, kind, FEEDBACK_ALL_SENDERS) - keep_bytes;
    for (size_t i = 0; keep_bytes && excess > 0 && i < DROPPED_AT_ONCE; i++) {
        const struct feedback_entry entry = next_to_delete(db, kind, keep_bytes);
        excess -= entry.bytes;
        if (excess >= 0)
            db_feedback_delete(db, &entry);
    }
}

/* A whole IPv6 /48 is one sender. An address with raised limits takes turns among several senders,
 * and so has that many shares. */
static int64_t sender_of(struct feedback *feedback, const struct caller *caller)
{
    const uint64_t parts[] = {network_wide(&caller->address),
                              feedback->submissions++ % (uint64_t)caller_limit(caller, 1)};
    const uint64_t hash = secret_hash(&feedback->services->secret, parts, sizeof parts);
    return (int64_t)(hash >> (64 - SENDER_BITS));
}

static struct problem test_rate(struct network_quota *sent, const struct caller *caller,
                                int64_t limit)
{
    const int64_t wait = network_quota_take(sent, caller, limit, HOUR);
    if (!wait)
        return NO_PROBLEM;
    return problem_at_limit("feedback.max_per_hour",
                            problem_for(wait, PROBLEM_RATE_LIMITED,
                                        "%s has reached the limit of %" PRId64
                                        " such reports in an hour (feedback.max_per_hour)",
                                        network_words(&caller->address),
                                        caller_limit(caller, limit)));
}

static struct problem write_submission(void *context, struct transaction *transaction)
{
    struct feedback_job *submission = context;
    struct feedback *feedback = submission->feedback;
    const struct settings *settings = services_settings(feedback->services);
    TRY(test_rate(&feedback->sent[submission->kind], &submission->caller,
                  settings->feedback.max_per_hour));
    submission->row.at = transaction->now.wall;
    const struct feedback_entry entry = {.kind = submission->kind,
                                         .sender = sender_of(feedback, &submission->caller),
                                         .bytes = submission->bytes};
    db_feedback_add(transaction->db, &entry, &submission->row);
    delete_excess(transaction->db, entry.kind, settings->feedback.keep_bytes);
    return NO_PROBLEM;
}

void feedback_submit(struct feedback *feedback, enum feedback_kind kind,
                     const struct feedback_row *row, const struct caller *caller,
                     struct arena *arena, struct completion *completion)
{
    struct feedback_job *submission = arena_alloc(arena, 1, sizeof *submission);
    *submission = (struct feedback_job){
        {write_submission, submission, completion}, feedback, kind, *row, ROW_BYTES, *caller};
    struct feedback_row *kept = &submission->row;
    submission->bytes += truncate_text(&kept->text, LONG_BYTES, arena);
    submission->bytes += truncate_text(&kept->comment, COMMENT_BYTES, arena);
    if (kind == FEEDBACK_CRASH)
        set_title_and_cause(kept, &feedback->services->secret, arena);
    const char **const short_texts[] = {&kept->version, &kept->platform, &kept->runtime,
                                        &kept->channel, &kept->contact,  &kept->title};
    for (size_t i = 0; i < COUNT_OF(short_texts); i++)
        submission->bytes += truncate_text(short_texts[i], SHORT_BYTES, arena);

    store_submit(feedback->services->store, &submission->job);
}

struct feedback_rows feedback_list(struct db *reader, struct arena *arena, enum feedback_kind kind,
                                   struct crash_filter only, int64_t skip, int64_t max)
{
    return db_feedback_list(reader, arena, kind, only, skip, max);
}

struct crash_groups feedback_crash_groups(struct db *reader, struct arena *arena, int64_t skip,
                                          int64_t max)
{
    return db_feedback_crash_groups(reader, arena, skip, max);
}

struct crash_counts feedback_crashes_by_time(struct db *reader, struct arena *arena, int64_t from,
                                             int64_t to, int64_t width)
{
    return db_crashes_by_time(reader, arena, from, to, width);
}

struct crash_counts feedback_crashes_by_version(struct db *reader, struct arena *arena)
{
    return db_crashes_by_version(reader, arena);
}
