/* Reads as much of an ELF or a PE file as a starter needs. */
#include "formats/starter/program.h"

#include <assert.h>
#include <string.h>

enum {
    ELF_MACHINE_AT = 18,
    ELF_X86_64 = 62,
    ELF_AARCH64 = 183,

    PE_POINTER_AT = 60,
    /* These are offsets from the signature "PE" of a 64-bit program. */
    PE_MACHINE_AT = 4,
    PE_MAGIC_AT = 24,
    PE_CHECKSUM_AT = 88,
    PE_CERTIFICATES_AT = 168, /* the position and the size of the Authenticode signature */
    PE_HEADER_SIZE = 176,
    PE_MAGIC_64 = 0x20b,
    PE_X86_64 = 0x8664,
    PE_AARCH64 = 0xaa64,
};

struct byte_range {
    size_t start;
    size_t length;
};

static size_t read_little_endian(struct span bytes, size_t at, size_t length)
{
    size_t number = 0;
    while (length--)
        number = number << 8 | (uint8_t)bytes.data[at + length];
    return number;
}

/* Lists the parts of the file that are not part of the build, in order, and returns their count. */
static size_t variable_ranges(const struct launcher_program *program, struct byte_range ranges[3])
{
    size_t count = 0;
    if (program->kind == PROGRAM_WINDOWS) {
        const size_t header = read_little_endian(program->bytes, PE_POINTER_AT, 4);
        ranges[count++] = (struct byte_range){header + PE_CHECKSUM_AT, 4};
        ranges[count++] = (struct byte_range){header + PE_CERTIFICATES_AT, 8};
    }
    ranges[count++] =
        (struct byte_range){program->slot + SLOT_CHECKSUM_AT, STARTER_SLOT_SIZE - SLOT_CHECKSUM_AT};
    return count;
}

struct content launcher_program_hash(const struct launcher_program *program, size_t size)
{
    static const uint8_t zeros[1024];
    assert(size >= program->slot + STARTER_SLOT_SIZE && size <= program->bytes.length);
    const uint8_t *bytes = (const uint8_t *)program->bytes.data;
    struct byte_range ranges[3];
    const size_t count = variable_ranges(program, ranges);
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        crypto_hash_sha256_update(&state, bytes + at, ranges[i].start - at);
        for (size_t done = 0; done < ranges[i].length; done += sizeof zeros)
            crypto_hash_sha256_update(&state, zeros, MIN(ranges[i].length - done, sizeof zeros));
        at = ranges[i].start + ranges[i].length;
    }
    crypto_hash_sha256_update(&state, bytes + at, size - at);
    struct content content = {.size = (int64_t)size};
    crypto_hash_sha256_final(&state, content.digest.bytes);
    return content;
}

char *launcher_program_copy_build(struct arena *arena, const struct launcher_program *program)
{
    char *copy = arena_copy(arena, program->bytes.data, (size_t)program->build.size);
    struct byte_range ranges[3];
    for (size_t i = variable_ranges(program, ranges); i--;)
        memset(copy + ranges[i].start, 0, ranges[i].length);
    return copy;
}

static bool read_slot_version(const char *slot, struct spelled_version *version)
{
    const size_t mark = sizeof STARTER_MARK - 1;
    const size_t length = strnlen(slot, SLOT_CHECKSUM_AT);
    return length < SLOT_CHECKSUM_AT && strncmp(slot, STARTER_MARK, mark) == 0 &&
           spelled_version_parse((struct span){slot + mark, length - mark}, version);
}

/* The mark also occurs as a constant of this code, but there no version follows it. */
static bool find_slot(struct launcher_program *program)
{
    const struct span bytes = program->bytes;
    for (size_t at = 0; at + STARTER_SLOT_SIZE <= bytes.length; at++)
        if (bytes.data[at] == STARTER_MARK[0] &&
            read_slot_version(bytes.data + at, &program->version)) {
            program->slot = at;
            return true;
        }
    return false;
}

static const char *machine_name(size_t number, size_t x86_64, size_t aarch64)
{
    return number == x86_64 ? "x86_64" : number == aarch64 ? "aarch64" : "";
}

/* Sets the kind, the machine, and the size of the file without its signature. */
static bool read_header(struct launcher_program *program, size_t *size)
{
    const struct span bytes = program->bytes;
    *size = bytes.length;
    if (memcmp(bytes.data, "\177ELF", 4) == 0) {
        program->kind = PROGRAM_LINUX;
        program->machine =
            machine_name(read_little_endian(bytes, ELF_MACHINE_AT, 2), ELF_X86_64, ELF_AARCH64);
        return true;
    }
    const size_t header = read_little_endian(bytes, PE_POINTER_AT, 4);
    if (memcmp(bytes.data, "MZ", 2) != 0 || header + PE_HEADER_SIZE > program->slot ||
        memcmp(bytes.data + header, "PE\0", 4) != 0 ||
        read_little_endian(bytes, header + PE_MAGIC_AT, 2) != PE_MAGIC_64)
        return false;
    program->kind = PROGRAM_WINDOWS;
    program->machine =
        machine_name(read_little_endian(bytes, header + PE_MACHINE_AT, 2), PE_X86_64, PE_AARCH64);
    const size_t signature = read_little_endian(bytes, header + PE_CERTIFICATES_AT, 4);
    const size_t length = read_little_endian(bytes, header + PE_CERTIFICATES_AT + 4, 4);
    if (signature >= program->slot + STARTER_SLOT_SIZE && signature + length == bytes.length)
        *size = signature;
    return true;
}

struct problem launcher_program_parse(struct span bytes, const char *what,
                                      struct launcher_program *program)
{
    *program = (struct launcher_program){.bytes = bytes};
    size_t size;
    if (bytes.length > STARTER_MAX_BYTES)
        return problem_of(PROBLEM_MALFORMED, "%.400s is too long for a launcher", what);
    if (!find_slot(program) || !read_header(program, &size))
        return problem_of(PROBLEM_MALFORMED,
                          "%.400s is damaged, or is not a muster-launcher that can be a starter",
                          what);
    program->build = launcher_program_hash(program, size);
    return NO_PROBLEM;
}
