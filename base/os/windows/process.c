/* The tree is a job object, and the helper is in another, which dies with this process. Both report
 * to one completion port. Windows may drop such reports, so they serve only to wake this process
 * and to learn exit codes: whether the tree has ended is asked of the job.
 *
 * A program may ask that its child leave the job, and fails to start it if the job forbids that. So
 * the tree runs in a second job, nested in the first. A child may leave only the inner one. */
#include "base/os/process.h"

#include "base/buffer.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "base/os/windows/wide.h"

#include <io.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

enum {
    KEY_TREE = 1,
    KEY_INNER,
    KEY_HELPER,
    POLL_MILLISECONDS = 1000,
    /* An exit code is known only for a process that was opened while it ran. */
    MAX_WATCHED = 64,
};

struct process_tree {
    struct process_tree_state state;
    HANDLE port;
    HANDLE job;
    HANDLE inner_job;
    HANDLE helper_job;
    HANDLE first;  /* NULL once it has ended */
    HANDLE helper; /* NULL if none is running */
    HANDLE watched[MAX_WATCHED];
    uint64_t last_exit_time; /* of the process in state.last */
    bool emptied;            /* the job has no process left */
};

/* Set on the thread that Windows starts for Ctrl-C, which has no context. */
static atomic_bool interrupted;

/* The game shares the console, and so gets the same event. */
static BOOL WINAPI on_console_event(DWORD event)
{
    (void)event;
    interrupted = true;
    return TRUE;
}

/* Quotes an argument so that CommandLineToArgvW() and the C library read it back: backslashes are
 * doubled only before a quote. */
static void add_argument(struct buffer *line, const char *argument)
{
    const bool quoted = !argument[0] || strpbrk(argument, " \t\n\v\"&|<>^()");
    buffer_add_text(line, quoted ? " \"" : " ");
    for (const char *rest = argument; *rest;) {
        const size_t slashes = strspn(rest, "\\");
        const char next = rest[slashes];
        buffer_add(line, rest, slashes);
        if (next == '"' || (!next && quoted))
            buffer_add(line, rest, slashes);
        if (next == '"')
            buffer_add_text(line, "\\");
        buffer_add(line, rest + slashes, next != '\0');
        rest += slashes + (next != '\0');
    }
    buffer_add_text(line, quoted ? "\"" : "");
}

static wchar_t *command_line(struct arena *arena, const struct process_command *command)
{
    struct buffer line = {0};
    buffer_format(&line, "\"%s\"", wide_to_utf8(arena, wide_plain_path(command->program).text));
    for (size_t i = 0; i < command->argument_count; i++)
        add_argument(&line, command->arguments[i]);
    wchar_t *wide = wide_from_utf8(arena, buffer_text(&line));
    buffer_free(&line);
    return wide;
}

static bool set_inherited(HANDLE handle, bool inherited)
{
    return handle && handle != INVALID_HANDLE_VALUE &&
           SetHandleInformation(handle, HANDLE_FLAG_INHERIT, inherited ? HANDLE_FLAG_INHERIT : 0);
}

/* Without streams to pass on, a console program gets those of its own new console. */
static STARTUPINFOW standard_streams(void)
{
    STARTUPINFOW start = {.cb = sizeof start,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    set_inherited(start.hStdInput, true);
    const bool has_output = set_inherited(start.hStdOutput, true);
    if (set_inherited(start.hStdError, true) || has_output)
        start.dwFlags = STARTF_USESTDHANDLES;
    return start;
}

/* The process is in the jobs before it runs, so that it starts nothing outside. `inner` may be
 * NULL. */
static struct problem start_in_job(HANDLE job, HANDLE inner, const struct process_command *command,
                                   DWORD flags, HANDLE *process)
{
    const struct wide_path program = wide_program_path(command->program);
    const struct wide_path folder = wide_plain_path(command->folder ? command->folder : ".");
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    HANDLE lock = command->lock < 0 ? NULL : (HANDLE)_get_osfhandle(command->lock);
    struct arena arena = {0};
    STARTUPINFOW start = standard_streams();
    PROCESS_INFORMATION started;
    set_inherited(lock, true);
    const struct problem problem =
        CreateProcessW(program.text, command_line(&arena, command), NULL, NULL, TRUE,
                       flags | CREATE_SUSPENDED, NULL, command->folder ? folder.text : NULL, &start,
                       &started)
            ? NO_PROBLEM
            : file_problem("start", command->program);
    set_inherited(lock, false);
    arena_free(&arena);
    if (problem.code)
        return problem;
    AssignProcessToJobObject(job, started.hProcess);
    if (inner)
        AssignProcessToJobObject(inner, started.hProcess);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    *process = started.hProcess;
    return NO_PROBLEM;
}

static HANDLE new_job(HANDLE port, uintptr_t key, DWORD limits)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    JOBOBJECT_ASSOCIATE_COMPLETION_PORT association = {(void *)key, port};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION settings = {.BasicLimitInformation.LimitFlags = limits};
    SetInformationJobObject(job, JobObjectAssociateCompletionPortInformation, &association,
                            sizeof association);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &settings, sizeof settings);
    return job;
}

