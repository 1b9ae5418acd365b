#include "client/launcher/notices.h"

#ifdef NOTICES_FILE
__asm__(".data\n"
        ".globl launcher_notices\n"
        "launcher_notices:\n"
        ".incbin \"" NOTICES_FILE "\"\n"
        ".byte 0\n"
        ".text\n");
#else
const char launcher_notices[] = "This build uses the system's shared libraries, and holds none.\n";
#endif
