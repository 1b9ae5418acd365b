/* Writes the shell scripts that complete a program's commands, options, files and folders. */
#pragma once

#include "base/buffer.h"
#include "base/terminal/options.h"

void shell_completion_bash(struct buffer *out, const struct command *program);
void shell_completion_zsh(struct buffer *out, const struct command *program);
void shell_completion_fish(struct buffer *out, const struct command *program);
