#include "handlers/render/bars/layout.h"

#include "handlers/render/bars/arms.h"

#include <math.h>

/* Where the baseline lies below the middle of a row, in parts of the font's size. */
#define BASELINE_DROP 0.36
#define SMALLEST_NAME 0.7
#define SMALLEST_LINE 0.88
/* Each size is a font to load and keep, so there are few. */
#define SIZE_STEP 0.5

struct row {
    double font;
    double height;
};

struct measures {
    int width;
    int height;
    double margin;
    double gap;
    double shield; /* its width */
    double rounding;
    struct row game; /* left out where it has no height */
    struct row name;
    struct row line;
    struct row badge;
    struct row note; /* a gauge's label, and the status */
    double gauge_gap;
    double gauge_height;
};

static const struct measures all_measures[BAR_SIZES] = {
    [BAR_SMALL] = {250, 68, 8, 8, 38, 0.6, {0, 0}, {14, 17}, {9.5, 12}, {9, 13}, {8.5, 11}, 1, 3},
    [BAR_LARGE] =
        {400, 150, 18, 18, 78, 1, {9.5, 11}, {25, 30}, {12.5, 16}, {12, 22}, {11, 15}, 5, 7},
};

struct easel {
    struct arena *arena;
    struct painter *painter;
    const struct theme *theme;
    const struct measures *measures;
    const struct card *card;
    struct scene scene;
    double left; /* of the column of text */
    double right;
    double top; /* of its next row */
};

static struct fill plain(uint32_t colour)
{
    return (struct fill){colour, colour};
}

static void add_shape(struct easel *easel, struct form shape)
{
    *ARENA_PUSH(easel->arena, easel->scene.shapes) = shape;
}

static void add_pill(struct easel *easel, double x, double y, double width, double height,
                     struct fill fill)
{
    const char *path = path_of_box(easel->arena, x, y, width, height, height);
    add_shape(easel, (struct form){path, fill, .scale = 1});
}

static struct run measure(struct easel *easel, const char *text, struct font font, uint32_t colour)
{
    struct run run = {text, font, colour};
    painter_measure(easel->painter, &run);
    return run;
}

static struct font text_font(const struct easel *easel, struct row row, bool bold)
{
    return (struct font){easel->theme->text_font, row.font, bold};
}

static void place(struct easel *easel, struct run run, double x, double top, struct row row)
{
    run.x = x;
    run.baseline = round(top + row.height / 2 + run.font.size * BASELINE_DROP);
    if (run.width > 0 && span_trim(span_of(run.text)).length)
        *ARENA_PUSH(easel->arena, easel->scene.runs) = run;
}

static double width_of(const struct run *runs, size_t count, double max)
{
    double width = 0;
    for (size_t i = 0; i < count; i++)
        width += MIN(runs[i].width, max);
    return width;
}

/* Shrinks runs of one size, down to a share of their size, and then cuts the longest. */
static void fit(struct easel *easel, struct run *runs, size_t count, double room, double smallest)
{
    const double min = floor(runs[0].font.size * smallest / SIZE_STEP) * SIZE_STEP;
    for (double width;
         runs[0].font.size > min && (width = width_of(runs, count, INFINITY)) > room;) {
        const double size = floor(runs[0].font.size * room / width / SIZE_STEP) * SIZE_STEP;
        for (size_t i = 0; i < count; i++) {
            runs[i].font.size = MAX(size, min);
            painter_measure(easel->painter, &runs[i]);
        }
    }
    double max = room;
    while (max > 1 && width_of(runs, count, max) > room)
        max--;
    for (size_t i = 0; i < count; i++)
        painter_cut(easel->painter, easel->arena, &runs[i], max);
}

