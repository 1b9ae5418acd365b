/* The names of channels, species and characters. Two spellings are one name if they are equal
 * after trimming and Unicode NFKC case folding. */
#pragma once

#include "base/text/span.h"

enum {
    NAME_MAX_CHARACTERS = 100,
};

struct name {
    const char *shown; /* trimmed, otherwise as it was written */
    const char *key;   /* folded, for comparing; NULL where no name was given */
};

/* Validates a name, and fills `name` with strings in the arena. Returns NULL, or an error that
 * completes a sentence, such as "is empty". */
const char *name_parse(struct arena *arena, struct span text, struct name *name);
