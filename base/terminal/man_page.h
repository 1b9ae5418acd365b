/* Writes man pages, in troff's man macros. */
#pragma once

#include "base/buffer.h"
#include "base/terminal/options.h"

/* Writes the title line and the NAME section. */
void man_page_open(struct buffer *out, const char *name, int section, const char *summary);

/* Writes a macro such as ".SH" with the formatted text as its argument, or a line of text if
 * `macro` is "". The text is escaped, so it cannot contain markup. */
PRINTF_LIKE(3) void man_page_line(struct buffer *out, const char *macro, const char *format, ...);

/* Writes a program's whole page, with all of its commands and their options. */
void man_page_of_program(struct buffer *out, const struct command *program);
