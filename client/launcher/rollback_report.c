#include "client/launcher/rollback_report.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "client/net/http_client.h"
#include "formats/json/document.h"

#define SEND_TIMEOUT (5 * SECOND)

enum {
    MAX_REPORT_BYTES = 4096,
};

struct problem rollback_report_save(struct install *install, const char *reason,
                                    const struct spelled_version *from,
                                    const struct spelled_version *to)
{
    struct buffer body = {0};
    document_add_text(&body, "{\"version\":", from->text);
    document_add_text(&body, ",\"platform\":", install->platform.text);
    document_add_text(&body, ",\"runtime\":", "muster-launcher");
    document_add_text(&body, ",\"log\":",
                      arena_format(&install->arena, "%s\nVersion %s was rolled back to %s", reason,
                                   from->text, to->text));
    const char *text = arena_format(&install->arena, "%s}", buffer_text(&body));
    buffer_free(&body);
    TRY(file_make_folder(install_path(install, ".launcher/rollbacks"), 0777));
    return file_replace(install_path(install, ".launcher/rollbacks/%s", from->text), span_of(text),
                        0644);
}

/* A report that the server refuses would be refused again, so it is dropped too. */
static void send_report(struct install *install, struct http_client *client, const char *path)
{
    struct transfer transfer = {
        .method = "POST", .path = "/api/v1/crashes", .max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES};
    struct problem problem = file_read(&install->arena, path, MAX_REPORT_BYTES, &transfer.body);
    if (!problem.code)
        problem = http_client_call(client, transfer, &install->arena, NULL);
    if (problem.code != PROBLEM_UNAVAILABLE && problem.code != PROBLEM_RATE_LIMITED)
        file_remove(path);
}

void rollback_report_send_all(struct install *install)
{
    struct file_names names;
    struct http_client *client;
    int lock;
    file_list(&install->arena, install_path(install, ".launcher/rollbacks"), &names);
    if (!names.count || install_read_settings(install).code ||
        install_lock(install, INSTALL_LOCK_UPDATE, FILE_LOCK_EXCLUSIVE | FILE_LOCK_NO_WAIT, &lock)
            .code)
        return;
    if (!http_client_open(&(struct http_client_options){install->server}, &client).code) {
        http_client_set_deadline(client, clock_now(&system_clock).steady + SEND_TIMEOUT);
        for (size_t i = 0; i < names.count; i++)
            send_report(install, client,
                        install_path(install, ".launcher/rollbacks/%s", names.items[i]));
        http_client_close(client);
    }
    file_close(lock);
}
