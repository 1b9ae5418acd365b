/* A release's manifest lists every folder, file and link of the release, and names the program to
 * start. The same folder always gives the same manifest, byte for byte. The signed targets metadata
 * holds the manifest's hash, and the manifest holds each file's hash. */
#pragma once

#include "base/buffer.h"
#include "base/crypto/digest.h"
#include "formats/chunks/block.h"
#include "formats/tuf/release_id.h"

enum {
    MANIFEST_MAX_BYTES = 32 * 1024 * 1024,
    MANIFEST_MAX_NOTES = 64 * 1024,
    MANIFEST_MAX_STARTERS = 8,
    MANIFEST_MAX_EXTRAS = MANIFEST_MAX_STARTERS + 1,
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
    bool executable;        /* only for a file */
    struct content content; /* only for a file */
    const char *target;     /* only for a link */
};

/* The launcher that installs of this release update to. Its size is 0 if there is none. */
struct manifest_launcher {
    struct content content;
    struct spelled_version version;
    struct digest build; /* see struct launcher_program */
};

/* A file for players to download, which installs the newest release of a track. */
struct manifest_starter {
    struct content content;
    struct label track;
    const char *name; /* to save it under */
};

struct manifest {
    struct release_id id;
    const char *entry;
    const char *notes;
    bool critical;
    struct manifest_launcher launcher;
    ARRAY_OF(struct manifest_starter) starters;
    ARRAY_OF(struct block) blocks; /* none if its publisher made no chunks */
    ARRAY_OF(struct manifest_item)
    items; /* manifest_check() sorts them, so a folder precedes its items */
};

/* Parses a manifest into the arena, and runs manifest_check(). A problem is PROBLEM_MALFORMED. */
struct problem manifest_parse(struct arena *arena, struct span bytes, struct manifest *manifest);

/* Sorts the items by path. Refuses a path or a link that could reach outside the folder, a
 * duplicate path, and an entry point that is not an executable file. The problem names the path. */
struct problem manifest_check(struct manifest *manifest);

/* Refuses paths that would collide or be invalid on Windows or macOS. The manifest must have passed
 * manifest_check(). The launcher does not call this, so it does not need utf8proc. */
struct problem manifest_check_portable(const struct manifest *manifest);

/* Returns whether Windows takes a file's name, such as aux.c, for a device. */
bool manifest_name_is_device(const char *name);

/* Lists the stored files that a release needs besides its items, and returns their count. */
size_t manifest_extras(const struct manifest *manifest,
                       const struct content *extras[MANIFEST_MAX_EXTRAS]);

/* Returns the item with that path, or NULL. The manifest must have passed manifest_check(). */
const struct manifest_item *manifest_find(const struct manifest *manifest, const char *path);

/* Refuses a manifest whose version or platform differs from `id`, under which it was signed. */
struct problem manifest_check_id(const struct manifest *manifest, const struct release_id *id);

void manifest_write(struct buffer *out, const struct manifest *manifest);

/* Returns the sum of the files' sizes. */
int64_t manifest_size(const struct manifest *manifest);
int64_t manifest_file_count(const struct manifest *manifest);
