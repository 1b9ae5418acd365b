/* Changing the Armorial. A batch of edits is tested against the database, stored whole or not at
 * all, and only then shown to readers. */
#pragma once

#include "base/completion.h"
#include "base/types/caller.h"
#include "server/armorial/armorial.h"

enum edit_verb {
    EDIT_PUT,    /* makes it, or replaces it whole */
    EDIT_PATCH,  /* changes what the edit gives, of one that must exist */
    EDIT_UPSERT, /* like a patch, but makes it if need be */
    EDIT_DELETE,
};

/* Flags for the parts that an edit sets, besides its name and single properties. A put sets all
 * three. */
enum {
    GIVES_TEMPLATE = 1 << 0,
    GIVES_HIDDEN = 1 << 1,
    GIVES_ALL_PROPERTIES = 1 << 2,
};

struct edit {
    enum edit_verb verb;
    unsigned gives;
    const char *id;        /* NULL where the edit is to the template that has the name */
    enum object_kind kind; /* for a patch, OBJECT_KINDS is any */
    struct name name;      /* a patch may leave it out */
    struct name template;  /* or a template's parent. With no key, none */
    bool hidden;
    struct properties changes;
};

struct edits {
    struct edit *items;
    size_t count;
    const struct caller *caller; /* whom the rules on names apply to. NULL for the server itself */
    size_t refused;              /* set with a refusal: the edit at fault */
};

/* Queues the edits as one job. The edits and the arena must last until the completion is finished,
 * when the change is durable and visible. Any thread. */
void armorial_edit(struct armorial *armorial, struct arena *arena, struct edits *edits,
                   struct completion *completion);

/* Works like armorial_edit(), and waits for the outcome. Not for a network thread. */
struct problem armorial_edit_now(struct armorial *armorial, struct arena *arena,
                                 struct edits *edits);

/* An id is 1 to 100 characters, none a control character, and is compared as it is written.
 * Returns NULL, or an error as name_parse() does. */
const char *armorial_parse_id(struct arena *arena, struct span text, const char **id);

/* Returns the error for a missing object, or for a missing template if `id` is NULL. */
struct problem armorial_not_found(enum object_kind kind, const char *id, const struct name *name);
