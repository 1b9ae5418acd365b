#include "handlers/api/releases.h"

#include "handlers/wire/encode.h"

static SCALAR_READER(read_label)
{
    struct span word;
    return scalar_word(node, &word) && label_parse(word, value);
}

static SCALAR_READER(read_spelled_version)
{
    struct span word;
    return scalar_word(node, &word) &&
           (spelled_version_parse(word, value) || scalar_refuse_version(decoder, word));
}

/* Both struct label and struct spelled_version start with their text. */
static SCALAR_WRITER(write_spelling)
{
    encoder_text(encoder, value);
}

static SCALAR_READER(read_digest)
{
    struct span word;
    return scalar_word(node, &word) && digest_parse(word, value);
}

static SCALAR_WRITER(write_digest)
{
    char text[DIGEST_TEXT_SIZE];
    encoder_text(encoder, digest_format(value, text));
}

#define WORD_OF(owner, reader, writer) \
    .size = sizeof(owner), .read = (reader), .write = (writer), .json_type = "string"

const struct type type_label = {WORD_OF(struct label, read_label, write_spelling),
                                .expected = LABEL_EXPECTED};
const struct type type_spelled_version = {
    WORD_OF(struct spelled_version, read_spelled_version, write_spelling),
    .expected = "a version such as 1.4.0"};
const struct type type_digest = {WORD_OF(struct digest, read_digest, write_digest),
                                 .expected = "64 hexadecimal digits in lower case"};

static void release_repository(void *held)
{
    snapshot_release(*(const struct repository **)held);
}

const struct repository *call_repository(struct call *call)
{
    const struct repository **held = arena_alloc(call->arena, 1, sizeof *held);
    *held = releases_hold(call->app->releases);
    request_defer(call->request, release_repository, held);
    return *held;
}

struct release_groups call_releases_by_version(struct call *call)
{
    const struct release_list *all = &call_repository(call)->releases;
    struct release_groups groups = {0};
    for (size_t i = 0; i < all->count; i++) {
        struct release *release = &all->items[i];
        if (!i || spelled_version_compare(&release->id.version, &release[-1].id.version) != 0)
            *ARENA_PUSH(call->arena, groups) = (struct release_list){release, 0};
        groups.items[groups.count - 1].count++;
    }
    return groups;
}

const char *call_manifest_url(struct call *call, const struct release *release)
{
    return arena_format(call->arena, "%s/updates/targets/%s", call_public_url(call),
                        release_id_target(call->arena, &release->id, ""));
}
