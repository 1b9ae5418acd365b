/* What a creature's file says about its species. */
#pragma once

#include "base/problem.h"
#include "base/types/name.h"
#include "sandbox/process.h"
#include "vivarium/world/traits.h"

#include <muster.h>

enum {
    MAX_CODE_BYTES = 64 * 1024,
};

struct definition {
    struct arena arena; /* holds the texts */
    struct span code;
    char hash[MUSTER_HASH_SIZE];
    const char *file; /* for messages */
    struct name name;
    const char *author;
    const char *color; /* "#rrggbb", or "" */
    enum kind kind;
    int traits[TRAITS];
};

/* Gives a writer's text one form, however it was saved: UTF-8 without a mark, with LF. */
struct span definition_normalize(struct arena *arena, struct span saved);

/* The mistake of a file with over MAX_CODE_BYTES. */
struct problem definition_too_large(const char *file);

/* Runs the code in a worker, and checks what it returns. A mistake gives "FILE:LINE: REASON".
 * `file` may be NULL, for the species' name. The caller frees the arena, also after a problem. */
struct problem definition_read(const char *worker_program, struct span code, const char *file,
                               struct definition *definition);

/* Starts a worker, and has it run the code. After a problem `worker` is NULL, and `failure` has a
 * kind if the code was the cause. */
struct problem definition_start_worker(const char *worker_program, struct span code,
                                       struct sandbox **worker, struct span *plain,
                                       struct failure *failure);
