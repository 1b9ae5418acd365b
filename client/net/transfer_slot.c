/* Sets up libcurl for one attempt at a transfer, and turns the outcome into a problem. */
#include "client/net/transfer_slot.h"

#include "base/os/file.h"
#include "base/product.h"
#include "formats/json/document.h"

#include <inttypes.h>

enum {
    CONNECT_SECONDS = 15,
    /* A transfer fails once it has stayed below this speed for this many seconds. Calls with a
     * token get longer, because the server sends nothing while it stores a release. */
    LOW_SPEED_BYTES_PER_SECOND = 256,
    LOW_SPEED_SECONDS = 30,
    LOW_SPEED_SECONDS_WITH_TOKEN = 600,
    MAX_REDIRECTS = 5,
    MAX_ERROR_BODY_BYTES = 16 * 1024,
    MAX_RETRY_AFTER_SECONDS = 24 * 60 * 60,
};

static const char *description_of(const struct transfer *transfer)
{
    return transfer->description ? transfer->description : transfer->path;
}

static long status_of(const struct transfer_slot *slot)
{
    long status = 0;
    curl_easy_getinfo(slot->handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t receive(char *bytes, size_t item_size, size_t length, void *context)
{
    (void)item_size;
    struct transfer_slot *slot = context;
    struct transfer *transfer = &slot->transfer;
    const long status = status_of(slot);
    if (status >= 300) {
        buffer_add(&slot->error_body, bytes, length);
        return slot->error_body.length > MAX_ERROR_BODY_BYTES ? 0 : length;
    }
    /* A server may ignore Range and send the whole body, so skip the bytes that the caller has. */
    const int64_t offset = slot->body_bytes + (status == 206 ? slot->resumed_from : 0);
    const size_t skipped = (size_t)MIN(transfer->received - offset, (int64_t)length);
    struct span piece = {bytes + skipped, length - skipped};
    if (status != 206 && transfer->range_was_ignored && (transfer->is_part || slot->resumed_from))
        *transfer->range_was_ignored = true;
    slot->has_whole_part = status != 206 && transfer->is_part &&
                           (int64_t)piece.length > transfer->max_reply - transfer->received;
    if (slot->has_whole_part)
        piece.length = (size_t)(transfer->max_reply - transfer->received);
    slot->body_bytes += (int64_t)length;
    if ((int64_t)piece.length > transfer->max_reply - transfer->received)
        slot->problem = problem_of(PROBLEM_TOO_LARGE,
                                   "%.300s is longer than the %" PRId64 " bytes that it may have",
                                   description_of(transfer), transfer->max_reply);
    else if (transfer->on_data)
        slot->problem = transfer->on_data(transfer->context, piece);
    transfer->received += (int64_t)piece.length;
    if (transfer->progress)
        progress_add(transfer->progress, (int64_t)piece.length);
    return slot->problem.code || slot->has_whole_part ? 0 : length;
}

static size_t send_file(char *buffer, size_t item_size, size_t size, void *context)
{
    (void)item_size;
    struct transfer_slot *slot = context;
    const char *path = slot->transfer.upload_path;
    size_t length;
    slot->problem = file_read_at(slot->file, path, slot->sent, buffer, size, &length);
    if (!slot->problem.code && !length)
        slot->problem = problem_of(PROBLEM_UNAVAILABLE, "%s shrank while it was sent", path);
    if (slot->problem.code)
        return CURL_READFUNC_ABORT;
    slot->sent += (int64_t)length;
    if (slot->transfer.progress)
        progress_add(slot->transfer.progress, (int64_t)length);
    return length;
}

/* libcurl calls this to send the file again when a reused connection turns out to be closed. */
static int rewind_file(void *context, curl_off_t offset, int origin)
{
    (void)origin;
    ((struct transfer_slot *)context)->sent = offset;
    return CURL_SEEKFUNC_OK;
}

static void add_header(struct transfer_slot *slot, const char *header)
{
    slot->headers = curl_slist_append(slot->headers, header);
}

static struct problem prepare_body(struct transfer_slot *slot)
{
    const struct transfer *transfer = &slot->transfer;
    CURL *handle = slot->handle;
    if (transfer->upload_path) {
        int64_t size;
        TRY(file_open(transfer->upload_path, OPEN_TO_READ, &slot->file));
        file_size(slot->file, transfer->upload_path, &size);
        curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)size);
        curl_easy_setopt(handle, CURLOPT_READFUNCTION, send_file);
        curl_easy_setopt(handle, CURLOPT_READDATA, slot);
        curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, rewind_file);
        curl_easy_setopt(handle, CURLOPT_SEEKDATA, slot);
    } else {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)transfer->body.length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS,
                         transfer->body.data ? transfer->body.data : "");
    }
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, transfer->method);
    /* Turn off "Expect: 100-continue", which would cost a round trip for each file. */
    add_header(slot, "Expect:");
    add_header(slot, strcmp(transfer->method, "PUT") == 0 ? "Content-Type: application/octet-stream"
                                                          : "Content-Type: application/json");
    return NO_PROBLEM;
}

void transfer_slot_begin(struct transfer_slot *slot)
{
    arena_free(&slot->arena);
    slot->url = arena_format(&slot->arena, "%s%s", slot->options->server, slot->transfer.path);
    slot->redirects = slot->retries_used = 0;
    slot->left_host = false;
}

void transfer_slot_free(struct transfer_slot *slot)
{
    curl_easy_cleanup(slot->handle);
    route_free(&slot->route);
    arena_free(&slot->arena);
}

