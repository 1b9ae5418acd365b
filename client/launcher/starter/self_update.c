#include "client/launcher/starter/self_update.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/program_file.h"
#include "base/os/system.h"
#include "base/terminal/options.h"
#include "client/launcher/versions.h"
#include "client/net/trust.h"

#include <stdio.h>

#define TEST_TIMEOUT (30 * SECOND)

enum {
    RETRIES = 3,
    MAX_STATE_BYTES = 1024,
    /* A launcher that hangs is ended by the player, and gets this many tries. */
    MAX_HANDOVERS = 2,
    HANDOVER_POLL_MILLISECONDS = 100,
};

/* A launcher's file, read into the install's arena. */
struct launcher_file {
    const char *path;
    struct launcher_program program;
    bool is_intact; /* as far as is known: only a starter holds a hash of itself */
};

static const char *state_path(struct install *install, const char *name)
{
    return install_path(install, ".launcher/self/%s", name);
}

static const char *successor_path(struct install *install)
{
    return install_path(install, ".launcher/self/successor%s", program_file_suffix);
}

const char *self_installed_path(struct install *install)
{
    return install_path(install, "muster-launcher%s", program_file_suffix);
}

/* A signing command may have appended to a starter, so its build is the one that it states. */
static struct problem parse_launcher(struct install *install, struct span bytes, const char *what,
                                     struct launcher_file *file)
{
    struct starter starter;
    TRY(launcher_program_parse(bytes, what, &file->program));
    const bool is_starter = !starter_slot_is_empty(bytes.data + file->program.slot);
    file->is_intact = !is_starter || !starter_parse(&install->arena, bytes, what, &starter).code;
    if (is_starter && file->is_intact)
        file->program.build = starter.build;
    return NO_PROBLEM;
}

static struct problem read_launcher(struct install *install, const char *path,
                                    struct launcher_file *file)
{
    struct span bytes;
    *file = (struct launcher_file){path};
    TRY(file_read(&install->arena, path, STARTER_MAX_BYTES, &bytes));
    return parse_launcher(install, bytes, path, file);
}

static struct problem read_running(struct install *install, struct launcher_file *file)
{
    const char *path = program_path(&install->arena);
    return read_launcher(install, path ? path : program_name(), file);
}

static const char *retired_path(struct install *install, const struct digest *build)
{
    return install_path(install, ".launcher/self/retired/%s", digest_text(&install->arena, build));
}

static bool is_retired(struct install *install, const struct digest *build)
{
    return file_exists(retired_path(install, build));
}

static struct problem retire(struct install *install, const struct digest *build)
{
    TRY(file_make_folder(state_path(install, "retired"), 0777));
    return file_replace(retired_path(install, build), span_of(""), 0644);
}

static bool is_newer(struct install *install, const struct launcher_program *launcher,
                     const struct launcher_program *other)
{
    const int order = spelled_version_compare(&launcher->version, &other->version);
    return !is_retired(install, &launcher->build.digest) &&
           (order > 0 || (order == 0 && is_retired(install, &other->build.digest)));
}

struct problem self_install(struct install *install)
{
    struct launcher_file running;
    struct launcher_file installed;
    TRY(read_running(install, &running));
    if (read_launcher(install, self_installed_path(install), &installed).code ||
        !installed.is_intact)
        TRY(file_remove(state_path(install, "seen"))); /* a newer one must be fetched again */
    else if (!is_newer(install, &running.program, &installed.program))
        return NO_PROBLEM;
    return program_file_replace(installed.path, running.program.bytes);
}

struct problem self_update_test(struct install *install)
{
    struct launch_target current;
    struct trust trust;
    struct http_client *client;
    TRY(install_read_settings(install));
    TRY(versions_current(install, &current));
    TRY(trust_load(&install->arena, state_path(install, "test"), &trust));
    TRY(http_client_open(&(struct http_client_options){install->server, NULL, RETRIES}, &client));
    const struct problem problem = trust_refresh(&trust, client, clock_now(&system_clock).wall);
    http_client_close(client);
    return problem;
}

/* The copy lacks the timestamp, so a test that has passed leaves that as its proof. */
static struct problem prepare_test(struct install *install)
{
    static const char *const names[] = {"root.json", "snapshot.json", "targets.json"};
    TRY(file_remove(state_path(install, "test")));
    TRY(file_make_folder(state_path(install, "test"), 0777));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TRY(file_copy(install_path(install, ".launcher/trusted/%s", names[i]),
                      install_path(install, ".launcher/self/test/%s", names[i])));
    return NO_PROBLEM;
}

