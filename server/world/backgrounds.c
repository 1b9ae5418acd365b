#include "server/world/backgrounds.h"

#include "formats/picture/picture.h"
#include "server/world/state.h"

#include <inttypes.h>

struct background_job {
    struct arena *arena;
    struct background_edit *edit;
};

static bool lies_within(const struct rectangle *inner, const struct rectangle *outer)
{
    return inner->x >= outer->x && inner->x + inner->width <= outer->x + outer->width &&
           inner->y >= outer->y && inner->y + inner->height <= outer->y + outer->height &&
           (outer->z == EVERY_LEVEL || outer->z == inner->z);
}

static struct problem write_background(void *context, struct transaction *transaction)
{
    const struct background_job *job = context;
    const struct rectangle *bounds = job->edit->bounds;
    const enum edit_verb verb = job->edit->verb;
    struct background *row = &job->edit->background;
    const struct backgrounds all = db_backgrounds_list(transaction->db, job->arena);
    const struct background *stored = NULL;
    size_t in_bounds = 0;
    for (size_t i = 0; i < all.count; i++) {
        stored = strcmp(all.items[i].name, row->name) == 0 ? &all.items[i] : stored;
        in_bounds += bounds && lies_within(&all.items[i].rectangle, bounds);
    }
    if (!stored && verb != EDIT_PUT)
        return problem_of(PROBLEM_NOT_FOUND, "there is no background \"%s\"", row->name);
    if (bounds && ((stored && !lies_within(&stored->rectangle, bounds)) ||
                   (verb != EDIT_DELETE && !lies_within(&row->rectangle, bounds))))
        return problem_of(
            PROBLEM_FORBIDDEN,
            "the background \"%s\" reaches outside this token's rectangle, which is %s", row->name,
            rectangle_describe(job->arena, bounds));
    if (!stored && (all.count >= MAX_BACKGROUNDS || in_bounds >= MAX_BACKGROUNDS_IN_BOUNDS))
        return problem_of(
            PROBLEM_RULE_FAILED,
            "there may be %d backgrounds, and %d in a token's rectangle: delete one first",
            MAX_BACKGROUNDS, MAX_BACKGROUNDS_IN_BOUNDS);
    if (verb == EDIT_PUT) {
        db_backgrounds_put(transaction->db, row, job->edit->picture);
    } else if (verb == EDIT_PATCH) {
        row->digest = stored->digest;
        db_backgrounds_move(transaction->db, row);
    } else {
        db_backgrounds_delete(transaction->db, row->name);
    }
    return NO_PROBLEM;
}

struct problem backgrounds_edit(struct world *world, struct arena *arena,
                                struct background_edit *edit)
{
    if (edit->verb == EDIT_PUT) {
        const struct picture_facts facts = picture_identify(edit->picture);
        if (!facts.media_type)
            return problem_of(PROBLEM_UNSUPPORTED_TYPE,
                              "the picture must be a PNG, a JPEG or a WebP");
        if (MAX(facts.width, facts.height) > MAX_BACKGROUND_PIXELS)
            return problem_of(PROBLEM_TOO_LARGE,
                              "the picture has %" PRIu32 " by %" PRIu32
                              " pixels, and may have %d along a side",
                              facts.width, facts.height, MAX_BACKGROUND_PIXELS);
        const struct digest digest = digest_of(edit->picture);
        edit->background.digest = digest_text(arena, &digest);
    }
    return store_run(world->services->store, write_background,
                     &(struct background_job){arena, edit});
}

struct backgrounds backgrounds_list(struct db *reader, struct arena *arena)
{
    return db_backgrounds_list(reader, arena);
}

bool backgrounds_read(struct db *reader, const char *name, struct buffer *picture)
{
    return db_backgrounds_read(reader, name, picture);
}
