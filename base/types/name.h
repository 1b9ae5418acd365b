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

/* Folds a text of valid UTF-8 and any length, into the arena. For a long result this differs from a
 * name's key, which then ends in a hash, so use name_parse() to look a name up. */
const char *name_fold(struct arena *arena, const char *text);

/* Returns whether a valid name shows nothing, as one made of U+2800 BRAILLE PATTERN BLANK does. */
bool name_is_blank(const struct name *name);

/* Works like name_parse(), but also refuses a blank name. Use it for a name that is about to be
 * stored, and name_parse() to look one up, because older data may hold blank names. */
const char *name_parse_new(struct arena *arena, struct span text, struct name *name);
