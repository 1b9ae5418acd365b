/* Undoing a cheat's reports. */
#include "base/types/address_text.h"
#include "handlers/api/moderation.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"

#include <inttypes.h>

enum {
    MAX_ADDRESSES_DESCRIBED = 5,
};

static const struct field retraction_fields[] = {
    FIELD_AS("address", struct retraction, range, &type_address_range, BY_POINTER,
             "The address or range that the reports came from."),
    FIELD(struct retraction, peer, &type_handle, BY_POINTER, "Or the handle of their peer."),
    FIELD(struct retraction, since, &type_time, BY_POINTER, "Earlier reports stay."),
    FIELD(struct retraction, preview, &type_boolean, OPTIONAL,
          "Changes nothing, and says what would go."),
    FIELDS_END,
};

static const struct field retracted_species_fields[] = {
    FIELD(struct retracted_species, name, &type_text, REQUIRED),
    FIELD(struct retracted_species, reports, &type_count, REQUIRED),
    FIELD(struct retracted_species, peak, &type_count, REQUIRED, "The most in one of them."),
    FIELDS_END,
};

static const struct field retracted_fields[] = {
    FIELD(struct retracted, preview, &type_boolean, REQUIRED, "Nothing was changed."),
    FIELD_AS("retracted", struct retracted, reports, &type_count, REQUIRED, "Reports."),
    FIELD(struct retracted, effective_since, &type_time, REQUIRED,
          "The history before this stays as it is."),
    FIELD(struct retracted, peers, &type_count, REQUIRED, "That sent them."),
    FIELD(struct retracted, samples, &type_count, REQUIRED, "That are recomputed."),
    FIELD(struct retracted, first_at, &type_time, BY_POINTER, "When the first report came."),
    FIELD(struct retracted, last_at, &type_time, BY_POINTER),
    FIELD(struct retracted, species,
          TYPE(LIST_OF(
              TYPE(OBJECT_OF(struct retracted_species, "species", retracted_species_fields)))),
          REQUIRED, "The hundred largest in those reports."),
    FIELD(struct retracted, addresses, TYPE(LIST_OF(&type_address_range)), REQUIRED,
          "The first hundred that they came from. For IPv6, each is a /64."),
    FIELDS_END,
};

const char *retraction_describe_sender(struct arena *arena, const struct retraction *retraction,
                                       const struct retracted *retracted)
{
    const char *where = retraction->range ? address_range_text(arena, retraction->range) : "";
    const size_t count = retraction->range ? 0 : retracted->addresses.count;
    for (size_t i = 0; i < MIN(count, MAX_ADDRESSES_DESCRIBED); i++)
        where = arena_format(arena, "%s%s%s", where, i ? ", " : "",
                             address_range_text(arena, &retracted->addresses.items[i]));
    if (!retraction->peer)
        return where;
    return arena_format(arena, "peer %016" PRIx64 "%s%s%s", *retraction->peer,
                        where[0] ? " at " : "", where,
                        count > MAX_ADDRESSES_DESCRIBED ? " and elsewhere" : "");
}

static struct problem retract(struct call *call, const void *input, void *output)
{
    struct retracted *retracted = output;
    TRY(moderation_retract(call->app->report_log, call->reader, input, call->arena, retracted));
    call->audit_summary =
        arena_format(call->arena, "%s %" PRId64 " report%s from %s",
                     retracted->preview ? "Previewed the retraction of" : "Retracted",
                     retracted->reports, retracted->reports == 1 ? "" : "s",
                     retraction_describe_sender(call->arena, input, retracted));
    return NO_PROBLEM;
}

const struct operation retraction_operations[] = {
    {
        .method = "POST",
        .path = "/api/v1/admin/retractions",
        .name = "retract",
        .summary = "Remove an address's or a peer's kept reports from the totals and the history",
        .example = "{\"address\": \"203.0.113.9\", \"since\": \"2026-01-05T00:00:00Z\","
                   " \"preview\": true}",
        .protocol = &api_protocol,
        .role = ROLE_ADMIN,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct retraction, "retraction", retraction_fields)),
        .output = TYPE(OBJECT_OF(struct retracted, "retraction", retracted_fields)),
        .run = retract,
    },
    OPERATIONS_END,
};
