#include "base/terminal/options.h"

#include "base/os/file.h"
#include "base/product.h"
#include "base/terminal/man_page.h"
#include "base/terminal/shell_completion.h"
#include "base/text/escape.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

const struct command options_of_every_program = {
    .options =
        (const struct option_row[]){
            {"--help", .about = "Show how to call it, or the command that this follows"},
            {"--version", .about = "Show the version"},
            {"--generate", "WHAT",
             .about = "Print the man page (man) or completion (bash, zsh, fish)"},
            {0},
        },
};

struct reading {
    struct arena arena;
    const struct command *program;
    const struct command *command;
    const char *called; /* "muster token create" */
    char **next;        /* ended by NULL */
    char *values;
    bool answered;
};

static bool is_placed(const struct option_row *option)
{
    return option->name[0] != '-';
}

const char *option_spelling(struct arena *arena, const struct option_row *option)
{
    return option->value ? arena_format(arena, "%s %s", option->name, option->value) : option->name;
}

const char *options_usage(struct arena *arena, const char *called, const struct command *command)
{
    OPTIONS_EACH (option, command)
        if (option->flags & OPTION_REQUIRED)
            called = arena_format(arena, "%s %s", called, option_spelling(arena, option));
    return arena_format(arena, "%s %s", called, command->commands ? "COMMAND" : "[OPTIONS]");
}

static void describe_below(struct buffer *out, struct arena *arena, const char *called,
                           const struct command *command, option_describer *describe)
{
    describe(out, arena, called, command);
    for (const struct command *const *each = command->commands; each && *each; each++)
        describe_below(out, arena, arena_format(arena, "%s %s", called, (*each)->name), *each,
                       describe);
}

void options_describe(struct buffer *out, const struct command *program, option_describer *describe)
{
    struct arena arena = {0};
    describe_below(out, &arena, program->name, program, describe);
    arena_free(&arena);
}

static void print_options(struct arena *arena, const struct command *command)
{
    OPTIONS_EACH (option, command)
        printf("  %-24s %s\n", option_spelling(arena, option), option->about);
}

static void print_help(struct reading *reading)
{
    const struct command *command = reading->command;
    printf("%s.\n\nUsage: %s\n\n", command->summary,
           options_usage(&reading->arena, reading->called, command));
    for (size_t i = 0; command->commands && command->commands[i]; i++)
        printf("  %-12s %s\n", command->commands[i]->name, command->commands[i]->summary);
    print_options(&reading->arena, command);
    if (command->commands && command == reading->program) {
        putchar('\n');
        print_options(&reading->arena, &options_of_every_program);
    }
    if (command->examples)
        printf("\nExamples:\n%s", command->examples);
    if (command->commands)
        printf("\nEach command has its own --help.\n");
}

/* Answers the words that any command takes. */
static bool answer(struct reading *reading, const char *word)
{
    const bool is_group = reading->command->commands != NULL;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 ||
        (is_group && strcmp(word, "help") == 0))
        print_help(reading);
    else if (is_group && strcmp(word, "--version") == 0)
        printf("%s " MUSTER_VERSION "\n", reading->program->name);
    else
        return false;
    return reading->answered = true;
}

static struct problem generate(struct reading *reading, const char *wanted)
{
    static const struct {
        const char *name;
        void (*write)(struct buffer *out, const struct command *program);
    } forms[] = {{"man", man_page_of_program},
                 {"bash", shell_completion_bash},
                 {"zsh", shell_completion_zsh},
                 {"fish", shell_completion_fish}};
    for (size_t i = 0; wanted && i < COUNT_OF(forms); i++)
        if (strcmp(forms[i].name, wanted) == 0) {
            struct buffer out = {0};
            forms[i].write(&out, reading->program);
            fputs(buffer_text(&out), stdout);
            buffer_free(&out);
            reading->answered = true;
            return NO_PROBLEM;
        }
    return problem_of(PROBLEM_MALFORMED, "--generate takes man, bash, zsh or fish");
}

static struct problem enter_command(struct reading *reading)
{
    const char *word = *reading->next;
    if (!word) {
        print_help(reading);
        return problem_of(PROBLEM_MALFORMED, "name a command");
    }
    reading->next++;
    if (answer(reading, word))
        return NO_PROBLEM;
    struct span rest = span_of(word);
    if (span_skip(&rest, "--generate") && (!rest.length || span_skip(&rest, "=")))
        return generate(reading, rest.length ? rest.data : *reading->next);
    struct nearest nearest = {.wanted = word};
    for (const struct command *const *each = reading->command->commands; *each; each++) {
        if (strcmp((*each)->name, word) == 0) {
            reading->command = *each;
            reading->called = arena_format(&reading->arena, "%s %s", reading->called, word);
            return NO_PROBLEM;
        }
        nearest_offer(&nearest, (*each)->name);
    }
    return problem_of(PROBLEM_MALFORMED, "there is no command \"%s\". Did you mean \"%s %s\"?",
                      word, reading->called, nearest.best);
}

