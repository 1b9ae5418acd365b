#include "handlers/api/protocol.h"

#include "base/text/utf8.h"
#include "handlers/wire/encode.h"
#include "handlers/wire/media.h"
#include "handlers/wire/parse.h"
#include "handlers/wire/plain_json.h"

enum format {
    FORMAT_JSON,
    FORMAT_XML,
    FORMAT_CSV,
    FORMAT_UNKNOWN,
};

enum {
    SNIFFED_BYTES = 1024,
    TYPICAL_REPLY_SIZE = 2000,
};

static const char *const format_names[] = {"json", "xml", "csv"};
static const char *const format_types[] = {"application/json", "application/xml", "text/csv"};

/* Tools send these types by default, whatever the body is. */
static bool is_generic_type(struct span type)
{
    return !type.length || span_is(type, "application/x-www-form-urlencoded") ||
           span_is(type, "text/plain") || span_is(type, "application/octet-stream") ||
           span_is(type, "*/*");
}

/* Clients that say utf-16 mean either byte order, and some send UTF-8. A body starts with an ASCII
 * character, so the place of its zero byte tells which it is. */
static struct span decode_text(struct call *call, struct span bytes)
{
    if (bytes.length < 2 || !bytes.data[0] == !bytes.data[1])
        return bytes;
    const char *type = request_header(call->request, "Content-Type");
    struct span charset = media_parameter(span_of(type ? type : ""), "charset");
    if (!span_skip(&charset, "utf-16"))
        return bytes;
    return utf8_from_utf16(call->arena, bytes,
                           bytes.data[0] ? UTF16_LITTLE_ENDIAN : UTF16_BIG_ENDIAN);
}

struct span api_body(struct call *call)
{
    return decode_text(call, (struct span){call->request->body.data, call->request->body.length});
}

static enum format body_format(struct call *call)
{
    const struct span type = media_type(request_header(call->request, "Content-Type"));
    if (media_is(type, "json"))
        return FORMAT_JSON;
    if (media_is(type, "xml"))
        return FORMAT_XML;
    if (!is_generic_type(type))
        return FORMAT_UNKNOWN;
    const struct buffer *body = &call->request->body;
    const struct span first = {body->data, MIN(body->length, SNIFFED_BYTES)};
    struct span start = span_trim(utf8_from_saved(call->arena, decode_text(call, first)));
    return span_skip(&start, "<") ? FORMAT_XML : FORMAT_JSON;
}

/* Returns FORMAT_UNKNOWN if the query asks for a `format` that the operation does not have. */
static enum format reply_format(struct call *call)
{
    const bool has_csv = call->operation && call->operation->write_csv;
    const enum format end = has_csv ? FORMAT_UNKNOWN : FORMAT_CSV;
    const struct node *asked = call->operation && !operation_takes_body(call->operation)
                                   ? node_find(request_query(call->request), "format")
                                   : NULL;
    if (asked) {
        for (enum format format = 0; format < end; format++)
            if (span_is(span_trim(asked->text), format_names[format]))
                return format;
        return FORMAT_UNKNOWN;
    }
    enum format best = body_format(call) == FORMAT_XML ? FORMAT_XML : FORMAT_JSON;
    const char *accept = request_header(call->request, "Accept");
    if (!accept || strcmp(accept, "*/*") == 0)
        return best;
    for (enum format format = 0; format < end; format++)
        if (format != best &&
            media_score(accept, format_types[format]) > media_score(accept, format_types[best]))
            best = format;
    return best;
}

struct problem api_parse_body(struct call *call, struct node **body)
{
    if ((*body = call->parsed_body))
        return NO_PROBLEM;
    const struct span bytes = api_body(call);
    const char *encoding = request_header(call->request, "Content-Encoding");
    if (encoding && !span_is(media_type(encoding), "identity"))
        return problem_of(PROBLEM_UNSUPPORTED_TYPE, "send the body plain, not as %.60s", encoding);
    const enum format format = body_format(call);
    if (format == FORMAT_UNKNOWN)
        return problem_of(PROBLEM_UNSUPPORTED_TYPE,
                          "the body must be application/json or application/xml, not %.100s",
                          request_header(call->request, "Content-Type"));
    if (!bytes.length)
        return problem_of(PROBLEM_MALFORMED, "the body is empty: send JSON or XML");
    TRY(format == FORMAT_XML ? parse_xml(call->arena, bytes, body)
                             : parse_json(call->arena, bytes, body));
    call->parsed_body = *body;
    return NO_PROBLEM;
}

