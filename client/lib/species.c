/* libmuster's public functions for the catalogue of species. */
#include "base/text/escape.h"
#include "client/lib/calls.h"
#include "client/lib/sized.h"
#include "client/lib/worker.h"
#include "formats/json/document.h"

#include <sodium.h>

static const struct muster_species *read_species(struct server_call *call, const json_t *object)
{
    const struct muster_species species = {
        .name = call_copy_any_text(call, object, "name"),
        .kind = call_copy_any_text(call, object, "kind"),
        .author = call_copy_any_text(call, object, "author"),
        .version = call_copy_any_text(call, object, "version"),
        .code_length = (size_t)MAX(document_count(object, "code_size"), 0),
        .population = document_count(object, "population"),
        .peers = document_count(object, "peers"),
        .extinct = json_is_true(json_object_get(object, "extinct")),
    };
    return ARENA_CLONE(&call->arena, &species);
}

static const char *read_catalogue(json_t *reply, void *context)
{
    struct server_call *call = context;
    const json_t *list = json_object_get(reply, "species");
    const struct muster_species **items =
        arena_alloc(&call->arena, json_array_size(list), sizeof *items);
    for (size_t i = 0; i < json_array_size(list); i++)
        items[i] = read_species(call, json_array_get(list, i));
    const struct muster_catalogue catalogue = {items, json_array_size(list),
                                               call_copy_text(call, reply, "next")};
    call->result = ARENA_CLONE(&call->arena, &catalogue);
    return json_is_array(list) ? NULL : "has no species";
}

typedef void catalogue_done(void *context, const struct muster_error *error,
                            const struct muster_catalogue *catalogue);

static void deliver_catalogue(const struct server_call *call, const struct muster_error *error)
{
    ((catalogue_done *)call->done)(call->context, error, call->result);
}

enum muster_status muster_list_species(struct muster *muster,
                                       const struct muster_species_query *given,
                                       catalogue_done *done, void *context)
{
    struct muster_species_query query;
    if (!SIZED_COPY(&query, given) && given)
        return MUSTER_INVALID;
    struct server_call *call =
        call_new(NULL, "/api/v1/species", deliver_catalogue, (void (*)(void))done, context);
    call->read = read_catalogue;
    call_add_query(call, "version", muster->check.installed.version.text);
    call_add_query(call, "kind", query.kind);
    call_add_query(call, "author", query.author);
    call_add_query(call, "extinct", query.only_extinct ? "true" : NULL);
    call_add_paging(call, query.limit, query.cursor);
    return call_queue(muster, call);
}

enum muster_status muster_introduce_species(struct muster *muster,
                                            const struct muster_new_species *given,
                                            muster_done done, void *context)
{
    struct muster_new_species species;
    if (!SIZED_COPY(&species, given) || !species.name || !species.kind || !species.author ||
        !species.code)
        return MUSTER_INVALID;
    if (species.code_length > MUSTER_MAX_BYTES)
        return MUSTER_TOO_LARGE;
    struct server_call *call =
        call_new("POST", "/api/v1/species", call_deliver_nothing, (void (*)(void))done, context);
    const size_t size =
        sodium_base64_encoded_len(species.code_length, sodium_base64_VARIANT_ORIGINAL);
    call_add_text(call, "name", species.name);
    call_add_text(call, "kind", species.kind);
    call_add_text(call, "author", species.author);
    call_add_text(call, "email", species.email);
    call_add_text(call, "version", muster->check.installed.version.text);
    call_add_text(call, "code",
                  sodium_bin2base64(arena_alloc(&call->arena, size, 1), size, species.code,
                                    species.code_length, sodium_base64_VARIANT_ORIGINAL));
    return call_queue(muster, call);
}

static void deliver_code(const struct server_call *call, const struct muster_error *error)
{
    ((muster_code_done)call->done)(call->context, error, error ? NULL : call->bytes.data,
                                   error ? 0 : call->bytes.length);
}

static struct server_call *new_code_call(const char *method, const char *name, const char *action,
                                         muster_code_done done, void *context)
{
    struct server_call *call =
        call_new(method, "/api/v1/species/", deliver_code, (void (*)(void))done, context);
    /* libcurl would resolve the names "." and ".." as parts of a path. The server trims a name. */
    buffer_add_text(&call->path, strspn(name, ".") == strlen(name) ? "%20" : "");
    escape_url(&call->path, span_of(name));
    buffer_add_text(&call->path, action);
    return call;
}

enum muster_status muster_get_code(struct muster *muster, const char *name, muster_code_done done,
                                   void *context)
{
    return name ? call_queue(muster, new_code_call(NULL, name, "/code", done, context))
                : MUSTER_INVALID;
}

static const char *read_code(json_t *reply, void *context)
{
    struct server_call *call = context;
    const struct span text = document_text(reply, "code");
    uint8_t *code = arena_alloc(&call->arena, text.length + 1, 1);
    call->bytes.data = (const char *)code;
    return json_is_string(json_object_get(reply, "code")) &&
                   sodium_base642bin(code, text.length, text.data, text.length, NULL,
                                     &call->bytes.length, NULL, sodium_base64_VARIANT_ORIGINAL) == 0
               ? NULL
               : "has no code";
}

enum muster_status muster_reintroduce_species(struct muster *muster, const char *name,
                                              muster_code_done done, void *context)
{
    if (!name)
        return MUSTER_INVALID;
    struct server_call *call = new_code_call("POST", name, "/reintroduce", done, context);
    call->read = read_code;
    return call_queue(muster, call);
}
