/* The input is tried as a whole file, and as the JSON in the slot of a small program of each kind,
 * with a correct checksum. What is accepted must make a starter that reads back the same, and that
 * is refused once any byte of it changes. */
#include "formats/starter/program.h"

#include "formats/tuf/manifest.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    HEADER_SIZE = 256,
    PROGRAM_SIZE = HEADER_SIZE + STARTER_SLOT_SIZE,
};

static char *new_program(struct arena *arena, struct span header)
{
    char *bytes = arena_alloc(arena, PROGRAM_SIZE, 1);
    if (header.length)
        memcpy(bytes, header.data, MIN(header.length, HEADER_SIZE));
    memcpy(bytes + HEADER_SIZE, STARTER_MARK "1.0", sizeof STARTER_MARK "1.0");
    return bytes;
}

static void check_file_name(struct arena *arena, const char *text)
{
    const char *name = starter_file_name(arena, text);
    EXPECT(name[0] && !strchr(" .-", name[0]) && !strchr(" .", name[strlen(name) - 1]));
    EXPECT(!strpbrk(name, "/\\:\n") && !manifest_name_is_device(name));
}

static void check_round_trip(struct arena *arena, const struct launcher_program *launcher,
                             const struct starter *starter, size_t damaged_at)
{
    struct span made;
    struct starter again;
    struct launcher_program program;
    if (starter_make(arena, launcher, starter, &made).code)
        return;
    EXPECT(!starter_parse(arena, made, "it", &again).code);
    EXPECT(strcmp(again.name, starter->name) == 0 && strcmp(again.server, starter->server) == 0);
    EXPECT(fuzz_same(again.root, starter->root) && label_equal(&again.track, &starter->track));
    EXPECT(!launcher_program_parse(made, "it", &program).code);
    EXPECT(content_equal(&program.build, &launcher->build));
    char *damaged = arena_copy(arena, made.data, made.length);
    damaged[launcher->slot + damaged_at % STARTER_SLOT_SIZE] ^= 1;
    EXPECT(starter_parse(arena, (struct span){damaged, made.length}, "it", &again).code);
}

/* The first line is the program's header in hexadecimal, and the rest is the JSON. */
void fuzz(struct arena *arena, struct span input)
{
    struct starter starter = {0};
    struct launcher_program launcher;
    starter_parse(arena, input, "it", &starter);
    check_file_name(arena, arena_copy(arena, input.data, input.length));

    struct span json = input;
    const struct span hex = fuzz_take(&json, '\n');
    uint8_t header[HEADER_SIZE] = {0};
    hex_parse(hex, header, MIN(hex.length / 2, sizeof header));
    char *bytes = new_program(arena, (struct span){(const char *)header, sizeof header});
    const struct span file = {bytes, PROGRAM_SIZE};
    if (launcher_program_parse(file, "it", &launcher).code || launcher.slot != HEADER_SIZE)
        return;
    json.length = MIN(json.length, STARTER_SLOT_SIZE - SLOT_JSON_AT);
    const struct digest checksum = digest_of(json);
    memcpy(bytes + HEADER_SIZE + SLOT_CHECKSUM_AT, digest_text(arena, &checksum),
           SLOT_JSON_AT - SLOT_CHECKSUM_AT);
    if (json.length)
        memcpy(bytes + HEADER_SIZE + SLOT_JSON_AT, json.data, json.length);
    const struct problem problem = starter_parse(arena, file, "it", &starter);
    EXPECT(!problem.code || problem.code == PROBLEM_MALFORMED);
    /* No fuzzer guesses the program's hash, so the fields count even where that is wrong. */
    if (starter.name && starter.server && starter.platform.text[0] && starter.track.text[0])
        check_round_trip(arena, &launcher, &starter, (size_t)digest_key(&checksum));
}
