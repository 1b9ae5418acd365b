#include "handlers/render/bars/layout.h"

#include "handlers/render/bars/arms.h"

#include <math.h>

/* Where the baseline lies below the middle of a row, in parts of the font's size. */
#define BASELINE_DROP 0.36
#define MIN_NAME_SCALE 0.7
#define MIN_LINE_SCALE 0.88
/* Font sizes are rounded to this step, because pango loads and keeps a font for each size. */
#define SIZE_STEP 0.5

struct row_metrics {
    double font;
    double height;
};

struct bar_metrics {
    int width;
    int height;
    double margin;
    double gap;
    double shield; /* its width */
    double rounding;
    struct row_metrics game; /* left out where it has no height */
    struct row_metrics name;
    struct row_metrics line;
    struct row_metrics badge;
    struct row_metrics note; /* a gauge's label, and the status */
    double gauge_gap;
    double gauge_height;
};

static const struct bar_metrics metrics_by_size[BAR_SIZES] = {
    [BAR_SMALL] = {250, 68, 8, 8, 38, 0.6, {0, 0}, {14, 17}, {9.5, 12}, {9, 13}, {8.5, 11}, 1, 3},
    [BAR_LARGE] =
        {400, 150, 18, 18, 78, 1, {9.5, 11}, {25, 30}, {12.5, 16}, {12, 22}, {11, 15}, 5, 7},
};

struct bar_layout {
    struct arena *arena;
    struct painter *painter;
    const struct theme *theme;
    const struct bar_metrics *metrics;
    const struct card *card;
    struct scene scene;
    double left; /* of the column of text */
    double right;
    double top; /* of its next row */
};

static struct fill solid(uint32_t colour)
{
    return (struct fill){colour, colour};
}

static void add_shape(struct bar_layout *layout, struct scene_shape shape)
{
    *ARENA_PUSH(layout->arena, layout->scene.shapes) = shape;
}

static void add_pill(struct bar_layout *layout, double x, double y, double width, double height,
                     struct fill fill)
{
    const char *path = path_of_box(layout->arena, x, y, width, height, height);
    add_shape(layout, (struct scene_shape){path, fill, .scale = 1});
}

static struct text_run measure(struct bar_layout *layout, const char *text, struct font font,
                               uint32_t colour)
{
    struct text_run run = {text, font, colour};
    painter_measure(layout->painter, &run);
    return run;
}

static struct font text_font(const struct bar_layout *layout, struct row_metrics row, bool bold)
{
    return (struct font){layout->theme->text_font, row.font, bold};
}

static void place(struct bar_layout *layout, struct text_run run, double x, double top,
                  struct row_metrics row)
{
    run.x = x;
    run.baseline = round(top + row.height / 2 + run.font.size * BASELINE_DROP);
    if (run.width > 0 && span_trim(span_of(run.text)).length)
        *ARENA_PUSH(layout->arena, layout->scene.runs) = run;
}

static double width_of(const struct text_run *runs, size_t count, double max)
{
    double width = 0;
    for (size_t i = 0; i < count; i++)
        width += MIN(runs[i].width, max);
    return width;
}

/* Fits runs of one font size into `max_width`: shrinks them as far as `min_scale`, and then cuts
 * the longest. */
static void fit(struct bar_layout *layout, struct text_run *runs, size_t count, double max_width,
                double min_scale)
{
    const double min = floor(runs[0].font.size * min_scale / SIZE_STEP) * SIZE_STEP;
    for (double width;
         runs[0].font.size > min && (width = width_of(runs, count, INFINITY)) > max_width;) {
        const double size = floor(runs[0].font.size * max_width / width / SIZE_STEP) * SIZE_STEP;
        for (size_t i = 0; i < count; i++) {
            runs[i].font.size = MAX(size, min);
            painter_measure(layout->painter, &runs[i]);
        }
    }
    double max = max_width;
    while (max > 1 && width_of(runs, count, max) > max_width)
        max--;
    for (size_t i = 0; i < count; i++)
        painter_cut(layout->painter, layout->arena, &runs[i], max);
}

