#include "handlers/wire/plain_json.h"

#include "base/utf8.h"
#include "handlers/wire/decode.h"

#include <string.h>

enum {
    MOST_DIGITS = 18,
    MOST_ENTRIES = 32, /* each name is compared with all before it */
    MOST_FIELDS = 64,
};

/* Works on a terminated copy, in which each text is terminated where it stands. */
struct reader {
    struct decoder decoder;
    char *next;
};

static char peek(struct reader *reader)
{
    while (*reader->next <= ' ' && (*reader->next == ' ' || *reader->next == '\n' ||
                                    *reader->next == '\r' || *reader->next == '\t'))
        reader->next++;
    return *reader->next;
}

static inline bool take(struct reader *reader, char wanted)
{
    if (*reader->next != wanted && peek(reader) != wanted)
        return false;
    reader->next++;
    return true;
}

static bool take_word(struct reader *reader, const char *word)
{
    const bool found = peek(reader) == word[0] && strncmp(reader->next, word, strlen(word)) == 0;
    reader->next += found ? strlen(word) : 0;
    return found;
}

static bool read_text(struct reader *reader, struct span *text)
{
    if (!take(reader, '"'))
        return false;
    char *end = reader->next;
    unsigned bits = 0;
    for (; *end != '"'; end++) {
        if ((unsigned char)*end < ' ' || *end == '\\')
            return false;
        bits |= (unsigned char)*end;
    }
    *text = (struct span){reader->next, (size_t)(end - reader->next)};
    *end = '\0';
    reader->next = end + 1;
    return bits < 0x80 || utf8_valid_length(*text) == text->length;
}

static bool read_digits(struct reader *reader, int64_t *number)
{
    char *next = reader->next;
    uint64_t sum = 0;
    for (; *next >= '0' && *next <= '9'; next++)
        sum = sum * 10 + (uint64_t)(*next - '0');
    const ptrdiff_t digits = next - reader->next;
    reader->next = next;
    *number = (int64_t)sum;
    return digits > 0 && digits <= MOST_DIGITS;
}

static bool read_number(struct reader *reader, struct node *node)
{
    const char *start = reader->next;
    const bool negative = *start == '-';
    reader->next += negative;
    int64_t whole;
    if (!read_digits(reader, &whole) ||
        (start[negative] == '0' && reader->next > start + negative + 1))
        return false;
    if (*reader->next != '.') {
        node->kind = NODE_INTEGER;
        node->integer = negative ? -whole : whole;
        return true;
    }
    reader->next++;
    node->kind = NODE_NUMBER;
    return read_digits(reader, &whole) &&
           span_to_number((struct span){start, (size_t)(reader->next - start)}, &node->number);
}

static bool read_scalar(struct reader *reader, const struct type *type, void *value)
{
    struct node node = {NODE_TEXT};
    const char first = peek(reader);
    bool valid;
    if (first == '"') {
        valid = read_text(reader, &node.text);
    } else if (first == 't' || first == 'f') {
        node.kind = NODE_BOOLEAN;
        node.truth = first == 't';
        valid = take_word(reader, node.truth ? "true" : "false");
    } else {
        valid = read_number(reader, &node);
    }
    return valid && type->read(&reader->decoder, type, &node, value);
}

static bool read_value(struct reader *reader, const struct type *type, void *value);

/* The index of the field whose name comes next, or -1. */
static int take_field_name(struct reader *reader, const struct type *type)
{
    struct span name;
    if (!read_text(reader, &name) || !take(reader, ':'))
        return -1;
    for (int i = 0; i < MOST_FIELDS && type->fields[i].name; i++)
        if (type->fields[i].name_length == name.length &&
            memcmp(type->fields[i].name, name.data, name.length) == 0)
            return i;
    return -1;
}

static bool may_be_absent(const struct field *field)
{
    return !(field->flags & REQUIRED) && !field->fallback;
}

static bool read_object(struct reader *reader, const struct type *type, char *owner)
{
    if (!take(reader, '{'))
        return false;
    uint64_t given = 0;
    for (bool more = peek(reader) != '}'; more; more = take(reader, ',')) {
        const int index = take_field_name(reader, type);
        if (index < 0 || given >> index & 1)
            return false;
        given |= UINT64_C(1) << index;
        const struct field *field = &type->fields[index];
        if (!(may_be_absent(field) && take_word(reader, "null")) &&
            !read_value(reader, field->type, decoder_place(&reader->decoder, field, owner)))
            return false;
    }
    for (const struct field *field = type->fields; field->name; field++, given >>= 1)
        if (field->flags & (IN_PATH | IN_QUERY) || !(given & 1 || may_be_absent(field)))
            return false;
    return take(reader, '}');
}

/* Names the map's next entry. */
static bool take_entry_name(struct reader *reader, const struct type *type, const struct array *map)
{
    struct span name;
    if (map->count == MOST_ENTRIES || !read_text(reader, &name) || !take(reader, ':'))
        return false;
    for (size_t i = 0; i < map->count; i++) {
        const char *earlier;
        memcpy(&earlier, map->items + i * type->entry_size, sizeof earlier);
        if (earlier[0] == name.data[0] && strcmp(earlier, name.data) == 0)
            return false;
    }
    memcpy(map->items + map->count * type->entry_size, &name.data, sizeof name.data);
    return true;
}

static bool read_members(struct reader *reader, const struct type *type, void *value)
{
    const bool is_map = type->shape == SHAPE_MAP;
    const char closer = is_map ? '}' : ']';
    const size_t size = is_map ? type->entry_size : type->item->size;
    if (!take(reader, is_map ? '{' : '['))
        return false;
    /* An empty list that was given differs from an absent one. */
    struct array array = {arena_grow(reader->decoder.arena, NULL, 0, size), 0};
    for (bool more = peek(reader) != closer; more; more = take(reader, ',')) {
        if (array.count)
            array.items = arena_grow(reader->decoder.arena, array.items, array.count, size);
        if ((is_map && !take_entry_name(reader, type, &array)) ||
            !read_value(reader, type->item, array.items + array.count * size + type->value_offset))
            return false;
        if (++array.count > (size_t)type->most && type->most)
            return false;
    }
    memcpy(value, &array, sizeof array);
    return take(reader, closer);
}

static bool read_value(struct reader *reader, const struct type *type, void *value)
{
    return type->shape == SHAPE_SCALAR   ? read_scalar(reader, type, value)
           : type->shape == SHAPE_OBJECT ? read_object(reader, type, value)
                                         : read_members(reader, type, value);
}

void *plain_json_decode(struct arena *arena, const struct type *type, struct span body)
{
    struct problem unused = NO_PROBLEM;
    struct reader reader = {{arena, NULL, &unused}, arena_copy(arena, body.data, body.length)};
    const char *end = reader.next + body.length;
    void *value = arena_alloc(arena, 1, type->size);
    return read_object(&reader, type, value) && !peek(&reader) && reader.next == end ? value : NULL;
}
