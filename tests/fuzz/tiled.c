/* The input is a map of Tiled's, and after a form feed the content of each tileset that it names.
 */
#include "formats/tiled/tiled.h"

#include "tests/fuzz/support/fuzz.h"

static struct problem read_tileset(void *context, struct arena *arena UNUSED,
                                   const char *path UNUSED, struct span *content)
{
    *content = *(const struct span *)context;
    return NO_PROBLEM;
}

static bool is_on_map(struct cell cell)
{
    return cell_is_coordinate(cell.x) && cell_is_coordinate(cell.y) && cell_is_coordinate(cell.z);
}

void fuzz(struct arena *arena UNUSED, struct span input)
{
    const struct span text = fuzz_take(&input, '\f');
    struct tiled_map map = {1000, read_tileset, &input};
    const struct problem problem = tiled_read(&map, text);
    EXPECT(problem.code ? problem.detail[0] : map.cells.count + map.objects.count <= map.limit);
    for (size_t i = 0; !problem.code && i < map.cells.count; i++)
        EXPECT(is_on_map(map.cells.items[i].cell) && map.cells.items[i].tile->tileset);
    for (size_t i = 0; !problem.code && i < map.objects.count; i++)
        EXPECT(is_on_map(map.objects.items[i].cell));
    tiled_free(&map);
}
