#include "client/net/websocket.h"

#include "base/clock.h"
#include "client/net/http_client.h"
#include "client/net/route.h"
#include "client/net/transfer_slot.h"
#include "formats/websocket/frames.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>

#define OPEN_TIME (15 * SECOND)
#define SILENCE_TIME (90 * SECOND) /* the server pings every 25 */

enum {
    KEY_BYTES = 16,
    MAX_REPLY_BYTES = 16 * 1024,
    READ_BYTES = 64 * 1024,
};

struct websocket {
    struct websocket_options options;
    struct http_client *client; /* only for its form of the server's address */
    struct route route;
    CURL *handle; /* NULL on a socket that was given */
    CURLM *waiter;
    curl_socket_t socket;
    struct buffer in;
    struct buffer message; /* the frames so far of one that has several */
    struct buffer out;
    bool may_have_more; /* than the socket shows, since TLS holds it */
    bool is_open;
    int64_t last_heard;
    bool has_failed;
};

/* Returns the count, or -1 if it cannot go on for now. */
static ssize_t move_bytes(struct websocket *websocket, void *bytes, size_t size, bool is_sending)
{
    size_t count = 0;
    bool must_wait = false;
    if (websocket->handle) {
        must_wait =
            (is_sending ? curl_easy_send(websocket->handle, bytes, size, &count)
                        : curl_easy_recv(websocket->handle, bytes, size, &count)) == CURLE_AGAIN;
    } else {
#ifndef _WIN32
        const ssize_t result =
            is_sending ? send(websocket->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL)
                       : recv(websocket->socket, bytes, size, MSG_DONTWAIT);
        must_wait = result < 0 && (errno == EAGAIN || errno == EINTR);
        count = (size_t)MAX(result, 0);
#endif
    }
    websocket->has_failed |= !count && !must_wait;
    return count ? (ssize_t)count : -1;
}

void websocket_flush(struct websocket *websocket)
{
    struct buffer *out = &websocket->out;
    size_t sent = 0;
    for (ssize_t count; sent < out->length && (count = move_bytes(websocket, out->data + sent,
                                                                  out->length - sent, true)) > 0;)
        sent += (size_t)count;
    out->length -= sent;
    if (sent)
        memmove(out->data, out->data + sent, out->length);
}

static void queue_frame(struct websocket *websocket, enum frame_opcode opcode, struct span payload)
{
    /* A mask guards proxies against chosen bytes, and a socket that was given passes none. */
    uint8_t mask[4] = {0};
    if (websocket->handle)
        randombytes_buf(mask, sizeof mask);
    frame_write(&websocket->out, opcode, payload, mask);
}

static void take_frame(struct websocket *websocket, const struct frame *frame)
{
    struct buffer *message = &websocket->message;
    if (frame->opcode == FRAME_PING)
        queue_frame(websocket, FRAME_PONG, frame->payload);
    websocket->has_failed |= frame->opcode == FRAME_CLOSE;
    if (frame->opcode >= FRAME_CLOSE)
        return;
    buffer_add(message, frame->payload.data, frame->payload.length);
    if (!frame->is_final)
        return;
    websocket->options.on_message(websocket->options.context,
                                  (struct span){message->data, message->length});
    message->length = 0;
}

static void read_frames(struct websocket *websocket)
{
    struct buffer *in = &websocket->in;
    const ssize_t count = move_bytes(websocket, buffer_reserve(in, READ_BYTES), READ_BYTES, false);
    websocket->may_have_more = count > 0 && websocket->handle;
    if (count < 0)
        return;
    in->length += (size_t)count;
    websocket->last_heard = clock_now(&system_clock).steady;
    struct span rest = {in->data, in->length};
    struct frame frame;
    enum frame_result result;
    while ((result = frame_read(&rest, websocket->options.max_message - websocket->message.length,
                                &frame)) == FRAME_READ)
        take_frame(websocket, &frame);
    websocket->has_failed |= result == FRAME_INVALID;
    in->length = rest.length;
    memmove(in->data, rest.data, rest.length);
}

void websocket_wait(struct websocket *websocket, int milliseconds)
{
    struct curl_waitfd socket = {
        websocket->socket,
        websocket->out.length ? CURL_WAIT_POLLIN | CURL_WAIT_POLLOUT : CURL_WAIT_POLLIN, 0};
    curl_multi_poll(websocket->waiter, &socket, 1, websocket->may_have_more ? 0 : milliseconds,
                    NULL);
}

void websocket_wake(struct websocket *websocket)
{
    curl_multi_wakeup(websocket->waiter);
}

static int note_progress(void *context, curl_off_t a UNUSED, curl_off_t b UNUSED,
                         curl_off_t c UNUSED, curl_off_t d UNUSED)
{
    const atomic_bool *is_cancelled = ((const struct websocket *)context)->options.is_cancelled;
    return is_cancelled && *is_cancelled;
}

