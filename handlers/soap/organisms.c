#include "handlers/soap/organisms.h"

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
    const size_t parts = (size_t)call->app->parts.settings->peers.version_parts;
    const struct version line = version_line(&species->row.version, parts ? parts : VERSION_PARTS);
    return version_format(&line, arena_alloc(call->arena, VERSION_TEXT_SIZE, 1));
}
