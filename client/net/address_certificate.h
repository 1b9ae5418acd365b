/* Certificates for a server that has an IP address and no name. In the players' builds, mbedTLS
 * 2.28 and libcurl's use of Schannel compare only a certificate's names. The system's libcurl needs
 * no help. */
#pragma once

#include <curl/curl.h>
#include <stdbool.h>
#include <stdint.h>

struct address_certificate {
    CURL *handle;
    uint8_t address[16];
    size_t length; /* of the address: 4 or 16 */
    bool refused;  /* the transfer was aborted, and libcurl cannot say that this was the reason */
};

/* If `host` is an IP address, makes the handle accept a trusted certificate that lists it. `check`
 * must outlast the transfer. */
void address_certificate_allow(struct address_certificate *check, CURL *handle, const char *host);
