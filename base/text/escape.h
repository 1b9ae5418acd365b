/* Users' text stays text: one function for each place that it can be written to. All but
 * escape_url() write valid UTF-8 whatever they are given. */
#pragma once

#include "base/buffer.h"
#include "base/text/span.h"

/* The inside of a JSON string. */
void escape_json(struct buffer *out, struct span text);

/* Content or a quoted attribute in XML, SVG or HTML. What XML cannot carry becomes U+FFFD. */
void escape_markup(struct buffer *out, struct span text);

/* One whole cell. A text that a spreadsheet would run as a formula gets a leading apostrophe. */
void escape_csv(struct buffer *out, struct span text);

/* One segment of a path, or one value of a query. */
void escape_url(struct buffer *out, struct span text);

/* Part of one line of a log or a terminal: control characters become \xNN. */
void escape_line(struct buffer *out, struct span text);

/* Undoes percent escapes, and leaves a broken one as it is. The result is terminated, but may also
 * hold zero bytes, and need not be UTF-8. */
struct span unescape_url(struct arena *arena, struct span text);
