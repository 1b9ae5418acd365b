#include "client/net/address_certificate.h"

#ifdef WITH_MBEDTLS

#include "base/text/span.h"

#include <arpa/inet.h>
#include <mbedtls/ssl.h>
#include <string.h>

/* Returns the length of the address, or 0 if `host` is a name. */
static size_t parse_address(const char *host, uint8_t bytes[static 16])
{
    char inner[INET6_ADDRSTRLEN];
    if (host[0] != '[')
        return inet_pton(AF_INET, host, bytes) == 1 ? 4 : 0;
    const bool valid = span_copy((struct span){host + 1, strlen(host) - 2}, inner, sizeof inner) &&
                       inet_pton(AF_INET6, inner, bytes) == 1;
    return valid ? 16 : 0;
}

/* mbedTLS calls this for each certificate of the chain, with the faults that it has found. */
static int check_address(void *host, mbedtls_x509_crt *certificate, int depth, uint32_t *faults)
{
    uint8_t address[16];
    const size_t length = depth == 0 ? parse_address(host, address) : 0;
    for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; length && name;
         name = name->next)
        if (name->buf.tag == (MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_IP_ADDRESS) &&
            name->buf.len == length && memcmp(name->buf.p, address, length) == 0)
            *faults &= ~(uint32_t)MBEDTLS_X509_BADCERT_CN_MISMATCH;
    return 0;
}

static CURLcode configure(CURL *handle, void *settings, void *host)
{
    (void)handle;
    mbedtls_ssl_conf_verify(settings, check_address, host);
    return CURLE_OK;
}

void address_certificate_allow(CURL *handle, const char *host)
{
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, configure);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_DATA, host);
}

#else

void address_certificate_allow(CURL *handle, const char *host)
{
    (void)handle;
    (void)host;
}

#endif
