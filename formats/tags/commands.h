/* Reads a player's commands from a stream of tags. Unlike a tag reader, it goes on after an error,
 * with the next tag. A zeroed one is ready. */
#pragma once

#include "formats/tags/tags.h"

enum {
    COMMAND_MAX_BYTES = 4096,
    COMMAND_MAX_VALUES = 8,
};

struct command_reader {
    struct tag_reader tags;
    enum {
        COMMANDS_READING,
        COMMANDS_SKIPPING_TEXT, /* up to the next { */
        COMMANDS_SKIPPING_TAG,  /* past the next } */
    } state;
};

struct command_result {
    const struct tag *tag; /* a CMD tag with a type, valid until the next call, or NULL */
    const char *error;     /* a static string, or NULL */
    bool is_fatal;         /* the stream is no longer worth reading */
};

/* Consumes bytes from `piece` up to the next command or error. Gives neither once it is used up. */
struct command_result command_read(struct command_reader *reader, struct span *piece);

/* Call it where no command may go on, as at the end of a message. Returns an error, or NULL. */
const char *command_reader_end(struct command_reader *reader);
void command_reader_free(struct command_reader *reader);
