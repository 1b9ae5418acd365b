#include "base/os/system.h"

#include "base/os/windows/wide.h"

#include <bcrypt.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <shellapi.h>
#include <stdio.h>
#include <stdlib.h>

#define MILLISECONDS_FROM_1601_TO_1970 INT64_C(11644473600000)

int64_t system_wall_time(void)
{
    FILETIME time;
    GetSystemTimeAsFileTime(&time);
    const uint64_t ticks = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return (int64_t)(ticks / 10000) - MILLISECONDS_FROM_1601_TO_1970;
}

int64_t system_steady_time(void)
{
    return (int64_t)GetTickCount64();
}

void system_sleep(int64_t milliseconds)
{
    Sleep((DWORD)milliseconds);
}

bool system_random(void *bytes, size_t size)
{
    return BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

void *system_alloc_huge(size_t size)
{
    return malloc(size);
}

/* Windows on ARM runs this build too, and the games that are built like it. */
const char *system_platform(struct arena *arena)
{
    return arena_text(arena, "Windows-x86_64");
}

/* msvcrt.dll has no locale for one thread. But the printf() and strtod() that MinGW links into this
 * module know the locale only through localeconv(), and this definition takes that import's place.
 * So they always use the C locale, and the game's own calls are not affected. */
static struct lconv *c_conventions(void)
{
    static char point[] = ".";
    static char none[] = "";
    static struct lconv conventions = {
        .decimal_point = point, .thousands_sep = none, .grouping = none};
    return &conventions;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
struct lconv *(*__imp_localeconv)(void) = c_conventions;
struct lconv *system_localeconv(void) __asm__("localeconv") __attribute__((alias("c_conventions")));

void *system_enter_c_locale(void)
{
    return NULL;
}

void system_leave_c_locale(void *previous)
{
    (void)previous;
}

const char *environment_get(struct arena *arena, const char *name)
{
    const wchar_t *wide_name = wide_from_utf8(arena, name);
    const DWORD size = GetEnvironmentVariableW(wide_name, NULL, 0);
    wchar_t *value = arena_alloc(arena, size + 1, sizeof *value);
    GetEnvironmentVariableW(wide_name, value, size);
    return size ? wide_to_utf8(arena, value) : NULL;
}

void environment_set(const char *name, const char *value)
{
    struct arena arena = {0};
    SetEnvironmentVariableW(wide_from_utf8(&arena, name), wide_from_utf8(&arena, value));
    arena_free(&arena);
}

/* What program_start() finds out, for the life of the process. */
static struct {
    struct arena arena;
    const char *name;
    UINT console_code_page;
} program = {.name = "muster"};

static void restore_console(void)
{
    fflush(NULL);
    SetConsoleOutputCP(program.console_code_page);
}

/* The program is linked as a windowed one, so that no console opens for it. It then has only those
 * streams that were redirected, and the others go to its parent's console if there is one. */
static void attach_console(void)
{
    FILE *const streams[] = {stdout, stderr};
    const DWORD ids[] = {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE given[] = {GetStdHandle(ids[0]), GetStdHandle(ids[1])};
    const DWORD types[] = {GetFileType(given[0]), GetFileType(given[1])};
    const bool attached = AttachConsole(ATTACH_PARENT_PROCESS);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (types[i] == FILE_TYPE_DISK || types[i] == FILE_TYPE_PIPE) {
            SetStdHandle(ids[i], given[i]);
            _setmode(_fileno(streams[i]), _O_BINARY);
        } else if (freopen(attached ? "CONOUT$" : "NUL", "w+b", streams[i])) {
            setvbuf(streams[i], NULL, _IONBF, 0);
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            SetStdHandle(ids[i], attached ? (HANDLE)_get_osfhandle(_fileno(streams[i])) : NULL);
        }
    setvbuf(stderr, NULL, _IONBF, 0);
    program.console_code_page = GetConsoleOutputCP();
    if (attached && program.console_code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

void program_start(int *count, char ***arguments)
{
    /* The program is run from the Downloads folder, where any site may have left a DLL. */
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    attach_console();
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
    if (!wide)
        abort();
    *arguments = arena_alloc(&program.arena, (size_t)*count + 1, sizeof **arguments);
    for (int i = 0; i < *count; i++)
        (*arguments)[i] = wide_to_utf8(&program.arena, wide[i]);
    char *name = wide_path_to_utf8(&program.arena, wide[0]);
    char *extension = strrchr(name, '.');
    if (extension && _stricmp(extension, ".exe") == 0)
        *extension = '\0';
    program.name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    LocalFree(wide);
}

void program_ignore_write_signals(void)
{
}

const char *program_name(void)
{
    return program.name;
}

const char *program_path(struct arena *arena)
{
    struct wide_path path;
    const DWORD length = GetModuleFileNameW(NULL, path.text, WIDE_PATH_SIZE);
    return length && length < WIDE_PATH_SIZE ? wide_path_to_utf8(arena, path.text) : NULL;
}

bool program_has_terminal(void)
{
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &(DWORD){0});
}
