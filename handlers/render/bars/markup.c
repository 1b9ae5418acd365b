#include "handlers/render/bars/markup.h"

#include "handlers/render/bars/arms.h"

static void add_length(struct view view, const char *name, double length)
{
    view_format(view, name, "%.5g", length);
}

/* Adds a colour with a separate opacity, since not every SVG viewer reads #rrggbbaa. A transparent
 * colour becomes null, unless `even_if_clear` is set. */
static void add_colour(struct view parent, const char *name, uint32_t colour, bool even_if_clear)
{
    const uint32_t opacity = colour & 0xff;
    if (!opacity && !even_if_clear) {
        view_text(parent, name, NULL);
        return;
    }
    const struct view view = view_object(parent, name);
    view_format(view, "rgb", "#%06x", colour >> 8);
    view_text(view, "opacity",
              opacity == 0xff ? NULL : arena_format(view.arena, "%.3f", opacity / 255.0));
}

static void add_shape(struct view view, const struct scene_shape *shape, size_t number)
{
    const bool is_plain = shape->fill.from == shape->fill.to;
    view_integer(view, "number", (int64_t)number);
    view_text(view, "path", shape->path);
    view_text(view, "clip", shape->clip);
    view_flag(view, "is_moved", shape->x != 0 || shape->y != 0 || shape->scale != 1);
    add_length(view, "x", shape->x);
    add_length(view, "y", shape->y);
    add_length(view, "scale", shape->scale);
    add_length(view, "line", shape->line);
    view_flag(view, "is_gradient", !is_plain);
    add_colour(view, "from", shape->fill.from, !is_plain);
    add_colour(view, "to", shape->fill.to, true);
    add_colour(view, "stroke", shape->stroke, false);
}

static void add_run(struct view view, const struct text_run *run)
{
    view_text(view, "text", run->text);
    add_length(view, "middle", run->x + run->width / 2);
    add_length(view, "baseline", run->baseline);
    add_length(view, "length", run->width);
    add_length(view, "size", run->font.size);
    view_text(view, "family", run->font.family);
    view_flag(view, "bold", run->font.bold);
    view_flag(view, "right_to_left", run->right_to_left);
    add_colour(view, "colour", run->colour, true);
}

void markup_add_scene(struct view view, const struct scene *scene)
{
    view_integer(view, "width", scene->width);
    view_integer(view, "height", scene->height);
    const struct fill background = scene->shapes.items[0].fill;
    if ((background.from & background.to & 0xff) == 0xff) {
        const struct view backdrop = view_object(view, "backdrop");
        add_colour(backdrop, "from", background.from, true);
        add_colour(backdrop, "to", background.to, true);
    }
    const struct view shapes = view_list(view, "shapes");
    for (size_t i = 0; i < scene->shapes.count; i++)
        add_shape(view_item(shapes), &scene->shapes.items[i], i);
    const struct view runs = view_list(view, "runs");
    for (size_t i = 0; i < scene->runs.count; i++)
        add_run(view_item(runs), &scene->runs.items[i]);
}

void markup_add_arms(struct view parent, const char *arms_name)
{
    const struct arms arms = arms_of(arms_name);
    const struct view view = view_object(parent, "arms");
    view_text(view, "design", arms.design);
    add_colour(view, "field", arms.field, true);
    add_colour(view, "charge", arms.charge, true);
}