static bool is_given(const struct reading *reading, const struct option_row *option)
{
    const void *member = reading->values + option->offset;
    if (option->flags & OPTION_REPEATS)
        return ((const struct option_list *)member)->count > 0;
    return option->value || is_placed(option) ? *(const char *const *)member != NULL
                                              : *(const bool *)member;
}

static void store(struct reading *reading, const struct option_row *option, const char *value)
{
    void *member = reading->values + option->offset;
    if (option->flags & OPTION_REPEATS)
        *ARENA_PUSH(&reading->arena, *(struct option_list *)member) = value;
    else if (value)
        *(const char **)member = value;
    else
        *(bool *)member = true;
}

static struct problem take_placed(struct reading *reading, const char *word)
{
    OPTIONS_EACH (each, reading->command)
        if (is_placed(each) && (each->flags & OPTION_REPEATS || !is_given(reading, each))) {
            store(reading, each, word);
            return NO_PROBLEM;
        }
    return problem_of(PROBLEM_MALFORMED, "did not expect \"%s\". See \"%s --help\"", word,
                      reading->called);
}

static struct problem take_value(struct reading *reading, const struct option_row *option,
                                 const char *attached)
{
    if (strcmp(option->name, "--") == 0) {
        while (*reading->next)
            store(reading, option, *reading->next++);
        return NO_PROBLEM;
    }
    if (attached && !option->value)
        return problem_of(PROBLEM_MALFORMED, "%s takes no value", option->name);
    if (option->value && !attached) {
        if (!*reading->next || strncmp(*reading->next, "--", 2) == 0)
            return problem_of(PROBLEM_MALFORMED, "%s needs a value: %s", option->name,
                              option_spelling(&reading->arena, option));
        attached = *reading->next++;
    }
    store(reading, option, attached);
    return NO_PROBLEM;
}

static struct problem take_option(struct reading *reading, const char *word)
{
    const char *equals = strchr(word, '=');
    const char *name = arena_copy(&reading->arena, word, strcspn(word, "="));
    struct nearest nearest = {.wanted = name};
    nearest_offer(&nearest, "--help");
    OPTIONS_EACH (each, reading->command) {
        if (strcmp(each->name, name) == 0)
            return take_value(reading, each, equals ? equals + 1 : NULL);
        if (!is_placed(each))
            nearest_offer(&nearest, each->name);
    }
    return problem_of(PROBLEM_MALFORMED, "\"%s\" has no option %s. Did you mean %s?",
                      reading->called, name, nearest.best);
}

static struct problem read_all(struct reading *reading)
{
    while (reading->command->commands && !reading->answered)
        TRY(enter_command(reading));
    reading->values = arena_alloc(&reading->arena, 1, reading->command->size);
    while (*reading->next && !reading->answered) {
        const char *word = *reading->next++;
        if (!answer(reading, word))
            TRY(word[0] == '-' && word[1] ? take_option(reading, word)
                                          : take_placed(reading, word));
    }
    OPTIONS_EACH (each, reading->command)
        if (!reading->answered && each->flags & OPTION_REQUIRED && !is_given(reading, each))
            return problem_of(PROBLEM_MALFORMED, "\"%s\" needs %s", reading->called,
                              option_spelling(&reading->arena, each));
    return NO_PROBLEM;
}

/* A reader that has had enough, such as head, is no failure. */
static struct problem finish_output(void)
{
    const bool failed = fflush(stdout) != 0 || ferror(stdout);
    return failed && errno != EPIPE ? file_problem("write to", "standard output") : NO_PROBLEM;
}

int options_run(const struct command *program, int count, char **arguments)
{
    /* A closed connection and a file at its size limit are errors to report, not reasons to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct reading reading = {.program = program,
                              .command = program,
                              .called = program->name,
                              .next = arguments + (count > 0)};
    int status = options_report(read_all(&reading));
    if (!status && !reading.answered)
        status = reading.command->run(reading.values);
    arena_free(&reading.arena);
    return status ? status : options_report(finish_output());
}

int options_report(struct problem problem)
{
    if (!problem.code)
        return EXIT_SUCCESS;
    struct buffer line = {0};
    escape_line(&line, span_of(problem.detail));
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, buffer_text(&line));
    buffer_free(&line);
    const bool usage = problem.code == PROBLEM_INVALID_FIELD || problem.code == PROBLEM_MALFORMED;
    return usage ? EXIT_USAGE : EXIT_FAILURE;
}
