/* What a caller wants, and what the subject knows about it: all that a rule may look at. */
#pragma once

#include "base/quota.h"
#include "server/settings/settings.h"
#include "server/types/report.h"

enum action {
    ACTION_CALL = 1 << 0, /* any request, before its body is read */
    ACTION_REGISTER = 1 << 1,
    ACTION_REPORT = 1 << 2,
    ACTION_CREATE = 1 << 3, /* something with a name, such as a species */
};

/* What a rule's scope is held against. A member is NULL where it is unknown. */
struct rule_target {
    const struct address *address;
    const uint64_t *peer; /* its handle */
    const char *channel;  /* the names' keys */
    const char *species;
};

/* A text that the attempt would bring into the world. */
struct new_name {
    const char *field;
    struct name name;
};

struct attempt {
    enum action action;
    struct rule_target target;
    int64_t steady;
    const struct version *version; /* or NULL */
    ARRAY_OF(struct new_name) names;
    /* The peers at the caller's network that it would be one more than, or -1 if it adds none. */
    int64_t peers_on_network;

    /* To register */
    uint16_t port;
    const struct quota *moves; /* each network's new places; NULL for a mere renewal */

    /* To report */
    const struct report *report;
    bool has_reported;
    int64_t last_tick;
    int64_t since_last;
    const int64_t *last_populations; /* in the order of the report's species, or NULL */
};