struct problem transfer_slot_prepare(struct transfer_slot *slot)
{
    const struct transfer *transfer = &slot->transfer;
    const char *token = slot->left_host ? NULL : slot->options->token;
    CURL *handle = slot->handle;
    curl_easy_reset(handle);
    slot->file = -1;
    slot->sent = slot->body_bytes = 0;
    slot->resumed_from = transfer->received;
    slot->problem = NO_PROBLEM;
    slot->has_whole_part = false;
    slot->error[0] = '\0';
    if (transfer->method)
        TRY(prepare_body(slot));

    struct arena arena = {0};
    route_apply(&slot->route, handle, slot->url);
    if (transfer->is_part)
        curl_easy_setopt(handle, CURLOPT_RANGE,
                         arena_format(&arena, "%" PRId64 "-%" PRId64, transfer->received,
                                      transfer->max_reply - 1));
    else if (transfer->received)
        curl_easy_setopt(handle, CURLOPT_RANGE,
                         arena_format(&arena, "%" PRId64 "-", transfer->received));
    if (token)
        add_header(slot, arena_format(&arena, "Authorization: Bearer %s", token));
    arena_free(&arena);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, slot->headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "Muster/" MUSTER_VERSION);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    if (transfer->only_ipv4)
        curl_easy_setopt(handle, CURLOPT_IPRESOLVE, (long)CURL_IPRESOLVE_V4);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, (long)LOW_SPEED_BYTES_PER_SECOND);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME,
                     (long)(token ? LOW_SPEED_SECONDS_WITH_TOKEN : LOW_SPEED_SECONDS));
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, slot->error);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, slot);
    return NO_PROBLEM;
}

static const char *read_error_body(json_t *document, void *problem)
{
    for (enum problem_code code = PROBLEM_NONE + 1; code < PROBLEM_CODES; code++)
        if (span_is(document_text(document, "code"), problem_kind(code)->name))
            *(struct problem *)problem =
                problem_of(code, "%s", document_text(document, "detail").data);
    return NULL;
}

struct problem transfer_refusal(const char *server, const char *path, long status, struct span body)
{
    /* An error from a proxy or a mirror has no Muster problem code, so the status gives the
     * default. */
    const enum problem_code code = status == 404                    ? PROBLEM_NOT_FOUND
                                   : status == 429 || status >= 500 ? PROBLEM_UNAVAILABLE
                                                                    : PROBLEM_DENIED;
    struct problem problem =
        problem_of(code, "%s answered %.300s with the status %ld", server, path, status);
    document_read(body, "", read_error_body, &problem);
    return problem;
}

static struct problem problem_from_reply(const struct transfer_slot *slot, long status)
{
    struct problem problem =
        transfer_refusal(slot->options->server, slot->transfer.path, status,
                         (struct span){slot->error_body.data, slot->error_body.length});
    if (status == 401 && slot->left_host && slot->options->token)
        problem = problem_of(PROBLEM_UNAUTHORIZED,
                             "%.200s redirects to %.300s, and the token is not sent to another "
                             "host. If you trust that one, give it as the server",
                             slot->options->server, slot->url);
    curl_off_t wait = 0;
    curl_easy_getinfo(slot->handle, CURLINFO_RETRY_AFTER, &wait);
    problem.retry_after = (int32_t)MIN(MAX(wait, 0), MAX_RETRY_AFTER_SECONDS);
    return problem;
}

/* Returns the problem that ends the transfer if it does not follow the redirect. */
static struct problem redirect(struct transfer_slot *slot, long status, enum next_attempt *next)
{
    const char *url;
    TRY(route_redirect(&slot->arena, slot->handle, slot->url, status, slot->transfer.method, &url));
    if (slot->redirects++ < MAX_REDIRECTS)
        *next = NEXT_REDIRECT;
    slot->left_host |= !route_same_host(slot->url, url);
    slot->url = url;
    return problem_of(PROBLEM_UNAVAILABLE, "%s redirects %.200s too often, at last to %.200s",
                      slot->options->server, slot->transfer.path, url);
}

/* After a 504 the server may yet do the work, so a POST, which might do it twice, is not sent
 * again. */
static bool is_worth_retrying(const struct transfer *transfer, long status)
{
    const bool is_post = transfer->method && strcmp(transfer->method, "POST") == 0;
    return status == 429 || status == 502 || status == 503 || (status == 504 && !is_post);
}

static const char *failure_of(const struct transfer_slot *slot, CURLcode result)
{
    const char *known = route_failure(&slot->route);
    return known ? known : slot->error[0] ? slot->error : curl_easy_strerror(result);
}

struct problem transfer_slot_finish(struct transfer_slot *slot, CURLcode result,
                                    enum next_attempt *next)
{
    const long status = status_of(slot);
    const struct transfer *transfer = &slot->transfer;
    struct problem problem = slot->problem;
    *next = NEXT_NONE;
    if ((status >= 301 && status <= 303) || status == 307 || status == 308) {
        problem = redirect(slot, status, next);
    } else if (status >= 300) {
        problem = problem_from_reply(slot, status);
        *next = is_worth_retrying(transfer, status) ? NEXT_BACK_OFF : NEXT_NONE;
    } else if (result != CURLE_OK && !problem.code && !slot->has_whole_part) {
        problem = problem_of(
            PROBLEM_UNAVAILABLE, "cannot %s %.300s %s %s: %s%s", transfer->method ? "send" : "get",
            description_of(transfer), transfer->method ? "to" : "from", slot->options->server,
            result == CURLE_PEER_FAILED_VERIFICATION ? "its certificate was refused: " : "",
            failure_of(slot, result));
        if (transfer->method ? slot->sent > 0 : transfer->received > slot->resumed_from)
            *next = NEXT_RESUME;
    }
    file_close(slot->file);
    curl_slist_free_all(slot->headers);
    slot->headers = NULL;
    buffer_free(&slot->error_body);
    return problem;
}
