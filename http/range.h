/* A file as a reply, whole or in part. */
#pragma once

#include "http/request.h"

/* Replies with an open file, which the request then owns, or with the one range of it that was
 * asked for. `tag` is its ETag, with the quotes. */
void range_reply(struct request *request, int file, int64_t size, const char *tag);
