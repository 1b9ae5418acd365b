/* How the launcher reads launcher.conf and launch.conf. */
#include "base/clock.h"
#include "base/os/file.h"
#include "client/launcher/install.h"

#include "tests/support/unit.h"

#include <stdlib.h>

static void open_empty_install(struct install *install)
{
    char folder[] = "/tmp/muster-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    *install = (struct install){0};
    assert_false(install_open(folder, install).code);
}

static void remove_install(struct install *install)
{
    assert_false(file_remove(install->folder).code);
    install_close(install);
}

static struct problem read_settings(struct install *install, const char *text)
{
    assert_false(file_replace(install_path(install, "launcher.conf"), span_of(text), 0644).code);
    return install_read_settings(install);
}

TEST(settings_may_have_comments_quotes_indents_and_any_line_ending)
{
    static const char *const texts[] = {
        "server = https://game.example:8443\ntrack = alpha\ntrack = beta\ntrial = 2m",
        "; mine\r\nSERVER=\"https://game.example:8443\" # home\r\n  "
        "track=beta;new\r\n\ttrial=2m\r\n",
        "# mine\rserver = https://game.example:8443\r\rtrack = beta\rtrial = 2m\r",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct install install;
        open_empty_install(&install);
        assert_string_equal(read_settings(&install, texts[i]).detail, "");
        assert_string_equal(install.server, "https://game.example:8443");
        assert_string_equal(install.track.text, "beta");
        assert_int_equal(install.trial, 2 * MINUTE);
        remove_install(&install);
    }
}

TEST(an_error_quotes_the_first_bad_line_with_its_number)
{
    static const char *const bad_lines[] = {"trak = beta", "track", "trial = soon",
                                            "[launcher] track = beta"};
    struct install install;
    open_empty_install(&install);
    for (size_t i = 0; i < COUNT_OF(bad_lines); i++) {
        const struct problem problem = read_settings(
            &install, arena_format(&install.arena, "server = a\n\n%s\nalso wrong\n", bad_lines[i]));
        assert_string_equal(problem.detail,
                            install_path(&install,
                                         "launcher.conf, line 3: cannot understand \"%s\"",
                                         bad_lines[i]));
    }
    remove_install(&install);
}

TEST(a_long_entry_point_with_punctuation_is_read_back_as_it_was_written)
{
    struct install install;
    open_empty_install(&install);
    struct launch_target written = {.entry =
                                        arena_format(&install.arena, "\"a ;b #c=d:%01000d\"", 0)};
    assert_true(spelled_version_parse(span_of("1.2"), &written.version));
    assert_false(install_write_launch(&install, &written).code);
    struct launch_target read;
    assert_false(install_read_launch(&install, &read).code);
    assert_string_equal(read.entry, written.entry);
    assert_string_equal(read.version.text, "1.2");
    remove_install(&install);
}

RUN_TESTS(cmocka_unit_test(settings_may_have_comments_quotes_indents_and_any_line_ending),
          cmocka_unit_test(an_error_quotes_the_first_bad_line_with_its_number),
          cmocka_unit_test(a_long_entry_point_with_punctuation_is_read_back_as_it_was_written))
