/* Errors. A function that can fail returns a struct problem by value. It holds a code, which is
 * PROBLEM_NONE on success, and the finished message for the user. It owns no memory, so it may be
 * copied, dropped or passed to another thread. TRY() passes a problem up to the caller. */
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
    PROBLEM_UNAVAILABLE, /* the same request may work later */
    PROBLEM_INTERNAL,    /* a bug in the server or in a template */
    PROBLEM_PRECONDITION_FAILED,
    PROBLEM_RANGE_NOT_SATISFIABLE,
    PROBLEM_OUTCOME_UNKNOWN, /* a write may or may not have been stored */
    PROBLEM_STALE_REVISION,
    PROBLEM_CODES,
};

struct problem {
    enum problem_code code;
    int32_t retry_after; /* seconds, or 0 */
    const char *limit;   /* the setting of the per-address limit that was met, or NULL */
    char field[128];     /* the name of the invalid input, or empty */
    char detail[640];    /* the message; it may quote a user's text, so escape it */
};

/* Returns success. It sets only the first byte of each string, because one request makes dozens of
 * these and zeroing them all would be slow. */
static inline struct problem problem_none(void)
{
    struct problem none;
    none.code = PROBLEM_NONE;
    none.retry_after = 0;
    none.limit = NULL;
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

/* Makes a problem with a formatted message. */
PRINTF_LIKE(2) struct problem problem_of(enum problem_code code, const char *format, ...);
/* Makes a problem that also names the invalid field. */
PRINTF_LIKE(3)
struct problem problem_in(const char *field, enum problem_code code, const char *format, ...);
/* Makes a problem that tells the caller to retry in `wait` milliseconds, rounded up to seconds. */
PRINTF_LIKE(3)
struct problem problem_for(int64_t wait, enum problem_code code, const char *format, ...);

/* Marks a refusal as caused by a limit on one address, so that the server counts who meets that
 * limit. `setting` is a string constant, such as "limits.requests_per_minute". */
struct problem problem_at_limit(const char *setting, struct problem problem);

struct problem_kind {
    const char *name; /* the stable code on the wire */
    unsigned status;  /* in HTTP */
    const char *title;
};

/* Returns how a code appears in a reply. */
const struct problem_kind *problem_kind(enum problem_code code);
