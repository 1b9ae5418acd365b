/* What the Armorial's REST operations share. */
#pragma once

#include "handlers/api/common.h"
#include "server/armorial/edit.h"

#define TAGS_MEDIA_TYPE "text/x-tags"

extern const struct operation object_operations[];
extern const struct operation template_operations[];
extern const struct operation tag_operations[];

extern const struct type type_object_id;  /* const char * */
extern const struct type type_properties; /* struct properties, as they were sent */
extern const struct type type_template;   /* struct object_template */

#define REVISION_FIELD \
    FIELD(struct edit, revision, &type_count, BY_POINTER | IN_QUERY, \
          "Refuses the change if the revision is another. 0 is one that does not exist yet.")
#define REVISION_REPLY_FIELD(owner) \
    FIELD(owner, revision, &type_count, BY_POINTER, \
          "Rises with each change. Null for the public if armorial.private is set.")

/* For a reply with a `struct object`. */
#define OBJECT_FIELDS \
    FIELD(struct object, id, &type_object_id, REQUIRED), \
        FIELD(struct object, name, &type_name, REQUIRED), \
        FIELD(struct object, template, &type_text, OPTIONAL), \
        FIELD(struct object, hidden, &type_boolean, REQUIRED), \
        FIELD(struct object, properties, &type_properties, REQUIRED, \
              "With those that it inherits."), \
        FIELD(struct object, overrides, &type_properties, REQUIRED, "Its own."), \
        REVISION_REPLY_FIELD(struct object)

enum audience armorial_audience(const struct call *call);

/* Validates the properties as they were sent, and gives them their stored names. */
struct problem armorial_check_changes(struct arena *arena, const struct properties *changes);

/* Sets the `gives` of a merge patch from its body, where null differs from an absent field. */
struct problem armorial_read_patch(const struct node *body, struct edit *edit,
                                   const char *template_field);

/* Returns what the method of a call that writes stands for. */
enum edit_verb armorial_verb(const struct call *call);

/* Stores the edit that is the call's input, and suspends the call. `template_field` is what the
 * body calls its template. */
struct problem armorial_submit(struct call *call, struct edit edit, const char *template_field);

/* Parses a `sort` parameter, such as "level", "-level" or "name", into the search. */
struct problem armorial_parse_sort(struct arena *arena, const char *sort,
                                   struct object_search *search);

/* Returns whether the Accept header prefers tags to JSON and XML. */
bool tags_are_wanted(const struct call *call);

/* Adds the object to the reply as tags, or refuses one that they cannot carry. */
struct problem tags_write_object(struct call *call, const struct object *object);
