/* Registering, leaving and counting. */
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"
#include "handlers/api/servers.h"
#include "handlers/wire/bytes.h"
#include "handlers/wire/encode.h"

#define EXAMPLE_ID "\"id\": \"6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90\""

static const struct field position_fields[] = {
    FIELD(struct position, lat, TYPE(NUMBER_FROM(-90, 90)), REQUIRED),
    FIELD(struct position, lon, TYPE(NUMBER_FROM(-180, 180)), REQUIRED),
    FIELDS_END,
};

static const struct field registration_fields[] = {
    FIELD(struct registration, id, &type_uuid, REQUIRED, "Made by the peer, and kept secret."),
    FIELD(struct registration, version, &type_version, REQUIRED,
          "Peers meet within one version line."),
    FIELD(struct registration, port, &type_port, REQUIRED, "Where the peer listens."),
    FIELD(struct registration, channel, &type_name, OPTIONAL, "Peers meet within one channel."),
    FIELD(struct registration, location,
          TYPE(OBJECT_OF(struct position, "location", position_fields)), OPTIONAL | BY_POINTER,
          "Counts only where the server cannot place the address. Rounded to half a degree."),
    FIELD(struct registration, key, &type_key, OPTIONAL | BY_POINTER,
          "An X25519 public key, for links to other peers."),
    FIELD(struct registration, relay_only, &type_boolean, OPTIONAL,
          "With a key: no other peer is told this one's address."),
    FIELD(struct registration, listing, &type_listing, OPTIONAL | BY_POINTER,
          "Puts the peer in the server list. At most 1,024 bytes as JSON."),
    FIELDS_END,
};

#define BOTH_HAVE_KEYS "Only if the caller and the contact both have a key."

static const struct field contact_fields[] = {
    FIELD(struct contact, address, &type_address, REQUIRED,
          "All zeros if the contact is relay only. Only a caller with a key gets such contacts."),
    FIELD(struct contact, port, &type_port_or_zero, REQUIRED, "0 if the contact is relay only."),
    FIELD(struct contact, handle, &type_handle, BY_POINTER | OMITTED_IF_NULL, BOTH_HAVE_KEYS),
    FIELD(struct contact, key, &type_key, BY_POINTER | OMITTED_IF_NULL, BOTH_HAVE_KEYS),
    FIELD(struct contact, rendezvous, &type_text, OMITTED_IF_NULL, BOTH_HAVE_KEYS),
    FIELDS_END,
};

/* Thirty contacts are most of the work of a registration's reply. */
static void write_contact(struct buffer *out, const void *value)
{
    const struct contact *contact = value;
    char *start = buffer_reserve(out, ADDRESS_TEXT_SIZE + sizeof "{'address':'','port':65535}");
    char *next = stpcpy(start, "{\"address\":\"");
    next += address_format(&contact->address, next);
    next = text_put_digits(stpcpy(next, "\",\"port\":"), contact->port);
    out->length += (size_t)(next - start);
    if (contact->key) {
        struct encoder encoder = {out, SYNTAX_JSON};
        buffer_add_text(out, ",\"handle\":");
        encode_value(&encoder, &type_handle, contact->handle);
        buffer_add_text(out, ",\"key\":");
        encode_value(&encoder, &type_key, contact->key);
        if (contact->rendezvous) {
            buffer_add_text(out, ",\"rendezvous\":");
            encoder_text(&encoder, contact->rendezvous);
        }
    }
    buffer_add_char(out, '}');
}

static const struct type contact_type = {OBJECT_OF(struct contact, "contact", contact_fields),
                                         .write_json = write_contact};

static const struct field rendezvous_fields[] = {
    FIELD(struct numbered_rendezvous, number, &type_count, REQUIRED),
    FIELD(struct numbered_rendezvous, address, &type_text, REQUIRED, "Its UDP HOST:PORT."),
    FIELDS_END,
};

static const struct field cluster_fields[] = {
    FIELD(
        struct rendezvous_list, servers,
        TYPE(LIST_OF(TYPE(OBJECT_OF(struct numbered_rendezvous, "rendezvous", rendezvous_fields)))),
        REQUIRED, "All that are alive. They have the same key, and take the same ticket."),
    FIELDS_END,
};

