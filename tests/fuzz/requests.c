/* A request to the API, as support/call.h describes it. One whose path has no operation is decoded
 * as the input of every operation. */
#include "handlers/api/protocol.h"
#include "handlers/routes.h"
#include "handlers/wire/parse.h"
#include "handlers/wire/plain_json.h"
#include "tests/fuzz/support/call.h"

/* What the reader of plain JSON takes, the way through Jansson takes as the same value. */
static void check_plain_json(struct call *call)
{
    const struct type *type = call->operation->input;
    const struct span text = {call->request->body.data, call->request->body.length};
    const void *plain = type ? plain_json_decode(call->arena, type, text) : NULL;
    if (!plain)
        return;
    struct node *body;
    EXPECT(!parse_json(call->arena, text, &body).code && !call_decode(call, body).code);
    EXPECT(fuzz_is_input(call, plain));
}

/* Whatever a refusal quotes, it is a document that the caller can read. */
static void check_outcome(struct call *call, struct problem problem)
{
    if (!problem.code) {
        fuzz_check_input(call);
        return;
    }
    const struct span reply = fuzz_refusal(call, &api_protocol, &problem);
    struct node *tree;
    EXPECT(!(reply.data[0] == '<' ? parse_xml : parse_json)(call->arena, reply, &tree).code);
    EXPECT(node_find(tree, "detail"));
}

static void check_every_operation(struct call *call)
{
    struct node *body = NULL;
    const struct problem problem =
        call->request->body.length ? api_parse_body(call, &body) : NO_PROBLEM;
    if (problem.code) {
        check_outcome(call, problem);
        return;
    }
    call->path = request_query(call->request);
    for (const struct route_group *group = route_groups; group->title; group++)
        for (call->operation = group->operations; call->operation->path; call->operation++) {
            check_plain_json(call);
            const struct problem refusal = call_decode(call, body);
            if (refusal.code)
                EXPECT(refusal.code == PROBLEM_MALFORMED || refusal.field[0]);
            else
                fuzz_check_input(call);
        }
}

static void check(struct call *call)
{
    if (call->operation)
        check_plain_json(call);
    if (!call->operation)
        check_every_operation(call);
    else if (call->protocol == &api_protocol)
        check_outcome(call, api_protocol.decode(call));
    else
        check_outcome(call, call_decode(call, NULL));
}

void fuzz(struct arena *arena UNUSED, struct span input)
{
    fuzz_call(input, check);
}