static void add_background(struct bar_layout *layout, enum bar_size size)
{
    const struct theme *theme = layout->theme;
    const struct bar_metrics *large = &metrics_by_size[BAR_LARGE];
    const double width = layout->scene.width;
    const double height = layout->scene.height;
    const double radius = layout_radius(theme, size);
    add_shape(layout, (struct scene_shape){path_of_box(layout->arena, 0, 0, width, height, radius),
                                           theme->background, .scale = 1});

    /* A small bar shows the bottom of the large one's ornaments. */
    const double scale = width / large->width;
    const double hidden = large->height - height / scale;
    const char *clip =
        path_of_box(layout->arena, 0, hidden, large->width, height / scale, radius / scale);
    for (size_t i = 0; i < theme->ornaments.count; i++) {
        const struct ornament *ornament = &theme->ornaments.items[i];
        if (size == BAR_LARGE || !ornament->large_only)
            add_shape(layout, (struct scene_shape){ornament->path, ornament->fill, ornament->stroke,
                                                   1, 0, -hidden * scale, scale, clip});
    }
    add_shape(layout, (struct scene_shape){
                          path_of_box(layout->arena, 0.5, 0.5, width - 1, height - 1, radius),
                          .stroke = theme->border, .line = 1, .scale = 1});
}

static void add_shield(struct bar_layout *layout, double x, double y, double scale)
{
    const struct theme *theme = layout->theme;
    const struct arms arms = layout->card->arms_name ? arms_of(layout->card->arms_name)
                                                     : (struct arms){.field = theme->track};
    const struct scene_shape layers[] = {
        {SHIELD_PATH, solid(arms.field)},
        {arms.design, solid(arms.charge), .clip = SHIELD_PATH},
        {SHIELD_PATH, {0xffffff1c, 0x0000002c}, theme->accent.to, 1 + 1 / scale},
    };
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        struct scene_shape layer = layers[i];
        layer.x = x;
        layer.y = y;
        layer.scale = scale;
        if (layer.path)
            add_shape(layout, layer);
    }
}

/* The shield over the badge. Without either, the text starts at the margin. */
static void add_emblem(struct bar_layout *layout)
{
    const struct bar_metrics *metrics = layout->metrics;
    const struct theme *theme = layout->theme;
    const struct row_metrics row = metrics->badge;
    const char *badge = layout->card->badge;
    const double scale = metrics->shield / SHIELD_WIDTH;
    const double shield = theme->arms ? SHIELD_HEIGHT * scale : 0;
    const double overlap = theme->arms && badge ? round(row.height / 3) : 0;
    const double top = round((metrics->height - shield - (badge ? row.height : 0) + overlap) / 2);
    if (theme->arms)
        add_shield(layout, layout->left, top, scale);
    if (badge) {
        struct text_run run =
            measure(layout, badge, text_font(layout, row, true), theme->on_accent);
        fit(layout, &run, 1, metrics->shield - row.height / 3, MIN_NAME_SCALE);
        const double badge_top = round(top + shield - overlap);
        add_pill(layout, layout->left, badge_top, metrics->shield, row.height, theme->accent);
        place(layout, run, layout->left + (metrics->shield - run.width) / 2, badge_top, row);
    }
    if (theme->arms || badge)
        layout->left += metrics->shield + metrics->gap;
}

/* A full dot for online and a ring for offline. Returns the width that it takes. */
static double add_status(struct bar_layout *layout, struct row_metrics row)
{
    const struct card *card = layout->card;
    if (!card->status)
        return 0;
    const struct row_metrics note = layout->metrics->note;
    const uint32_t colour =
        card->online ? layout->theme->online_colour : layout->theme->muted_colour;
    struct text_run run =
        measure(layout, card->status, text_font(layout, note, card->online), colour);
    fit(layout, &run, 1, (layout->right - layout->left) / 3, 1);
    place(layout, run, layout->right - run.width, layout->top, row);
    const double dot = round(note.font * 0.55);
    const double x = round(layout->right - run.width - dot * 1.7);
    const char *path =
        path_of_box(layout->arena, x, layout->top + (row.height - dot) / 2, dot, dot, dot);
    add_shape(layout,
              (struct scene_shape){path, solid(card->online ? colour : 0), colour, 1, .scale = 1});
    return layout->right - x + dot;
}

static void add_heading(struct bar_layout *layout)
{
    const struct bar_metrics *metrics = layout->metrics;
    const struct theme *theme = layout->theme;
    double max_width = layout->right - layout->left;
    if (metrics->game.height) {
        struct text_run game = measure(layout, layout->card->game,
                                       text_font(layout, metrics->game, true), theme->accent.to);
        fit(layout, &game, 1, max_width - add_status(layout, metrics->game), 1);
        place(layout, game, layout->left, layout->top, metrics->game);
        layout->top += metrics->game.height;
    } else {
        max_width -= add_status(layout, metrics->name);
    }
    const struct font font = {theme->name_font, metrics->name.font, true};
    struct text_run name = measure(layout, layout->card->name, font, theme->name_colour);
    fit(layout, &name, 1, max_width, MIN_NAME_SCALE);
    place(layout, name, layout->left, layout->top, metrics->name);
    layout->top += metrics->name.height;
}

