#include "cli/shared/simulation/request_bodies.h"

#include <jansson.h>

static char *dump_and_free(json_t *body)
{
    char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(7));
    json_decref(body);
    return text;
}

char *request_body_register(const struct registration *registration)
{
    char id[UUID_TEXT_SIZE];
    char version[VERSION_TEXT_SIZE];
    return dump_and_free(
        json_pack("{ss ss si ss* s{sf sf}}", "id", uuid_format(&registration->id, id), "version",
                  version_format(&registration->version, version), "port", registration->port,
                  "channel", registration->channel.shown, "location", "lat",
                  registration->location->lat, "lon", registration->location->lon));
}

static json_t *species_entry(const struct reported_species *species)
{
    json_t *counters = json_object();
    for (size_t i = 0; i < species->counters.count; i++)
        json_object_set_new(counters, species->counters.items[i].name,
                            json_integer(species->counters.items[i].value));
    return json_pack("{ss sI so}", "name", species->name.shown, "population",
                     (json_int_t)species->population, "counters", counters);
}

char *request_body_report(const struct report *report)
{
    json_t *species = json_array();
    for (size_t i = 0; i < report->species.count; i++)
        json_array_append_new(species, species_entry(&report->species.items[i]));
    char id[UUID_TEXT_SIZE];
    char version[VERSION_TEXT_SIZE];
    return dump_and_free(json_pack("{ss ss ss* sI so}", "peer", uuid_format(&report->peer, id),
                                   "version", version_format(&report->version, version), "channel",
                                   report->channel.shown, "tick", (json_int_t)report->tick,
                                   "species", species));
}

char *request_body_leave(const struct uuid *id)
{
    char text[UUID_TEXT_SIZE];
    return dump_and_free(json_pack("{ss}", "id", uuid_format(id, text)));
}
