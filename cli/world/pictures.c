/* The picture of an export's tileset, and the colours of imported tiles. */
#include "base/os/file.h"
#include "base/random.h"
#include "cli/world/world.h"
#include "formats/picture/picture.h"

#include <cairo.h>
#include <pango/pango.h>

enum {
    MAX_IMAGE_BYTES = 32 * 1024 * 1024,
    MAX_IMAGE_PIXELS = 8192,
};

static cairo_status_t add_bytes(void *buffer, const unsigned char *bytes, unsigned length)
{
    buffer_add(buffer, bytes, length);
    return CAIRO_STATUS_SUCCESS;
}

/* A terrain fills its tile, and anything else is a disc. */
static void draw_tile(cairo_t *canvas, const json_t *properties, double x, double y)
{
    PangoColor color = {0x9000, 0x9000, 0x9000};
    pango_color_parse(&color, document_text(properties, "color").data);
    cairo_set_source_rgb(canvas, color.red / 65535.0, color.green / 65535.0, color.blue / 65535.0);
    const struct span palette = document_text(properties, "palette");
    if (palette.length && !span_is(palette, "terrain"))
        cairo_arc(canvas, x + TILE_PIXELS / 2.0, y + TILE_PIXELS / 2.0, TILE_PIXELS / 3.0, 0,
                  2 * G_PI);
    else
        cairo_rectangle(canvas, x, y, TILE_PIXELS, TILE_PIXELS);
    cairo_fill(canvas);
}

struct problem pictures_write_tiles(const char *path, const json_t *templates)
{
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, TILE_COLUMNS * TILE_PIXELS,
        (int)(json_array_size(templates) / TILE_COLUMNS + 1) * TILE_PIXELS);
    cairo_t *canvas = cairo_create(surface);
    for (size_t i = 0; i < json_array_size(templates); i++) {
        const size_t row = i / TILE_COLUMNS;
        draw_tile(canvas, json_object_get(json_array_get(templates, i), "properties"),
                  (double)(i % TILE_COLUMNS * TILE_PIXELS), (double)(row * TILE_PIXELS));
    }
    cairo_destroy(canvas);
    struct buffer png = {0};
    const struct problem problem =
        cairo_surface_write_to_png_stream(surface, add_bytes, &png) == CAIRO_STATUS_SUCCESS
            ? file_replace(path, (struct span){png.data, png.length}, 0644)
            : problem_of(PROBLEM_TOO_LARGE,
                         "there are too many templates for one picture: export a --rectangle");
    buffer_free(&png);
    cairo_surface_destroy(surface);
    return problem;
}

static cairo_status_t take_bytes(void *context, unsigned char *bytes, unsigned length)
{
    struct span *rest = context;
    if (length > rest->length)
        return CAIRO_STATUS_READ_ERROR;
    memcpy(bytes, rest->data, length);
    *rest = (struct span){rest->data + length, rest->length - length};
    return CAIRO_STATUS_SUCCESS;
}

void pictures_free(struct world_job *job)
{
    cairo_surface_destroy(job->image);
    job->image = NULL;
}

static cairo_surface_t *read_image(struct world_job *job, const char *path)
{
    if (job->image_path && strcmp(job->image_path, path) == 0)
        return job->image;
    pictures_free(job);
    job->image_path = arena_text(&job->arena, path);
    struct arena arena = {0};
    struct span bytes;
    if (!file_read(&arena, world_path_beside(job, path), MAX_IMAGE_BYTES, &bytes).code) {
        const struct picture_facts facts = picture_identify(bytes);
        if (facts.media_type && MAX(facts.width, facts.height) <= MAX_IMAGE_PIXELS)
            job->image = cairo_image_surface_create_from_png_stream(take_bytes, &bytes);
    }
    arena_free(&arena);
    return job->image;
}

/* Cairo's pixels are multiplied by their alpha, so the sums weigh each by how much it shows. */
static bool mean_color(cairo_surface_t *image, struct rectangle part, uint32_t *color)
{
    const cairo_format_t format = cairo_image_surface_get_format(image);
    if (cairo_surface_status(image) ||
        (format != CAIRO_FORMAT_ARGB32 && format != CAIRO_FORMAT_RGB24))
        return false;
    const int64_t right =
        MIN(cairo_image_surface_get_width(image), part.width ? part.x + part.width : INT32_MAX);
    const int64_t bottom =
        MIN(cairo_image_surface_get_height(image), part.width ? part.y + part.height : INT32_MAX);
    uint64_t sums[4] = {0};
    for (int64_t y = part.y; y < bottom; y++)
        for (int64_t x = part.x; x < right; x++) {
            uint32_t pixel;
            memcpy(&pixel,
                   cairo_image_surface_get_data(image) + y * cairo_image_surface_get_stride(image) +
                       x * 4,
                   sizeof pixel);
            pixel |= format == CAIRO_FORMAT_RGB24 ? 0xff000000 : 0;
            for (size_t channel = 0; channel < 4; channel++)
                sums[channel] += pixel >> 8 * channel & 0xff;
        }
    *color = 0;
    for (size_t channel = 0; channel < 3 && sums[3]; channel++)
        *color |= (uint32_t)(sums[channel] * 255 / sums[3]) << 8 * channel;
    return sums[3] > 0;
}

const char *pictures_tile_color(struct world_job *job, const struct tiled_tile *tile)
{
    cairo_surface_t *image = tile->image ? read_image(job, tile->image) : NULL;
    uint32_t color;
    if (!image || !mean_color(image, tile->pixels, &color))
        color = ((uint32_t)random_mix(tile->id + 1) & 0x7f7f7f) + 0x505050;
    return arena_format(&job->arena, "#%06x", color);
}
