#include "client/net/backoff.h"
#include "formats/json/document.h"
#include "formats/tuf/manifest.h"
#include "formats/tuf/metadata.h"
#include "tests/support/unit.h"

#include <sodium.h>

#define NOW INT64_C(1767614400000) /* 2026-01-05T12:00:00Z */

TEST(canonical_json_sorts_keys_and_escapes_only_quotes_and_backslashes)
{
    json_t *value =
        json_loads("{\"b\": [1, true, null], \"a\": \"\\n\\\"\\\\\\u00e9\", \"B\": {}}", 0, NULL);
    struct buffer out = {0};
    assert_true(document_canonical(&out, value));
    assert_string_equal(buffer_text(&out),
                        "{\"B\":{},\"a\":\"\n\\\"\\\\\xc3\xa9\",\"b\":[1,true,null]}");
    json_object_set_new(value, "c", json_real(1));
    assert_false(document_canonical(&out, value));
    json_decref(value);
    buffer_free(&out);
}

static struct tuf_metadata root_of(const struct tuf_signer signers[2], int64_t threshold)
{
    struct tuf_metadata root = {.role = TUF_ROOT, .version = 1};
    for (size_t role = 0; role < TUF_ROLES; role++)
        root.role_keys[role] =
            (struct tuf_role_keys){{signers[0].key, signers[1].key}, 2, threshold};
    return root;
}

static bool is_valid_root(struct arena *arena, struct span bytes)
{
    struct tuf_metadata root;
    return !tuf_parse(arena, TUF_ROOT, bytes, &root).code &&
           !tuf_check_signatures(&root, &root).code;
}

TEST(one_key_that_signs_twice_does_not_meet_a_threshold_of_two)
{
    assert_true(sodium_init() >= 0);
    struct arena arena = {0};
    const struct tuf_signer signers[] = {tuf_signer_new(), tuf_signer_new()};
    struct tuf_metadata root = root_of(signers, 2);
    tuf_sign(&arena, &root, NOW, signers, 2);
    assert_true(is_valid_root(&arena, root.bytes));
    tuf_sign(&arena, &root, NOW, (struct tuf_signer[]){signers[0], signers[0]}, 2);
    assert_false(is_valid_root(&arena, root.bytes));
    root.role_keys[TUF_ROOT].keys[1] = signers[0].key;
    tuf_sign(&arena, &root, NOW, signers, 1);
    assert_false(is_valid_root(&arena, root.bytes));
    arena_free(&arena);
}

TEST(no_byte_of_a_signed_file_can_change)
{
    struct arena arena = {0};
    const struct tuf_signer signers[] = {tuf_signer_from((uint8_t[32]){1}),
                                         tuf_signer_from((uint8_t[32]){2})};
    struct tuf_metadata root = root_of(signers, 1);
    tuf_sign(&arena, &root, NOW, signers, 1);
    char *copy = arena_text(&arena, root.bytes.data);
    struct random random = {7};
    for (size_t i = 0; i < root.bytes.length; i++) {
        copy[i] = (char)(copy[i] ^ 1 << random_below(&random, 7));
        assert_false(is_valid_root(&arena, (struct span){copy, root.bytes.length}));
        copy[i] = root.bytes.data[i];
    }
    assert_true(is_valid_root(&arena, span_of(copy)));
    assert_int_equal(tuf_check_fresh(&root, root.expires - 1, "our").code, PROBLEM_NONE);
    assert_int_equal(tuf_check_fresh(&root, root.expires, "our").code, PROBLEM_FORBIDDEN);
    arena_free(&arena);
}

/* Checks a release that holds the file "game", the folder "lib", the link "here" to ".", and one
 * more item at `path`. That item is a link if `target` is given, and otherwise a file. */
static struct problem check_with(const char *platform, const char *path, const char *target)
{
    struct manifest_item items[] = {
        {"game", ITEM_FILE, true},
        {"lib", ITEM_FOLDER},
        {"here", ITEM_LINK, .target = "."},
        {path, target ? ITEM_LINK : ITEM_FILE, .target = target},
    };
    struct manifest manifest = {.entry = "game", .notes = "", .items = {items, COUNT_OF(items)}};
    label_parse(span_of(platform), &manifest.id.platform);
    TRY(manifest_check(&manifest));
    return manifest_check_portable(&manifest);
}

TEST(paths_stay_inside_the_folder_and_apart_on_every_file_system)
{
    static const struct {
        const char *path;
        const char *target;
        const char *error;
    } cases[] = {
        {"lib/a b?.so", NULL, ""},
        {"lib/..a", NULL, ""},
        {"console.txt", NULL, ""},
        {"lib/up", "../game", ""},
        {"lib/top", "./..", ""},
        {"/etc/x", NULL, "leaves"},
        {"lib/../../x", NULL, "leaves"},
        {"..\\x", NULL, "backslash"},
        {"a\nb", NULL, "control"},
        {"\xc3\x28", NULL, "UTF-8"},
        {"", NULL, "empty"},
        {"lib//x", NULL, "empty"},
        {"here/x", NULL, "not in a folder"},
        {"game/x", NULL, "not in a folder"},
        {"game", NULL, "twice"},
        {"up", "..", "leaves"},
        {"lib/up", "../..", "leaves"},
        {"up", "here/..", "could leave"},
        {"GAME", NULL, "collide"},
        {"game. ", NULL, "collide"},
        {"Lib", "game", "collide"},
        {"lib/Aux.c", NULL, "device"},
        {"com1", NULL, "device"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct problem problem = check_with("linux", cases[i].path, cases[i].target);
        if (!problem.code != !cases[i].error[0] || !strstr(problem.detail, cases[i].error))
            fail_msg("%s: %s", cases[i].path, problem.detail);
    }
    assert_non_null(strstr(check_with("windows-x64", "a?", NULL).detail, "Windows forbids"));
}

TEST(backoff_doubles_up_to_its_limit_and_spreads_peers_out)
{
    struct random random = {1};
    for (int64_t failures = 1, max = 2 * SECOND; failures < 80; failures++) {
        int64_t shortest = INT64_MAX;
        int64_t longest = 0;
        for (int peer = 0; peer < 200; peer++) {
            const int64_t wait = backoff_wait(&random, failures, MINUTE) - MINUTE;
            shortest = MIN(shortest, wait);
            longest = MAX(longest, wait);
        }
        assert_in_range(shortest, max / 2, max * 6 / 10);
        assert_in_range(longest, max * 9 / 10, max);
        max = MIN(2 * max, 5 * MINUTE);
    }
}

RUN_TESTS(cmocka_unit_test(canonical_json_sorts_keys_and_escapes_only_quotes_and_backslashes),
          cmocka_unit_test(one_key_that_signs_twice_does_not_meet_a_threshold_of_two),
          cmocka_unit_test(no_byte_of_a_signed_file_can_change),
          cmocka_unit_test(paths_stay_inside_the_folder_and_apart_on_every_file_system),
          cmocka_unit_test(backoff_doubles_up_to_its_limit_and_spreads_peers_out))
