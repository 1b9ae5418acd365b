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

enum audience armorial_audience(const struct call *call);

/* Validates a property, and replaces its name with the stored, lower-case form. */
struct problem armorial_check_property(struct arena *arena, struct property *property);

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
