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
    const struct writeback *writeback = context;
    while (!writeback->stopping) {
        /* It does not wait for the result, so an error is left for the final fsync() to find. */
        sync_file_range(writeback->file, 0, 0, SYNC_FILE_RANGE_WRITE);
        nanosleep(&(struct timespec){0, PAUSE_NANOSECONDS}, NULL);
    }
    return NULL;
}

void writeback_start(struct writeback *writeback, int file)
{
    writeback->file = file;
    atomic_init(&writeback->stopping, false);
    if (pthread_create(&writeback->thread, NULL, keep_sending, writeback) != 0)
        abort();
}

void writeback_stop(struct writeback *writeback)
{
    writeback->stopping = true;
    pthread_join(writeback->thread, NULL);
}
