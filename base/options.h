/* Command lines: a tree of commands, each with a table of options. Help, errors and suggestions
 * all come from the tables. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

enum {
    EXIT_USAGE = 2, /* a wrong call or setting */
};

/* In a struct of options, a switch is a bool, an option that repeats a struct option_list, and any
 * other a `const char *`. */
struct option_list {
    const char **items;
    size_t count;
};

enum {
    OPTION_REQUIRED = 1 << 0,
    OPTION_REPEATS = 1 << 1,
};

struct option_row {
    /* "--data". A name without dashes, such as "FOLDER", is given by its place. "--" takes all
     * that follows a bare --, and must repeat. */
    const char *name;
    const char *value; /* "DIR", or NULL for a switch and for one given by its place */
    size_t offset;
    unsigned flags;
    const char *about;
};

/* Has either `commands` or `run`. */
struct command {
    const char *name;
    const char *summary;
    const struct command *const *commands; /* ended by NULL */
    const struct option_row *options;      /* ended by a NULL name */
    size_t size;                           /* of its struct of options */
    const char *examples;                  /* lines for --help */
    int (*run)(const void *options);       /* gives the exit status */
};

/* Finds the command, reads its options and runs it. Handles --help and --version. */
int options_run(const struct command *program, int count, char **arguments);

/* Prints the problem, and gives the exit status: 0 with none, EXIT_USAGE for a wrong value
 * (PROBLEM_INVALID_FIELD or PROBLEM_MALFORMED), and otherwise 1. */
int options_report(struct problem problem);
