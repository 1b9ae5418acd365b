/* The input is a task for an area server, or a verdict from one. Either survives being packed
 * again, and a task that needs no behaviour gets a verdict that the server can read. */
#include "area/decide.h"
#include "tests/fuzz/support/fuzz.h"

static struct span pack_task(struct arena *arena, const struct area_task *task)
{
    struct buffer out = {0};
    area_pack_task(&out, task);
    return fuzz_keep(arena, &out);
}

static void check_verdict(struct arena *arena, const struct area_verdict *verdict)
{
    struct buffer out = {0};
    struct area_verdict again;
    area_pack_verdict(&out, verdict);
    const struct span packed = fuzz_keep(arena, &out);
    EXPECT(area_unpack_verdict(arena, packed, &again));
    area_pack_verdict(&out, &again);
    EXPECT(fuzz_same(fuzz_keep(arena, &out), packed));
}

void fuzz(struct arena *arena, struct span input)
{
    struct area_verdict verdict;
    if (area_unpack_verdict(arena, input, &verdict))
        check_verdict(arena, &verdict);

    struct area_task task;
    struct area_task again;
    if (!area_unpack_task(arena, input, &task))
        return;
    const struct span packed = pack_task(arena, &task);
    EXPECT(area_unpack_task(arena, packed, &again) && fuzz_same(pack_task(arena, &again), packed));
    struct scene scene;
    scene_open(&scene, arena, &task);
    if (decide(&scene, NULL))
        check_verdict(arena, &scene.verdict);
}
