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

/* The build is checked and dropped: it does not tell versions apart. */
bool version_parse(struct span text, struct version *version);

/* Parts compare as numbers, and a prerelease comes before its release, as in Semantic Versioning.
 */
int version_compare(const struct version *a, const struct version *b);

/* As it was written, less the v, leading zeros and the build. Returns `text`. */
char *version_format(const struct version *version, char text[VERSION_TEXT_SIZE]);

/* One spelling for all versions that compare equal. Returns `text`. */
char *version_key(const struct version *version, char text[VERSION_TEXT_SIZE]);

/* The line that a version belongs to: its first `parts` parts. */
struct version version_line(const struct version *version, size_t parts);
