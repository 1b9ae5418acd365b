/* The layout of a launcher's file. Only the files of formats/starter/ include this. */
#pragma once

#include "formats/starter/starter.h"

enum {
    SLOT_CHECKSUM_AT = 64,
    SLOT_JSON_AT = 128,
};

/* Returns the hash of the first `size` bytes, with zeros for the slot's content and for the header
 * fields that Authenticode changes. */
struct content launcher_program_hash(const struct launcher_program *program, size_t size);

/* Returns a copy of the build: the file with an empty slot, and without a signature. */
char *launcher_program_copy_build(struct arena *arena, const struct launcher_program *program);
