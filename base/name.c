#include "base/name.h"

#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool is_blank(uint32_t character)
{
    if (character < 0x80)
        return character == ' ' || (character >= '\t' && character <= '\r');
    const utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)character);
    return character == 0xfeff || category == UTF8PROC_CATEGORY_ZS ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

/* Takes valid UTF-8. */
static struct span trim(struct span text)
{
    struct span kept = {text.data, 0};
    for (size_t at = 0, step; at < text.length; at += step) {
        uint32_t character;
        step = utf8_next((struct span){text.data + at, text.length - at}, &character);
        if (is_blank(character))
            continue;
        if (!kept.length)
            kept.data = text.data + at;
        kept.length = (size_t)(text.data + at + step - kept.data);
    }
    return kept;
}

static const char *fold_ascii(struct arena *arena, struct span text)
{
    char *key = arena_copy(arena, text.data, text.length);
    for (char *letter = key; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    return key;
}

static const char *fold_unicode(struct arena *arena, const char *text)
{
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    /* Folding drops invisible characters, which can lay spaces bare. */
    const struct span trimmed = trim(span_of(folded ? folded : ""));
    const char *key = arena_copy(arena, trimmed.data, trimmed.length);
    free(folded);
    return key;
}

const char *name_parse(struct arena *arena, struct span text, struct name *name)
{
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
    name->key =
        characters == text.length ? fold_ascii(arena, text) : fold_unicode(arena, name->shown);
    return name->key[0] ? NULL : "is empty";
}
