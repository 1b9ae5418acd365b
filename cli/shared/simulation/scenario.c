#include "cli/shared/simulation/scenario.h"

#include "base/memory.h"

#include <math.h>

const struct scenario_species scenario_species[SCENARIO_SPECIES] = {
    {"Fern", PLANT, 0.90, 150},
    {"Sunmoss", PLANT, 0.70, 130, -0.3},
    {"Bristlegrass", PLANT, 0.55, 140, 0.4},
    {"Lantern Reed", PLANT, 0.40, 90},
    {"Creeping Ember", PLANT, 0.35, 100, 0.9, -9},
    {"Duskcap", PLANT, 0.30, 70},
    {"Glassvine", PLANT, 0.30, 90, -0.9},
    {"Salt & Thistle", PLANT, 0.20, 60},
    {"月見草", PLANT, 0.20, 80, 0.3, -12},
    {"Paper Lily", PLANT, 0.30, 80, 0, 0, -6.2},
    {"Frostwort", PLANT, 0.25, 70, 0, 0, -0.55},
    {"Copperleaf", PLANT, 0.35, 90, 0.5, -0.8},
    {"Mossback", HERBIVORE, 0.85, 60, 0.2},
    {"Dewhopper", HERBIVORE, 0.60, 70, -0.5},
    {"Pebble Snail", HERBIVORE, 0.50, 45},
    {"Tumblebug", HERBIVORE, 0.45, 60, 0.8},
    {"Woolly Aphid", HERBIVORE, 0.30, 85},
    {"Grünkäfer", HERBIVORE, 0.30, 40, 0.3},
    {"Long-eared Nibbler", HERBIVORE, 0.30, 45, -0.8},
    {"Clover Mite", HERBIVORE, 0.20, 55},
    {"Burrowing Pip", HERBIVORE, 0.35, 50, 0.7, -5},
    {"Velvet Grub", HERBIVORE, 0.15, 30},
    {"Marsh Strider", HERBIVORE, 0.35, 50, 0, 0, -9.5},
    {"Mayfly Mk II", HERBIVORE, 0.40, 70, 0, -8, -2.5},
    {"Slow Loafer", HERBIVORE, 0.20, 35, 0, 0, -0.2},
    {"Quillback", HERBIVORE, 0.30, 45, 0.4, -0.35},
    {"Thistledown Moth", HERBIVORE, 0.30, 50, 0, 0.1},
    {"Ridge Stalker", CARNIVORE, 0.70, 18},
    {"Needlejaw", CARNIVORE, 0.50, 20, 0.7},
    {"Ash Mantis", CARNIVORE, 0.45, 16, -0.7},
    {"Pit Weaver", CARNIVORE, 0.30, 14},
    {"Araña Roja", CARNIVORE, 0.25, 15, 0.3},
    {"Night Skitter", CARNIVORE, 0.30, 16, 0.6, -3},
    {"Old Snapper", CARNIVORE, 0.12, 9},
    {"Iron Scorpion", CARNIVORE, 0.35, 20, 0, -11, -4},
    {"Glutton", CARNIVORE, 0.25, 22, 0, 0, -12},
    {"Hollow Wasp", CARNIVORE, 0.25, 14, 0, -0.6},
    {"Pale Lurker", CARNIVORE, 0.20, 12, 0, 1},
};

static const struct {
    double day;
    const char *version;
} releases[] = {
    {-INFINITY, "1.3.2"}, {-11.5, "1.4.0"}, {-8, "1.4.1"}, {-3.5, "1.5.0"}, {-0.7, "1.5.1"},
};

static const double DAYS_TO_SPREAD = 1;
static const double DAYS_TO_DIE_OUT = 2.5;

static double wave(double day, double period)
{
    return sin(2 * M_PI * day / period);
}

static double clamp_to_unit(double value)
{
    return fmin(fmax(value, 0), 1);
}

double scenario_abundance(size_t species, double day)
{
    const struct scenario_species *row = &scenario_species[species];
    const double own_period = 2 + (double)(species * 7 % 11) / 2;
    double abundance = exp(row->trend * tanh(day / 5 + 0.3)) *
                       (1 + 0.25 * wave(day + (double)species, own_period));
    if (row->arrival_day != 0)
        abundance *= clamp_to_unit((day - row->arrival_day) / DAYS_TO_SPREAD);
    if (row->extinction_day != 0)
        abundance *= clamp_to_unit((row->extinction_day - day) / DAYS_TO_DIE_OUT);
    return abundance;
}

double scenario_season(double day)
{
    return 1 + 0.25 * wave(day, 2.6) + 0.1 * wave(day, 0.43);
}

const char *scenario_version(double day)
{
    size_t newest = COUNT_OF(releases) - 1;
    while (releases[newest].day > day)
        newest--;
    return releases[newest].version;
}
