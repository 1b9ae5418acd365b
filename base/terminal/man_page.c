#include "base/terminal/man_page.h"

#include "base/product.h"

#include <ctype.h>
#include <stdarg.h>

/* troff would set these as typographic marks, which cannot be pasted into a shell. */
static const char *const escapes[128] = {
    ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
    ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",  ['\n'] = "\n\\&",
};

void man_page_line(struct buffer *out, const char *macro, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&arena, format, arguments);
    va_end(arguments);

    buffer_format(out, "%s%s", macro, macro[0] ? " " : text[0] == '.' ? "\\&" : "");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < COUNT_OF(escapes) && escapes[*at])
            buffer_add_text(out, escapes[*at]);
        else if (*at == ',' && at[1] != ' ')
            buffer_add_text(out, ",\\:"); /* a long list may break here */
        else
            buffer_add_char(out, (char)*at);
    buffer_add_char(out, '\n');
    arena_free(&arena);
}

void man_page_open(struct buffer *out, const char *name, int section, const char *summary)
{
    buffer_add_text(out, ".TH ");
    for (const char *letter = name; *letter; letter++)
        buffer_add_char(out, (char)toupper((unsigned char)*letter));
    buffer_format(out, " %d \"\" \"Muster " MUSTER_VERSION "\"\n.nh\n.ad l\n", section);
    man_page_line(out, ".SH", "NAME");
    man_page_line(out, "", "%s - %c%s", name, tolower((unsigned char)summary[0]), summary + 1);
}

static void write_command(struct buffer *out, struct arena *arena, const char *full_name,
                          const struct command *command)
{
    if (command->commands)
        return;
    man_page_line(out, ".SS", "%s", options_usage(arena, full_name, command));
    man_page_line(out, "", "%s.", command->summary);
    OPTIONS_EACH (option, command) {
        man_page_line(out, ".TP\n.B", "%s", options_synopsis(arena, option));
        man_page_line(out, "", "%s%s", option->about,
                      option->flags & OPTION_REPEATS ? " (one or more)" : "");
    }
    if (command->examples) {
        buffer_add_text(out, ".PP\n.EX\n");
        man_page_line(out, "", "%.*s", (int)strlen(command->examples) - 1, command->examples);
        buffer_add_text(out, ".EE\n");
    }
}

void man_page_of_program(struct buffer *out, const struct command *program)
{
    man_page_open(out, program->name, 1, program->summary);
    man_page_line(out, ".SH", "SYNOPSIS");
    man_page_line(out, ".B", "%s", program->name);
    man_page_line(out, "", "COMMAND [OPTIONS]");
    man_page_line(out, ".SH", "OPTIONS");
    OPTIONS_EACH (option, &options_common) {
        man_page_line(out, ".TP\n.B", "%s %s", option->name, option->value ? option->value : "");
        man_page_line(out, "", "%s", option->about);
    }
    man_page_line(out, ".SH", "COMMANDS");
    options_visit(out, program, write_command);
}
