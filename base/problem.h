/* A failure as a returned value that already holds the message for the user. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

enum problem_code {
    PROBLEM_NONE,
    PROBLEM_MALFORMED,
    PROBLEM_INVALID_FIELD,
    PROBLEM_UNAUTHORIZED,
    PROBLEM_FORBIDDEN,
    PROBLEM_DENIED,
    PROBLEM_VERSION_DISABLED,
    PROBLEM_NOT_FOUND,
    PROBLEM_METHOD_NOT_ALLOWED,
    PROBLEM_STALE_TICK,
    PROBLEM_NAME_TAKEN,
    PROBLEM_ALREADY_EXISTS,
    PROBLEM_TOO_LARGE,
    PROBLEM_UNSUPPORTED_TYPE,
    PROBLEM_RULE_FAILED,
    PROBLEM_RATE_LIMITED,
    PROBLEM_TOO_SOON,
    PROBLEM_TOO_MANY_PEERS,
    PROBLEM_UNAVAILABLE,
    PROBLEM_CODES,
};

struct problem {
    enum problem_code code;
    int32_t retry_after; /* seconds, or 0 */
    char field[128];     /* the input at fault, or empty */
    char detail[640];    /* may quote users' text: escape it */
};

/* Leaves the texts' other bytes alone: a request passes dozens of these. */
static inline struct problem problem_none(void)
{
    struct problem none;
    none.code = PROBLEM_NONE;
    none.retry_after = 0;
    none.field[0] = none.detail[0] = '\0';
    return none;
}

#define NO_PROBLEM problem_none()

/* Returns from the calling function if the expression gives a problem. */
#define TRY(expression) \
    do { \
        const struct problem tried = (expression); \
        if (tried.code) \
            return tried; \
    } while (0)

PRINTF_LIKE(2) struct problem problem_of(enum problem_code code, const char *format, ...);
PRINTF_LIKE(3)
struct problem problem_in(const char *field, enum problem_code code, const char *format, ...);
/* For a refusal that ends in `wait` milliseconds. */
PRINTF_LIKE(3)
struct problem problem_for(int64_t wait, enum problem_code code, const char *format, ...);

struct problem_kind {
    const char *name; /* the stable code on the wire */
    unsigned status;  /* in HTTP */
    const char *title;
};

const struct problem_kind *problem_kind(enum problem_code code);
