#include "base/terminal/options.h"

#include "base/os/file.h"
#include "base/os/system.h"
#include "base/product.h"
#include "base/terminal/man_page.h"
#include "base/terminal/shell_completion.h"
#include "base/text/escape.h"
#include "base/text/passwords.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

const struct command options_common = {
    .options =
        (const struct option_row[]){
            {"--help", .about = "Show how to call it, or the command that this follows"},
            {"--version", .about = "Show the version"},
            {"--generate", "WHAT",
             .about = "Print the man page (man) or completion (bash, zsh, fish)"},
            {0},
        },
};

struct options_parser {
    struct arena arena;
    const struct command *program;
    const struct command *command;
    const char *full_name; /* "muster token create" */
    char **next;           /* the remaining arguments, ended by NULL */
    char *values;          /* the command's struct of options */
    bool finished;         /* help or the like was printed, so no command runs */
};

static bool is_positional(const struct option_row *option)
{
    return option->name[0] != '-';
}

const char *options_synopsis(struct arena *arena, const struct option_row *option)
{
    return option->value ? arena_format(arena, "%s %s", option->name, option->value) : option->name;
}

const char *options_usage(struct arena *arena, const char *full_name, const struct command *command)
{
    OPTIONS_EACH (option, command)
        if (option->flags & OPTION_REQUIRED)
            full_name = arena_format(arena, "%s %s", full_name, options_synopsis(arena, option));
    return arena_format(arena, "%s %s", full_name, command->commands ? "COMMAND" : "[OPTIONS]");
}

static void visit_tree(struct buffer *out, struct arena *arena, const char *full_name,
                       const struct command *command, options_visitor *visit)
{
    visit(out, arena, full_name, command);
    for (const struct command *const *each = command->commands; each && *each; each++)
        visit_tree(out, arena, arena_format(arena, "%s %s", full_name, (*each)->name), *each,
                   visit);
}

void options_visit(struct buffer *out, const struct command *program, options_visitor *visit)
{
    struct arena arena = {0};
    visit_tree(out, &arena, program->name, program, visit);
    arena_free(&arena);
}

static void print_options(struct arena *arena, const struct command *command)
{
    OPTIONS_EACH (option, command)
        printf("  %-24s %s\n", options_synopsis(arena, option), option->about);
}

static void print_help(struct options_parser *parser)
{
    const struct command *command = parser->command;
    printf("%s.\n\nUsage: %s\n\n", command->summary,
           options_usage(&parser->arena, parser->full_name, command));
    for (size_t i = 0; command->commands && command->commands[i]; i++)
        printf("  %-12s %s\n", command->commands[i]->name, command->commands[i]->summary);
    print_options(&parser->arena, command);
    if (command->commands && command == parser->program) {
        putchar('\n');
        print_options(&parser->arena, &options_common);
    }
    if (command->examples)
        printf("\nExamples:\n%s", command->examples);
    if (command->commands)
        printf("\nEach command has its own --help.\n");
}

/* Handles --help and --version. Returns false for any other word. */
static bool handle_common_option(struct options_parser *parser, const char *word)
{
    const bool is_group = parser->command->commands != NULL;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 ||
        (is_group && strcmp(word, "help") == 0))
        print_help(parser);
    else if (is_group && strcmp(word, "--version") == 0)
        printf("%s " MUSTER_VERSION "\n", parser->program->name);
    else
        return false;
    return parser->finished = true;
}

static struct problem generate(struct options_parser *parser, const char *format)
{
    static const struct {
        const char *name;
        void (*write)(struct buffer *out, const struct command *program);
    } formats[] = {{"man", man_page_of_program},
                   {"bash", shell_completion_bash},
                   {"zsh", shell_completion_zsh},
                   {"fish", shell_completion_fish}};
    for (size_t i = 0; format && i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].name, format) == 0) {
            struct buffer out = {0};
            formats[i].write(&out, parser->program);
            fputs(buffer_text(&out), stdout);
            buffer_free(&out);
            parser->finished = true;
            return NO_PROBLEM;
        }
    return problem_of(PROBLEM_MALFORMED, "--generate takes man, bash, zsh or fish");
}

