#include "http/range.h"

#include <inttypes.h>
#include <unistd.h>

/* Returns false unless the text is exactly one valid range. `end` is exclusive. */
static bool parse_range(struct span text, int64_t size, int64_t *start, int64_t *end)
{
    int64_t first = -1;
    int64_t last = -1;
    if (!span_skip(&text, "bytes="))
        return false;
    const bool has_first = span_take_digits(&text, &first);
    if (!span_skip(&text, "-"))
        return false;
    const bool has_last = span_take_digits(&text, &last);
    if (text.length || (!has_first && !has_last) || (has_first && has_last && last < first))
        return false;
    *start = has_first ? first : size - MIN(last, size);
    *end = has_first && has_last && last < size ? last + 1 : size;
    return true;
}

void range_reply(struct request *request, int file, int64_t size, const char *tag)
{
    request_reply_header(request, "Accept-Ranges", "bytes");
    request_reply_header(request, "ETag", tag);
    const char *range = request_header(request, "Range");
    const char *condition = request_header(request, "If-Range");
    const char *known = request_header(request, "If-None-Match");
    int64_t start = 0;
    int64_t end = size;
    if (known && strstr(known, tag)) {
        request->reply.status = 304;
    } else if (range && (!condition || strcmp(condition, tag) == 0) &&
               parse_range(span_trim(span_of(range)), size, &start, &end)) {
        request->reply.status = start < end ? 206 : 416;
        const char *part =
            start < end ? arena_format(&request->arena, "%" PRId64 "-%" PRId64, start, end - 1)
                        : "*";
        request_reply_header(request, "Content-Range",
                             arena_format(&request->arena, "bytes %s/%" PRId64, part, size));
    }
    if (start < end)
        request->reply.file = (struct reply_file){file, start, end - start};
    else
        close(file);
}
