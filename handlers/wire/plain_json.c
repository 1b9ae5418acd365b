#include "handlers/wire/plain_json.h"

#include "base/utf8.h"
#include "handlers/wire/parse.h"

#include <string.h>

enum {
    MOST_DIGITS = 18,
    MOST_MEMBERS = 32, /* each name is compared with all before it */
};

/* Works on a terminated copy, in which each text is terminated where it stands. */
struct reader {
    struct arena *arena;
    char *next;
};

static char peek(struct reader *reader)
{
    while (*reader->next == ' ' || *reader->next == '\n' || *reader->next == '\r' ||
           *reader->next == '\t')
        reader->next++;
    return *reader->next;
}

static bool take(struct reader *reader, char wanted)
{
    const bool found = peek(reader) == wanted;
    reader->next += found;
    return found;
}

static bool take_word(struct reader *reader, const char *word)
{
    const bool found = strncmp(reader->next, word, strlen(word)) == 0;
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
    const char *first = reader->next;
    for (*number = 0; *reader->next >= '0' && *reader->next <= '9'; reader->next++) {
        if (reader->next - first == MOST_DIGITS)
            return false;
        *number = *number * 10 + (*reader->next - '0');
    }
    return reader->next > first;
}

static bool read_number(struct reader *reader, struct node *node)
{
    const char *start = reader->next;
    const bool negative = take(reader, '-');
    const char *digits = reader->next;
    int64_t whole;
    if (!read_digits(reader, &whole) || (digits[0] == '0' && reader->next > digits + 1))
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

static bool read_value(struct reader *reader, struct node *node, size_t depth);

static bool read_members(struct reader *reader, struct node *node, char closer, size_t depth)
{
    reader->next++;
    if (take(reader, closer))
        return true;
    do {
        struct span name = {0};
        if (node->kind == NODE_OBJECT &&
            (node->count == MOST_MEMBERS || !read_text(reader, &name) ||
             node_find(node, name.data) || !take(reader, ':')))
            return false;
        if (!read_value(reader, node_add(reader->arena, node, name.data, NODE_NULL), depth + 1))
            return false;
    } while (take(reader, ','));
    return take(reader, closer);
}

static bool read_value(struct reader *reader, struct node *node, size_t depth)
{
    if (depth > MOST_NESTING)
        return false;
    switch (peek(reader)) {
    case '{':
        node->kind = NODE_OBJECT;
        return read_members(reader, node, '}', depth);
    case '[':
        node->kind = NODE_LIST;
        return read_members(reader, node, ']', depth);
    case '"':
        node->kind = NODE_TEXT;
        return read_text(reader, &node->text);
    case 't':
    case 'f':
        node->kind = NODE_BOOLEAN;
        node->truth = *reader->next == 't';
        return take_word(reader, node->truth ? "true" : "false");
    case 'n':
        return take_word(reader, "null");
    default:
        return read_number(reader, node);
    }
}

struct node *plain_json_read(struct arena *arena, struct span text)
{
    struct reader reader = {arena, arena_copy(arena, text.data, text.length)};
    const char *end = reader.next + text.length;
    struct node *root = node_add(arena, NULL, NULL, NODE_NULL);
    return read_value(&reader, root, 1) && !peek(&reader) && reader.next == end ? root : NULL;
}
