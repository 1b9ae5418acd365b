/* `muster settings`: prints the table of settings as a sample file or as a man page. */
#include "base/terminal/man_page.h"
#include "base/text/passwords.h"
#include "cli/commands.h"
#include "cli/serve.h"
#include "server/settings/table.h"

#include <stdio.h>

enum {
    COMMENT_WIDTH = 98,
};

struct settings_options {
    bool man;
    const char *config;
};

static const char *const introduction[] = {
    "A settings file is named with --config. MUSTER_SECTION_KEY in the environment beats it, and "
    "--set section.key=value beats both.",
    "Write durations as 90s, 15m, 48h or 14d, sizes as 64K, 1M or 4G, and lists with commas. "
    "A limit of 0 is off. A comment starts with # or ; and a value may stand in quotes.",
};

static const char *key_of(const struct setting *setting)
{
    return strchr(setting->name, '.') + 1;
}

static struct span section_of(const struct setting *setting)
{
    return (struct span){setting->name, strcspn(setting->name, ".")};
}

static bool starts_section(const struct setting *setting)
{
    return setting == setting_table ||
           strncmp(setting->name, setting[-1].name, section_of(setting).length + 1) != 0;
}

static void write_comment(struct buffer *out, const char *text)
{
    struct span rest = span_of(text);
    size_t width = 0;
    buffer_add_char(out, '#');
    for (struct span word; span_split(&rest, ' ', &word); width += word.length + 1) {
        if (width + word.length > COMMENT_WIDTH) {
            buffer_add_text(out, "\n#");
            width = 0;
        }
        buffer_format(out, " %.*s", SPAN_ARGUMENTS(word));
    }
    buffer_add_char(out, '\n');
}

/* A setting that is not at its default is written without a #. */
static void write_sample(struct buffer *out, const struct settings *settings)
{
    struct arena arena = {0};
    write_comment(out, "Every setting of Muster, at its default. To change one, remove its #.");
    for (size_t i = 0; i < COUNT_OF(introduction); i++) {
        buffer_add_text(out, "#\n");
        write_comment(out, introduction[i]);
    }
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (starts_section(setting))
            buffer_format(out, "\n[%.*s]\n", SPAN_ARGUMENTS(section_of(setting)));
        buffer_add_char(out, '\n');
        write_comment(out, setting->about);
        char *value = arena_text(&arena, settings->written[setting - setting_table]);
        passwords_hide(value);
        if (strcmp(value, setting->fallback) != 0)
            buffer_format(out, "%s = \"%s\"\n", key_of(setting), value);
        else
            buffer_format(out, "#%s =%s%s\n", key_of(setting), value[0] ? " " : "", value);
    }
    arena_free(&arena);
}

static void write_man_page(struct buffer *out)
{
    man_page_open(out, "muster.conf", 5, "The settings of a Muster server");
    man_page_line(out, ".SH", "DESCRIPTION");
    for (size_t i = 0; i < COUNT_OF(introduction); i++) {
        man_page_line(out, "", "%s", introduction[i]);
        buffer_add_text(out, ".PP\n");
    }
    man_page_line(out, "", "Each key stands below its [section], and is shown with its default.");
    man_page_line(out, ".SH", "SETTINGS");
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (starts_section(setting))
            man_page_line(out, ".SS", "[%.*s]", SPAN_ARGUMENTS(section_of(setting)));
        man_page_line(out, ".TP\n.B", "%s = %s", key_of(setting), setting->fallback);
        man_page_line(out, "", "%s It takes %s.", setting->about, setting->kind->expected);
    }
}

static struct problem print_settings(const void *parsed, struct settings *settings)
{
    const struct settings_options *options = parsed;
    if (options->config)
        TRY(serve_read_settings(&(struct serve_options){.config = options->config}, settings));
    struct buffer out = {0};
    if (options->man)
        write_man_page(&out);
    else
        write_sample(&out, settings);
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
    return NO_PROBLEM;
}

static int run(const void *options)
{
    return serve_with_settings(options, print_settings);
}

const struct command settings_command = {
    .name = "settings",
    .summary = "Print a settings file with every setting and its default",
    .options =
        (const struct option_row[]){
            {"--man", NULL, offsetof(struct settings_options, man), 0, "As a man page"},
            {"--config", "FILE", offsetof(struct settings_options, config), 0,
             "Check a settings file, and print it with its values filled in"},
            {0},
        },
    .size = sizeof(struct settings_options),
    .examples = "  muster settings > muster.conf\n",
    .run = run,
};
