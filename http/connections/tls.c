#include "http/connections/tls.h"

#include "base/os/file.h"
#include "base/text/timestamp.h"
#include "base/text/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_SIZE = 1024 * 1024,
};

static struct problem read_pem(struct arena *arena, const char *setting, const char *path,
                               const char *label, gnutls_datum_t *pem)
{
    struct span text;
    const struct problem problem = file_read(arena, path, MAX_FILE_SIZE, &text);
    if (problem.code)
        return problem_of(PROBLEM_INVALID_FIELD, "%s: %s", setting, problem.detail);
    text = utf8_from_saved(arena, text);
    const char *ending = arena_format(arena, "%s-----", label);
    if (!memmem(text.data, text.length, ending, strlen(ending)))
        return problem_of(PROBLEM_INVALID_FIELD, "%s: %s holds no %s in PEM form", setting, path,
                          label);
    *pem = (gnutls_datum_t){(unsigned char *)arena_copy(arena, text.data, text.length),
                            (unsigned)text.length};
    return NO_PROBLEM;
}

static int64_t expiry_of(gnutls_certificate_credentials_t credentials)
{
    gnutls_x509_crt_t *chain;
    unsigned count;
    if (gnutls_certificate_get_x509_crt(credentials, 0, &chain, &count) < 0)
        return 0;
    const int64_t expires = gnutls_x509_crt_get_expiration_time(chain[0]) * SECOND;
    while (count)
        gnutls_x509_crt_deinit(chain[--count]);
    gnutls_free(chain);
    return expires;
}

static struct problem read_files(struct certificate *certificate,
                                 const struct http_options *options, struct arena *arena)
{
    const char *path = options->certificate;
    const char *key_path = options->key ? options->key : path;
    gnutls_datum_t chain = {0};
    gnutls_datum_t key = {0};
    TRY(read_pem(arena, "tls.certificate", path, "CERTIFICATE", &chain));
    TRY(read_pem(arena, "tls.key", key_path, "PRIVATE KEY", &key));
    const int failure = gnutls_certificate_set_x509_key_mem(certificate->credentials, &chain, &key,
                                                            GNUTLS_X509_FMT_PEM);
    if (failure < 0)
        return problem_of(PROBLEM_INVALID_FIELD,
                          "tls.certificate: cannot use %s with the key in %s: %s", path, key_path,
                          failure == GNUTLS_E_DECRYPTION_FAILED ? "the key must have no passphrase"
                                                                : gnutls_strerror(failure));
    certificate->expires = expiry_of(certificate->credentials);
    return NO_PROBLEM;
}

static void free_certificate(void *snapshot)
{
    struct certificate *certificate = snapshot;
    gnutls_certificate_free_credentials(certificate->credentials);
    free(certificate);
}

struct problem certificate_load(const struct http_options *options, const struct log *log,
                                struct snapshot_slot *slot)
{
    if (!options->certificate)
        return options->key
                   ? problem_of(PROBLEM_INVALID_FIELD, "tls.key is set, but tls.certificate is not")
                   : NO_PROBLEM;
    struct certificate *certificate = memory_alloc(1, sizeof *certificate);
    snapshot_init(&certificate->snapshot, free_certificate);
    if (gnutls_certificate_allocate_credentials(&certificate->credentials) < 0)
        abort();
    struct arena arena = {0};
    const struct problem problem = read_files(certificate, options, &arena);
    arena_free(&arena);
    if (problem.code) {
        snapshot_release(certificate);
        return problem;
    }
    char time[TIMESTAMP_SIZE];
    const bool expired = certificate->expires < clock_now(log->clock).wall;
    log_write(log, expired ? LOG_WARNING : LOG_INFO, "the certificate %s %s",
              expired ? "expired at" : "is valid until",
              timestamp_format(certificate->expires, time));
    snapshot_publish(slot, certificate);
    return NO_PROBLEM;
}

void certificate_offer(const struct certificate *certificate, gnutls_session_t session)
{
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, certificate->credentials);
}

int certificate_decline(gnutls_session_t session, const gnutls_datum_t *issuers, int issuer_count,
                        const gnutls_pk_algorithm_t *algorithms, int algorithm_count,
                        gnutls_pcert_st **chain, unsigned *length, gnutls_privkey_t *key)
{
    (void)session;
    (void)issuers;
    (void)issuer_count;
    (void)algorithms;
    (void)algorithm_count;
    *chain = NULL;
    *length = 0;
    *key = NULL;
    return -1;
}
