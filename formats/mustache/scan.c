/* Splits a template into a flat list of tokens. A line that holds only a standalone tag loses its
 * white space and its line end, as the specification requires. */
#include "formats/mustache/token.h"

struct scanner {
    struct arena *arena;
    struct span rest;
    struct span open;
    struct span close;
    int line;
    struct mustache_token **end;
};

static struct span consume(struct scanner *scanner, size_t length)
{
    const struct span consumed = {scanner->rest.data, length};
    scanner->rest = (struct span){consumed.data + length, scanner->rest.length - length};
    for (size_t i = 0; i < length; i++)
        scanner->line += consumed.data[i] == '\n';
    return consumed;
}

static struct mustache_token *add_token(struct scanner *scanner, enum token_kind kind,
                                        size_t length)
{
    struct mustache_token *token = arena_alloc(scanner->arena, 1, sizeof *token);
    *token = (struct mustache_token){.kind = kind, .line = scanner->line};
    token->text = consume(scanner, length);
    *scanner->end = token;
    scanner->end = &token->next;
    return token;
}

static size_t distance_to(struct span text, struct span needle)
{
    const char *found = memmem(text.data, text.length, needle.data, needle.length);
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

static enum token_kind kind_of(char sigil)
{
    static const char sigils[] = "{&#^><$/!=";
    static const enum token_kind kinds[] = {
        TOKEN_RAW,    TOKEN_RAW,   TOKEN_SECTION, TOKEN_INVERTED, TOKEN_PARTIAL,
        TOKEN_PARENT, TOKEN_BLOCK, TOKEN_CLOSE,   TOKEN_COMMENT,  TOKEN_COMMENT};
    const char *found = sigil ? strchr(sigils, sigil) : NULL;
    return found ? kinds[found - sigils] : TOKEN_ESCAPED;
}

static struct problem scan_tag(struct scanner *scanner)
{
    consume(scanner, scanner->open.length);
    const char sigil = (char)(scanner->rest.length ? scanner->rest.data[0] : '\0');
    const enum token_kind kind = kind_of(sigil);
    struct mustache_token *tag = add_token(scanner, kind, kind != TOKEN_ESCAPED);
    const struct span close = span_of(arena_format(scanner->arena, "%s%.*s",
                                                   sigil == '{'   ? "}"
                                                   : sigil == '=' ? "="
                                                                  : "",
                                                   SPAN_ARGUMENTS(scanner->close)));
    const size_t length = distance_to(scanner->rest, close);
    const bool closed = length < scanner->rest.length;
    const struct span name = span_trim(consume(scanner, length));
    /* A name cannot contain a line end or an opening delimiter. If it does, this tag was left open
     * and the closing delimiter belongs to a later one. */
    if (!closed || (kind != TOKEN_COMMENT && (memchr(name.data, '\n', name.length) ||
                                              distance_to(name, scanner->open) < name.length)))
        return problem_of(PROBLEM_MALFORMED, "%d: a tag is not closed with %s", tag->line,
                          close.data);
    consume(scanner, close.length);
    tag->text = (struct span){arena_copy(scanner->arena, name.data, name.length), name.length};
    if (!name.length && kind != TOKEN_COMMENT)
        return problem_of(PROBLEM_MALFORMED, "%d: a tag has no name", tag->line);
    return sigil == '=' ? set_delimiters(scanner, name, tag->line) : NO_PROBLEM;
}

/* Returns whether a line holds only white space and one tag that produces no text itself. A
 * parent's own tags do not count, so that {{<layout}}{{$body}} can stand on one line. */
static bool is_standalone(const struct mustache_token *line, const struct mustache_token *first)
{
    size_t tags = 0;
    size_t counted = 0;
    for (const struct mustache_token *token = line->next; token; token = token->next) {
        if (token->kind == TOKEN_TEXT && !span_trim(token->text).length)
            continue;
        if (token->kind == TOKEN_TEXT || token->kind == TOKEN_ESCAPED || token->kind == TOKEN_RAW)
            return false;
        bool of_parent = token->kind == TOKEN_PARENT;
        for (const struct mustache_token *each = first; token->kind == TOKEN_CLOSE && each != token;
             each = each->next)
            if (each->kind == TOKEN_PARENT || each->kind == TOKEN_BLOCK)
                if (strcmp(each->text.data, token->text.data) == 0)
                    of_parent = each->kind == TOKEN_PARENT;
        tags++;
        counted += !of_parent;
    }
    return tags > 0 && counted <= 1;
}

/* Keeps only the line's tags, each of which remembers the indentation. */
static void strip_line(struct scanner *scanner, struct mustache_token **start)
{
    const struct mustache_token *line = *start;
    scanner->end = start;
    for (struct mustache_token *token = line->next; token; token = token->next)
        if (token->kind != TOKEN_TEXT) {
            token->standalone = true;
            token->indent = line->text;
            *scanner->end = token;
            scanner->end = &token->next;
        }
    *scanner->end = NULL;
}

static struct problem scan_line(struct scanner *scanner)
{
    size_t indent = 0;
    while (indent < scanner->rest.length &&
           (scanner->rest.data[indent] == ' ' || scanner->rest.data[indent] == '\t'))
        indent++;
    const struct mustache_token *line = add_token(scanner, TOKEN_LINE, indent);
    while (scanner->rest.length) {
        const size_t to_end = distance_to(scanner->rest, span_of("\n"));
        const size_t to_tag = distance_to((struct span){scanner->rest.data, to_end}, scanner->open);
        if (to_tag == to_end) {
            add_token(scanner, TOKEN_TEXT, MIN(to_end + 1, scanner->rest.length));
            break;
        }
        if (to_tag)
            add_token(scanner, TOKEN_TEXT, to_tag);
        TRY(scan_tag(scanner));
    }
    if (line->next && line->next->kind == TOKEN_BLOCK)
        line->next->indent = line->text;
    return NO_PROBLEM;
}

struct problem mustache_scan(struct arena *arena, struct span source, struct mustache_token **first)
{
    struct scanner scanner = {arena, source, span_of("{{"), span_of("}}"), 1, first};
    *first = NULL;
    while (scanner.rest.length) {
        struct mustache_token **start = scanner.end;
        TRY(scan_line(&scanner));
        if (is_standalone(*start, *first))
            strip_line(&scanner, start);
    }
    return NO_PROBLEM;
}