static void add_ground(struct easel *easel, enum bar_size size)
{
    const struct theme *theme = easel->theme;
    const struct measures *large = &all_measures[BAR_LARGE];
    const double width = easel->scene.width;
    const double height = easel->scene.height;
    const double radius = theme->radius * easel->measures->rounding;
    add_shape(easel, (struct form){path_of_box(easel->arena, 0, 0, width, height, radius),
                                   theme->background, .scale = 1});

    /* A small bar shows the bottom of the large one's ornaments. */
    const double scale = width / large->width;
    const double hidden = large->height - height / scale;
    const char *clip =
        path_of_box(easel->arena, 0, hidden, large->width, height / scale, radius / scale);
    for (size_t i = 0; i < theme->ornaments.count; i++) {
        const struct ornament *ornament = &theme->ornaments.items[i];
        if (size == BAR_LARGE || !ornament->large_only)
            add_shape(easel, (struct form){ornament->path, ornament->fill, ornament->stroke, 1, 0,
                                           -hidden * scale, scale, clip});
    }
    add_shape(easel,
              (struct form){path_of_box(easel->arena, 0.5, 0.5, width - 1, height - 1, radius),
                            .stroke = theme->border, .line = 1, .scale = 1});
}

static void add_shield(struct easel *easel, double x, double y, double scale)
{
    const struct theme *theme = easel->theme;
    const struct arms arms =
        easel->card->bearer ? arms_of(easel->card->bearer) : (struct arms){.field = theme->track};
    const struct form layers[] = {
        {SHIELD_PATH, plain(arms.field)},
        {arms.design, plain(arms.charge), .clip = SHIELD_PATH},
        {SHIELD_PATH, {0xffffff1c, 0x0000002c}, theme->accent.to, 1 + 1 / scale},
    };
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        struct form layer = layers[i];
        layer.x = x;
        layer.y = y;
        layer.scale = scale;
        if (layer.path)
            add_shape(easel, layer);
    }
}

/* The shield over the badge. Without either, the text starts at the margin. */
static void add_emblem(struct easel *easel)
{
    const struct measures *measures = easel->measures;
    const struct theme *theme = easel->theme;
    const struct row row = measures->badge;
    const char *badge = easel->card->badge;
    const double scale = measures->shield / SHIELD_WIDTH;
    const double shield = theme->arms ? SHIELD_HEIGHT * scale : 0;
    const double overlap = theme->arms && badge ? round(row.height / 3) : 0;
    const double top = round((measures->height - shield - (badge ? row.height : 0) + overlap) / 2);
    if (theme->arms)
        add_shield(easel, easel->left, top, scale);
    if (badge) {
        struct run run = measure(easel, badge, text_font(easel, row, true), theme->on_accent);
        fit(easel, &run, 1, measures->shield - row.height / 3, SMALLEST_NAME);
        const double badge_top = round(top + shield - overlap);
        add_pill(easel, easel->left, badge_top, measures->shield, row.height, theme->accent);
        place(easel, run, easel->left + (measures->shield - run.width) / 2, badge_top, row);
    }
    if (theme->arms || badge)
        easel->left += measures->shield + measures->gap;
}

/* A full dot for online and a ring for offline. Returns the width that it takes. */
static double add_status(struct easel *easel, struct row row)
{
    const struct card *card = easel->card;
    if (!card->status)
        return 0;
    const struct row note = easel->measures->note;
    const uint32_t colour = card->online ? easel->theme->online_colour : easel->theme->muted_colour;
    struct run run = measure(easel, card->status, text_font(easel, note, card->online), colour);
    fit(easel, &run, 1, (easel->right - easel->left) / 3, 1);
    place(easel, run, easel->right - run.width, easel->top, row);
    const double dot = round(note.font * 0.55);
    const double x = round(easel->right - run.width - dot * 1.7);
    const char *path =
        path_of_box(easel->arena, x, easel->top + (row.height - dot) / 2, dot, dot, dot);
    add_shape(easel, (struct form){path, plain(card->online ? colour : 0), colour, 1, .scale = 1});
    return easel->right - x + dot;
}

