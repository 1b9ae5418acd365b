#include "base/os/windows/wide.h"

#include <wchar.h>

#define PREFIX L"\\\\?\\"
#define SHARE_PREFIX L"\\\\?\\UNC"
#define LENGTH_OF(literal) (COUNT_OF(literal) - 1)

enum {
    /* A working directory must leave space for a name in 8.3 form. */
    MAX_PLAIN_LENGTH = MAX_PATH - 13,
};

wchar_t *wide_from_utf8(struct arena *arena, const char *text)
{
    const int size = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = arena_alloc(arena, (size_t)size + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, size);
    return wide;
}

char *wide_to_utf8(struct arena *arena, const wchar_t *text)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *utf8 = arena_alloc(arena, (size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, utf8, size, NULL, NULL);
    return utf8;
}

static bool starts_with(const wchar_t *text, const wchar_t *start)
{
    return wcsncmp(text, start, wcslen(start)) == 0;
}

struct wide_path wide_path(const char *path)
{
    struct wide_path result;
    wchar_t full[WIDE_PATH_SIZE - LENGTH_OF(SHARE_PREFIX)];
    size_t length = MultiByteToWideChar(CP_UTF8, 0, path, -1, result.text, WIDE_PATH_SIZE)
                        ? GetFullPathNameW(result.text, COUNT_OF(full), full, NULL)
                        : 0;
    result.text[0] = L'\0';
    if (!length || length >= COUNT_OF(full))
        return result;
    if (length > 1 && full[length - 1] == L'\\' && full[length - 2] != L':')
        full[--length] = L'\0';
    const bool prefixed = starts_with(full, PREFIX);
    const bool on_share = !prefixed && starts_with(full, L"\\\\");
    const wchar_t *prefix = prefixed ? L"" : on_share ? SHARE_PREFIX : PREFIX;
    wmemcpy(result.text, prefix, wcslen(prefix));
    wmemcpy(result.text + wcslen(prefix), full + on_share, length - on_share + 1);
    return result;
}

static void remove_prefix(wchar_t *path)
{
    const bool on_share = starts_with(path, SHARE_PREFIX L"\\");
    const size_t skipped = on_share ? LENGTH_OF(SHARE_PREFIX) : LENGTH_OF(PREFIX);
    if (starts_with(path, PREFIX))
        wmemmove(path + on_share, path + skipped, wcslen(path + skipped) + 1);
}

static bool is_short(const struct wide_path *path)
{
    return wcslen(path->text) <= MAX_PLAIN_LENGTH + LENGTH_OF(PREFIX);
}

static struct wide_path shortened(const struct wide_path *path)
{
    struct wide_path result;
    const DWORD length = GetShortPathNameW(path->text, result.text, WIDE_PATH_SIZE);
    return length && length < WIDE_PATH_SIZE ? result : *path;
}

struct wide_path wide_plain_path(const char *path)
{
    struct wide_path result = wide_path(path);
    if (!is_short(&result))
        result = shortened(&result);
    if (is_short(&result))
        remove_prefix(result.text);
    return result;
}

/* Without the prefix, Wine expands 8.3 names again, into a buffer of 260 characters. So the length
 * that counts is that of the expanded path. */
struct wide_path wide_program_path(const char *path)
{
    const struct wide_path prefixed = wide_path(path);
    struct wide_path plain = prefixed;
    remove_prefix(plain.text);
    return wcslen(plain.text) < MAX_PATH && GetLongPathNameW(plain.text, NULL, 0) <= MAX_PATH
               ? plain
               : shortened(&prefixed);
}

char *wide_path_to_utf8(struct arena *arena, const wchar_t *path)
{
    wchar_t *plain = arena_alloc(arena, wcslen(path) + 1, sizeof *plain);
    remove_prefix(wmemcpy(plain, path, wcslen(path)));
    for (wchar_t *slash = plain; (slash = wcschr(slash, L'\\'));)
        *slash = L'/';
    return wide_to_utf8(arena, plain);
}
