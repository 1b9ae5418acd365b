/* Parses the Content-Type, Accept and Accept-Encoding headers. Results point into the header. */
#pragma once

#include "base/text/span.h"

/* Returns the media type without its parameters, such as text/xml. It is empty for a NULL
 * header. */
struct span media_type(const char *header);

/* Returns the value of a parameter such as charset, without its quotes, or an empty span. */
struct span media_parameter(struct span header, const char *name);

/* Returns whether the type is SOMETHING/SUBTYPE or SOMETHING/SOMETHING+SUBTYPE. */
bool media_is(struct span type, const char *subtype);

/* Scores how much an Accept header prefers a subtype. The score is 0 if the header does not name
 * it, and wildcards do not count. A higher q scores higher, and among equal q an earlier entry
 * does. */
int media_preference(const char *accept, const char *subtype);

/* Returns whether a list such as Accept-Encoding contains the token with a q above 0. */
bool media_lists(const char *header, const char *token);
