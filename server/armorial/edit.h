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
    EDIT_CHECK, /* only tests the revision */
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
    /* Unless NULL, the revision that it must have had before the batch, which is 0 if it did not
     * exist. */
    const int64_t *revision;
};

struct edits {
    struct edit *items;
    size_t count;
    const struct caller *caller; /* whom the rules on names apply to. NULL for the server itself */
    const struct rectangle *bounds; /* of a limited builder (bounds.h), or NULL */
    bool is_preview;                /* tests all, and stores nothing */
    /* The edits store where players already are. A stale one is left out, and refuses nothing. */
    bool is_written_behind;

    size_t refused;   /* set with a refusal: the edit at fault */
    size_t left_out;  /* of those that were written behind */
    int64_t revision; /* which all that the batch wrote now has, or 0 if it wrote nothing */
};

/* Queues the edits as one job. The edits and the arena must last until the completion is finished,
 * when the change is durable and visible. Any thread. */
void armorial_edit(struct armorial *armorial, struct arena *arena, struct edits *edits,
                   struct completion *completion);

/* Works like armorial_edit(), and waits for the outcome. Not for a network thread. */
struct problem armorial_edit_now(struct armorial *armorial, struct arena *arena,
                                 struct edits *edits);

/* Works like armorial_edit(), as a part of another job. After a refusal, every row is as it was. */
struct problem armorial_write(struct armorial *armorial, struct arena *arena, struct edits *edits,
                              struct transaction *transaction);

/* Adds a patch of an object of any kind, and returns it. The next two add to a patch, or to a put.
 */
struct edit *edits_add_patch(struct arena *arena, struct edits *edits, const char *id);
void edit_set(struct arena *arena, struct edit *edit, const char *property, struct value value);
void edit_set_cell(struct arena *arena, struct edit *edit, struct cell cell);

/* Returns words such as: the item "sword-1", or the template "Sword". */
const char *armorial_describe_edit(struct arena *arena, const struct edit *edit);

/* Validates a property, and replaces its name with the stored, lower-case form. */
struct problem armorial_check_property(struct arena *arena, struct property *property);

/* An id is 1 to 100 characters, none a control character, and is compared as it is written.
 * Returns NULL, or an error as name_parse() does. */
const char *armorial_parse_id(struct arena *arena, struct span text, const char **id);

/* Returns the error for a missing object, or for a missing template if `id` is NULL. */
struct problem armorial_not_found(enum object_kind kind, const char *id, const struct name *name);
