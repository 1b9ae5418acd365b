#include "base/text/utf8.h"
#include "formats/starter/starter.h"
#include "formats/tuf/manifest.h"

#include <string.h>

enum {
    MAX_FILE_NAME_BYTES = 90, /* with a suffix, it still fits a plain tar header */
};

/* Besides what Windows forbids, "%" is expanded in a shortcut's target, "=" is not allowed in a
 * desktop entry's program, and a change of direction can disguise a file's extension. */
static bool is_unsafe(uint32_t character)
{
    return utf8_is_control(character) ||
           (character < 128 && strchr("<>:\"/\\|?*%=", (int)character)) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

const char *starter_file_name(struct arena *arena, const char *name)
{
    char safe[MAX_FILE_NAME_BYTES + 1];
    size_t length = 0;
    for (struct span rest = span_of(name); rest.length;) {
        uint32_t character;
        const size_t size = utf8_next(rest, &character);
        const struct span piece =
            size && !is_unsafe(character) ? (struct span){rest.data, size} : span_of(" ");
        if (length + piece.length > MAX_FILE_NAME_BYTES)
            break;
        /* A leading dot would hide the file, and a leading hyphen would look like an option. */
        const bool dropped = length ? piece.data[0] == ' ' && safe[length - 1] == ' '
                                    : strchr(" .-", piece.data[0]) != NULL;
        memcpy(safe + length, piece.data, piece.length);
        length += dropped ? 0 : piece.length;
        rest = (struct span){rest.data + MAX(size, 1), rest.length - MAX(size, 1)};
    }
    while (length && (safe[length - 1] == ' ' || safe[length - 1] == '.'))
        length--;
    safe[length] = '\0';
    return !length ? "Game"
                   : arena_format(arena, "%s%s", manifest_name_is_device(safe) ? "_" : "", safe);
}
