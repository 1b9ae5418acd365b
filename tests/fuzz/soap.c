/* A request to one of Terrarium's services, as support/call.h describes it. It is decoded, or gets
 * a fault that a SOAP client can read. */
#include "handlers/soap/protocol.h"
#include "handlers/wire/parse.h"
#include "tests/fuzz/support/call.h"

static void check(struct call *call)
{
    if (!call->operation || call->protocol != &soap_protocol ||
        !operation_takes_body(call->operation))
        return;
    const char *service = call->operation->path;
    const struct problem problem = soap_protocol.decode(call);
    EXPECT(soap_is_operation_at(call->operation, service));
    if (!problem.code) {
        fuzz_check_input(call);
        return;
    }
    struct node *envelope;
    EXPECT(!parse_xml(call->arena, fuzz_refusal(call, &soap_protocol, &problem), &envelope).code);
    EXPECT(node_find(node_find(envelope, "Body"), "Fault"));
}

void fuzz(struct arena *arena UNUSED, struct span input)
{
    fuzz_call(input, check);
}