/* A problem other than PROBLEM_UNAVAILABLE tells how the program failed. */
static struct problem run_test(struct install *install, const char *program)
{
    const char *const arguments[] = {"self-test", "--dir", install->folder};
    struct process_tree *tree;
    const struct problem problem = process_tree_start(
        &(struct process_command){program, arguments, COUNT_OF(arguments), .lock = -1}, &tree);
    if (problem.code)
        return problem_of(PROBLEM_FORBIDDEN, "%s", problem.detail);
    const int64_t deadline = clock_now(&system_clock).steady + TEST_TIMEOUT;
    struct process_tree_state state = {0};
    for (int64_t left = TEST_TIMEOUT; !state.ended && left > 0;
         left = deadline - clock_now(&system_clock).steady)
        state = process_tree_wait(tree, left);
    process_tree_kill(tree);
    process_tree_free(tree);
    char how[48];
    if (state.stop_requested)
        return problem_of(PROBLEM_UNAVAILABLE, "its test was interrupted");
    if (!state.ended)
        return problem_of(PROBLEM_FORBIDDEN, "its test did not end");
    if (state.first.kind != ENDING_SUCCESS ||
        !file_exists(state_path(install, "test/timestamp.json")))
        return problem_of(PROBLEM_FORBIDDEN, "it failed its test, with %s",
                          process_describe_ending(&state.first, how));
    return NO_PROBLEM;
}

static struct problem download(struct install *install, const struct manifest_launcher *offered,
                               struct span *bytes)
{
    const struct transfer transfer = {
        .path = arena_format(&install->arena, "/updates/files/%s",
                             digest_text(&install->arena, &offered->content.digest)),
        .description = "the launcher",
        .max_reply = MIN(offered->content.size, STARTER_MAX_BYTES)};
    struct http_client *client;
    TRY(http_client_open(&(struct http_client_options){install->server, NULL, RETRIES}, &client));
    const struct problem problem = http_client_call(client, transfer, &install->arena, bytes);
    http_client_close(client);
    TRY(problem);
    const struct content content = content_of_bytes(*bytes);
    return content_equal(&content, &offered->content)
               ? NO_PROBLEM
               : problem_of(PROBLEM_FORBIDDEN, "it was changed: its hash is not the signed one");
}

static struct problem check_claims(struct install *install, const struct manifest_launcher *offered,
                                   struct span bytes)
{
    struct launcher_file file;
    TRY(parse_launcher(install, bytes, "it", &file));
    if (spelled_version_compare(&file.program.version, &offered->version) != 0 ||
        !digest_equal(&file.program.build.digest, &offered->build))
        return problem_of(PROBLEM_FORBIDDEN,
                          "it is not the version or the build that the manifest names");
    return NO_PROBLEM;
}

/* Leaves a successor that has passed its test at `path`, and retires one that is at fault. */
static struct problem fetch_and_test(struct install *install,
                                     const struct manifest_launcher *offered, const char *path)
{
    struct span bytes;
    TRY(download(install, offered, &bytes));
    struct problem fault = check_claims(install, offered, bytes);
    if (!fault.code) {
        TRY(program_file_replace(path, bytes));
        TRY(prepare_test(install));
        fault = run_test(install, path);
    }
    if (!fault.code || fault.code == PROBLEM_UNAVAILABLE)
        return fault;
    /* If this launcher fails the same test, the network or the server is at fault. */
    TRY(prepare_test(install));
    TRY(self_update_test(install));
    TRY(retire(install, &offered->build));
    return fault;
}

/* `present` lists the launchers that are here already, the running one first. */
static struct problem take_successor(struct install *install,
                                     const struct manifest_launcher *offered,
                                     const struct launcher_file *present, size_t count)
{
    const char *path = install_path(install, ".launcher/self/untested%s", program_file_suffix);
    struct problem problem = fetch_and_test(install, offered, path);
    if (!problem.code)
        problem = program_file_remove(successor_path(install));
    for (size_t i = 0; i < count && !problem.code; i++)
        problem = retire(install, &present[i].program.build.digest);
    if (!problem.code)
        problem = file_rename(path, successor_path(install));
    file_remove(path);
    file_remove(state_path(install, "test"));
    if (problem.code)
        return problem_of(problem.code, "launcher %s was not taken: %.450s", offered->version.text,
                          problem.detail);
    fprintf(stderr, "muster-launcher: launcher %s is ready for the next start\n",
            offered->version.text);
    return NO_PROBLEM;
}

/* `takes_equal` says whether another build of the same version counts as newer. */
static struct problem consider(struct install *install, const struct manifest_launcher *offered,
                               bool takes_equal)
{
    struct launcher_file present[3];
    if (!offered->content.size || is_retired(install, &offered->build))
        return NO_PROBLEM;
    TRY(read_running(install, &present[0]));
    size_t count = 1;
    count += !read_launcher(install, self_installed_path(install), &present[count]).code;
    count += !read_launcher(install, successor_path(install), &present[count]).code;
    for (size_t i = 0; i < count; i++) {
        const int order = spelled_version_compare(&offered->version, &present[i].program.version);
        if (order < 0 || (order == 0 && !takes_equal) ||
            digest_equal(&offered->build, &present[i].program.build.digest))
            return NO_PROBLEM;
    }
    return take_successor(install, offered, present, count);
}

static bool read_seen(struct install *install, struct spelled_version *release,
                      struct digest *build)
{
    struct span rest;
    struct span word;
    return !file_read(&install->arena, state_path(install, "seen"), MAX_STATE_BYTES, &rest).code &&
           span_split(&rest, ' ', &word) && spelled_version_parse(word, release) &&
           digest_parse(rest, build);
}

