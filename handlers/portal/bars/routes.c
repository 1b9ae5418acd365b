/* The bars' routes. A bar is cached under a hash of its content, so the cache needs no
 * invalidation: an edit that changes the bar changes its key. */
#include "handlers/api/protocol.h"
#include "handlers/core/traffic.h"
#include "handlers/portal/bars/bars.h"
#include "handlers/portal/cache.h"
#include "handlers/portal/page.h"
#include "handlers/render/bars/layout.h"
#include "handlers/render/bars/markup.h"
#include "handlers/site.h"

#define MEDIA_PNG "image/png"

struct bar_query {
    struct name name;
    struct name capital_name; /* N= */
    struct name id;
    struct bar_style style;
};

#define NAME_FIELD \
    FIELD(struct bar_query, name, &type_lookup_name, REQUIRED | IN_PATH, \
          "The character's name, or a former one that nobody has taken.")

static const struct field name_fields[] = {NAME_FIELD, BAR_STYLE_FIELDS(struct bar_query, "small"),
                                           FIELDS_END};
static const struct field large_fields[] = {NAME_FIELD, BAR_STYLE_FIELDS(struct bar_query, "large"),
                                            FIELDS_END};
static const struct field id_fields[] = {
    FIELD(struct bar_query, id, &type_lookup_name, REQUIRED | IN_PATH, "The character's id."),
    BAR_STYLE_FIELDS(struct bar_query, "small"),
    FIELDS_END,
};
static const struct field handler_fields[] = {
    FIELD_AS("n", struct bar_query, name, &type_lookup_name, OPTIONAL),
    FIELD_AS("N", struct bar_query, capital_name, &type_lookup_name, OPTIONAL),
    BAR_STYLE_FIELDS(struct bar_query, "small"),
    FIELDS_END,
};

struct bar_request {
    struct task task;
    struct call *call;
    struct completion *completion;
    const struct theme *theme;
    enum bar_size size;
    struct card card;
    struct cache_key key;
};

static bool is_png(const struct call *call)
{
    return strcmp(call->operation->media_type, MEDIA_PNG) == 0;
}

static const struct object *find_character(struct call *call, const struct bar_query *query)
{
    struct armorial *armorial = call->app->armorial;
    const struct name *name = query->name.key ? &query->name : &query->capital_name;
    if (name->key)
        return armorial_find(armorial, call->arena, KIND_CHARACTER, name);
    const struct object *object =
        query->id.key ? armorial_get(armorial, call->arena, AUDIENCE_PUBLIC, query->id.shown)
                      : NULL;
    return object && object->kind == KIND_CHARACTER ? object : NULL;
}

static struct cache_key key_of(const struct bar_request *bar)
{
    struct buffer all = {0};
    pack_text(&all, bar->call->operation->media_type);
    pack_text(&all, bar->theme->name);
    pack_number(&all, bar->size);
    /* A studio's template may use this, and on a wildcard listener it comes from the request. */
    if (!is_png(bar->call) && call_public_url(bar->call) != bar->call->app->public_url)
        pack_text(&all, call_public_url(bar->call));
    card_pack(&all, &bar->card);
    const uint64_t hash = secret_hash(&bar->call->app->services.secret, all.data, all.length);
    buffer_free(&all);
    return (struct cache_key){.hash = hash};
}

/* Reads the size and the theme without refusing anything, because a forum can only show a picture.
 * It does not need the decoded input, so it also serves a request that was refused earlier. */
static struct bar_style read_style(struct call *call)
{
    const struct node *query = request_query(call->request);
    const struct node *size = node_find(query, "size");
    const struct node *theme = node_find(query, "theme");
    struct bar_style style = {call->operation->input->fields == large_fields ? BAR_LARGE
                                                                             : BAR_SMALL,
                              theme ? theme->text.data : NULL};
    for (enum bar_size each = 0; size && each < BAR_SIZES; each++)
        if (span_is(span_trim(size->text), type_bar_size.choices[each]))
            style.size = each;
    return style;
}

static struct problem decode_request(struct call *call)
{
    /* The names come first and are never refused, so an error can only be about the style. */
    (void)call_decode(call, NULL);
    const struct bar_query *query = call->input;
    const struct bar_style style = read_style(call);
    struct bar_request *bar = call->output = arena_alloc(call->arena, 1, sizeof *bar);
    bar->call = call;
    bar->size = (enum bar_size)style.size;
    bar->theme = bars_theme(call->site->bars, style.theme);

    const struct object *character = find_character(call, query);
    const char *household_id;
    const char *household =
        character ? armorial_household(call->app->armorial, call->arena, character, &household_id)
                  : NULL;
    bar->card = card_of(call->arena, bar->theme, bar->size, character, household);
    bar->card.game = app_settings(call->app)->game.name.shown;
    bar->key = key_of(bar);
    if (!character)
        call->request->reply.status = 404;
    return NO_PROBLEM;
}

static void add_headers(struct call *call)
{
    /* A browser or proxy must revalidate on every view, and usually gets a 304. */
    request_reply_header(call->request, "Cache-Control", "no-cache");
    request_reply_header(call->request, "Cross-Origin-Resource-Policy", "cross-origin");
    if (!is_png(call))
        page_add_headers(call->request, MEDIA_SVG); /* a picture's policy lets any site frame it */
}

