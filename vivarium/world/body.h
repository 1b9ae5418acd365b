/* A creature's body and memory as JSON, for a teleport and for a save:
 *
 *     {"energy": 2900, "health": 100, "growth": 250, "age": 812, "rest": 0, "generation": 3,
 *      "heading": 7, "seed": 91823, "memory": "BgA="}
 *
 * The memory is plain data (sandbox/plain.h), in base64. */
#pragma once

#include "vivarium/world/world.h"

#include <jansson.h>

json_t *body_write(const struct creature *creature);

/* Returns NULL, or the name of the first field that such a creature could not have. The memory is
 * in the arena. */
const char *body_read(const json_t *object, const struct abilities *abilities, struct arena *arena,
                      struct body *body, struct span *memory);

json_t *body_write_bytes(struct span bytes);
bool body_read_bytes(const json_t *text, size_t max, struct arena *arena, struct span *bytes);

/* Returns false unless the member is a whole number from `low` to `high`. */
bool body_read_number(const json_t *object, const char *name, int64_t low, int64_t high,
                      int64_t *number);