static struct problem connect_to(struct websocket *websocket, const char *url)
{
    CURL *handle = websocket->handle = curl_easy_init();
    route_apply(&websocket->route, handle, url);
    curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)OPEN_TIME);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, note_progress);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, websocket);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    const CURLcode result = curl_easy_perform(handle);
    const char *reason = route_failure(&websocket->route);
    if (result != CURLE_OK ||
        curl_easy_getinfo(handle, CURLINFO_ACTIVESOCKET, &websocket->socket) != CURLE_OK)
        return problem_of(PROBLEM_UNAVAILABLE, "cannot reach %s: %s", url,
                          reason ? reason : curl_easy_strerror(result));
    return NO_PROBLEM;
}

static void queue_request(struct websocket *websocket, const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    const size_t host_length = strcspn(host, "/");
    const char *token = websocket->options.token;
    uint8_t bytes[KEY_BYTES];
    char key[sodium_base64_ENCODED_LEN(KEY_BYTES, sodium_base64_VARIANT_ORIGINAL)];
    randombytes_buf(bytes, sizeof bytes);
    buffer_format(
        &websocket->out,
        "GET %s%s HTTP/1.1\r\nHost: %.*s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n%s%.*s%s\r\n",
        host + host_length, websocket->options.path, (int)host_length, host,
        sodium_bin2base64(key, sizeof key, bytes, sizeof bytes, sodium_base64_VARIANT_ORIGINAL),
        token ? "Authorization: Bearer " : "", token ? (int)strcspn(token, "\r\n") : 0,
        token ? token : "", token ? "\r\n" : "");
}

/* Reads byte by byte, so that no frame is taken with it. Returns false if `end` does not come. */
static bool read_until(struct websocket *websocket, struct buffer *reply, const char *end,
                       int64_t deadline)
{
    const size_t length = strlen(end);
    while (reply->length < length ||
           memcmp(reply->data + reply->length - length, end, length) != 0) {
        websocket_flush(websocket);
        if (move_bytes(websocket, buffer_reserve(reply, 1), 1, false) > 0)
            reply->length++;
        else if (!websocket->has_failed)
            websocket_wait(websocket, 100);
        if (websocket->has_failed || reply->length > MAX_REPLY_BYTES ||
            clock_now(&system_clock).steady > deadline || note_progress(websocket, 0, 0, 0, 0))
            return false;
    }
    return true;
}

static struct problem read_reply(struct websocket *websocket, const char *url, struct buffer *reply)
{
    const int64_t deadline = clock_now(&system_clock).steady + OPEN_TIME;
    if (!read_until(websocket, reply, "\r\n\r\n", deadline))
        return problem_of(PROBLEM_UNAVAILABLE, "%s does not answer", url);
    const char *space = strchr(buffer_text(reply), ' ');
    const long status = space ? strtol(space, NULL, 10) : 0;
    if (status == 101)
        return NO_PROBLEM;
    const bool is_problem = strstr(reply->data, "application/problem+json");
    reply->length = 0;
    if (is_problem)
        read_until(websocket, reply, "}\n", deadline);
    return transfer_refusal(url, websocket->options.path, status,
                            (struct span){reply->data, reply->length});
}

static struct problem shake_hands(struct websocket *websocket)
{
    TRY(http_client_open(&(struct http_client_options){websocket->options.server},
                         &websocket->client));
    const char *url = http_client_server(websocket->client);
    TRY(connect_to(websocket, url));
    queue_request(websocket, url);
    struct buffer reply = {0};
    const struct problem problem = read_reply(websocket, url, &reply);
    buffer_free(&reply);
    return problem;
}

struct problem websocket_open(const struct websocket_options *options, struct websocket **opened)
{
    struct websocket *websocket = memory_alloc(1, sizeof *websocket);
    websocket->options = *options;
    websocket->socket = (curl_socket_t)options->socket;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    websocket->waiter = curl_multi_init();
    const struct problem problem = options->server ? shake_hands(websocket) : NO_PROBLEM;
    if (problem.code) {
        websocket_close(websocket);
        return problem;
    }
    websocket->last_heard = clock_now(&system_clock).steady;
    websocket->is_open = websocket->may_have_more = true;
    *opened = websocket;
    return NO_PROBLEM;
}

void websocket_close(struct websocket *websocket)
{
    if (!websocket)
        return;
    if (websocket->is_open) {
        queue_frame(websocket, FRAME_CLOSE, span_of(""));
        websocket_flush(websocket);
    }
    curl_easy_cleanup(websocket->handle);
    curl_multi_cleanup(websocket->waiter);
    route_free(&websocket->route);
    http_client_close(websocket->client);
    curl_global_cleanup();
    buffer_free(&websocket->in);
    buffer_free(&websocket->message);
    buffer_free(&websocket->out);
    free(websocket);
}

void websocket_send(struct websocket *websocket, struct span message, bool is_binary)
{
    queue_frame(websocket, is_binary ? FRAME_BINARY : FRAME_TEXT, message);
}

size_t websocket_queued(const struct websocket *websocket)
{
    return websocket->out.length;
}

struct problem websocket_run(struct websocket *websocket)
{
    read_frames(websocket);
    websocket_flush(websocket);
    if (websocket->has_failed)
        return problem_of(PROBLEM_UNAVAILABLE, "the connection has ended");
    if (websocket->handle && clock_now(&system_clock).steady - websocket->last_heard > SILENCE_TIME)
        return problem_of(PROBLEM_UNAVAILABLE, "the server has gone silent");
    return NO_PROBLEM;
}
