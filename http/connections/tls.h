/* The server's TLS certificate. Private to http/. */
#pragma once

#include "base/log.h"
#include "base/problem.h"
#include "base/snapshot.h"
#include "http/options.h"

#include <gnutls/abstract.h>

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA"

/* Each connection holds the certificate that it began with, so a reload does not disturb it. */
struct certificate {
    struct snapshot snapshot;
    gnutls_certificate_credentials_t credentials;
    int64_t expires; /* wall time */
};

/* Reads the certificate and key that the options name, logs their expiry, and publishes them in the
 * slot. Does nothing if the options name none. */
struct problem certificate_load(const struct http_options *options, const struct log *log,
                                struct snapshot_slot *slot);

struct http;

/* Returns a hold on the certificate that new connections get, or NULL without TLS. Any thread. */
const struct certificate *http_hold_certificate(struct http *http);

/* Has the session use the certificate. Call it before the handshake. */
void certificate_offer(const struct certificate *certificate, gnutls_session_t session);

/* libmicrohttpd starts only with a fixed certificate or with a callback that picks one. This
 * callback satisfies it, and is never called for a session that had certificate_offer(). */
gnutls_certificate_retrieve_function2 certificate_decline;
