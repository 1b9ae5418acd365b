#include "client/net/version_check.h"

#include "base/text/escape.h"
#include "formats/json/document.h"

struct reading {
    struct arena *arena;
    struct check_answer *answer;
};

static const char *read_answer(json_t *document, void *context)
{
    const struct reading *reading = context;
    struct check_answer *answer = reading->answer;
    const json_t *update = json_object_get(document, "update");
    *answer = (struct check_answer){
        .update = json_is_true(update),
        .url = arena_text(reading->arena, document_text(document, "url").data),
        .notes = arena_text(reading->arena, document_text(document, "notes").data),
        .critical = json_is_true(json_object_get(document, "critical")),
        .check_in = document_count(document, "check_in"),
    };
    if (!json_is_boolean(update))
        return "does not say whether there is an update";
    if (answer->update &&
        !spelled_version_parse(document_text(document, "version"), &answer->version))
        return "names no valid version";
    return NULL;
}

struct problem check_ask(struct http_client *client, const struct check *check, struct arena *arena,
                         struct check_answer *answer)
{
    struct buffer path = {0};
    buffer_add_text(&path, "/api/v1/updates?version=");
    escape_url(&path, span_of(check->have.version.text));
    buffer_format(&path, "&platform=%s&track=%s", check->have.platform.text, check->track.text);
    char install[UUID_TEXT_SIZE];
    if (check->install)
        buffer_format(&path, "&install=%s", uuid_format(check->install, install));
    const struct transfer transfer = {.path = arena_text(arena, buffer_text(&path)),
                                      .what = "the version check",
                                      .max = HTTP_CLIENT_USUAL_REPLY};
    buffer_free(&path);
    struct span reply;
    TRY(http_client_call(client, transfer, arena, &reply));
    return document_read(reply, "the answer to the version check", read_answer,
                         &(struct reading){arena, answer});
}
