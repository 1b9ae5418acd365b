/* Sends a file to the disk while it is being written. Left alone, gigabytes would go out at once at
 * the end, and a server's commits on that disk would wait behind them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

struct writeback {
    int file;
    atomic_bool stopping;
    pthread_t thread;
};

void writeback_start(struct writeback *writeback, int file);
void writeback_stop(struct writeback *writeback);
