/* The protocol of Terrarium's ASMX services: SOAP 1.1 and 1.2, document/literal.
 *
 * The operations of one service share a path, and the body's first element names the one that is
 * meant. An input's fields are that element's children, and an output's those of the response. */
#pragma once

#include "handlers/core/operation.h"

#define SOAP_NAMESPACE "http://tempuri.org/"

extern const struct protocol soap_protocol;

/* The start of an operation's row. */
#define SOAP_OPERATION(service, action) \
    .method = "POST", .path = (service), .name = (action), .protocol = &soap_protocol

/* An input or an output that is one value alone, with no struct around it. */
#define SOAP_LONE(element, c_type, value_type, field_flags) \
    TYPE(OBJECT_OF(c_type, NULL, \
                   ((const struct field[]){ \
                       {element, sizeof(element) - 1, 0, value_type, field_flags}, FIELDS_END})))
#define SOAP_RESULT(action, c_type, value_type, field_flags) \
    .output = SOAP_LONE(action "Result", c_type, (value_type), field_flags)

/* The `conclude` of an operation that refuses with a null, a 0 or an empty table. */
struct problem soap_conclude_empty(struct call *call, struct problem problem, void *output);

bool soap_is_operation_at(const struct operation *row, const char *path);

/* int64_t, as .NET's Int32 and Byte. A larger one is written as the type's largest. */
extern const struct type soap_int, soap_byte;
/* int64_t wall time, in the form that .NET writes. Only for outputs. */
extern const struct type soap_time;
