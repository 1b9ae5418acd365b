/* Between Muster's UTF-8 and the UTF-16 of Windows' own functions. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <windows.h>

enum {
    WIDE_PATH_SIZE = 4096,
};

struct wide_path {
    wchar_t text[WIDE_PATH_SIZE];
};

/* These convert zero-terminated text, into the arena. */
wchar_t *wide_from_utf8(struct arena *arena, const char *text);
char *wide_to_utf8(struct arena *arena, const wchar_t *text);

/* Returns the absolute path with the prefix \\?\, which lifts the limit of 260 characters. A path
 * that is invalid or does not fit gives an empty one, which every function refuses. */
struct wide_path wide_path(const char *path);

/* Returns the absolute path for other programs, many of which know no prefix. A long path that
 * exists is shortened to 8.3 names, and keeps the prefix only if it is still too long. */
struct wide_path wide_plain_path(const char *path);

/* Returns the absolute path for CreateProcessW(). A long path is shortened, and keeps the prefix.
 */
struct wide_path wide_program_path(const char *path);

/* Returns a path in Muster's form, without a prefix and with "/", in the arena. */
char *wide_path_to_utf8(struct arena *arena, const wchar_t *path);
