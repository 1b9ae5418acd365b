/* Takes each request through its operation. */
#pragma once

#include "handlers/site.h"

struct http_handler dispatch_handler(struct site *site);
