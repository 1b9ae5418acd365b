/* The part of network.h that differs between systems only in its header. */
#include "base/os/network.h"

#include "base/text/span.h"

#include <string.h>
#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

size_t network_parse_address(const char *host, uint8_t bytes[static 16])
{
    char inner[INET6_ADDRSTRLEN];
    if (host[0] != '[')
        return inet_pton(AF_INET, host, bytes) == 1 ? 4 : 0;
    const bool valid = span_copy((struct span){host + 1, strlen(host) - 2}, inner, sizeof inner) &&
                       inet_pton(AF_INET6, inner, bytes) == 1;
    return valid ? 16 : 0;
}
