/* A release's manifest: all that is in its folder, and how to start it. The same folder always
 * gives the same bytes. */
#pragma once

#include "base/buffer.h"
#include "base/crypto/digest.h"
#include "formats/tuf/release_id.h"

enum {
    MANIFEST_MAX_BYTES = 32 * 1024 * 1024,
    MANIFEST_MAX_NOTES = 64 * 1024,
};

enum item_kind {
    ITEM_FOLDER,
    ITEM_FILE,
    ITEM_LINK,
    ITEM_KINDS,
};

struct manifest_item {
    const char *path; /* from the release's folder */
    enum item_kind kind;
    bool executable;        /* a file's */
    struct content content; /* a file's */
    const char *target;     /* a link's */
};

struct manifest {
    struct release_id id;
    const char *entry;
    const char *notes;
    bool critical;
    ARRAY_OF(struct manifest_item) items; /* once checked, sorted: a folder before what it holds */
};

/* Reads and checks. A problem is PROBLEM_MALFORMED. */
struct problem manifest_parse(struct arena *arena, struct span bytes, struct manifest *manifest);

/* Sorts the items, and refuses by name whatever could reach outside the folder, a path that is
 * there twice, and an entry point that is no executable file. */
struct problem manifest_check(struct manifest *manifest);

/* For a checked manifest: refuses names that Windows or macOS could not keep apart. The launcher
 * does without this, and so without utf8proc. */
struct problem manifest_check_portable(const struct manifest *manifest);

/* In a checked manifest. NULL if it has no such item. */
const struct manifest_item *manifest_find(const struct manifest *manifest, const char *path);

/* Refuses the manifest of another release than the one that it was signed as. */
struct problem manifest_check_id(const struct manifest *manifest, const struct release_id *id);

void manifest_write(struct buffer *out, const struct manifest *manifest);

/* The sum of its files' sizes. */
int64_t manifest_size(const struct manifest *manifest);
int64_t manifest_file_count(const struct manifest *manifest);
