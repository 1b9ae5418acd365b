/* The server's certificate. For the files of server/http/ alone. */
#pragma once

#include "base/log.h"
#include "server/settings/settings.h"

#include <gnutls/abstract.h>

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA"

struct certificate {
    gnutls_certificate_credentials_t credentials;
    int64_t expires;             /* wall time */
    struct certificate *earlier; /* kept, since a connection may still use it */
};

/* Puts the one that the settings name in front of `*latest`. Without TLS, it does nothing. */
struct problem certificate_load(const struct settings *settings, const struct log *log,
                                struct certificate *_Atomic *latest);

/* With all earlier ones. */
void certificate_free(struct certificate *certificate);

/* Before the session's handshake. */
void certificate_offer(const struct certificate *certificate, gnutls_session_t session);

/* libmicrohttpd starts only with a certificate of its own, which it cannot replace, or with this
 * callback. After certificate_offer(), no session reaches it. */
gnutls_certificate_retrieve_function2 certificate_decline;
