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

/* What a rule's scope is compared with. A member is NULL where it is unknown. */
struct rule_target {
    const struct address *address;
    const uint64_t *peer; /* its handle */
    const char *channel;  /* this and `species` are the keys of names */
    const char *species;
};

/* A name that the server would store for the first time. */
struct new_name {
    const char *field;
    struct name name;
};

struct new_names {
    struct new_name *items;
    size_t count;
};

struct attempt {
    enum action action;
    struct rule_target target;
    int64_t steady;
    const struct version *version; /* or NULL */
    struct new_names names;
    /* How many peers the caller's network already has, or -1 if the attempt adds no peer. */
    int64_t peers_on_network;

    /* To register */
    uint16_t port;
    const struct quota *moves; /* counts each network's moves; NULL for a plain renewal */

    /* To report */
    const struct report *report;
    bool has_reported;
    int64_t last_tick;
    int64_t since_last;
    const int64_t *last_populations; /* in the order of the report's species, or NULL */
};
