#include "vivarium/world/definition.h"

#include "base/text/utf8.h"
#include "sandbox/plain.h"
#include "vivarium/worker/protocol.h"

#include <ctype.h>

enum {
    LOADING_CPU = 500, /* milliseconds. The worker's own limit is far lower */
};

struct span definition_normalize(struct arena *arena, struct span saved)
{
    const struct span text = utf8_from_saved(arena, saved);
    char *code = arena_alloc(arena, text.length + 1, 1);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '\n' || !i || text.data[i - 1] != '\r')
            code[length++] = (char)(text.data[i] == '\r' ? '\n' : text.data[i]);
    return (struct span){code, length};
}

struct problem definition_start_worker(const char *worker_program, struct span code,
                                       struct sandbox **worker, struct span *plain,
                                       struct failure *failure)
{
    *failure = (struct failure){0};
    *worker = NULL;
    TRY(sandbox_start(worker_program, worker));
    buffer_add(sandbox_message(*worker), code.data, code.length);
    sandbox_send(*worker);
    uint8_t kind = 0;
    if (sandbox_receive(*worker, LOADING_CPU, plain, failure)) {
        if (message_take(plain, &kind, 1) && kind == ANSWER_DEFINITION && plain_is_table(*plain))
            return NO_PROBLEM;
        message_take(plain, failure, sizeof *failure);
        sandbox_clean_failure(failure);
    }
    sandbox_stop(*worker);
    *worker = NULL;
    return problem_of(PROBLEM_RULE_FAILED, "%s", failure->reason);
}

/* Returns the line of the last "WORD =" in the code, or else that of the last `return`. */
static int find_line(struct span code, const char *word)
{
    int line = 1;
    int assigned = 0;
    int returned = 1;
    for (size_t i = 0; i < code.length; line += code.data[i++] == '\n') {
        struct span rest = {code.data + i, code.length - i};
        if (i && (isalnum(span_bytes(code)[i - 1]) || code.data[i - 1] == '_'))
            continue;
        if (span_skip(&(struct span){rest.data, rest.length}, "return") &&
            (!i || code.data[i - 1] == '\n'))
            returned = line;
        if (span_skip(&rest, word) && (span_skip(&rest, " =") || span_skip(&rest, "=")) &&
            !span_skip(&rest, "="))
            assigned = line;
    }
    return assigned ? assigned : returned;
}

/* `word` is the field on whose line the mistake is. */
PRINTF_LIKE(3)
static struct problem mistake(struct definition *definition, const char *word, const char *format,
                              ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *reason = arena_vformat(&definition->arena, format, arguments);
    va_end(arguments);
    sandbox_clean_text(reason, strlen(reason));
    return problem_of(PROBLEM_RULE_FAILED, "%s:%d: %s", definition->file,
                      find_line(definition->code, word), reason);
}

static const char *text_of(struct definition *definition, const struct plain_item *item)
{
    return item->tag == PLAIN_STRING
               ? arena_copy(&definition->arena, item->string.data, MIN(item->string.length, 60))
               : "?";
}

static size_t find_trait(const char *name)
{
    name = strcmp(name, "defense") == 0  ? "defence"
           : strcmp(name, "eating") == 0 ? "eating_speed"
                                         : name;
    size_t trait = 0;
    while (trait < TRAITS && strcmp(name, trait_names[trait]) != 0)
        trait++;
    return trait;
}

static struct problem read_traits(struct definition *definition, struct unpacker *from)
{
    int64_t total = 0;
    for (struct plain_item key; (key = plain_read(from)).tag;) {
        const struct plain_item value = plain_read(from);
        const char *name = text_of(definition, &key);
        const size_t trait = find_trait(name);
        int64_t points = 0;
        if (trait == TRAITS)
            return mistake(
                definition, key.tag == PLAIN_STRING ? name : "traits",
                "\"%s\" is no trait. The traits are speed, eyesight, energy, camouflage, attack, "
                "defence, eating_speed and size",
                name);
        if ((value.tag != PLAIN_INTEGER && value.tag != PLAIN_FLOAT) ||
            !text_whole_number(value.number, &points) || points < 0)
            return mistake(definition, name, "%s must be a whole number from 0 to %d", name,
                           TRAIT_POINTS);
        definition->traits[trait] += (int)MIN(points, TRAIT_POINTS);
        total += points;
    }
    if (total > TRAIT_POINTS)
        return mistake(definition, "traits", "the traits add up to %lld points, and may have %d",
                       (long long)total, TRAIT_POINTS);
    return NO_PROBLEM;
}

