#include "handlers/soap/protocol.h"

#include "base/text/escape.h"
#include "base/text/timestamp.h"
#include "handlers/routes.h"
#include "handlers/wire/encode.h"
#include "handlers/wire/media.h"
#include "handlers/wire/parse.h"
#include "server/rules/rules.h"

struct dialect {
    const char *space;
    const char *media_type;
};

static const struct dialect soap_11 = {"http://schemas.xmlsoap.org/soap/envelope/",
                                       "text/xml; charset=utf-8"};
static const struct dialect soap_12 = {"http://www.w3.org/2003/05/soap-envelope",
                                       "application/soap+xml; charset=utf-8"};

static SCALAR_WRITER(write_bounded)
{
    buffer_add_integer(encoder->out, MIN(*(const int64_t *)value, type->max));
}

#define BOUNDED(low, high) \
    .size = sizeof(int64_t), .read = scalar_read_integer, .write = write_bounded, \
    .json_type = "integer", .min = (low), .max = (high)

const struct type soap_int = {BOUNDED(INT32_MIN, INT32_MAX)};
const struct type soap_byte = {BOUNDED(0, UINT8_MAX)};

static SCALAR_WRITER(write_time)
{
    char text[TIMESTAMP_SIZE];
    timestamp_format(*(const int64_t *)value, text);
    buffer_format(encoder->out, "%.*s+00:00", (int)strcspn(text, "Z"), text);
}

const struct type soap_time = {
    .size = sizeof(int64_t), .write = write_time, .json_type = "string", .format = "date-time"};

/* Returns the envelope's SOAP version. Until one is read, Content-Type decides. */
static const struct dialect *dialect_of(const struct call *call)
{
    if (call->protocol_state)
        return call->protocol_state;
    const struct span type = media_type(request_header(call->request, "Content-Type"));
    return span_is(type, "application/soap+xml") ? &soap_12 : &soap_11;
}

/* Returns the SOAP action in the headers, or an empty span. */
static struct span action_of(const struct request *request)
{
    const char *header = request_header(request, "SOAPAction");
    const char *type = request_header(request, "Content-Type");
    struct span action =
        header ? span_trim(span_of(header)) : media_parameter(span_of(type ? type : ""), "action");
    if (action.length >= 2 && span_skip(&action, "\""))
        action.length--;
    return action;
}

struct problem soap_conclude_empty(struct call *call UNUSED, struct problem problem,
                                   void *output UNUSED)
{
    return problem.code == PROBLEM_UNAVAILABLE ? problem : NO_PROBLEM;
}

bool soap_is_operation_at(const struct operation *row, const char *path)
{
    return row->protocol == &soap_protocol && operation_takes_body(row) &&
           strcmp(row->path, path) == 0;
}

/* Returns the operation of that name at the call's path, or NULL. */
static const struct operation *find_operation(const struct call *call, struct span name)
{
    for (const struct route_group *group = route_groups; group->title; group++)
        for (const struct operation *row = group->operations; row->path; row++)
            if (soap_is_operation_at(row, call->operation->path) && span_is(name, row->name))
                return row;
    return NULL;
}

static struct problem choose_operation(struct call *call, const char *name)
{
    const struct span action = action_of(call->request);
    struct span action_name = action;
    if (action.length && (!span_skip(&action_name, SOAP_NAMESPACE) || !span_is(action_name, name)))
        return problem_of(
            PROBLEM_MALFORMED,
            "the SOAP action \"%.*s\" is unknown, or is not that of the body's %.100s",
            (int)MIN(action.length, 200), action.data, name);
    const struct operation *operation = find_operation(call, span_of(name));
    if (!operation || strcmp(operation->name, name) != 0)
        return problem_of(PROBLEM_MALFORMED, "the action %.100s is unknown at %s", name,
                          call->operation->path);
    call->operation = operation;
    return NO_PROBLEM;
}

static struct problem decode_envelope(struct call *call)
{
    if (!operation_takes_body(call->operation))
        return NO_PROBLEM;
    const struct buffer *bytes = &call->request->body;
    struct node *envelope;
    TRY(parse_xml(call->arena, (struct span){bytes->data ? bytes->data : "", bytes->length},
                  &envelope));
    const char *space = envelope->space ? envelope->space : "";
    const struct dialect *dialect = strcmp(space, soap_12.space) == 0 ? &soap_12 : &soap_11;
    if (strcmp(envelope->name, "Envelope") != 0 || strcmp(space, dialect->space) != 0)
        return problem_of(PROBLEM_MALFORMED, "the root must be a SOAP 1.1 or 1.2 Envelope");
    call->protocol_state = dialect;

