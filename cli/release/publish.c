#include "cli/release/publish.h"

#include "base/os/file.h"
#include "base/text/utf8.h"
#include "cli/release/listing.h"
#include "cli/release/scan.h"
#include "cli/release/starters.h"
#include "cli/release/upload.h"
#include "client/net/trust.h"

#include <inttypes.h>
#include <stdio.h>

struct publication {
    struct publisher *publisher;
    struct manifest manifest;
    struct span manifest_bytes;
    struct tuf_target target;
    struct label track;
    int64_t percent;
    struct release_starters starters;
    struct release_upload upload;
};

struct problem release_parse_percent(const char *text, int64_t *percent)
{
    *percent = -1;
    struct span number = span_trim(span_of(text ? text : ""));
    number.length -= number.length && number.data[number.length - 1] == '%';
    if (!text || (span_to_integer(span_trim(number), percent) && *percent >= 0 && *percent <= 100))
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD,
                      "a rollout must be a whole percentage from 0 to 100, not \"%.60s\"", text);
}

/* Reads the release notes as UTF-8 with LF line ends. With no path they are empty. */
static struct problem read_notes(struct arena *arena, const char *path, const char **notes)
{
    struct span text = span_of("");
    if (path)
        TRY(file_read(arena, path, 4 * MANIFEST_MAX_NOTES, &text));
    text = span_trim(utf8_from_saved(arena, text));
    if (utf8_valid_length(text) < text.length || memchr(text.data, '\0', text.length))
        return problem_of(PROBLEM_MALFORMED, "the notes in %s are not text: save them as UTF-8",
                          path);
    char *next = arena_alloc(arena, text.length + 1, 1);
    *notes = next;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '\r')
            *next++ = text.data[i];
        else if (text.data[i + 1] != '\n') /* in bounds: trimmed text never ends in CR */
            *next++ = '\n';
    return NO_PROBLEM;
}

static struct problem read_input(struct publication *publication)
{
    struct publisher *publisher = publication->publisher;
    const struct publisher_options *options = publisher->options;
    struct manifest *manifest = &publication->manifest;
    manifest->critical = options->critical;
    TRY(spelled_version_read("--version", options->version, &manifest->id.version));
    TRY(label_read("--platform", options->platform, &manifest->id.platform));
    TRY(label_read("--track", options->track, &publication->track));
    TRY(release_parse_percent(options->percent, &publication->percent));
    TRY(read_notes(&publisher->arena, options->notes, &manifest->notes));
    TRY(release_starters_read_options(&publication->starters, publisher, &manifest->id.platform));
    if (release_folder_contains(options->folder, options->keys))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "the key folder %s is inside %s, so the keys would be published",
                          options->keys, options->folder);
    return release_folder_scan(&publisher->arena, options->folder, options->entry, manifest);
}

static struct span write_manifest(struct arena *arena, const struct manifest *manifest)
{
    struct buffer text = {0};
    manifest_write(&text, manifest);
    const struct span bytes = {arena_copy(arena, text.data, text.length), text.length};
    buffer_free(&text);
    return bytes;
}

/* A lost release is published again as it was, and its first publisher may have made no blocks. */
static void drop_blocks_if_signed_without(struct publisher *publisher, struct manifest *manifest)
{
    const struct tuf_target *earlier = tuf_find_target(&publisher->targets, &manifest->id);
    if (!earlier)
        return;
    struct manifest plain = *manifest;
    plain.blocks.count = 0;
    const struct content content = content_of_bytes(write_manifest(&publisher->arena, &plain));
    if (content_equal(&content, &earlier->manifest))
        *manifest = plain;
}

static struct problem make_manifest(struct publication *publication)
{
    struct publisher *publisher = publication->publisher;
    struct manifest *manifest = &publication->manifest;
    /* If an equal version exists, such as 1.4 for 1.4.0, use its spelling. */
    for (size_t i = 0; i < publisher->targets.targets.count; i++) {
        const struct spelled_version *existing = &publisher->targets.targets.items[i].id.version;
        if (spelled_version_compare(existing, &manifest->id.version) == 0)
            manifest->id.version = *existing;
    }
    struct span *indexes;
    TRY(release_folder_hash(&publisher->arena, publisher->options->folder, manifest, &indexes));
    publication->upload = (struct release_upload){publisher, manifest, indexes};
    drop_blocks_if_signed_without(publisher, manifest);
    TRY(release_starters_make(&publication->starters, publisher, &publication->track, manifest));
    publication->manifest_bytes = write_manifest(&publisher->arena, manifest);
    if (publication->manifest_bytes.length > MANIFEST_MAX_BYTES)
        return problem_of(PROBLEM_TOO_LARGE, "%s has too many files for one release",
                          publisher->options->folder);
    publication->target = (struct tuf_target){
        .id = manifest->id, .manifest = content_of_bytes(publication->manifest_bytes)};
    *ARENA_PUSH(&publisher->arena, publication->target.tracks) = publication->track;
    return NO_PROBLEM;
}

