/* Who is calling, behind proxies. */
#pragma once

#include "server/settings/settings.h"

bool forwarded_trusts(const struct settings *settings, const struct address *address);

/* The rightmost entry of X-Forwarded-For that is not itself a trusted proxy. The socket's address
 * if that is no trusted proxy, if there is no such entry, or if it is no address. `header` may be
 * NULL. */
struct address forwarded_client(const struct settings *settings, const struct address *socket,
                                const char *header);
