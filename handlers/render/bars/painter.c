#include "handlers/render/bars/painter.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <stdlib.h>

#define ELLIPSIS "…"

struct painter {
    PangoContext *context;
    PangoLayout *layout;
    PangoFontDescription *description;
};

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* fontconfig holds its settings by offsets, which LeakSanitizer cannot follow. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}
#endif

struct painter *painter_open(bool for_pixels)
{
    struct painter *painter = memory_alloc(1, sizeof *painter);
    painter->context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_hint_metrics(options, for_pixels ? CAIRO_HINT_METRICS_ON
                                                            : CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(painter->context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(painter->context, for_pixels);
    pango_context_set_language(painter->context, pango_language_from_string("en"));
    painter->layout = pango_layout_new(painter->context);
    pango_layout_set_single_paragraph_mode(painter->layout, TRUE);
    painter->description = pango_font_description_new();
    return painter;
}

void painter_close(struct painter *painter)
{
    pango_font_description_free(painter->description);
    g_object_unref(painter->layout);
    g_object_unref(painter->context);
    free(painter);
}

static void lay_out(struct painter *painter, const struct text_run *run)
{
    pango_font_description_set_family(painter->description, run->font.family);
    pango_font_description_set_weight(painter->description,
                                      run->font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(painter->description, run->font.size * PANGO_SCALE);
    pango_layout_set_font_description(painter->layout, painter->description);
    pango_layout_set_text(painter->layout, run->text, -1);
}

void painter_measure(struct painter *painter, struct text_run *run)
{
    lay_out(painter, run);
    int width;
    pango_layout_get_size(painter->layout, &width, NULL);
    run->width = pango_units_to_double(width);
    run->right_to_left = pango_layout_get_direction(painter->layout, 0) == PANGO_DIRECTION_RTL;
}

static void measure_start(struct painter *painter, struct arena *arena, struct text_run *run,
                          struct span start)
{
    run->text = arena_format(arena, "%.*s" ELLIPSIS, SPAN_ARGUMENTS(span_trim(start)));
    painter_measure(painter, run);
}

void painter_cut(struct painter *painter, struct arena *arena, struct text_run *run,
                 double max_width)
{
    if (run->width <= max_width)
        return;
    lay_out(painter, run);
    const char *whole = run->text;
    int count;
    const PangoLogAttr *places = pango_layout_get_log_attrs_readonly(painter->layout, &count);
    size_t *lengths = arena_alloc(arena, (size_t)count, sizeof *lengths);
    size_t too_long = 1;
    for (int i = 1; i < count - 1; i++)
        if (places[i].is_cursor_position)
            lengths[too_long++] = (size_t)(g_utf8_offset_to_pointer(whole, i) - whole);

    size_t fitting = 0;
    while (too_long - fitting > 1) {
        const size_t middle = (fitting + too_long) / 2;
        measure_start(painter, arena, run, (struct span){whole, lengths[middle]});
        *(run->width <= max_width ? &fitting : &too_long) = middle;
    }
    measure_start(painter, arena, run, (struct span){whole, lengths[fitting]});
}

static double channel(uint32_t colour, int index)
{
    return (colour >> (24 - 8 * index) & 0xff) / 255.0;
}

#define CHANNELS(colour) \
    channel(colour, 0), channel(colour, 1), channel(colour, 2), channel(colour, 3)

static void trace(cairo_t *canvas, const char *path)
{
    cairo_new_path(canvas);
    struct span rest = span_of(path);
    for (struct path_step step; path_next(&rest, &step);) {
        const double *at = step.numbers;
        if (step.verb == 'M')
            cairo_move_to(canvas, at[0], at[1]);
        else if (step.verb == 'L')
            cairo_line_to(canvas, at[0], at[1]);
        else if (step.verb == 'C')
            cairo_curve_to(canvas, at[0], at[1], at[2], at[3], at[4], at[5]);
        else
            cairo_close_path(canvas);
    }
}

static void use_fill(cairo_t *canvas, struct fill fill)
{
    if (fill.from == fill.to) {
        cairo_set_source_rgba(canvas, CHANNELS(fill.from));
        return;
    }
    double top;
    double bottom;
    cairo_path_extents(canvas, NULL, &top, NULL, &bottom);
    cairo_pattern_t *gradient = cairo_pattern_create_linear(0, top, 0, bottom);
    cairo_pattern_add_color_stop_rgba(gradient, 0, CHANNELS(fill.from));
    cairo_pattern_add_color_stop_rgba(gradient, 1, CHANNELS(fill.to));
    cairo_set_source(canvas, gradient);
    cairo_pattern_destroy(gradient);
}

static void paint_shape(cairo_t *canvas, const struct scene_shape *shape)
{
    cairo_save(canvas);
    cairo_translate(canvas, shape->x, shape->y);
    cairo_scale(canvas, shape->scale, shape->scale);
    if (shape->clip) {
        trace(canvas, shape->clip);
        cairo_clip(canvas);
    }
    trace(canvas, shape->path);
    use_fill(canvas, shape->fill);
    cairo_fill_preserve(canvas);
    cairo_set_source_rgba(canvas, CHANNELS(shape->stroke));
    cairo_set_line_width(canvas, shape->line);
    cairo_stroke(canvas);
    cairo_restore(canvas);
}

static cairo_status_t append(void *out, const unsigned char *bytes, unsigned length)
{
    buffer_add(out, bytes, length);
    return CAIRO_STATUS_SUCCESS;
}

bool painter_paint_png(struct painter *painter, const struct scene *scene, struct buffer *out)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, scene->width, scene->height);
    cairo_t *canvas = cairo_create(surface);
    for (size_t i = 0; i < scene->shapes.count; i++)
        paint_shape(canvas, &scene->shapes.items[i]);
    for (size_t i = 0; i < scene->runs.count; i++) {
        const struct text_run *run = &scene->runs.items[i];
        lay_out(painter, run);
        cairo_set_source_rgba(canvas, CHANNELS(run->colour));
        cairo_move_to(canvas, run->x, run->baseline);
        pango_cairo_show_layout_line(canvas, pango_layout_get_line_readonly(painter->layout, 0));
    }
    const bool painted =
        cairo_status(canvas) == CAIRO_STATUS_SUCCESS &&
        cairo_surface_write_to_png_stream(surface, append, out) == CAIRO_STATUS_SUCCESS;
    cairo_destroy(canvas);
    cairo_surface_destroy(surface);
    return painted;
}