struct problem process_tree_start(const struct process_command *command,
                                  struct process_tree **started)
{
    struct process_tree *tree = memory_alloc(1, sizeof *tree);
    tree->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    tree->job = new_job(tree->port, KEY_TREE, 0);
    tree->inner_job = new_job(tree->port, KEY_INNER, JOB_OBJECT_LIMIT_BREAKAWAY_OK);
    tree->helper_job = new_job(tree->port, KEY_HELPER, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    interrupted = false;
    SetConsoleCtrlHandler(on_console_event, TRUE);
    const struct problem problem =
        start_in_job(tree->job, tree->inner_job, command, 0, &tree->first);
    if (problem.code)
        process_tree_free(tree);
    else
        *started = tree;
    return problem;
}

static bool has_ended(HANDLE process)
{
    return process && WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
}

static void close_and_clear(HANDLE *handle)
{
    if (*handle)
        CloseHandle(*handle);
    *handle = NULL;
}

/* An exception that nothing handles becomes the exit code. Those of the system start with 0x80 or
 * 0xC0, and those of C++ and .NET with 0xE0. */
static struct process_ending ending_of(HANDLE process)
{
    DWORD code = 0;
    GetExitCodeProcess(process, &code);
    const bool stopped = code == STATUS_CONTROL_C_EXIT || code == DBG_TERMINATE_PROCESS;
    const bool crashed = code >> 24 == 0x80 || code >> 24 == 0xc0 || code >> 24 == 0xe0;
    return (struct process_ending){stopped   ? ENDING_STOPPED
                                   : crashed ? ENDING_CRASH
                                   : code    ? ENDING_FAILURE
                                             : ENDING_SUCCESS,
                                   (int)code};
}

/* A console's host ends after the programs that use it, and is not one of them. */
static bool is_console_host(HANDLE process)
{
    struct wide_path path;
    if (!QueryFullProcessImageNameW(process, 0, path.text, &(DWORD){WIDE_PATH_SIZE}))
        return false;
    const wchar_t *name = wcsrchr(path.text, L'\\');
    return name && _wcsicmp(name, L"\\conhost.exe") == 0;
}

static void watch(struct process_tree *tree, DWORD id)
{
    size_t free_place = 0;
    while (free_place < MAX_WATCHED && tree->watched[free_place])
        free_place++;
    if (free_place == MAX_WATCHED)
        return;
    HANDLE *place = &tree->watched[free_place];
    *place = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, id);
    if (*place && is_console_host(*place))
        close_and_clear(place);
}

static uint64_t exit_time(HANDLE process)
{
    FILETIME times[4] = {0};
    GetProcessTimes(process, &times[0], &times[1], &times[2], &times[3]);
    return (uint64_t)times[1].dwHighDateTime << 32 | times[1].dwLowDateTime;
}

static void note_ending(struct process_tree *tree, HANDLE *process)
{
    if (exit_time(*process) >= tree->last_exit_time) {
        tree->last_exit_time = exit_time(*process);
        tree->state.last = ending_of(*process);
    }
    close_and_clear(process);
}

struct process_tree_state process_tree_wait(struct process_tree *tree, int64_t milliseconds)
{
    DWORD wait = (DWORD)MIN(MAX(milliseconds, 0), tree->emptied ? 10 : POLL_MILLISECONDS);
    DWORD message;
    ULONG_PTR key;
    OVERLAPPED *id;
    for (; GetQueuedCompletionStatus(tree->port, &message, &key, &id, wait); wait = 0)
        if (key == KEY_TREE && message == JOB_OBJECT_MSG_NEW_PROCESS)
            watch(tree, (DWORD)(uintptr_t)id);
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {0};
    QueryInformationJobObject(tree->job, JobObjectBasicAccountingInformation, &counts,
                              sizeof counts, NULL);
    tree->emptied = !counts.ActiveProcesses;
    if (has_ended(tree->helper))
        close_and_clear(&tree->helper);
    if (has_ended(tree->first)) {
        tree->state.first = ending_of(tree->first);
        note_ending(tree, &tree->first);
    }
    /* A process leaves the job a moment before it has an exit code. */
    bool waiting = tree->first != NULL;
    for (HANDLE *each = tree->watched; each < tree->watched + MAX_WATCHED; each++) {
        /* Under Wine, a process also seems to have ended before its first thread starts. */
        if (has_ended(*each) && (tree->emptied || exit_time(*each)))
            note_ending(tree, each);
        waiting |= *each != NULL;
    }
    tree->state.ended = tree->emptied && !waiting;
    tree->state.stop_requested = interrupted;
    return tree->state;
}

void process_tree_start_helper(struct process_tree *tree, const struct process_helper *helper)
{
    struct arena arena = {0};
    const struct process_command command = {program_path(&arena), helper->arguments,
                                            helper->argument_count, .lock = -1};
    if (!tree->helper && command.program)
        start_in_job(tree->helper_job, NULL, &command, BELOW_NORMAL_PRIORITY_CLASS, &tree->helper);
    arena_free(&arena);
}

bool process_tree_has_helper(const struct process_tree *tree)
{
    return tree->helper != NULL;
}

void process_tree_kill(struct process_tree *tree)
{
    if (tree->first && TerminateProcess(tree->first, 1))
        WaitForSingleObject(tree->first, INFINITE);
}

void process_tree_free(struct process_tree *tree)
{
    if (tree->helper && TerminateProcess(tree->helper, 1))
        WaitForSingleObject(tree->helper, INFINITE);
    HANDLE *const handles[] = {&tree->helper,    &tree->first, &tree->helper_job,
                               &tree->inner_job, &tree->job,   &tree->port};
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        close_and_clear(handles[i]);
    for (size_t i = 0; i < MAX_WATCHED; i++)
        close_and_clear(&tree->watched[i]);
    SetConsoleCtrlHandler(on_console_event, FALSE);
    free(tree);
}

const char *process_describe_ending(const struct process_ending *ending, char text[static 48])
{
    if (ending->kind == ENDING_CRASH)
        snprintf(text, 48, "exception 0x%08X", (unsigned)ending->status);
    else
        snprintf(text, 48, "exit status %d", ending->status);
    return text;
}

int process_end_like(const struct process_ending *ending)
{
    return ending->status;
}
