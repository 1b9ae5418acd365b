#include "base/clock.h"

#include "base/memory.h"
#include "base/os/system.h"

static struct instant read_system(const struct clock *clock)
{
    (void)clock;
    return (struct instant){system_wall_time(), system_steady_time()};
}

const struct clock system_clock = {read_system};

int64_t clock_steady_at(struct instant now, int64_t wall)
{
    return now.steady - MAX(now.wall - wall, 0);
}

int64_t clock_floor(int64_t time, int64_t period)
{
    const int64_t rest = time % period;
    return time - (rest < 0 ? rest + period : rest);
}

static struct instant read_manual(const struct clock *clock)
{
    const struct manual_clock *manual = (const struct manual_clock *)clock;
    return (struct instant){manual->wall, manual->steady};
}

void manual_clock_start(struct manual_clock *clock, int64_t wall)
{
    clock->clock.read = read_manual;
    clock->wall = wall;
    clock->steady = 0;
}

void manual_clock_advance(struct manual_clock *clock, int64_t duration)
{
    clock->steady += duration;
    clock->wall += duration;
}
