#include "tests/fuzz/support/call.h"

#include "base/text/escape.h"
#include "handlers/routes.h"
#include "handlers/soap/protocol.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"
#include "handlers/wire/parse.h"

struct typed_request {
    struct request request;
    struct node headers;
    struct node query;
};

const char *typed_header(struct request *request,
                         const char *name) __asm__("__wrap_request_header");
struct node *typed_query(struct request *request) __asm__("__wrap_request_query");

const char *typed_header(struct request *request, const char *name)
{
    NODE_EACH (header, &CONTAINER_OF(request, struct typed_request, request)->headers)
        if (span_is(span_of(header->name), name))
            return header->text.data;
    return NULL;
}

struct node *typed_query(struct request *request)
{
    return &CONTAINER_OF(request, struct typed_request, request)->query;
}

struct problem admit_all(struct rules *rules,
                         const struct caller *caller) __asm__("__wrap_rules_admit");

struct problem admit_all(struct rules *rules UNUSED, const struct caller *caller UNUSED)
{
    return NO_PROBLEM;
}

static const char *copy(struct arena *arena, struct span text)
{
    return arena_copy(arena, text.data, text.length);
}

static void read_request(struct typed_request *typed, struct span input)
{
    struct arena *arena = &typed->request.arena;
    struct span line = span_trim(fuzz_take(&input, '\n'));
    typed->request.method = copy(arena, fuzz_take(&line, ' '));
    struct span target = fuzz_take(&line, ' ');
    typed->request.path = copy(arena, fuzz_take(&target, '?'));
    for (struct span pair; span_split(&target, '&', &pair);) {
        const char *name = unescape_url(arena, fuzz_take(&pair, '=')).data;
        if (pair.length)
            node_add(arena, &typed->query, name, NODE_TEXT)->text = unescape_url(arena, pair);
    }
    while ((line = span_trim(fuzz_take(&input, '\n'))).length) {
        const char *name = copy(arena, fuzz_take(&line, ':'));
        node_add_text(arena, &typed->headers, name, copy(arena, span_trim(line)));
    }
    buffer_add(&typed->request.body, input.data, input.length);
}

void fuzz_call(struct span input, void (*check)(struct call *call))
{
    struct typed_request typed = {.headers.kind = NODE_OBJECT, .query.kind = NODE_OBJECT};
    struct request *request = &typed.request;
    read_request(&typed, input);
    const struct settings settings = {.server.public_url.path = "/moss",
                                      .terrarium.root = "/Terrarium"};
    struct app app = {.services.settings.current = &settings};
    struct call call = {
        .app = &app, .request = request, .arena = &request->arena, .caller = &request->caller};
    parse_xml_init();
    const struct problem routing = router_find(&route_table, &call);
    EXPECT(!routing.code == (call.operation != NULL));
    check(&call);
    buffer_free(&request->body);
    arena_free(&request->arena);
}

struct span fuzz_refusal(struct call *call, const struct protocol *protocol,
                         const struct problem *problem)
{
    EXPECT(problem->detail[0] && problem_kind(problem->code)->status / 100 == 4);
    protocol->refuse(call, problem);
    return fuzz_keep(call->arena, &call->request->reply.body);
}

/* A scalar of no fixed type may be written from other members than it was read into. */
static bool is_symmetric(const struct type *type)
{
    if (type->shape == SHAPE_SCALAR)
        return type->write && (type->json_type || type->fields);
    if (type->shape != SHAPE_OBJECT)
        return is_symmetric(type->item);
    for (const struct field *field = type->fields; field->name; field++)
        if (!is_symmetric(field->type))
            return false;
    return true;
}

static struct span written(struct arena *arena, enum syntax syntax, struct type type,
                           const void *value)
{
    struct buffer out = {0};
    type.name = "input";
    encode(&out, syntax, &type, value);
    return fuzz_keep(arena, &out);
}

static void check_round_trip(struct arena *arena, enum syntax syntax, const struct type *type,
                             const void *value)
{
    const struct span text = written(arena, syntax, *type, value);
    struct node *tree;
    const struct problem problem =
        (syntax == SYNTAX_JSON ? parse_json : parse_xml)(arena, text, &tree);
    /* XML can give a map one name twice, which is for the operation to judge. */
    EXPECT(!problem.code || strstr(problem.detail, "duplicate object key"));
    /* An optional field that was left out is written as zero, which may be out of its bounds. */
    void *again = arena_alloc(arena, 1, type->size);
    if (!problem.code && !decode(arena, type, &(struct sources){tree, tree, tree}, again).code)
        EXPECT(fuzz_same(text, written(arena, syntax, *type, again)));
}

bool fuzz_is_input(struct call *call, const void *value)
{
    const struct type *type = call->operation->input;
    return !is_symmetric(type) || fuzz_same(written(call->arena, SYNTAX_JSON, *type, value),
                                            written(call->arena, SYNTAX_JSON, *type, call->input));
}

void fuzz_check_input(struct call *call)
{
    const struct type *type = call->operation->input;
    if (!type || !is_symmetric(type))
        return;
    const bool is_soap = call->operation->protocol == &soap_protocol;
    check_round_trip(call->arena, is_soap ? SYNTAX_SOAP : SYNTAX_XML, type, call->input);
    if (!is_soap)
        check_round_trip(call->arena, SYNTAX_JSON, type, call->input);
}
