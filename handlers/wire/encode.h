/* From a C value straight to JSON or XML, with no tree in between. */
#pragma once

#include "handlers/wire/type.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"utf-8\"?>"
#define XSI_NAMESPACE "http://www.w3.org/2001/XMLSchema-instance"

enum syntax {
    SYNTAX_JSON,
    SYNTAX_XML,  /* a null is an element with xsi:nil */
    SYNTAX_SOAP, /* a null is no element */
};

struct encoder {
    struct buffer *out;
    enum syntax syntax;
    bool was_null;
};

/* A whole document, from the struct of an object type. */
void encode(struct buffer *out, enum syntax syntax, const struct type *type, const void *value);

/* A value without anything around it: in XML, the inside of its element. */
void encode_value(struct encoder *encoder, const struct type *type, const void *value);

/* For the writers of scalar types. Numbers go straight to `out`. */
void encoder_null(struct encoder *encoder);
void encoder_text(struct encoder *encoder, const char *text); /* NULL is null */

/* For a text that is known to need no escaping. */
static inline void encoder_plain_text(struct encoder *encoder, struct span text)
{
    const bool quoted = encoder->syntax == SYNTAX_JSON;
    char *room = buffer_reserve(encoder->out, text.length + 2);
    room[0] = '"';
    memcpy(room + quoted, text.data, text.length);
    room[text.length + quoted] = '"';
    encoder->out->length += text.length + (quoted ? 2 : 0);
}
