/* Gives a harness each file that is named, as libFuzzer would, and prints its name first. */
#include "base/os/file.h"
#include "base/terminal/options.h"
#include "tests/fuzz/support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static struct problem replay(struct arena *arena, const char *path)
{
    struct span input;
    TRY(file_read(arena, path, SIZE_MAX, &input));
    puts(path);
    fflush(stdout);
    /* A copy without the terminating zero, so that reading past the end is noticed. */
    void *bytes = memcpy(arena_alloc(arena, input.length, 1), input.data, input.length);
    LLVMFuzzerTestOneInput(bytes, input.length);
    return NO_PROBLEM;
}

int main(int count, char **arguments)
{
    int status = EXIT_SUCCESS;
    for (int i = 1; i < count && !status; i++) {
        struct arena arena = {0};
        status = options_report(replay(&arena, arguments[i]));
        arena_free(&arena);
    }
    return status;
}
