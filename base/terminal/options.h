/* Command-line parsing. A program is a tree of commands, and each command has a table of options.
 * options_run() finds the command, fills that command's own struct of options through the offsets
 * in the table, and calls its `run`. Help, error messages, suggestions, man pages and shell
 * completion are all generated from the same tables. */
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

struct options_parser;

struct option_row {
    /* A name such as "--data". A name without dashes, such as "FOLDER", is a positional argument.
     * The name "--" collects every argument after a bare --, and needs OPTION_REPEATS. */
    const char *name;
    const char *value; /* "DIR", or NULL for a switch or a positional argument */
    size_t offset;     /* of its member in the command's struct of options */
    unsigned flags;
    const char *about;
};

/* An option of a whole program, such as a settings file, that gives other options their values. A
 * command that has a row of the same name handles the option itself. */
struct defaults_option {
    struct option_row row; /* without an offset */
    /* Is called with the option's value, and calls options_set_default(). */
    struct problem (*apply)(const char *value, struct options_parser *parser);
};

/* A command has either subcommands in `commands`, or a `run` function. */
struct command {
    const char *name;
    const char *summary;
    const struct command *const *commands;  /* ended by NULL */
    const struct option_row *options;       /* ended by a NULL name */
    size_t size;                            /* of its struct of options */
    const char *examples;                   /* lines for --help */
    int (*run)(const void *options);        /* returns the exit status */
    const struct defaults_option *defaults; /* optional, and only in a program */
};

#define OPTIONS_EACH(row, command) \
    for (const struct option_row *row = (command)->options; row && row->name; row++)

/* The options that options_run() handles itself, such as --help. */
extern const struct command options_common;

/* Does the work of main(): finds the command, parses its options, runs it and returns the exit
 * status. It ignores SIGPIPE and SIGXFSZ. A command fails if its output could not be written. */
int options_run(const struct command *program, int count, char **arguments);

/* Gives an option a copy of the value, if the command has that option and it was not given. */
void options_set_default(struct options_parser *parser, const char *name, const char *value);

/* Prints the problem, if any, and returns the exit status: 0 for no problem, EXIT_USAGE for
 * PROBLEM_INVALID_FIELD or PROBLEM_MALFORMED, and 1 otherwise. */
int options_report(struct problem problem);

/* Returns the option as help shows it, such as "--data DIR". */
const char *options_synopsis(struct arena *arena, const struct option_row *option);

/* Returns a usage line such as "muster token revoke ID [OPTIONS]", where `full_name` is "muster
 * token revoke". */
const char *options_usage(struct arena *arena, const char *full_name,
                          const struct command *command);

typedef void options_visitor(struct buffer *out, struct arena *arena, const char *full_name,
                             const struct command *command);

/* Calls `visit` for the program and every command below it, each group before its members. */
void options_visit(struct buffer *out, const struct command *program, options_visitor *visit);
