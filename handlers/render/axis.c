#include "handlers/render/axis.h"

#include "base/clock.h"

#include <math.h>
#include <time.h>

#define MONTH (31 * DAY)
#define FIRST_MONDAY (4 * DAY)

enum {
    MAX_VALUE_STEPS = 6,
    MAX_TIME_TICKS = 8,
};

/* Returns the smallest of 1, 2, 5, 10, 20 and so on that reaches `max` in MAX_VALUE_STEPS. */
static double round_step(double max)
{
    static const double digits[] = {1, 2, 5};
    double power = 1;
    for (size_t i = 0;; i++) {
        const double step = digits[i % 3] * power;
        if (step * MAX_VALUE_STEPS >= max)
            return step;
        power *= i % 3 == 2 ? 10 : 1;
    }
}

struct axis axis_of_amounts(double max)
{
    const double step = round_step(max);
    return (struct axis){0, MAX(ceil(max / step), 1) * step, step};
}

struct axis axis_of_ranks(double worst)
{
    const struct axis amounts = axis_of_amounts(MAX(worst, 3));
    return (struct axis){amounts.top, 1, amounts.step};
}

double axis_place(const struct axis *axis, double value)
{
    return (axis->top - value) / (axis->top - axis->bottom);
}

void axis_add_value_ticks(struct view list, const struct axis *axis, const char *prefix,
                          const char *suffix)
{
    const double min = MIN(axis->bottom, axis->top);
    const long steps = lround(MAX(axis->bottom, axis->top) / axis->step);
    for (long i = min == axis->step; i <= steps; i++) {
        const double value = MAX((double)i * axis->step, min);
        const struct view tick = view_item(list);
        view_format(tick, "at", "%.2f", fabs(100 * axis_place(axis, value)));
        view_format(tick, "label", "%s%s%s", prefix, view_compact(list.arena, value), suffix);
    }
}

/* Returns the first tick at or after `time`. Weeks start on Monday, and months on their first day.
 */
static int64_t tick_from(int64_t time, int64_t step)
{
    if (step < MONTH)
        return clock_floor(time - FIRST_MONDAY + step - 1, step) + FIRST_MONDAY;
    const time_t before = clock_floor(time - 1, SECOND) / SECOND;
    struct tm date = {0};
    gmtime_r(&before, &date);
    const int64_t months = step / MONTH;
    const int64_t month = clock_floor((date.tm_year + 1900) * 12 + date.tm_mon, months) + months;
    date =
        (struct tm){.tm_year = (int)(month / 12 - 1900), .tm_mon = (int)(month % 12), .tm_mday = 1};
    return timegm(&date) * SECOND;
}

bool axis_add_time_ticks(struct view list, int64_t from, int64_t to)
{
    static const int64_t steps[] = {
        SECOND,      5 * SECOND,  15 * SECOND, MINUTE,     2 * MINUTE,  5 * MINUTE,  10 * MINUTE,
        15 * MINUTE, 30 * MINUTE, HOUR,        2 * HOUR,   3 * HOUR,    6 * HOUR,    12 * HOUR,
        DAY,         2 * DAY,     7 * DAY,     14 * DAY,   MONTH,       2 * MONTH,   3 * MONTH,
        6 * MONTH,   12 * MONTH,  24 * MONTH,  60 * MONTH, 240 * MONTH, 6000 * MONTH};
    size_t chosen = 0;
    while (chosen + 1 < COUNT_OF(steps) && steps[chosen] * MAX_TIME_TICKS < to - from)
        chosen++;
    const int64_t step = steps[chosen];

    for (int64_t time = tick_from(from, step); time <= to; time = tick_from(time + 1, step)) {
        const double place = (double)(time - from) / (double)(to - from);
        if (place > 0.97)
            break; /* its label would cross the right edge of the chart */
        const bool is_date = step >= DAY || (step > 6 * HOUR && time % DAY == 0);
        const char *format = step >= 12 * MONTH ? "%Y"
                             : step >= MONTH    ? "%b %Y"
                             : is_date          ? "%-d %b"
                             : step >= MINUTE   ? "%H:%M"
                                                : "%T";
        const struct view tick = view_item(list);
        view_format(tick, "at", "%.2f", 100 * place);
        view_text(tick, "label", view_date(list.arena, time, format));
        view_flag(tick, "odd", list.node->count % 2 == 0);
        view_integer(tick, "instant", step <= 6 * HOUR ? time : 0);
        view_integer(tick, "clock", step > 6 * HOUR ? time : 0);
    }
    return step >= MINUTE && step <= 6 * HOUR;
}
