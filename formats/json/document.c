#include "formats/json/document.h"

#include "base/text/escape.h"
#include "base/text/utf8.h"

#include <stdlib.h>

#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

struct problem document_read(struct span bytes, const char *what,
                             const char *(*read)(json_t *document, void *context), void *context)
{
    struct arena arena = {0};
    const struct span text = utf8_from_saved(&arena, bytes);
    json_error_t error;
    json_t *document =
        json_loadb(text.length ? text.data : "", text.length, JSON_REJECT_DUPLICATES, &error);
    arena_free(&arena);
    if (!document)
        return problem_of(PROBLEM_MALFORMED, "%s is not valid JSON: line %d: %s", what, error.line,
                          error.text);
    const char *reason = json_is_object(document) ? read(document, context) : "is not an object";
    const struct problem problem =
        reason ? problem_of(PROBLEM_MALFORMED, "%s %s", what, reason) : NO_PROBLEM;
    json_decref(document);
    return problem;
}

struct span document_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return span_of(text ? text : "");
}

int64_t document_count(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    const int64_t number = json_is_integer(member) ? json_integer_value(member) : -1;
    return number >= 0 && number <= MAX_EXACT_INTEGER ? number : -1;
}

struct span document_write(struct arena *arena, json_t *document)
{
    char *text = json_dumps(document, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(document);
    const struct span written = span_of(arena_text(arena, text ? text : ""));
    free(text);
    return written;
}

void document_add_text(struct buffer *out, const char *before, const char *text)
{
    buffer_format(out, "%s\"", before);
    escape_json(out, span_of(text));
    buffer_add_char(out, '"');
}

/* Canonical JSON, unlike ordinary JSON, does not escape control characters. */
static void add_canonical_text(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
    buffer_add_char(out, '"');
}

static bool add_canonical_object(struct buffer *out, json_t *object)
{
    const char **keys = memory_alloc(json_object_size(object), sizeof *keys);
    size_t count = 0;
    for (void *each = json_object_iter(object); each; each = json_object_iter_next(object, each))
        keys[count++] = json_object_iter_key(each);
    memory_sort(keys, count, sizeof *keys, memory_compare_strings);
    bool valid = true;
    buffer_add_char(out, '{');
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, i ? "," : "");
        add_canonical_text(out, keys[i]);
        buffer_add_char(out, ':');
        valid &= document_canonical(out, json_object_get(object, keys[i]));
    }
    buffer_add_char(out, '}');
    free(keys);
    return valid;
}

bool document_canonical(struct buffer *out, json_t *value)
{
    if (json_is_object(value))
        return add_canonical_object(out, value);
    bool valid = !json_is_real(value);
    if (json_is_array(value)) {
        buffer_add_char(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            buffer_add_text(out, i ? "," : "");
            valid &= document_canonical(out, json_array_get(value, i));
        }
        buffer_add_char(out, ']');
    } else if (json_is_string(value)) {
        add_canonical_text(out, json_string_value(value));
    } else if (json_is_integer(value)) {
        buffer_add_integer(out, json_integer_value(value));
    } else {
        buffer_add_text(out, json_is_true(value)    ? "true"
                             : json_is_false(value) ? "false"
                                                    : "null");
    }
    return valid;
}
