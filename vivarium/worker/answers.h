/* Answers the engine's messages (protocol.h) for one species. */
#pragma once

#include "base/buffer.h"
#include "sandbox/worker/runtime.h"

struct answers_host {
    /* Sends an answer that ends with a failure, and ends the process. It must not allocate. */
    void (*send_last)(struct buffer *answer);
    bool is_unmetered;
    int64_t (*run)(int argument_count, uint64_t seed); /* runtime_run(), or a wrapper of it */
};

/* These return the answer, which is valid until the next call. */
struct buffer *answer_code(const struct answers_host *host, struct span code);
struct buffer *answer_tick(struct span message);
