/* The functions of file.h that work on paths: folders, links, modes and names. */
#include "base/os/file.h"

#include "base/os/windows/held.h"
#include "base/os/windows/wide.h"

#include <string.h>
#include <wchar.h>

/* Windows counts file times in tenths of a microsecond since 1601. */
#define FILE_TIME_OF_1970 INT64_C(116444736000000000)

static int64_t join_halves(DWORD high, DWORD low)
{
    return (int64_t)((uint64_t)high << 32 | low);
}

/* Files that OneDrive keeps are reparse points too, but they stand for no other path. */
static bool is_link(const struct wide_path *path)
{
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(path->text, &found);
    if (search == INVALID_HANDLE_VALUE)
        return true;
    FindClose(search);
    return !found.dwReserved0 || IsReparseTagNameSurrogate(found.dwReserved0);
}

struct file_status file_status(const char *path)
{
    const struct wide_path wide = wide_path(path);
    WIN32_FILE_ATTRIBUTE_DATA data;
    if (!GetFileAttributesExW(wide.text, GetFileExInfoStandard, &data))
        return (struct file_status){PATH_MISSING};
    const bool link = data.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT && is_link(&wide);
    const bool folder = data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    const int64_t ticks =
        join_halves(data.ftLastWriteTime.dwHighDateTime, data.ftLastWriteTime.dwLowDateTime);
    return (struct file_status){
        .kind = link     ? PATH_LINK
                : folder ? PATH_FOLDER
                         : PATH_FILE,
        .size = join_halves(data.nFileSizeHigh, data.nFileSizeLow),
        .modified = MIN(MAX(ticks, FILE_TIME_OF_1970) - FILE_TIME_OF_1970, INT64_MAX / 100) * 100};
}

bool file_exists(const char *path)
{
    return GetFileAttributesW(wide_path(path).text) != INVALID_FILE_ATTRIBUTES;
}

struct problem file_set_executable(const char *path, bool executable)
{
    (void)path;
    (void)executable;
    return NO_PROBLEM;
}

struct problem file_rename(const char *from, const char *to)
{
    const struct wide_path source = wide_path(from);
    const struct wide_path target = wide_path(to);
    const DWORD attributes = GetFileAttributesW(target.text);
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_READONLY)
        SetFileAttributesW(target.text, FILE_ATTRIBUTE_NORMAL);
    for (DWORD waited = 0; !MoveFileExW(source.text, target.text,
                                        MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);)
        if (!held_wait(&waited, true))
            return file_problem("write", to);
    return NO_PROBLEM;
}

/* Calls `visit` with the path of each item in the folder, up to the first problem. */
static struct problem each_item(const char *folder, struct problem (*visit)(const char *path))
{
    struct arena arena = {0};
    struct file_names names;
    struct problem problem = file_list(&arena, folder, &names);
    for (size_t i = 0; i < names.count && !problem.code; i++)
        problem = visit(arena_format(&arena, "%s/%s", folder, names.items[i]));
    arena_free(&arena);
    return problem;
}

/* Not inlined, so that its path is not on the stack once for each level of a deep tree. */
__attribute__((noinline)) static struct problem remove_one(const char *path)
{
    const struct wide_path wide = wide_path(path);
    const DWORD attributes = GetFileAttributesW(wide.text);
    if (attributes & FILE_ATTRIBUTE_READONLY)
        SetFileAttributesW(wide.text, FILE_ATTRIBUTE_NORMAL);
    for (DWORD waited = 0; attributes & FILE_ATTRIBUTE_DIRECTORY ? !RemoveDirectoryW(wide.text)
                                                                 : !DeleteFileW(wide.text);)
        if (!held_wait(&waited, true))
            return file_problem("remove", path);
    return NO_PROBLEM;
}

struct problem file_remove(const char *path)
{
    const enum path_kind kind = file_status(path).kind;
    if (kind == PATH_FOLDER)
        TRY(each_item(path, file_remove));
    return kind == PATH_MISSING ? NO_PROBLEM : remove_one(path);
}

/* Making one takes a privilege that players do not have. */
struct problem file_make_link(const char *target, const char *path)
{
    (void)target;
    return problem_of(PROBLEM_UNSUPPORTED_TYPE, "cannot make the link %s on Windows", path);
}

const char *file_read_link(struct arena *arena, const char *path)
{
    (void)arena;
    (void)path;
    return "";
}

static bool make_folder(wchar_t *path)
{
    if (GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES || CreateDirectoryW(path, NULL) ||
        GetLastError() == ERROR_ALREADY_EXISTS)
        return true;
    wchar_t *slash = wcsrchr(path, L'\\');
    if (GetLastError() != ERROR_PATH_NOT_FOUND || !slash || slash == path || slash[-1] == L':')
        return false;
    *slash = L'\0';
    const bool has_parent = make_folder(path);
    *slash = L'\\';
    return has_parent && (CreateDirectoryW(path, NULL) || GetLastError() == ERROR_ALREADY_EXISTS);
}

struct problem file_make_folder(const char *path, mode_t mode)
{
    (void)mode;
    struct wide_path wide = wide_path(path);
    return make_folder(wide.text) ? NO_PROBLEM : file_problem("make the folder", path);
}

struct problem file_list(struct arena *arena, const char *folder, struct file_names *names)
{
    *names = (struct file_names){0};
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wide_path(arena_format(arena, "%s/*", folder)).text, &found);
    if (search == INVALID_HANDLE_VALUE)
        return file_problem("read the folder", folder);
    do
        if (wcscmp(found.cFileName, L".") != 0 && wcscmp(found.cFileName, L"..") != 0) {
            const char *name = wide_to_utf8(arena, found.cFileName);
            *ARENA_PUSH(arena, *names) = name;
        }
    while (FindNextFileW(search, &found));
    const struct problem problem = GetLastError() == ERROR_NO_MORE_FILES
                                       ? NO_PROBLEM
                                       : file_problem("read the folder", folder);
    FindClose(search);
    memory_sort(names->items, names->count, sizeof *names->items, memory_compare_strings);
    return problem;
}

static struct problem sync_item(const char *path)
{
    const enum path_kind kind = file_status(path).kind;
    return kind == PATH_FOLDER ? file_sync_tree(path)
           : kind == PATH_FILE ? file_sync(path)
                               : NO_PROBLEM;
}

struct problem file_sync_tree(const char *folder)
{
    return each_item(folder, sync_item);
}

const char *file_absolute(struct arena *arena, const char *path)
{
    return file_exists(path) ? wide_path_to_utf8(arena, wide_path(path).text) : NULL;
}

const char *file_native_path(struct arena *arena, const char *path)
{
    char *native = arena_text(arena, path);
    for (char *slash = native; (slash = strchr(slash, '/'));)
        *slash = '\\';
    return native;
}

int64_t file_free_space(const char *folder)
{
    ULARGE_INTEGER available;
    return GetDiskFreeSpaceExW(wide_path(folder).text, &available, NULL, NULL)
               ? (int64_t)available.QuadPart
               : INT64_MAX;
}