static struct problem read_name(struct definition *definition, const char *field,
                                const struct plain_item *value, struct name *name)
{
    const char *error = value->tag == PLAIN_STRING
                            ? name_parse_new(&definition->arena, value->string, name)
                            : "must be a string";
    if (!error && strlen(name->shown) > MUSTER_MAX_NAME_BYTES)
        error = "is too long";
    char *cleaned = error ? NULL : arena_text(&definition->arena, name->shown);
    if (cleaned) {
        sandbox_clean_text(cleaned, strlen(cleaned));
        error = strcmp(cleaned, name->shown) != 0 ? "holds a control character" : NULL;
    }
    return error ? mistake(definition, field, "%s %s", field, error) : NO_PROBLEM;
}

static enum kind kind_of(struct span text)
{
    static const char *const names[] = {KIND_NAMES};
    enum kind kind = 0;
    while (kind < KINDS && !span_is(span_trim(text), names[kind]))
        kind++;
    return kind;
}

/* The table may have fields of the writer's own, unless they look like a slip. */
static struct problem check_other_field(struct definition *definition, const char *field)
{
    static const char *const known[] = {"name", "kind", "author", "traits", "color"};
    struct nearest nearest = {field};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        nearest_offer(&nearest, known[i]);
    if (find_trait(field) < TRAITS)
        return mistake(definition, field, "%s belongs in traits = { ... }", field);
    if (nearest.best && nearest.distance <= 1)
        return mistake(definition, field, "\"%s\" is no field of a species. Did you mean \"%s\"?",
                       field, nearest.best);
    return NO_PROBLEM;
}

static struct problem read_field(struct definition *definition, const char *field,
                                 struct unpacker *from, bool *has_act)
{
    const struct plain_item value = plain_read(from);
    const char *text = text_of(definition, &value);
    if (strcmp(field, "traits") == 0)
        return value.tag == PLAIN_TABLE ? read_traits(definition, from)
                                        : mistake(definition, field, "traits must be a table");
    if (value.tag == PLAIN_TABLE)
        return mistake(definition, field, "%s may not be a table", field);
    if (strcmp(field, "name") == 0)
        return read_name(definition, field, &value, &definition->name);
    if (strcmp(field, "author") == 0) {
        struct name author = {0};
        TRY(read_name(definition, field, &value, &author));
        definition->author = author.shown;
    } else if (strcmp(field, "kind") == 0) {
        definition->kind = kind_of(span_of(text));
    } else if (strcmp(field, "act") == 0) {
        *has_act = value.tag == PLAIN_TRUE;
    } else if (strcmp(field, "color") == 0 || strcmp(field, "colour") == 0) {
        if (strlen(text) != 7 || text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
            return mistake(definition, field, "%s must be like \"#b5651d\"", field);
        definition->color = text;
    } else if (value.tag != PLAIN_TRUE) {
        return check_other_field(definition, field);
    }
    return NO_PROBLEM;
}

static struct problem read_fields(struct definition *definition, struct span plain)
{
    struct unpacker from = {span_bytes(plain) + 1, plain.length - 1};
    bool has_act = false;
    for (struct plain_item key; (key = plain_read(&from)).tag;)
        TRY(read_field(definition, text_of(definition, &key), &from, &has_act));
    if (!definition->name.shown)
        return mistake(definition, "name", "the species needs a name, such as name = \"Hare\"");
    if (definition->kind == KINDS)
        return mistake(definition, "kind",
                       "kind must be \"plant\", \"herbivore\" or \"carnivore\"");
    if (!has_act)
        return mistake(definition, "act",
                       "act must be a function, as in act = function(self) ... end");
    return NO_PROBLEM;
}

struct problem definition_too_large(const char *file)
{
    return problem_of(PROBLEM_RULE_FAILED, "%s:1: a creature's file may have %d bytes", file,
                      MAX_CODE_BYTES);
}

struct problem definition_read(const char *worker_program, struct span code, const char *file,
                               struct definition *definition)
{
    *definition = (struct definition){.author = "anonymous", .color = "", .kind = KINDS};
    struct arena *arena = &definition->arena;
    definition->file = arena_text(arena, file ? file : "creature.lua");
    if (code.length > MAX_CODE_BYTES)
        return definition_too_large(definition->file);
    definition->code = (struct span){arena_copy(arena, code.data, code.length), code.length};
    muster_hash(code.data, code.length, definition->hash);

    struct sandbox *worker;
    struct span plain;
    struct failure failure;
    struct problem problem =
        definition_start_worker(worker_program, definition->code, &worker, &plain, &failure);
    if (failure.kind)
        return problem_of(PROBLEM_RULE_FAILED, "%s:%d: %s", definition->file,
                          failure.line ? failure.line : find_line(code, "return"), failure.reason);
    if (problem.code)
        return problem_of(PROBLEM_UNAVAILABLE, "%s", problem.detail);
    problem = read_fields(definition, plain);
    sandbox_stop(worker);
    if (!problem.code && !file)
        definition->file = arena_format(arena, "%s.lua", definition->name.shown);
    return problem;
}
