#include "handlers/wire/plain_json.h"

#include "base/text/utf8.h"
#include "handlers/wire/decode.h"

#include <endian.h>
#include <string.h>

enum {
    MAX_DIGITS = 18,
    MAX_ENTRIES = 32, /* each name is compared with all before it */
    MAX_FIELDS = 64,
};

/* The reader works on a copy of the body. The copy ends in eight zero bytes, so that it can be read
 * eight bytes at a time. Each string is terminated in place, over its closing quote. */
struct plain_json_reader {
    struct decoder decoder;
    char *next;
    struct node scalar; /* the scalar that is being read */
};

static inline char peek(struct plain_json_reader *reader)
{
    if (*reader->next <= ' ')
        reader->next += strspn(reader->next, " \n\r\t");
    return *reader->next;
}

static inline bool consume(struct plain_json_reader *reader, char expected)
{
    if (*reader->next != expected && peek(reader) != expected)
        return false;
    reader->next++;
    return true;
}

static inline bool consume_word(struct plain_json_reader *reader, const char *word)
{
    const bool found = peek(reader) == word[0] && strncmp(reader->next, word, strlen(word)) == 0;
    reader->next += found ? strlen(word) : 0;
    return found;
}

/* Returns the first byte that is a quote, a backslash, a control character or not ASCII. It tests
 * eight bytes at a time. */
static inline char *skip_plain(char *text)
{
    const uint64_t ones = UINT64_MAX / 255;
    for (;; text += sizeof ones) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        word = le64toh(word);
        /* A subtraction sets the top bit of each byte that it takes below 0. */
        const uint64_t found = (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
                                ((word ^ ones * '\\') - ones)) &
                               ones << 7;
        if (found)
            return text + __builtin_ctzll(found) / 8;
    }
}

static inline bool read_text(struct plain_json_reader *reader, struct span *text)
{
    if (!consume(reader, '"'))
        return false;
    char *end = skip_plain(reader->next);
    const bool is_ascii = *end == '"';
    while (*end & 0x80)
        end = skip_plain(end + 1);
    if (*end != '"')
        return false;
    *text = (struct span){reader->next, (size_t)(end - reader->next)};
    *end = '\0';
    reader->next = end + 1;
    return is_ascii || utf8_valid_length(*text) == text->length;
}

static inline bool read_digits(struct plain_json_reader *reader, int64_t *number)
{
    char *next = reader->next;
    uint64_t sum = 0;
    for (; *next >= '0' && *next <= '9'; next++)
        sum = sum * 10 + (uint64_t)(*next - '0');
    const ptrdiff_t digits = next - reader->next;
    reader->next = next;
    *number = (int64_t)sum;
    return digits > 0 && digits <= MAX_DIGITS;
}

static bool read_number(struct plain_json_reader *reader, struct node *node)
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

static bool read_scalar(struct plain_json_reader *reader, const struct type *type, void *value)
{
    struct node *node = &reader->scalar;
    const char first = peek(reader);
    bool valid;
    if (first == '"') {
        node->kind = NODE_TEXT;
        valid = read_text(reader, &node->text);
    } else if (first == 't' || first == 'f') {
        node->kind = NODE_BOOLEAN;
        node->truth = first == 't';
        valid = consume_word(reader, node->truth ? "true" : "false");
    } else {
        valid = read_number(reader, node);
    }
    return valid && type->read(&reader->decoder, type, node, value);
}

static bool read_object(struct plain_json_reader *reader, const struct type *type, char *owner);
static bool read_members(struct plain_json_reader *reader, const struct type *type, void *value);

static inline bool read_value(struct plain_json_reader *reader, const struct type *type,
                              void *value)
{
    return type->shape == SHAPE_SCALAR   ? read_scalar(reader, type, value)
           : type->shape == SHAPE_OBJECT ? read_object(reader, type, value)
                                         : read_members(reader, type, value);
}

/* Reads a field's name and the colon. Returns the field's index, or -1. */
static int read_field_name(struct plain_json_reader *reader, const struct type *type)
{
    if (!consume(reader, '"'))
        return -1;
    const char *name = reader->next;
    reader->next = skip_plain(reader->next);
    const size_t length = (size_t)(reader->next - name);
    if (*reader->next != '"' || !consume(reader, '"') || !consume(reader, ':'))
        return -1;
    for (int i = 0; i < MAX_FIELDS && type->fields[i].name; i++)
        if (type->fields[i].name_length == length &&
            memcmp(type->fields[i].name, name, length) == 0)
            return i;
    return -1;
}

static bool may_be_absent(const struct field *field)
{
    return !(field->flags & REQUIRED) && !field->fallback;
}

static bool read_object(struct plain_json_reader *reader, const struct type *type, char *owner)
{
    if (!consume(reader, '{'))
        return false;
    uint64_t given = 0;
    for (bool more = peek(reader) != '}'; more; more = consume(reader, ',')) {
        const int index = read_field_name(reader, type);
        if (index < 0 || given >> index & 1)
            return false;
        given |= UINT64_C(1) << index;
        const struct field *field = &type->fields[index];
        if (!(may_be_absent(field) && consume_word(reader, "null")) &&
            !read_value(reader, field->type, decoder_field_address(&reader->decoder, field, owner)))
            return false;
    }
    for (const struct field *field = type->fields; field->name; field++, given >>= 1)
        if (field->flags & (IN_PATH | IN_QUERY) || !(given & 1 || may_be_absent(field)))
            return false;
    return consume(reader, '}');
}

/* Reads a name and the colon, and stores the name in the map's next entry. Fails for a
 * duplicate. */
static bool read_entry_name(struct plain_json_reader *reader, const struct type *type,
                            const struct array *map)
{
    struct span name;
    if (map->count == MAX_ENTRIES || !read_text(reader, &name) || !consume(reader, ':'))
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

static bool read_members(struct plain_json_reader *reader, const struct type *type, void *value)
{
    const bool is_map = type->shape == SHAPE_MAP;
    const char closer = is_map ? '}' : ']';
    const size_t size = is_map ? type->entry_size : type->item->size;
    if (!consume(reader, is_map ? '{' : '['))
        return false;
    /* An empty list that was given differs from an absent one. */
    struct array array = {arena_grow(reader->decoder.arena, NULL, 0, size), 0};
    for (bool more = peek(reader) != closer; more; more = consume(reader, ',')) {
        if (array.count)
            array.items = arena_grow(reader->decoder.arena, array.items, array.count, size);
        if ((is_map && !read_entry_name(reader, type, &array)) ||
            !read_value(reader, type->item, array.items + array.count * size + type->value_offset))
            return false;
        if (++array.count > (size_t)type->max && type->max)
            return false;
    }
    memcpy(value, &array, sizeof array);
    return consume(reader, closer);
}

void *plain_json_decode(struct arena *arena, const struct type *type, struct span body)
{
    struct problem unused = NO_PROBLEM;
    char *copy = arena_alloc(arena, body.length + sizeof(uint64_t), 1);
    if (body.length)
        memcpy(copy, body.data, body.length);
    struct plain_json_reader reader = {{arena, NULL, &unused}, copy};
    const char *end = copy + body.length;
    void *value = arena_alloc(arena, 1, type->size);
    return read_object(&reader, type, value) && !peek(&reader) && reader.next == end ? value : NULL;
}
