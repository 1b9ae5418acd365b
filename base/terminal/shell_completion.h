/* Scripts that complete a program's commands and options, and the files and folders that these
 * take.
 */
#pragma once

#include "base/buffer.h"
#include "base/terminal/options.h"

void shell_completion_bash(struct buffer *out, const struct command *program);
void shell_completion_zsh(struct buffer *out, const struct command *program);
void shell_completion_fish(struct buffer *out, const struct command *program);
