#include "db/postgres/parameters.h"

#include "base/big_endian.h"
#include "base/text/utf8.h"

#include <ctype.h>
#include <stdlib.h>

/* PostgreSQL's numbers of types. */
enum {
    TYPE_BYTEA = 17,
    TYPE_BIGINT = 20,
    TYPE_TEXT = 25,
    TYPE_BYTEA_ARRAY = 1001,
    TYPE_TEXT_ARRAY = 1009,
    TYPE_BIGINT_ARRAY = 1016,
};

enum {
    WORD_BYTES = 4,
    ARRAY_HEAD_WORDS = 5,
};

const char *parameters_number(struct buffer *out, const char *sql)
{
    for (int count = 0; *sql; sql++) {
        if (*sql != '?')
            buffer_add_char(out, *sql);
        else if (isdigit((unsigned char)sql[1]))
            buffer_add_char(out, '$');
        else
            buffer_format(out, "$%d", ++count);
    }
    return buffer_text(out);
}

/* PostgreSQL refuses invalid UTF-8, and one such text must not fail a whole batch of jobs. */
static struct span valid_text(struct arena *arena, struct span text)
{
    if (!text.data || utf8_valid_length(text) == text.length)
        return text;
    char *copy = arena_copy(arena, text.data, text.length);
    for (size_t at = 0;
         (at += utf8_valid_length((struct span){copy + at, text.length - at})) < text.length;)
        copy[at] = '?';
    return (struct span){copy, text.length};
}

static void add_parameter(struct parameters *parameters, const struct db_value *value)
{
    const int i = parameters->count++;
    if (i >= MAX_PARAMETERS)
        abort();
    struct span bytes = {0};
    parameters->types[i] = TYPE_BIGINT;
    if (value->kind == DB_VALUE_INTEGER) {
        big_endian_put(parameters->integers[i], sizeof(int64_t), (uint64_t)value->integer);
        bytes = span_of_bytes(parameters->integers[i], sizeof(int64_t));
    } else if (value->kind == DB_VALUE_TEXT) {
        parameters->types[i] = TYPE_TEXT;
        bytes = valid_text(&parameters->arena, value->bytes);
    } else if (value->kind == DB_VALUE_BLOB) {
        parameters->types[i] = TYPE_BYTEA;
        bytes = value->bytes;
    }
    parameters->values[i] = bytes.data;
    parameters->lengths[i] = (int)bytes.length;
    parameters->formats[i] = 1; /* binary */
}

void parameters_fill(struct parameters *parameters, const struct db_value *values)
{
    for (; values->kind != DB_VALUES_END; values++)
        add_parameter(parameters, values);
}

/* An array is its head, and then each value's length, which is -1 for NULL, and its bytes. */
void gathered_rows_add(struct gathered_rows *rows, const struct db_value *values)
{
    struct parameters row = {0};
    parameters_fill(&row, values);
    for (int i = 0; i < row.count; i++) {
        if (!rows->count)
            buffer_add(&rows->arrays[i], (uint8_t[ARRAY_HEAD_WORDS * WORD_BYTES]){0},
                       (size_t)ARRAY_HEAD_WORDS * WORD_BYTES);
        uint8_t length[WORD_BYTES];
        big_endian_put(length, WORD_BYTES, row.values[i] ? (uint32_t)row.lengths[i] : UINT32_MAX);
        buffer_add(&rows->arrays[i], length, WORD_BYTES);
        if (row.values[i])
            buffer_add(&rows->arrays[i], row.values[i], (size_t)row.lengths[i]);
        rows->types[i] = row.types[i];
    }
    rows->column_count = row.count;
    rows->count++;
    arena_free(&row.arena);
}

void gathered_rows_finish(struct gathered_rows *rows, struct parameters *parameters)
{
    for (int i = 0; i < rows->column_count; i++) {
        const Oid type = rows->types[i];
        /* The dimensions, whether it may have NULLs, the type, the length, and the first index. */
        const uint64_t head[ARRAY_HEAD_WORDS] = {1, 1, type, rows->count, 1};
        uint8_t *next = (uint8_t *)rows->arrays[i].data;
        for (size_t word = 0; word < ARRAY_HEAD_WORDS; word++)
            next = big_endian_put(next, WORD_BYTES, head[word]);
        const struct db_value array = db_blob(rows->arrays[i].data, rows->arrays[i].length);
        add_parameter(parameters, &array);
        parameters->types[i] = type == TYPE_BIGINT ? TYPE_BIGINT_ARRAY
                               : type == TYPE_TEXT ? TYPE_TEXT_ARRAY
                                                   : TYPE_BYTEA_ARRAY;
    }
}

void gathered_rows_free(struct gathered_rows *rows)
{
    for (int i = 0; i < rows->column_count; i++)
        buffer_free(&rows->arrays[i]);
    *rows = (struct gathered_rows){0};
}
