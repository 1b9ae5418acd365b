/* The face of Terrarium's ASMX services: SOAP 1.1 and 1.2, document/literal.
 *
 * The operations of one service share a path, and the body's first element names the one that is
 * meant. An input's fields are that element's children, and an output's those of the response. */
#pragma once

#include "handlers/operation.h"

#define SOAP_NAMESPACE "http://tempuri.org/"

extern const struct face soap_face;

/* The start of an operation's row. */
#define SOAP_OPERATION(service, action) \
    .method = "POST", .path = (service), .name = (action), .face = &soap_face

/* int64_t, within .NET's Int32. */
extern const struct type soap_int;
/* int64_t wall time, in the form that .NET writes. */
extern const struct type soap_time;
