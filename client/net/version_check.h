/* The version check. Its answer is not signed: it only chooses among the signed releases. */
#pragma once

#include "base/types/uuid.h"
#include "client/net/http_client.h"
#include "formats/tuf/release_id.h"

/* Comes before every other version: what an install has before its first release. */
#define NO_VERSION "0-0"

struct check {
    struct release_id have;
    struct label track;
    const struct uuid *install; /* or NULL */
};

struct check_answer {
    bool update;
    struct spelled_version version;
    const char *url;
    const char *notes;
    bool critical;
    int64_t check_in; /* seconds, or -1 */
};

struct problem check_ask(struct http_client *client, const struct check *check, struct arena *arena,
                         struct check_answer *answer);
