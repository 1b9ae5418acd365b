/* The folders and the menu of desktop.h. An entry is a key among the user's installed apps, and a
 * shortcut in the Start menu. The key holds the shortcut's path, because two may have one title. */
#define COBJMACROS

#include "base/os/desktop.h"
#include "base/os/file.h"
#include "base/os/windows/wide.h"

#include <shlobj.h>
#include <wchar.h>

#define APPS_KEY "Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall"
#define SHORTCUT_VALUE L"Shortcut"

static const char *known_folder(struct arena *arena, const KNOWNFOLDERID *id)
{
    wchar_t *wide;
    const bool found = SUCCEEDED(SHGetKnownFolderPath(id, KF_FLAG_CREATE, NULL, &wide));
    const char *path = found ? wide_path_to_utf8(arena, wide) : NULL;
    CoTaskMemFree(wide);
    return path;
}

const char *desktop_programs_folder(struct arena *arena)
{
    const char *data = known_folder(arena, &FOLDERID_LocalAppData);
    return data ? arena_format(arena, "%s/Programs", data) : NULL;
}

static const wchar_t *key_of(struct arena *arena, const char *id)
{
    return wide_from_utf8(arena, arena_format(arena, APPS_KEY "\\%s", id));
}

/* Returns the path of the entry's shortcut, or NULL if it has none. */
static const char *find_shortcut(struct arena *arena, const char *id)
{
    struct wide_path path;
    if (RegGetValueW(HKEY_CURRENT_USER, key_of(arena, id), SHORTCUT_VALUE, RRF_RT_REG_SZ, NULL,
                     path.text, &(DWORD){sizeof path.text}) != ERROR_SUCCESS)
        return NULL;
    const char *shortcut = wide_path_to_utf8(arena, path.text);
    return file_exists(shortcut) ? shortcut : NULL;
}

static const char *choose_shortcut(struct arena *arena, const struct menu_entry *entry)
{
    const char *shortcut = find_shortcut(arena, entry->id);
    const char *menu = known_folder(arena, &FOLDERID_Programs);
    if (shortcut || !menu)
        return shortcut;
    shortcut = arena_format(arena, "%s/%s.lnk", menu, entry->file_name);
    for (int number = 2; file_exists(shortcut); number++)
        shortcut = arena_format(arena, "%s/%s (%d).lnk", menu, entry->file_name, number);
    return shortcut;
}

static const char *plain_path(struct arena *arena, const char *path)
{
    return wide_to_utf8(arena, wide_plain_path(path).text);
}

static bool write_key(struct arena *arena, const struct menu_entry *entry, const char *shortcut)
{
    const char *program = plain_path(arena, entry->program);
    const struct {
        const wchar_t *name;
        const char *text;
    } values[] = {
        {L"DisplayName", entry->title},
        {L"DisplayVersion", entry->version},
        {L"Publisher", entry->publisher},
        {L"DisplayIcon", entry->icon ? plain_path(arena, entry->icon) : program},
        {L"InstallLocation", plain_path(arena, entry->folder)},
        {L"UninstallString", arena_format(arena, "\"%s\" %s", program, entry->uninstall)},
        {SHORTCUT_VALUE, file_native_path(arena, shortcut)},
    };
    const wchar_t *key = key_of(arena, entry->id);
    LSTATUS status =
        RegSetKeyValueW(HKEY_CURRENT_USER, key, L"NoModify", REG_DWORD, &(DWORD){1}, sizeof(DWORD));
    for (size_t i = 0; i < COUNT_OF(values) && status == ERROR_SUCCESS; i++) {
        const wchar_t *text = wide_from_utf8(arena, values[i].text);
        status = RegSetKeyValueW(HKEY_CURRENT_USER, key, values[i].name, REG_SZ, text,
                                 (DWORD)((wcslen(text) + 1) * sizeof *text));
    }
    SetLastError((DWORD)status);
    return status == ERROR_SUCCESS;
}

static HRESULT save_link(IShellLinkW *link, const struct menu_entry *entry, const char *shortcut)
{
    IPersistFile *file;
    HRESULT result = IShellLinkW_SetPath(link, wide_plain_path(entry->program).text);
    if (entry->icon)
        IShellLinkW_SetIconLocation(link, wide_plain_path(entry->icon).text, 0);
    if (SUCCEEDED(result))
        result = IShellLinkW_QueryInterface(link, &IID_IPersistFile, (void **)&file);
    if (FAILED(result))
        return result;
    result = IPersistFile_Save(file, wide_plain_path(shortcut).text, TRUE);
    IPersistFile_Release(file);
    return result;
}

static bool write_shortcut(const struct menu_entry *entry, const char *shortcut)
{
    IShellLinkW *link;
    const HRESULT started = CoInitializeEx(NULL, COINIT_APARTMENTTHREADED);
    HRESULT result = CoCreateInstance(&CLSID_ShellLink, NULL, CLSCTX_INPROC_SERVER,
                                      &IID_IShellLinkW, (void **)&link);
    if (SUCCEEDED(result)) {
        result = save_link(link, entry, shortcut);
        IShellLinkW_Release(link);
    }
    if (SUCCEEDED(started))
        CoUninitialize();
    SetLastError((DWORD)result);
    return SUCCEEDED(result);
}

struct problem menu_entry_add(const struct menu_entry *entry)
{
    struct arena arena = {0};
    const char *shortcut = choose_shortcut(&arena, entry);
    const struct problem problem =
        shortcut && write_key(&arena, entry, shortcut) && write_shortcut(entry, shortcut)
            ? NO_PROBLEM
            : file_problem("add to the Start menu", entry->title);
    arena_free(&arena);
    return problem;
}

bool menu_entry_exists(const char *id)
{
    struct arena arena = {0};
    const bool exists = find_shortcut(&arena, id) != NULL;
    arena_free(&arena);
    return exists;
}

struct problem menu_entry_remove(const char *id)
{
    struct arena arena = {0};
    const char *shortcut = find_shortcut(&arena, id);
    const struct problem problem = shortcut ? file_remove(shortcut) : NO_PROBLEM;
    if (!problem.code)
        RegDeleteKeyW(HKEY_CURRENT_USER, key_of(&arena, id));
    arena_free(&arena);
    return problem;
}
