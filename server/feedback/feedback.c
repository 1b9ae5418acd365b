#include "server/feedback/feedback.h"

#include "base/buffer.h"
#include "base/quota.h"
#include "base/text/utf8.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SHORT_BYTES = 200,
    COMMENT_BYTES = 2000,
    LONG_BYTES = 16000,
    ROW_BYTES = 120,
    CAUSE_LINES = 3,
    DROPPED_AT_ONCE = 500,
};

struct feedback {
    const struct services *services;
    /* The store's thread alone. */
    struct quota sent[FEEDBACK_USAGE + 1];
    int64_t sweep_due;
};

static bool tick(void *context, struct instant now, bool last)
{
    struct feedback *feedback = context;
    const int64_t keep = feedback->services->settings->feedback.keep;
    if (!keep || last || now.steady < feedback->sweep_due)
        return false;
    struct store *store = feedback->services->store;
    const int64_t wall = store_retention_wall(store, now, CLOCK_JUMP_GRACE);
    const int64_t dropped =
        db_feedback_drop_before(store_begin(store), wall - keep, DROPPED_AT_ONCE);
    const bool more = !store_commit(store).code && dropped == DROPPED_AT_ONCE;
    feedback->sweep_due = more ? 0 : now.steady + MIN(keep, MINUTE);
    return more;
}

struct feedback *feedback_open(const struct services *services)
{
    struct feedback *feedback = memory_alloc(1, sizeof *feedback);
    feedback->services = services;
    store_add_periodic_task(services->store, tick, feedback);
    return feedback;
}

void feedback_close(struct feedback *feedback)
{
    for (size_t i = 0; feedback && i < COUNT_OF(feedback->sent); i++)
        quota_free(&feedback->sent[i]);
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
static void find_cause(struct feedback_row *row, const struct secret *secret, struct arena *arena)
{
    struct buffer gist = {0};
    struct span rest = span_of(row->text ? row->text : "");
    struct span line;
    for (size_t lines = 0; lines < CAUSE_LINES && span_split(&rest, '\n', &line);) {
        line = span_trim(line);
        if (line.length && !lines++)
            row->title = arena_copy(arena, line.data, line.length);
        add_without_numbers(&gist, line);
    }
    row->cause = arena_format(arena, "%016" PRIx64, secret_hash_text(secret, buffer_text(&gist)));
    buffer_free(&gist);
}

/* Returns the bytes that are left. */
static int64_t cut(const char **text, size_t max, struct arena *arena)
{
    const size_t length = *text ? strlen(*text) : 0;
    if (length > max)
        *text = arena_copy(arena, *text, utf8_valid_length((struct span){*text, max}));
    if (!length)
        *text = NULL;
    return (int64_t)MIN(length, max);
}

struct submission {
    struct job job;
    struct feedback *feedback;
    enum feedback_kind kind;
    struct feedback_row row;
    int64_t bytes;
    uint64_t network;
    struct completion *completion;
};

static void write_submission(struct job *job, struct db *db, struct instant now)
{
    struct submission *submission = CONTAINER_OF(job, struct submission, job);
    const struct settings *settings = submission->feedback->services->settings;
    struct quota *sent = &submission->feedback->sent[submission->kind];
    const int64_t wait =
        quota_wait(sent, submission->network, settings->feedback.max_per_hour, now.steady);
    if (wait) {
        submission->completion->problem =
            problem_for(wait, PROBLEM_RATE_LIMITED,
                        "this address has sent %" PRId64
                        " such reports in an hour, the limit (feedback.max_per_hour)",
                        settings->feedback.max_per_hour);
        return;
    }
    quota_use(sent, submission->network, HOUR, now.steady);
    submission->row.at = now.wall;
    db_feedback_add(db, submission->kind, &submission->row, submission->bytes,
                    settings->feedback.keep_bytes);
}

static void finish_submission(struct job *job, const struct problem *failure)
{
    struct completion *completion = CONTAINER_OF(job, struct submission, job)->completion;
    completion_finish(completion, failure ? *failure : completion->problem);
}

void feedback_submit(struct feedback *feedback, enum feedback_kind kind,
                     const struct feedback_row *row, const struct caller *caller,
                     struct arena *arena, struct completion *completion)
{
    struct submission *submission = arena_alloc(arena, 1, sizeof *submission);
    *submission = (struct submission){{.write = write_submission, .finish = finish_submission},
                                      feedback,
                                      kind,
                                      *row,
                                      ROW_BYTES,
                                      address_network(&caller->address),
                                      completion};
    struct feedback_row *kept = &submission->row;
    submission->bytes += cut(&kept->text, LONG_BYTES, arena);
    submission->bytes += cut(&kept->comment, COMMENT_BYTES, arena);
    if (kind == FEEDBACK_CRASH)
        find_cause(kept, &feedback->services->secret, arena);
    const char **const short_texts[] = {&kept->version, &kept->platform, &kept->runtime,
                                        &kept->channel, &kept->contact,  &kept->title};
    for (size_t i = 0; i < COUNT_OF(short_texts); i++)
        submission->bytes += cut(short_texts[i], SHORT_BYTES, arena);

    completion->problem = NO_PROBLEM;
    const struct problem problem = store_submit(feedback->services->store, &submission->job);
    if (problem.code)
        completion_finish(completion, problem);
}
