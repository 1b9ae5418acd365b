#include "http/conditions.h"

#include <inttypes.h>
#include <unistd.h>

static const char *find_header(const struct reply *reply, const char *name)
{
    for (size_t i = 0; i < reply->headers.count; i++)
        if (strcmp(reply->headers.items[i].name, name) == 0)
            return reply->headers.items[i].value;
    return NULL;
}

static void remove_header(struct reply *reply, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < reply->headers.count; i++)
        if (strcmp(reply->headers.items[i].name, name) != 0)
            reply->headers.items[kept++] = reply->headers.items[i];
    reply->headers.count = kept;
}

static bool is_tag(struct span text, const char *tag)
{
    return tag && text.length == strlen(tag) && memcmp(text.data, tag, text.length) == 0;
}

/* Returns whether the list is "*", or has the tag. Our tags are strong, and contain no comma. */
static bool lists_tag(const char *list, const char *tag, bool allow_weak)
{
    struct span rest = span_trim(span_of(list));
    if (span_is(rest, "*"))
        return true;
    for (struct span entry; span_split(&rest, ',', &entry);) {
        entry = span_trim(entry);
        if (allow_weak)
            span_skip(&entry, "W/");
        if (is_tag(entry, tag))
            return true;
    }
    return false;
}

static struct problem test_if_match(const struct conditions *conditions, const char *tag)
{
    if (!conditions->if_match || lists_tag(conditions->if_match, tag, false))
        return NO_PROBLEM;
    return problem_of(PROBLEM_PRECONDITION_FAILED, "If-Match does not hold: %s%s",
                      tag ? "the ETag is " : "this resource has no ETag", tag ? tag : "");
}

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

static void apply_range(struct request *request, const char *range)
{
    struct reply *reply = &request->reply;
    int64_t *length = reply->file.length ? &reply->file.length : &reply->stream.length;
    const int64_t size = *length;
    int64_t start;
    int64_t end;
    if (!parse_range(span_trim(span_of(range)), size, &start, &end))
        return;
    const char *part = "*";
    if (start < end) {
        reply->status = 206;
        reply->file.offset = reply->stream.offset = start;
        *length = end - start;
        part = arena_format(&request->arena, "%" PRId64 "-%" PRId64, start, end - 1);
    } else {
        reply->status = 416;
        if (reply->file.length)
            close(reply->file.file);
        *length = 0;
        /* The file may be cached for a year, but this answer must not be. */
        remove_header(reply, "Cache-Control");
        remove_header(reply, "Content-Type");
        request_reply_header(request, "Cache-Control", "no-store");
    }
    request_reply_header(request, "Content-Range",
                         arena_format(&request->arena, "bytes %s/%" PRId64, part, size));
}

struct problem conditions_admit(const struct conditions *conditions, const struct request *request)
{
    return conditions->if_match && !request_is_read(request) ? test_if_match(conditions, NULL)
                                                             : NO_PROBLEM;
}

struct problem conditions_apply(const struct conditions *conditions, struct request *request)
{
    struct reply *reply = &request->reply;
    if (!(conditions->if_match || conditions->if_none_match || conditions->range) ||
        reply->status != 200 || !request_is_read(request))
        return NO_PROBLEM;
    const char *tag = find_header(reply, "ETag");
    TRY(test_if_match(conditions, tag));
    if (conditions->if_none_match && lists_tag(conditions->if_none_match, tag, true)) {
        reply->status = 304;
        remove_header(reply, "Content-Type");
        remove_header(reply, "Content-Encoding");
    } else if (conditions->range && (reply->file.length || reply->stream.length) &&
               strcmp(request->method, "GET") == 0 &&
               (!conditions->if_range || is_tag(span_trim(span_of(conditions->if_range)), tag))) {
        apply_range(request, conditions->range);
    }
    return NO_PROBLEM;
}
