/* A request for a file, as support/call.h describes it, against files of several sizes. */
#include "http/conditions.h"
#include "http/range.h"
#include "tests/fuzz/support/call.h"

#include <inttypes.h>

enum {
    NO_FILE = -1,
};

/* Empty where the reply has none. */
static const char *content_range(const struct reply *reply)
{
    for (size_t i = 0; i < reply->headers.count; i++)
        if (strcmp(reply->headers.items[i].name, "Content-Range") == 0)
            return reply->headers.items[i].value;
    return "";
}

static void check_reply(struct arena *arena, const struct reply *reply, int64_t size)
{
    const struct reply_file *part = &reply->file;
    const char *due = "";
    if (reply->status == 206) {
        EXPECT(part->offset >= 0 && part->length > 0 && part->length <= size - part->offset);
        due = arena_format(arena, "bytes %" PRId64 "-%" PRId64 "/%" PRId64, part->offset,
                           part->offset + part->length - 1, size);
    } else if (reply->status == 416) {
        EXPECT(!part->length);
        due = arena_format(arena, "bytes */%" PRId64, size);
    } else {
        EXPECT(reply->status == 200 || reply->status == 304);
        EXPECT(!part->offset && part->length == size);
    }
    EXPECT(strcmp(content_range(reply), due) == 0);
}

static void check(struct call *call)
{
    static const int64_t sizes[] = {0, 1, 1000, INT64_MAX};
    const struct conditions conditions = {
        request_header(call->request, "If-Match"), request_header(call->request, "If-None-Match"),
        request_header(call->request, "If-Range"), request_header(call->request, "Range")};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        call->request->reply = (struct reply){.status = 200};
        range_reply(call->request, NO_FILE, sizes[i], "\"tag\"");
        const struct problem problem = conditions_apply(&conditions, call->request);
        EXPECT(!problem.code || conditions.if_match);
        check_reply(call->arena, &call->request->reply, sizes[i]);
    }
}

void fuzz(struct arena *arena UNUSED, struct span input)
{
    fuzz_call(input, check);
}