    const struct node *body = node_find(envelope, "Body");
    if (!body || !body->first)
        return problem_of(PROBLEM_MALFORMED, "the Envelope has no Body with an operation in it");
    TRY(choose_operation(call, body->first->name));
    TRY(call_decode(call, body->first));
    /* Bans are tested after decoding, so that the operation can refuse with a result of its own. */
    return call->role == ROLE_ADMIN ? NO_PROBLEM : rules_admit(call->app->rules, call->caller);
}

static void open_envelope(struct call *call)
{
    const struct dialect *dialect = dialect_of(call);
    request_reply_header(call->request, "Content-Type", dialect->media_type);
    buffer_format(&call->request->reply.body,
                  XML_DECLARATION "<soap:Envelope xmlns:soap=\"%s\" xmlns:xsi=\"" XSI_NAMESPACE
                                  "\" xmlns:xsd=\"http://www.w3.org/2001/XMLSchema\"><soap:Body>",
                  dialect->space);
}

static void close_envelope(struct call *call)
{
    buffer_add_text(&call->request->reply.body, "</soap:Body></soap:Envelope>");
}

static void encode_response(struct call *call)
{
    const struct operation *operation = call->operation;
    if (!operation_takes_body(operation)) {
        request_reply_header(call->request, "Content-Type", soap_11.media_type);
        return;
    }
    struct encoder encoder = {&call->request->reply.body, SYNTAX_SOAP, false};
    open_envelope(call);
    buffer_format(encoder.out, "<%sResponse xmlns=\"" SOAP_NAMESPACE "\">", operation->name);
    if (operation->output)
        encode_value(&encoder, operation->output, call->output);
    buffer_format(encoder.out, "</%sResponse>", operation->name);
    close_envelope(call);
}

/* A limit on traffic refuses before the envelope is read, so the headers must name the operation.
 * If that operation has a result for "try again later", replies with it and returns true. */
static bool refuse_with_result(struct call *call, const struct problem *problem)
{
    const bool is_limit =
        problem->code == PROBLEM_RATE_LIMITED || problem->code == PROBLEM_UNAVAILABLE;
    struct span action = action_of(call->request);
    if (!is_limit || call->protocol_state || !call->operation ||
        !operation_takes_body(call->operation) || !span_skip(&action, SOAP_NAMESPACE))
        return false;
    const struct operation *operation = find_operation(call, action);
    if (!operation || !operation->conclude)
        return false;
    call->operation = operation;
    call->output = arena_alloc(call->arena, 1, operation->output->size);
    const struct problem busy = problem_of(PROBLEM_UNAVAILABLE, "%s", problem->detail);
    if (operation->conclude(call, busy, call->output).code)
        return false;
    call->request->reply.status = 200;
    encode_response(call);
    return true;
}

static void refuse(struct call *call, const struct problem *problem)
{
    if (refuse_with_result(call, problem))
        return;
    struct reply *reply = &call->request->reply;
    const bool is_server_error = reply->status >= 500;
    const bool is_11 = dialect_of(call) == &soap_11;
    /* .NET reads a fault only from a 500. Refusals of HTTP's own keep their status. */
    if (reply->status != 405 && reply->status != 413 && reply->status != 429)
        reply->status = 500;
    open_envelope(call);
    if (is_11)
        buffer_format(&reply->body, "<soap:Fault><faultcode>soap:%s</faultcode><faultstring>",
                      is_server_error ? "Server" : "Client");
    else
        buffer_format(&reply->body,
                      "<soap:Fault><soap:Code><soap:Value>soap:%s</soap:Value></soap:Code>"
                      "<soap:Reason><soap:Text xml:lang=\"en\">",
                      is_server_error ? "Receiver" : "Sender");
    escape_markup(&reply->body, span_of(problem->detail));
    buffer_add_text(&reply->body, is_11 ? "</faultstring></soap:Fault>"
                                        : "</soap:Text></soap:Reason></soap:Fault>");
    close_envelope(call);
}

const struct protocol soap_protocol = {.any_case = true,
                                       .admits_later = true,
                                       .decode = decode_envelope,
                                       .encode = encode_response,
                                       .refuse = refuse};
