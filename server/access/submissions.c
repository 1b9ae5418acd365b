#include "server/access/submissions.h"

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
    pthread_mutex_t lock;
    size_t next; /* the slot that was filled longest ago */
    struct submission_slot slots[MAX_SUBMISSIONS];
};

struct submissions *submissions_open(void)
{
    struct submissions *submissions = memory_alloc(1, sizeof *submissions);
    pthread_mutex_init(&submissions->lock, NULL);
    return submissions;
}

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

const struct submission *submissions_claim(struct submissions *submissions, uint64_t key,
                                           const struct submission *submission, struct arena *arena)
{
    pthread_mutex_lock(&submissions->lock);
    const struct submission_slot *slot = find_slot(submissions, key);
    const struct submission *earlier = slot ? copy(arena, slot->submission) : NULL;
    if (!earlier)
        fill_slot(&submissions->slots[submissions->next++ % MAX_SUBMISSIONS], key, submission);
    pthread_mutex_unlock(&submissions->lock);
    return earlier;
}

void submissions_settle(struct submissions *submissions, uint64_t key,
                        const struct submission *submission)
{
    pthread_mutex_lock(&submissions->lock);
    struct submission_slot *slot = find_slot(submissions, key);
    if (slot)
        fill_slot(slot, key, submission);
    pthread_mutex_unlock(&submissions->lock);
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
