#include "base/types/name.h"

#include "base/text/utf8.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum {
    MAX_KEY_BYTES = 4 * NAME_MAX_CHARACTERS,
};

static bool is_space(uint32_t character)
{
    if (character < 0x80)
        return character == ' ' || (character >= '\t' && character <= '\r');
    const utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)character);
    return character == 0xfeff || category == UTF8PROC_CATEGORY_ZS ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

/* Removes Unicode white space from both ends. The text must be valid UTF-8. */
static struct span trim(struct span text)
{
    struct span trimmed = {text.data, 0};
    for (size_t at = 0, step; at < text.length; at += step) {
        uint32_t character;
        step = utf8_next((struct span){text.data + at, text.length - at}, &character);
        if (is_space(character))
            continue;
        if (!trimmed.length)
            trimmed.data = text.data + at;
        trimmed.length = (size_t)(text.data + at + step - trimmed.data);
    }
    return trimmed;
}

/* One character can fold into eighteen, so a short name could take much memory as a key. The end of
 * a long key is therefore replaced by a hash of the whole key. */
static const char *bounded_key(struct arena *arena, struct span key)
{
    if (key.length <= MAX_KEY_BYTES)
        return key.data;
    unsigned char hash[16];
    char digits[2 * sizeof hash + 1];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)key.data, key.length, NULL, 0);
    sodium_bin2hex(digits, sizeof digits, hash, sizeof hash);
    const size_t length = utf8_valid_length((struct span){key.data, MAX_KEY_BYTES - sizeof digits});
    /* No name holds a control character, so no short key can equal this. */
    return arena_format(arena, "%.*s\x1f%s", (int)length, key.data, digits);
}

const char *name_fold(struct arena *arena, const char *text)
{
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    /* Folding drops invisible characters, which can leave spaces at either end. */
    const struct span trimmed = trim(span_of(folded ? folded : ""));
    const char *copy = arena_copy(arena, trimmed.data, trimmed.length);
    free(folded);
    return copy;
}

/* The fast path, for printable ASCII with nothing to trim. Returns false for any other name. */
static bool parse_ascii(struct arena *arena, struct span text, struct name *name)
{
    if (!text.length || text.length > NAME_MAX_CHARACTERS || text.data[0] == ' ' ||
        text.data[text.length - 1] == ' ')
        return false;
    char *shown = arena_alloc(arena, 2, text.length + 1);
    char *key = shown + text.length + 1;
    for (size_t i = 0; i < text.length; i++) {
        const char letter = shown[i] = text.data[i];
        if (letter < ' ' || letter > '~')
            return false;
        key[i] = (char)(letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter);
    }
    *name = (struct name){shown, key};
    return true;
}

const char *name_parse(struct arena *arena, struct span text, struct name *name)
{
    if (parse_ascii(arena, text, name))
        return NULL;
    if (utf8_valid_length(text) != text.length)
        return "is not valid UTF-8";
    text = trim(text);

    size_t characters = 0;
    for (size_t at = 0; at < text.length; characters++) {
        uint32_t character;
        at += utf8_next((struct span){text.data + at, text.length - at}, &character);
        if (utf8_is_control(character))
            return "holds a control character";
    }
    if (characters > NAME_MAX_CHARACTERS)
        return "is longer than 100 characters";

    name->shown = arena_copy(arena, text.data, text.length);
    name->key = bounded_key(arena, span_of(name_fold(arena, name->shown)));
    return name->key[0] ? NULL : "is empty";
}

static bool shows_nothing(uint32_t character)
{
    /* Letters and symbols that fonts draw as empty space: the Hangul fillers, the blank Braille
     * pattern, the object replacement character, the Egyptian blanks and the null notehead. */
    static const uint32_t blanks[] = {0x115f, 0x1160,  0x3164,  0xffa0, 0x2800,
                                      0xfffc, 0x13441, 0x13442, 0x1d159};
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (blanks[i] == character)
            return true;
    const utf8proc_property_t *property = utf8proc_get_property((utf8proc_int32_t)character);
    return is_space(character) || property->ignorable ||
           property->category == UTF8PROC_CATEGORY_CF ||
           property->category == UTF8PROC_CATEGORY_MN || property->category == UTF8PROC_CATEGORY_ME;
}

bool name_is_blank(const struct name *name)
{
    if (name->shown[0] > ' ' && name->shown[0] <= '~')
        return false;
    for (struct span rest = span_of(name->shown); rest.length;) {
        uint32_t character;
        const size_t step = utf8_next(rest, &character);
        if (!step || !shows_nothing(character))
            return false;
        rest = (struct span){rest.data + step, rest.length - step};
    }
    return true;
}

const char *name_parse_new(struct arena *arena, struct span text, struct name *name)
{
    const char *error = name_parse(arena, text, name);
    return !error && name_is_blank(name) ? "is empty" : error;
}