static bool from_cache(struct call *call)
{
    const struct bar_request *bar = call->output;
    const bool found = cache_serve(call->site->bars->cache, bar->key, call->request);
    if (found)
        add_headers(call);
    return found;
}

/* Writes a scene as SVG or HTML. `id` is the character's, or NULL. */
static struct problem write_markup(struct call *call, const struct scene *scene, const char *title,
                                   const char *summary, const char *id)
{
    const struct view view = page_start(call, "armorial", title);
    markup_add_scene(view, scene);
    view_text(view, "summary", summary);
    view_slug(view, "id", id ? id : "");
    const bool is_svg = strcmp(call->operation->media_type, MEDIA_SVG) == 0;
    return page_render(call, is_svg ? "bars/bar.svg" : "bars/bar", view);
}

static struct problem draw(const struct bar_request *bar, struct painter *painter)
{
    struct call *call = bar->call;
    const struct card *card = &bar->card;
    const struct scene scene = layout_bar(call->arena, painter, bar->theme, bar->size, card);
    if (!is_png(call))
        return write_markup(call, &scene, card->name, card_summary(call->arena, card), card->id);
    return painter_paint_png(painter, &scene, &call->request->reply.body)
               ? NO_PROBLEM
               : problem_of(PROBLEM_INTERNAL, "the bar cannot be drawn");
}

static void paint(struct task *task, struct db *reader UNUSED)
{
    const struct bar_request *bar = CONTAINER_OF(task, struct bar_request, task);
    struct call *call = bar->call;
    struct cache *cache = call->site->bars->cache;
    struct problem problem = NO_PROBLEM;
    /* An earlier request in the queue may have drawn the same bar. */
    if (!cache_serve(cache, bar->key, call->request)) {
        struct painter *painter = painter_open(is_png(call));
        problem = draw(bar, painter);
        painter_close(painter);
        if (!problem.code)
            cache_store(cache, bar->key, call->operation->media_type, call->request);
    }
    completion_finish(bar->completion, problem);
}

static struct problem queue_drawing(struct call *call, const void *input UNUSED, void *output)
{
    TRY(traffic_admit_to_worker(call));
    struct bar_request *bar = output;
    bar->task = (struct task){.run = paint, .owner = address_network(&call->caller->address)};
    bar->completion = call_await(call);
    const struct problem refusal = workers_submit(call->site->bars->painters, &bar->task);
    if (refusal.code)
        completion_finish(bar->completion, refusal);
    return NO_PROBLEM;
}

/* The status says why. The body is a picture of the right size, which keeps the page's layout. */
static void refuse(struct call *call, const struct problem *problem)
{
    if (!call->operation) {
        api_protocol.refuse(call, problem);
        return;
    }
    const struct bars *bars = call->site->bars;
    const enum bar_size size = (enum bar_size)read_style(call).size;
    add_headers(call);
    request_reply_header(call->request, "Content-Type", call->operation->media_type);
    if (is_png(call)) {
        buffer_add(&call->request->reply.body, bars->refusal_pngs[size].data,
                   bars->refusal_pngs[size].length);
        return;
    }
    const struct scene scene = layout_refusal(call->arena, bars->default_theme, size);
    write_markup(call, &scene, problem_kind(problem->code)->title,
                 arena_text(call->arena, problem->detail), NULL);
}

static const struct protocol bar_protocol = {
    .decode = decode_request, .from_cache = from_cache, .encode = add_headers, .refuse = refuse};
static const struct protocol perenthia_protocol = {.any_case = true,
                                                   .decode = decode_request,
                                                   .from_cache = from_cache,
                                                   .encode = add_headers,
                                                   .refuse = refuse};

#define BAR(route, operation_name, media, fields) \
    .method = "GET", .path = (route), .name = (operation_name), .media_type = (media), \
    .input = TYPE(OBJECT_OF(struct bar_query, "query", fields)), .run = queue_drawing
#define BARS_AS(ending, media, what) \
    {BAR("/armorial/bars/{name}." ending, "bar_" ending, media, name_fields), \
     .protocol = &bar_protocol, .summary = "A player bar as " what, \
     .example = "/armorial/bars/Aldarian." ending}, \
    { \
        BAR("/armorial/bars/id/{id}." ending, "bar_by_id_" ending, media, id_fields), \
            .protocol = &bar_protocol, \
            .summary = "A player bar as " what ", whatever its name becomes", \
            .example = "/armorial/bars/id/3756." ending "?size=large" \
    }

const struct operation bar_operations[] = {
    BARS_AS("png", MEDIA_PNG, "PNG"),
    BARS_AS("svg", MEDIA_SVG, "SVG"),
    BARS_AS("html", MEDIA_HTML, "a page to frame"),
    {BAR("/Armorial/Armorial.ashx", "perenthia_bar", MEDIA_HTML, handler_fields),
     .protocol = &perenthia_protocol},
    {BAR("/Armorial/Character/{name}", "perenthia_small_bar", MEDIA_PNG, name_fields),
     .protocol = &perenthia_protocol},
    {BAR("/Armorial/Character/{name}/xl", "perenthia_large_bar", MEDIA_PNG, large_fields),
     .protocol = &perenthia_protocol},
    OPERATIONS_END,
};
