/* Guesses what kind of machine a platform's name stands for. A studio chooses those names, so this
 * knows the usual spellings, such as windows-x86_64, win64, linux-arm64 and osx. */
#pragma once

#include "formats/tuf/release_id.h"

enum platform_system {
    SYSTEM_WINDOWS,
    SYSTEM_MACOS,
    SYSTEM_LINUX,
    SYSTEM_ANDROID,
    SYSTEM_IOS,
    SYSTEM_UNKNOWN,
};

struct platform_traits {
    enum platform_system system;
    const char *machine; /* "x86_64", "aarch64", or "" for any other */
};

struct platform_traits platform_traits_of(const struct label *platform);

/* Returns a name such as "Windows", or NULL for SYSTEM_UNKNOWN. */
const char *platform_system_name(enum platform_system system);
