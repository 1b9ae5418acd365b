/* Reads and writes the content of a starter's slot. */
#include "base/text/utf8.h"
#include "formats/json/document.h"
#include "formats/starter/program.h"

enum {
    MAX_JSON_BYTES = STARTER_SLOT_SIZE - SLOT_JSON_AT - 1,
    MAX_SERVER_BYTES = 2000,
    /* Authenticode pads a file to a multiple of 8 bytes before it appends the signature. */
    MAX_SIGNATURE_PADDING = 7,
};

static bool is_one_line(const char *text, size_t max_bytes)
{
    struct span rest = span_of(text);
    if (!span_trim(rest).length || rest.length > max_bytes)
        return false;
    while (rest.length) {
        uint32_t character;
        const size_t length = utf8_next(rest, &character);
        if (!length || utf8_is_control(character))
            return false;
        rest = (struct span){rest.data + length, rest.length - length};
    }
    return true;
}

bool starter_name_is_valid(const char *name)
{
    return is_one_line(name, STARTER_MAX_NAME_BYTES);
}

const char *starter_title(struct arena *arena, const struct starter *starter)
{
    return strcmp(starter->track.text, DEFAULT_TRACK) == 0
               ? starter->name
               : arena_format(arena, "%s (%s)", starter->name, starter->track.text);
}

static const char *starter_error(const struct starter *starter)
{
    if (!starter_name_is_valid(starter->name))
        return "has no valid name for its game";
    if (!is_one_line(starter->server, MAX_SERVER_BYTES))
        return "has no valid address for its server";
    return starter->root.length ? NULL : "has no root";
}

struct problem starter_make(struct arena *arena, const struct launcher_program *launcher,
                            const struct starter *starter, struct span *bytes)
{
    const char *error = starter_error(starter);
    if (error)
        return problem_of(PROBLEM_MALFORMED, "the starter %s", error);
    const struct span json = document_write(
        arena, json_pack("{si ss ss ss ss ss ss% sb sI ss}", "format", 1, "name", starter->name,
                         "server", starter->server, "platform", starter->platform.text, "track",
                         starter->track.text, "game", digest_text(arena, &starter->game), "root",
                         starter->root.data, starter->root.length, "signed", starter->is_signed,
                         "build_size", (json_int_t)launcher->build.size, "build",
                         digest_text(arena, &launcher->build.digest)));
    if (json.length > MAX_JSON_BYTES)
        return problem_of(PROBLEM_TOO_LARGE, "the root is too large for a starter");
    char *copy = launcher_program_copy_build(arena, launcher);
    const struct digest checksum = digest_of(json);
    memcpy(copy + launcher->slot + SLOT_CHECKSUM_AT, digest_text(arena, &checksum),
           SLOT_JSON_AT - SLOT_CHECKSUM_AT);
    memcpy(copy + launcher->slot + SLOT_JSON_AT, json.data, json.length);
    *bytes = (struct span){copy, (size_t)launcher->build.size};
    return NO_PROBLEM;
}

static bool is_zero_from(const char *slot, size_t at)
{
    while (at < STARTER_SLOT_SIZE && !slot[at])
        at++;
    return at == STARTER_SLOT_SIZE;
}

bool starter_slot_is_empty(const char *slot)
{
    return is_zero_from(slot, SLOT_CHECKSUM_AT);
}

struct starter_parser {
    struct arena *arena;
    struct starter *starter;
};

static const char *read_starter(json_t *document, void *context)
{
    struct arena *arena = ((struct starter_parser *)context)->arena;
    struct starter *starter = ((struct starter_parser *)context)->starter;
    if (document_count(document, "format") != 1)
        return "has a format that this program does not know";
    starter->name = arena_text(arena, document_text(document, "name").data);
    starter->server = arena_text(arena, document_text(document, "server").data);
    starter->root = span_of(arena_text(arena, document_text(document, "root").data));
    starter->is_signed = json_is_true(json_object_get(document, "signed"));
    starter->build.size = document_count(document, "build_size");
    if (!label_parse(document_text(document, "platform"), &starter->platform) ||
        !label_parse(document_text(document, "track"), &starter->track))
        return "has no valid platform or track";
    if (!digest_parse(document_text(document, "game"), &starter->game) ||
        !digest_parse(document_text(document, "build"), &starter->build.digest))
        return "lacks a hash";
    return starter_error(starter);
}

static const char *slot_error(const char *slot, struct span *json)
{
    if (starter_slot_is_empty(slot))
        return "holds no game";
    *json = (struct span){slot + SLOT_JSON_AT, strnlen(slot + SLOT_JSON_AT, MAX_JSON_BYTES + 1)};
    if (json->length > MAX_JSON_BYTES)
        return "is damaged: its game's data is too long";
    struct digest expected;
    const struct digest actual = digest_of(*json);
    const struct span checksum = {slot + SLOT_CHECKSUM_AT, SLOT_JSON_AT - SLOT_CHECKSUM_AT};
    return digest_parse(checksum, &expected) && digest_equal(&expected, &actual) &&
                   is_zero_from(slot, SLOT_JSON_AT + json->length)
               ? NULL
               : "is damaged: its game's data does not match its hash";
}

static const char *program_error(const struct launcher_program *program,
                                 const struct starter *starter)
{
    const int64_t extra = program->build.size - starter->build.size;
    const bool has_authenticode = (size_t)program->build.size < program->bytes.length;
    if (extra < 0 || starter->build.size < (int64_t)(program->slot + STARTER_SLOT_SIZE))
        return "is damaged: it is incomplete";
    if (!starter->is_signed && extra > (has_authenticode ? MAX_SIGNATURE_PADDING : 0))
        return "is damaged: it is too long";
    const struct content build =
        extra ? launcher_program_hash(program, (size_t)starter->build.size) : program->build;
    return content_equal(&build, &starter->build)
               ? NULL
               : "is damaged: its program does not match its hash";
}

struct problem starter_parse(struct arena *arena, struct span bytes, const char *what,
                             struct starter *starter)
{
    struct launcher_program program;
    struct span json;
    *starter = (struct starter){0};
    TRY(launcher_program_parse(bytes, what, &program));
    const char *error = slot_error(bytes.data + program.slot, &json);
    if (!error) {
        TRY(document_read(json, what, read_starter, &(struct starter_parser){arena, starter}));
        error = program_error(&program, starter);
    }
    return error ? problem_of(PROBLEM_MALFORMED, "%.400s %s", what, error) : NO_PROBLEM;
}
