/* A request to the API, as support/call.h describes it. One whose path has no operation is decoded
 * as the input of every operation. */
#include "handlers/api/face.h"
#include "handlers/routes.h"
#include "handlers/wire/parse.h"
#include "handlers/wire/plain_json.h"
#include "tests/fuzz/support/call.h"

#include <jansson.h>

static json_t *as_jansson(const struct node *node)
{
    if (node->kind == NODE_LIST || node->kind == NODE_OBJECT) {
        json_t *all = node->kind == NODE_LIST ? json_array() : json_object();
        NODE_EACH (child, node)
            EXPECT(0 == (child->name ? json_object_set_new(all, child->name, as_jansson(child))
                                     : json_array_append_new(all, as_jansson(child))));
        return all;
    }
    return node->kind == NODE_TEXT      ? json_stringn(node->text.data, node->text.length)
           : node->kind == NODE_INTEGER ? json_integer(node->integer)
           : node->kind == NODE_NUMBER  ? json_real(node->number)
           : node->kind == NODE_BOOLEAN ? json_boolean(node->truth)
                                        : json_null();
}

static void check_plain_json_against_jansson(struct arena *arena, const struct buffer *body)
{
    const struct span text = {
        body->length ? memcpy(arena_alloc(arena, body->length, 1), body->data, body->length) : "",
        body->length};
    const struct node *plain = plain_json_read(arena, text);
    if (!plain)
        return;
    json_t *ours = as_jansson(plain);
    json_t *theirs =
        json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, NULL);
    EXPECT(json_equal(ours, theirs));
    json_decref(ours);
    json_decref(theirs);
}

/* Whatever a refusal quotes, it is a document that the caller can read. */
static void check_outcome(struct call *call, struct problem problem)
{
    if (!problem.code) {
        fuzz_check_input(call);
        return;
    }
    const struct span reply = fuzz_refusal(call, &api_face, &problem);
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
            const struct problem refusal = call_decode(call, body);
            if (refusal.code)
                EXPECT(refusal.code == PROBLEM_MALFORMED || refusal.field[0]);
            else
                fuzz_check_input(call);
        }
}

static void check(struct call *call)
{
    check_plain_json_against_jansson(call->arena, &call->request->body);
    if (!call->operation)
        check_every_operation(call);
    else if (call->face == &api_face)
        check_outcome(call, api_face.decode(call));
    else
        check_outcome(call, call_decode(call, NULL));
}

void fuzz(struct arena *arena UNUSED, struct span input)
{
    fuzz_call(input, check);
}
