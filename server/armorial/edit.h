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

/* What an edit gives, beside a name and single properties. A put gives all three. */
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

/* Any thread. The edits and the arena are lent until the completion is finished, by which time the
 * change is durable and visible. */
void armorial_edit(struct armorial *armorial, struct arena *arena, struct edits *edits,
                   struct completion *completion);

/* The same, and waits: not for a network thread. */
struct problem armorial_edit_now(struct armorial *armorial, struct arena *arena,
                                 struct edits *edits);

/* An id is 1 to 100 characters, none a control character, and is compared as it is written.
 * Returns NULL, or a fault as name_parse() does. */
const char *armorial_parse_id(struct arena *arena, struct span text, const char **id);

/* What a caller is told about an object, or with no `id` a template, that is not there. */
struct problem armorial_not_found(enum object_kind kind, const char *id, const struct name *name);
