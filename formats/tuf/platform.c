#include "formats/tuf/platform.h"

#include <string.h>

static const struct {
    const char *name;
    const char *spellings[4];
} systems[] = {
    [SYSTEM_WINDOWS] = {"Windows", {"win"}}, [SYSTEM_MACOS] = {"macOS", {"mac", "osx", "darwin"}},
    [SYSTEM_LINUX] = {"Linux", {"linux"}},   [SYSTEM_ANDROID] = {"Android", {"android"}},
    [SYSTEM_IOS] = {"iOS", {"ios"}},         [SYSTEM_UNKNOWN] = {NULL, {NULL}},
};

/* Returns whether a word of `text` starts with one of the spellings, which end with NULL. */
static bool has_word(const char *text, const char *const *spellings)
{
    for (; *spellings; spellings++)
        for (const char *found = text; (found = strstr(found, *spellings)); found++)
            if (found == text || strchr("-_.", found[-1]))
                return true;
    return false;
}

struct platform_traits platform_traits_of(const struct label *platform)
{
    static const char *const x86_64[] = {"x86_64", "x86-64",  "x64", "amd64",
                                         "win64",  "linux64", NULL};
    static const char *const aarch64[] = {"aarch64", "arm64", NULL};
    enum platform_system system = 0;
    while (system < SYSTEM_UNKNOWN && !has_word(platform->text, systems[system].spellings))
        system++;
    return (struct platform_traits){system, has_word(platform->text, aarch64)  ? "aarch64"
                                            : has_word(platform->text, x86_64) ? "x86_64"
                                                                               : ""};
}

const char *platform_system_name(enum platform_system system)
{
    return systems[system].name;
}