static void add_line(struct bar_layout *layout, const struct card_line *line)
{
    const struct row_metrics row = layout->metrics->line;
    struct text_run *runs = arena_alloc(layout->arena, line->count, sizeof *runs);
    for (size_t i = 0; i < line->count; i++)
        runs[i] = measure(layout, line->items[i].text, text_font(layout, row, false),
                          line->items[i].is_value ? layout->theme->text_colour
                                                  : layout->theme->muted_colour);
    fit(layout, runs, line->count, layout->right - layout->left, MIN_LINE_SCALE);
    for (size_t i = 0; i < line->count; i++)
        place(layout, runs[i], layout->left + width_of(runs, i, INFINITY), layout->top, row);
    layout->top += row.height;
}

static void add_gauge(struct bar_layout *layout, const struct gauge *gauge, double x, double width)
{
    const struct theme *theme = layout->theme;
    const struct row_metrics row = layout->metrics->note;
    const double top = layout->top + layout->metrics->gauge_gap;
    struct text_run runs[] = {
        measure(layout, gauge->label, text_font(layout, row, false), theme->muted_colour),
        measure(layout, gauge->amount, text_font(layout, row, true), theme->text_colour),
    };
    fit(layout, &runs[1], 1, MAX(width - runs[0].width - 3, width * 0.7), MIN_NAME_SCALE);
    fit(layout, &runs[0], 1, width - runs[1].width - 3, 1);
    place(layout, runs[0], x, top, row);
    place(layout, runs[1], x + width - runs[1].width, top, row);

    const double height = layout->metrics->gauge_height;
    add_pill(layout, x, top + row.height, width, height, solid(theme->track));
    const size_t fills = theme->gauge_fills.count;
    if (gauge->share > 0)
        add_pill(layout, x, top + row.height, MAX(width * gauge->share, height), height,
                 fills ? theme->gauge_fills.items[gauge->theme_index % fills] : theme->accent);
}

double layout_radius(const struct theme *theme, enum bar_size size)
{
    return theme->radius * metrics_by_size[size].rounding;
}

struct scene layout_empty_scene(enum bar_size size)
{
    return (struct scene){metrics_by_size[size].width, metrics_by_size[size].height};
}

struct scene layout_bar(struct arena *arena, struct painter *painter, const struct theme *theme,
                        enum bar_size size, const struct card *card)
{
    const struct bar_metrics *metrics = &metrics_by_size[size];
    const double gauges = (double)card->gauges.count;
    const double height =
        metrics->game.height + metrics->name.height +
        metrics->line.height * (double)card->lines.count +
        (gauges ? metrics->gauge_gap + metrics->note.height + metrics->gauge_height : 0);
    struct bar_layout layout = {arena,
                                painter,
                                theme,
                                metrics,
                                card,
                                layout_empty_scene(size),
                                .left = metrics->margin,
                                .right = metrics->width - metrics->margin,
                                .top = floor((metrics->height - height) / 2)};
    add_background(&layout, size);
    add_emblem(&layout);
    add_heading(&layout);
    for (size_t i = 0; i < card->lines.count; i++)
        add_line(&layout, &card->lines.items[i]);
    for (size_t i = 0; i < card->gauges.count; i++) {
        const double step = floor((layout.right - layout.left + metrics->gap) / gauges);
        add_gauge(&layout, &card->gauges.items[i], layout.left + step * (double)i,
                  step - metrics->gap);
    }
    return layout.scene;
}

struct scene layout_refusal(struct arena *arena, const struct theme *theme, enum bar_size size)
{
    /* Both paths are 100 units high, and centred on their origin. */
    static const char glass[] =
        "M-34 -50L34 -50M-34 50L34 50M-26 -50C-26 -14 -5 -12 -5 0C-5 12 -26 14 -26 50"
        "M26 -50C26 -14 5 -12 5 0C5 12 26 14 26 50";
    static const char sand[] = "M-14 -26L14 -26L0 -8ZM-19 44L19 44L0 22Z";
    struct bar_layout layout = {
        arena, NULL, theme, &metrics_by_size[size], NULL, layout_empty_scene(size)};
    add_background(&layout, size);
    const double x = layout.scene.width / 2.0;
    const double y = layout.scene.height / 2.0;
    add_shape(&layout, (struct scene_shape){glass, {0}, theme->muted_colour, 5, x, y, y / 100});
    add_shape(&layout, (struct scene_shape){sand, theme->accent, 0, 0, x, y, y / 100});
    return layout.scene;
}
