/* The windows of desktop.h. The progress window is a task dialog on a thread of its own, so that it
 * stays responsive while the main thread waits for the network or the disk. */
#include "base/os/desktop.h"
#include "base/os/thread.h"
#include "base/os/windows/wide.h"

#include <commctrl.h>
#include <stdlib.h>

enum {
    DIALOG_WIDTH = 240, /* in dialog units */
    LABEL_CHARACTERS = 80,
};

struct progress_window {
    struct thread *thread; /* NULL if it could not be started */
    struct monitor *monitor;
    const wchar_t *title;
    /* The monitor guards these. */
    struct arena arena;
    const wchar_t *line;
    int percent; /* -1 until it is known */
    bool closing;
    /* Only the dialog's thread uses this. */
    const wchar_t *shown_line;
};

static bool is_closing(struct progress_window *window)
{
    monitor_lock(window->monitor);
    const bool closing = window->closing;
    monitor_unlock(window->monitor);
    return closing;
}

static void draw(struct progress_window *window, HWND dialog)
{
    monitor_lock(window->monitor);
    const wchar_t *line = window->line;
    const int percent = window->percent;
    monitor_unlock(window->monitor);
    if (line == window->shown_line || percent < 0)
        return;
    if (!window->shown_line)
        SendMessageW(dialog, TDM_SET_MARQUEE_PROGRESS_BAR, FALSE, 0);
    window->shown_line = line;
    SendMessageW(dialog, TDM_UPDATE_ELEMENT_TEXT, TDE_CONTENT, (LPARAM)line);
    SendMessageW(dialog, TDM_SET_PROGRESS_BAR_POS, (WPARAM)percent, 0);
}

static HRESULT CALLBACK on_event(HWND dialog, UINT event, WPARAM first, LPARAM second,
                                 LONG_PTR context)
{
    (void)first;
    (void)second;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct progress_window *window = (struct progress_window *)context;
    if (event == TDN_CREATED)
        SendMessageW(dialog, TDM_SET_PROGRESS_BAR_MARQUEE, TRUE, 0);
    else if (event == TDN_BUTTON_CLICKED && !is_closing(window))
        TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
    else if (event == TDN_TIMER && is_closing(window))
        PostMessageW(dialog, TDM_CLICK_BUTTON, IDCANCEL, 0);
    else if (event == TDN_TIMER)
        draw(window, dialog);
    return S_OK;
}

static void run_dialog(void *context)
{
    struct progress_window *window = context;
    monitor_lock(window->monitor);
    const TASKDIALOGCONFIG config = {.cbSize = sizeof config,
                                     .dwFlags = TDF_SHOW_MARQUEE_PROGRESS_BAR | TDF_CALLBACK_TIMER |
                                                TDF_CAN_BE_MINIMIZED,
                                     .dwCommonButtons = TDCBF_CANCEL_BUTTON,
                                     .pszWindowTitle = window->title,
                                     .pszMainInstruction = window->title,
                                     .pszContent = window->line,
                                     .pfCallback = on_event,
                                     .lpCallbackData = (LONG_PTR)window,
                                     .cxWidth = DIALOG_WIDTH};
    monitor_unlock(window->monitor);
    TaskDialogIndirect(&config, NULL, NULL, NULL);
}

struct progress_window *progress_window_open(const char *title, const char *line)
{
    struct progress_window *window = memory_alloc(1, sizeof *window);
    window->monitor = monitor_new();
    window->title = wide_from_utf8(&window->arena, title);
    /* The label keeps the width of its first text, so that is padded. */
    window->line = wide_from_utf8(&window->arena,
                                  arena_format(&window->arena, "%-*s", LABEL_CHARACTERS, line));
    window->percent = -1;
    SetProcessDPIAware();
    if (thread_start(run_dialog, window, &window->thread).code)
        window->thread = NULL;
    return window;
}

void progress_window_set(struct progress_window *window, const char *line, int percent)
{
    monitor_lock(window->monitor);
    window->line = wide_from_utf8(&window->arena, line);
    window->percent = percent;
    monitor_unlock(window->monitor);
}

void progress_window_close(struct progress_window *window)
{
    if (!window)
        return;
    monitor_lock(window->monitor);
    window->closing = true;
    monitor_unlock(window->monitor);
    if (window->thread)
        thread_join(window->thread);
    monitor_free(window->monitor);
    arena_free(&window->arena);
    free(window);
}

bool message_box(enum message_kind kind, const char *title, const char *text)
{
    static const UINT styles[] = {[MESSAGE_NOTICE] = MB_ICONINFORMATION,
                                  [MESSAGE_ERROR] = MB_ICONERROR,
                                  [MESSAGE_QUESTION] = MB_ICONQUESTION | MB_YESNO | MB_DEFBUTTON2};
    const DWORD errors = GetFileType(GetStdHandle(STD_ERROR_HANDLE));
    if (errors == FILE_TYPE_DISK || errors == FILE_TYPE_PIPE)
        return true;
    struct arena arena = {0};
    SetProcessDPIAware();
    const int answer = MessageBoxW(NULL, wide_from_utf8(&arena, text),
                                   wide_from_utf8(&arena, title), styles[kind] | MB_SETFOREGROUND);
    arena_free(&arena);
    return answer != IDNO;
}
