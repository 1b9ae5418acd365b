#include "base/terminal/progress.h"

#include "base/memory.h"
#include "base/os/system.h"

#include <stdio.h>

#define FULL_BAR "##############################"
#define LINE_WIDTH 70

enum {
    MAX_PAINTS = 10000,
    MIN_PAINTED_STEP = 64 * 1024,
};

char *size_format(int64_t bytes, char text[SIZE_TEXT_SIZE])
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    snprintf(text, SIZE_TEXT_SIZE, "%.*f %s", unit > 0, amount, bytes == 1 ? "byte" : units[unit]);
    return text;
}

struct progress progress_start(const char *label, int64_t total)
{
    return progress_start_with(program_has_terminal() ? label : NULL, total, NULL, NULL);
}

struct progress progress_start_with(const char *label, int64_t total, progress_painter *paint,
                                    void *context)
{
    struct progress progress = {total ? label : NULL, total, 0, -1, paint, context};
    progress_add(&progress, 0);
    return progress;
}

void progress_add(struct progress *progress, int64_t bytes)
{
    if (!progress->label)
        return;
    progress->done = MIN(progress->done + bytes, progress->total);
    const int percent = (int)(100.0 * (double)progress->done / (double)progress->total);
    const int64_t step = MAX(progress->total / MAX_PAINTS, MIN_PAINTED_STEP);
    if (percent <= progress->drawn_percent &&
        !(progress->paint && progress->done >= progress->drawn + step))
        return;
    progress->drawn_percent = percent;
    progress->drawn = progress->done;
    if (progress->paint) {
        progress->paint(progress->context, progress);
        return;
    }
    const int width = sizeof FULL_BAR - 1;
    char total[SIZE_TEXT_SIZE];
    fprintf(stderr, "\r%-12s [%-*.*s] %3d%% of %s", progress->label, width, percent * width / 100,
            FULL_BAR, percent, size_format(progress->total, total));
}

void progress_end(struct progress *progress)
{
    if (progress->label && !progress->paint)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, ""); /* Windows' console may know no escape codes */
    progress->label = NULL;
}
