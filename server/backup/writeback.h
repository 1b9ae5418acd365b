/* Sends a file to the disk while it is being written. Left alone, gigabytes would go out at once at
 * the end, and a server's commits on that disk would wait behind them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

struct trickle {
    int file;
    atomic_bool stopping;
    pthread_t thread;
};

void trickle_start(struct trickle *trickle, int file);
void trickle_stop(struct trickle *trickle);
