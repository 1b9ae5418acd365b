/* The console's listings. */
#include "base/text/escape.h"
#include "handlers/console/console.h"
#include "handlers/routes.h"
#include "handlers/wire/summary.h"

struct section_query {
    const char *section;
    const char *done;
};

static const struct field section_fields[] = {
    FIELD(struct section_query, section, &type_text, IN_PATH, NULL, "health"),
    FIELD(struct section_query, done, &type_text, OPTIONAL),
    FIELDS_END,
};
static const struct type section_type = {OBJECT_OF(struct section_query, "query", section_fields)};

static const char *fill_link(struct arena *arena, const char *pattern, const struct node *row)
{
    struct buffer link = {0};
    for (struct span rest = span_of(pattern), piece; span_split(&rest, '{', &piece);) {
        buffer_add(&link, piece.data, piece.length);
        if (span_split(&rest, '}', &piece)) {
            const struct node *value = node_find(row, arena_copy(arena, piece.data, piece.length));
            escape_url(&link, span_of(summary_of(arena, value, SIZE_MAX)));
        }
    }
    const char *text = arena_text(arena, buffer_text(&link));
    buffer_free(&link);
    return text;
}

static void show_links(struct view view, const char *name, const struct console_link *links,
                       size_t max, const struct node *row)
{
    const struct view list = view_list(view, name);
    for (size_t i = 0; i < max && links[i].label; i++) {
        const struct view item = view_item(list);
        view_text(item, "label", links[i].label);
        view_text(item, "link", fill_link(view.arena, links[i].link, row));
    }
}

static void show_table(struct view view, const struct console_listing *listing,
                       const struct node *reply)
{
    ARRAY_OF(const char *) names = {0};
    const struct view columns = view_list(view, "columns");
    for (struct span rest = span_of(listing->columns), name; span_split(&rest, ',', &name);) {
        const char *column = arena_copy(view.arena, name.data, name.length);
        *ARENA_PUSH(view.arena, names) = column;
        view_text(columns, NULL, summary_label(view.arena, column));
    }
    const struct view rows = view_list(view, "rows");
    NODE_EACH (member, reply) {
        if (member->kind != NODE_LIST)
            continue;
        NODE_EACH (item, member) {
            const struct view row = view_item(rows);
            const struct view cells = view_list(row, "cells");
            for (size_t i = 0; i < names.count; i++)
                console_show_value(view_item(cells), node_find(item, names.items[i]));
            show_links(row, "actions", listing->actions, COUNT_OF(listing->actions), item);
        }
    }
    view_flag(view, "has_rows", rows.node->count);
    view_flag(view, "has_actions", listing->actions[0].label);
    view_text(view, "empty", listing->empty);
}

/* Takes the search's values from the query, and shows its inputs. */
static void add_search(struct view view, const struct console_listing *listing,
                       const struct operation *operation, const struct node *query,
                       struct node *values)
{
    view_flag(view, "has_search", listing->search);
    const struct view inputs = view_list(view, "inputs");
    for (struct span rest = listing->search ? span_of(listing->search) : (struct span){0}, name;
         span_split(&rest, ',', &name);)
        for (const struct field *field = operation->input->fields; field->name; field++) {
            if (!span_is(name, field->name))
                continue;
            const struct node *given = node_find(query, field->name);
            if (given)
                node_add(view.arena, values, field->name, NODE_TEXT)->text = given->text;
            console_show_input(inputs, field, query, &(struct problem){0});
        }
}

static void show_listing(struct call *call, struct view view, const struct console_listing *listing)
{
    const struct operation *operation = routes_named(listing->operation);
    const struct node *query = request_query(call->request);
    struct node *values = node_add(call->arena, NULL, NULL, NODE_OBJECT);
    console_read_pairs(call->arena, span_of(listing->fixed ? listing->fixed : ""), values);
    add_search(view, listing, operation, query, values);
    /* Each listing of a page has a cursor of its own. */
    const struct node *cursor = node_find(query, listing->operation);
    if (cursor)
        node_add(call->arena, values, "cursor", NODE_TEXT)->text = cursor->text;

    struct node *reply;
    const struct problem problem = console_call(call, operation, values, &reply);
    view_text(view, "heading", listing->title);
    view_text(view, "name", listing->operation);
    if (problem.code) {
        call->request->reply.status = problem_kind(problem.code)->status;
        view_text(view, "fault", arena_text(call->arena, problem.detail));
    } else if (listing->columns) {
        show_table(view, listing, reply);
        const struct node *next = node_find(reply, "next");
        if (next && next->kind == NODE_TEXT)
            view_text(view, "more",
                      page_query(call, arena_format(call->arena, "done,%s", listing->operation),
                                 listing->operation, next->text.data));
    } else {
        console_show_facts(view_object(view, "summary"), reply);
    }
}

static struct problem get_section(struct call *call, const void *input, void *output UNUSED)
{
    const struct section_query *query = input;
    const struct console_section *section = console_find_section(query->section);
    if (!section)
        return problem_of(PROBLEM_NOT_FOUND, "the console has no page \"%.100s\"", query->section);
    const struct view view = console_start(call, section, section->title);
    const struct console_form *done = query->done ? console_find_form(query->done) : NULL;
    view_text(view, "lead", section->about);
    view_text(view, "done", done ? done->done : NULL);
    show_links(view, "buttons", section->buttons, COUNT_OF(section->buttons), NULL);
    const struct view listings = view_list(view, "listings");
    for (size_t i = 0; i < COUNT_OF(section->listings) && section->listings[i].operation; i++)
        show_listing(call, view_item(listings), &section->listings[i]);
    return page_render(call, "console/section", view);
}

const struct operation console_section_operations[] = {
    {CONSOLE("GET", "/admin", "console"), .protocol = &console_protocol, .input = &section_type,
     .run = get_section},
    {CONSOLE("GET", "/admin/{section}", "console_section"), .protocol = &console_protocol,
     .input = &section_type, .run = get_section},
    OPERATIONS_END,
};
