/* Waits for a file that another program holds. Virus scanners and the search indexer open every new
 * file for a moment, and meanwhile it cannot be opened, renamed or removed. */
#pragma once

#include <stdbool.h>
#include <windows.h>

enum {
    HELD_MAX_MILLISECONDS = 10000,
};

/* Call this after a failure, with `waited` at 0 the first time. If the last error may be such a
 * hold and time is left, it sleeps and returns true. Renaming and removing also report a hold as
 * "access denied", so they set `changes_name`. */
static inline bool held_wait(DWORD *waited, bool changes_name)
{
    const DWORD error = GetLastError();
    const bool held =
        error == ERROR_SHARING_VIOLATION || error == ERROR_LOCK_VIOLATION ||
        error == ERROR_USER_MAPPED_FILE ||
        (changes_name && (error == ERROR_ACCESS_DENIED || error == ERROR_DIR_NOT_EMPTY));
    if (!held || *waited >= HELD_MAX_MILLISECONDS)
        return false;
    const DWORD pause = 10 + *waited / 4;
    Sleep(pause);
    *waited += pause;
    return true;
}
