#include "http/range.h"

#include <unistd.h>

void range_reply(struct request *request, int file, int64_t size, const char *tag)
{
    request_reply_header(request, "Accept-Ranges", "bytes");
    request_reply_header(request, "ETag", tag);
    if (size)
        request->reply.file = (struct reply_file){file, 0, size};
    else
        close(file);
}