static struct problem enter_command(struct options_parser *parser)
{
    const char *word = *parser->next;
    if (!word) {
        print_help(parser);
        return problem_of(PROBLEM_MALFORMED, "name a command");
    }
    parser->next++;
    if (handle_common_option(parser, word))
        return NO_PROBLEM;
    struct span rest = span_of(word);
    if (span_skip(&rest, "--generate") && (!rest.length || span_skip(&rest, "=")))
        return generate(parser, rest.length ? rest.data : *parser->next);
    struct nearest nearest = {.wanted = word};
    for (const struct command *const *each = parser->command->commands; *each; each++) {
        if (strcmp((*each)->name, word) == 0) {
            parser->command = *each;
            parser->full_name = arena_format(&parser->arena, "%s %s", parser->full_name, word);
            return NO_PROBLEM;
        }
        nearest_offer(&nearest, (*each)->name);
    }
    return problem_of(PROBLEM_MALFORMED, "there is no command \"%s\". Did you mean \"%s %s\"?",
                      word, parser->full_name, nearest.best);
}

static bool is_given(const struct options_parser *parser, const struct option_row *option)
{
    const void *member = parser->values + option->offset;
    if (option->flags & OPTION_REPEATS)
        return ((const struct option_list *)member)->count > 0;
    return option->value || is_positional(option) ? *(const char *const *)member != NULL
                                                  : *(const bool *)member;
}

static void store(struct options_parser *parser, const struct option_row *option, const char *value)
{
    void *member = parser->values + option->offset;
    if (option->flags & OPTION_REPEATS)
        *ARENA_PUSH(&parser->arena, *(struct option_list *)member) = value;
    else if (value)
        *(const char **)member = value;
    else
        *(bool *)member = true;
}

static struct problem parse_positional(struct options_parser *parser, const char *word)
{
    OPTIONS_EACH (each, parser->command)
        if (is_positional(each) && (each->flags & OPTION_REPEATS || !is_given(parser, each))) {
            store(parser, each, word);
            return NO_PROBLEM;
        }
    return problem_of(PROBLEM_MALFORMED, "did not expect \"%s\". See \"%s --help\"", word,
                      parser->full_name);
}

static struct problem parse_value(struct options_parser *parser, const struct option_row *option,
                                  const char *attached)
{
    if (strcmp(option->name, "--") == 0) {
        while (*parser->next)
            store(parser, option, *parser->next++);
        return NO_PROBLEM;
    }
    if (attached && !option->value)
        return problem_of(PROBLEM_MALFORMED, "%s takes no value", option->name);
    if (option->value && !attached) {
        if (!*parser->next || strncmp(*parser->next, "--", 2) == 0)
            return problem_of(PROBLEM_MALFORMED, "%s needs a value: %s", option->name,
                              options_synopsis(&parser->arena, option));
        attached = *parser->next++;
    }
    store(parser, option, attached);
    return NO_PROBLEM;
}

static struct problem parse_option(struct options_parser *parser, const char *word)
{
    const char *equals = strchr(word, '=');
    const char *name = arena_copy(&parser->arena, word, strcspn(word, "="));
    struct nearest nearest = {.wanted = name};
    nearest_offer(&nearest, "--help");
    OPTIONS_EACH (each, parser->command) {
        if (strcmp(each->name, name) == 0)
            return parse_value(parser, each, equals ? equals + 1 : NULL);
        if (!is_positional(each))
            nearest_offer(&nearest, each->name);
    }
    return problem_of(PROBLEM_MALFORMED, "\"%s\" has no option %s. Did you mean %s?",
                      parser->full_name, name, nearest.best);
}

