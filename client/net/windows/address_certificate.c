/* libcurl still verifies the chain. This takes over only its comparison of the host, after the
 * handshake and before any of the request is sent. */
#include "client/net/address_certificate.h"

#include "base/os/network.h"

#define SECURITY_WIN32
#include <schannel.h>
#include <security.h>
#include <string.h>

static bool lists_address(const CERT_INFO *certificate, const struct address_certificate *check)
{
    const CERT_EXTENSION *extension = CertFindExtension(
        szOID_SUBJECT_ALT_NAME2, certificate->cExtension, certificate->rgExtension);
    CERT_ALT_NAME_INFO *names;
    if (!extension || !CryptDecodeObjectEx(X509_ASN_ENCODING, szOID_SUBJECT_ALT_NAME2,
                                           extension->Value.pbData, extension->Value.cbData,
                                           CRYPT_DECODE_ALLOC_FLAG, NULL, &names, &(DWORD){0}))
        return false;
    bool listed = false;
    for (DWORD i = 0; i < names->cAltEntry && !listed; i++) {
        const CERT_ALT_NAME_ENTRY *name = &names->rgAltEntry[i];
        listed = name->dwAltNameChoice == CERT_ALT_NAME_IP_ADDRESS &&
                 name->IPAddress.cbData == check->length &&
                 memcmp(name->IPAddress.pbData, check->address, check->length) == 0;
    }
    LocalFree(names);
    return listed;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static int before_request(void *context, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote;
    (void)local;
    (void)remote_port;
    (void)local_port;
    struct address_certificate *check = context;
    struct curl_tlssessioninfo *session;
    const CERT_CONTEXT *certificate;
    check->refused = true;
    if (curl_easy_getinfo(check->handle, CURLINFO_TLS_SSL_PTR, &session) == CURLE_OK &&
        session->internals &&
        QueryContextAttributesW(session->internals, SECPKG_ATTR_REMOTE_CERT_CONTEXT,
                                &certificate) == SEC_E_OK) {
        check->refused = !lists_address(certificate->pCertInfo, check);
        CertFreeCertificateContext(certificate);
    }
    return check->refused ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

void address_certificate_allow(struct address_certificate *check, CURL *handle, const char *host)
{
    check->handle = handle;
    check->length = network_parse_address(host, check->address);
    if (!check->length)
        return;
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, before_request);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, check);
}
