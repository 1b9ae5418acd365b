#include "cli/simulation/cast.h"

#include "cli/simulation/cities.h"

#include <math.h>
#include <sodium.h>

enum {
    LOWEST_PORT = 10000,
};

enum habit {
    HABIT_CHANNEL,
    HABIT_HASTE,
    HABIT_JOINED,
    HABIT_START,
    HABIT_HOURS,
    HABIT_DAILY, /* and one more for each day */
};

/* From 0 up to 1, and always the same for one player. */
static double habit(const struct player *player, uint64_t which)
{
    return random_fraction(&(struct random){player->habits + random_mix(which)});
}

static double story_day(const struct cast *cast, int64_t wall)
{
    return (double)(wall - cast->day_zero) * cast->pace / DAY;
}

struct problem cast_gather(struct cast *cast, struct arena *arena, int64_t wall)
{
    if (sodium_init() < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start");
    struct cities cities;
    TRY(cities_read(arena, &cities));
    struct random random = {cast->seed};
    /* So that two simulations at once do not take each other's endpoints. */
    const uint8_t network = (uint8_t)(1 + randombytes_uniform(254));
    const size_t first_port = LOWEST_PORT + randombytes_uniform(5000);
    cast->players = arena_alloc(arena, cast->count, sizeof *cast->players);
    for (size_t i = 0; i < cast->count; i++) {
        const struct city *city = cities_pick(&cities, &random);
        struct player *player = &cast->players[i];
        *player = (struct player){
            .address =
                {{[10] = 0xff, 0xff, 127, network, (uint8_t)(i / 250), (uint8_t)(i % 250 + 1)}},
            .port = (uint16_t)(first_port + i),
            .position = city->position,
            .country = city->country,
            .habits = random_next(&random),
        };
        randombytes_buf(player->id.bytes, sizeof player->id.bytes);
        habitat_start(&player->habitat, random_next(&random), story_day(cast, wall));
    }
    return NO_PROBLEM;
}

/* A fifth are new within the last two weeks. Two in five never switch off, and the others play from
 * some time in the afternoon or evening. */
bool cast_is_playing(const struct cast *cast, const struct player *player, int64_t wall)
{
    if (cast->version.count)
        return true;
    const double days_known = 70 * habit(player, HABIT_JOINED);
    if (days_known < 14 && story_day(cast, wall) < -days_known)
        return false;
    if (habit(player, HABIT_HOURS) > 0.6)
        return true;
    const double local_days = (double)wall / DAY + player->position.lon / 360;
    const double since_start = local_days - (13 + 7 * habit(player, HABIT_START)) / 24;
    const double today = floor(since_start);
    const double hours =
        3 + 12 * habit(player, HABIT_HOURS) + 4 * habit(player, HABIT_DAILY + (uint64_t)today);
    return (since_start - today) * 24 < hours;
}

static struct version version_of(const struct cast *cast, const struct player *player, double day)
{
    struct version version = cast->version;
    const double days_behind = -1.2 * log(1 - habit(player, HABIT_HASTE));
    if (!version.count)
        version_parse(span_of(story_version(day - days_behind)), &version);
    return version;
}

static struct name channel_of(const struct cast *cast, const struct player *player)
{
    const bool second = !cast->version.count && habit(player, HABIT_CHANNEL) < 0.25;
    return second ? (struct name){"tournament", "tournament"} : cast->channel;
}

struct registration cast_registration(const struct cast *cast, const struct player *player,
                                      int64_t wall)
{
    return (struct registration){
        .id = player->id,
        .version = version_of(cast, player, story_day(cast, wall)),
        .port = player->port,
        .channel = channel_of(cast, player),
        .location = &player->position,
    };
}

void cast_advance(const struct cast *cast, struct player *player, int64_t wall)
{
    player->tick++;
    habitat_live(&player->habitat, story_day(cast, wall));
}

struct report cast_report(const struct cast *cast, const struct player *player, struct arena *arena)
{
    struct report report = {
        .peer = player->id,
        .version = version_of(cast, player, player->habitat.day),
        .channel = channel_of(cast, player),
        .tick = player->tick,
    };
    habitat_describe(&player->habitat, arena, &report);
    return report;
}
