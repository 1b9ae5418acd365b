/* Deleting a species from the catalogue. */
#include "handlers/console/form.h"
#include "server/species/catalog.h"

#include <inttypes.h>

static const struct form_input inputs[] = {{"name", "Species", INPUT_HIDDEN}, {0}};
static const struct field fields[] = {
    FIELD(struct species_filter, name, &type_name, REQUIRED),
    FIELDS_END,
};

static struct problem review(struct form *form, const void *input)
{
    const struct call *call = form->call;
    struct species_filter filter = *(const struct species_filter *)input;
    filter.with_blacklisted = true;
    struct species species;
    TRY(species_catalog_find(call->app->catalog, call->reader, &filter, form->arena, &species));
    const struct species_row *row = &species.row;
    /* Someone may delete it, and another player introduce a species of that name. */
    form->state = arena_format(form->arena, "%" PRId64 " %" PRId64, row->id, row->added_at);
    form->effect = arena_format(form->arena, "Deletes “%s” by %s, and its code, for good.",
                                row->name.shown, row->author.shown);
    form->confirm = "Delete the species";
    console_add_time_fact(form->facts, "Introduced", row->added_at);
    console_add_fact(form->facts, "Its code", console_bytes(form->arena, row->code_size));
    console_add_fact(form->facts, "Alive now",
                     arena_format(form->arena, "%s on %s",
                                  console_plural(form->arena, species.now.population, "creature"),
                                  console_plural(form->arena, species.now.peers, "peer")));
    return NO_PROBLEM;
}

static struct problem act(struct form *form, const void *input UNUSED)
{
    return FORM_RUN(form, "delete_species", NULL, "name", form_value(form, "name"));
}

const struct form_kind delete_species_form = {
    "delete-species",
    "blacklist",
    "Delete a species",
    "Its name becomes free. Its creatures stay in the totals, unless you blacklist it.",
    inputs,
    TYPE(OBJECT_OF(struct species_filter, "species", fields)),
    .review = review,
    act,
};
