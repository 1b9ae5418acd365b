/* A statement's values in PostgreSQL's binary form. For the files of db/postgres/ alone. */
#pragma once

#include "base/buffer.h"
#include "db/query.h"

#include <libpq-fe.h>

enum {
    MAX_PARAMETERS = 24,
};

/* As libpq takes them. Texts and blobs are not copied. */
struct parameters {
    int count;
    Oid types[MAX_PARAMETERS];
    const char *values[MAX_PARAMETERS];
    int lengths[MAX_PARAMETERS];
    int formats[MAX_PARAMETERS];
    uint8_t integers[MAX_PARAMETERS][sizeof(int64_t)];
    struct arena arena;
};

/* Fills zeroed parameters, whose arena the caller frees. */
void parameters_fill(struct parameters *parameters, const struct db_value *values);

/* Rows that are gathered into one array for each column. A zeroed one is empty. */
struct gathered_rows {
    size_t count;
    int column_count;
    Oid types[MAX_PARAMETERS];
    struct buffer arrays[MAX_PARAMETERS];
};

void gathered_rows_add(struct gathered_rows *rows, const struct db_value *values);
/* Fills zeroed parameters with the arrays, which last until the rows are freed. */
void gathered_rows_finish(struct gathered_rows *rows, struct parameters *parameters);
/* Leaves them empty. */
void gathered_rows_free(struct gathered_rows *rows);

/* Turns ? and ?N into $N, and returns the buffer's text. No statement has a ? in a string. */
const char *parameters_number(struct buffer *out, const char *sql);
