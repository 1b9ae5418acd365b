#include "handlers/render/bars/painter.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <stdlib.h>

#define ELLIPSIS "…"

struct brush {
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

struct brush *brush_open(bool for_pixels)
{
    struct brush *brush = memory_alloc(1, sizeof *brush);
    brush->context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_hint_metrics(options, for_pixels ? CAIRO_HINT_METRICS_ON
                                                            : CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(brush->context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(brush->context, for_pixels);
    pango_context_set_language(brush->context, pango_language_from_string("en"));
    brush->layout = pango_layout_new(brush->context);
    pango_layout_set_single_paragraph_mode(brush->layout, TRUE);
    brush->description = pango_font_description_new();
    return brush;
}

void brush_close(struct brush *brush)
{
    pango_font_description_free(brush->description);
    g_object_unref(brush->layout);
    g_object_unref(brush->context);
    free(brush);
}

static void lay_out(struct brush *brush, const struct run *run)
{
    pango_font_description_set_family(brush->description, run->font.family);
    pango_font_description_set_weight(brush->description,
                                      run->font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(brush->description, run->font.size * PANGO_SCALE);
    pango_layout_set_font_description(brush->layout, brush->description);
    pango_layout_set_text(brush->layout, run->text, -1);
}

void brush_measure(struct brush *brush, struct run *run)
{
    lay_out(brush, run);
    int width;
    pango_layout_get_size(brush->layout, &width, NULL);
    run->width = pango_units_to_double(width);
    run->right_to_left = pango_layout_get_direction(brush->layout, 0) == PANGO_DIRECTION_RTL;
}

static void measure_start(struct brush *brush, struct arena *arena, struct run *run,
                          struct span start)
{
    run->text = arena_format(arena, "%.*s" ELLIPSIS, SPAN_ARGUMENTS(span_trim(start)));
    brush_measure(brush, run);
}

void brush_cut(struct brush *brush, struct arena *arena, struct run *run, double room)
{
    if (run->width <= room)
        return;
    lay_out(brush, run);
    const char *whole = run->text;
    int count;
    const PangoLogAttr *places = pango_layout_get_log_attrs_readonly(brush->layout, &count);
    size_t *lengths = arena_alloc(arena, (size_t)count, sizeof *lengths);
    size_t too_long = 1;
    for (int i = 1; i < count - 1; i++)
        if (places[i].is_cursor_position)
            lengths[too_long++] = (size_t)(g_utf8_offset_to_pointer(whole, i) - whole);

    size_t fitting = 0;
    while (too_long - fitting > 1) {
        const size_t middle = (fitting + too_long) / 2;
        measure_start(brush, arena, run, (struct span){whole, lengths[middle]});
        *(run->width <= room ? &fitting : &too_long) = middle;
    }
    measure_start(brush, arena, run, (struct span){whole, lengths[fitting]});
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

static void paint_shape(cairo_t *canvas, const struct form *shape)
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

bool brush_paint_png(struct brush *brush, const struct scene *scene, struct buffer *out)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, scene->width, scene->height);
    cairo_t *canvas = cairo_create(surface);
    for (size_t i = 0; i < scene->shapes.count; i++)
        paint_shape(canvas, &scene->shapes.items[i]);
    for (size_t i = 0; i < scene->runs.count; i++) {
        const struct run *run = &scene->runs.items[i];
        lay_out(brush, run);
        cairo_set_source_rgba(canvas, CHANNELS(run->colour));
        cairo_move_to(canvas, run->x, run->baseline);
        pango_cairo_show_layout_line(canvas, pango_layout_get_line_readonly(brush->layout, 0));
    }
    const bool painted =
        cairo_status(canvas) == CAIRO_STATUS_SUCCESS &&
        cairo_surface_write_to_png_stream(surface, append, out) == CAIRO_STATUS_SUCCESS;
    cairo_destroy(canvas);
    cairo_surface_destroy(surface);
    return painted;
}
