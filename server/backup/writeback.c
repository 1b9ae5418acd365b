#include "server/backup/writeback.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

enum {
    PAUSE_NANOSECONDS = 10 * 1000 * 1000,
};

static void *keep_sending(void *context)
{
    const struct trickle *trickle = context;
    while (!trickle->stopping) {
        /* It does not wait for the result, so an error is left for the final fsync() to find. */
        sync_file_range(trickle->file, 0, 0, SYNC_FILE_RANGE_WRITE);
        nanosleep(&(struct timespec){0, PAUSE_NANOSECONDS}, NULL);
    }
    return NULL;
}

void trickle_start(struct trickle *trickle, int file)
{
    trickle->file = file;
    atomic_init(&trickle->stopping, false);
    if (pthread_create(&trickle->thread, NULL, keep_sending, trickle) != 0)
        abort();
}

void trickle_stop(struct trickle *trickle)
{
    trickle->stopping = true;
    pthread_join(trickle->thread, NULL);
}
