/* From a tree of nodes to a checked C value. */
#pragma once

#include "base/problem.h"
#include "handlers/wire/type.h"

/* Each may be NULL. A field is read from the body if there is one, and otherwise from the query,
 * unless its flags say where it is. */
struct sources {
    const struct node *path;
    const struct node *query;
    const struct node *body;
};

/* Fills the zeroed struct of an object type. Its texts and lists are in the arena or the nodes. A
 * problem is PROBLEM_INVALID_FIELD, with a field such as species[2].population. */
struct problem decode(struct arena *arena, const struct type *type, const struct sources *sources,
                      void *value);

/* For the readers of scalar types. */
struct decoder {
    struct arena *arena;
    const struct step *at;
    struct problem *problem;
};

/* Refuses the current value with a reason such as "is empty". Returns false. */
bool decoder_refuse(struct decoder *decoder, const char *reason);

/* Reads a part of the current value, for a type that has a layout of its own. */
bool decoder_read(struct decoder *decoder, const char *name, const struct type *type,
                  const struct node *node, void *value);

/* Where a field's value goes in its struct, or behind a pointer there. */
void *decoder_place(struct decoder *decoder, const struct field *field, char *owner);

/* What a value of the type must be, such as "a whole number from 1 to 65535". */
const char *decode_expectation(struct arena *arena, const struct type *type);
