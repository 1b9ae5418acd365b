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

/* Scores how much an Accept header wants a type such as application/json (RFC 9110, section
 * 12.5.1). The most specific entry that matches decides, and any type with the same subtype counts
 * as naming it. A higher q scores higher. Among equal q, a named type beats a wildcard, and an
 * earlier entry a later one. The score is 0 if no entry matches, and negative for q=0. */
int media_score(const char *accept, const char *type);

/* Returns whether an Accept header wants the type more than both JSON and XML. */
bool media_prefers_to_data(const char *accept, const char *type);

/* Returns whether a list such as Accept-Encoding contains the token with a q above 0. */
bool media_lists(const char *header, const char *token);
