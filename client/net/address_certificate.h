/* Certificates for a server that has an IP address and no name. mbedTLS 2.28, which the portable
 * Linux build uses, compares only a certificate's names. Other TLS libraries need no help. */
#pragma once

#include <curl/curl.h>

/* If `host` is an IP address, makes the handle accept a certificate that lists it. `host` must
 * outlast the transfer. */
void address_certificate_allow(CURL *handle, const char *host);
