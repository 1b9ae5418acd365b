#include "cli/release/starters.h"

#include "base/installed.h"
#include "base/os/file.h"
#include "base/types/name.h"
#include "cli/release/starter_file.h"
#include "client/net/trust.h"
#include "formats/tuf/platform.h"

#include <stdio.h>
#include <stdlib.h>

/* Returns the launcher for players that was built or installed with this program, or NULL. */
static const char *find_default_launcher(struct arena *arena, const struct label *platform)
{
    static const char *const names[] = {"muster-launcher", "muster-launcher.exe"};
    const char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(names); i++)
        path =
            installed_find(arena, arena_format(arena, "players/%s/%s", platform->text, names[i]));
    return path;
}

/* A studio names its platforms, so this refuses only what a name clearly rules out. */
static struct problem check_platform(const struct launcher_program *launcher, const char *path,
                                     const struct label *platform)
{
    const struct platform_traits traits = platform_traits_of(platform);
    const enum platform_system system =
        launcher->kind == PROGRAM_WINDOWS ? SYSTEM_WINDOWS : SYSTEM_LINUX;
    if ((traits.system == SYSTEM_UNKNOWN || traits.system == system) &&
        (!traits.machine[0] || strcmp(traits.machine, launcher->machine) == 0))
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD, "%.400s is a launcher for %s %s, not for %s", path,
                      platform_system_name(system), launcher->machine, platform->text);
}

struct problem release_starters_read_options(struct release_starters *starters,
                                             struct publisher *publisher,
                                             const struct label *platform)
{
    const struct publisher_options *options = publisher->options;
    struct arena *arena = &publisher->arena;
    struct name name = {0};
    const char *error = options->name ? name_parse(arena, span_of(options->name), &name) : NULL;
    if (error)
        return problem_of(PROBLEM_INVALID_FIELD, "--name %s", error);
    starters->name = name.shown;
    if (options->sign && !span_trim(span_of(options->sign)).length)
        return problem_of(PROBLEM_INVALID_FIELD, "--sign needs a command");

    const char *path =
        options->launcher ? options->launcher : find_default_launcher(arena, platform);
    if (!path) {
        starters->why_none = arena_format(
            arena,
            "there is no launcher for %s. \"make players\" builds those for windows-x86_64 and "
            "linux-x86_64, and --launcher FILE names one",
            platform->text);
        return options->sign ? problem_of(PROBLEM_INVALID_FIELD, "--sign has nothing to sign: %s",
                                          starters->why_none)
                             : NO_PROBLEM;
    }
    struct span bytes;
    TRY(file_read(arena, path, STARTER_MAX_BYTES, &bytes));
    TRY(launcher_program_parse(bytes, path, &starters->launcher));
    return check_platform(&starters->launcher, path, platform);
}

struct game_reply {
    struct arena *arena;
    struct release_starters *starters;
};

static const char *read_game(json_t *reply, void *context)
{
    struct arena *arena = ((struct game_reply *)context)->arena;
    struct release_starters *starters = ((struct game_reply *)context)->starters;
    const struct span public_url = document_text(reply, "public_url");
    if (public_url.length)
        starters->server = arena_text(arena, public_url.data);
    if (!starters->name)
        starters->name = arena_text(arena, document_text(reply, "name").data);
    return NULL;
}

/* Players use server.public_url if it is set, because a publisher often uses an internal address.
 */
static struct problem ask_server(struct release_starters *starters, struct publisher *publisher)
{
    starters->server = http_client_server(publisher->client);
    const struct problem problem =
        publisher_call(publisher, NULL, "/api/v1/game", NULL, read_game,
                       &(struct game_reply){&publisher->arena, starters});
    if (problem.code != PROBLEM_NOT_FOUND)
        return problem;
    starters->launcher.bytes.length = 0;
    starters->server = NULL;
    return NO_PROBLEM;
}

static struct content add_upload(struct release_starters *starters, struct arena *arena,
                                 const char *description, struct span bytes)
{
    const struct content content = content_of_bytes(bytes);
    for (size_t i = 0; i < starters->uploads.count; i++)
        if (digest_equal(&starters->uploads.items[i].digest, &content.digest))
            return content;
    *ARENA_PUSH(arena, starters->uploads) =
        (struct starter_upload){description, bytes, content.digest};
    return content;
}

static struct problem add_starter(struct release_starters *starters, struct publisher *publisher,
                                  const struct starter *starter, struct manifest *manifest)
{
    struct arena *arena = &publisher->arena;
    const char *sign = publisher->options->sign;
    struct starter_file file;
    TRY(starter_file_make(arena, &starters->launcher, starter, sign, &file));
    /* A studio that signs wants every program on a player's machine signed, so then installs update
     * to the signed starter, which is a launcher too. */
    if (!manifest->starters.count)
        manifest->launcher =
            (struct manifest_launcher){add_upload(starters, arena, "the launcher",
                                                  sign ? file.program : starters->launcher.bytes),
                                       starters->launcher.version, starters->launcher.build.digest};
    *ARENA_PUSH(arena, manifest->starters) = (struct manifest_starter){
        add_upload(starters, arena, "the starter", file.download), starter->track, file.name};
    return NO_PROBLEM;
}

