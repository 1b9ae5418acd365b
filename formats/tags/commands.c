#include "formats/tags/commands.h"

#define TOO_LONG "a command has at most 4096 bytes"

enum {
    /* A longer command is read to its end, so that nothing in its strings is taken for a tag. */
    MAX_READ_BYTES = 16 * COMMAND_MAX_BYTES,
};

static void restart(struct command_reader *reader)
{
    reader->tags.fault.reason = NULL;
    reader->tags.state = TAG_OUTSIDE;
    reader->tags.mark_length = 0;
}

static void skip(struct command_reader *reader, struct span *piece)
{
    while (reader->state != COMMANDS_READING && piece->length) {
        const char byte = *piece->data;
        if (byte == '{' && reader->state == COMMANDS_SKIPPING_TEXT) {
            reader->state = COMMANDS_READING;
            return;
        }
        if (byte == '\n' || (byte == '}' && reader->state == COMMANDS_SKIPPING_TAG))
            reader->state = COMMANDS_READING;
        *piece = (struct span){piece->data + 1, piece->length - 1};
    }
}

static struct command_result recover(struct command_reader *reader, struct span *piece)
{
    const char *error = reader->tags.fault.reason;
    const char last = piece->data[-1];
    if (last == '{')
        *piece = (struct span){piece->data - 1, piece->length + 1};
    else if (last != '}' && last != '\n')
        reader->state =
            reader->tags.state == TAG_OUTSIDE ? COMMANDS_SKIPPING_TEXT : COMMANDS_SKIPPING_TAG;
    restart(reader);
    return (struct command_result){.error = error};
}

struct command_result command_read(struct command_reader *reader, struct span *piece)
{
    struct tag_reader *tags = &reader->tags;
    const struct tag *tag = NULL;
    for (skip(reader, piece); !tag && piece->length;) {
        struct span part = {piece->data, MIN(piece->length, COMMAND_MAX_BYTES)};
        tag = tag_read(tags, &part);
        *piece = (struct span){part.data, piece->length - (size_t)(part.data - piece->data)};
        if (tags->fault.reason)
            return recover(reader, piece);
        if (tags->state != TAG_OUTSIDE && tags->offset - tags->tag.offset > MAX_READ_BYTES) {
            restart(reader);
            return (struct command_result){.error = TOO_LONG, .is_fatal = true};
        }
    }
    const char *error = !tag                                             ? NULL
                        : tags->offset - tag->offset > COMMAND_MAX_BYTES ? TOO_LONG
                        : strcmp(tag->name, "CMD") != 0 || !tag->type[0]
                            ? "a client sends only commands, such as {CMD|MOVE|\"north\"}"
                        : tag->count > COMMAND_MAX_VALUES ? "a command has at most 8 values"
                                                          : NULL;
    return (struct command_result){error ? NULL : tag, error};
}

const char *command_reader_end(struct command_reader *reader)
{
    tag_reader_finish(&reader->tags);
    const char *error = reader->tags.fault.reason;
    restart(reader);
    reader->state = COMMANDS_READING;
    return error;
}

void command_reader_free(struct command_reader *reader)
{
    tag_reader_free(&reader->tags);
}
