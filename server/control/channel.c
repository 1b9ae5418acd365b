#include "server/control/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "control.sock"

enum {
    READ_SIZE = 4096,
    MAX_MESSAGE = 16 * 1024 * 1024,
};

static bool start_listening(int channel, const struct sockaddr_un *address)
{
    /* Nobody can connect before listen(), so the mode is set in time. */
    unlink(address->sun_path);
    return bind(channel, (const struct sockaddr *)address, sizeof *address) == 0 &&
           chmod(address->sun_path, 0600) == 0 && listen(channel, SOMAXCONN) == 0;
}

static bool start_connection(int channel, const struct sockaddr_un *address)
{
    return connect(channel, (const struct sockaddr *)address, sizeof *address) == 0;
}

static int open_channel(const char *folder, bool (*start)(int, const struct sockaddr_un *))
{
    const int folder_file = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder_file < 0)
        return -1;
    /* A socket's address holds about 100 bytes. A longer path goes by the folder's descriptor. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/" SOCKET_NAME, folder) >=
        (int)sizeof address.sun_path)
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME,
                 folder_file);
    const int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool started = channel >= 0 && start(channel, &address);
    const int reason = errno;
    if (!started && channel >= 0)
        close(channel);
    close(folder_file);
    errno = reason;
    return started ? channel : -1;
}

int channel_listen(const char *folder)
{
    return open_channel(folder, start_listening);
}

int channel_connect(const char *folder)
{
    return open_channel(folder, start_connection);
}

void channel_remove(const char *folder)
{
    struct buffer path = {0};
    buffer_format(&path, "%s/" SOCKET_NAME, folder);
    unlink(buffer_text(&path));
    buffer_free(&path);
}

bool channel_send(int socket, const struct buffer *message)
{
    for (size_t sent = 0; sent < message->length;) {
        const ssize_t length =
            send(socket, message->data + sent, message->length - sent, MSG_NOSIGNAL);
        if (length < 0 && errno != EINTR)
            return false;
        sent += (size_t)MAX(length, 0);
    }
    return shutdown(socket, SHUT_WR) == 0;
}

bool channel_receive(int socket, struct buffer *message)
{
    while (message->length <= MAX_MESSAGE) {
        const ssize_t length = recv(socket, buffer_reserve(message, READ_SIZE), READ_SIZE, 0);
        if (length == 0)
            return message->length > 0;
        if (length < 0 && errno != EINTR)
            return false;
        message->length += (size_t)MAX(length, 0);
    }
    return false;
}
