/* Open files and locks. A descriptor is the C library's wrapper around a handle. */
#include "base/os/file.h"

#include "base/os/windows/held.h"
#include "base/os/windows/wide.h"

#include <io.h>
#include <string.h>

enum {
    MAX_CALL_BYTES = 1 << 30,
    LOCK_POLL_MILLISECONDS = 20,
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
};

struct problem file_problem(const char *verb, const char *path)
{
    const DWORD error = GetLastError();
    wchar_t message[256] = L"";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, error, 0, message, COUNT_OF(message), NULL);
    struct arena arena = {0};
    struct span reason = span_trim(span_of(wide_to_utf8(&arena, message)));
    reason.length -= reason.length && reason.data[reason.length - 1] == '.';
    const bool missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
    const struct problem problem = problem_of(
        missing ? PROBLEM_NOT_FOUND : PROBLEM_UNAVAILABLE, "cannot %s %s: %.*s (error %lu)", verb,
        file_native_path(&arena, path), SPAN_ARGUMENTS(reason), error);
    arena_free(&arena);
    return problem;
}

static HANDLE handle_of(int file)
{
    return (HANDLE)_get_osfhandle(file); /* NOLINT(performance-no-int-to-ptr) */
}

static int descriptor_of(HANDLE handle)
{
    if (handle == INVALID_HANDLE_VALUE)
        return -1;
    const int file = _open_osfhandle((intptr_t)handle, 0);
    if (file < 0) {
        CloseHandle(handle);
        SetLastError(ERROR_TOO_MANY_OPEN_FILES);
    }
    return file;
}

static struct problem open_file(const char *path, DWORD access, DWORD creation, int *file)
{
    const struct wide_path wide = wide_path(path);
    DWORD waited = 0;
    do
        *file = descriptor_of(CreateFileW(wide.text, access, SHARE_ALL, NULL, creation, 0, NULL));
    while (*file < 0 && held_wait(&waited, false));
    return *file < 0 ? file_problem(access & GENERIC_WRITE ? "write" : "read", path) : NO_PROBLEM;
}

struct problem file_open(const char *path, enum open_mode mode, int *file)
{
    *file = -1;
    if (mode != OPEN_TO_READ && file_status(path).kind == PATH_LINK)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot open %s: it is a link", path);
    return mode == OPEN_TO_UPDATE ? open_file(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, file)
                                  : open_file(path, GENERIC_READ, OPEN_EXISTING, file);
}

struct problem file_create(const char *path, mode_t mode, int *file)
{
    (void)mode;
    return open_file(path, GENERIC_WRITE, CREATE_NEW, file);
}

void file_close(int file)
{
    if (file >= 0)
        _close(file);
}

struct problem file_read_some(int file, const char *path, void *bytes, size_t size, size_t *length)
{
    DWORD count = 0;
    const BOOL done =
        ReadFile(handle_of(file), bytes, (DWORD)MIN(size, MAX_CALL_BYTES), &count, NULL);
    *length = count;
    return done ? NO_PROBLEM : file_problem("read", path);
}

struct problem file_write(int file, const char *path, struct span bytes)
{
    DWORD count = 0;
    for (size_t done = 0; done < bytes.length; done += count)
        if (!WriteFile(handle_of(file), bytes.data + done,
                       (DWORD)MIN(bytes.length - done, MAX_CALL_BYTES), &count, NULL))
            return file_problem("write", path);
    return NO_PROBLEM;
}

static struct problem seek(int file, const char *path, int64_t offset)
{
    return SetFilePointerEx(handle_of(file), (LARGE_INTEGER){.QuadPart = offset}, NULL, FILE_BEGIN)
               ? NO_PROBLEM
               : file_problem("seek in", path);
}

struct problem file_read_at(int file, const char *path, int64_t offset, void *bytes, size_t size,
                            size_t *length)
{
    *length = 0;
    TRY(seek(file, path, offset));
    for (size_t count = 1; count && *length < size; *length += count)
        TRY(file_read_some(file, path, (char *)bytes + *length, size - *length, &count));
    return NO_PROBLEM;
}

struct problem file_write_at(int file, const char *path, int64_t offset, struct span bytes)
{
    TRY(seek(file, path, offset));
    return file_write(file, path, bytes);
}

struct problem file_size(int file, const char *path, int64_t *size)
{
    LARGE_INTEGER result = {.QuadPart = 0};
    const BOOL done = GetFileSizeEx(handle_of(file), &result);
    *size = result.QuadPart;
    return done ? NO_PROBLEM : file_problem("read", path);
}

struct problem file_resize(int file, const char *path, int64_t size)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    return SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end)
               ? NO_PROBLEM
               : file_problem("write", path);
}

struct problem file_flush(int file, const char *path)
{
    return FlushFileBuffers(handle_of(file)) ? NO_PROBLEM : file_problem("write", path);
}

/* A folder needs nothing, because file_rename() writes through. Nor does a file that cannot be
 * opened for writing: it is running or read-only, so it was not just written. */
struct problem file_sync(const char *path)
{
    const int file = descriptor_of(
        CreateFileW(wide_path(path).text, GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL));
    if (file < 0)
        return file_exists(path) ? NO_PROBLEM : file_problem("open", path);
    const struct problem problem = file_flush(file, path);
    file_close(file);
    return problem;
}

/* CopyFileW() clones on ReFS. */
struct problem file_copy(const char *from, const char *to)
{
    const struct wide_path target = wide_path(to);
    for (DWORD waited = 0; !CopyFileW(wide_path(from).text, target.text, FALSE);)
        if (!held_wait(&waited, false))
            return file_exists(from) ? file_problem("write", to) : file_problem("read", from);
    SetFileAttributesW(target.text, FILE_ATTRIBUTE_NORMAL);
    return NO_PROBLEM;
}

/* A lock is the file's sharing mode and not LockFileEx(), because only that passes to a child
 * process with the handle. */
static struct problem lock_file(const char *path, DWORD creation, int kind, int *lock)
{
    const struct wide_path wide = wide_path(path);
    const DWORD access = GENERIC_READ | (kind & FILE_LOCK_EXCLUSIVE ? GENERIC_WRITE : 0);
    while ((*lock = descriptor_of(
                CreateFileW(wide.text, access, FILE_SHARE_READ, NULL, creation, 0, NULL))) < 0) {
        if (GetLastError() != ERROR_SHARING_VIOLATION)
            return file_problem("lock", path);
        if (kind & FILE_LOCK_NO_WAIT)
            return problem_of(PROBLEM_ALREADY_EXISTS, "%s is in use", path);
        Sleep(LOCK_POLL_MILLISECONDS);
    }
    return NO_PROBLEM;
}

struct problem file_lock(const char *path, int kind, int *lock)
{
    return lock_file(path, OPEN_EXISTING, kind, lock);
}

struct problem file_lock_folder(const char *folder, const char *stand_in, int kind, int *lock)
{
    *lock = -1;
    if (!file_exists(folder))
        return file_problem("open", folder);
    struct arena arena = {0};
    const struct problem problem = file_make_folder(
        arena_copy(&arena, stand_in, (size_t)(strrchr(stand_in, '/') - stand_in)), 0777);
    arena_free(&arena);
    return problem.code ? problem : lock_file(stand_in, OPEN_ALWAYS, kind, lock);
}
