/* Writes a C value as JSON or XML, directly into a buffer and without building a tree. */
#pragma once

#include "handlers/wire/type.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"utf-8\"?>"
#define XSI_NAMESPACE "http://www.w3.org/2001/XMLSchema-instance"

enum syntax {
    SYNTAX_JSON,
    SYNTAX_XML,  /* a null is an element with xsi:nil */
    SYNTAX_SOAP, /* a null element is left out */
};

struct encoder {
    struct buffer *out;
    enum syntax syntax;
    bool was_null; /* in XML: the value just written was null */
};

/* Appends a whole document, from the struct of an object type. */
void encode(struct buffer *out, enum syntax syntax, const struct type *type, const void *value);

/* Appends only a value. In XML that is the content of its element, without the tags. */
void encode_value(struct encoder *encoder, const struct type *type, const void *value);

/* These are for the `write` function of a scalar type. It appends a number directly to `out`. */
void encoder_null(struct encoder *encoder);
void encoder_text(struct encoder *encoder, const char *text); /* writes null for NULL */

/* Writes a text that is known to need no escaping. */
static inline void encoder_plain_text(struct encoder *encoder, struct span text)
{
    const bool quoted = encoder->syntax == SYNTAX_JSON;
    char *bytes = buffer_reserve(encoder->out, text.length + 2);
    bytes[0] = '"';
    memcpy(bytes + quoted, text.data, text.length);
    bytes[text.length + quoted] = '"';
    encoder->out->length += text.length + (quoted ? 2 : 0);
}
