/* Asks the server whether there is a newer release. The answer is not signed, so the launcher uses
 * it only to choose among the signed releases. */
#pragma once

#include "base/types/uuid.h"
#include "client/net/http_client.h"
#include "formats/tuf/release_id.h"

/* The version that an install reports before its first release. It sorts before all others. */
#define NO_VERSION "0-0"

struct version_check {
    struct release_id installed;
    struct label track;
    const struct uuid *install; /* the id that staged rollouts go by, or NULL */
};

struct version_check_answer {
    bool update; /* whether a newer release is offered, which the next four describe */
    struct spelled_version version;
    const char *url;
    const char *notes;
    bool critical;
    const char *files_url; /* the host to fetch files from first, or "" */
    int64_t check_in;      /* seconds until the next check, or -1 if the server did not say */
};

/* Sends the check. The answer's strings are allocated in `arena`. */
struct problem version_check_send(struct http_client *client, const struct version_check *check,
                                  struct arena *arena, struct version_check_answer *answer);