bool api_has_body_fields(const struct operation *operation)
{
    if (!operation_takes_body(operation) || !operation->input)
        return false;
    for (const struct field *field = operation->input->fields; field->name; field++)
        if (!(field->flags & (IN_PATH | IN_QUERY)))
            return true;
    return false;
}

static struct problem decode_body(struct call *call)
{
    const struct buffer *bytes = &call->request->body;
    if (!request_header(call->request, "Content-Encoding") && body_format(call) == FORMAT_JSON) {
        call->input = plain_json_decode(call->arena, call->operation->input,
                                        (struct span){bytes->data, bytes->length});
        if (call->input)
            return NO_PROBLEM;
    }
    struct node *body = NULL;
    TRY(api_parse_body(call, &body));
    return call_decode(call, body);
}

static struct problem decode_request(struct call *call)
{
    if (api_has_body_fields(call->operation))
        return decode_body(call);
    if (reply_format(call) == FORMAT_UNKNOWN)
        return problem_in("format", PROBLEM_INVALID_FIELD, "format must be %s",
                          call->operation->write_csv ? "json, xml or csv" : "json or xml");
    return call_decode(call, NULL);
}

static const struct node *sent_values(struct call *call)
{
    struct node *body = NULL;
    if (api_has_body_fields(call->operation))
        api_parse_body(call, &body);
    return body;
}

static void encode_reply(struct call *call)
{
    const struct operation *operation = call->operation;
    struct request *request = call->request;
    if (!operation->output) {
        if (operation->media_type && !strchr(operation->media_type, '*'))
            request_reply_header(request, "Content-Type", operation->media_type);
        return;
    }
    if (!operation_takes_body(operation))
        request_reply_header(request, "Vary", "Accept");
    buffer_reserve(&request->reply.body, TYPICAL_REPLY_SIZE);
    const enum format format = reply_format(call);
    if (format == FORMAT_CSV) {
        request_reply_header(request, "Content-Type", "text/csv; charset=utf-8");
        request_reply_header(
            request, "Content-Disposition",
            arena_format(call->arena, "attachment; filename=\"%s.csv\"", operation->name));
        operation->write_csv(&request->reply.body, call, call->output);
        return;
    }
    const bool xml = format == FORMAT_XML;
    request_reply_header(request, "Content-Type", xml ? "application/xml" : "application/json");
    encode(&request->reply.body, xml ? SYNTAX_XML : SYNTAX_JSON, operation->output, call->output);
}

struct wire_problem {
    const char *title;
    int64_t status;
    const char *code;
    const char *detail;
    const char *field;
};

#define PROBLEM_FIELDS \
    FIELD(struct wire_problem, title, &type_text, REQUIRED), \
        FIELD(struct wire_problem, status, &type_count, REQUIRED), \
        FIELD(struct wire_problem, code, &type_text, REQUIRED, "Stable: for programs."), \
        FIELD(struct wire_problem, detail, &type_text, REQUIRED, "For people.")

static const struct field plain_problem_fields[] = {PROBLEM_FIELDS, FIELDS_END};
static const struct field problem_fields[] = {
    PROBLEM_FIELDS,
    FIELD(struct wire_problem, field, &type_text, OPTIONAL, "The input at fault, if one is."),
    FIELDS_END,
};
static const struct type plain_problem_type = {
    OBJECT_OF(struct wire_problem, "problem", plain_problem_fields)};
const struct type api_problem_type = {OBJECT_OF(struct wire_problem, "problem", problem_fields)};

static void refuse(struct call *call, const struct problem *problem)
{
    const struct problem_kind *kind = problem_kind(problem->code);
    const struct wire_problem value = {kind->title, kind->status, kind->name, problem->detail,
                                       problem->field};
    const bool xml = reply_format(call) == FORMAT_XML;
    struct encoder encoder = {&call->request->reply.body, xml ? SYNTAX_XML : SYNTAX_JSON, false};
    request_reply_header(call->request, "Content-Type",
                         xml ? "application/problem+xml" : "application/problem+json");
    if (request_is_read(call->request))
        request_reply_header(call->request, "Vary", "Accept");
    buffer_add_text(encoder.out,
                    xml ? XML_DECLARATION "\n<problem xmlns=\"urn:ietf:rfc:7807\">" : "");
    encode_value(&encoder, problem->field[0] ? &api_problem_type : &plain_problem_type, &value);
    buffer_add_text(encoder.out, xml ? "</problem>\n" : "\n");
}

const struct protocol api_protocol = {
    .decode = decode_request, .sent_values = sent_values, .encode = encode_reply, .refuse = refuse};
