/* Terrarium's peer discovery service. */
#include "handlers/soap/dataset.h"
#include "handlers/soap/face.h"
#include "handlers/soap/operations.h"

#define SERVICE "/discovery/discoverydb.asmx"

enum {
    TERRARIUM_PORT = 50000,
};

struct validation {
    struct address address;
};

static const struct field validation_fields[] = {
    FIELD_AS("ValidatePeerResult", struct validation, address, &type_address, OPTIONAL),
    FIELDS_END,
};

static struct problem validate_peer(struct call *call, const void *input UNUSED, void *output)
{
    ((struct validation *)output)->address = call->caller->address;
    return NO_PROBLEM;
}

static const struct field registration_fields[] = {
    FIELD(struct registration, version, &type_version, REQUIRED),
    FIELD(struct registration, channel, &type_name, REQUIRED),
    FIELD_AS("guid", struct registration, id, &type_uuid, REQUIRED),
    FIELDS_END,
};

struct peer_list {
    ARRAY_OF(struct contact) contacts;
};

static const struct field contact_columns[] = {
    FIELD_AS("IPAddress", struct contact, address, &type_address, REQUIRED),
    FIELD_AS("Lease", struct contact, expires, &soap_time, REQUIRED),
    FIELDS_END,
};

static const struct field peer_tables[] = {
    FIELD_AS("Peers", struct peer_list, contacts,
             TYPE(LIST_OF(TYPE(OBJECT_OF(struct contact, "Peers", contact_columns)))), REQUIRED),
    FIELDS_END,
};

enum register_result {
    REGISTER_SUCCESS,
    REGISTER_FAILURE,
    REGISTER_GLOBAL_FAILURE,
};

struct registered {
    int64_t result;
    struct peer_list peers;
    int64_t count;
};

static const struct field registered_fields[] = {
    FIELD_AS("RegisterMyPeerGetCountAndPeerListResult", struct registered, result,
             TYPE(ONE_OF("Success", "Failure", "GlobalFailure"), .name = "RegisterPeerResult"),
             REQUIRED),
    FIELD(struct registered, peers, TYPE(DATASET_OF(struct peer_list, peer_tables)), OPTIONAL),
    FIELD(struct registered, count, &soap_int, REQUIRED),
    FIELDS_END,
};

static struct problem register_peer(struct call *call, const void *input, void *output)
{
    const int64_t only_port = call->app->parts.settings->peers.port;
    struct registration registration = *(const struct registration *)input;
    registration.port = only_port ? (uint16_t)only_port : TERRARIUM_PORT;
    struct lease lease;
    TRY(peers_register(call->app->peers, &registration, call->caller, call->arena, &lease));

    /* The list has no ports, so the client could not reach a peer on another. */
    struct registered *registered = output;
    registered->count = lease.count;
    for (size_t i = 0; i < lease.contacts.count; i++)
        if (lease.contacts.items[i].port == registration.port)
            *ARENA_PUSH(call->arena, registered->peers.contacts) = lease.contacts.items[i];
    return NO_PROBLEM;
}

static struct problem conclude_registration(struct call *call UNUSED, struct problem problem,
                                            void *output)
{
    const bool for_good =
        problem.code == PROBLEM_INVALID_FIELD || problem.code == PROBLEM_VERSION_DISABLED;
    ((struct registered *)output)->result = for_good       ? REGISTER_GLOBAL_FAILURE
                                            : problem.code ? REGISTER_FAILURE
                                                           : REGISTER_SUCCESS;
    return NO_PROBLEM;
}

const struct operation discovery_operations[] = {
    {
        SOAP_OPERATION(SERVICE, "ValidatePeer"),
        .output = TYPE(OBJECT_OF(struct validation, NULL, validation_fields)),
        .run = validate_peer,
    },
    {
        SOAP_OPERATION(SERVICE, "RegisterMyPeerGetCountAndPeerList"),
        .input = TYPE(OBJECT_OF(struct registration, NULL, registration_fields)),
        .output = TYPE(OBJECT_OF(struct registered, NULL, registered_fields)),
        .run = register_peer,
        .conclude = conclude_registration,
    },
    OPERATIONS_END,
};
