/* A game's version: one to four numbers, with an optional leading v, -prerelease and +build. */
#pragma once

#include "base/text/span.h"

enum {
    VERSION_PARTS = 4,
    VERSION_PRERELEASE_SIZE = 64,
    VERSION_TEXT_SIZE = VERSION_PARTS * 20 + VERSION_PRERELEASE_SIZE,
};

struct version {
    int64_t parts[VERSION_PARTS]; /* a missing part is 0 */
    uint8_t count;                /* the parts that were written; 0 where no version was given */
    char prerelease[VERSION_PRERELEASE_SIZE];
};

/* Parses a version. The +build is validated and dropped, since it does not affect comparison. */
bool version_parse(struct span text, struct version *version);

/* Returns -1, 0 or 1. Parts compare as numbers, and a prerelease comes before its release, as in
 * Semantic Versioning. */
int version_compare(const struct version *a, const struct version *b);

/* Writes the version as it was given, but without the v, leading zeros and the build. Returns
 * `text`. */
char *version_format(const struct version *version, char text[VERSION_TEXT_SIZE]);

/* Writes a canonical form, which is the same for all versions that compare equal. Returns
 * `text`. */
char *version_key(const struct version *version, char text[VERSION_TEXT_SIZE]);

/* Returns the release line that a version belongs to, which is its first `parts` parts: with 2, the
 * line of 1.4.7 is 1.4. */
struct version version_line(const struct version *version, size_t parts);
