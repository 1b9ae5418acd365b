#include "http/streams/upgrade.h"

#include "http/exchange.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <unistd.h>

#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

enum {
    KEY_LENGTH = 24,
    SHA1_BYTES = 20,
};

struct problem upgrade_accept(struct request *request,
                              void (*take)(void *context, struct upgrade upgrade), void *context)
{
    const char *protocol = request_header(request, "Upgrade");
    const char *key = request_header(request, "Sec-WebSocket-Key");
    const char *version = request_header(request, "Sec-WebSocket-Version");
    if (strcmp(request->method, "GET") != 0 || !protocol ||
        !span_is(span_trim(span_of(protocol)), "websocket") || !key ||
        span_trim(span_of(key)).length != KEY_LENGTH)
        return problem_of(PROBLEM_MALFORMED, "this is for WebSocket connections. A proxy must pass "
                                             "the headers Upgrade and Connection on");
    if (!version || !span_is(span_trim(span_of(version)), "13")) {
        request_reply_header(request, "Sec-WebSocket-Version", "13");
        return problem_of(PROBLEM_MALFORMED, "the WebSocket version must be 13");
    }
    const char *text =
        arena_format(&request->arena, "%.*s" KEY_SUFFIX, SPAN_ARGUMENTS(span_trim(span_of(key))));
    unsigned char hash[SHA1_BYTES];
    gnutls_datum_t answer;
    if (gnutls_hash_fast(GNUTLS_DIG_SHA1, text, strlen(text), hash) < 0 ||
        gnutls_base64_encode2(&(gnutls_datum_t){hash, sizeof hash}, &answer) < 0)
        return problem_of(PROBLEM_INTERNAL, "GnuTLS cannot answer the WebSocket key");
    request_reply_header(request, "Upgrade", "websocket");
    request_reply_header(request, "Sec-WebSocket-Accept",
                         arena_copy(&request->arena, answer.data, answer.size));
    gnutls_free(answer.data);
    request->reply.status = MHD_HTTP_SWITCHING_PROTOCOLS;
    request->reply.upgrade = (struct reply_upgrade){take, context};
    return NO_PROBLEM;
}

void upgrade_close(struct upgrade *upgrade)
{
    buffer_free(&upgrade->early);
    if (!upgrade->handle) {
        close(upgrade->socket);
        return;
    }
    /* The network thread closes it only in its next round. */
    shutdown(upgrade->socket, SHUT_WR);
    MHD_upgrade_action(upgrade->handle, MHD_UPGRADE_ACTION_CLOSE);
}
