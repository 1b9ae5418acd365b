/* Conditional and range requests (RFC 9110, sections 13 and 14). They are applied to every finished
 * reply, so a handler only sets the ETag. No reply has a Last-Modified, so conditions on dates do
 * not apply. Private to http/. */
#pragma once

#include "http/request.h"

/* Each is the value of a header, or NULL. */
struct conditions {
    const char *if_match;
    const char *if_none_match;
    const char *if_range;
    const char *range;
};

/* Call this before a request is answered. It refuses a write that is conditional on an entity tag,
 * because nothing that can be written has one. */
struct problem conditions_admit(const struct conditions *conditions, const struct request *request);

/* May turn a 200 to a GET or HEAD into a 304, or one with a file into a 206 or 416. A 304 keeps its
 * body, which is not sent but gives the Content-Length. */
struct problem conditions_apply(const struct conditions *conditions, struct request *request);
