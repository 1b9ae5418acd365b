/* The scalar types that operations share. Each is listed with its C type. */
#pragma once

#include "handlers/wire/type.h"

extern const struct type type_boolean;      /* bool */
extern const struct type type_count;        /* int64_t, 0 or more */
extern const struct type type_number;       /* double. NAN is written as null */
extern const struct type type_port;         /* uint16_t */
extern const struct type type_port_or_zero; /* the same */
extern const struct type type_text;         /* const char *, without zero bytes. NULL is null */
extern const struct type type_name;         /* struct name */
extern const struct type type_uuid;         /* struct uuid */
extern const struct type type_version;      /* struct version */
extern const struct type type_time;         /* int64_t, wall time */
extern const struct type type_end_time; /* the same, but a bare date means the end of that day */
extern const struct type type_address;  /* struct address */
extern const struct type type_handle;   /* uint64_t */
extern const struct type type_country;  /* uint16_t */

/* Initialisers for scalar types with their own limits. The C type of ONE_OF() is int64_t, and the
 * value is the index of the choice. */
#define INTEGER_FROM(low, high) \
    .size = sizeof(int64_t), .read = scalar_read_integer, .write = scalar_write_integer, \
    .json_type = "integer", .min = (low), .max = (high)
#define NUMBER_FROM(low, high) \
    .size = sizeof(double), .read = scalar_read_number, .write = scalar_write_number, \
    .json_type = "number", .min = (low), .max = (high)
#define TEXT_UP_TO(bytes) \
    .size = sizeof(const char *), .read = scalar_read_text, .write = scalar_write_text, \
    .json_type = "string", .expected = "text", .max = (bytes)
#define ONE_OF(...) \
    .size = sizeof(int64_t), .read = scalar_read_choice, .write = scalar_write_choice, \
    .json_type = "string", .choices = (const char *const[]) \
    { \
        __VA_ARGS__, NULL \
    }

/* These declare a type's `read` and `write` functions, most of which use only some of their
 * parameters. */
#define SCALAR_READER(function) \
    bool function(struct decoder *decoder UNUSED, const struct type *type UNUSED, \
                  const struct node *node, void *value)
#define SCALAR_WRITER(function) \
    void function(struct encoder *encoder, const struct type *type UNUSED, const void *value)

SCALAR_READER(scalar_read_integer);
SCALAR_READER(scalar_read_number);
SCALAR_READER(scalar_read_text);
SCALAR_READER(scalar_read_choice);
SCALAR_WRITER(scalar_write_integer);
SCALAR_WRITER(scalar_write_number);
SCALAR_WRITER(scalar_write_text);
SCALAR_WRITER(scalar_write_choice);

/* Gets the text of a string, or of an XML element without children. Returns false for any other
 * node. */
bool scalar_text(const struct node *node, struct span *text);
/* Works like scalar_text(), and trims the text. */
bool scalar_word(const struct node *node, struct span *word);

/* Refuses an invalid version, with a spelling that would work. Returns false. */
bool scalar_refuse_version(struct decoder *decoder, struct span word);
