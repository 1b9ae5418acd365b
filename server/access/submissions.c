/* CHANGE_SUBMISSION holds the key. Unless that is freed, the four texts follow, each after a number
 * that is 1 if it is there. */
#include "server/access/submissions.h"

#include "base/table.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_SUBMISSIONS = 512,
};

struct submission_slot {
    uint64_t key;
    const struct submission *submission; /* NULL in a free slot */
    struct arena arena;
};

struct submissions {
    struct store *store;
    pthread_mutex_t lock;
    size_t next; /* the slot that was filled longest ago */
    struct submission_slot slots[MAX_SUBMISSIONS];
};

void submissions_close(struct submissions *submissions)
{
    if (!submissions)
        return;
    for (size_t i = 0; i < MAX_SUBMISSIONS; i++)
        arena_free(&submissions->slots[i].arena);
    pthread_mutex_destroy(&submissions->lock);
    free(submissions);
}

static const char *copy_text(struct arena *arena, const char *text)
{
    return text ? arena_text(arena, text) : NULL;
}

static const struct submission *copy(struct arena *arena, const struct submission *from)
{
    struct submission *to = arena_alloc(arena, 1, sizeof *to);
    *to = (struct submission){from->at, copy_text(arena, from->place),
                              copy_text(arena, from->message), copy_text(arena, from->secret),
                              copy_text(arena, from->draft)};
    return to;
}

static struct submission_slot *find_slot(struct submissions *submissions, uint64_t key)
{
    for (size_t i = 0; i < MAX_SUBMISSIONS; i++)
        if (submissions->slots[i].submission && submissions->slots[i].key == key)
            return &submissions->slots[i];
    return NULL;
}

static void fill_slot(struct submission_slot *slot, uint64_t key,
                      const struct submission *submission)
{
    arena_free(&slot->arena);
    *slot = (struct submission_slot){.key = key};
    slot->submission = submission ? copy(&slot->arena, submission) : NULL;
}

/* Returns the earlier one, as submissions_claim() does. It is replaced only with NULL for `arena`.
 */
static const struct submission *put(struct submissions *submissions, uint64_t key,
                                    const struct submission *submission, struct arena *arena)
{
    pthread_mutex_lock(&submissions->lock);
    struct submission_slot *slot = find_slot(submissions, key);
    const struct submission *earlier = slot && arena ? copy(arena, slot->submission) : NULL;
    if (!slot && submission)
        slot = &submissions->slots[submissions->next++ % MAX_SUBMISSIONS];
    if (slot && !earlier)
        fill_slot(slot, key, submission);
    pthread_mutex_unlock(&submissions->lock);
    return earlier;
}

static const char *unpack_optional(struct unpacker *from)
{
    return unpack_number(from) ? unpack_text(from) : NULL;
}

static void apply_change(void *submissions, const struct change *change)
{
    struct unpacker from = change_unpacker(change);
    const uint64_t key = unpack_hash(&from);
    const bool is_freed = !from.left;
    struct submission submission = {change->now.steady};
    submission.place = unpack_optional(&from);
    submission.message = unpack_optional(&from);
    submission.secret = unpack_optional(&from);
    submission.draft = unpack_optional(&from);
    put(submissions, key, is_freed ? NULL : &submission, NULL);
}

struct submissions *submissions_open(struct store *store)
{
    struct submissions *submissions = memory_alloc(1, sizeof *submissions);
    submissions->store = store;
    pthread_mutex_init(&submissions->lock, NULL);
    store_subscribe(store, CHANGE_SUBMISSION, apply_change, submissions);
    return submissions;
}

struct submission_job {
    struct submissions *submissions;
    uint64_t key;
    const struct submission *submission;
    struct arena *arena; /* only for a claim */
    const struct submission *earlier;
};

static void free_claims(void *claims, bool committed)
{
    (void)committed;
    table_free(claims);
}

/* The keys that this transaction has claimed. */
static const struct pending_type claims_type = {sizeof(struct table), free_claims};

static struct problem write_change(void *context, struct transaction *transaction)
{
    struct submission_job *job = context;
    const struct submission *submission = job->submission;
    if (job->arena) {
        struct table *claims = transaction_pending(transaction, &claims_type);
        job->earlier = table_number(claims, job->key)
                           ? copy(job->arena, submission)
                           : submissions_find(job->submissions, job->key, job->arena);
        if (job->earlier)
            return NO_PROBLEM;
        table_set_number(claims, job->key, 1);
    }
    struct buffer *data = transaction_add_change(transaction, CHANGE_SUBMISSION);
    pack_hash(data, job->key);
    if (!submission)
        return NO_PROBLEM;
    const char *const texts[] = {submission->place, submission->message, submission->secret,
                                 submission->draft};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        pack_number(data, texts[i] != NULL);
        if (texts[i])
            pack_text(data, texts[i]);
    }
    return NO_PROBLEM;
}

static const struct submission *run(struct submission_job job)
{
    struct store *store = job.submissions->store;
    if (store_is_shared(store) && !store_run(store, write_change, &job).code)
        return job.earlier;
    return put(job.submissions, job.key, job.submission, job.arena);
}

const struct submission *submissions_claim(struct submissions *submissions, uint64_t key,
                                           const struct submission *submission, struct arena *arena)
{
    return run((struct submission_job){submissions, key, submission, arena});
}

void submissions_settle(struct submissions *submissions, uint64_t key,
                        const struct submission *submission)
{
    run((struct submission_job){submissions, key, submission});
}

const struct submission *submissions_find(struct submissions *submissions, uint64_t key,
                                          struct arena *arena)
{
    pthread_mutex_lock(&submissions->lock);
    const struct submission_slot *slot = find_slot(submissions, key);
    const struct submission *found = slot ? copy(arena, slot->submission) : NULL;
    pthread_mutex_unlock(&submissions->lock);
    return found;
}
