/* `muster link --receive`. Anyone in the channel can send, so a file stays inside the folder, is
 * not hidden or executable, replaces nothing and does not fill the disk. */
#include "base/crypto/digest.h"
#include "base/os/file.h"
#include "cli/link/link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEPT_FREE_BYTES (INT64_C(64) << 20)

enum {
    MAX_COPIES = 1000,
    MAX_NUMBERED_NAME_BYTES = 240,
};

struct receiver {
    struct link_check check;
    const char *folder;
    const char *listing; /* until it has been set */
    bool has_lease;
};

static void on_lease(void *user, const struct muster_lease *lease)
{
    struct receiver *receiver = user;
    if (!receiver->has_lease)
        printf("receiving as %s, at %s\n", lease->handle, lease->address);
    receiver->has_lease = true;
}

static enum muster_answer on_offer(void *user, const struct muster_arrival *arrival)
{
    (void)user;
    /* A game's creature has code. */
    return arrival->code_length || strchr(arrival->name, '/') ? MUSTER_REFUSE : MUSTER_HAVE_CODE;
}

static bool holds(const char *path, struct span bytes)
{
    const struct file_status status = file_status(path);
    const struct content wanted = content_of_bytes(bytes);
    struct content found;
    return status.kind == PATH_FILE && status.size == wanted.size &&
           !content_of_file(path, &found).code && content_equal(&found, &wanted);
}

/* Renames the written file to NAME, or to NAME.1 and so on if another file has that name. */
static struct problem give_name(struct arena *arena, const char *folder, const char *written,
                                const char *name, struct span bytes, const char **path)
{
    const char *visible = name[0] == '.' ? arena_format(arena, "_%s", name + 1) : name;
    for (int copy = 0; copy < MAX_COPIES; copy++) {
        *path =
            copy ? arena_format(arena, "%s/%.*s.%d", folder, MAX_NUMBERED_NAME_BYTES, visible, copy)
                 : arena_format(arena, "%s/%s", folder, visible);
        if (renameat2(AT_FDCWD, written, AT_FDCWD, *path, RENAME_NOREPLACE) == 0)
            return file_sync(folder);
        if (errno != EEXIST)
            return file_problem("write", *path);
        if (holds(*path, bytes))
            return NO_PROBLEM;
    }
    return problem_of(PROBLEM_ALREADY_EXISTS, "%d files have that name", MAX_COPIES);
}

static struct problem store(struct arena *arena, const char *folder, const char *name,
                            struct span bytes, const char **path)
{
    if (file_free_space(folder) < KEPT_FREE_BYTES + (int64_t)bytes.length)
        return problem_of(PROBLEM_UNAVAILABLE, "the disk is nearly full");
    const char *written = arena_format(arena, "%s/.receiving-%d", folder, (int)getpid());
    struct problem problem = file_replace(written, bytes, 0644);
    if (!problem.code)
        problem = give_name(arena, folder, written, name, bytes, path);
    file_remove(written);
    return problem;
}

static bool on_arrival(void *user, const struct muster_arrival *arrival)
{
    const struct receiver *receiver = user;
    struct arena arena = {0};
    const char *path = NULL;
    const struct problem problem =
        store(&arena, receiver->folder, arrival->name,
              span_of_bytes(arrival->state, arrival->state_length), &path);
    if (problem.code)
        fprintf(stderr, "muster: refused %s: %s\n", arrival->name, problem.detail);
    else
        printf("stored %s, %zu bytes from %s\n", path, arrival->state_length, arrival->from);
    arena_free(&arena);
    return !problem.code;
}

static void step(struct link_check *check, int64_t steady)
{
    (void)steady;
    struct receiver *receiver = CONTAINER_OF(check, struct receiver, check);
    const struct muster_listing listing = {sizeof listing, receiver->listing};
    const enum muster_status status =
        listing.name ? muster_set_listing(check->muster, &listing) : MUSTER_OK;
    if (status)
        check->failure =
            problem_of(PROBLEM_INVALID_FIELD, "--list: %s", muster_status_text(status));
    receiver->listing = NULL;
}

struct problem link_receive(struct muster_options options, bool relay_only, const char *folder,
                            const char *listing)
{
    TRY(file_make_folder(folder, 0755));
    if (access(folder, W_OK) != 0)
        return file_problem("write to", folder);
    struct receiver receiver = {.folder = folder, .listing = listing};
    const struct muster_link_options link_options = {
        sizeof link_options, relay_only, .on_offer = on_offer, .on_arrival = on_arrival};
    options.on_lease = on_lease;
    return link_check_run(&receiver.check, options, &link_options, step);
}