static void add_heading(struct easel *easel)
{
    const struct measures *measures = easel->measures;
    const struct theme *theme = easel->theme;
    double room = easel->right - easel->left;
    if (measures->game.height) {
        struct run game = measure(easel, easel->card->game, text_font(easel, measures->game, true),
                                  theme->accent.to);
        fit(easel, &game, 1, room - add_status(easel, measures->game), 1);
        place(easel, game, easel->left, easel->top, measures->game);
        easel->top += measures->game.height;
    } else {
        room -= add_status(easel, measures->name);
    }
    const struct font font = {theme->name_font, measures->name.font, true};
    struct run name = measure(easel, easel->card->name, font, theme->name_colour);
    fit(easel, &name, 1, room, SMALLEST_NAME);
    place(easel, name, easel->left, easel->top, measures->name);
    easel->top += measures->name.height;
}

static void add_line(struct easel *easel, const struct card_line *line)
{
    const struct row row = easel->measures->line;
    struct run *runs = arena_alloc(easel->arena, line->count, sizeof *runs);
    for (size_t i = 0; i < line->count; i++)
        runs[i] = measure(easel, line->items[i].text, text_font(easel, row, false),
                          line->items[i].is_value ? easel->theme->text_colour
                                                  : easel->theme->muted_colour);
    fit(easel, runs, line->count, easel->right - easel->left, SMALLEST_LINE);
    for (size_t i = 0; i < line->count; i++)
        place(easel, runs[i], easel->left + width_of(runs, i, INFINITY), easel->top, row);
    easel->top += row.height;
}

static void add_gauge(struct easel *easel, const struct gauge *gauge, double x, double width)
{
    const struct theme *theme = easel->theme;
    const struct row row = easel->measures->note;
    const double top = easel->top + easel->measures->gauge_gap;
    struct run runs[] = {
        measure(easel, gauge->label, text_font(easel, row, false), theme->muted_colour),
        measure(easel, gauge->amount, text_font(easel, row, true), theme->text_colour),
    };
    fit(easel, &runs[1], 1, MAX(width - runs[0].width - 3, width * 0.7), SMALLEST_NAME);
    fit(easel, &runs[0], 1, width - runs[1].width - 3, 1);
    place(easel, runs[0], x, top, row);
    place(easel, runs[1], x + width - runs[1].width, top, row);

    const double height = easel->measures->gauge_height;
    add_pill(easel, x, top + row.height, width, height, plain(theme->track));
    const size_t fills = theme->gauge_fills.count;
    if (gauge->share > 0)
        add_pill(easel, x, top + row.height, MAX(width * gauge->share, height), height,
                 fills ? theme->gauge_fills.items[gauge->rule % fills] : theme->accent);
}

struct scene layout_frame(enum bar_size size)
{
    return (struct scene){all_measures[size].width, all_measures[size].height};
}

struct scene layout_bar(struct arena *arena, struct painter *painter, const struct theme *theme,
                        enum bar_size size, const struct card *card)
{
    const struct measures *measures = &all_measures[size];
    const double gauges = (double)card->gauges.count;
    const double height =
        measures->game.height + measures->name.height +
        measures->line.height * (double)card->lines.count +
        (gauges ? measures->gauge_gap + measures->note.height + measures->gauge_height : 0);
    struct easel easel = {arena,
                          painter,
                          theme,
                          measures,
                          card,
                          layout_frame(size),
                          .left = measures->margin,
                          .right = measures->width - measures->margin,
                          .top = floor((measures->height - height) / 2)};
    add_ground(&easel, size);
    add_emblem(&easel);
    add_heading(&easel);
    for (size_t i = 0; i < card->lines.count; i++)
        add_line(&easel, &card->lines.items[i]);
    for (size_t i = 0; i < card->gauges.count; i++) {
        const double step = floor((easel.right - easel.left + measures->gap) / gauges);
        add_gauge(&easel, &card->gauges.items[i], easel.left + step * (double)i,
                  step - measures->gap);
    }
    return easel.scene;
}
