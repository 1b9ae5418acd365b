/* A bar as shapes and runs of text, from which each of the three formats is made. Lengths are in
 * pixels, and colours are 0xRRGGBBAA. */
#pragma once

#include "base/text/span.h"

enum bar_size {
    BAR_SMALL,
    BAR_LARGE,
    BAR_SIZES,
};

/* From the top of a shape to its bottom. */
struct fill {
    uint32_t from;
    uint32_t to;
};

struct form {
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
    const char *family; /* by commas, best first */
    double size;
    bool bold;
};

/* Laid out alone, so that a right-to-left text cannot reorder its neighbours. */
struct run {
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
    ARRAY_OF(struct form) shapes;
    ARRAY_OF(struct run) runs;
};

struct path_step {
    char verb;
    double numbers[6];
};

/* Takes one step of SVG path data that has only M, L, C and Z, each with its own letter. False at
 * the end, or where `rest` is then not empty, at a fault. */
bool path_next(struct span *rest, struct path_step *step);

const char *path_of_box(struct arena *arena, double x, double y, double width, double height,
                        double radius);
