/* Terrarium's peer discovery service. */
#include "handlers/soap/dataset.h"
#include "handlers/soap/operations.h"
#include "handlers/soap/protocol.h"
#include "handlers/soap/wsdl.h"
#include "server/rules/rules.h"

#define SERVICE "/discovery/discoverydb.asmx"

enum {
    TERRARIUM_PORT = 50000,
};

static struct problem validate_peer(struct call *call, const void *input UNUSED, void *output)
{
    *(struct address *)output = call->caller->address;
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
    DATASET_TABLE("Peers", struct peer_list, contacts, struct contact, contact_columns),
    FIELDS_END,
};

enum register_result {
    REGISTER_SUCCESS,
    REGISTER_FAILURE,
    REGISTER_GLOBAL_FAILURE,
};

struct registration_reply {
    int64_t result;
    struct peer_list *peers; /* NULL unless the peer is registered: the client adopts any table */
    int64_t count;
};

static const struct field registered_fields[] = {
    FIELD_AS("RegisterMyPeerGetCountAndPeerListResult", struct registration_reply, result,
             TYPE(ONE_OF("Success", "Failure", "GlobalFailure"), .name = "RegisterPeerResult"),
             REQUIRED),
    FIELD(struct registration_reply, peers, TYPE(DATASET_OF(struct peer_list, peer_tables)),
          BY_POINTER),
    FIELD(struct registration_reply, count, &soap_int, REQUIRED),
    FIELDS_END,
};

static struct problem register_peer(struct call *call, const void *input, void *output)
{
    const int64_t only_port = app_settings(call->app)->peers.port;
    struct registration registration = *(const struct registration *)input;
    registration.port = only_port ? (uint16_t)only_port : TERRARIUM_PORT;
    struct lease lease;
    TRY(peers_register(call->app->peers, &registration, call->caller, call->arena, &lease));

    if (!lease.expires_in)
        return NO_PROBLEM;

    /* The list has no ports, so the client could not reach a peer on another. */
    struct registration_reply *reply = output;
    reply->count = lease.count;
    reply->peers = arena_alloc(call->arena, 1, sizeof *reply->peers);
    for (size_t i = 0; i < lease.contacts.count; i++)
        if (lease.contacts.items[i].port == registration.port)
            *ARENA_PUSH(call->arena, reply->peers->contacts) = lease.contacts.items[i];
    return NO_PROBLEM;
}

static struct problem conclude_registration(struct call *call UNUSED, struct problem problem,
                                            void *output)
{
    const bool is_permanent =
        problem.code == PROBLEM_INVALID_FIELD || problem.code == PROBLEM_VERSION_DISABLED;
    ((struct registration_reply *)output)->result = is_permanent   ? REGISTER_GLOBAL_FAILURE
                                                    : problem.code ? REGISTER_FAILURE
                                                                   : REGISTER_SUCCESS;
    return NO_PROBLEM;
}

/* Muster has no use for the address, so it does not keep it. */
static struct problem register_user(struct call *call UNUSED, const void *input UNUSED,
                                    void *output)
{
    *(bool *)output = true;
    return NO_PROBLEM;
}

static const struct field slice_fields[] = {
    FIELD(struct slice, version, &type_version, REQUIRED),
    FIELD(struct slice, channel, &type_name, REQUIRED),
    FIELDS_END,
};

static struct problem count_peers(struct call *call, const void *input, void *output)
{
    const struct slice all = {0};
    *(int64_t *)output = peers_count(call->app->peers, input ? input : &all, call->caller->now);
    return NO_PROBLEM;
}

struct version_status {
    bool disabled;
    const char *message;
};

static const struct field version_status_fields[] = {
    FIELD_AS("IsVersionDisabledResult", struct version_status, disabled, &type_boolean, REQUIRED),
    FIELD_AS("errorMessage", struct version_status, message, &type_text, OPTIONAL),
    FIELDS_END,
};

static struct problem check_version(struct call *call, const void *input, void *output)
{
    const char *reason = rules_why_disabled(call->app->rules, call->caller, input, call->arena);
    *(struct version_status *)output =
        (struct version_status){reason != NULL, reason ? reason : ""};
    return NO_PROBLEM;
}

const struct operation discovery_operations[] = {
    SOAP_SERVICE(SERVICE, "PeerDiscoveryService"),
    {
        SOAP_OPERATION(SERVICE, "RegisterUser"),
        SOAP_RESULT("RegisterUser", bool, &type_boolean, REQUIRED),
        .input = SOAP_LONE("email", const char *, &type_text, OPTIONAL),
        .run = register_user,
    },
    {
        SOAP_OPERATION(SERVICE, "GetNumPeers"),
        SOAP_RESULT("GetNumPeers", int64_t, &soap_int, REQUIRED),
        .input = TYPE(OBJECT_OF(struct slice, NULL, slice_fields)),
        .run = count_peers,
        .conclude = soap_conclude_empty,
    },
    {
        SOAP_OPERATION(SERVICE, "GetTotalNumPeers"),
        SOAP_RESULT("GetTotalNumPeers", int64_t, &soap_int, REQUIRED),
        .run = count_peers,
    },
    {
        SOAP_OPERATION(SERVICE, "ValidatePeer"),
        SOAP_RESULT("ValidatePeer", struct address, &type_address, OPTIONAL),
        .run = validate_peer,
    },
    {
        SOAP_OPERATION(SERVICE, "RegisterMyPeerGetCountAndPeerList"),
        .input = TYPE(OBJECT_OF(struct registration, NULL, registration_fields)),
        .output = TYPE(OBJECT_OF(struct registration_reply, NULL, registered_fields)),
        .run = register_peer,
        .conclude = conclude_registration,
    },
    {
        SOAP_OPERATION(SERVICE, "IsVersionDisabled"),
        .input = SOAP_LONE("version", struct version, &type_version, REQUIRED),
        .output = TYPE(OBJECT_OF(struct version_status, NULL, version_status_fields)),
        .run = check_version,
    },
    OPERATIONS_END,
};
