#include "server/releases/describe.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_CLAUSES = 10,
};

struct clauses {
    struct arena *arena;
    const char *text;
    size_t count;
};

static void add_clause(struct clauses *clauses, const char *clause)
{
    if (++clauses->count <= MAX_CLAUSES)
        clauses->text = arena_format(clauses->arena, "%s%s%s", clauses->text,
                                     clauses->text[0] ? ". " : "", clause);
}

static void describe_release(struct clauses *clauses, const struct release *before,
                             const struct release *after)
{
    for (size_t i = 0; i < after->offers.count; i++) {
        const struct offer *offer = &after->offers.items[i];
        if (!before || !release_offer(before, &offer->track))
            add_clause(clauses,
                       arena_format(clauses->arena, "%s %s for %s%s, to %" PRId64 "%% of %s",
                                    before ? "Promoted" : "Published",
                                    RELEASE_ID_ARGUMENTS(after->id),
                                    after->critical ? " as critical" : "", offer->percent,
                                    offer->track.text));
    }
    if (after->recalled && before &&
        (!before->recalled || strcmp(before->fallback.text, after->fallback.text) != 0))
        add_clause(clauses,
                   arena_format(clauses->arena, "Recalled %s for %s%s%s",
                                RELEASE_ID_ARGUMENTS(after->id),
                                after->fallback.text[0] ? ", back to " : "", after->fallback.text));
}

static int64_t version_of(const struct repository *repository, enum tuf_role role)
{
    const struct signed_file *file = repository_signed_file(repository, role, 0);
    return file ? file->version : 0;
}

const char *repository_describe_change(struct arena *arena, const struct repository *before,
                                       const struct repository *after)
{
    struct clauses clauses = {arena, "", 0};
    if (version_of(after, TUF_ROOT) != version_of(before, TUF_ROOT))
        add_clause(&clauses, version_of(before, TUF_ROOT) ? "Renewed or replaced the signing keys"
                                                          : "Set up the signing keys");
    for (size_t i = 0; i < after->releases.count; i++) {
        const struct release *release = &after->releases.items[i];
        describe_release(&clauses, repository_find(before, &release->id), release);
    }
    for (size_t i = 0; i < before->releases.count; i++) {
        const struct release *release = &before->releases.items[i];
        if (!repository_find(after, &release->id))
            add_clause(&clauses,
                       arena_format(arena, "Removed %s for %s", RELEASE_ID_ARGUMENTS(release->id)));
    }
    if (clauses.count > MAX_CLAUSES)
        return arena_format(arena, "%s, and %zu more", clauses.text, clauses.count - MAX_CLAUSES);
    if (clauses.count)
        return clauses.text;
    return version_of(after, TUF_TARGETS) != version_of(before, TUF_TARGETS)
               ? "Signed the list of releases again"
               : "Sent a list of releases that the server already had";
}

const char *selection_describe(struct arena *arena, const struct release_selection *selection)
{
    const char *platform = selection->id.platform.text;
    return arena_format(arena, "%s for %s%s%s", selection->id.version.text,
                        platform[0] ? platform : "every platform",
                        selection->track.text[0] ? " on " : "", selection->track.text);
}
