/* From a template's text to a flat list of pieces, with standalone lines taken out. */
#include "formats/mustache/piece.h"

struct scanner {
    struct arena *arena;
    struct span rest;
    struct span open;
    struct span close;
    int line;
    struct piece **end;
};

static struct span take(struct scanner *scanner, size_t length)
{
    const struct span taken = {scanner->rest.data, length};
    scanner->rest = (struct span){taken.data + length, scanner->rest.length - length};
    for (size_t i = 0; i < length; i++)
        scanner->line += taken.data[i] == '\n';
    return taken;
}

static struct piece *add(struct scanner *scanner, enum piece_kind kind, size_t length)
{
    struct piece *piece = arena_alloc(scanner->arena, 1, sizeof *piece);
    *piece = (struct piece){.kind = kind, .line = scanner->line};
    piece->text = take(scanner, length);
    *scanner->end = piece;
    scanner->end = &piece->next;
    return piece;
}

static size_t distance_to(struct span text, struct span wanted)
{
    const char *found = memmem(text.data, text.length, wanted.data, wanted.length);
    return found ? (size_t)(found - text.data) : text.length;
}

static struct problem set_delimiters(struct scanner *scanner, struct span pair, int line)
{
    size_t length = 0;
    while (length < pair.length && !strchr(" \t\r\n", pair.data[length]))
        length++;
    scanner->open = (struct span){pair.data, length};
    scanner->close = span_trim((struct span){pair.data + length, pair.length - length});
    if (!scanner->open.length || !scanner->close.length)
        return problem_of(PROBLEM_MALFORMED, "%d: new delimiters must be two words", line);
    return NO_PROBLEM;
}

static enum piece_kind kind_of(char sigil)
{
    static const char sigils[] = "{&#^><$/!=";
    static const enum piece_kind kinds[] = {
        PIECE_RAW,    PIECE_RAW,   PIECE_SECTION, PIECE_INVERTED, PIECE_PARTIAL,
        PIECE_PARENT, PIECE_BLOCK, PIECE_CLOSE,   PIECE_COMMENT,  PIECE_COMMENT};
    const char *found = sigil ? strchr(sigils, sigil) : NULL;
    return found ? kinds[found - sigils] : PIECE_ESCAPED;
}

static struct problem scan_tag(struct scanner *scanner)
{
    take(scanner, scanner->open.length);
    const char sigil = (char)(scanner->rest.length ? scanner->rest.data[0] : '\0');
    const enum piece_kind kind = kind_of(sigil);
    struct piece *tag = add(scanner, kind, kind != PIECE_ESCAPED);
    const struct span close = span_of(arena_format(scanner->arena, "%s%.*s",
                                                   sigil == '{'   ? "}"
                                                   : sigil == '=' ? "="
                                                                  : "",
                                                   SPAN_ARGUMENTS(scanner->close)));
    const size_t length = distance_to(scanner->rest, close);
    const bool closed = length < scanner->rest.length;
    const struct span name = span_trim(take(scanner, length));
    /* A name never spans a line or a tag, so that is a tag whose own end is missing. */
    if (!closed || (kind != PIECE_COMMENT && (memchr(name.data, '\n', name.length) ||
                                              distance_to(name, scanner->open) < name.length)))
        return problem_of(PROBLEM_MALFORMED, "%d: a tag is not closed with %s", tag->line,
                          close.data);
    take(scanner, close.length);
    tag->text = (struct span){arena_copy(scanner->arena, name.data, name.length), name.length};
    if (!name.length && kind != PIECE_COMMENT)
        return problem_of(PROBLEM_MALFORMED, "%d: a tag has no name", tag->line);
    return sigil == '=' ? set_delimiters(scanner, name, tag->line) : NO_PROBLEM;
}

/* A parent's own tags do not count, so that {{<layout}}{{$body}} can stand on one line. */
static bool is_standalone(const struct piece *line, const struct piece *first)
{
    size_t tags = 0;
    size_t counted = 0;
    for (const struct piece *piece = line->next; piece; piece = piece->next) {
        if (piece->kind == PIECE_TEXT && !span_trim(piece->text).length)
            continue;
        if (piece->kind == PIECE_TEXT || piece->kind == PIECE_ESCAPED || piece->kind == PIECE_RAW)
            return false;
        bool of_parent = piece->kind == PIECE_PARENT;
        for (const struct piece *each = first; piece->kind == PIECE_CLOSE && each != piece;
             each = each->next)
            if (each->kind == PIECE_PARENT || each->kind == PIECE_BLOCK)
                if (strcmp(each->text.data, piece->text.data) == 0)
                    of_parent = each->kind == PIECE_PARENT;
        tags++;
        counted += !of_parent;
    }
    return tags > 0 && counted <= 1;
}

/* Keeps only the line's tags, each of which remembers the indentation. */
static void strip_line(struct scanner *scanner, struct piece **start)
{
    const struct piece *line = *start;
    scanner->end = start;
    for (struct piece *piece = line->next; piece; piece = piece->next)
        if (piece->kind != PIECE_TEXT) {
            piece->standalone = true;
            piece->indent = line->text;
            *scanner->end = piece;
            scanner->end = &piece->next;
        }
    *scanner->end = NULL;
}

static struct problem scan_line(struct scanner *scanner)
{
    size_t indent = 0;
    while (indent < scanner->rest.length &&
           (scanner->rest.data[indent] == ' ' || scanner->rest.data[indent] == '\t'))
        indent++;
    const struct piece *line = add(scanner, PIECE_LINE, indent);
    while (scanner->rest.length) {
        const size_t to_end = distance_to(scanner->rest, span_of("\n"));
        const size_t to_tag = distance_to((struct span){scanner->rest.data, to_end}, scanner->open);
        if (to_tag == to_end) {
            add(scanner, PIECE_TEXT, MIN(to_end + 1, scanner->rest.length));
            break;
        }
        if (to_tag)
            add(scanner, PIECE_TEXT, to_tag);
        TRY(scan_tag(scanner));
    }
    if (line->next && line->next->kind == PIECE_BLOCK)
        line->next->indent = line->text;
    return NO_PROBLEM;
}

struct problem mustache_scan(struct arena *arena, struct span source, struct piece **first)
{
    struct scanner scanner = {arena, source, span_of("{{"), span_of("}}"), 1, first};
    *first = NULL;
    while (scanner.rest.length) {
        struct piece **start = scanner.end;
        TRY(scan_line(&scanner));
        if (is_standalone(*start, *first))
            strip_line(&scanner, start);
    }
    return NO_PROBLEM;
}
