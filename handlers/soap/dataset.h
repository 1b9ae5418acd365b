/* .NET's DataSet: an inline schema, then a diffgram with the rows.
 *
 * In C it is a struct with an ARRAY_OF for each table. Its fields are the tables, each a list of an
 * object type whose fields are the columns. A null cell is an absent element. */
#pragma once

#include "handlers/wire/scalars.h"

#define DATASET_OF(owner, tables) \
    .size = sizeof(owner), .read = dataset_read, .write = dataset_write, .fields = (tables), \
    .expected = "a DataSet"

#define DATASET_TABLE(name, owner, member, row, columns) \
    FIELD_AS(name, owner, member, TYPE(LIST_OF(TYPE(OBJECT_OF(row, name, columns)))), REQUIRED)

SCALAR_READER(dataset_read);
SCALAR_WRITER(dataset_write);

/* The XML Schema type of a scalar, such as "int". */
const char *dataset_schema_type(const struct type *type);
