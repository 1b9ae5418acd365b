#include "client/net/address_certificate.h"

#ifdef WITH_MBEDTLS

#include "base/os/network.h"

#include <mbedtls/ssl.h>
#include <string.h>

/* mbedTLS calls this for each certificate of the chain, with the faults that it has found. */
static int check_address(void *context, mbedtls_x509_crt *certificate, int depth, uint32_t *faults)
{
    const struct address_certificate *check = context;
    for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; depth == 0 && name;
         name = name->next)
        if (name->buf.tag == (MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_IP_ADDRESS) &&
            name->buf.len == check->length &&
            memcmp(name->buf.p, check->address, check->length) == 0)
            *faults &= ~(uint32_t)MBEDTLS_X509_BADCERT_CN_MISMATCH;
    return 0;
}

static CURLcode configure(CURL *handle, void *settings, void *check)
{
    (void)handle;
    mbedtls_ssl_conf_verify(settings, check_address, check);
    return CURLE_OK;
}

void address_certificate_allow(struct address_certificate *check, CURL *handle, const char *host)
{
    check->length = network_parse_address(host, check->address);
    if (!check->length)
        return;
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, configure);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_DATA, check);
}

#else

void address_certificate_allow(struct address_certificate *check, CURL *handle, const char *host)
{
    (void)check;
    (void)handle;
    (void)host;
}

#endif
