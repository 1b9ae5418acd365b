/* The fields of the server list, which a registration and the portal's page share with its route.
 */
#pragma once

#include "handlers/api/common.h"

extern const struct type type_listing;          /* struct server_listing */
extern const struct type type_search_words;     /* const char * */
extern const struct type type_property_filters; /* ARRAY_OF(const char *) */
extern const struct type type_server_order;     /* int64_t, an enum server_order */

/* For an input with a `struct server_query query`. */
#define SERVER_QUERY_FIELDS(owner) \
    FIELD_AS("channel", owner, query.slice.channel, &type_name, OPTIONAL, "Only this channel."), \
        FIELD_AS("version", owner, query.slice.version, &type_version, OPTIONAL, \
                 "Only this version's line."), \
        FIELD_AS("country", owner, query.slice.country, &type_country, OPTIONAL, \
                 "Only this country."), \
        FIELD_AS("q", owner, query.words, &type_search_words, OPTIONAL, "Words of the name."), \
        FIELD_AS("property", owner, query.properties, &type_property_filters, OPTIONAL, \
                 "NAME:VALUE, such as map:dm17. If it is repeated, all must hold."), \
        FIELD_AS("sort", owner, query.order, &type_server_order, OPTIONAL, \
                 "Distance is from the caller's address.", "-players")
