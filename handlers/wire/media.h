/* Reading Content-Type and Accept. */
#pragma once

#include "base/text/span.h"

/* The type alone, such as text/xml. Empty for a NULL header. */
struct span media_type(const char *header);

/* The value of a parameter such as charset, without its quotes, or an empty span. */
struct span media_parameter(struct span header, const char *name);

/* Whether the type is SOMETHING/SUBTYPE or SOMETHING/SOMETHING+SUBTYPE. */
bool media_is(struct span type, const char *subtype);

/* How much an Accept header wants a type with that subtype, by name and not by a wildcard: 0 not at
 * all, and otherwise more for a higher q, then for an earlier place. */
int media_preference(const char *accept, const char *subtype);

/* Whether a list such as Accept-Encoding holds the token, with a q above 0. */
bool media_lists(const char *header, const char *token);
