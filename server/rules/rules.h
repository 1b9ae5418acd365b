/* The chain of rules that every write must pass before it changes anything. A rule only reads, and
 * may refuse with a reason. A new one is a function and a row in rules.c. */
#pragma once

#include "base/quota.h"
#include "server/caller.h"
#include "server/census/report.h"
#include "server/settings/settings.h"

enum action {
    ACTION_REGISTER = 1 << 0,
    ACTION_REPORT = 1 << 1,
};

/* What a caller wants, and what the subject knows about it. */
struct attempt {
    enum action action;
    const struct caller *caller;
    /* The peers at the caller's network that it would be one more than, or -1 if it adds none. */
    int64_t crowd;

    /* To register */
    uint16_t port;
    const struct quota *moves; /* each network's new places; NULL for a mere renewal */

    /* To report */
    const struct report *report;
    bool has_reported;
    int64_t last_tick;
    int64_t since_last;
};

/* The first refusal. */
struct problem rules_test(const struct settings *settings, const struct attempt *attempt);
