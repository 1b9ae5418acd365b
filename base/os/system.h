/* What the operating system knows: the time, the machine, the environment and the running program.
 * All text is UTF-8. Any thread may call these, except where a comment says otherwise. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* In milliseconds. Read them through system_clock in base/clock.h. The steady time goes on while
 * the machine is suspended. */
int64_t system_wall_time(void);
int64_t system_steady_time(void);

void system_sleep(int64_t milliseconds);

/* Fills up to 256 bytes from the system's random source. Returns false if it has none. */
bool system_random(void *bytes, size_t size);

/* Returns `size` uninitialised bytes, for free(), in huge pages where the system offers them
 * without privileges. Returns NULL if there is no memory. */
void *system_alloc_huge(size_t size);

/* Returns the system and the processor, such as "Linux-x86_64", in the arena. */
const char *system_platform(struct arena *arena);

/* Between these two calls, the calling thread prints and parses numbers with a decimal point,
 * whatever locale the program has chosen. Pass the first's result to the second. */
void *system_enter_c_locale(void);
void system_leave_c_locale(void *previous);

/* Returns a variable's value in the arena, or NULL if it is not set. */
const char *environment_get(struct arena *arena, const char *name);
/* Sets a variable for this process and those that it starts. No other thread may be running. */
void environment_set(const char *name, const char *value);

/* The first call in the main() of a program that also runs on Windows. There it replaces the
 * arguments with UTF-8 ones, and sends output to the terminal that started the program, if any. */
void program_start(int *count, char ***arguments);

/* Makes a write to a closed pipe or past the file size limit fail, and not end the process. */
void program_ignore_write_signals(void);

/* Returns the name that the program was started by, for messages. */
const char *program_name(void);
/* Returns the absolute path of the program's file in the arena, or NULL. */
const char *program_path(struct arena *arena);

/* Returns whether standard error is a terminal. */
bool program_has_terminal(void);
