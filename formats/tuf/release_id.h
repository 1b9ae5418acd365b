/* The version, platform and track names that identify releases. All of them are safe to use
 * unescaped in a file path and in a URL's path. */
#pragma once

#include "base/problem.h"
#include "base/types/version.h"

#define DEFAULT_TRACK "stable"
#define LABEL_EXPECTED "1 to 40 letters, digits, dots, hyphens and underscores"

/* A platform or a track, in lower case. Empty where none was given. */
struct label {
    char text[41];
};

/* A version that remembers how it was written. Empty where none was given. */
struct spelled_version {
    char text[101];
    struct version parsed;
};

/* A release is a version on a platform. */
struct release_id {
    struct spelled_version version;
    struct label platform;
};

bool label_parse(struct span text, struct label *label);
bool label_equal(const struct label *a, const struct label *b);
/* Returns this machine's platform, such as linux-x86_64. */
struct label label_of_this_platform(void);

bool spelled_version_parse(struct span text, struct spelled_version *version);
int spelled_version_compare(const struct spelled_version *a, const struct spelled_version *b);

/* These parse a value that a user typed, and return a problem that calls it `what`. If `text` is
 * NULL, they succeed and leave the value unchanged. */
struct problem label_read(const char *what, const char *text, struct label *label);
struct problem spelled_version_read(const char *what, const char *text,
                                    struct spelled_version *version);

/* Compares versions by value, so 1.0 equals 1.0.0. */
bool release_id_equal(const struct release_id *a, const struct release_id *b);

/* Returns "releases/VERSION/PLATFORM/PREFIXmanifest.json" in the arena. With an empty prefix, that
 * is the release's name in the targets metadata. */
const char *release_id_target(struct arena *arena, const struct release_id *id, const char *prefix);

/* Expands to the two arguments that "%s for %s" needs. */
#define RELEASE_ID_ARGUMENTS(id) (id).version.text, (id).platform.text
