/* A starter is a copy of the launcher that knows its game. Every launcher is compiled with an empty
 * slot of STARTER_SLOT_SIZE bytes among its constants, and starter_make() fills that slot:
 *
 *     0      STARTER_MARK and the launcher's version, padded with zeros
 *     64     the SHA-256 of the JSON, in hexadecimal
 *     128    JSON with the members of struct starter, padded with zeros
 *
 * The slot lies inside the program, so an Authenticode signature covers it and does not move it.
 * The hashes detect damage. They do not stop an attacker, who could replace the whole program.
 *
 * Nothing here does I/O or keeps state, so any thread may call it. Results are in the arena. */
#pragma once

#include "base/crypto/digest.h"
#include "formats/tuf/release_id.h"

#define STARTER_MARK "muster-starter-slot:"

enum {
    STARTER_SLOT_SIZE = 32 * 1024,
    STARTER_MAX_BYTES = 64 * 1024 * 1024, /* of a launcher or a starter */
    STARTER_MAX_NAME_BYTES = 400,
};

enum program_kind {
    PROGRAM_LINUX,   /* ELF */
    PROGRAM_WINDOWS, /* PE */
};

/* The file of a launcher or a starter. */
struct launcher_program {
    struct span bytes;
    enum program_kind kind;
    const char *machine; /* "x86_64", "aarch64", or "" for any other */
    struct spelled_version version;
    size_t slot; /* its offset */
    /* Identifies the compiled program, without the slot's content and an Authenticode signature. So
     * a launcher and the starters that are made from it have the same build. */
    struct content build;
};

struct starter {
    const char *name;
    const char *server;
    struct label platform;
    struct label track;
    struct digest game; /* the hash of the game's first root, which outlasts any change of keys */
    struct span root;   /* the TUF root to trust first */
    bool is_signed;     /* a signing command may have appended to the file */
    struct content build;
};

/* Finds the slot in a file, which is not copied. A problem is PROBLEM_MALFORMED, and calls the file
 * `what`. */
struct problem launcher_program_parse(struct span bytes, const char *what,
                                      struct launcher_program *program);

/* Returns a copy of the launcher with its slot filled, and without any signature that it had.
 * `starter->build` is ignored. Fails if the starter is invalid or does not fit. */
struct problem starter_make(struct arena *arena, const struct launcher_program *launcher,
                            const struct starter *starter, struct span *bytes);

/* Takes a slot of STARTER_SLOT_SIZE bytes. */
bool starter_slot_is_empty(const char *slot);

/* Parses a whole file, and checks that nothing but a signature has changed it since
 * starter_make(). A problem is PROBLEM_MALFORMED, and calls the file `what`. */
struct problem starter_parse(struct arena *arena, struct span bytes, const char *what,
                             struct starter *starter);

/* Returns the game's name, followed by the track in brackets unless that is the default. */
const char *starter_title(struct arena *arena, const struct starter *starter);

/* Returns whether a game's name is one line of UTF-8 with 1 to STARTER_MAX_NAME_BYTES bytes. */
bool starter_name_is_valid(const char *name);

/* Turns any text into a file's name that is valid and harmless on Linux, Windows and macOS. */
const char *starter_file_name(struct arena *arena, const char *name);