static const struct field lease_fields[] = {
    FIELD(struct lease, address, &type_address, REQUIRED, "The caller, as the server sees it."),
    FIELD(struct lease, handle, &type_handle, REQUIRED, "The peer's public name."),
    FIELD(struct lease, count, &type_count, REQUIRED,
          "Live peers of this channel and version line, the caller included."),
    FIELD(struct lease, renew_in, &type_count, REQUIRED, "Seconds until the next call is due."),
    FIELD(struct lease, expires_in, &type_count, REQUIRED, "Seconds until the lease ends."),
    FIELD(struct lease, contacts, TYPE(LIST_OF(&contact_type)), REQUIRED,
          "Up to 30 peers, mostly near. Each has the caller on its own list."),
    FIELD(struct lease, rendezvous, &type_text, OMITTED_IF_NULL,
          "The server's UDP HOST:PORT. Only for a caller with a key, and unless links are off."),
    FIELD(struct lease, rendezvous_key, &type_key, BY_POINTER | OMITTED_IF_NULL,
          "The server's X25519 public key."),
    FIELD(struct lease, rendezvous_ticket, &type_key, BY_POINTER | OMITTED_IF_NULL,
          "A secret with which the caller opens its session."),
    FIELD(struct lease, cluster, TYPE(OBJECT_OF(struct rendezvous_list, "cluster", cluster_fields)),
          BY_POINTER | OMITTED_IF_NULL,
          "Only with a rendezvous, and where servers share a database."),
    FIELDS_END,
};

static struct problem register_peer(struct call *call, const void *input, void *output)
{
    const struct registration *registration = input;
    TRY(peers_register(call->app->peers, registration, call->caller, call->arena, output));
    if (registration->key)
        rendezvous_add_to_lease(call->app->rendezvous, call_public_url(call), call->arena, output);
    return NO_PROBLEM;
}

struct leaving {
    struct uuid id;
};

static const struct field leaving_fields[] = {
    FIELD(struct leaving, id, &type_uuid, REQUIRED, "Known or not."),
    FIELDS_END,
};

/* The census goes first, because it can fail, and then nothing must have changed. */
static struct problem leave_census(struct call *call, const void *input, void *output UNUSED)
{
    const struct leaving *leaving = input;
    census_leave(call->app->census, &leaving->id, call->caller, call->arena, call_await(call));
    return NO_PROBLEM;
}

static struct problem leave_registry(struct call *call, struct problem problem, void *output UNUSED)
{
    const struct leaving *leaving = call->input;
    if (!problem.code)
        peers_leave(call->app->peers, &leaving->id);
    return problem;
}

struct count_query {
    struct slice slice;
};

struct count {
    int64_t count;
};

static const struct field count_query_fields[] = {
    SLICE_FIELDS(struct count_query),
    COUNTRY_FIELD(struct count_query),
    FIELDS_END,
};

static const struct field count_fields[] = {
    FIELD(struct count, count, &type_count, REQUIRED),
    FIELDS_END,
};

static struct problem count_peers(struct call *call, const void *input, void *output)
{
    const struct count_query *query = input;
    struct count *count = output;
    count->count = peers_count(call->app->peers, &query->slice, call->caller->now);
    return NO_PROBLEM;
}

const struct operation peer_operations[] = {
    {
        .method = "POST",
        .path = "/api/v1/peers",
        .name = "register_peer",
        .summary = "Register or renew a peer, and get its contacts",
        .example = "{" EXAMPLE_ID ", \"version\": \"1.4.0\", \"port\": 50000}",
        .protocol = &api_protocol,
        .input = TYPE(OBJECT_OF(struct registration, "registration", registration_fields)),
        .output = TYPE(OBJECT_OF(struct lease, "lease", lease_fields)),
        .run = register_peer,
    },
    {
        .method = "POST",
        .path = "/api/v1/peers/leave",
        .name = "leave",
        .summary = "Take a peer off the lists, and its report out of the totals",
        .example = "{" EXAMPLE_ID "}",
        .protocol = &api_protocol,
        .status = 204,
        .input = TYPE(OBJECT_OF(struct leaving, "leaving", leaving_fields)),
        .run = leave_census,
        .conclude = leave_registry,
    },
    {
        .method = "GET",
        .path = "/api/v1/peers/count",
        .name = "count_peers",
        .summary = "Count the registered peers",
        .example = "/api/v1/peers/count?version=1.4",
        .protocol = &api_protocol,
        .input = TYPE(OBJECT_OF(struct count_query, "query", count_query_fields)),
        .output = TYPE(OBJECT_OF(struct count, "peers", count_fields)),
        .run = count_peers,
    },
    OPERATIONS_END,
};
