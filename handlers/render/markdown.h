/* Renders CommonMark, such as a release's notes, as part of a page. */
#pragma once

#include "base/arena.h"

/* Returns HTML in the arena that is safe to put into a page unescaped. HTML in the text is shown as
 * text, a picture becomes a link, headings start at <h3>, and each line break is kept, so plain
 * text looks as it was written. */
const char *markdown_to_html(struct arena *arena, const char *text);
