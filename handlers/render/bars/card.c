#include "handlers/render/bars/card.h"

#include "base/text/utf8.h"

#define SEPARATOR " · "

enum {
    /* More than fits on any bar. */
    MAX_CHARACTERS = 120,
};

struct card_source {
    struct arena *arena;
    const struct object *character;
    const char *household;
};

static const char *one_line(struct arena *arena, const char *text)
{
    struct span rest = span_trim(span_of(text));
    char *line = arena_alloc(arena, rest.length + 1, 1);
    size_t length = 0;
    for (size_t count = 0; rest.length && count < MAX_CHARACTERS; count++) {
        uint32_t character = 0;
        const size_t step = MAX(utf8_next(rest, &character), 1);
        const bool breaks =
            utf8_is_control(character) || character == 0x2028 || character == 0x2029;
        memcpy(line + length, breaks ? " " : rest.data, breaks ? 1 : step);
        length += breaks ? 1 : step;
        rest = (struct span){rest.data + step, rest.length - step};
    }
    return length ? line : NULL;
}

const char *card_format_value(struct arena *arena, struct value value)
{
    if (value.kind == VALUE_BOOLEAN)
        return value.truth ? "yes" : "no";
    char digits[VALUE_NUMBER_SIZE];
    return one_line(arena, value_format(value, digits));
}

static struct value value_at(const struct card_source *source, const char *property)
{
    if (property && strcmp(property, HOUSEHOLD_PROPERTY) == 0)
        return (struct value){source->household ? VALUE_TEXT : VALUE_NONE,
                              .text = source->household};
    return property ? properties_get(&source->character->properties, property)
                    : (struct value){VALUE_NONE};
}

static void add_phrase(const struct card_source *source, struct card_line *line, const char *text,
                       bool is_value)
{
    if (text[0])
        *ARENA_PUSH(source->arena, *line) = (struct phrase){text, is_value};
}

/* A piece's first and last words show if any of its properties is set, and the words between two
 * properties only where there is something on both sides. */
static struct card_line line_of(const struct card_source *source, const struct pattern *pattern)
{
    struct card_line line = {0};
    const struct pattern_part *first = pattern->items;
    bool begun = false;
    for (const struct pattern_part *part = first; part < pattern->items + pattern->count; part++) {
        const char *word = card_format_value(source->arena, value_at(source, part->property));
        const bool is_plain_text = part == first && !part->property && part->before[0];
        if ((word || is_plain_text) && !begun && line.count)
            add_phrase(source, &line, SEPARATOR, false);
        if (word || is_plain_text || (begun && !part->property))
            add_phrase(source, &line, begun ? part->before : first->before, false);
        if (word)
            add_phrase(source, &line, word, true);
        begun = part->property && (begun || word);
        first = part->property ? first : part + 1;
    }
    return line;
}

const char *card_line_text(struct arena *arena, const struct card_line *line)
{
    const char *text = line->count ? line->items[0].text : NULL;
    for (size_t i = 1; i < line->count; i++)
        text = arena_format(arena, "%s%s", text, line->items[i].text);
    return text;
}

static void add_gauge(const struct card_source *source, const struct theme *theme, size_t index,
                      struct card *card)
{
    const struct gauge_rule *rule = &theme->gauges.items[index];
    const struct value value = value_at(source, rule->value);
    const struct value max = value_at(source, rule->max);
    const char *amount = card_format_value(source->arena, value);
    const char *of = card_format_value(source->arena, max);
    if (!amount && !of)
        return;
    double number = 0;
    double full;
    value_to_number(value, &number);
    if (!value_to_number(max, &full) || full <= 0)
        full = MAX(number, 1);
    *ARENA_PUSH(source->arena, card->gauges) = (struct gauge){
        rule->label,
        of ? arena_format(source->arena, "%s / %s", amount ? amount : "–", of) : amount,
        MAX(MIN(number / full, 1), 0), index};
}

const char *card_arms_name(const struct object *object, const char *household)
{
    return household ? household : object->name.shown;
}

struct card card_of(struct arena *arena, const struct theme *theme, enum bar_size size,
                    const struct object *character, const char *household)
{
    const struct card_source source = {arena, character, household};
    if (!character) {
        struct card card = {.name = theme->missing_title, .game = ""};
        if (theme->missing_text[0])
            add_phrase(&source, ARENA_PUSH(arena, card.lines), theme->missing_text, false);
        return card;
    }
    const struct card_line badge = line_of(&source, &theme->badges[size]);
    struct card card = {.id = character->id,
                        .name = character->name.shown,
                        .game = "",
                        .arms_name = card_arms_name(character, household),
                        .badge = card_line_text(arena, &badge)};
    const char *status = card_format_value(arena, value_at(&source, theme->status));
    if (status && span_to_boolean(span_of(status), &card.online))
        status = card.online ? theme->online_text : theme->offline_text;
    card.status = status;
    for (size_t i = 0; i < theme->lines[size].count; i++) {
        const struct card_line line = line_of(&source, &theme->lines[size].items[i]);
        if (line.count)
            *ARENA_PUSH(arena, card.lines) = line;
    }
    for (size_t i = 0; i < theme->gauges.count; i++)
        add_gauge(&source, theme, i, &card);
    return card;
}

void card_pack(struct buffer *out, const struct card *card)
{
    const char *const texts[] = {card->id,        card->name,  card->game,
                                 card->arms_name, card->badge, card->status};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        pack_text(out, texts[i] ? texts[i] : "");
    pack_number(out, card->online);
    pack_number(out, card->lines.count);
    for (size_t i = 0; i < card->lines.count; i++) {
        const struct card_line *line = &card->lines.items[i];
        pack_number(out, line->count);
        for (size_t j = 0; j < line->count; j++) {
            pack_text(out, line->items[j].text);
            pack_number(out, line->items[j].is_value);
        }
    }
    for (size_t i = 0; i < card->gauges.count; i++) {
        const struct gauge *gauge = &card->gauges.items[i];
        pack_number(out, gauge->theme_index);
        pack_text(out, gauge->amount);
        buffer_add(out, &gauge->share, sizeof gauge->share);
    }
}

static const char *add_sentence(struct arena *arena, const char *text, const char *sentence)
{
    return sentence ? arena_format(arena, "%s%s%s.", text, text[0] ? " " : "", sentence) : text;
}

const char *card_summary(struct arena *arena, const struct card *card)
{
    const char *text = add_sentence(arena, "", card->badge);
    for (size_t i = 0; i < card->lines.count; i++)
        text = add_sentence(arena, text, card_line_text(arena, &card->lines.items[i]));
    for (size_t i = 0; i < card->gauges.count; i++) {
        const struct gauge *gauge = &card->gauges.items[i];
        text = add_sentence(arena, text, arena_format(arena, "%s %s", gauge->label, gauge->amount));
    }
    return add_sentence(arena, text, card->status);
}
