/* Terrarium's crash, bug and usage services. What names a person or a machine is read into
 * `dropped`, and goes no further. */
#include "server/feedback/feedback.h"
#include "handlers/soap/dataset.h"
#include "handlers/soap/operations.h"
#include "handlers/soap/protocol.h"
#include "handlers/soap/wsdl.h"

#define CRASH_SERVICE "/watson/watson.asmx"
#define BUG_SERVICE "/bugreporting/bugservice.asmx"
#define USAGE_SERVICE "/reporting/usageservice.asmx"

struct sent_feedback {
    struct feedback_row row;
    const char *dropped;
    int64_t dropped_number;
};

#define KEPT_TEXT(name, member) \
    FIELD_AS(name, struct sent_feedback, row.member, &type_text, OPTIONAL)
#define KEPT_NUMBER(name, member) \
    FIELD_AS(name, struct sent_feedback, row.member, &soap_int, OPTIONAL)
#define DROPPED_TEXT(name) FIELD_AS(name, struct sent_feedback, dropped, &type_text, OPTIONAL)
#define DROPPED_NUMBER(name) \
    FIELD_AS(name, struct sent_feedback, dropped_number, &soap_int, OPTIONAL)
#define DROPPED_TIME(name) \
    FIELD_AS(name, struct sent_feedback, dropped, TYPE(TEXT_UP_TO(0), .format = "date-time"), \
             OPTIONAL)

static struct problem submit(struct call *call, enum feedback_kind kind,
                             const struct sent_feedback *sent)
{
    feedback_submit(call->app->feedback, kind, &sent->row, call->caller, call->arena,
                    call_await(call));
    return NO_PROBLEM;
}

static const struct field crash_columns[] = {
    KEPT_TEXT("LogType", title),       KEPT_TEXT("OSVersion", platform),
    KEPT_TEXT("GameVersion", version), KEPT_TEXT("CLRVersion", runtime),
    KEPT_TEXT("UserEmail", contact),   KEPT_TEXT("UserComment", comment),
    KEPT_TEXT("ErrorLog", text),       FIELDS_END,
};

struct crashes {
    ARRAY_OF(struct sent_feedback) rows;
};

static const struct field crash_tables[] = {
    DATASET_TABLE("Watson", struct crashes, rows, struct sent_feedback, crash_columns),
    FIELDS_END,
};

/* The client's "Report a Bug or Suggestion" form sends the player's words as the comment of a crash
 * with no log. Their first line becomes the bug's title. */
static struct problem report_user_bug(struct call *call, struct sent_feedback bug)
{
    const char *words = bug.row.comment ? span_trim(span_of(bug.row.comment)).data : "";
    const char *log = bug.row.text ? bug.row.text : "";
    bug.row.title = arena_copy(call->arena, words, strcspn(words, "\r\n"));
    bug.row.text = arena_format(call->arena, "%s%s%s", words, *words && *log ? "\n\n" : "", log);
    bug.row.comment = NULL;
    return submit(call, FEEDBACK_BUG, &bug);
}

/* The client sends one row. */
static struct problem report_crash(struct call *call, const void *input, void *output UNUSED)
{
    const struct crashes *crashes = input;
    if (crashes->rows.count != 1)
        return problem_in("data", PROBLEM_INVALID_FIELD,
                          "data must have one row in its table Watson, not %zu",
                          crashes->rows.count);
    const char *log_type = crashes->rows.items->row.title;
    if (log_type && span_is(span_trim(span_of(log_type)), "userbug"))
        return report_user_bug(call, *crashes->rows.items);
    return submit(call, FEEDBACK_CRASH, crashes->rows.items);
}

static const struct field bug_fields[] = {
    KEPT_TEXT("Title", title), KEPT_TEXT("Description", text), KEPT_TEXT("Path", comment),
    DROPPED_TEXT("Alias"),     KEPT_TEXT("Version", version),  FIELDS_END,
};

static struct problem report_bug(struct call *call, const void *input, void *output UNUSED)
{
    return submit(call, FEEDBACK_BUG, input);
}

static const struct field usage_fields[] = {
    DROPPED_TEXT("Alias"),
    KEPT_NUMBER("AnimalCount", creatures),
    KEPT_TEXT("ClrVersion", runtime),
    DROPPED_TEXT("Domain"),
    KEPT_TEXT("GameVersion", version),
    DROPPED_TEXT("IPAddress"),
    DROPPED_TEXT("MachineName"),
    DROPPED_NUMBER("MaxAnimalCount"),
    DROPPED_NUMBER("MaxWorkingSet"),
    DROPPED_NUMBER("MinWorkingSet"),
    KEPT_TEXT("OSVersion", platform),
    KEPT_TEXT("PeerChannel", channel),
    KEPT_NUMBER("PeerCount", peers),
    DROPPED_NUMBER("ProcessorCount"),
    DROPPED_NUMBER("ProcessorTimeInSeconds"),
    DROPPED_TIME("ProcessStartTime"),
    DROPPED_TIME("TickTime"),
    KEPT_NUMBER("UsageMinutes", minutes),
    DROPPED_NUMBER("WorkingSet"),
    DROPPED_NUMBER("WorldHeight"),
    DROPPED_NUMBER("WorldWidth"),
    FIELDS_END,
};

static struct problem report_usage(struct call *call, const void *input, void *output UNUSED)
{
    return submit(call, FEEDBACK_USAGE, input);
}

const struct operation feedback_service_operations[] = {
    SOAP_SERVICE(CRASH_SERVICE, "WatsonService"),
    {
        SOAP_OPERATION(CRASH_SERVICE, "ReportError"),
        .input = SOAP_LONE("data", struct crashes, TYPE(DATASET_OF(struct crashes, crash_tables)),
                           REQUIRED),
        .run = report_crash,
    },
    SOAP_SERVICE(BUG_SERVICE, "BugService"),
    {
        SOAP_OPERATION(BUG_SERVICE, "ReportBug"),
        .input = SOAP_LONE("bug", struct sent_feedback,
                           TYPE(OBJECT_OF(struct sent_feedback, "Bug", bug_fields)), REQUIRED),
        .run = report_bug,
    },
    SOAP_SERVICE(USAGE_SERVICE, "UsageService"),
    {
        SOAP_OPERATION(USAGE_SERVICE, "ReportUsage"),
        .input =
            SOAP_LONE("data", struct sent_feedback,
                      TYPE(OBJECT_OF(struct sent_feedback, "UsageData", usage_fields)), REQUIRED),
        .run = report_usage,
    },
    OPERATIONS_END,
};
