/* A running program's file cannot be replaced or deleted, but it can be renamed. */
#include "base/os/program_file.h"

#include "base/os/file.h"
#include "base/os/windows/wide.h"

const char program_file_suffix[] = ".exe";

/* Returns whether the path is free now. */
static bool delete_or_move_away(const char *path)
{
    const struct wide_path wide = wide_path(path);
    if (!file_exists(path) || DeleteFileW(wide.text))
        return true;
    wchar_t folder[MAX_PATH + 1];
    wchar_t away[MAX_PATH];
    if (!GetTempPathW(COUNT_OF(folder), folder) || !GetTempFileNameW(folder, L"old", 0, away))
        return false;
    if (MoveFileExW(wide.text, away, MOVEFILE_REPLACE_EXISTING))
        return true;
    DeleteFileW(away);
    return false;
}

static struct problem swap_in(const char *path, const char *fresh, const char *old)
{
    if (MoveFileExW(wide_path(fresh).text, wide_path(path).text,
                    MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return NO_PROBLEM;
    delete_or_move_away(old);
    TRY(file_rename(path, old));
    const struct problem problem = file_rename(fresh, path);
    if (problem.code)
        file_rename(old, path);
    else
        delete_or_move_away(old);
    return problem;
}

struct problem program_file_replace(const char *path, struct span content)
{
    struct arena arena = {0};
    const char *fresh = arena_format(&arena, "%s.next", path);
    struct problem problem = file_replace(fresh, content, 0755);
    if (!problem.code)
        problem = swap_in(path, fresh, arena_format(&arena, "%s.old", path));
    file_remove(fresh);
    arena_free(&arena);
    return problem;
}

struct problem program_file_remove(const char *path)
{
    struct arena arena = {0};
    delete_or_move_away(arena_format(&arena, "%s.old", path));
    arena_free(&arena);
    return delete_or_move_away(path) ? NO_PROBLEM : file_remove(path);
}
