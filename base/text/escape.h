/* Escaping, with one function for each format that a user's text can be written into. Each appends
 * to `out`. Whatever the input, the output is valid UTF-8: escape_url() percent-encodes invalid
 * bytes, and the others replace them with U+FFFD. */
#pragma once

#include "base/buffer.h"
#include "base/text/span.h"

/* Escapes the content of a JSON string, without the quotes. */
void escape_json(struct buffer *out, struct span text);

/* Escapes content or a quoted attribute in XML, SVG or HTML. A character that XML forbids becomes
 * U+FFFD. */
void escape_markup(struct buffer *out, struct span text);

/* Writes one whole CSV cell, in quotes if needed. A text that a spreadsheet would run as a formula
 * gets a leading apostrophe. */
void escape_csv(struct buffer *out, struct span text);

/* Percent-encodes one segment of a path, or one value of a query. */
void escape_url(struct buffer *out, struct span text);

/* Escapes text for one line of a log or a terminal: control characters become \xNN. */
void escape_line(struct buffer *out, struct span text);

/* Decodes percent escapes into the arena, and leaves an invalid escape as it is. The result is
 * zero-terminated, but may also contain zero bytes, and need not be UTF-8. */
struct span unescape_url(struct arena *arena, struct span text);
