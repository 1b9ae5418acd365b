/* Man pages, in troff's man macros. */
#pragma once

#include "base/buffer.h"
#include "base/terminal/options.h"

/* The title line and the NAME section. */
void man_page_open(struct buffer *out, const char *name, int section, const char *summary);

/* A macro such as ".SH" with one argument, or with "" a line of text. Nothing in the formatted text
 * is markup. */
PRINTF_LIKE(3) void man_page_line(struct buffer *out, const char *macro, const char *format, ...);

/* A program's page, with all of its commands and their options. */
void man_page_of_program(struct buffer *out, const struct command *program);
