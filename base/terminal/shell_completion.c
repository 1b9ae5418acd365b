/* Each script finds the command from the words before the cursor, then offers what may follow it.
 */
#include "base/terminal/shell_completion.h"

enum operand {
    OPERAND_TEXT,
    OPERAND_FILE,
    OPERAND_FOLDER,
};

static enum operand operand_of(const struct option_row *option)
{
    const struct span word = span_of(option->value ? option->value : option->name);
    if (span_is(word, "DIR") || span_is(word, "FOLDER") || span_is(word, "APP"))
        return OPERAND_FOLDER;
    return span_is(word, "FILE") || span_is(word, "PATH") ? OPERAND_FILE : OPERAND_TEXT;
}

static bool is_named(const struct option_row *option)
{
    return option->name[0] == '-' && option->name[2];
}

/* Appends the text in single quotes, in a form that all three shells read. Each character in
 * `special` also gets a backslash. */
static void add_quoted(struct buffer *out, const char *text, const char *special)
{
    buffer_add_char(out, '\'');
    for (; *text; text++)
        if (*text == '\'')
            buffer_add_text(out, "'\\''");
        else
            buffer_format(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    buffer_add_char(out, '\'');
}

static void bash_case(struct buffer *out, struct arena *arena, const char *full_name,
                      const struct command *command)
{
    static const char *const actions[] = {"none", "file", "directory"};
    const char *positional = "";
    buffer_format(out, "    '%s'%s)\n        words='", full_name,
                  command->commands ? "" : arena_format(arena, " | '%s '*", full_name));
    for (size_t i = 0; command->commands && command->commands[i]; i++)
        buffer_format(out, "%s ", command->commands[i]->name);
    OPTIONS_EACH (option, command)
        if (is_named(option))
            buffer_format(out, "%s ", option->name);
        else if (operand_of(option))
            positional = actions[operand_of(option)];
    buffer_format(out, "--help%s'\n", strchr(full_name, ' ') ? "" : " --version");
    if (positional[0])
        buffer_format(out, "        [[ $2 == -* ]] || action=%s\n", positional);
    OPTIONS_EACH (option, command)
        if (is_named(option) && option->value)
            buffer_format(out, "        [[ $option != %s ]] || action=%s\n", option->name,
                          actions[operand_of(option)]);
    buffer_add_text(out, "        ;;\n");
}

void shell_completion_bash(struct buffer *out, const struct command *program)
{
    buffer_format(out,
                  "_%s() {\n"
                  "    local words='' action='' option=$3 IFS=' '\n"
                  "    local called=(%s \"${COMP_WORDS[@]:1:COMP_CWORD-1}\")\n"
                  "    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
                  "    case ${called[*]} in\n",
                  program->name, program->name);
    options_visit(out, program, bash_case);
    buffer_format(out,
                  "    esac\n"
                  "    COMPREPLY=()\n"
                  "    if [[ -z $action ]]; then\n"
                  "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
                  "    elif [[ $action != none ]]; then\n"
                  "        compopt -o filenames 2>/dev/null\n"
                  "        mapfile -t COMPREPLY < <(compgen -A \"$action\" -- \"$2\")\n"
                  "    fi\n"
                  "}\n"
                  "complete -F _%s %s\n",
                  program->name, program->name);
}

static void zsh_arguments(struct buffer *out, struct arena *arena, const char *full_name,
                          const struct command *command)
{
    static const char *const actions[] = {" ", "_files", "_directories"};
    int depth = 0;
    for (const char *space = full_name; (space = strchr(space, ' ')); space++)
        depth++;
    buffer_format(out,
                  "'%s' | '%s '*)\n    shift %d words\n    ((CURRENT -= %d))\n"
                  "    _arguments -S --help",
                  full_name, full_name, depth, depth);
    OPTIONS_EACH (option, command) {
        const char *action = actions[operand_of(option)];
        const char *star = option->flags & OPTION_REPEATS ? "*" : "";
        if (!is_named(option)) {
            buffer_format(out, " \\\n        '%s:%s:%s'", star, option->name, action);
            continue;
        }
        buffer_format(out, " \\\n        '%s%s%s['", star, option->name, option->value ? "=" : "");
        add_quoted(out, option->about, "[]\\");
        buffer_add_text(out, "']'");
        if (option->value) {
            buffer_add_char(out, ':');
            add_quoted(out, option->value, ":");
            add_quoted(out, arena_format(arena, ":%s", action), "");
        }
    }
    buffer_add_text(out, "\n    ;;\n");
}

static void zsh_case(struct buffer *out, struct arena *arena, const char *full_name,
                     const struct command *command)
{
    if (!command->commands) {
        zsh_arguments(out, arena, full_name, command);
        return;
    }
    buffer_format(out, "'%s')\n    local -a choices=(\n", full_name);
    for (const struct command *const *each = command->commands; *each; each++) {
        buffer_format(out, "        %s:", (*each)->name);
        add_quoted(out, (*each)->summary, "");
        buffer_add_char(out, '\n');
    }
    buffer_add_text(out, "    )\n    _describe command choices\n    ;;\n");
}

void shell_completion_zsh(struct buffer *out, const struct command *program)
{
    buffer_format(
        out, "#compdef %s\n\nlocal -a called=(%s ${words[2,CURRENT-1]})\ncase \"$called\" in\n",
        program->name, program->name);
    options_visit(out, program, zsh_case);
    buffer_add_text(out, "esac\n");
}

static void fish_lines(struct buffer *out, struct arena *arena, const char *full_name,
                       const struct command *command)
{
    static const char *const actions[] = {"-f", "-F", "-f -a '(__fish_complete_directories)'"};
    const struct span program = {full_name, strcspn(full_name, " ")};
    const char *start =
        arena_format(arena, "complete -c %.*s -n '__%.*s_after \"%s%s\"'", SPAN_ARGUMENTS(program),
                     SPAN_ARGUMENTS(program), full_name, command->commands ? "" : "( .*)?");
    for (size_t i = 0; command->commands && command->commands[i]; i++) {
        buffer_format(out, "%s -a %s -d ", start, command->commands[i]->name);
        add_quoted(out, command->commands[i]->summary, "\\");
        buffer_add_char(out, '\n');
    }
    OPTIONS_EACH (option, command) {
        buffer_add_text(out, start);
        if (is_named(option))
            buffer_format(out, " -l %s%s", option->name + 2, option->value ? " -r" : "");
        buffer_format(out, " %s -d ", actions[operand_of(option)]);
        add_quoted(out, option->about, "\\");
        buffer_add_char(out, '\n');
    }
}

void shell_completion_fish(struct buffer *out, const struct command *program)
{
    buffer_format(out,
                  "function __%s_after\n"
                  "    set -l called %s (commandline -opc)[2..]\n"
                  "    string match -qr \"^$argv[1]\\$\" -- \"$called\"\n"
                  "end\n"
                  "complete -c %s -f\n"
                  "complete -c %s -l help\n",
                  program->name, program->name, program->name, program->name);
    options_visit(out, program, fish_lines);
}