static struct problem check_locked(struct install *install)
{
    struct launch_target current;
    struct spelled_version seen_release;
    struct digest seen_build;
    struct manifest manifest;
    TRY(install_read_settings(install));
    TRY(versions_current(install, &current));
    const bool has_seen = read_seen(install, &seen_release, &seen_build);
    if ((has_seen && spelled_version_compare(&current.version, &seen_release) <= 0) ||
        versions_read_mark(install, &current.version) == MARK_ROLLED_BACK)
        return NO_PROBLEM;
    TRY(versions_read_manifest(install, &current.version, &manifest));
    TRY(file_make_folder(state_path(install, ""), 0777));
    /* A launcher that came from elsewhere stays until the studio has changed the release's. */
    const struct manifest_launcher *offered = &manifest.launcher;
    TRY(consider(install, offered,
                 file_exists(self_installed_path(install)) ||
                     (has_seen && !digest_equal(&offered->build, &seen_build))));
    const char *seen = arena_format(&install->arena, "%s %s", current.version.text,
                                    digest_text(&install->arena, &offered->build));
    return file_replace(state_path(install, "seen"), span_of(seen), 0644);
}

struct problem self_update_check(struct install *install)
{
    int lock;
    if (install_lock(install, INSTALL_LOCK_UPDATE, FILE_LOCK_EXCLUSIVE | FILE_LOCK_NO_WAIT, &lock)
            .code)
        return NO_PROBLEM;
    const struct problem problem = check_locked(install);
    file_close(lock);
    return problem;
}

/* Returns whether the install has a launcher that is newer than the running one. */
static bool find_newer(struct install *install, struct launcher_file *running,
                       struct launcher_file *newer)
{
    const char *const paths[] = {successor_path(install), self_installed_path(install)};
    const char *own_path = program_path(&install->arena);
    for (size_t i = 0; own_path && i < COUNT_OF(paths); i++)
        if (strcmp(paths[i], own_path) != 0 && !read_launcher(install, paths[i], newer).code &&
            !read_running(install, running).code &&
            is_newer(install, &newer->program, &running->program))
            return true;
    return false;
}

/* Retires the launcher that failed, and puts the running one in its place. A build that was only
 * damaged on this disk has another hash now, so the intact one is fetched again. */
static void give_up_on(struct install *install, const struct launcher_file *failed,
                       const struct launcher_file *running)
{
    fprintf(stderr, "muster-launcher: launcher %s did not start the game, so %s goes on\n",
            failed->program.version.text, running->program.version.text);
    options_report(retire(install, &failed->program.build.digest));
    options_report(strcmp(failed->path, successor_path(install)) == 0
                       ? program_file_remove(failed->path)
                       : program_file_replace(failed->path, running->program.bytes));
    file_remove(state_path(install, "seen"));
    file_remove(state_path(install, "handover"));
}

/* Returns false if the other launcher ended by itself before it got to start the game. */
static bool follow(struct install *install, const struct process_command *command,
                   struct process_ending *ending)
{
    const char *handover = state_path(install, "handover");
    struct process_tree *tree;
    if (options_report(process_tree_start(command, &tree)))
        return false;
    struct process_tree_state state = {0};
    bool took_over = false;
    while (!state.ended) {
        state = process_tree_wait(tree, took_over ? MINUTE : HANDOVER_POLL_MILLISECONDS);
        took_over = took_over || !file_exists(handover);
    }
    process_tree_free(tree);
    *ending = state.first;
    return took_over || state.stop_requested || ending->kind == ENDING_STOPPED;
}

bool self_update_hand_over(struct install *install, const char *const *arguments, size_t count,
                           struct process_ending *ending)
{
    struct launcher_file running;
    struct launcher_file newer;
    if (!find_newer(install, &running, &newer) ||
        versions_current(install, &(struct launch_target){0}).code)
        return false;
    /* The file has one byte for each handover that was not taken up. */
    const char *handover = state_path(install, "handover");
    const int64_t earlier = file_status(handover).size;
    if (earlier < MAX_HANDOVERS) {
        const char *tally = arena_format(&install->arena, "%*s", (int)earlier + 1, "");
        if (file_make_folder(state_path(install, ""), 0777).code ||
            file_replace(handover, span_of(tally), 0644).code)
            return false;
        if (follow(install, &(struct process_command){newer.path, arguments, count, .lock = -1},
                   ending))
            return true;
    }
    give_up_on(install, &newer, &running);
    return false;
}

void self_update_note_start(struct install *install, bool started)
{
    struct launcher_file successor;
    struct launcher_file running;
    file_remove(state_path(install, "handover"));
    if (!started || read_launcher(install, successor_path(install), &successor).code ||
        read_running(install, &running).code ||
        !content_equal(&running.program.build, &successor.program.build))
        return;
    /* Windows starts the helper from the running file, so that stays until its copy runs. */
    if (strcmp(running.path, self_installed_path(install)) == 0)
        program_file_remove(successor.path);
    else
        options_report(self_install(install));
}