static struct problem upload(struct publication *publication)
{
    struct release_upload *files = &publication->upload;
    TRY(release_upload_begin(files, publication->manifest_bytes));
    for (size_t i = 0; i < files->missing.count; i++)
        release_starters_note_missing(&publication->starters, &files->missing.items[i]);
    TRY(release_starters_upload(&publication->starters, publication->publisher));
    return release_upload_files(files);
}

/* A signed release may be published again only unchanged, and only in two cases: the server has
 * lost its files, or the server accepted it but the command that sent it never got the reply. The
 * second case sets `already_accepted`. */
static struct problem check_republish(const struct publication *publication,
                                      const struct tuf_target *earlier, bool *already_accepted)
{
    struct publisher *publisher = publication->publisher;
    const bool same = content_equal(&earlier->manifest, &publication->target.manifest);
    struct span manifest_bytes;
    const struct problem fetch_problem =
        trust_fetch_manifest(publisher->client, &publisher->arena, earlier, &manifest_bytes);
    *already_accepted = !fetch_problem.code &&
                        tuf_same(&publisher->unconfirmed, &publisher->targets) &&
                        !tuf_find_target(&publisher->saved_targets, &earlier->id);
    if (same && (*already_accepted || fetch_problem.code == PROBLEM_NOT_FOUND))
        return NO_PROBLEM;
    return problem_of(
        PROBLEM_ALREADY_EXISTS,
        "version %s already exists for %s, and a release never changes: publish a later version",
        RELEASE_ID_ARGUMENTS(earlier->id));
}

struct problem release_publish(struct publisher *publisher)
{
    struct publication publication = {.publisher = publisher, .track = {DEFAULT_TRACK}};
    struct tuf_signer signer;
    TRY(read_input(&publication));
    TRY(publisher_load_for_signing(publisher, &signer));
    struct release_listing listing;
    TRY(release_listing_fetch(publisher, &listing));
    TRY(make_manifest(&publication));
    const struct tuf_target *earlier = tuf_find_target(&publisher->targets, &publication.target.id);
    bool already_accepted = false;
    if (earlier)
        TRY(check_republish(&publication, earlier, &already_accepted));
    else
        *ARENA_PUSH(&publisher->arena, publisher->targets.targets) = publication.target;
    if (!already_accepted) {
        TRY(upload(&publication));
        publisher_sign_targets(publisher, &signer);
    }
    TRY(already_accepted ? publisher_save_confirmed(publisher)
                         : publisher_send_metadata(publisher, publication.percent, false));

    char size[SIZE_TEXT_SIZE];
    char sent[SIZE_TEXT_SIZE];
    printf("Published %s for %s on %s, to %" PRId64 "%% of installs. Uploaded %zu of %" PRId64
           " files: %s of %s.\n",
           RELEASE_ID_ARGUMENTS(publication.target.id),
           (earlier ? earlier : &publication.target)->tracks.items[0].text,
           publication.percent < 0 ? 100 : publication.percent, publication.upload.file_count,
           manifest_file_count(&publication.manifest),
           size_format(publication.upload.sent_bytes, sent),
           size_format(manifest_size(&publication.manifest), size));
    release_starters_report(&publication.starters, &publication.track);
    fflush(stdout);
    release_folder_warn_of_links(publisher->options->folder, &publication.manifest);
    release_folder_warn_of_entry(publisher->options->folder, &publication.manifest);
    if (!earlier && publication.percent >= 0 && publication.percent < 100)
        release_listing_warn_if_first(&listing, &publication.target.id, &publication.track);
    if (!earlier)
        release_listing_warn_of_higher(&listing, &publication.target.id, &publication.track);
    return NO_PROBLEM;
}