static void clear(struct release_starters *starters, struct manifest *manifest)
{
    starters->uploads.count = manifest->starters.count = 0;
    manifest->launcher = (struct manifest_launcher){0};
}

static struct problem add_starters(struct release_starters *starters, struct publisher *publisher,
                                   const struct label *track, const struct tuf_metadata *root,
                                   struct manifest *manifest)
{
    struct starter starter = {.name = starters->name,
                              .server = starters->server,
                              .platform = manifest->id.platform,
                              .track = *track,
                              .game = digest_of(publisher->roots.items[0].canonical),
                              .root = root->bytes,
                              .is_signed = publisher->options->sign != NULL};
    TRY(add_starter(starters, publisher, &starter, manifest));
    starter.track = (struct label){DEFAULT_TRACK};
    return label_equal(track, &starter.track)
               ? NO_PROBLEM
               : add_starter(starters, publisher, &starter, manifest);
}

static bool is_signed_manifest(const struct manifest *manifest, const struct tuf_target *target)
{
    struct buffer text = {0};
    manifest_write(&text, manifest);
    const struct content content = content_of_bytes((struct span){text.data, text.length});
    buffer_free(&text);
    return content_equal(&content, &target->manifest);
}

/* If the server has lost the release, its starters may hold any of the roots, or it may have had
 * none. */
static struct problem reproduce(struct release_starters *starters, struct publisher *publisher,
                                const struct label *track, const struct tuf_target *earlier,
                                struct manifest *manifest)
{
    struct span bytes;
    struct manifest stored;
    if (!trust_fetch_manifest(publisher->client, &publisher->arena, earlier, &bytes).code) {
        TRY(manifest_parse(&publisher->arena, bytes, &stored));
        manifest->launcher = stored.launcher;
        manifest->starters = stored.starters;
        return NO_PROBLEM;
    }
    for (size_t i = publisher->roots.count; i-- && !is_signed_manifest(manifest, earlier);) {
        clear(starters, manifest);
        if (starters->launcher.bytes.length)
            TRY(add_starters(starters, publisher, track, &publisher->roots.items[i], manifest));
    }
    if (!is_signed_manifest(manifest, earlier))
        clear(starters, manifest);
    return NO_PROBLEM;
}

struct problem release_starters_make(struct release_starters *starters, struct publisher *publisher,
                                     const struct label *track, struct manifest *manifest)
{
    TRY(ask_server(starters, publisher));
    const struct tuf_target *earlier = tuf_find_target(&publisher->targets, &manifest->id);
    if (earlier)
        return reproduce(starters, publisher, track, earlier, manifest);
    return starters->launcher.bytes.length
               ? add_starters(starters, publisher, track, &publisher->root, manifest)
               : NO_PROBLEM;
}

void release_starters_note_missing(struct release_starters *starters, const struct digest *digest)
{
    for (size_t i = 0; i < starters->uploads.count; i++)
        starters->uploads.items[i].is_missing |=
            digest_equal(&starters->uploads.items[i].digest, digest);
}

struct problem release_starters_upload(const struct release_starters *starters,
                                       struct publisher *publisher)
{
    struct arena *arena = &publisher->arena;
    for (size_t i = 0; i < starters->uploads.count; i++) {
        const struct starter_upload *upload = &starters->uploads.items[i];
        const struct transfer transfer = {.method = "PUT",
                                          .path = arena_format(arena, "/api/v1/releases/files/%s",
                                                               digest_text(arena, &upload->digest)),
                                          .description = upload->description,
                                          .body = upload->bytes,
                                          .max_reply = HTTP_CLIENT_SMALL_REPLY_BYTES};
        if (upload->is_missing)
            TRY(http_client_call(publisher->client, transfer, arena, NULL));
    }
    return NO_PROBLEM;
}

void release_starters_report(const struct release_starters *starters, const struct label *track)
{
    const bool is_default = strcmp(track->text, DEFAULT_TRACK) == 0;
    if (!starters->server)
        puts("No starter was made: the server's version of Muster cannot offer one.");
    else if (starters->why_none)
        printf("Players get a zip and no starter: %s.\n", starters->why_none);
    else
        printf("The link for players is %s/downloads%s%s\n", starters->server,
               is_default ? "" : "?track=", is_default ? "" : track->text);
    fflush(stdout);
    if (starters->server && !starters->why_none && strcmp(starters->name, "Muster") == 0)
        fputs("warning: the starter is called Muster. Set the server's game.name, or give --name\n",
              stderr);
}
