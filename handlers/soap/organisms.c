#include "handlers/soap/organisms.h"

const char *const organism_counters[ORGANISM_COUNTERS] = {
    [COUNT_BIRTHS] = "births",
    [COUNT_STARVED] = "starved",
    [COUNT_KILLED] = "killed",
    [COUNT_SICK] = "sick",
    [COUNT_OLD_AGE] = "old_age",
    [COUNT_ERRORS] = "errors",
    [COUNT_TIMEOUTS] = "timeouts",
    [COUNT_TELEPORTED_IN] = "teleported_in",
    [COUNT_TELEPORTED_OUT] = "teleported_out",
    [COUNT_SECURITY_VIOLATIONS] = "security_violations",
};

const struct type organism_type = {ONE_OF("Carnivore", "Herbivore", "Plant"),
                                   .name = "OrganismType"};

struct name organism_kind(struct arena *arena, int64_t organism)
{
    struct name kind;
    name_parse(arena, span_of(organism_type.choices[organism]), &kind);
    return kind;
}

const char *organism_of(const struct species *species)
{
    const char *const *choice = organism_type.choices;
    while (*choice && !span_is(span_of(species->row.kind.key), *choice))
        choice++;
    return *choice;
}

const char *organism_line(const struct call *call, const struct species *species)
{
    const size_t parts = (size_t)app_settings(call->app)->peers.version_parts;
    const struct version line = version_line(&species->row.version, parts ? parts : VERSION_PARTS);
    return version_format(&line, arena_alloc(call->arena, VERSION_TEXT_SIZE, 1));
}
