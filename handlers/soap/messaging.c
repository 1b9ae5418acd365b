/* Terrarium's messaging service. */
#include "handlers/soap/operations.h"
#include "handlers/soap/protocol.h"
#include "handlers/soap/wsdl.h"
#include "server/messages/messages.h"

#define SERVICE "/messaging/messaging.asmx"

static struct problem get_welcome(struct call *call, const void *input UNUSED, void *output)
{
    *(const char **)output = messages_read(&call->app->services, call->reader, call->arena).welcome;
    return NO_PROBLEM;
}

static struct problem get_of_the_day(struct call *call, const void *input UNUSED, void *output)
{
    *(const char **)output =
        messages_read(&call->app->services, call->reader, call->arena).of_the_day;
    return NO_PROBLEM;
}

/* The version has all four parts, since .NET sorts a missing part before 0. */
static struct problem get_latest_version(struct call *call, const void *input UNUSED, void *output)
{
    struct version *latest = output;
    const struct repository *repository = releases_hold(call->app->releases);
    const struct version *version = repository_latest_final_version(repository);
    *latest = version ? *version : (struct version){.parts = {1}};
    snapshot_release(repository);
    latest->count = VERSION_PARTS;
    return NO_PROBLEM;
}

const struct operation messaging_operations[] = {
    SOAP_SERVICE(SERVICE, "Messaging"),
    {
        SOAP_OPERATION(SERVICE, "GetWelcomeMessage"),
        .only_reads = true,
        SOAP_RESULT("GetWelcomeMessage", const char *, &type_text, OPTIONAL),
        .on_worker = true,
        .run = get_welcome,
    },
    {
        SOAP_OPERATION(SERVICE, "GetMessageOfTheDay"),
        .only_reads = true,
        SOAP_RESULT("GetMessageOfTheDay", const char *, &type_text, OPTIONAL),
        .on_worker = true,
        .run = get_of_the_day,
    },
    {
        SOAP_OPERATION(SERVICE, "GetLatestVersion"),
        SOAP_RESULT("GetLatestVersion", struct version, &type_version, OPTIONAL),
        .run = get_latest_version,
    },
    OPERATIONS_END,
};
