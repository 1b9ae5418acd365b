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

/* The client names no platform and no install, so only a finished rollout counts. The version has
 * all four parts, since .NET sorts a missing one before 0, and cannot be a prerelease. */
static struct problem get_latest_version(struct call *call, const void *input UNUSED, void *output)
{
    struct version *latest = output;
    *latest = (struct version){.parts = {1}};
    const struct repository *repository = releases_hold(call->app->releases);
    for (size_t i = 0; i < repository->releases.count; i++) {
        const struct release *release = &repository->releases.items[i];
        const struct offer *offer = release_offer(release, &(struct label){"stable"});
        if (offer && offer->percent == 100 && !release->withdrawn &&
            !release->id.version.parsed.prerelease[0]) {
            *latest = release->id.version.parsed;
            break;
        }
    }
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
