/* The Unix socket in the data folder. Each side sends one message, and ends it by shutting its half
 * down. For the files of server/control/ alone. */
#pragma once

#include "base/buffer.h"
#include "base/text/span.h"

/* Both give a socket, or -1 with errno set. Only the folder's owner may listen. */
int channel_listen(const char *folder);
int channel_connect(const char *folder);

void channel_remove(const char *folder);

bool channel_send(int socket, const struct buffer *message);
bool channel_receive(int socket, struct buffer *message);
