/* A creature's state from a contact or a save, and its memory alone. */
#include "base/text/utf8.h"
#include "tests/fuzz/support/fuzz.h"
#include "vivarium/world/body.h"

static void check_memory(struct arena *arena, struct span memory)
{
    struct buffer out = {0};
    plain_format(&out, memory);
    const struct span text = fuzz_keep(arena, &out);
    EXPECT(utf8_valid_length(text) == text.length && text.data[text.length - 1] == '}');
    EXPECT(!plain_is_table((struct span){memory.data, memory.length - 1}));
}

void fuzz(struct arena *arena, struct span input)
{
    if (plain_is_table(input))
        check_memory(arena, input);
    const struct abilities abilities = abilities_of(KIND_HERBIVORE, (const int[TRAITS]){0});
    json_t *object = json_loadb(input.data, input.length, 0, NULL);
    struct creature creature = {0};
    struct span memory;
    if (!body_read(object, &abilities, arena, &creature.body, &memory)) {
        EXPECT(creature.body.energy <= abilities.max_energy &&
               creature.body.growth <= creature.body.age);
        check_memory(arena, memory);
        buffer_add(&creature.memory, memory.data, memory.length);
        json_t *written = body_write(&creature);
        struct body again;
        struct span memory_again;
        EXPECT(!body_read(written, &abilities, arena, &again, &memory_again));
        EXPECT(memcmp(&again, &creature.body, sizeof again) == 0 &&
               fuzz_same(memory, memory_again));
        json_decref(written);
        buffer_free(&creature.memory);
    }
    json_decref(object);
}