static const struct option_row *find_option(const struct command *command, const char *name)
{
    OPTIONS_EACH (each, command)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

void options_set_default(struct options_parser *parser, const char *name, const char *value)
{
    const struct option_row *option = find_option(parser->command, name);
    if (option && !is_given(parser, option))
        store(parser, option, arena_text(&parser->arena, value));
}

/* Returns a copy of the tree in which each command has the option. Its value is stored after the
 * command's own struct of options. Help, man pages and completion then need no special case. */
static const struct command *add_to_each(struct arena *arena, const struct command *command,
                                         const struct defaults_option *option)
{
    struct command *copy = arena_alloc(arena, 1, sizeof *copy);
    *copy = *command;
    if (command->commands) {
        ARRAY_OF(const struct command *) commands = {0};
        for (const struct command *const *each = command->commands; *each; each++) {
            const struct command *member = add_to_each(arena, *each, option);
            *ARENA_PUSH(arena, commands) = member;
        }
        *ARENA_PUSH(arena, commands) = NULL;
        copy->commands = commands.items;
    } else if (!find_option(command, option->row.name)) {
        ARRAY_OF(struct option_row) rows = {0};
        OPTIONS_EACH (each, command)
            *ARENA_PUSH(arena, rows) = *each;
        struct option_row added = option->row;
        added.offset = (command->size / sizeof(const char *) + 1) * sizeof(const char *);
        *ARENA_PUSH(arena, rows) = added;
        *ARENA_PUSH(arena, rows) = (struct option_row){0};
        copy->options = rows.items;
        copy->size = added.offset + sizeof(const char *);
        copy->defaults = option;
    }
    return copy;
}

static struct problem apply_defaults(struct options_parser *parser)
{
    const struct defaults_option *defaults = parser->command->defaults;
    const struct option_row *option =
        defaults && !parser->finished ? find_option(parser->command, defaults->row.name) : NULL;
    if (!option || !is_given(parser, option))
        return NO_PROBLEM;
    const void *member = parser->values + option->offset;
    return defaults->apply(*(const char *const *)member, parser);
}

static struct problem parse_arguments(struct options_parser *parser)
{
    while (parser->command->commands && !parser->finished)
        TRY(enter_command(parser));
    parser->values = arena_alloc(&parser->arena, 1, parser->command->size);
    while (*parser->next && !parser->finished) {
        const char *word = *parser->next++;
        if (!handle_common_option(parser, word))
            TRY(word[0] == '-' && word[1] ? parse_option(parser, word)
                                          : parse_positional(parser, word));
    }
    TRY(apply_defaults(parser));
    OPTIONS_EACH (each, parser->command)
        if (!parser->finished && each->flags & OPTION_REQUIRED && !is_given(parser, each))
            return problem_of(PROBLEM_MALFORMED, "\"%s\" needs %s", parser->full_name,
                              options_synopsis(&parser->arena, each));
    return NO_PROBLEM;
}

/* EPIPE is not a failure: it means that a reader such as head has stopped reading. */
static struct problem finish_output(void)
{
    const bool failed = fflush(stdout) != 0 || ferror(stdout);
    return failed && errno != EPIPE ? file_problem("write to", "standard output") : NO_PROBLEM;
}

int options_run(const struct command *program, int count, char **arguments)
{
    program_ignore_write_signals();
    struct options_parser parser = {.program = program,
                                    .command = program,
                                    .full_name = program->name,
                                    .next = arguments + (count > 0)};
    if (program->defaults)
        parser.program = parser.command = add_to_each(&parser.arena, program, program->defaults);
    int status = options_report(parse_arguments(&parser));
    if (!status && !parser.finished)
        status = parser.command->run(parser.values);
    arena_free(&parser.arena);
    return status ? status : options_report(finish_output());
}

int options_report(struct problem problem)
{
    if (!problem.code)
        return EXIT_SUCCESS;
    struct buffer line = {0};
    passwords_hide(problem.detail);
    escape_line(&line, span_of(problem.detail));
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_name(), buffer_text(&line));
    buffer_free(&line);
    const bool usage = problem.code == PROBLEM_INVALID_FIELD || problem.code == PROBLEM_MALFORMED;
    return usage ? EXIT_USAGE : EXIT_FAILURE;
}
