/* Validates a tree of nodes against a type, and fills that type's C struct. */
#pragma once

#include "base/problem.h"
#include "handlers/wire/type.h"

/* The parts of a request that fields are read from. Each may be NULL. A field is read from the body
 * if there is one, and otherwise from the query, unless it has IN_PATH or IN_QUERY. */
struct sources {
    const struct node *path;
    const struct node *query;
    const struct node *body;
};

/* Fills `value`, the zeroed struct of an object type. Its texts and lists point into the arena or
 * the nodes. An invalid field gives PROBLEM_INVALID_FIELD, with a path such as
 * species[2].population. A body that is not an object gives PROBLEM_MALFORMED. */
struct problem decode(struct arena *arena, const struct type *type, const struct sources *sources,
                      void *value);

/* The state that is passed to the `read` function of a scalar type. */
struct decoder {
    struct arena *arena;
    const struct decode_path *path;
    struct problem *problem;
    bool in_url; /* the current value is from the path or the query, not from the body */
};

/* Refuses the current value with a reason such as "is empty". Returns false. */
bool decoder_refuse(struct decoder *decoder, const char *reason);

/* Decodes a named part of the current value. It is for a scalar type whose `read` function handles
 * a structure of its own. */
bool decoder_read(struct decoder *decoder, const char *name, const struct type *type,
                  const struct node *node, void *value);

/* Decodes the current value as another type. */
bool decoder_read_here(struct decoder *decoder, const struct type *type, const struct node *node,
                       void *value);

/* Returns the address to decode a field's value into. For a BY_POINTER field, it allocates the
 * value and stores the pointer in `owner`. */
void *decoder_field_address(struct decoder *decoder, const struct field *field, char *owner);

/* Returns what a value of the type must be, such as "a whole number from 1 to 65535". */
const char *decode_expectation(struct arena *arena, const struct type *type);
