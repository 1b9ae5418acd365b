#include "client/net/version_check.h"

#include "base/text/escape.h"
#include "formats/json/document.h"

struct answer_reader {
    struct arena *arena;
    struct version_check_answer *answer;
};

static const char *read_answer(json_t *document, void *context)
{
    const struct answer_reader *reader = context;
    struct version_check_answer *answer = reader->answer;
    const json_t *update = json_object_get(document, "update");
    *answer = (struct version_check_answer){
        .update = json_is_true(update),
        .url = arena_text(reader->arena, document_text(document, "url").data),
        .notes = arena_text(reader->arena, document_text(document, "notes").data),
        .critical = json_is_true(json_object_get(document, "critical")),
        .files_url = arena_text(reader->arena, document_text(document, "files_url").data),
        .check_in = document_count(document, "check_in"),
    };
    if (!json_is_boolean(update))
        return "does not say whether there is an update";
    if (answer->update &&
        !spelled_version_parse(document_text(document, "version"), &answer->version))
        return "names no valid version";
    return NULL;
}

struct problem version_check_send(struct http_client *client, const struct version_check *check,
                                  struct arena *arena, struct version_check_answer *answer)
{
    struct buffer path = {0};
    buffer_add_text(&path, "/api/v1/updates?version=");
    escape_url(&path, span_of(check->installed.version.text));
    buffer_format(&path, "&platform=%s&track=%s", check->installed.platform.text,
                  check->track.text);
    char install[UUID_TEXT_SIZE];
    if (check->install)
        buffer_format(&path, "&install=%s", uuid_format(check->install, install));
    const struct transfer transfer = {.path = arena_text(arena, buffer_text(&path)),
                                      .description = "the version check",
                                      .max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES};
    buffer_free(&path);
    struct span reply;
    TRY(http_client_call(client, transfer, arena, &reply));
    return document_read(reply, "the answer to the version check", read_answer,
                         &(struct answer_reader){arena, answer});
}
