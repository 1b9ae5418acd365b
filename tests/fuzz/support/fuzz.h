/* What the harnesses share. Each defines fuzz(), which must hold for any bytes. */
#pragma once

#include "base/buffer.h"
#include "base/text/span.h"

/* The arena is freed afterwards. The input is not terminated. */
void fuzz(struct arena *arena, struct span input);

/* libFuzzer's way in. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#define EXPECT(property) ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property))
_Noreturn void fuzz_fail(const char *file, int line, const char *property);

bool fuzz_same(struct span a, struct span b);
bool fuzz_holds(struct span text, const char *part);

/* Takes the next part of the input, which is empty once all is taken. */
struct span fuzz_take(struct span *rest, char separator);

/* Moves the buffer's content to the arena, and leaves the buffer empty. */
struct span fuzz_keep(struct arena *arena, struct buffer *buffer);
