/* A bar as shapes and runs of text, from which each of the three formats is made. Lengths are in
 * pixels, and colours are 0xRRGGBBAA. */
#pragma once

#include "base/text/span.h"

enum bar_size {
    BAR_SMALL,
    BAR_LARGE,
    BAR_SIZES,
};

/* A gradient from the top of a shape to its bottom. Equal colours make a solid fill. */
struct fill {
    uint32_t from;
    uint32_t to;
};

struct scene_shape {
    const char *path; /* see path_next() */
    struct fill fill;
    uint32_t stroke;
    double line; /* the stroke's width, before scaling */
    double x;    /* where the path's origin is */
    double y;
    double scale;
    const char *clip; /* a path in the same units, or NULL */
};

struct font {
    const char *family; /* separated by commas, in order of preference */
    double size;
    bool bold;
};

/* A piece of text. Each is laid out alone, so that right-to-left text cannot reorder its
 * neighbours. */
struct text_run {
    const char *text;
    struct font font;
    uint32_t colour;
    double x;
    double baseline;
    double width;
    bool right_to_left;
};

struct scene {
    int width;
    int height;
    ARRAY_OF(struct scene_shape) shapes;
    ARRAY_OF(struct text_run) runs;
};

struct path_step {
    char verb;
    double numbers[6];
};

/* Parses the next step of SVG path data that uses only M, L, C and Z, with a letter for each step.
 * Returns false at the end, and on an error, which leaves `rest` not empty. */
bool path_next(struct span *rest, struct path_step *step);

/* Returns the path of a rectangle with rounded corners. */
const char *path_of_box(struct arena *arena, double x, double y, double width, double height,
                        double radius);
