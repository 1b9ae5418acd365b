/* Command lines: a tree of commands, each with a table of options. Help, errors, suggestions,
 * man pages and completion all come from the tables. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/text/span.h"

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

#define OPTIONS_EACH(row, command) \
    for (const struct option_row *row = (command)->options; row && row->name; row++)

/* Its options are those that options_run() answers itself. */
extern const struct command options_of_every_program;

/* A program's main(): finds the command, reads its options and runs it, with SIGPIPE and SIGXFSZ
 * ignored. A command whose output could not be written has failed. */
int options_run(const struct command *program, int count, char **arguments);

/* Prints the problem, and gives the exit status: 0 with none, EXIT_USAGE for a wrong value
 * (PROBLEM_INVALID_FIELD or PROBLEM_MALFORMED), and otherwise 1. */
int options_report(struct problem problem);

/* "--data DIR" */
const char *option_spelling(struct arena *arena, const struct option_row *option);

/* "muster token revoke ID [OPTIONS]", for a command that is `called` "muster token revoke". */
const char *options_usage(struct arena *arena, const char *called, const struct command *command);

typedef void option_describer(struct buffer *out, struct arena *arena, const char *called,
                              const struct command *command);

/* Calls `describe` for the program and every command below it, each group before its members. */
void options_describe(struct buffer *out, const struct command *program,
                      option_describer *describe);
